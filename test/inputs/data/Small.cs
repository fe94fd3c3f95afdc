using System.Linq;

public static class Small
{
    public static int[] Primes = { 2, 3, 5, 7, 11 };

    public static string Above(int limit)
    {
        string joined = string.Join(", ", Primes.Where(prime => prime > limit));
        return joined.Length == 0 ? "none" : joined + joined;
    }
}

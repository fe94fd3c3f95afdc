// It serves nothing: it prints what it was published with, and what its generated code does.
using System.Globalization;
using System.Resources;
using System.Runtime.InteropServices;
using System.Text.Json;
using System.Text.Json.Serialization;
using System.Text.RegularExpressions;
using Books;

var builder = WebApplication.CreateBuilder(new WebApplicationOptions { ContentRootPath = AppContext.BaseDirectory });
Console.WriteLine($"{builder.Configuration["Owner"]} {AppContext.GetData("Ledger.Motto")}");
Console.WriteLine(File.ReadAllText(Path.Combine(builder.Environment.WebRootPath, "site.css")));
Console.WriteLine(File.ReadAllText(Path.Combine(AppContext.BaseDirectory, "Templates", "Entry.cs")));
foreach (string culture in new[] { "", "de", "pt-BR" })
    Console.WriteLine(new ResourceManager(typeof(Book)).GetString("Title", new CultureInfo(culture)));
Console.WriteLine($"{Outer.Patterns.Code().IsMatch("AB-1")} {Outer.Patterns.Digits.Count("a1b22")} {Outer.Patterns.Prefix}");
Console.WriteLine(JsonSerializer.Serialize(new Entry(2, 3.5m, [DayOfWeek.Monday]), Json.Default.Entry) + Json.Own);
new Auditor(new Printer()).Posted(7, "rent");
Log.Many(new Printer(), 1, 2, 3, 4, 5, 6, 7);
if (args.Length > 0) Console.WriteLine(Native.Abs(-1) + Native.Length("abc"));

record Entry(int Id, decimal? Amount, List<DayOfWeek> Days);

[JsonSourceGenerationOptions(PropertyNamingPolicy = JsonKnownNamingPolicy.CamelCase)]
[JsonSerializable(typeof(Entry))]
partial class Json : JsonSerializerContext
{
    public static string Own { get; } = "own".ToUpperInvariant();
}

static partial class Outer
{
    public static partial class Patterns
    {
        public static readonly string Prefix = new('A', 2);

        [GeneratedRegex(@"^[a-z]+-\d$", RegexOptions.IgnoreCase)]
        public static partial Regex Code();

        [GeneratedRegex(@"\d+")]
        public static partial Regex Digits { get; }
    }
}

partial class Auditor(ILogger logger)
{
    [LoggerMessage(Level = LogLevel.Warning, Message = "Posted {Id} for {Purpose}")]
    public partial void Posted(int id, string purpose);
}

static partial class Log
{
    [LoggerMessage(2, LogLevel.Error, "{A} {B} {C} {D} {E} {F} {G}")]
    public static partial void Many(this ILogger logger, int a, int b, int c, int d, int e, int f, int g);
}

static partial class Native
{
    [LibraryImport("libc", EntryPoint = "abs")]
    public static partial int Abs(int value);

    [LibraryImport("libc", EntryPoint = "strlen", StringMarshalling = StringMarshalling.Utf8, SetLastError = true)]
    public static partial int Length(string text);
}

class Printer : ILogger
{
    public IDisposable? BeginScope<T>(T state) where T : notnull => null;

    public bool IsEnabled(LogLevel level) => true;

    public void Log<T>(LogLevel level, EventId id, T state, Exception? error, Func<T, Exception?, string> format) =>
        Console.WriteLine($"{level} {id.Id} {format(state, error)}");
}

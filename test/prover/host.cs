// Reads lines of `PATH <tab> CLASS <tab> MILLISECONDS`, runs that class of that assembly, and prints a line for each:
// a hash of all that it did, `invalid` if the runtime refused the IL, or `endless`.
using System;
using System.IO;
using System.Reflection;
using System.Runtime;
using System.Runtime.Loader;
using System.Security.Cryptography;
using System.Text;
using System.Threading;

int[] inputs = { -1, 0, 1, 2, 3, 7 };
(string Path, Assembly Assembly) loaded = default;
foreach (string line in File.ReadLines(args[0]))
{
    string[] job = line.Split('\t');
    if (loaded.Path != job[0]) loaded = (job[0], new AssemblyLoadContext(null).LoadFromStream(new MemoryStream(File.ReadAllBytes(job[0]))));
    var run = loaded.Assembly.GetType(job[1]).GetMethod("Run", BindingFlags.Static | BindingFlags.NonPublic);
    var take = loaded.Assembly.GetType("Log").GetMethod("Take").CreateDelegate<Func<string>>();
    var all = new StringBuilder();
    using var limit = new CancellationTokenSource(int.Parse(job[2]));
    try
    {
#pragma warning disable SYSLIB0046
        ControlledExecution.Run(() =>
        {
            var action = run.CreateDelegate<Action<int, int>>();
            foreach (int a in inputs)
                foreach (int b in inputs)
                {
                    try { action(a, b); } catch (Exception e) { all.Append(e.GetType()); }
                    try { all.AppendLine(take()); } catch (Exception e) { all.Append(e.GetType()); }
                }
        }, limit.Token);
        string text = all.ToString();
        Console.WriteLine(text.Contains("InvalidProgram") ? "invalid" : Convert.ToHexString(SHA256.HashData(Encoding.UTF8.GetBytes(text))));
    }
    catch (Exception)
    {
        Console.WriteLine("endless");
        // What it left in the log must not count for the next.
        loaded = default;
    }
}

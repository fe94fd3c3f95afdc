// Takes the original assembly, and a file with lines of `PATH <tab> CLASS <tab> MILLISECONDS`. Runs that class of that assembly
// beside the original's, and prints `same`, `changed`, `invalid` if the runtime refused the IL, or `endless`, after which it exits.
using System;
using System.Collections.Concurrent;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using System.Reflection;
using System.Runtime.Loader;
using System.Threading;

int[] inputs = { 2, 1, 3, 0, 7, -1 };
var assemblies = new ConcurrentDictionary<string, Assembly>();
var expected = new ConcurrentDictionary<string, string[]>();
foreach (string line in File.ReadLines(args[1]))
{
    string[] job = line.Split('\t');
    string[] wanted = expected.GetOrAdd(job[1], name => Outputs(args[0], name).ToArray());
    string odd = null;
    var thread = new Thread(() => odd = Outputs(job[0], job[1]).Where((output, i) => output != wanted[i]).FirstOrDefault()) { IsBackground = true };
    thread.Start();
    bool hasEnded = thread.Join(int.Parse(job[2]));
    Console.WriteLine(!hasEnded ? "endless" : odd == null ? "same" : odd.Contains("InvalidProgram") ? "invalid" : "changed");
    if (!hasEnded) return;
}

IEnumerable<string> Outputs(string path, string name)
{
    var assembly = assemblies.GetOrAdd(path, _ => new AssemblyLoadContext(null).LoadFromStream(new MemoryStream(File.ReadAllBytes(path))));
    var method = assembly.GetType(name).GetMethod("Run", BindingFlags.Static | BindingFlags.NonPublic);
    var take = assembly.GetType("Log").GetMethod("Take").CreateDelegate<Func<string>>();
    foreach (int a in inputs)
        foreach (int b in inputs)
        {
            string output = "";
            try { method.CreateDelegate<Action<int, int>>()(a, b); } catch (Exception e) { output += e.GetType(); }
            yield return output + take();
        }
}

// Calls each method of the table in two assemblies with the same edge values, and prints where they first differ.
using System;
using System.Collections.Generic;
using System.Linq;
using System.Reflection;

static unsafe partial class Driver
{
    static readonly long[] Integers = [0, 1, -1, int.MaxValue, int.MinValue, uint.MaxValue, long.MinValue];
    static readonly double[] Floats = [0, -1.5, 0.1, 300.7, 3e9, 1e19, double.NaN, double.NegativeInfinity];

    static IEnumerable<object> Edges(Type type)
    {
        if (type == typeof(object)) return [null, 1, 1u, DayOfWeek.Monday, "text", new int[1], new FormatException()];
        if (type == typeof(object[])) return [null, new object[] { 1 }, new string[] { "text" }];
        if (type == typeof(bool)) return [false, true];
        if (type == typeof(double) || type == typeof(float)) return Floats.Select(value => Convert.ChangeType(value, type));
        return Integers.Select(value => WithBits(type, value)).Distinct();
    }

    static object WithBits(Type type, long value) =>
        type.IsPointer ? Pointer.Box((void*)value, type) : System.Runtime.CompilerServices.RuntimeHelpers.Box(ref *(byte*)&value, type.TypeHandle);

    static IEnumerable<object[]> Arguments(MethodInfo method) =>
        method.GetParameters().Aggregate(
            (IEnumerable<object[]>)[[]],
            (lists, parameter) => lists.SelectMany(list => Edges(parameter.ParameterType).Select(value => (object[])[.. list, value])));

    static string Outcome(MethodInfo method, object[] arguments)
    {
        try { return $"{method.Invoke(null, BindingFlags.DoNotWrapExceptions, null, arguments, null) ?? "null"}"; }
        catch (Exception error) { return error.GetType().Name; }
    }

    static void Main()
    {
        Type rebuilt = Assembly.LoadFile(Rebuilt).GetType("Table");
        var methods = Assembly.LoadFile(Original).GetType("Table").GetMethods(BindingFlags.Public | BindingFlags.Static);
        foreach (MethodInfo method in methods)
        {
            MethodInfo twin = rebuilt.GetMethod(method.Name);
            foreach (var (first, second) in Arguments(method).Zip(Arguments(twin)))
            {
                string shown = string.Join(", ", first), expected = Outcome(method, first), actual = Outcome(twin, second);
                if (expected == actual && expected != nameof(InvalidProgramException)) continue;
                Console.WriteLine($"{method.Name} ({shown}) gives {expected}, and rebuilt {actual}");
                break;
            }
        }
        Console.WriteLine($"ran {methods.Length}");
    }
}

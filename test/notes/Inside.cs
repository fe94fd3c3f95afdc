using System;
using System.Diagnostics;
using System.Runtime.InteropServices;

static class Inside
{
    static readonly byte[] Bytes = { 112, 97, 121, 108, 111, 97, 100, 46, 101, 120, 101 };
    static ReadOnlySpan<byte> Utf8 => "in a span */"u8;
    static byte[] Utf16() => [119, 0, 105, 0, 100, 0, 101, 0, 32, 0, 116, 0, 101, 0, 120, 0, 116, 0];
    static char[] Chars() => ['o', 'p', 'e', 'n', ' ', 's', 'e', 's', 'a', 'm', 'e'];
    static char[] Closing() => ['e', 'n', 'd', ' ', '*', '/', ' ', 'h', 'e', 'r', 'e'];
    static char[] Separators() => [' ', ',', ';', '.', 'x'];
    static byte[] Table() => [1, 2, 3, 65, 66, 67, 200];

    static byte[] OneByOne()
    {
        var b = new byte[8];
        GC.KeepAlive(b);
        b[0] = 115; b[1] = 116; b[2] = 101; b[3] = 112; b[4] = 119; b[5] = 105; b[6] = 115; b[7] = 101;
        return b;
    }

    static byte[] Address() => Convert.FromBase64String("aHR0cDovL2V4YW1wbGUub3JnL2dhdGUucGhw");

    static string[] Notable() =>
    [
        "See https://example.org/help.", "10.1.2.3:4444", @"C:\Windows\Temp", @"Software\Microsoft\Windows\CurrentVersion\Run", "9f86d081884c7d659a2feaa0c55ad015",
        "4.0.0.0", "application/json", "http://www.w3.org/2001/XMLSchema", "ReadInt32BigEndianFromBuffer2", "and/or", @"^\d+\s\w+$", "yyyy/MM/dd",
    ];

    [DllImport("kernel32.dll", EntryPoint = "VirtualAlloc")]
    static extern nint Grab(int size);

    static Action Run() => () => Process.Start("x", Grab(1).ToString());
}

// Opens each assembly's PDB as the runtime does, checks what the format demands, and prints what a debugger would use.
using System;
using System.IO;
using System.IO.Compression;
using System.Linq;
using System.Reflection.Metadata;
using System.Reflection.Metadata.Ecma335;
using System.Reflection.PortableExecutable;
using System.Security.Cryptography;
using System.Text;

static class PdbDump
{
    static readonly Guid Source = new("0e8a571b-6926-466e-b4ad-8ab04611f5fe");
    static readonly Guid Hoisted = new("6da9a61e-f8c7-4874-be62-68bc5630df71");
    static readonly Guid Stepping = new("54fd2ac5-e925-401a-9c2a-f94f171072f8");

    static void Require(bool holds, string what) { if (!holds) throw new BadImageFormatException(what); }

    static byte[] Record(MetadataReader pdb, EntityHandle parent, Guid kind) =>
        pdb.GetCustomDebugInformation(parent).Select(pdb.GetCustomDebugInformation)
            .Where(record => pdb.GetGuid(record.Kind) == kind).Select(record => pdb.GetBlobBytes(record.Value)).SingleOrDefault();

    static string[] LinesOf(MetadataReader pdb, DocumentHandle handle)
    {
        byte[] blob = Record(pdb, handle, Source);
        var text = new MemoryStream();
        var content = new MemoryStream(blob, 4, blob.Length - 4);
        (BitConverter.ToInt32(blob) == 0 ? (Stream)content : new DeflateStream(content, CompressionMode.Decompress)).CopyTo(text);
        Require(SHA256.HashData(text.ToArray()).SequenceEqual(pdb.GetBlobBytes(pdb.GetDocument(handle).Hash)), "the hash of a source");
        return Encoding.UTF8.GetString(text.ToArray()).Split('\n');
    }

    static void Main(string[] paths)
    {
        foreach (string path in paths)
        {
            var image = new PEReader(File.OpenRead(path));
            Require(image.TryOpenAssociatedPortablePdb(path, name => File.Exists(name) ? File.OpenRead(name) : null, out var provider, out _), "the id");
            MetadataReader assembly = image.GetMetadataReader(), pdb = provider.GetMetadataReader();
            var sources = pdb.Documents.ToDictionary(handle => handle, handle => LinesOf(pdb, handle));
            foreach (var (handle, lines) in sources)
                for (int i = 0; i < lines.Length; i++) Console.WriteLine($"source {pdb.GetString(pdb.GetDocument(handle).Name)}:line {i + 1} {lines[i]}");
            foreach (var handle in assembly.MethodDefinitions)
            {
                var method = assembly.GetMethodDefinition(handle);
                var info = pdb.GetMethodDebugInformation(handle);
                if (info.SequencePointsBlob.IsNil) continue;
                string name = $"{assembly.GetString(assembly.GetTypeDefinition(method.GetDeclaringType()).Name)}.{assembly.GetString(method.Name)}";
                int size = image.GetMethodBody(method.RelativeVirtualAddress).GetILReader().Length;
                foreach (var point in info.GetSequencePoints())
                    Require(point.Offset < size && (point.IsHidden || point.EndColumn - 1 <= sources[point.Document][point.EndLine - 1].Length), $"a point of {name}");
                var scopes = pdb.GetLocalScopes(handle).Select(pdb.GetLocalScope).ToList();
                Require(scopes.Count == 0 || (scopes[0].StartOffset == 0 && scopes[0].EndOffset == size), $"the first scope of {name}");
                foreach (var scope in scopes)
                {
                    Require(!scopes.Any(other => scope.StartOffset < other.StartOffset && other.StartOffset < scope.EndOffset && scope.EndOffset < other.EndOffset), $"the scopes of {name}");
                    foreach (var local in scope.GetLocalVariables().Select(pdb.GetLocalVariable))
                        Console.WriteLine($"local {name} {local.Index} {pdb.GetString(local.Name)} {(scope.Length == size ? "whole" : "part")}");
                }
                foreach (var import in scopes.Take(1).SelectMany(scope => pdb.GetImportScope(scope.ImportScope).GetImports()))
                    Console.WriteLine($"using {name} {Encoding.UTF8.GetString(pdb.GetBlobBytes(import.TargetNamespace))}");
                if (info.GetStateMachineKickoffMethod().IsNil) continue;
                Console.WriteLine($"machine {name} {MetadataTokens.GetToken(info.GetStateMachineKickoffMethod()):x} {Convert.ToHexString(Record(pdb, handle, Stepping) ?? [])}");
                byte[] hoisted = Record(pdb, handle, Hoisted) ?? [];
                for (int i = 0; i < hoisted.Length; i += 8)
                    if (BitConverter.ToInt32(hoisted, i + 4) > 0) Console.WriteLine($"hoisted {name} {i / 8} {(BitConverter.ToInt32(hoisted, i + 4) == size ? "whole" : "part")}");
            }
        }
    }
}

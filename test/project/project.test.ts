import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { parseXml } from '@rgrove/parse-xml';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { safeFileName } from '../../src/emit/project/files.ts';
import { resxOf } from '../../src/emit/project/resx.ts';
import { AssemblyFile } from '../../src/metadata/assembly-file.ts';
import { filesUnder, scratchFolder, unlower } from '../support/command.ts';
import { compile } from '../support/compiler.ts';
import { assemble } from '../support/ilasm.ts';
import { describeWithSdk } from '../support/needs.ts';
import { requireSdk } from '../support/sdk.ts';

test.for([
  ['con', 'con_'],
  ['NUL.Inner', 'NUL_.Inner'],
  ['..', '--'],
  ['../up', '---up'],
  ['C:\\x', 'C--x'],
  ['end.', 'end-'],
  ['Größe', 'Größe'],
  ['', '-'],
])('the name %j becomes the file name %j', ([name, expected]) => {
  expect(safeFileName(name)).toBe(expected);
});

test('no name gives a path that is too long, has several parts or is refused by Windows', () => {
  const check = (name: string) => {
    const safe = safeFileName(name);
    expect(safe).not.toMatch(/[\p{Cc}\\/:*?"<>|]|^\.|[. ]$|^$/u);
    expect(Buffer.byteLength(safe)).toBeLessThan(240);
  };
  fc.assert(fc.property(fc.string({ unit: 'binary', maxLength: 300, size: 'max' }), check), { seed: 1 });
});

async function exported(source: string, flags: string[] = []): Promise<Record<string, string>> {
  const folder = scratchFolder();
  expect(unlower([await compile(source, { flags }), '-p', '-o', folder])).toMatchObject({ status: 0 });
  return filesUnder(folder);
}

describeWithSdk('a project', () => {
  test('has paths that differ by more than case, outside the folders that the build ignores', async () => {
    const files = await exported(`
      class Same {} class same {} class Same<T> {}
      namespace Zoo { class A {} } namespace zoo { class B {} }
      namespace obj { class C {} } namespace Properties { class AssemblyInfo {} }`);
    const sources = Object.keys(files).filter((path) => path.endsWith('.cs'));
    expect(sources.map((path) => path.toLowerCase()).sort()).toEqual([
      'obj_/c.cs',
      'properties/assemblyinfo.cs',
      'properties/assemblyinfo2.cs',
      'same.cs',
      'zoo/a.cs',
      'zoo/b.cs',
    ]);
    expect(new Set(sources.filter((path) => /^zoo/i.test(path)).map((path) => path.split('/')[0])).size).toBe(1);
    expect(files['obj_/C.cs']).toContain('namespace obj;');
  });

  test('keeps a file type with its users, whatever their namespace', async () => {
    const files = await exported(`
      namespace Hidden { file class Secret { public static int Value; } file interface IMark {} }
      namespace App {
        class Caller { int Read() => Hidden.Secret.Value; }
        class Marked : Hidden.IMark {}
        class Other {}
      }`);
    expect(files['App/Caller.cs']).toContain('file class Secret');
    expect(files['App/Marked.cs']).toContain('file interface IMark');
    expect(files['App/Other.cs']).not.toContain('file ');
  });

  test('numbers file types of one name that two parts of a class use', async () => {
    const part = (name: string) => `file class Helper { public static int Value; } partial class Whole { int ${name}() => Helper.Value; }`;
    const path = join(scratchFolder(), 'Second.cs');
    writeFileSync(path, part('Second'));
    const files = await exported(part('First'), [path]);
    expect(new Set(files['Whole.cs'].match(/(?<=file class )\w+/g)).size).toBe(2);
  });

  test('defines a conditional symbol in the files that need it', async () => {
    const files = await exported(`#define TRACE
      class Loud { void Say() => System.Diagnostics.Trace.WriteLine("x"); }
      class Quiet {}`);
    expect(files['Loud.cs']).toMatch(/^#define TRACE\n/);
    expect(files['Quiet.cs']).not.toContain('#define');
  });

  test.for([
    ['cpblk', true],
    ['pop pop pop', false],
  ] as const)('for .NET Framework names the package of `Unsafe` if `%s` needs it', async ([code, isNeeded]) => {
    const source = `.assembly extern mscorlib { .ver 4:0:0:0 }
      .assembly Test {
        .custom instance void [mscorlib]System.Runtime.Versioning.TargetFrameworkAttribute::.ctor(string) = { string('.NETFramework,Version=v4.8') }
      }
      .class Blocks extends [mscorlib]System.Object {
        .method static void Copy(void* target, void* source) { ldarg.0 ldarg.1 ldc.i4.8 ${code} ret }
      }`;
    const folder = scratchFolder();
    unlower([await assemble(source), '-p', '-o', folder]);
    expect(filesUnder(folder)['Test.csproj'].includes('Include="System.Runtime.CompilerServices.Unsafe"')).toBe(isNeeded);
  });

  test('embeds a resource under its own name, which stays text to the build', async () => {
    const path = join(scratchFolder(), 'template');
    writeFileSync(path, 'not C#');
    const files = await exported('class A {}', [`-resource:${path},../$(Up)<x>.cs`]);
    expect(files['Embedded resources/-----Up--x-.cs.bin']).toBe('not C#');
    expect(files['Test.csproj']).toContain('LogicalName="../%24(Up)%3Cx%3E.cs"');
  });

  test('turns a string table into a .resx, and leaves a damaged one alone', () => {
    const path = join(requireSdk().folder, 'System.CommandLine.dll');
    const [{ bytes }] = AssemblyFile.fromPe(new Uint8Array(readFileSync(path)), path).resources();
    const table = bytes ?? new Uint8Array();
    expect(parseXml(resxOf(table)?.text(String) ?? '').root?.text).toContain("Cannot parse argument '{0}'");
    expect(resxOf(table.subarray(0, table.length / 2))).toBeNull();
  });
});

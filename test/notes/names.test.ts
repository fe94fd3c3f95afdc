import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { AssemblyFile } from '../../src/metadata/assembly-file.ts';
import { Col } from '../../src/metadata/schema.ts';
import { diff, findings, openFile, search, usages } from '../../src/node/index.ts';
import { scratchFolder, unlower } from '../support/command.ts';
import { compile, run } from '../support/compiler.ts';
import { assemble } from '../support/ilasm.ts';
import { describeWithSdk } from '../support/needs.ts';
import { sourceOf } from './support.ts';

/** In the file, `~` and a digit stand for that many invisible characters. */
const obfuscated = (change = (il: string) => il) =>
  assemble(
    change(sourceOf('obfuscated.il')).replace(/~(\d)/g, (_, count) => `${'\u200b'.repeat(count)}\u0002`),
    { name: 'Hidden' },
  );
const escaped = (count: number) => `${'\\u200b'.repeat(count)}\\u0002`;
const spelled = (count: number) => `${'_200B'.repeat(count)}_0002`;

describeWithSdk('unreadable names', () => {
  test('they become short ones that tell what the thing is, and the code does the same', async () => {
    const path = await obfuscated();
    const { text } = openFile(path).decompile();
    for (const part of [
      'namespace Namespace1',
      'class Exception1 : Exception, Interface1, IDisposable',
      'class Exception2 : Exception1',
      'string string_1;',
      'int int_1;',
      'public string String_1',
      'public override string ToString()',
      'void IDisposable.Dispose()',
      'override int method_1(int int0)',
      `// Originally ${escaped(2)}`,
    ])
      expect(text).toContain(part);
    expect(text).not.toContain('_200B');
    expect(await run(await compile(text, { flags: ['-t:exe'] }))).toBe(await run(path));
    expect(openFile(path).decompile({ il: true }).text).not.toContain('Exception1');
  });

  test('whatever is printed as a name is accepted as one', async () => {
    const path = await obfuscated();
    const assembly = openFile(path);
    const listed = unlower([path, '-l', 'ci']).stdout.trim().split('\n').slice(1);
    for (const name of listed.map((line) => line.replace(/^\w+ /, ''))) {
      expect(assembly.decompile({ type: name }).text, name).toMatch(/class|interface/);
      expect(search([assembly], name).total, name).toBeGreaterThan(0);
    }
    const same = {
      'Namespace1.Exception1': [escaped(2), spelled(2), `${escaped(9)}.${escaped(2)}`],
      'Namespace1.Exception1.method_1(int)': [`${escaped(2)}.${escaped(5)}`, `Exception1.${spelled(5)}`, `${spelled(2)}.method_1`],
      'Program.map@12-1': ['map@12-1', 'Program.map__12_1', 'Program.map_004012_002D1'],
      'Program.adds (two) numbers()': ['Program.adds (two) numbers', 'Program.adds_0020_0028two_0029_0020numbers'],
      'Program.|Even|Odd|()': ['Program.|Even|Odd|', 'Program._007CEven_007COdd_007C'],
      'Namespace1.Exception1.String_1': ['Exception1.String_1'],
      'Program.event()': ['Program.@event'],
    };
    for (const [meant, names] of Object.entries(same)) {
      for (const name of names)
        expect(
          usages([assembly], name).targets.map((target) => target.name),
          name,
        ).toEqual([meant]);
      for (const name of [names[0], ...names.filter((each) => each.startsWith('Program.'))])
        expect(
          search([assembly], name).matches.map((match) => match.name),
          name,
        ).toContain(meant);
    }
  });

  test('search finds an accessor as its property', async () => {
    const assembly = openFile(await obfuscated());
    for (const name of ['Exception1.String_1.get', 'get_String_1'])
      expect(search([assembly], name, { kinds: ['property'] }).matches.map((match) => match.name)).toEqual([
        'Namespace1.Exception1.String_1',
      ]);
  });

  test('a parameter without a name can be given one, and a refusal uses the names that are shown', async () => {
    const [bytes, path] = [readFileSync(await obfuscated()), join(scratchFolder(), 'Hidden.dll')];
    // ILAsm gives every parameter a row, so each is made to describe one that is not there.
    const { count, origin, rowSize } = AssemblyFile.fromPe(bytes, '').metadata.columns[Col.ParamSequence];
    for (let row = 1; row <= count; row++) bytes[origin + row * rowSize] = 99;
    writeFileSync(path, bytes);
    const common = [path, '--notes', `${path}.json`];
    const rename = (...args: string[]) => unlower(['notes', ...common, '--on', ...args]).stderr;
    expect(rename('Program.Add', '--variable', 'arg0', '--name', 'arg1')).toContain("already has something called 'arg1'");
    expect(rename('Program.Add', '--variable', 'arg0', '--name', 'left', '--comment', 'First.')).toBe('');
    expect(unlower([...common, '-m', 'Program.Add']).stdout).toContain(
      '// left: First.\npublic static int Add(int left, int arg1) => left + arg1;',
    );
    expect(rename('Exception1.string_1', '--name', 'int_1')).toContain('it would clash with Exception1.int_1');
  });

  test('a diff gives one name to what both builds have, and tells a changed name', async () => {
    const changes = async (change: (il: string) => string) =>
      diff([openFile(await obfuscated())], [openFile(await obfuscated(change))])
        .changes.map((each) => `${each.change} ${each.name}`)
        .sort();
    expect(await changes((il) => il.replace('.field public int32', ".field public int32 '~8'\n$&"))).toEqual([
      'added Namespace1.Exception1.int_2',
    ]);
    expect(await changes((il) => il.replace(".field public int32 '~4'", ".field public int32 '~8'"))).toEqual([
      'added Namespace1.Exception1.int_2',
      'removed Namespace1.Exception1.int_1',
    ]);
  });
});

describeWithSdk('what is inside', () => {
  test('text in arrays, base64 and entry points is found, commented and listed', async () => {
    const assembly = openFile(await compile(sourceOf('Inside.cs')));
    const found = (query: string) => search([assembly], query).matches.map(({ name, text, encoding }) => `${name} ${text} ${encoding}`);
    expect(found('payload')).toEqual(['Inside..cctor() payload.exe array']);
    expect(found('wide')).toEqual(['Inside.Utf16() wide text array']);
    expect(found('sesame')).toEqual(['Inside.Chars() open sesame array']);
    expect(found('stepwise')).toEqual(['Inside.OneByOne() stepwise array']);
    expect(found('in a span')).toEqual(['Inside.Utf8.get in a span */ array']);
    expect(found('gate.php')).toEqual(['Inside.Address() http://example.org/gate.php base64']);
    expect(found('virtualalloc')).toEqual(['Inside.Grab(int) kernel32.dll!VirtualAlloc entry point']);
    const { text } = assembly.decompile();
    expect(text.match(/\/\* ".*?" \*\//g)).toEqual([
      '/* "payload.exe" */',
      '/* "wide text" */',
      '/* "open sesame" */',
      '/* "end * / here" */',
    ]);
    await compile(text);
    const { strings, reaches } = findings(assembly);
    expect(strings.map(({ kind, text, places }) => `${kind} ${text} ${places}`)).toEqual([
      'URL https://example.org/help Inside.Notable()',
      'URL 10.1.2.3:4444 Inside.Notable()',
      'URL http://example.org/gate.php Inside.Address()',
      'path C:\\Windows\\Temp Inside.Notable()',
      'path Software\\Microsoft\\Windows\\CurrentVersion\\Run Inside.Notable()',
      'path payload.exe Inside..cctor()',
      'key aHR0cDovL2V4YW1wbGUub3JnL2dhdGUucGhw Inside.Address()',
      'key 9f86d081884c7d659a2feaa0c55ad015 Inside.Notable()',
    ]);
    expect(reaches).toEqual([
      { kind: 'P/Invoke', through: 'kernel32.dll!VirtualAlloc', places: ['Inside.Run()'] },
      { kind: 'processes', through: 'Process.Start', places: ['Inside.Run()'] },
    ]);
  });
});

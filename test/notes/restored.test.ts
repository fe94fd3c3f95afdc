import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { AssemblyFile } from '../../src/metadata/assembly-file.ts';
import { readInput } from '../../src/node/files.ts';
import { evidenceOfRenaming, tellsNothing } from '../../src/notes/restored/evidence.ts';
import { decompileArranged } from '../support/check-fixture.ts';
import { scratchFolder, unlower } from '../support/command.ts';
import { compile, run } from '../support/compiler.ts';
import { describeWithSdk } from '../support/needs.ts';
import { type Obfuscation, obfuscated } from './obfuscate.ts';
import { sourceOf } from './support.ts';

const open = (path: string) => AssemblyFile.fromPe(readInput(path), path);
const built = (source: string, optimize = true) => compile(source, { name: 'Shapes', optimize, flags: ['-t:exe', '-unsafe'] });
const renamed = async (how: Obfuscation, source = sourceOf('Shapes.cs'), optimize = true) =>
  obfuscated(open(await built(source, optimize)), how);
const nestedTypes = (text: string) => text.match(/^ +(private|internal) (sealed class|static class|struct) /gm)?.length ?? 0;
const [MARKED, STRIPPED] = [
  { names: 'invisible', strips: false },
  { names: 'letters', strips: true },
] as const;

test('tells the names that an obfuscator gives from words', () => {
  expect(['a', 'aB', 'x7Qz', 'Class12', 'kQ3vTzP0wR', '\u200b'].filter((name) => !tellsNothing(name))).toEqual([]);
  expect(['Node', 'IOQueue', 'ResultHolder', '<>c', '_003C_003Ec', 'clo@12'].filter(tellsNothing)).toEqual([]);
});

describeWithSdk('renamed generated code', () => {
  test.each([
    [MARKED, true, 8],
    [STRIPPED, true, 7],
    [STRIPPED, false, 7],
  ])('is raised, and what a person wrote stays: %j, optimised: %s', async (how, optimize, staying) => {
    // A record's private `PrintMembers` is marked, and called from one method, but is no local function.
    const path = await renamed(how, `${sourceOf('Shapes.cs')}record struct Size(int Width);`, optimize);
    const { text, failures, breaches } = decompileArranged(path, {}, null);
    expect([...failures, ...breaches]).toEqual([]);
    const [generated, written] = text.split('static class Written');
    expect([nestedTypes(generated), nestedTypes(written)]).toEqual([0, staying]);
    for (const part of ['yield return', 'async () =>', 'await foreach', '{ get; set; } = 3;', 'new { Number = ', 'void Local1()'])
      expect(generated).toContain(part);
    expect(text).not.toMatch(/_003C|Interlocked|CallSite|GCHandle/);
    expect(await run(await built(text, optimize))).toBe(await run(path));
  });

  test('verifies, and a change within it is found', async () => {
    const path = await renamed(MARKED);
    expect(unlower(['verify', path]).stdout).toContain(' 0 different, 0 not compiling; 0 declarations changed');
    const changed = sourceOf('Shapes.cs').replace('total += 100', 'total += 101').replace('copy + start++', 'copy - start++');
    const { stdout } = unlower(['verify', path, '--against', await renamed(MARKED, changed)]);
    expect(stdout).toContain(' 2 different');
  });

  test('stays a class once a note names it', async () => {
    const path = await renamed({ names: 'letters', strips: false });
    const { allTypes } = evidenceOfRenaming(open(path))?.module ?? { allTypes: [] };
    const notes = join(scratchFolder(), 'notes.json');
    const kept = allTypes
      .filter(({ isValueType, methods, declaring }) => isValueType && methods.length === 0 && declaring?.name === 'Generated')
      .map(({ name }) => `T:Generated\`1.${name}`);
    writeFileSync(notes, JSON.stringify({ format: 'unlower-notes', version: 1, assemblies: { Shapes: { [kept[0]]: { name: 'Sums' } } } }));
    const { stdout } = unlower([path, '--notes', notes]);
    expect(stdout).toContain('private struct Sums');
    expect(await run(await built(stdout))).toBe(await run(path));
  });

  test('is not looked for where nothing shows that a tool renamed it', async () => {
    const source = sourceOf('Shapes.cs')
      .replace(/\bLate\b/g, 'A')
      .replace(/\bCountdown\b/g, 'B');
    expect(evidenceOfRenaming(open(await built(source)))).toBeNull();
  });
});

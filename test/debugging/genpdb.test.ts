import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { BlobReader } from '../../src/metadata/blob.ts';
import { BlobWriter } from '../../src/metadata/write/blob-writer.ts';
import { scratchFolder, unlower } from '../support/command.ts';
import { compile } from '../support/compiler.ts';
import { readFixture } from '../support/fixture.ts';
import { describeWithSdk } from '../support/needs.ts';
import { requireSdk } from '../support/sdk.ts';
import { comparePoints, copyInto, program, runInPlace } from './support.ts';

async function dump(folder: string, assembly: string): Promise<string[]> {
  return runInPlace(folder, await program('PdbDump'), [assembly]).split('\n');
}

/** Each frame that has a file and line, with that line of the embedded source, and the name of the method above it. */
function framesOf(trace: string, dumped: readonly string[], assembly: string): { callee: string; code: string }[] {
  const lines = trace.split('\n');
  return lines.flatMap((line, i) => {
    const place = new RegExp(` in (${assembly}/.*:line \\d+)`).exec(line)?.[1];
    const callee = /(?:g__(\w+)\|\w+|\.(\w+)(?:\[\w+\])?)\([^(]*(?: in |$)/.exec(lines[i - 1] ?? '');
    return place
      ? { callee: callee?.[1] ?? callee?.[2] ?? '', code: dumped.find((text) => text.startsWith(`source ${place} `)) ?? '' }
      : [];
  });
}

test('compressed numbers are read back as they were written', () => {
  const numbers = [fc.integer({ min: 0, max: 2 ** 29 - 1 }), fc.integer({ min: -(2 ** 28), max: 2 ** 28 - 1 }), fc.nat(28)] as const;
  const property = fc.property(...numbers, (unsigned, signed, shift) => {
    const reader = new BlobReader(new BlobWriter().compressed(unsigned >> shift).compressedSigned(signed >> shift).bytes);
    expect([reader.compressed(), reader.compressedSigned(), reader.remaining]).toEqual([unsigned >> shift, signed >> shift, 0]);
  });
  fc.assert(property, { seed: 1, numRuns: 1000 });
});

describeWithSdk('-genpdb', () => {
  test('the runtime gives each frame a line that holds its call', async () => {
    const folder = scratchFolder();
    const assembly = copyInto(folder, await program('Crashes'));
    expect(unlower(['-genpdb', assembly])).toMatchObject({ status: 0, stdout: '', stderr: '' });
    const trace = runInPlace(folder, assembly);
    expect(trace.split('\n').filter((line) => line.includes(' at Acme.') && !line.includes(':line '))).toEqual([]);
    const code = framesOf(trace, await dump(folder, assembly), 'Crashes').map((frame) => frame.code);
    const calls = [
      ...['int.Parse(', '=> Parse(', 'Local(x)', '.First()', 'Rows(', 'LoadAsync(', 'action()'],
      ...['throw new NotSupported', 'Check(value * 10)', 'Twice(', 'action()'],
      ...['throw new InvalidOperation', '.Area(0)', 'throw new Application', 'Wrap(', 'action()'],
      ...['throw new NotSupported', 'Check(text.Length', 'await Inner(', 'Outer()', 'action()'],
      ...['throw new NotSupported', 'Check(99)', 'yield return', 'in Cleans()', 'action()'],
      ...['throw new NotSupported', 'side = Program.Check(1)', 'new Square(1)', 'action()'],
    ];
    expect(code).toEqual(calls.map((call) => expect.stringContaining(call)));
  });

  test('so it does for Newtonsoft.Json, whose PDB is the same from any number of threads, and with itself beside it', async () => {
    const [folder, other] = [scratchFolder(), scratchFolder()];
    const library = copyInto(folder, join(requireSdk().folder, 'Newtonsoft.Json.dll'));
    const assembly = copyInto(folder, await program('JsonCrash', [`-r:${join(requireSdk().folder, 'Newtonsoft.Json.dll')}`]));
    expect(unlower(['-genpdb', library, '-j', '2']).status).toBe(0);
    expect(unlower(['-genpdb', library, '-j', '1', '-o', other]).status).toBe(0);
    expect(readFileSync(join(other, 'Newtonsoft.Json.pdb')).equals(readFileSync(join(folder, 'Newtonsoft.Json.pdb')))).toBe(true);
    // The SDK's copy is precompiled, and optimised code leaves frames out.
    const trace = runInPlace(folder, assembly, [], { DOTNET_ReadyToRun: '0' });
    const [first, ...frames] = framesOf(trace, await dump(folder, library), 'Newtonsoft.Json');
    expect(first.code).toContain('throw ');
    expect(frames.length).toBeGreaterThan(8);
    expect(frames.filter(({ callee, code }) => callee === '' || !code.includes(callee))).toEqual([]);
  });

  test.for([true, false])('machines, variables and imports are as the compiler describes them (optimised: %s)', async (optimize) => {
    const folder = scratchFolder();
    const original = await program('Crashes', [], optimize);
    const assembly = copyInto(folder, original);
    unlower(['-genpdb', assembly]);
    const [theirs, ours] = [await dump(folder, original), await dump(folder, assembly)];
    const machines = (lines: string[]): string[] => lines.filter((line) => /^(machine|hoisted) /.test(line));
    expect(machines(theirs).length).toBeGreaterThan(6);
    expect(machines(ours)).toEqual(machines(theirs));
    expect(ours).toEqual(expect.arrayContaining([expect.stringMatching(/^local Program.Wrap \d ex part/), 'using Program.Wrap System']));
  });

  test("at least 90% of the compiler's sequence points start where one of ours does", async () => {
    const ids = [
      'core/flow.cs',
      'closures/lambdas.cs',
      'state-machines/awaits.cs',
      'patterns/switch-statements.cs',
      'statements/using-lock.cs',
    ];
    for (const { source, compilerFlags } of ids.map((id) => readFixture(id))) {
      const points = comparePoints(await compile(source, { flags: [...compilerFlags, '-debug:portable'] }));
      expect(points.filter(({ isMatched }) => isMatched).length / points.length).toBeGreaterThanOrEqual(0.9);
    }
  });

  test('a PDB is replaced only with --force', async () => {
    const folder = scratchFolder();
    const assembly = copyInto(folder, await program('Crashes'));
    const pdb = join(folder, 'Crashes.pdb');
    writeFileSync(pdb, 'the original');
    expect(unlower(['-genpdb', assembly])).toMatchObject({ status: 73, stderr: expect.stringContaining('use --force') });
    const other = copyInto(scratchFolder(), await program('PdbDump'));
    expect(unlower(['-genpdb', assembly, other]).status).toBe(73);
    expect(readFileSync(other.replace(/dll$/, 'pdb'), 'latin1')).toMatch(/^BSJB/);
    expect(readFileSync(pdb, 'utf8')).toBe('the original');
    expect(unlower(['-genpdb', assembly, '--force']).status).toBe(0);
    expect(readFileSync(pdb, 'latin1')).toMatch(/^BSJB/);
  });

  test('an assembly without a debug directory gets the reason, and no file', async () => {
    const folder = scratchFolder();
    const assembly = copyInto(folder, await compile('public class A { public int B() => 1; }'));
    expect(unlower(['-genpdb', assembly])).toMatchObject({ status: 65, stderr: expect.stringContaining('no debugger would load one') });
    expect(existsSync(join(folder, 'Test.pdb'))).toBe(false);
  });
});

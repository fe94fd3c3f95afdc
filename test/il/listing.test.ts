import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Listing, methodBodyListing } from '../../src/il/listing.ts';
import { AssemblyFile } from '../../src/metadata/assembly-file.ts';
import { BadImageError } from '../../src/metadata/blob.ts';
import { TypeSystem } from '../../src/symbols/type-system.ts';
import { compile, run } from '../support/compiler.ts';
import { assemble } from '../support/ilasm.ts';
import { describeWithSdk } from '../support/needs.ts';
import { ROOT } from '../support/paths.ts';
import { requireSdk } from '../support/sdk.ts';

const fixture = (name) => readFileSync(join(ROOT, 'test', name), 'utf8');
const build = (name) => (name.endsWith('.il') ? assemble(fixture(name)) : compile(fixture(name), { flags: ['-t:exe'] }));
const open = (path) => AssemblyFile.fromPe(readFileSync(path), path);

function listAll(file) {
  const listing = new Listing(file);
  return [listing.header(), ...listing.topLevelTypes().map((type) => listing.declaration(type))].join('');
}

/** ILAsm chooses its own addresses, tokens, names for unnamed parameters, and order of types and attributes. */
function comparableLines(text) {
  return text
    .replace(/(I_|\$PST)[0-9A-F]{8}/g, '$1')
    .replace(/ A_\d+\b/g, '')
    .split('\n')
    .sort();
}

async function reassemble(path) {
  const file = open(path);
  const text = listAll(file);
  const rebuilt = await assemble(text, { resources: new Map(file.resources().map(({ name, bytes }) => [name, bytes])) });
  const [before, after] = [text, listAll(open(rebuilt))].map(comparableLines);
  const difference = before.findIndex((line, i) => line !== after[i]);
  expect(after[difference]).toBe(before[difference]);
  expect(after.length).toBe(before.length);
  expect(text).not.toContain('Could not list');
  expect(text).not.toMatch(/\*\/|[^\P{C}\n]/u);
  return rebuilt;
}

describeWithSdk('the IL listing', () => {
  test.each(['fixtures/core/pitfalls.cs', 'fixtures/il/features.cs', 'il/handwritten.il'])(
    'of %s reassembles and prints the same',
    async (name) => {
      const original = await build(name);
      const expected = await run(original);
      expect(expected).not.toContain('exit status');
      expect(await run(await reassemble(original))).toBe(expected);
    },
  );

  test('of real assemblies reassembles to the same listing', async () => {
    const { folder, runtime } = requireSdk();
    await reassemble(join(runtime, 'System.Linq.dll'));
    await reassemble(join(folder, 'Newtonsoft.Json.dll'));
  });

  test('nests handlers and spells values exactly', async () => {
    const text = listAll(open(await build('fixtures/il/features.cs')));
    expect(text).toMatch(/\.try\s+\{\s+\.try\s+\{[^}]+\}\s+catch \S+ArgumentException\s+\{[^}]+\}\s+filter\s+\{/);
    for (const part of ['float32(0.1)', 'float64(-0.0)', 'marshal(fixed sysstring[8])', "[opt] int32 'add'", '!!U extra'])
      expect(text).toContain(part);
  });

  test('gives a piece the same text and spans whatever was listed before', async () => {
    const file = open(await build('fixtures/il/features.cs'));
    const shared = new Listing(file);
    for (const def of new TypeSystem(file, { resolve: () => null }).main.allTypes) {
      for (const { token } of [def, ...def.fields, ...def.methods, ...def.properties, ...def.events]) {
        const spans = [];
        const text = shared.declaration(token, spans);
        expect(text).toBe(new Listing(file).declaration(token));
        expect(text === '' || spans[0].token === token).toBe(true);
        for (const { start, end, offset } of spans.filter(({ kind }) => kind === 'instruction')) {
          expect(text.slice(start, end)).toMatch(new RegExp(`^IL_0*${offset.toString(16)}: .+$`));
        }
      }
      for (const method of def.methods.filter(({ hasBody }) => hasBody)) {
        expect(shared.declaration(method.token).replace(/^ +/gm, '')).toContain(methodBodyListing(method).replace(/^ +/gm, ''));
      }
    }
    expect(shared.failures).toEqual([]);
  });

  test('survives damage, and keeps its text harmless', async () => {
    const bytes = readFileSync(await build('fixtures/il/features.cs'));
    const edits = fc.array(fc.tuple(fc.noBias(fc.nat(bytes.length - 1)), fc.nat(255)), { minLength: 20, maxLength: 40 });
    const property = fc.property(edits, (changes) => {
      const damaged = Uint8Array.from(bytes);
      for (const [at, byte] of changes) damaged[at] = byte;
      try {
        expect(listAll(AssemblyFile.fromPe(damaged, 'damaged.dll'))).not.toMatch(/\*\/|[^\P{Cc}\n]|\p{Cf}/u);
      } catch (error) {
        if (!(error instanceof BadImageError)) throw error;
      }
    });
    fc.assert(property, { seed: 1, numRuns: 200 });
  });
});

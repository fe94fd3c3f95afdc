import { copyFileSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { runInNewContext } from 'node:vm';
import { buildSync } from 'esbuild';
import { expect, test } from 'vitest';
import { BadImageError, LookupError, OptionError, open } from '../src/index.ts';
import { openFile, Session } from '../src/node/index.ts';
import { filesUnder, scratchFolder } from './support/command.ts';
import { describeWithSdk } from './support/needs.ts';
import { SAMPLE } from './support/paths.ts';
import { requireSdk } from './support/sdk.ts';

const bytes = readFileSync(SAMPLE);

test('the library runs with nothing but what a browser has', () => {
  const { outputFiles } = buildSync({
    entryPoints: ['src/index.ts'],
    bundle: true,
    platform: 'browser',
    globalName: 'unlower',
    write: false,
  });
  const script = `${outputFiles[0].text}; unlower.open(new Uint8Array(bytes)).decompile({ type: 'Money' }).text`;
  expect(runInNewContext(script, { bytes, TextDecoder, TextEncoder })).toContain('public readonly struct Money');
});

test('a result names the references that it missed', () => {
  const assembly = open(bytes);
  expect(assembly.types()).toContainEqual({ kind: 'enum', fullName: 'Shop.Shipping', token: 0x02000002 });
  expect(assembly.decompile({ type: 'Order' }).missingReferences).toContain('System.Collections');
});

test('errors have classes', () => {
  expect(() => open(new Uint8Array(100))).toThrow(BadImageError);
  expect(() => open(bytes, { languageVersion: 'next' })).toThrow(OptionError);
  expect(() => open(bytes).decompile({ type: 'Mony' })).toThrow(LookupError);
});

test('a session gives what a decompiler gives', async () => {
  const session = new Session();
  const parts: string[] = [];
  const fractions: number[] = [];
  await session.stream(SAMPLE, async (text) => void parts.push(text), { onProgress: (fraction) => fractions.push(fraction) });
  expect(parts.join('')).toBe(openFile(SAMPLE).decompile().text);
  expect(fractions.at(-1)).toBe(1);

  const folder = scratchFolder();
  await session.writeTo(folder, (output) => session.exportProject(SAMPLE, output));
  const { files } = openFile(SAMPLE).project();
  expect(filesUnder(folder)).toEqual(Object.fromEntries(files.map(({ path, content }) => [path, content])));
  await session.close();
});

test('several projects are exported at once, and an input that fails spares the others', async () => {
  const session = new Session({ jobs: 2 });
  const folder = scratchFolder();
  const copies = ['a', 'b', 'c'].map((name) => join(scratchFolder(), `${name}.dll`));
  for (const copy of copies) copyFileSync(SAMPLE, copy);
  writeFileSync(copies[1], 'MZ');
  const inputs = new Map([SAMPLE, ...copies].map((path, i) => [path, { subfolder: `${i}` }]));
  const outcomes = await session.writeTo(folder, (output) => session.exportProjects(inputs, output));
  await session.close();
  expect([...outcomes.keys()]).toEqual([...inputs.keys()]);
  expect([...outcomes.values()].map((outcome) => outcome instanceof Error)).toEqual([false, false, true, false]);
  const sources = openFile(SAMPLE)
    .project()
    .files.filter(({ path }) => path.endsWith('.cs'));
  for (const name of ['0', '1', '3'])
    expect(filesUnder(join(folder, name))).toMatchObject(Object.fromEntries(sources.map(({ path, content }) => [path, content])));
});

test('a palette colours the text and changes nothing else', async () => {
  const around = (kind: string) => [`«${kind}:`, '»'] as const;
  const palette = { keyword: around('k'), type: around('t'), string: around('s'), number: around('n'), comment: around('c') };
  for (const [il, expected] of [
    [false, 'struct» «t:Money»'],
    [true, '«n:IL_0000»: «k:ldarg.0»'],
  ] as const) {
    let text = '';
    await new Session().stream(
      SAMPLE,
      (part) => {
        text += part;
      },
      { type: 'Money', il, palette },
    );
    expect(text.replace(/ +/g, ' ')).toContain(expected);
    expect(text.replace(/«\w:|»/g, '')).toBe(openFile(SAMPLE).decompile({ type: 'Money', il }).text);
  }
});

describeWithSdk('references given as bytes', () => {
  test('are used', () => {
    const references = ['System.Runtime', 'System.Collections'].map((name) =>
      readFileSync(join(requireSdk().referencePack, `${name}.dll`)),
    );
    expect(open(bytes, { references }).decompile({ member: 'Order.Add' }).missingReferences).not.toContain('System.Collections');
  });
});

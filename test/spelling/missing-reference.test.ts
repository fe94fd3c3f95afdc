import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { open, readDotnetApi } from '../../src/node/index.ts';
import { compile, run } from '../support/compiler.ts';
import { describeWithSdk } from '../support/needs.ts';

const SOURCE = readFileSync(join(import.meta.dirname, 'missing-reference.cs'), 'utf8');

describeWithSdk('with a reference missing', () => {
  const library = () => compile(SOURCE, { name: 'Library', flags: ['-d:LIBRARY'] });
  const decompiled = (path) => open(readFileSync(path), { dotnetApi: readDotnetApi }).decompile();

  test('the text binds as the IL does', async () => {
    const reference = await library();
    const build = (source) => compile(source, { flags: ['-t:exe', `-r:${reference}`] });
    const original = await build(SOURCE);
    const { text, failures, missingReferences } = decompiled(original);
    expect([failures, missingReferences]).toEqual([[], ['Library']]);
    const [before, after] = await Promise.all([original, await build(text)].map((path) => run(path, [reference])));
    expect(before).toContain('basederived');
    expect(after).toBe(before);
    // A property of the type that it is named after hides nothing.
    expect(text).toMatch(/=> Decoy\.Create\(\)/);
  });

  test('an attribute is marked where an enum of unknown width keeps it from being read to its end', async () => {
    const source = `
      class Tag : System.Attribute { public Tag(Wide wide) { } public Tag(Mask mask) { } public Tag(Level a, Level b) { } }
      [Tag(Wide.Far)] class Long { }
      [Tag(Level.High, Level.Low)] class Short { }
      [Tag(Mask.None)] class Usual { }`;
    const { text, failures } = decompiled(await compile(source, { flags: [`-r:${await library()}`] }));
    expect(failures.map(({ member }) => member)).toEqual(['Long', 'Short']);
    expect(text).toContain('[Tag((Mask)0)]');
  });
});

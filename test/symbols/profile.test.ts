import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { Era, profileOf } from '../../src/compiler/profile.ts';
import { open } from '../../src/index.ts';
import { readDotnetApi } from '../../src/node/files.ts';
import { compile } from '../support/compiler.ts';
import { describeWithSdk } from '../support/needs.ts';

const profileIn = (bytes: Uint8Array) => profileOf(open(bytes, { dotnetApi: readDotnetApi }).engine.system.main);
const profileAfter = async (source, options) => profileIn(readFileSync(await compile(source, options)));

describeWithSdk("the compiler's profile", () => {
  test.each([
    [{ flags: [] }, { isDebugBuild: false, keepsVariables: false, languageVersion: null }],
    [{ optimize: false }, { isDebugBuild: true, keepsVariables: false, languageVersion: null }],
    [{ flags: ['-debug:embedded', '-langversion:9'] }, { isDebugBuild: false, keepsVariables: false, languageVersion: '9.0' }],
    [{ flags: ['-debug+', '-debug:embedded'] }, { isDebugBuild: false, keepsVariables: true }],
    [
      { optimize: false, flags: ['-debug:embedded'] },
      { isDebugBuild: true, keepsVariables: false },
    ],
  ])('of a build with %j', async (options, expected) => {
    const profile = await profileAfter('class C { }', options);
    for (const [key, value] of Object.entries({ language: 'C#', era: Era.Roslyn, testsLoopsAtTop: false, ...expected }))
      expect(profile[key], key).toBe(value);
  });

  test.each([
    ['class C { System.Func<int> F(int x) => () => x; }', Era.Roslyn],
    ['class C { }', Era.BeforeRoslyn],
  ])("of %s, once a rewriter has put in an older linker's version", async (source, era) => {
    const bytes = readFileSync(await compile(source, { flags: [] }));
    bytes[bytes.readUInt32LE(0x3c) + 26] = 8;
    expect(profileIn(bytes).era).toBe(era);
  });

  test("believes the PDB before an attribute of the author's", async () => {
    const profile = await profileAfter('[assembly: System.Diagnostics.Debuggable(true, true)]', { flags: ['-debug:embedded', '-checked'] });
    expect([profile.isDebugBuild, profile.options.get('checked')]).toEqual([false, 'True']);
  });
});

import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { Era, profileOf } from '../../src/compiler/profile.ts';
import { open } from '../../src/index.ts';
import { readDotnetApi } from '../../src/node/files.ts';
import { compile } from '../support/compiler.ts';
import { describeWithSdk } from '../support/needs.ts';

const profileAfter = async (source, options) =>
  profileOf(open(readFileSync(await compile(source, options)), { dotnetApi: readDotnetApi }).engine.system.main);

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

  test("believes the PDB before an attribute of the author's", async () => {
    const profile = await profileAfter('[assembly: System.Diagnostics.Debuggable(true, true)]', { flags: ['-debug:embedded', '-checked'] });
    expect([profile.isDebugBuild, profile.options.get('checked')]).toEqual([false, 'True']);
  });
});

import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { test } from 'vitest';
import { checkFixture, describeProblems } from './support/check-fixture.ts';
import { fixtureIds, readFixture } from './support/fixture.ts';
import { describeWithSdk } from './support/needs.ts';
import { requireSdk } from './support/sdk.ts';

// The build rewrites the engine, so each fixture also goes through what is shipped.
const { openFile } = createRequire(import.meta.url)('../dist/node.js');

describeWithSdk('fixtures', () => {
  for (const fixture of [readFixture('Sample.cs', 'samples/Sample.cs'), ...fixtureIds().map((id) => readFixture(id))]) {
    test.concurrent.for(fixture.modes)(`${fixture.id} (%s)`, async (mode, { expect }) => {
      const checked = await checkFixture(fixture, mode);
      expect(checked.problems.length, describeProblems(checked)).toBe(0);
      const shipped = openFile(checked.assembly, { ...fixture.style, referencePaths: [requireSdk().referencePack] });
      expect(shipped.decompile().text).toBe(readFileSync(checked.outputPath, 'utf8'));
    });
  }
});

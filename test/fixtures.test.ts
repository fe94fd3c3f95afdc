import { test } from 'vitest';
import { checkFixture, describeProblems } from './support/check-fixture.ts';
import { fixtureIds, formsOf, readFixture } from './support/fixture.ts';
import { describeWithSdk } from './support/needs.ts';

describeWithSdk('fixtures', () => {
  for (const fixture of [readFixture('Sample.cs', 'samples/Sample.cs'), ...fixtureIds().flatMap((id) => formsOf(readFixture(id)))]) {
    test.concurrent.for(fixture.modes)(`${fixture.id} (%s)`, async (mode, { expect }) => {
      const checked = await checkFixture(fixture, mode);
      expect(checked.problems.length, describeProblems(checked)).toBe(0);
    });
  }
});

import { expect, test } from 'vitest';
import { describeWithSdk } from '../support/needs.ts';
import { checkRandomPrograms, countJumps } from './round-trip.ts';

describeWithSdk('generated programs', () => {
  test.each(['release', 'debug'] as const)('print the same after a round trip of a %s build', async (mode) => {
    expect(await checkRandomPrograms({ firstSeed: 1, count: 100, mode, variant: 'plain' })).toEqual([]);
  });

  test.each(['release', 'debug'] as const)('print the same after a round trip of a %s build with runtime async', async (mode) => {
    expect(await checkRandomPrograms({ firstSeed: 201, count: 20, mode, variant: 'runtime-async' })).toEqual([]);
  });

  // A reordered `try` in an iterator, a cached lambda above other values on the stack, and a `goto` past a `using`.
  test.each([
    [10132, 'debug', 'shuffled'],
    [11754, 'release', 'flattened'],
    [10196, 'release', 'shuffled'],
  ] as const)('seed %i prints the same from a %s build that is %s', async (firstSeed, mode, variant) => {
    expect(await checkRandomPrograms({ firstSeed, count: 1, mode, variant })).toEqual([]);
  });

  test.each(['shuffled', 'flattened', 'woven', 'renamed', 'unreferenced'] as const)('never silently differ when %s', async (variant) => {
    const count = 30;
    const findings = await checkRandomPrograms({ firstSeed: 101, count, mode: 'release', variant });
    expect(findings.filter(({ kind }) => kind === 'differs' || kind === 'breaks the IR')).toEqual([]);
    expect(findings.length).toBeLessThan(count / 2);
  });

  test.each(['release', 'debug'] as const)(
    'print the same when a %s build is obfuscated and simplified, and lose its jumps',
    async (mode) => {
      const batch = { firstSeed: 1, count: 20, mode, variant: 'obfuscated', simplify: true } as const;
      expect(await checkRandomPrograms(batch)).toEqual([]);
      const { added, left } = await countJumps(batch);
      expect(added).toBeGreaterThan(300);
      expect(left).toBeLessThan(added / 50);
    },
  );
});

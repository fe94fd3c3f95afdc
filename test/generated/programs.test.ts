import { expect, test } from 'vitest';
import { describeWithSdk } from '../support/needs.ts';
import { checkRandomPrograms } from './round-trip.ts';

describeWithSdk('generated programs', () => {
  test.each(['release', 'debug'] as const)('print the same after a round trip of a %s build', async (mode) => {
    expect((await checkRandomPrograms(1, 100, mode)).problems).toEqual([]);
  });
});

import { expect, test } from 'vitest';
import { describeWithSdk } from '../support/needs.ts';
import { checkSoundness } from './soundness.ts';

describeWithSdk('the prover', () => {
  test('vouches for no mutant that behaves differently', async () => {
    const { changed, proven, unsound } = await checkSoundness(150, 1);
    expect(unsound).toEqual([]);
    expect(changed).toBeGreaterThanOrEqual(150);
    expect(proven).toBeGreaterThan(0);
  });
});

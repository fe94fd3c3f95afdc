import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { loweringsPage, PAGE } from '../scripts/lowerings.ts';
import { describeWithSdk } from './support/needs.ts';

describeWithSdk(PAGE, () => {
  test('is what `npm run lowerings` writes', async () => {
    expect(readFileSync(PAGE, 'utf8').replaceAll('\r\n', '\n')).toBe(await loweringsPage());
  });
});

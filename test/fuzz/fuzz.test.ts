import { expect, test } from 'vitest';
import { open } from '../../src/index.ts';
import { describeWithSdk } from '../support/needs.ts';
import { Fuzzer, judge, loadSpecimens } from './fuzzer.ts';

const FIXTURES = /^(cases\/|core\/flow|closures\/csharp2|symbols\/)/;

describeWithSdk('the fuzzer', () => {
  test('starts from containers that open', async () => {
    const { containers } = new Fuzzer(await loadSpecimens(FIXTURES));
    for (const bytes of containers) expect(open(bytes).types().length).toBeGreaterThan(0);
  });

  test('finds no crash, hang or escape in 1,000 inputs', async () => {
    const fuzzer = new Fuzzer(await loadSpecimens(FIXTURES));
    const verdicts = new Set<string>();
    for (let seed = 0; seed < 1000; seed++) {
      try {
        verdicts.add(judge(fuzzer.input(seed)));
      } catch (cause) {
        throw new Error(`seed ${seed}`, { cause });
      }
    }
    expect([...verdicts].sort()).toEqual(['marked', 'read', 'refused']);
  });
});

import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { openTypeSystem } from '../../src/node/references.ts';
import { describeWithSdk } from '../support/needs.ts';
import { requireSdk } from '../support/sdk.ts';
import { callProbes, conversionProbes, operatorProbes } from './generators.ts';
import { strayCalls } from './own-calls.ts';
import { compareWithCompiler } from './probes.ts';

const TIMEOUT_MS = 120_000;

describeWithSdk('the binder agrees with the compiler', () => {
  test.each([
    ['conversions', '14', conversionProbes, 1000],
    ['operators', '14', operatorProbes, 1000],
    ['calls', '14', callProbes, 600],
    ['calls', '13', callProbes, 300],
  ])(
    'on generated %s in C# %s',
    async (_, version, probes, numRuns) => {
      const { disagreements, accepted } = await compareWithCompiler(fc.sample(probes, { numRuns, seed: 1, unbiased: true }), version);
      expect(disagreements).toEqual([]);
      expect(accepted).toBeGreaterThan(numRuns / 5);
    },
    TIMEOUT_MS,
  );

  test.each([
    ['System.Text.Json.dll', 'runtime'],
    ['Newtonsoft.Json.dll', 'folder'],
  ])(
    'that each call binds to itself, in %s',
    (file, place) => {
      const { strays, count } = strayCalls(openTypeSystem(join(requireSdk()[place], file)));
      expect(strays).toEqual([]);
      expect(count).toBeGreaterThan(10_000);
    },
    TIMEOUT_MS,
  );
});

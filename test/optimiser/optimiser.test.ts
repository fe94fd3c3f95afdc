import { resolve } from 'node:path';
import { build } from 'esbuild';
import { expect, test } from 'vitest';
import { optimise, withTexts } from '../../scripts/optimiser/index.ts';
import { cases } from './sample/cases.ts';

const texts = optimise('test/optimiser/sample/tsconfig.json', () => true);
const entry = resolve('test/optimiser/sample/cases.ts');
const { outputFiles } = await build({ entryPoints: [entry], bundle: true, format: 'esm', write: false, plugins: [withTexts(texts)] });
const [{ text }] = outputFiles;
const optimised = await import(`data:text/javascript,${encodeURIComponent(text)}`);

test.for(Object.keys(cases))('%s', (name) => {
  expect(optimised.cases[name]()).toEqual(cases[name]());
});

test('small routines and iterators over arrays are gone', () => {
  expect(text).not.toMatch(/swapped|clamped|padded|halved|boxed|nested|of queue|of pairs|pairs\(\)\.at/);
});

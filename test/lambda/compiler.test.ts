import { expect, test } from 'vitest';
import { describeWithSdk } from '../support/needs.ts';
import { compare } from './compare.ts';
import { generateCases } from './generator.ts';
import { shopLibrary, writtenCases } from './written-cases.ts';

const TIMEOUT_MS = 300_000;

const VERSIONED = [
  'n => default',
  'n => new[] { 1 }.Select(n => n)',
  'n => new[] { 1 }.Select((_, _) => 1)',
  'n => new[] { 1 }.Select(static x => x)',
  'n => n > 1 ? 1 : "a"',
  'n => "a,b".Split(",")',
  'n => Math.Round(2.5, digits: 1)',
  'n => new[] { n }.Contains(1)',
  'n => () => n',
  'n => new()',
].map((text) => ({ text, type: 'Func<int, object>' }));

describeWithSdk('lambdas against the real compiler and runtime', () => {
  test('written cases', { timeout: TIMEOUT_MS }, async () => {
    const { differences, counts } = await compare(writtenCases(), { library: await shopLibrary() });
    expect(differences).toEqual([]);
    expect(Math.min(counts.trees, counts.errors, counts.results)).toBeGreaterThan(100);
  });

  test('generated cases', { timeout: TIMEOUT_MS }, async () => {
    const { differences, counts } = await compare(generateCases(1, 150));
    expect(differences).toEqual([]);
    expect(counts.results).toBeGreaterThan(100);
  });

  test('errors of an older language', { timeout: TIMEOUT_MS }, async () => {
    const { differences, counts } = await compare(VERSIONED, { languageVersion: '7.3' });
    expect(differences).toEqual([]);
    expect(counts.errors).toBeGreaterThan(5);
  });
});

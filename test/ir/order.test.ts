import { join } from 'node:path';
import { expect, test } from 'vitest';
import type { Arrangement } from '../../src/ir/context.ts';
import { inOrder } from '../../src/raise/order.ts';
import { decompileArranged } from '../support/check-fixture.ts';
import { describeWithSdk } from '../support/needs.ts';
import { shuffled, undeclaredOrder } from '../support/order.ts';
import { requireSdk } from '../support/sdk.ts';

const step = (name: string, ...later: string[]) => ({ name, needs: 0, precedes: Object.fromEntries(later.map((one) => [one, 'why'])) });
const AS_LISTED = { arrangeSteps: null };
const STEPS = [step('a', 'c'), step('b'), step('c', 'e'), step('d'), step('e')];
const spell = (steps: readonly { name: string }[]) => steps.map(({ name }) => name).join('');

test('steps must be listed in the order that they declare', () => {
  expect(inOrder(STEPS, AS_LISTED)).toBe(STEPS);
  expect(() => inOrder([step('b'), step('a', 'b')], AS_LISTED)).toThrow("'a' must precede 'b'");
  expect(() => inOrder([step('a', 'misspelt'), step('b')], AS_LISTED)).toThrow("'a' must precede 'misspelt'");
  expect(() => inOrder([step('a'), step('a')], AS_LISTED)).toThrow("two steps are named 'a'");
});

test('a shuffle keeps the declared order, and moves the rest', () => {
  const orders = new Set(Array.from({ length: 40 }, (_, seed) => spell(shuffled(STEPS, seed))));
  expect(orders.size).toBeGreaterThan(8);
  for (const order of orders) expect(order.replace(/[bd]/g, '')).toBe('ace');
});

test('an order that matters and is not declared is found and named', () => {
  const textWith = (arrangeSteps: Arrangement) => String(/b.*d/.test(spell(inOrder(STEPS, { arrangeSteps }))));
  expect(undeclaredOrder(textWith, 'true', 0)).toContain("'b' must say that it precedes 'd'");
});

// Each fixture is also decompiled in an order of its own.
describeWithSdk('declared order', () => {
  test('NuGet.Protocol passes the verifier, and has the same text with all other order reversed', () => {
    const assembly = join(requireSdk().folder, 'NuGet.Protocol.dll');
    const { text, breaches } = decompileArranged(assembly, {}, null);
    expect(breaches).toEqual([]);
    expect(undeclaredOrder((arrangement) => decompileArranged(assembly, {}, arrangement).text, text, 0)).toBeNull();
  });
});

import fc from 'fast-check';
import { expect, test } from 'vitest';
import { formatDecimal } from '../../src/csharp/decimal.ts';
import { constantOperand } from '../../src/csharp/operand.ts';
import { OPERATORS, Operator } from '../../src/csharp/operators.ts';
import { FoldError } from '../../src/csharp/results.ts';
import { describeWithSdk } from '../support/needs.ts';
import { compileMembers } from './probes.ts';

const LITERALS = {
  int: [0, 1, -7, 33, 2147483647, -2147483648],
  uint: [3, 4294967295],
  long: [-5n, 9223372036854775807n],
  ulong: [2n, 18446744073709551615n],
  short: [-300],
  byte: [200],
  char: [97],
  float: [0.5, Math.fround(0.1)],
  double: [0, -2.75, 1e20, 0.1],
  decimal: ['0', '1.50', '-3', '0.0000000000000000000000000007', '79228162514264337593543950335', '100', '0.25'],
};
const SUFFIXES = { float: 'f', double: 'd', decimal: 'm' };

const constants = fc.constantFrom(
  ...Object.entries(LITERALS).flatMap(([type, values]) =>
    values.map((value) => ({ type, value, text: `(${type})(${value}${SUFFIXES[type] ?? ''})` })),
  ),
);

const CAST = null;
const operations = fc.constantFrom(
  ...OPERATORS.filter(({ operator }) => operator <= Operator.GreaterOrEqual),
  OPERATORS[Operator.Negate],
  OPERATORS[Operator.Complement],
  CAST,
  CAST,
  CAST,
  CAST,
);

function spell([a, b, info, isChecked]) {
  const text = info === CAST ? `(${b.type})${a.text}` : info.arity === 1 ? `${info.token}${a.text}` : `${a.text} ${info.token} ${b.text}`;
  return `${isChecked ? 'checked' : 'unchecked'}(${text})`;
}

function fold({ binder, type }, [a, b, info, isChecked]) {
  const operands = [a, b].slice(0, info?.arity).map((one) => constantOperand(type(one.type), one.value));
  const bound =
    info && (info.arity === 1 ? binder.unaryOperator(info.operator, operands[0]) : binder.binaryOperator(info.operator, ...operands));
  const folded = info ? bound && binder.foldOperator(info.operator, bound, operands) : binder.foldConversion(operands[0], type(b.type));
  const resultType = bound?.type ?? type(b.type);
  const mayWrap = !isChecked && resultType !== type('decimal') && a.type !== 'decimal';
  return folded && (folded.error === null || (folded.error === FoldError.Overflow && mayWrap)) ? { resultType, value: folded.value } : null;
}

function constantIn(field) {
  if (field.constant !== undefined) return field.constant;
  const [scale, sign, ...words] = field.attribute('System.Runtime.CompilerServices.DecimalConstantAttribute').args.map((arg) => arg.value);
  return formatDecimal({ scale, units: words.reduce((sum, word) => (sum << 32n) + BigInt(word >>> 0), 0n) * (sign ? -1n : 1n) });
}

describeWithSdk('constant folding', () => {
  test('gives the values and errors that the compiler does', async () => {
    const cases = fc.sample(fc.tuple(constants, constants, operations, fc.boolean()), { numRuns: 2500, seed: 1, unbiased: true });
    const { world: types } = await compileMembers([]);
    const folded = cases.map((one) => fold(types, one));
    // What should not fold is returned as an object, so that only its own error counts.
    const members = cases.map((one, i) =>
      folded[i] ? `const ${folded[i].resultType} C${i} = ${spell(one)};` : `object C${i}() => ${spell(one)};`,
    );
    const { errors, world } = await compileMembers(members);
    const disagreements = cases.flatMap((one, i) => {
      const actual = errors.has(i) ? undefined : folded[i] ? constantIn(world.probes.fieldNamed(`C${i}`)) : 'no error';
      return Object.is(actual, folded[i]?.value) ? [] : [`${spell(one)} compiler: ${actual ?? errors.get(i)}; binder: ${folded[i]?.value}`];
    });
    expect(disagreements).toEqual([]);
    expect(errors.size).toBeLessThan(cases.length / 2);
  }, 120_000);
});

import fc from 'fast-check';
import { expect, test } from 'vitest';
import { identifier } from '../../src/csharp/identifiers.ts';
import { singleDigits, stringLiteral } from '../../src/csharp/print/literals.ts';

test.each([
  ['count', 'count'],
  ['class', '@class'],
  ['größe', 'größe'],
  ['<>c', '_003C_003Ec'],
  ['1st', '_0031st'],
  ['map@12-1', 'map__12_1'],
  ["x'@3", 'x_0027__3'],
  ['Name@', 'Name__'],
  ['$arglist', '@__arglist'],
  ['a@b', 'a_0040b'],
  ['$VB$Local_x', '__VB__Local_x'],
  ['_Closure$__2-0', '_Closure__2_0'],
  ['a\u200db', 'a_200Db'],
  ['', '_'],
])('the name %j is spelled %s', (name, expected) => expect(identifier(name)).toBe(expected));

test('the digits of a float read back as that float', () => {
  const floats = fc.float({ noNaN: true, noDefaultInfinity: true });
  fc.assert(
    fc.property(floats, (value) => Object.is(Math.fround(Number(singleDigits(value))), value)),
    { seed: 1, numRuns: 2000 },
  );
});

test('a string literal holds nothing invisible', () => {
  const units = fc.array(fc.nat(0xffff)).map((codes) => String.fromCharCode(...codes));
  fc.assert(
    fc.property(units, (text) => !/[\p{C}\p{Zl}\p{Zp}]/u.test(stringLiteral(text))),
    { seed: 1, numRuns: 500 },
  );
});

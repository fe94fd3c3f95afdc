// JavaScript for the predefined operators and numeric conversions, on operands that are not null.

import { isFloatCode, Known } from '../../symbols/known.ts';
import type { BinaryKind, UnaryKind } from '../../trees/tree.ts';
import { bitsOf, checkDivision, converter, fitter, isUnsigned, rangeOf, wrapper } from './numbers.ts';
import { isBig } from './types.ts';

/** Where generated code gets its names from. */
export interface Names {
  /** The name under which generated code reaches a value. */
  refer(value: unknown): string;
  /** A fresh variable of the function being written. */
  temporary(): string;
}

export const COMPARISONS: Partial<Record<BinaryKind, string>> = {
  Equal: '===',
  NotEqual: '!==',
  LessThan: '<',
  LessThanOrEqual: '<=',
  GreaterThan: '>',
  GreaterThanOrEqual: '>=',
};

const TOKENS: Partial<Record<BinaryKind, string>> = {
  Add: '+',
  AddChecked: '+',
  Subtract: '-',
  SubtractChecked: '-',
  Multiply: '*',
  MultiplyChecked: '*',
  Divide: '/',
  Modulo: '%',
  And: '&',
  Or: '|',
  ExclusiveOr: '^',
  LeftShift: '<<',
  RightShift: '>>',
};

function wrap(names: Names, code: Known, exact: string): string {
  if (code === Known.Int32) return `(${exact}|0)`;
  if (code === Known.UInt32) return `(${exact}>>>0)`;
  if (isFloatCode(code)) return code === Known.Double ? exact : `${names.refer(Math.fround)}(${exact})`;
  if (isBig(code)) return `${names.refer(isUnsigned(code) ? BigInt.asUintN : BigInt.asIntN)}(64,${exact})`;
  return `${names.refer(wrapper(code))}(${exact})`;
}

/** A product of two 32-bit integers may be inexact in a double, but only where it overflows anyway. */
function inRange(names: Names, kind: string, code: Known, exact: string): string {
  return kind.endsWith('Checked') && !isFloatCode(code) ? `${names.refer(fitter(code))}(${exact})` : wrap(names, code, exact);
}

export function binaryCode(names: Names, kind: BinaryKind, code: Known, a: string, b: string): string {
  const token = COMPARISONS[kind] ?? TOKENS[kind];
  if (kind in COMPARISONS) return `(${a}${token}${b})`;
  if (code === Known.Boolean) return `((${a}${token}${b})!==0)`;
  if (isFloatCode(code)) return wrap(names, code, `(${a}${token}${b})`);
  const big = isBig(code);
  if (kind === 'Multiply' && !big) {
    const product = `${names.refer(Math.imul)}(${a},${b})`;
    return code === Known.Int32 ? product : wrap(names, code, product);
  }
  if (kind === 'LeftShift' || kind === 'RightShift') {
    const shift = kind === 'RightShift' && code === Known.UInt32 ? '>>>' : token;
    return wrap(names, code, `(${a}${shift}${big ? `${names.refer(BigInt)}(${b}&63)` : b})`);
  }
  if ((kind !== 'Divide' && kind !== 'Modulo') || /^[1-9]\d*n?$/.test(b)) return inRange(names, kind, code, `(${a}${token}${b})`);
  const [x, y] = [names.temporary(), names.temporary()];
  const check = `${y}>0||${names.refer(checkDivision)}(${x},${y},${rangeOf(code)[0]}${big ? 'n' : ''})`;
  return `(${x}=${a},${y}=${b},${check},${wrap(names, code, `(${x}${token}${y})`)})`;
}

export function unaryCode(names: Names, kind: UnaryKind, code: Known, operand: string): string {
  if (kind === 'UnaryPlus') return operand;
  if (code === Known.Boolean) return `(!${operand})`;
  return inRange(names, kind, code, `(${kind === 'Not' ? '~' : '-'}${operand})`);
}

export function conversionCode(names: Names, from: Known, to: Known, isChecked: boolean, operand: string): string {
  const isSmall = from >= Known.Char && from <= Known.UInt32;
  const isExact = to === Known.Double ? isSmall || from === Known.Single : to === Known.Int32 && isSmall && bitsOf(from) < 32;
  return from === to || isExact ? operand : `${names.refer(converter(from, to, isChecked))}(${operand})`;
}

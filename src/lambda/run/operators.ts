// JavaScript for the predefined operators and numeric conversions, on operands that are not null.

import { isFloatCode, Known } from '../../symbols/known.ts';
import type { BinaryKind, UnaryKind } from '../../trees/tree.ts';
import { bitsOf, checkDivision, converter, fitter, isUnsigned, rangeOf, wrapper } from './numbers.ts';
import { isBig } from './types.ts';

export interface Scope {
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

function wrap(scope: Scope, code: Known, exact: string): string {
  if (code === Known.Int32) return `(${exact}|0)`;
  if (code === Known.UInt32) return `(${exact}>>>0)`;
  if (isFloatCode(code)) return code === Known.Double ? exact : `${scope.refer(Math.fround)}(${exact})`;
  if (isBig(code)) return `${scope.refer(isUnsigned(code) ? BigInt.asUintN : BigInt.asIntN)}(64,${exact})`;
  return `${scope.refer(wrapper(code))}(${exact})`;
}

/** A product of two 32-bit integers may be inexact in a double, but only where it overflows anyway. */
function inRange(scope: Scope, kind: string, code: Known, exact: string): string {
  return kind.endsWith('Checked') && !isFloatCode(code) ? `${scope.refer(fitter(code))}(${exact})` : wrap(scope, code, exact);
}

export function binaryCode(scope: Scope, kind: BinaryKind, code: Known, a: string, b: string): string {
  const token = COMPARISONS[kind] ?? TOKENS[kind];
  if (kind in COMPARISONS) return `(${a}${token}${b})`;
  if (code === Known.Boolean) return `((${a}${token}${b})!==0)`;
  if (isFloatCode(code)) return wrap(scope, code, `(${a}${token}${b})`);
  const big = isBig(code);
  if (kind === 'Multiply' && !big) {
    const product = `${scope.refer(Math.imul)}(${a},${b})`;
    return code === Known.Int32 ? product : wrap(scope, code, product);
  }
  if (kind === 'LeftShift' || kind === 'RightShift') {
    const shift = kind === 'RightShift' && code === Known.UInt32 ? '>>>' : token;
    return wrap(scope, code, `(${a}${shift}${big ? `${scope.refer(BigInt)}(${b}&63)` : b})`);
  }
  if ((kind !== 'Divide' && kind !== 'Modulo') || /^[1-9]\d*n?$/.test(b)) return inRange(scope, kind, code, `(${a}${token}${b})`);
  const [x, y] = [scope.temporary(), scope.temporary()];
  const check = `${y}>0||${scope.refer(checkDivision)}(${x},${y},${rangeOf(code)[0]}${big ? 'n' : ''})`;
  return `(${x}=${a},${y}=${b},${check},${wrap(scope, code, `(${x}${token}${y})`)})`;
}

export function unaryCode(scope: Scope, kind: UnaryKind, code: Known, operand: string): string {
  if (kind === 'UnaryPlus') return operand;
  if (code === Known.Boolean) return `(!${operand})`;
  return inRange(scope, kind, code, `(${kind === 'Not' ? '~' : '-'}${operand})`);
}

export function conversionCode(scope: Scope, from: Known, to: Known, isChecked: boolean, operand: string): string {
  const isSmall = from >= Known.Char && from <= Known.UInt32;
  const isExact = to === Known.Double ? isSmall || from === Known.Single : to === Known.Int32 && isSmall && bitsOf(from) < 32;
  return from === to || isExact ? operand : `${scope.refer(converter(from, to, isChecked))}(${operand})`;
}

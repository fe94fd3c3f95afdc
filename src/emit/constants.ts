import { Annotation } from '../csharp/annotations.ts';
import { holdsInteger } from '../csharp/numeric.ts';
import { Operator } from '../csharp/operators.ts';
import { charLiteral, doubleDigits, singleDigits, stringLiteral } from '../csharp/print/literals.ts';
import { binary, cast, keyword, keywordCall, literal, member, name, prefix, type Syntax } from '../csharp/syntax.ts';
import { Access } from '../metadata/flags.ts';
import type { ConstantValue } from '../metadata/signatures.ts';
import { isUnsignedCode, Known, sizeOfCode } from '../symbols/known.ts';
import type { Field } from '../symbols/members.ts';
import { isAtLeastStandard21 } from '../symbols/target.ts';
import type { Type } from '../symbols/type.ts';
import type { TypeDef } from '../symbols/type-def.ts';
import { EnumMembers } from './enum-members.ts';
import type { FileScope } from './file-scope.ts';

export enum Hint {
  None,
  /** An operand of `&`, `|` or `^`, or the value of a flag: hexadecimal reads better. */
  Bitwise,
}

const INTEGER_LIMITS: ReadonlyMap<Known, readonly [min: bigint | null, max: bigint]> = new Map([
  [Known.Int32, [-(2n ** 31n), 2n ** 31n - 1n]],
  [Known.UInt32, [null, 2n ** 32n - 1n]],
  [Known.Int64, [-(2n ** 63n), 2n ** 63n - 1n]],
  [Known.UInt64, [null, 2n ** 64n - 1n]],
]);

/** A smaller number is never taken for a pattern of bits. */
const LEAST_PATTERN = 0xffff;
const DECIMAL_MAX = '79228162514264337593543950335';
const SINGLE_MAX = 3.4028234663852886e38;
const SINGLE_EPSILON = 2 ** -149;

/**
 * A constant expression of exactly this type, except that integers narrower than `int` are bare `int` literals.
 * A `decimal` comes as its digits, and an integer signed or unsigned.
 */
export function constant(scope: FileScope, value: ConstantValue, type: Type, hint = Hint.None): Syntax {
  const target = type.withoutRef.withoutNullable;
  if (value === null) {
    return target === type && (type.isValueType || (type.parameter && !type.isReferenceType))
      ? keywordCall('default', scope.type(type))
      : keyword('null');
  }
  const { known, def } = target;
  if (known === Known.Decimal) return decimal(scope, String(value), target);
  if (typeof value === 'string') return literal(stringLiteral(value));
  if (known === Known.Boolean) return keyword(value ? 'true' : 'false');
  if (known === Known.Char) return literal(charLiteral(Number(value) & 0xffff));
  if (known === Known.Single || known === Known.Double) return real(scope, Number(value), target);
  if (known >= Known.SByte && known <= Known.UInt64) return integer(scope, value, known, hint);
  if (known === Known.IntPtr || known === Known.UIntPtr) {
    return cast(scope.type(target, Annotation.NATIVE), plainInteger(normalize(value, known), hint));
  }
  if (def?.isEnum) return enumValue(scope, value, target, def, hint);
  // A boxed default value, or a value of an enum whose assembly is missing.
  if (typeof value === 'boolean') return keyword(String(value));
  if (typeof value === 'number' && !Number.isSafeInteger(value)) return real(scope, value, scope.context.system.type(Known.Double));
  if (target.isReferenceType && !def?.isMissing)
    return typeof value === 'bigint' ? integer(scope, value, Known.Int64, hint) : literal(String(value));
  return cast(scope.type(target), plainInteger(BigInt(value), hint));
}

/** The initializer of an enum's own member: a bare number, or the flags that it combines. */
export function enumMemberValue(scope: FileScope, field: Field): Syntax {
  const { declaring } = field;
  const members = EnumMembers.of(declaring);
  const value = normalize(field.constant ?? 0, declaring.underlyingCode);
  const parts = members.isFlags ? members.singleFlagsOf(value) : null;
  if (parts) return union(parts.map((part) => name(scope.identifier(part.name), part)));
  const limit = members.isFlags && value > 0n ? null : namedLimit(scope, value, declaring.underlyingCode);
  return limit ?? plainInteger(value, members.isFlags && value > 0n ? Hint.Bitwise : Hint.None);
}

function normalize(value: NonNullable<ConstantValue>, code: Known): bigint {
  const bits = 8 * (sizeOfCode(code) || (typeof value === 'bigint' ? 8 : 4));
  return isUnsignedCode(code) ? BigInt.asUintN(bits, BigInt(value)) : BigInt.asIntN(bits, BigInt(value));
}

/** Null inside the type itself, where the name may be the very thing being declared. */
function named(scope: FileScope, type: Type, text: string): Syntax | null {
  if (scope.currentType === type.def) return null;
  return member(scope.typeAsReceiver(type), name(text, type.def?.fieldNamed(text)));
}

function namedLimit(scope: FileScope, value: bigint, code: Known): Syntax | null {
  const limits = INTEGER_LIMITS.get(code);
  if (!limits?.includes(value)) return null;
  return named(scope, scope.context.system.type(code), value === limits[1] ? 'MaxValue' : 'MinValue');
}

/** Whether a number reads best as it is, and is within the range of its type. */
function isPlainDigits(value: number | bigint | boolean, code: Known, hint: Hint): boolean {
  if (typeof value !== 'number') return false;
  if (hint === Hint.Bitwise) return value >= 0 && value < 10;
  return Math.abs(value) < LEAST_PATTERN && holdsInteger(code, value);
}

function integer(scope: FileScope, given: number | bigint | boolean, code: Known, hint: Hint): Syntax {
  const suffix = code === Known.UInt32 ? 'u' : code === Known.Int64 ? 'L' : code === Known.UInt64 ? 'UL' : '';
  if (isPlainDigits(given, code, hint)) return literal(`${given}${suffix}`);
  const value = normalize(given, code);
  const isMask = hint === Hint.Bitwise;
  const limit = isMask && value > 0n ? null : namedLimit(scope, value, code);
  if (limit) return limit;
  const isComplement = isMask && value < -1n;
  const written = literal(digits(isComplement ? ~value : value, hint) + suffix);
  scope.usedHex ||= written.text.startsWith('0x');
  return isComplement ? prefix('~', written) : written;
}

/** With no suffix, for a place that converts it. */
function plainInteger(value: bigint, hint: Hint): Syntax {
  return literal(digits(value, hint));
}

function digits(value: bigint, hint: Hint): string {
  const text = value.toString();
  if (value < (hint === Hint.Bitwise ? 10 : LEAST_PATTERN)) return text;
  const hex = value.toString(16).toUpperCase();
  const isPattern = /^.?.?(?:0{4,}|F{4,})$|^[0F]{6,}$|^(..)\1{2,}$/.test(hex) && !text.endsWith('0000');
  return hint === Hint.Bitwise || isPattern ? `0x${hex}` : text;
}

function decimal(scope: FileScope, text: string, type: Type): Syntax {
  const limit = text === DECIMAL_MAX ? 'MaxValue' : text === `-${DECIMAL_MAX}` ? 'MinValue' : null;
  return (limit === null ? null : named(scope, type, limit)) ?? literal(`${text}m`);
}

function nameOfReal(value: number, isSingle: boolean): string | null {
  if (Number.isNaN(value)) return 'NaN';
  if (!Number.isFinite(value)) return value > 0 ? 'PositiveInfinity' : 'NegativeInfinity';
  if (Math.abs(value) === (isSingle ? SINGLE_MAX : Number.MAX_VALUE)) return value > 0 ? 'MaxValue' : 'MinValue';
  return value === (isSingle ? SINGLE_EPSILON : Number.MIN_VALUE) ? 'Epsilon' : null;
}

function real(scope: FileScope, given: number, type: Type): Syntax {
  const isSingle = type.known === Known.Single;
  const value = isSingle ? Math.fround(given) : given;
  const text = nameOfReal(value, isSingle);
  const byName = text === null ? mathConstant(scope, value, isSingle) : named(scope, type, text);
  if (byName) return byName;
  if (Number.isFinite(value)) return realLiteral(value, isSingle);
  return binary(Operator.Divide, realLiteral(Math.sign(value) || 0, isSingle), realLiteral(0, isSingle));
}

function realLiteral(value: number, isSingle: boolean): Syntax {
  if (isSingle) return literal(`${singleDigits(value)}f`);
  const text = doubleDigits(value);
  return literal(/[.e]/.test(text) ? text : `${text}.0`);
}

const PI_DIVISORS = [2, 4, 180];

function mathConstant(scope: FileScope, value: number, isSingle: boolean): Syntax | null {
  const round = isSingle ? Math.fround : Number;
  const pi = round(Math.PI);
  const size = Math.abs(value);
  const divisor = PI_DIVISORS.find((by) => size === round(pi / by));
  const isE = size === round(Math.E);
  if (!isE && size !== pi && size !== pi * 2 && divisor === undefined) return null;
  if (isSingle && !isAtLeastStandard21(scope.context.system.main)) return null;
  const math = scope.context.system.findType('System', isSingle ? 'MathF' : 'Math');
  const field = math?.access === Access.Public ? math.fieldNamed(isE ? 'E' : 'PI') : null;
  const owner = scope.currentType;
  if (!math || field?.constant !== (isE ? size : pi) || owner === math || owner?.known === Known.Double || owner?.known === Known.Single)
    return null;
  const plain = member(scope.typeAsReceiver(math.type), name(field.name, field));
  const signed = value < 0 ? prefix('-', plain) : plain;
  if (divisor !== undefined) return binary(Operator.Divide, signed, literal(String(divisor)));
  return size === pi * 2 ? binary(Operator.Multiply, signed, literal('2')) : signed;
}

function union(parts: readonly Syntax[]): Syntax {
  return parts.reduce((left, right) => binary(Operator.Or, left, right));
}

function enumMember(scope: FileScope, type: Type, field: Field): Syntax {
  return member(scope.typeAsReceiver(type), name(scope.identifier(field.name), field));
}

function enumValue(scope: FileScope, given: number | bigint | boolean, type: Type, def: TypeDef, hint: Hint): Syntax {
  const members = EnumMembers.of(def);
  const exact = members.named(given);
  if (exact) return enumMember(scope, type, exact);
  const { fields, rest, isComplement } = members.spell(normalize(given, def.underlyingCode), hint === Hint.Bitwise);
  const parts = fields.map((field) => enumMember(scope, type, field));
  if (rest !== null) parts.push(cast(scope.type(type), plainInteger(rest, members.isFlags ? Hint.Bitwise : hint)));
  return isComplement ? prefix('~', union(parts)) : union(parts);
}

import { Known } from '../symbols/known.ts';
import { type Type, TypeKind } from '../symbols/type.ts';
import type { Binder } from './binder.ts';
import { isApplicable } from './conversions.ts';
import { naturalFunctionType } from './function-conversions.ts';
import { Form, type Operand } from './operand.ts';

/** The one type that all the others convert to. */
export function widestType(binder: Binder, types: readonly Type[]): Type | null {
  let best: Type | null = null;
  for (const type of types) {
    if (type === best || !types.every((other) => binder.conversions.implicitBetween(other, type).exists)) continue;
    if (best !== null) return null;
    best = type;
  }
  return best;
}

export function typeOf({ type }: Operand): Type | null {
  return type?.kind === TypeKind.Null ? null : type;
}

export function bestCommonType(binder: Binder, operands: readonly Operand[]): Type | null {
  const types = new Set<Type>();
  for (const operand of operands) {
    const type = typeOf(operand);
    if (type !== null) types.add(type);
  }
  if (types.size > 0) return widestType(binder, [...types]);
  const functions = new Set(operands.map((operand) => naturalFunctionType(binder, operand)).filter((type) => type !== null));
  return functions.size === 1 ? [...functions][0] : null;
}

export function conditionalType(binder: Binder, a: Operand, b: Operand): Type | null {
  const first = typeOf(a);
  const second = typeOf(b);
  if (first === second) return first;
  // A conversion that is ambiguous still decides the type, and then fails to compile.
  const candidates: Type[] = [];
  if (first !== null && isApplicable(binder.conversions.implicit(b, first))) candidates.push(first);
  if (second !== null && isApplicable(binder.conversions.implicit(a, second))) candidates.push(second);
  return widestType(binder, candidates);
}

export function coalesceType(binder: Binder, a: Operand, b: Operand): Type | null {
  const { conversions } = binder;
  const left = typeOf(a);
  const right = typeOf(b);
  if (a.form === Form.Default || a.form === Form.Collection || a.form === Form.Tuple) return null;
  if (left === null) return right !== null && conversions.implicit(a, right).exists ? right : null;
  if (left.isPointer || (left.isValueType && left.known !== Known.Nullable)) return null;
  if (b.form === Form.Dynamic) return right;
  if (conversions.implicit(b, left.withoutNullable).exists) return left.withoutNullable;
  if (conversions.implicit(b, left).exists) return left;
  return right !== null && conversions.implicitBetween(left.withoutNullable, right).exists ? right : null;
}

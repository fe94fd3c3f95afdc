// What the outcomes of earlier tests say about another test. After `x > 5` has passed, `x > 0` holds and `x == 1` does not.

import { profileOf } from '../../compiler/profile.ts';
import type { Binder } from '../../csharp/binder.ts';
import { ConversionKind } from '../../csharp/conversion.ts';
import { wrapInteger } from '../../csharp/numeric.ts';
import { Operator } from '../../csharp/operators.ts';
import { isSpan } from '../../csharp/type-facts.ts';
import type { PatternConstant } from '../../ir/patterns.ts';
import { Known } from '../../symbols/known.ts';
import { type Type, TypeKind } from '../../symbols/type.ts';
import { type Atom, type Literal, Step, type Subject, Test } from './decisions.ts';
import { switchCode } from './integer-tests.ts';

export function canBeNull({ type, step }: Subject): boolean {
  return step !== Step.Deconstruction && type.kind !== TypeKind.Null && (!type.isValueType || type.known === Known.Nullable);
}

/** Whether every value of one type is of the other. */
export function isSubtype(binder: Binder, type: Type, of: Type): boolean {
  if (type === of) return true;
  const { kind } = binder.implicitTypeConversion(type, of);
  return kind === ConversionKind.Reference || kind === ConversionKind.Boxing || kind === ConversionKind.Identity;
}

function areDisjoint(binder: Binder, a: Type, b: Type): boolean {
  if (a.isOpen || b.isOpen || a.def?.isMissing || b.def?.isMissing || isSubtype(binder, a, b) || isSubtype(binder, b, a)) return false;
  if (a.kind === TypeKind.Array && b.kind === TypeKind.Array) return false;
  if (mayGainInterface(binder, a, b) || mayGainInterface(binder, b, a)) return false;
  const { kind } = binder.explicitTypeConversion(a, b);
  return kind !== ConversionKind.Reference && kind !== ConversionKind.Unboxing;
}

/**
 * A later release of another assembly may add an interface to a sealed type, as .NET 5 made `IntPtr` comparable. Then the order of
 * the two tests matters, and only Roslyn's own tests are sure to come back in their order.
 */
function mayGainInterface({ system: { main } }: Binder, type: Type, other: Type): boolean {
  return other.isInterface && type.def?.module !== main && profileOf(main).flowMayChange;
}

/** Whether the test passes, given the facts; null if they do not settle it. */
export function decide(binder: Binder, facts: readonly Literal[], atom: Atom): boolean | null {
  const { subject, test, type } = atom;
  let values: Literal[] | null = null;
  for (let i = facts.length - 1; i >= 0; i--) {
    const fact = facts[i];
    const known = fact.atom;
    if (known.subject !== subject) continue;
    const { isTrue } = fact;
    if (known === atom) return isTrue;
    if (test === Test.Value && known.test === Test.Value && known.type === type) {
      values ??= [];
      values.push(fact);
    } else if (known.test === Test.Null) {
      if (isTrue) return false;
      if (test === Test.Type && isSubtype(binder, subject.type.withoutNullable, type)) return true;
    } else if (test === Test.Null) {
      if (isTrue) return false;
    } else if (!isTrue) {
      if (known.test === Test.Type && isSubtype(binder, type, known.type)) return false;
    } else if (test === Test.Type && isSubtype(binder, known.type, type)) return true;
    else if (areDisjoint(binder, known.type, type)) return false;
  }
  if (test !== Test.Value) return test === Test.Null && !canBeNull(subject) ? false : null;
  const result = decideValue(values ?? [], atom);
  if (result !== true) return result;
  // Failed tests only prove this one if the value is known to be of the constant's type. Null fails both `< 0` and `>= 0`.
  const needs = precondition(atom);
  return needs === null || follows(binder, facts, needs) ? true : null;
}

export function follows(binder: Binder, facts: readonly Literal[], { atom, isTrue }: Literal): boolean {
  return decide(binder, facts, atom) === isTrue;
}

/** The test of the type that the compiler makes before it compares with a constant: `o is 1` first tests `o is int`. */
export function precondition({ subject, test, type }: Atom): Literal | null {
  if (test !== Test.Value || subject.type === type || isSpan(subject.type)) return null;
  return subject.isOfType(type);
}

function passes(value: PatternConstant, { operator, value: bound }: Atom): boolean {
  if (operator === Operator.Equal || value === null || bound === null) return value === bound || Object.is(value, bound);
  if (operator === Operator.Less) return value < bound;
  if (operator === Operator.LessOrEqual) return value <= bound;
  return operator === Operator.Greater ? value > bound : value >= bound;
}

/** Decides a comparison by trying one sample from each interval between the constants that the facts name. */
function decideValue(facts: readonly Literal[], atom: Atom): boolean | null {
  let isOpen = atom.isEquality && typeof atom.value !== 'boolean';
  for (const fact of facts) {
    if (fact.atom.operator !== Operator.Equal) isOpen = false;
    else if (fact.isTrue) return passes(fact.atom.value, atom);
  }
  if (isOpen) return null;
  let result: boolean | null = null;
  for (const value of samples([atom.value, ...facts.map((fact) => fact.atom.value)], atom)) {
    if (!facts.every((fact) => passes(value, fact.atom) === fact.isTrue)) continue;
    if (result === !passes(value, atom)) return null;
    result = passes(value, atom);
  }
  return result;
}

function samples(constants: readonly PatternConstant[], { type, subject }: Atom): PatternConstant[] {
  if (typeof constants[0] === 'boolean') return [true, false];
  if (typeof constants[0] === 'bigint') {
    const code = switchCode(type);
    const isCount = subject.isLength && subject.parent?.children.some((child) => child.isInList);
    const near: bigint[] = [];
    for (const middle of constants as bigint[]) {
      for (let value = middle - 1n; value <= middle + 1n; value++)
        if (wrapInteger(value, code) === value && !(isCount && value < 0n)) near.push(value);
    }
    return near;
  }
  const sorted = (constants as number[]).filter((value) => !Number.isNaN(value)).sort((a, b) => a - b);
  const between = sorted.slice(1).map((value, i) => value / 2 + sorted[i] / 2);
  return [Number.NaN, Number.NEGATIVE_INFINITY, Number.POSITIVE_INFINITY, ...sorted, ...between];
}

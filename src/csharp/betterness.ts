import { isIntegerCode, isUnsignedCode, Known } from '../symbols/known.ts';
import { type Method, RefKind } from '../symbols/members.ts';
import { sameTypes, type Type } from '../symbols/type.ts';
import type { Binder } from './binder.ts';
import { collectionElementType } from './collections.ts';
import { type Conversion, ConversionKind } from './conversion.ts';
import { inferredResult, resultTarget, withoutRefs } from './function-conversions.ts';
import { LanguageVersion } from './language.ts';
import { Form, type Operand } from './operand.ts';
import type { Candidate } from './results.ts';
import { invokeOf, isArrayInterface, isSpan, isVector, MAX_TYPE_RECURSION, taskResult, tupleElements } from './type-facts.ts';

// Each comparison here is positive where the first is better, negative where the second is, and 0 where neither is.

function prefer(first: boolean, second: boolean): number {
  return Number(first) - Number(second);
}

/** Adds up comparisons, of which none may be worse. */
export class Tally {
  private forFirst = false;
  private forSecond = false;

  add(comparison: number): void {
    if (comparison > 0) this.forFirst = true;
    else if (comparison < 0) this.forSecond = true;
  }

  get result(): number {
    return prefer(this.forFirst, this.forSecond);
  }
}

/** The item that is better than every other. */
export function findBest<T>(items: readonly T[], compare: (a: T, b: T) => number): T | null {
  let best = 0;
  for (let i = 1; i < items.length; i++) if (compare(items[best], items[i]) <= 0) best = i;
  for (let i = 0; i < best; i++) if (compare(items[best], items[i]) <= 0) return null;
  return items[best] ?? null;
}

/** Drops the items that another of the same type outranks by `OverloadResolutionPriority`. */
export function withTopPriority<T extends { readonly method: Method | null }>(binder: Binder, items: T[]): T[] {
  if (items.length < 2 || binder.version < LanguageVersion.CSharp13 || !items.some(({ method }) => priorityOf(method) !== 0)) return items;
  return items.filter(
    ({ method }) => !items.some((other) => other.method?.owner === method?.owner && priorityOf(other.method) > priorityOf(method)),
  );
}

export function priorityOf(method: Method | null): number {
  if (method === null) return 0;
  const carrier = (method.isSpecialName && !method.isConstructor ? method.property : null) ?? method.definition;
  const priority = carrier.attribute('System.Runtime.CompilerServices.OverloadResolutionPriorityAttribute');
  return priority === null ? 0 : Number(priority.args[0]?.value ?? 0);
}

export function compareCandidates(binder: Binder, args: readonly Operand[], a: Candidate, b: Candidate): number {
  if (a.usesFunctionType !== b.usesFunctionType) return prefer(!a.usesFunctionType, !b.usesFunctionType);
  const tally = new Tally();
  for (let i = 0; i < args.length; i++) {
    const first = a.targetTypes[i];
    const second = b.targetTypes[i];
    if (first !== second) tally.add(compareConversions(binder, args[i], first, a.conversions[i], second, b.conversions[i]));
  }
  if (tally.result !== 0) return tally.result;
  // Unlike the standard, the compiler breaks some ties between different parameter types too.
  const usedByA = parametersUsed(a, args.length);
  const usedByB = parametersUsed(b, args.length);
  if (usedByA !== usedByB) {
    return prefer(!a.isExpanded, !b.isExpanded) || prefer(usedByA === args.length, usedByB === args.length) || comparePassing(args, a, b);
  }
  if (!sameTypes(a.targetTypes, b.targetTypes)) return comparePassing(args, a, b);
  return (
    prefer(a.method.signature.genericArity === 0, b.method.signature.genericArity === 0) ||
    prefer(!a.isExpanded, !b.isExpanded) ||
    (a.isExpanded ? a.method.parameterTypes.length - b.method.parameterTypes.length : 0) ||
    compareSpecificity(declaredTypes(a), declaredTypes(b)) ||
    b.method.signature.modifiers.filter(isOptionalModifier).length - a.method.signature.modifiers.filter(isOptionalModifier).length ||
    comparePassing(args, a, b) ||
    (a.isExpanded ? compareCollections(binder, [], lastParameterType(a), null, lastParameterType(b), null) : 0)
  );
}

function isOptionalModifier({ isRequired }: { readonly isRequired: boolean }): boolean {
  return !isRequired;
}

function lastParameterType({ method, parameterCount }: Candidate): Type {
  return method.parameterTypes[parameterCount - 1];
}

export function parameterIndex(candidate: Candidate, argument: number): number {
  return candidate.parameterIndexes?.[argument] ?? Math.min(argument, candidate.parameterCount - 1);
}

/** With each element of a `params` parameter counted as one. */
function parametersUsed(candidate: Candidate, argumentCount: number): number {
  const { isExpanded, parameterCount, parameterIndexes } = candidate;
  if (!isExpanded) return parameterCount;
  if (argumentCount >= parameterCount) return argumentCount;
  return parameterIndexes?.includes(parameterCount - 1) ? parameterCount : parameterCount - 1;
}

/** The parameter type behind each argument, before any type arguments are put in. */
function declaredTypes(candidate: Candidate): Type[] {
  return candidate.targetTypes.map((_, i) => {
    const index = parameterIndex(candidate, i);
    const type = candidate.method.signature.parameterTypes[index].withoutRef;
    if (!candidate.isExpanded || index < candidate.parameterCount - 1) return type;
    return isVector(type) ? type.element : (type.args[0] ?? type);
  });
}

export function compareSpecificity(a: readonly Type[], b: readonly Type[]): number {
  const tally = new Tally();
  for (let i = 0; i < a.length && i < b.length; i++) {
    const first = a[i];
    const second = b[i];
    if (first.parameter !== null || second.parameter !== null) tally.add(prefer(first.parameter === null, second.parameter === null));
    else if (first.element !== first) tally.add(compareSpecificity([first.element], [second.element]));
    else tally.add(compareSpecificity(first.args, second.args));
  }
  return tally.result;
}

function takesByValue(candidate: Candidate, argument: number): boolean {
  return !candidate.method.signature.parameterTypes[parameterIndex(candidate, argument)].isByRef;
}

/** An argument is better passed the way that it is written. */
function comparePassing(args: readonly Operand[], a: Candidate, b: Candidate): number {
  const tally = new Tally();
  for (let i = 0; i < args.length; i++) if (args[i].refKind === RefKind.None) tally.add(prefer(takesByValue(a, i), takesByValue(b, i)));
  return tally.result;
}

export function compareConversions(binder: Binder, operand: Operand, a: Type, toA: Conversion, b: Type, toB: Conversion): number {
  if (a === b || (operand.form === Form.OutVariable && operand.type === null)) return 0;
  if (operand.form === Form.Interpolated && operand.constant === undefined) {
    const aIsHandler = toA.kind === ConversionKind.InterpolatedHandler;
    const bIsHandler = toB.kind === ConversionKind.InterpolatedHandler;
    if (aIsHandler || bIsHandler) return prefer(aIsHandler, bIsHandler);
  }
  const decided =
    prefer(toA.kind !== ConversionKind.FunctionType, toB.kind !== ConversionKind.FunctionType) ||
    prefer(matchesExactly(binder, operand, a), matchesExactly(binder, operand, b)) ||
    prefer(operand.isSwitch || toA.kind !== ConversionKind.Choice, operand.isSwitch || toB.kind !== ConversionKind.Choice);
  if (decided !== 0) return decided;
  if (toA.kind === ConversionKind.Collection && toB.kind === ConversionKind.Collection)
    return compareCollections(binder, operand.parts ?? [], a, toA, b, toB);
  return prefer(toA.kind === ConversionKind.Span, toB.kind === ConversionKind.Span) || compareTargets(binder, a, b, 0);
}

function matchesExactly(binder: Binder, operand: Operand, type: Type): boolean {
  if (operand.type === type) return true;
  const { lambda, parts } = operand;
  if (operand.form === Form.Tuple) {
    const elements = tupleElements(type);
    return parts !== null && elements?.length === parts.length && parts.every((part, i) => matchesExactly(binder, part, elements[i]));
  }
  const invoke = lambda && invokeOf(type);
  const target = invoke && resultTarget(lambda, invoke.returnType);
  if (!target) return false;
  const types = withoutRefs(invoke.parameterTypes);
  const results = lambda.results(types) ?? [];
  if (results.length > 0 && results.every((result) => matchesExactly(binder, result, target))) return true;
  return results.length > 1 && inferredResult(binder, lambda, types) === target;
}

function compareTargets(binder: Binder, a: Type, b: Type, depth: number): number {
  if (a === b || depth > MAX_TYPE_RECURSION) return 0;
  if (binder.version >= LanguageVersion.CSharp14 && isSpan(a) && isSpan(b) && (a.known === Known.Span || b.known === Known.Span)) {
    return a.args[0] === b.args[0] ? prefer(a.known === Known.ReadOnlySpan, b.known === Known.ReadOnlySpan) : 0;
  }
  const aToB = binder.conversions.implicitBetween(a, b).exists;
  const bToA = binder.conversions.implicitBetween(b, a).exists;
  if (aToB || bToA) return prefer(aToB, bToA);
  const aCode = a.withoutNullable.known;
  const bCode = b.withoutNullable.known;
  if (isIntegerCode(aCode) && isIntegerCode(bCode)) return prefer(!isUnsignedCode(aCode), !isUnsignedCode(bCode));
  const aResult = taskResult(a);
  const bResult = aResult && taskResult(b);
  if (aResult && bResult) return compareTargets(binder, aResult, bResult, depth + 1);
  const aReturn = invokeOf(a)?.returnType;
  const bReturn = aReturn && invokeOf(b)?.returnType;
  if (!aReturn || !bReturn) return 0;
  return prefer(aReturn.known !== Known.Void, bReturn.known !== Known.Void) || compareTargets(binder, aReturn, bReturn, depth + 1);
}

function compareCollections(
  binder: Binder,
  elements: readonly Operand[],
  a: Type,
  toA: Conversion | null,
  b: Type,
  toB: Conversion | null,
): number {
  const { conversions } = binder;
  if (!isSpan(a) && !isSpan(b)) {
    const byType = prefer(conversions.implicitBetween(a, b).exists, conversions.implicitBetween(b, a).exists);
    if (byType !== 0) return byType;
  }
  const aElement = collectionElementType(binder, a);
  const bElement = collectionElementType(binder, b);
  if (aElement === null || bElement === null) return 0;
  if (aElement === bElement) return prefer(spanBeats(a, b), spanBeats(b, a));
  if (binder.version < LanguageVersion.CSharp13) {
    return prefer(
      spanBeats(a, b) && conversions.implicitBetween(aElement, bElement).exists,
      spanBeats(b, a) && conversions.implicitBetween(bElement, aElement).exists,
    );
  }
  const tally = new Tally();
  if (toA && toB)
    for (let i = 0; i < elements.length; i++)
      tally.add(compareConversions(binder, elements[i], aElement, toA.parts[i], bElement, toB.parts[i]));
  return tally.result;
}

function spanBeats(a: Type, b: Type): boolean {
  return isSpan(a) && (isVector(b) || isArrayInterface(b) || (a.known === Known.ReadOnlySpan && b.known === Known.Span));
}

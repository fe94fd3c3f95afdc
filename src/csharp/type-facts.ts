import { GenericParamFlags } from '../metadata/flags.ts';
import { Known } from '../symbols/known.ts';
import type { Method } from '../symbols/members.ts';
import { type Type, TypeKind } from '../symbols/type.ts';
import type { TypeSystem } from '../symbols/type-system.ts';

/** Only a damaged file has constraints or variance that run deeper. */
export const MAX_TYPE_RECURSION = 50;

/** The elements of a `ValueTuple`, with those of its `Rest`; null for any other type. */
export function tupleElements(type: Type): readonly Type[] | null {
  if (type.known < Known.ValueTuple1 || type.known > Known.ValueTuple8) return null;
  if (type.known !== Known.ValueTuple8) return type.args;
  const rest = tupleElements(type.args[7]);
  return rest && [...type.args.slice(0, 7), ...rest];
}

export function isSpan(type: Type): boolean {
  return type.known === Known.Span || type.known === Known.ReadOnlySpan;
}

export function isVector(type: Type): boolean {
  return type.kind === TypeKind.Array && type.rank === 0;
}

/** One of the generic interfaces that every `T[]` has. */
export function isArrayInterface(type: Type): boolean {
  return type.known === Known.IEnumerableOfT || (type.known >= Known.ICollection && type.known <= Known.IReadOnlyList);
}

export function isRefLike(type: Type): boolean {
  if (type.parameter !== null) return (type.parameter.flags & GenericParamFlags.AllowByRefLike) !== 0;
  if (type.known !== Known.None)
    return (
      isSpan(type) ||
      type.known === Known.TypedReference ||
      type.known === Known.RuntimeArgumentHandle ||
      type.known === Known.DefaultInterpolatedStringHandler
    );
  return type.def?.isValueType === true && type.def.isByRefLike;
}

/** Whether a missing assembly hides some of what the type converts to or from. */
export function isUncertain(type: Type): boolean {
  return type.element !== type ? isUncertain(type.element) : type.isPartlyUnknown || type.args.some(isUncertain);
}

/** The first class on the way from a type up to a member's owner that no reference supplies. It may have a member of the same name. */
export function unknownClassBefore(type: Type, owner: Type): Type | null {
  if (!type.isPartlyUnknown) return null;
  for (let base = effectiveClass(type); base !== null && base.def !== owner.def; base = base.baseType) if (base.def?.isMissing) return base;
  return null;
}

/** Whether `T?` is a nullable value type. */
export function isLiftable(type: Type): boolean {
  return type.isValueType && type.known !== Known.Nullable && type.known !== Known.Void && !isRefLike(type);
}

export function admitsNull(type: Type): boolean {
  return type.isReferenceType || type.known === Known.Nullable || type.isPointer;
}

/** The `Invoke` of a delegate type, or of the delegate in an `Expression<D>`. */
export function invokeOf(type: Type): Method | null {
  return (type.known === Known.ExpressionOfT ? type.args[0] : type).invokeMethod;
}

/** Whether an async function may return it. */
export function isTaskLike(type: Type): boolean {
  if (type.known >= Known.Task && type.known <= Known.ValueTaskOfT) return true;
  return type.known === Known.None && type.def?.hasAttribute('System.Runtime.CompilerServices.AsyncMethodBuilderAttribute') === true;
}

/** `T` for `Task<T>` and its like. */
export function taskResult(type: Type): Type | null {
  return type.def?.arity === 1 && isTaskLike(type) ? type.args[type.args.length - 1] : null;
}

/** F# can constrain a type parameter to `Array`. C# cannot, so `class` is written, and nothing may rely on the constraint. */
export function isForbiddenConstraint(constraint: Type): boolean {
  return constraint.known === Known.Array;
}

/** The most derived class that a type parameter's constraints name, if any. Any other type gives itself. */
export function effectiveClass(type: Type, depth = 0): Type | null {
  if (type.parameter === null) return type;
  let best: Type | null = null;
  if (depth > MAX_TYPE_RECURSION) return best;
  for (const constraint of type.parameter.constraints) {
    const candidate = constraint.isInterface || isForbiddenConstraint(constraint) ? null : effectiveClass(constraint, depth + 1);
    if (candidate !== null && (best?.def == null || candidate.baseInstance(best.def) !== null)) best = candidate;
  }
  return best;
}

/** The interfaces in which a type parameter's members are looked up. Those that only its base class implements are not among them. */
export function effectiveInterfaces(type: Type): Type[] {
  const reached = new Set([type]);
  for (const { parameter } of reached) for (const constraint of parameter?.constraints ?? []) reached.add(constraint);
  const named = [...reached].filter(({ isInterface }) => isInterface);
  return type.allInterfaces.filter((face) => named.some((other) => other === face || other.allInterfaces.includes(face)));
}

/** `Covariant`, `Contravariant` or 0, for a type argument of a named type. */
export function varianceAt(type: Type, index: number): number {
  return (type.def?.type.args[index]?.parameter?.flags ?? 0) & (GenericParamFlags.Covariant | GenericParamFlags.Contravariant);
}

/** Whether the members of `a` hide those of `b`, where one lookup meets both. */
export function isMoreDerived(a: Type, b: Type): boolean {
  if (a === b || a.known === Known.Object) return false;
  if (b.isInterface) return !a.isInterface || a.allInterfaces.includes(b);
  return b.known === Known.Object || (b.def !== null && a.baseInstance(b.def) === b);
}

export function isNullable(type: Type): boolean {
  return type.known === Known.Nullable;
}

/** The element types of a type that C# writes in parentheses. */
export function elementsOf(type: Type): readonly Type[] | null {
  const elements = tupleElements(type);
  return elements !== null && elements.length > 1 ? elements : null;
}

export function tupleOf(system: TypeSystem, elements: readonly Type[]): Type {
  const args = elements.length > 7 ? [...elements.slice(0, 7), tupleOf(system, elements.slice(7))] : elements;
  return system.generic(Known.ValueTuple1 + args.length - 1, ...args);
}

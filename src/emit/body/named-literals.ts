// A bare `true`, `false` or `null` does not say what it is for, so it gets its parameter's name. The arguments keep their order.
//
//   Type.GetType(name, true, false)    =>    Type.GetType(name, throwOnError: true, ignoreCase: false)
//   Open(path, null, null, true)       =>    Open(path, append: true)        where the two are the defaults

import { ConversionKind } from '../../csharp/conversion.ts';
import { LanguageVersion } from '../../csharp/language.ts';
import { Form } from '../../csharp/operand.ts';
import { Kind } from '../../csharp/syntax.ts';
import { localFunctionOf } from '../../ir/closures.ts';
import { Known } from '../../symbols/known.ts';
import type { Method } from '../../symbols/members.ts';
import { Type } from '../../symbols/type.ts';
import { parameterName } from '../declarations/roles.ts';
import { isOfOtherFramework } from '../referenced.ts';
import { type BoundArguments, writtenArguments } from './arguments.ts';
import type { BodyEmitter } from './emitter.ts';
import type { Expr } from './expr.ts';
import { nullLiteral } from './literals.ts';

/** A name must be a word that needs no escape, and say more than where the argument stands. */
const READABLE = /^[A-Za-z][A-Za-z0-9_]{2,}$/;
const VAGUE = /^(?:val(?:ue)?|obj[AB]?|arg|argument|param|item|flag|left|right|first|second|other|expected|actual|condition|[AP]_)\d*$/;
/** As the only argument of these, a literal is the value that the method's name speaks of. */
const TAKES_VALUE = /^(?:ConfigureAwait$|(?:Try)?Set|With[A-Z]|Is[A-Z]|Has[A-Z]|Use[A-Z]|Allow[A-Z]|Enable)/;

function isBare({ syntax, form, constant }: Expr): boolean {
  return syntax.kind === Kind.Keyword && (form === Form.Null || typeof constant === 'boolean');
}

/** `(T)null`, whose cast a name may make needless. */
function isCastNull({ syntax: { kind, kids } }: Expr): boolean {
  return kind === Kind.Cast && kids[1].kind === Kind.Keyword && kids[1].text === 'null';
}

/** Whether `(T)null` reaches the parameter as `null`. A user-defined conversion from `T` may make any value of it. */
function staysNull(em: BodyEmitter, { type }: Expr, parameterType: Type): boolean {
  return (
    type === parameterType || (type !== null && em.binder.implicitTypeConversion(type, parameterType).kind === ConversionKind.Reference)
  );
}

/** The name of a parameter, if its declaration as we print it has the same. */
function usableName(method: Method, index: number): string | null {
  const { name } = method.parameters[index];
  return READABLE.test(name) && parameterName(method, index) === name ? name : null;
}

/** Whether the call reads as well without the name. `count` is how many arguments it has. */
function isPlain(method: Method, index: number, value: Expr, count: number): boolean {
  const { name } = method.parameters[index];
  const declared = method.definition.parameterTypes[index].withoutRef;
  // What is passed as a `T`, or a `bool` as an `object`, is data and no option.
  if (declared.parameter !== null || (typeof value.constant === 'boolean' && declared.withoutNullable.known !== Known.Boolean)) return true;
  if (VAGUE.test(name)) return true;
  return count === 1 && !method.isConstructor && (TAKES_VALUE.test(method.name) || method.name.toLowerCase().includes(name.toLowerCase()));
}

/** The compiler takes names and defaults from the override that is nearest to the receiver's type, so all must be known to agree. */
function hasOwnParameters(em: BodyEmitter, method: Method, { receiver }: BoundArguments): boolean {
  const type = receiver === null ? (em.currentType?.type ?? null) : receiver instanceof Type ? receiver : receiver.type;
  if (method.isConstructor) return true;
  if (type === null || type.isPartlyUnknown) return false;
  if (!method.isVirtual) return true;
  const original = em.binder.originalOf(method);
  // A simple name may find the method in a type around the current one, but then it is static.
  return [original, em.binder.members.nearestOverride(type, original)].every(
    (other) =>
      !other.isMissing &&
      other.parameters.every(
        ({ name, isOptional, constant }, i) =>
          name === method.parameters[i].name &&
          isOptional === method.parameters[i].isOptional &&
          constant === method.parameters[i].constant,
      ),
  );
}

function named(value: Expr, name: string): Expr {
  const copy = value.spelled(value.syntax);
  copy.argumentName = name;
  return copy;
}

/** Whether the compiler would pass just this constant, and so without a temporary, if the argument were left out. */
function isDefault(method: Method, index: number, value: Expr): boolean {
  const { isOptional, constant, attributes } = method.parameters[index];
  const type = method.parameterTypes[index];
  if (!isOptional || attributes.some(({ typeName }) => typeName.includes('.Caller'))) return false;
  return value.form === Form.Null
    ? constant === null && type.isReferenceType && type.parameter === null
    : isBare(value) && type.known === Known.Boolean && constant === value.constant;
}

/** The arguments without those that equal their defaults; null unless that spares at least as many names as it adds. */
function withoutDefaults(method: Method, args: readonly Expr[], skip: number): Expr[] | null {
  const isDropped = args.map((arg, i) => isDefault(method, i + skip, arg));
  const first = isDropped.indexOf(true);
  if (first < 0) return null;
  const kept = args.slice(0, first);
  let spared = 0;
  for (let i = first; i < args.length; i++) {
    const name = usableName(method, i + skip);
    if (isDropped[i]) spared++;
    else if (name === null) return null;
    else {
      kept.push(named(args[i], name));
      if (!isBare(args[i])) spared--;
    }
  }
  return spared >= 0 && !isDropped[args.length - 1] ? kept : null;
}

/** The arguments with names for the literals among them. `isLiteral` says which those are. */
function withNames(em: BodyEmitter, method: Method, args: readonly Expr[], skip: number, fixed: number, dropsCasts: boolean): Expr[] {
  const result = args.slice();
  const allowsEarlyNames = em.version >= LanguageVersion.CSharp7_2;
  for (let i = args.length - 1; i >= 0; i--) {
    const arg = args[i];
    if (arg.argumentName !== null) continue;
    const isNull = dropsCasts && i < fixed && isCastNull(arg) && staysNull(em, arg, method.parameterTypes[i + skip].withoutRef);
    const isWanted = isNull || (i < fixed && isBare(arg) && !isPlain(method, i + skip, arg, args.length));
    const name = isWanted ? usableName(method, i + skip) : null;
    if (name !== null) result[i] = named(isBare(arg) ? arg : nullLiteral(), name);
    else if (!allowsEarlyNames) break;
  }
  return result;
}

/** With `skip` 1, the first parameter is the receiver of an extension call. A name stays only if the call still binds to the method. */
export function withLiteralsNamed(em: BodyEmitter, method: Method, bound: BoundArguments, skip = 0): BoundArguments {
  const { args } = bound;
  let hasBare = false;
  let hasCast = false;
  for (let i = 0; i < args.length; i++) {
    const { kind } = args[i].syntax;
    if (kind === Kind.Keyword) hasBare ||= isBare(args[i]);
    else if (kind === Kind.Cast) hasCast ||= isCastNull(args[i]);
  }
  return hasBare || hasCast ? nameLiterals(em, method, bound, skip, hasCast) : bound;
}

function nameLiterals(em: BodyEmitter, method: Method, bound: BoundArguments, skip: number, hasCast: boolean): BoundArguments {
  const { args, receiver, withTypeArguments, isExpanded } = bound;
  if (em.isInTree || method.isMissing || method.isVarArg || bound.written.length !== args.length) return bound;
  if (em.version < LanguageVersion.CSharp4 || !em.context.settings.raises('arguments') || localFunctionOf(method)) return bound;
  // .NET has renamed some parameters of the earlier frameworks.
  if (!hasOwnParameters(em, method, bound) || isOfOtherFramework(em.system, method.module.file)) return bound;
  const isInOrder = !isExpanded && args.every(({ argumentName }) => argumentName === null);
  const shorter = isInOrder ? withoutDefaults(method, args, skip) : null;
  const fixed = method.parameterTypes.length - skip - (isExpanded ? 1 : 0);
  for (const list of shorter ? [shorter, args] : [args]) {
    for (const dropsCasts of hasCast ? [true, false] : [false]) {
      const tried = withNames(em, method, list, skip, fixed, dropsCasts);
      if (tried.length === args.length && tried.every((arg, i) => arg === args[i])) continue;
      if (em.binder.bindsTo(em, receiver, method, tried, withTypeArguments, isExpanded))
        return { ...bound, args: tried, written: writtenArguments(em, tried) };
    }
  }
  return bound;
}

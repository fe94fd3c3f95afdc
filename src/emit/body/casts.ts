// Gives a written expression another type, with a cast where C# needs one.

import { isUnspeakable } from '../../compiler/unspeakable.ts';
import { Annotation, Mark, memberAnnotation } from '../../csharp/annotations.ts';
import { ConversionKind } from '../../csharp/conversion.ts';
import { isNativeCode, widens } from '../../csharp/numeric.ts';
import { Form } from '../../csharp/operand.ts';
import { Operator } from '../../csharp/operators.ts';
import { binary, cast, Kind, keywordCall, literal, prefix, type Syntax, syntax } from '../../csharp/syntax.ts';
import { isForbiddenConstraint } from '../../csharp/type-facts.ts';
import { type Node, Op } from '../../ir/node.ts';
import { Unary } from '../../ir/parts.ts';
import { integerCode, StackKind, stackKind } from '../../ir/typing.ts';
import { isFloatCode, isIntegerCode, isUnsignedCode, Known, sizeOfCode } from '../../symbols/known.ts';
import { type Type, TypeKind } from '../../symbols/type.ts';
import { reliesOnChecking } from './checked.ts';
import { atRunTime } from './constant-operations.ts';
import type { BodyEmitter } from './emitter.ts';
import { Expr } from './expr.ts';
import { integerLiteral } from './literals.ts';
import { unsafeCall } from './unsafe-calls.ts';

/** `(type)expr`, always. */
export function castTo(em: BodyEmitter, expr: Expr, type: Type): Expr {
  if (isForbiddenConstraint(type) && expr.type?.parameter) return castTo(em, castTo(em, expr, em.known(Known.Object)), type);
  const annotation = isNativeCode(type.known) ? Annotation.NATIVE : null;
  const result = new Expr(cast(em.scope.type(type, annotation), expr.syntax), type).annotated(annotation);
  const folded = expr.constant === undefined ? null : em.binder.foldConversion(expr, type);
  // `unchecked` does not keep a `decimal` from overflowing.
  if (folded?.error && (type.known === Known.Decimal || expr.type?.known === Known.Decimal)) return castTo(em, atRunTime(expr), type);
  // The compiler makes zero of a real number that is out of range, and the processor does not.
  const isRealToInteger = isFloatCode(expr.type?.known ?? Known.None) && stackKind(type) <= StackKind.Native;
  if (isRealToInteger && expr.constant !== undefined && folded?.error !== null) return castTo(em, atRunTime(expr), type);
  if (folded) result.constant = folded.value;
  const isNegativeAsNative = type.code === Known.UIntPtr && Number(expr.constant) < 0;
  if (folded?.error || isNegativeAsNative || (em.isChecked && mayOverflow(expr.type, type))) {
    const operand = em.isChecked && reliesOnChecking(expr.syntax) ? keywordCall('checked', expr.syntax) : expr.syntax;
    result.syntax = keywordCall('unchecked', cast(result.syntax.kids[0], operand));
  }
  return result;
}

/**
 * One arm of a `?:` or `??`. A cast or an `as` gets the tuple names and `?`s that the member in the other arm is declared with. Where
 * those differ, the compiler passes an interface or delegate through a temporary.
 */
export function armLike(em: BodyEmitter, { syntax: arm, type }: Expr, other: Node): Syntax {
  if (type !== other.type || type.args.length === 0 || (arm.kind !== Kind.Cast && arm.kind !== Kind.As)) return arm;
  const isMember = other.op === Op.Call || other.op === Op.Property || other.op === Op.Field;
  const declared = isMember && (type.isInterface || type.isDelegate) ? memberAnnotation(other.operand, null, null) : null;
  const annotation = declared && Annotation.of(Mark.None, null, declared.kids);
  if (annotation === null) return arm;
  const written = em.scope.type(type, annotation);
  return arm.kind === Kind.Cast ? cast(written, arm.kids[1]) : syntax(Kind.As, [arm.kids[0], written]);
}

export function mayOverflow(from: Type | null, to: Type): boolean {
  if (from === null || stackKind(from) > StackKind.Float || stackKind(to) >= StackKind.Float || (from.isPointer && to.isPointer))
    return false;
  return from.code !== to.code && !widens(from.code, to.code);
}

/** An expression that already converts to `type`, made to have just that type. */
export function exactly(em: BodyEmitter, expr: Expr, type: Type): Expr {
  // In a tree, a reference cast would add a Convert node.
  if (em.isInTree && expr.type !== null && expr.form !== Form.Dynamic && !expr.type.isValueType) return expr;
  if ((expr.type === type && expr.form !== Form.Dynamic) || isUnspeakable(type)) return expr;
  return castTo(em, expr.shortest, type).shortenedTo(expr.form === Form.Dynamic ? null : expr.shortest);
}

/** With the members of its static type, rather than late-bound ones. */
export function statically(em: BodyEmitter, expr: Expr): Expr {
  return expr.form === Form.Dynamic || (em.mayHideDynamic && mayBeDynamic(em, expr)) ? castTo(em, expr, em.known(Known.Object)) : expr;
}

/** Whether it is an `object` whose type is not written in the expression itself. In a tree a cast would add a node. */
function mayBeDynamic(em: BodyEmitter, { type, form, inner, syntax: { kind } }: Expr): boolean {
  const isEvident = inner !== null || kind === Kind.Cast || kind === Kind.New || kind === Kind.Keyword;
  return type?.known === Known.Object && form === Form.Value && !isEvident && !em.isInTree;
}

/** The operand of a boxing, or else the expression itself. */
export function unboxed(em: BodyEmitter, node: Node): Expr {
  return node.op === Op.Box
    ? exactly(em, em.typed(node.kids[Unary.Operand], node.operand), node.operand)
    : statically(em, em.expression(node));
}

/** The same bits as another type. */
export function reinterpret(em: BodyEmitter, expr: Expr, type: Type): Expr {
  const from = expr.type;
  if (from === type || from === null) return expr;
  if (stackKind(from) === StackKind.Object || stackKind(type) === StackKind.Object) return asReference(em, expr, from, type);
  if (from.known === Known.Boolean) {
    const number = new Expr(syntax(Kind.Conditional, [expr.syntax, literal('1'), literal('0')]), em.known(Known.Int32));
    return reinterpret(em, number, type);
  }
  // Without a `conv`, the stack's 32 bits are sign-extended whatever their type.
  const isWidened = from.code === Known.UInt32 && (stackKind(type) === StackKind.Native || stackKind(type) === StackKind.Int64);
  if (isWidened) return reinterpret(em, reinterpret(em, expr, em.known(Known.Int32)), type);
  // Read through its pointer, a byte keeps a value other than 0 and 1, which a test would not.
  if (type.known === Known.Boolean && from.known === Known.Byte && expr.syntax.kind === Kind.Prefix && expr.syntax.text === '*')
    return new Expr(prefix('*', cast(em.scope.type(type.pointerTo()), expr.syntax.kids[0])), type);
  if (type.known === Known.Boolean) return new Expr(binary(Operator.NotEqual, expr.syntax, literal('0')), type);
  if (from.isPointer && type.kind === TypeKind.Pointer && type.element.known === Known.Void)
    return castTo(em, expr, type).shortenedTo(expr);
  if (
    typeof expr.constant === 'number' &&
    stackKind(from) === StackKind.Int32 &&
    !type.isPointer &&
    !isFloatCode(type.code) &&
    !from.isEnum
  ) {
    if (stackKind(type) === StackKind.Int32 || expr.constant >= 0) return integerLiteral(em, expr.constant, type);
  }
  return castTo(em, expr, type).shortenedTo(widens(from.known, type.known) && isUsable(em, expr, type) ? expr : null);
}

/** Whether the conversion can be written as it is. Before .NET 7, `IntPtr` has those of `nint` only where it is spelled `nint`. */
export function isUsable(em: BodyEmitter, expr: Expr, type: Type): boolean {
  return (
    em.binder.isIntPtrNumeric ||
    !(isNativeCode(type.known) || (expr.type !== null && isNativeCode(expr.type.known) && !expr.annotation?.isNative))
  );
}

function asReference(em: BodyEmitter, expr: Expr, from: Type, type: Type): Expr {
  if (type.known === Known.Object && !from.isValueType && !from.isPointer) return expr.inner === null ? expr : expr.spelled(expr.syntax);
  const { kind, isImplicit } = em.binder.implicitTypeConversion(from, type);
  if (isImplicit && (kind === ConversionKind.Reference || kind === ConversionKind.Identity))
    return expr.inner === null ? expr : expr.spelled(expr.syntax);
  // With an assembly missing the types cannot be compared, and the IL is the only word on them.
  if (hasUnknownBase(from) && !from.isValueType) return expr;
  if (isUnspeakable(type)) return expr;
  return areUnrelated(em, expr, from, type) ? new Expr(unsafeCall(em, 'As', [type], [expr.syntax]), type) : explicitly(em, expr, type);
}

/** Whether a cast would throw. Hand-written IL may pass such a reference on without a check. */
function areUnrelated(em: BodyEmitter, expr: Expr, from: Type, to: Type): boolean {
  const isKnownClass = (type: Type): boolean => type.isReferenceType && type.parameter === null && !hasUnknownBase(type);
  if (!isKnownClass(from) || !isKnownClass(to) || expr.constant === null || expr.form === Form.Dynamic || em.isInTree) return false;
  // The runtime lets an `int[]` be cast to a `uint[]`.
  const [held, wanted] = [from.element.code, to.element.code];
  if (isIntegerCode(held) && isIntegerCode(wanted) && sizeOfCode(held) === sizeOfCode(wanted)) return false;
  return em.binder.explicitConversion(expr, to).kind === ConversionKind.None;
}

export function hasUnknownBase(type: Type): boolean {
  return type.isPartlyUnknown || type.args.some((arg) => arg.def?.isMissing);
}

/**
 * Whether the receiver may be a struct that has its members through a constraint from a missing assembly. The binder cannot find those,
 * but a cast would make the call change a boxed copy.
 */
export function mayBeBoxedInVain({ type }: Expr, owner: Type): boolean {
  return type?.parameter != null && owner.isInterface && type.isPartlyUnknown;
}

/** A cast that runs no user-defined operator. */
export function explicitly(em: BodyEmitter, expr: Expr, type: Type): Expr {
  const { kind } = em.binder.explicitConversion(expr, type);
  const isDirect =
    (kind !== ConversionKind.None &&
      kind !== ConversionKind.UserDefined &&
      kind !== ConversionKind.Union &&
      kind !== ConversionKind.Span) ||
    type.def?.isMissing ||
    expr.type?.def?.isMissing;
  return castTo(em, isDirect ? expr : castTo(em, expr, em.known(Known.Object)), type);
}

/** An integer as the type of its own width that has this sign. */
export function withSign(em: BodyEmitter, expr: Expr, kind: StackKind, isUnsigned: boolean): Expr {
  const from = expr.type;
  const isNumber = from !== null && from.known !== Known.Boolean && stackKind(from) <= StackKind.Native;
  if (isNumber && (isUnsignedCode(from.code) || from.isPointer) === isUnsigned)
    return isUsable(em, expr, em.known(Known.Int32)) ? expr : castTo(em, expr, from);
  return reinterpret(em, expr, em.known(integerCode(kind, isUnsigned))).shortenedTo(null);
}

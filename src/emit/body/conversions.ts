import { Annotation } from '../../csharp/annotations.ts';
import { ConversionKind } from '../../csharp/conversion.ts';
import { isNativeCode, widens } from '../../csharp/numeric.ts';
import { Form } from '../../csharp/operand.ts';
import { Operator } from '../../csharp/operators.ts';
import { binary, cast, Kind, keywordCall, literal, member, name, prefix, syntax } from '../../csharp/syntax.ts';
import { Flag, type Node, type NodeOf, Op } from '../../ir/node.ts';
import { Unary } from '../../ir/parts.ts';
import { integerCode, isUntyped, StackKind, stackKind } from '../../ir/typing.ts';
import { isFloatCode, isUnsignedCode, Known, sizeOfCode } from '../../symbols/known.ts';
import { type Type, TypeKind } from '../../symbols/type.ts';
import { isUnspeakable } from '../file-scope.ts';
import { reliesOnChecking } from './checked.ts';
import { atRunTime } from './constant-operations.ts';
import type { BodyEmitter } from './emitter.ts';
import { type Emitters, Expr } from './expr.ts';
import { unsafeCall } from './intrinsics.ts';
import { constantValue, defaultValue, integerLiteral, integerOf, nullLiteral } from './literals.ts';
import { testedBox } from './object-model.ts';
import { delegateOperation } from './operators/delegates.ts';
import { addressAsPointer } from './pointers.ts';

export const conversionEmitters: Emitters = {
  expressions: {
    [Op.Const]: constantValue,
    [Op.Default]: (em, node) => defaultValue(em, node.type),
    [Op.Convert]: convert,
    [Op.Cast]: castOrUnbox,
    [Op.Box]: box,
    [Op.As]: (em, node) => asOperator(em, node, node.operand),
    [Op.Unbox]: (em, node) =>
      new Expr(
        unsafeCall(em, 'Unbox', [node.type.element], [em.value(node.kids[Unary.Operand], em.known(Known.Object))]),
        node.type.element,
      ),
  },
};

/** `(type)expr`, always. */
export function castTo(em: BodyEmitter, expr: Expr, type: Type): Expr {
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

function mayOverflow(from: Type | null, to: Type): boolean {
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
  return expr.form === Form.Dynamic ? castTo(em, expr, em.known(Known.Object)) : expr;
}

/** The operand of a boxing, or else the expression itself. */
export function unboxed(em: BodyEmitter, node: Node): Expr {
  return node.op === Op.Box
    ? exactly(em, em.typed(node.kids[Unary.Operand], node.operand), node.operand)
    : statically(em, em.expression(node));
}

/** Bridges what IL leaves unsaid between the type that `expr`, written for `node`, has and the one that is needed. */
export function coerce(em: BodyEmitter, node: Node, expr: Expr, type: Type): Expr {
  const from = expr.type;
  if (node.type.isByRef && !type.isByRef && expr.form !== Form.Throw) return reinterpret(em, addressAsPointer(em, node, expr), type);
  return from === type || from === null ? expr : reinterpret(em, expr, type);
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

/** Before .NET 7 an `IntPtr` has the conversions of `nint` only where it is spelled so. */
function isUsable(em: BodyEmitter, expr: Expr, type: Type): boolean {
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
  return isUnspeakable(type) ? expr : explicitly(em, expr, type);
}

export function hasUnknownBase(type: Type): boolean {
  return type.isPartlyUnknown || type.args.some((arg) => arg.def?.isMissing);
}

/** A cast that runs no user-defined operator. */
function explicitly(em: BodyEmitter, expr: Expr, type: Type): Expr {
  const { kind } = em.binder.explicitConversion(expr, type);
  const isDirect =
    (kind !== ConversionKind.None && kind !== ConversionKind.UserDefined && kind !== ConversionKind.Span) ||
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

/** The type to cast to: `wanted`, if that takes the same instruction as the type that the opcode names. */
function conversionTarget(em: BodyEmitter, node: Node, source: StackKind, wanted: Type | null): Type {
  const { type } = node;
  const natural = node.has(Flag.EitherSign) && type.known === Known.UInt64 ? em.known(Known.Int64) : type;
  if (wanted === null || stackKind(wanted) !== stackKind(type) || wanted.known === Known.Boolean) return natural;
  const code = wanted.code === Known.Char ? Known.UInt16 : wanted.code;
  if (code === type.code) return wanted;
  const widensAnyway = source < stackKind(type) && stackKind(type) !== StackKind.Float && (source === StackKind.Int32 || wanted.isPointer);
  const ignoresSign =
    widensAnyway ||
    (source === StackKind.Native && stackKind(type) === StackKind.Int64) ||
    (source === StackKind.Native && wanted.isPointer);
  return ignoresSign && !node.has(Flag.Checked) ? wanted : natural;
}

function convert(em: BodyEmitter, node: Node, wanted: Type | null): Expr {
  const [value] = node.kids;
  if (node.has(Flag.Implied) || stackKind(node.type) === StackKind.Object) return exactly(em, em.typed(value, node.type), node.type);
  if (value.type.isByRef) return addressAsPointer(em, value, em.expression(value));
  // `~` on a narrow enum converts its result back by itself.
  if (value.op === Op.Unary && value.type.isEnum && value.type === node.type) {
    return new Expr(prefix('~', em.typed(value.kids[Unary.Operand], value.type).syntax), value.type);
  }
  const source = stackKind(value.type);
  const type = conversionTarget(em, node, source, wanted);
  const number = integerOf(node);
  if (number === 0n && type.isPointer) return castTo(em, nullLiteral(), type).shortenedTo(nullLiteral());
  if (number !== null && !type.isPointer && (number >= 0n || type.code === Known.IntPtr) && number <= 0x7fffffffn)
    return integerLiteral(em, number, type);
  if (value.op === Op.Length && value.type.known === Known.UIntPtr && node.type.known === Known.Int64) {
    return new Expr(member(em.expression(value.kids[Unary.Operand]).syntax, name('LongLength')), node.type);
  }
  if (source === StackKind.Native && stackKind(type) === StackKind.Native && !node.has(Flag.Checked)) return em.expression(value, wanted);
  if (node.has(Flag.Checked)) return em.checking(true, () => checkedCast(em, convertedValue(em, node, source, type), type));
  const build = (): Expr => {
    const operand = convertedValue(em, node, source, type);
    const from = operand.type ?? value.type;
    const isImplicit = widens(from.known, type.known) && isUsable(em, operand, type) && operand.constant === undefined;
    return castTo(em, operand, type).shortenedTo(isImplicit ? operand : null);
  };
  return mayOverflow(value.type, type) ? em.checking(false, build) : build();
}

function checkedCast(em: BodyEmitter, operand: Expr, type: Type): Expr {
  const overflows = operand.constant !== undefined && em.binder.foldConversion(operand, type)?.error !== null;
  const written = (overflows ? atRunTime(operand) : operand).syntax;
  return new Expr(cast(em.scope.type(type, isNativeCode(type.known) ? Annotation.NATIVE : null), written), type);
}

/** The operand of a `conv`, with the sign that makes C# pick the same instruction. */
function convertedValue(em: BodyEmitter, node: Node, source: StackKind, target: Type): Expr {
  const [value] = node.kids;
  if (source >= StackKind.Float) return em.expression(value);
  const isUnsigned = node.has(Flag.Unsigned);
  const narrows =
    !node.has(Flag.Checked) &&
    !isFloatCode(target.code) &&
    (stackKind(target) === StackKind.Int32 || (source === StackKind.Int64 && stackKind(target) === StackKind.Native));
  const operand = em.expression(value, narrows || isUntyped(value) ? null : em.known(integerCode(source, isUnsigned)));
  if (operand.type?.isPointer && isFloatCode(target.code)) return reinterpret(em, operand, em.known(integerCode(source, isUnsigned)));
  const code = operand.type?.code ?? Known.None;
  if (narrows && code !== Known.Boolean) return isUsable(em, operand, em.known(Known.Int32)) ? operand : castTo(em, operand, value.type);
  // Every `byte`, `ushort` and `char` is a non-negative `int`.
  if (
    source === StackKind.Int32 &&
    sizeOfCode(code) < 4 &&
    code !== Known.Boolean &&
    isUnsignedCode(code) &&
    isFloatCode(target.code) &&
    !isUnsigned
  )
    return operand;
  return withSign(em, operand, source, isUnsigned);
}

function box(em: BodyEmitter, node: NodeOf<Op.Box>, wanted: Type | null): Expr {
  const value = unboxed(em, node);
  if (node.operand.isReferenceType && node.operand.kind !== TypeKind.Parameter) return value;
  const fits = wanted !== null && !wanted.isValueType && wanted !== node.operand && isBoxing(em, node.operand, wanted);
  return castTo(em, value, fits ? wanted : em.known(Known.Object)).shortenedTo(value);
}

function isBoxing(em: BodyEmitter, from: Type, to: Type): boolean {
  const { kind } = em.binder.implicitTypeConversion(from, to);
  return (
    kind === ConversionKind.Boxing ||
    kind === ConversionKind.Reference ||
    (kind === ConversionKind.None && to.isInterface && hasUnknownBase(from))
  );
}

function castOrUnbox(em: BodyEmitter, node: Node): Expr {
  const combined = node.type.isDelegate ? delegateOperation(em, node) : null;
  if (combined) return combined;
  const { type } = node;
  const [value] = node.kids;
  const canBeNull = type.known === Known.Nullable || (type.isReferenceType && type.kind === TypeKind.Parameter);
  if (value.op === Op.As && canBeNull && (value.operand === type || value.operand === type.withoutNullable))
    return asOperator(em, value, type, true);
  const operand = unboxed(em, value);
  const from = operand.type;
  if (from === null) return explicitly(em, coerce(em, value, operand, em.known(Known.Object)), type);
  const { kind, isImplicit } = em.binder.explicitTypeConversion(from, type);
  // A type parameter converts to another, or to its constraint, by just these two instructions.
  if (value.op === Op.Box && from.kind === TypeKind.Parameter && isImplicit && type.kind === TypeKind.Parameter && from !== type)
    return castTo(em, operand, type).shortenedTo(operand);
  const isChecked =
    kind === ConversionKind.Unboxing ||
    (kind === ConversionKind.Reference && !isImplicit) ||
    (kind === ConversionKind.Boxing && !isImplicit);
  // A type that no reference supplies may have a conversion of its own, though none from `object` or with an interface.
  const hasNoOperator = from.known === Known.Object || from.isInterface || type.isInterface;
  const isDirect =
    isChecked ||
    (value.op !== Op.Box &&
      (isImplicit || (hasNoOperator && (type.def?.isMissing === true || hasUnknownBase(from)))) &&
      kind !== ConversionKind.UserDefined &&
      kind !== ConversionKind.Span);
  return castTo(em, isDirect ? operand : castTo(em, operand, em.known(Known.Object)), type);
}

/** The operand of `is` or `as`, widened to `object` where the compiler would otherwise decide the test itself. */
export function testedValue(em: BodyEmitter, value: Node, type: Type): Expr {
  const operand = unboxed(em, value);
  const from = operand.type;
  if (from === null) return castTo(em, operand, em.known(Known.Object));
  if (from.isOpen || type.isOpen) return operand;
  const { kind, isImplicit } = em.binder.explicitTypeConversion(from, type.withoutNullable);
  const isDynamicTest = !isImplicit && (kind === ConversionKind.Reference || kind === ConversionKind.Unboxing);
  return isDynamicTest || hasUnknownBase(from) || hasUnknownBase(type) ? operand : castTo(em, operand, em.known(Known.Object));
}

function asOperator(em: BodyEmitter, node: Node, tested: Type, isUnboxed = false): Expr {
  if (!tested.isReferenceType && (tested.known !== Known.Nullable || !isUnboxed)) return testedBox(em, node.kids[Unary.Operand], tested);
  return new Expr(syntax(Kind.As, [testedValue(em, node.kids[Unary.Operand], tested).syntax, em.scope.type(tested)]), tested);
}

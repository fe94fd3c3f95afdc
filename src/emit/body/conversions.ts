import { Annotation } from '../../csharp/annotations.ts';
import { ConversionKind } from '../../csharp/conversion.ts';
import { isNativeCode, widens } from '../../csharp/numeric.ts';
import { Form } from '../../csharp/operand.ts';
import { cast, Kind, literal, member, name, prefix, syntax } from '../../csharp/syntax.ts';
import { unionOf } from '../../csharp/unions.ts';
import { Flag, type Node, type NodeOf, Op } from '../../ir/node.ts';
import { Unary } from '../../ir/parts.ts';
import { integerCode, isUntyped, StackKind, stackKind } from '../../ir/typing.ts';
import { isFloatCode, isUnsignedCode, Known, sizeOfCode } from '../../symbols/known.ts';
import { type Type, TypeKind } from '../../symbols/type.ts';
import { castTo, exactly, explicitly, hasUnknownBase, isUsable, mayOverflow, reinterpret, unboxed, withSign } from './casts.ts';
import { atRunTime } from './constant-operations.ts';
import type { BodyEmitter } from './emitter.ts';
import { type Emitters, Expr } from './expr.ts';
import { constantValue, defaultValue, integerLiteral, integerOf, nullLiteral } from './literals.ts';
import { testedBox } from './object-model.ts';
import { delegateOperation } from './operators/delegates.ts';
import { addressAsPointer } from './pointers.ts';
import { unsafeCall } from './unsafe-calls.ts';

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

/** Bridges what IL leaves unsaid between the type that `expr`, written for `node`, has and the one that is needed. */
export function coerce(em: BodyEmitter, node: Node, expr: Expr, type: Type): Expr {
  const from = expr.type;
  if (node.type.isByRef && !type.isByRef && expr.form !== Form.Throw) return reinterpret(em, addressAsPointer(em, node, expr), type);
  return from === type || from === null ? expr : reinterpret(em, expr, type);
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
  const value = node.kids[Unary.Operand];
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
  if (source === StackKind.Native && stackKind(type) === StackKind.Native && !node.has(Flag.Checked)) {
    // Only taking an address converts what is a pointer already.
    const isAddress = wanted?.isPointer && node.type.known === Known.UIntPtr && isTypedPointer(value) && !em.context.compiler.flowMayChange;
    const operand = em.expression(value, isAddress ? null : wanted);
    return isAddress && operand.type === value.type
      ? new Expr(prefix('&', syntax(Kind.Index, [operand.syntax, literal('0')], '[')), value.type)
      : operand;
  }
  if (node.has(Flag.Checked)) return em.checking(true, () => checkedCast(em, convertedValue(em, node, source, type), type));
  const build = (): Expr => {
    const operand = convertedValue(em, node, source, type);
    const from = operand.type ?? value.type;
    const isImplicit = widens(from.known, type.known) && isUsable(em, operand, type) && operand.constant === undefined;
    return castTo(em, operand, type).shortenedTo(isImplicit ? operand : null);
  };
  return mayOverflow(value.type, type) ? em.checking(false, build) : build();
}

function isTypedPointer({ op, type }: Node): boolean {
  return type.kind === TypeKind.Pointer && type.element.known !== Known.Void && (op === Op.Local || op === Op.Field || op === Op.Property);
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
  const value = node.kids[Unary.Operand];
  const canBeNull = type.known === Known.Nullable || (type.isReferenceType && type.kind === TypeKind.Parameter);
  if (value.op === Op.As && canBeNull && (value.operand === type || value.operand === type.withoutNullable))
    return asOperator(em, value, type, true);
  const operand = unboxed(em, value);
  const from = operand.type;
  if (from === null) return explicitly(em, coerce(em, value, operand, em.known(Known.Object)), type);
  const { kind, isImplicit } = em.binder.explicitTypeConversion(from, type);
  // `box T; unbox.any U` is exactly what the implicit conversion from one type parameter to another compiles to.
  if (value.op === Op.Box && from.kind === TypeKind.Parameter && isImplicit && type.kind === TypeKind.Parameter && from !== type)
    return castTo(em, operand, type).shortenedTo(operand);
  const isChecked =
    kind === ConversionKind.Unboxing ||
    (kind === ConversionKind.Reference && !isImplicit) ||
    (kind === ConversionKind.Boxing && !isImplicit);
  // A type from a missing assembly may have a user-defined conversion. C# allows none from `object`, or to or from an interface.
  const hasNoOperator = from.known === Known.Object || from.isInterface || type.isInterface;
  const isDirect =
    isChecked ||
    (value.op !== Op.Box &&
      (isImplicit || (hasNoOperator && (type.def?.isMissing === true || hasUnknownBase(from)))) &&
      kind !== ConversionKind.UserDefined &&
      kind !== ConversionKind.Union &&
      kind !== ConversionKind.Span);
  return castTo(em, isDirect ? operand : castTo(em, operand, em.known(Known.Object)), type);
}

/** The operand of `is` or `as`, widened to `object` where the compiler would otherwise decide the test itself. */
export function testedValue(em: BodyEmitter, value: Node, type: Type): Expr {
  const operand = unboxed(em, value);
  const from = operand.type;
  // On a union, `is` would test the value that it holds.
  if (from === null || unionOf(from) !== null) return castTo(em, operand, em.known(Known.Object));
  if (from.isOpen || type.isOpen) return operand;
  const { kind, isImplicit } = em.binder.explicitTypeConversion(from, type.withoutNullable);
  const isDynamicTest = !isImplicit && (kind === ConversionKind.Reference || kind === ConversionKind.Unboxing);
  // A type that no reference supplies may be sealed, or unrelated to the other. In a tree the cast would add a node.
  const isPlain = em.isInTree ? isDynamicTest || hasUnknownBase(from) || hasUnknownBase(type) : isDynamicTest && !from.def?.isMissing;
  return isPlain || from.known === Known.Object ? operand : castTo(em, operand, em.known(Known.Object));
}

function asOperator(em: BodyEmitter, node: Node, tested: Type, isUnboxed = false): Expr {
  if (!tested.isReferenceType && (tested.known !== Known.Nullable || !isUnboxed)) return testedBox(em, node.kids[Unary.Operand], tested);
  return new Expr(syntax(Kind.As, [testedValue(em, node.kids[Unary.Operand], tested).syntax, em.scope.type(tested)]), tested);
}

import { isCellContents } from '../../compiler/names/signs.ts';
import { isUnspeakable } from '../../compiler/unspeakable.ts';
import { type Annotation, mayHideMeaning, memberAnnotation, NO_ANNOTATIONS, tupleLength, withDynamic } from '../../csharp/annotations.ts';
import { Form } from '../../csharp/operand.ts';
import { assign, cast, Kind, keyword, member, name, prepended, type Syntax, syntax } from '../../csharp/syntax.ts';
import { Inlining, LocalKind } from '../../ir/body.ts';
import { constant } from '../../ir/build.ts';
import { Flag, Node, type NodeOf, Op } from '../../ir/node.ts';
import { UnboxFlag } from '../../ir/op-flags.ts';
import { AddressOf, Assign, Deref, Element, Instance, Unary } from '../../ir/parts.ts';
import { isReadOnlyPlace } from '../../ir/read-only.ts';
import { StackKind, stackKind } from '../../ir/typing.ts';
import { isIntegerCode, Known, sizeOfCode } from '../../symbols/known.ts';
import { Field, type Method } from '../../symbols/members.ts';
import { type Type, TypeKind } from '../../symbols/type.ts';
import { frameworkType } from '../declarations/attribute-syntax.ts';
import { isUnqualifiedField, memberName } from '../declarations/roles.ts';
import { bindArguments } from './arguments.ts';
import { castTo, exactly, hasUnknownBase, mayBeBoxedInVain, statically, unboxed } from './casts.ts';
import { directCall, isBaseAccess, throughInterface } from './dispatch.ts';
import type { BodyEmitter } from './emitter.ts';
import { type Emitters, Expr } from './expr.ts';
import { isInScope, mayBeHidden } from './hidden-members.ts';
import { arrayIndex } from './pointers.ts';
import { noteTailCall } from './prefixes.ts';
import { calledReference, isUnguarded, madeWritable, writableReference } from './read-only.ts';
import { reference, variableAt } from './references.ts';
import { asAssignedTo } from './target-typed.ts';
import { unsafeCall } from './unsafe-calls.ts';

export const placeEmitters: Emitters = {
  expressions: {
    [Op.Local]: variable,
    [Op.Field]: field,
    [Op.Property]: (em, node) => (node.operand.isVirtual ? directCall(em, node) : null) ?? property(em, node, null),
    [Op.Element]: element,
    [Op.Deref]: (em, node) => reference(em, node.kids[Deref.Address], node.type),
    [Op.AddressOf]: (em, node) =>
      node.has(Flag.Temporary)
        ? exactly(em, em.typed(node.kids[AddressOf.Place], node.type.element), node.type.element)
        : variableAt(em, node.kids[AddressOf.Place]),
    [Op.Discard]: (_, node) => new Expr(keyword('_'), node.type),
    [Op.Length]: (em, node) =>
      new Expr(member(array(em, node.kids[Unary.Operand], em.known(Known.Array)).syntax, name('Length')), em.known(Known.Int32)),
    [Op.Current]: (em) => {
      if (em.current === null) throw new Error('a construct was left half folded');
      return em.current;
    },
  },
};

function variable(em: BodyEmitter, { operand: local }: NodeOf<Op.Local>): Expr {
  return (local.kind === LocalKind.Placeholder ? em.placeholders.get(local) : undefined) ?? em.variable(local);
}

export function assignment(em: BodyEmitter, node: Node): Expr {
  const place = node.kids[Assign.Place];
  const value = node.kids[Assign.Value];
  const target = assignedPlace(em, isMisfit(em, place, value) ? asObjectElement(em, place) : place);
  const type = place.type.isByRef ? place.type : (target.type ?? place.type);
  return target.spelled(assign(target.syntax, asAssignedTo(em, em.value(value, type), value, target)));
}

/**
 * Whether the value is stored in an array without being of its element type. The IL leaves that check to the array, and a cast would
 * throw another exception.
 */
function isMisfit(em: BodyEmitter, place: Node, value: Node): boolean {
  if (place.op !== Op.Element || place.type === value.type || !place.type.isReferenceType || !value.type.isReferenceType) return false;
  const isDeclared = value.op === Op.Local ? value.operand.inlining !== Inlining.Free : value.op === Op.Field || value.op === Op.Call;
  return (
    isDeclared && ![value.type, place.type].some(hasUnknownBase) && !em.binder.implicitTypeConversion(value.type, place.type).isImplicit
  );
}

function asObjectElement(em: BodyEmitter, { kids }: Node): Node {
  return new Node(Op.Element, em.known(Known.Object), null, kids);
}

function array(em: BodyEmitter, node: Node, fallback: Type): Expr {
  const expr = em.expression(node);
  return expr.type?.kind === TypeKind.Array ? expr : castTo(em, expr, fallback);
}

/** Converts an array whose elements an instruction reads or writes as another type. */
function retypedArray(em: BodyEmitter, target: Expr, held: Type, wanted: Type): Expr {
  const { element } = wanted;
  if (stackKind(held) === StackKind.Object) {
    if (!held.isReferenceType || !element.isReferenceType) return target;
    if (em.binder.implicitTypeConversion(held, element).isImplicit) return castTo(em, target, wanted);
  }
  // The runtime lets an `int[]` be cast to a `uint[]`, and so on.
  const isCastable =
    isIntegerCode(held.code) &&
    isIntegerCode(element.code) &&
    held.code !== Known.Char &&
    sizeOfCode(held.code) === sizeOfCode(element.code);
  if (isCastable) return castTo(em, castTo(em, target, em.known(Known.Object)), wanted);
  return new Expr(unsafeCall(em, 'As', [wanted], [target.syntax]), wanted);
}

function element(em: BodyEmitter, node: Node): Expr {
  const source = node.kids[Element.Array];
  const indexes = node.kids.slice(1);
  const wanted = node.type.arrayOf(indexes.length > 1 ? indexes.length : 0);
  let target = array(em, source, wanted);
  const held = target.type?.element ?? node.type;
  // Hand-written IL may use the instructions of a vector on an array of more dimensions.
  if (indexes.length === 1 && (target.type?.rank ?? 0) > 1) target = new Expr(unsafeCall(em, 'As', [wanted], [target.syntax]), wanted);
  else if (held !== node.type && source.type.element !== node.type) target = retypedArray(em, target, held, wanted);
  if (held.hasPointer) em.scope.usedUnsafe = true;
  const written = syntax(
    Kind.Index,
    prepended(
      target.syntax,
      indexes.map((index) => arrayIndex(em, index).syntax),
    ),
    '[',
  );
  return new Expr(written, target.type?.element ?? node.type).annotated(target.annotation?.element ?? null);
}

/** Before .NET 7, a value that is spelled `nint` lacks these members of `IntPtr`. None of them changes its receiver. */
const HIDDEN_FROM_NATIVE = /^To(?:U?Int(?:32|64)|Pointer)$/;

function asIntPtr(em: BodyEmitter, receiver: Expr, owner: Type, { name }: Method): Expr {
  const isHidden = receiver.annotation?.isNative && !em.binder.isIntPtrNumeric && HIDDEN_FROM_NATIVE.test(name);
  return isHidden ? new Expr(cast(em.scope.type(owner), receiver.syntax), owner) : receiver;
}

/** What stands before the dot when `target` is reached through `node`. */
export function receiverOf(em: BodyEmitter, node: Node, target: Field | Method, constrained: Type | null = null): Expr {
  const { owner } = target;
  if (constrained !== null)
    return target instanceof Field ? reference(em, node, constrained) : calledReference(em, node, constrained, target);
  if (node.op === Op.Unbox && (target instanceof Field ? !node.has(UnboxFlag.Written) : target.isReadOnly))
    return castTo(em, em.expression(node.kids[Unary.Operand]), owner);
  if (node.type.isByRef) {
    if (!owner.isValueType) return em.expression(node);
    return target instanceof Field ? reference(em, node, owner) : asIntPtr(em, calledReference(em, node, owner, target), owner, target);
  }
  if (owner.isValueType)
    return stackKind(node.type) === StackKind.Native && node.type !== owner
      ? reference(em, node, owner)
      : exactly(em, em.typed(node, owner), owner);
  // A call on a boxed copy must not become a call on the variable.
  const boxesAnyway = node.op === Op.Box && (node.operand.isReferenceType || target instanceof Field || !target.isVirtual);
  if (boxesAnyway) return unboxed(em, node);
  const expr = statically(em, em.expression(node, node.op === Op.Box ? owner : null));
  if (expr.type === null) return exactly(em, expr, owner);
  return expr.type !== owner && mayBeHidden(em, expr.type, target) ? castTo(em, expr, owner) : expr;
}

export function baseReceiver(em: BodyEmitter): Expr {
  return new Expr(keyword('base'), em.currentType?.baseType ?? null, Form.Base);
}

/** `receiver.name`, or `pointer->name`. */
export function access(receiver: Syntax, written: Syntax): Syntax {
  return receiver.kind === Kind.Prefix && receiver.text === '*' ? member(receiver.kids[0], written, '->') : member(receiver, written);
}

/** The simple name if it binds, and otherwise the member after a receiver that makes it bind. */
export function qualified(em: BodyEmitter, node: NodeOf<Op.Field | Op.Property | Op.Call>, target: Field | Method, written: Syntax): Expr {
  const isField = target instanceof Field;
  const type = (isField ? target.type : node.type).withoutRef;
  if (type.hasPointer) em.scope.usedUnsafe = true;
  // The binder cannot check a member from a missing assembly, or a field that is written under another name.
  const isTrusted = target.isMissing || written.symbol !== (isField ? target.definition : target.association);
  const { binder } = em;
  if (target.isStatic || node.kids.length === 0) {
    const isSimple =
      node.constrained === null &&
      !target.isMissing &&
      isInScope(em, target.owner, written.text) &&
      !em.isVariableName(written.text) &&
      (isTrusted || binder.bindsToMember(em, null, target));
    const whole = isSimple ? written : member(em.scope.typeAsReceiver(node.constrained ?? target.owner), written);
    return new Expr(whole, type).annotated(annotationThrough(em, target, null));
  }
  const isBase = node.op !== Op.Field && isBaseAccess(em, node);
  let receiver = isBase ? baseReceiver(em) : receiverOf(em, node.kids[Instance.Receiver], target, node.constrained);
  const isOnThis = receiver.isThis;
  if (isOnThis && !em.isVariableName(written.text) && (isTrusted || binder.bindsToMember(em, null, target)))
    return new Expr(written, type).annotated(annotationThrough(em, target, receiver));
  const mayCast = receiver.type !== target.owner && !isBase && !isTrusted && !mayBeBoxedInVain(receiver, target.owner);
  if (mayCast && !binder.bindsToMember(em, receiver, target) && !isUnspeakable(target.owner)) {
    const isInherited = isOnThis && !node.has(Flag.Virtual) && binder.bindsToMember(em, baseReceiver(em), target);
    receiver = isInherited ? baseReceiver(em) : castTo(em, receiver, target.owner);
  }
  return new Expr(access(receiver.syntax, written), type).annotated(annotationThrough(em, target, receiver));
}

/**
 * The annotation of a member's type, as seen through its receiver. Only tuple names and `dynamic` change what an expression means, so
 * other types skip the work.
 */
export function annotationThrough(
  em: BodyEmitter,
  target: Field | Method,
  receiver: Expr | null,
  methodArgs = NO_ANNOTATIONS,
): Annotation | null {
  const isSetter = !(target instanceof Field) && target.returnType.known === Known.Void && target.property !== null;
  const index = isSetter ? target.parameterTypes.length - 1 : -1;
  if (!mayHideMeaning((target instanceof Field ? target.type : index < 0 ? target.returnType : target.parameterTypes[index]).withoutRef))
    return null;
  if (!receiver?.annotation && methodArgs.length === 0 && !em.context.hasAnnotations(target.module)) return null;
  const annotation = memberAnnotation(target, receiver?.type ?? null, receiver?.annotation ?? null, methodArgs, index);
  em.noteNestedDynamic(annotation);
  return isSetter ? withDynamic(annotation) : (annotation?.withoutNullability() ?? null);
}

function field(em: BodyEmitter, node: NodeOf<Op.Field>): Expr {
  const target = node.operand;
  if (target.owner.known !== Known.None) {
    const special = tupleElement(em, node) ?? decimalConstant(em, target);
    if (special) return special;
  }
  if (isCellContents(target) && target.owner.def?.module !== em.system.main) return cellContents(em, node);
  if (isUnqualifiedField(em.context, target))
    return new Expr(memberName(em.scope, target), target.type.withoutRef).annotated(annotationThrough(em, target, null));
  return qualified(em, node, target, memberName(em.scope, target));
}

/** C# cannot spell the field of an F# reference cell, whose address F# takes. A `StrongBox` has the same layout. */
function cellContents(em: BodyEmitter, { operand: target, kids }: NodeOf<Op.Field>): Expr {
  em.mismatch(`the IL names the field ${target.name}`);
  const box = frameworkType(em.scope, 'System.Runtime.CompilerServices', 'StrongBox`1').instantiate([target.type]);
  const cell = em.value(kids[Instance.Receiver], target.owner);
  return new Expr(member(unsafeCall(em, 'As', [box], [cell]), name('Value')), target.type);
}

const DECIMAL_FIELDS: Readonly<Record<string, string>> = { Zero: '0', One: '1', MinusOne: '-1' };

function decimalConstant(em: BodyEmitter, { owner, name: fieldName }: Field): Expr | null {
  if (owner.known !== Known.Decimal || !Object.hasOwn(DECIMAL_FIELDS, fieldName) || owner.def?.module === em.system.main) return null;
  return em.expression(constant(DECIMAL_FIELDS[fieldName], owner));
}

/** `t.Name`, and `t.Item9` for `t.Rest.Item2`. */
function tupleElement(em: BodyEmitter, node: NodeOf<Op.Field>): Expr | null {
  if (
    tupleLength(node.operand.owner) === 0 ||
    !node.operand.name.startsWith('Item') ||
    !em.context.settings.raises('tuples') ||
    em.currentType?.known === node.operand.owner.known
  )
    return null;
  let index = Number(node.operand.name.slice(4)) - 1;
  let holder = node;
  for (let rest = outerField(holder); rest?.operand.name === 'Rest' && tupleLength(rest.operand.owner) > 0; rest = outerField(holder)) {
    index += 7;
    holder = rest;
  }
  const tuple = receiverOf(em, holder.kids[Instance.Receiver], holder.operand);
  const written = name(em.scope.identifier(tuple.annotation?.names?.[index] ?? `Item${index + 1}`), node.operand.definition);
  return new Expr(access(tuple.syntax, written), node.type).annotated(tuple.annotation?.tupleElement(index) ?? null);
}

function outerField({ kids: [receiver] }: Node): NodeOf<Op.Field> | null {
  const inner = receiver.op === Op.AddressOf ? receiver.kids[AddressOf.Place] : receiver;
  return inner.op === Op.Field && inner.kids.length > 0 ? inner : null;
}

export function property(em: BodyEmitter, use: NodeOf<Op.Property>, order: readonly number[] | null): Expr {
  if (use.has(Flag.Tail)) noteTailCall(em);
  const node = throughInterface(em, use);
  const method = node.operand;
  const declared = method.property;
  if (declared === null) throw new Error(`${method} is not an accessor`);
  if (declared.parameterTypes.length === 0) return qualified(em, node, method, memberName(em.scope, declared));
  const receiver = isBaseAccess(em, node) ? baseReceiver(em) : receiverOf(em, node.kids[Instance.Receiver], method, node.constrained);
  const bound = bindArguments(em, receiver, method, node.kids.slice(1), order);
  const target = bound.receiver instanceof Expr ? bound.receiver : receiver;
  if (node.type.hasPointer) em.scope.usedUnsafe = true;
  return new Expr(syntax(Kind.Index, prepended(target.syntax, bound.written), '['), node.type.withoutRef).annotated(
    annotationThrough(em, method, target),
  );
}

/** The left side of an assignment. */
export function assignedPlace(em: BodyEmitter, place: Node): Expr {
  if (place.op === Op.Property) return property(em, place, null);
  if (place.op === Op.Deref) return writableReference(em, place.kids[Deref.Address], place.type);
  const target = variableAt(em, place);
  const isRefused = place.op === Op.Field && !place.type.isByRef && isReadOnlyPlace(place, em.body) && !isUnguarded(place);
  return isRefused ? madeWritable(em, target) : target;
}

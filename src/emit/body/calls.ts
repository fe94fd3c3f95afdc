import { type Annotations, inferAnnotations, mayHideMeaning, NO_ANNOTATIONS, tupleLength } from '../../csharp/annotations.ts';
import { ConversionKind } from '../../csharp/conversion.ts';
import { LanguageVersion } from '../../csharp/language.ts';
import { Form } from '../../csharp/operand.ts';
import { isUsableExtension } from '../../csharp/static-classes.ts';
import { assign, invoke, Kind, keyword, NONE, name, type Syntax, syntax } from '../../csharp/syntax.ts';
import { unionOf } from '../../csharp/unions.ts';
import { initializerOrder } from '../../ir/argument-order.ts';
import { localFunctionOf } from '../../ir/closures.ts';
import { expectOp } from '../../ir/expect.ts';
import { Flag, type Node, type NodeOf, Op } from '../../ir/node.ts';
import { Argument, Instance } from '../../ir/parts.ts';
import { Semantics } from '../../metadata/flags.ts';
import { Known } from '../../symbols/known.ts';
import { type Method, RefKind } from '../../symbols/members.ts';
import type { Type } from '../../symbols/type.ts';
import { isDeclaredOperator, isSpelledAsAccessor, memberName } from '../declarations/roles.ts';
import { ArgumentList, type BoundArguments, bindArguments, bindList } from './arguments.ts';
import { castTo, exactly } from './casts.ts';
import { localFunctionName } from './closures/local-functions.ts';
import { atRunTime } from './constant-operations.ts';
import { copiedData } from './creation/mapped-data.ts';
import { unrequiredCreation } from './creation/without-initializer.ts';
import { directCall, isBaseAccess, throughInterface, unspellableCall } from './dispatch.ts';
import type { BodyEmitter } from './emitter.ts';
import { type Emitters, Expr } from './expr.ts';
import { isInScope } from './hidden-members.ts';
import { withLiteralsNamed } from './named-literals.ts';
import { operatorCall } from './operator-calls.ts';
import { extensionMemberUse } from './operators/extension-members.ts';
import { access, annotationThrough, baseReceiver, property, qualified, receiverOf } from './places.ts';
import { indexValue } from './pointers.ts';
import { noteTailCall } from './prefixes.ts';

export const callEmitters: Emitters = {
  expressions: {
    [Op.Call]: call,
    [Op.Reordered]: (em, { kids: [inner], operand: order }, wanted) => {
      if (inner.op === Op.Property) return property(em, inner, order);
      if (inner.op === Op.New) return unrequiredCreation(em, inner, order) ?? construction(em, inner, order);
      return call(em, expectOp(inner, Op.Call), wanted, order);
    },
    [Op.NewArray]: (em, node) => {
      const sizes = syntax(
        Kind.Arguments,
        node.kids.map((size) => arraySize(em, size)),
      );
      return new Expr(syntax(Kind.NewArray, [em.scope.type(node.type.element), sizes, NONE], 'new'), node.type);
    },
  },
};

/** C# refuses a constant size that is negative, where the runtime throws. */
function arraySize(em: BodyEmitter, node: Node): Syntax {
  const size = indexValue(em, node);
  return (Number(size.constant) < 0 ? atRunTime(size) : size).syntax;
}

function call(em: BodyEmitter, node: NodeOf<Op.Call>, wanted: Type | null, order: readonly number[] | null = null): Expr {
  const method = node.operand;
  if (node.has(Flag.Tail)) noteTailCall(em);
  if (method.isStatic && localFunctionOf(method)) return localFunctionCall(em, node, order);
  if (method.isConstructor) return lateConstructorCall(em, node);
  if (method.isVirtual) {
    const rerouted = throughInterface(em, node);
    const written = rerouted === node ? directCall(em, node) : call(em, rerouted, wanted, order);
    if (written) return written;
  }
  if (method.isSpecialName) {
    const { settings } = em.context;
    if (settings.raises('operators') && isDeclaredOperator(method, settings)) return operatorCall(em, node, wanted);
    if (method.event && isSpelledAsAccessor(method)) return subscription(em, node);
  }
  if (!method.isStatic) return instanceCall(em, node, order);
  const special = method.owner.known === Known.RuntimeHelpers ? copiedData(em, node) : unspellableCall(em, node);
  if (special) return special;
  return (order === null && method.declaring.isStatic ? extensionMemberUse(em, node) : null) ?? staticCall(em, node, order);
}

/**
 * Writes the call once its arguments are bound. `receiver` is the value before the dot, even if it is not written; for an extension
 * method it is the first argument.
 */
function finish(em: BodyEmitter, method: Method, target: Syntax | null, bound: BoundArguments, receiver: Expr | null): Expr {
  let written = memberName(em.scope, method);
  let inferred = NO_ANNOTATIONS;
  if (bound.withTypeArguments) {
    const typeArguments = method.typeArguments.map((type, i) => em.scope.type(type, bound.typeAnnotations[i] ?? null));
    written = name(written.text, written.symbol, typeArguments);
  } else if (method.typeArguments.length > 0) {
    inferred = inferredAnnotations(method, method.isStatic && receiver ? [receiver, ...bound.args] : bound.args);
  }
  const annotation = annotationThrough(em, method, method.isStatic ? null : receiver, inferred);
  return new Expr(invoke(target ? access(target, written) : written, bound.written), method.returnType.withoutRef).annotated(annotation);
}

function inferredAnnotations(method: Method, args: readonly Expr[]): Annotations {
  if (!mayHideMeaning(method.returnType) || !args.some((arg) => arg.annotation !== null)) return NO_ANNOTATIONS;
  const types = args.map((arg, i) => arg.type ?? method.parameterTypes[i] ?? method.returnType);
  return inferAnnotations(
    method,
    types,
    args.map((arg) => arg.annotation),
  );
}

function staticCall(em: BodyEmitter, node: NodeOf<Op.Call>, order: readonly number[] | null): Expr {
  const method = node.operand;
  const list = new ArgumentList(em, method, node.kids, null, order);
  if (list.hasFirst && isUsableExtension(method) && em.context.settings.raises('extensions') && (order === null || order[0] === 0)) {
    const asExtension = extensionCall(em, method, list);
    if (asExtension) return isSpanOfLiteral(em, node) ? asExtension.shortenedTo(list.first) : asExtension;
  }
  const owner = node.constrained ?? method.owner;
  const simple = node.constrained === null && isInScope(em, owner, method.name) && !em.isVariableName(method.name) ? list.bind(null) : null;
  if (simple) return finish(em, method, null, withLiteralsNamed(em, method, simple), null);
  const qualifier = em.scope.typeAsReceiver(owner);
  const isShared = isNamedAsType(qualifier, owner) && em.scope.hasMember(qualifier.text) && hasRival(owner, method);
  const bound = isShared ? list.mostExplicit(owner) : withLiteralsNamed(em, method, bindList(em, owner, method, list));
  const written = finish(em, method, qualifier, bound, null);
  return owner.isInterface ? asUnionConversion(em, method, bound, written) : written;
}

/** C# 14 makes this call where a string is converted to a span. */
function isSpanOfLiteral(em: BodyEmitter, node: NodeOf<Op.Call>): boolean {
  const text = node.kids[Argument.First];
  const isOfLiteral = node.kids.length === 1 && text.op === Op.Const && typeof text.operand === 'string';
  return isOfLiteral && node.operand.is(Known.MemoryExtensions, 'AsSpan') && em.version >= LanguageVersion.CSharp14 && !em.isInTree;
}

function isNamedAsType(receiver: Syntax, type: Type | null): boolean {
  return receiver.kind === Kind.Name && receiver.text === type?.def?.name;
}

/** Whether static and instance overloads compete. They do in `Color.M(…)`, where `Color` names both a value and its type. */
function hasRival(type: Type | null, method: Method): boolean {
  const isRival = (other: Method): boolean =>
    other.isStatic !== method.isStatic &&
    (other.parameterTypes.length === method.parameterTypes.length || other.parameters.some((one) => one.isOptional || one.isParams));
  for (let owner = type; owner !== null; owner = owner.baseType) if (owner.def?.methodsNamed(method.name).some(isRival)) return true;
  return false;
}

const RECEIVER_CONVERSIONS = [ConversionKind.Identity, ConversionKind.Reference, ConversionKind.Boxing, ConversionKind.Span];

function extensionCall(em: BodyEmitter, method: Method, list: ArgumentList): Expr | null {
  const { first } = list;
  const type = method.parameterTypes[0].withoutRef;
  if (first.form === Form.Null || first.form === Form.Lambda || first.form === Form.MethodGroup || first.refKind === RefKind.Out)
    return null;
  if (!em.scope.importNamespace(method.declaring.namespace)) return null;
  let plain = first;
  if (first.refKind !== RefKind.None) {
    plain = first.spelled(first.syntax.kids[0]);
    plain.refKind = RefKind.None;
  }
  const converts =
    plain.type !== null && (plain.type === type || RECEIVER_CONVERSIONS.includes(em.binder.implicitTypeConversion(plain.type, type).kind));
  let receiver = converts ? plain : list.exactFirst;
  let bound = list.bind(receiver, 1);
  if (bound === null && receiver.type !== type && first.refKind === RefKind.None) {
    receiver = list.exactFirst;
    bound = list.bind(receiver, 1);
  }
  if (bound === null) return null;
  bound = withLiteralsNamed(em, method, bound, 1);
  assumeExtensionCall(em, method, receiver, bound);
  return finish(em, method, receiver.syntax, bound, receiver);
}

/**
 * Has the call checked again once all usings are known. A later using may bring in a competing extension method, for this call or for
 * a method group among its arguments.
 */
function assumeExtensionCall({ currentType, scope, binder }: BodyEmitter, method: Method, receiver: Expr, bound: BoundArguments): void {
  scope.assume((laterImports) => {
    const { args, withTypeArguments, isExpanded } = bound;
    const isContested =
      args.some(({ group }) => group !== null) ||
      binder.extensions.inScope(laterImports, method.name, currentType, receiver.type).length > 0;
    const site = { currentType, extensionScopes: () => scope.extensionScopes() };
    return !isContested || binder.bindsTo(site, receiver, method, args, withTypeArguments, isExpanded);
  });
}

function instanceCall(em: BodyEmitter, node: NodeOf<Op.Call>, order: readonly number[] | null): Expr {
  const { operand: method, kids } = node;
  let receiver = isBaseAccess(em, node) ? baseReceiver(em) : receiverOf(em, kids[Instance.Receiver], method, node.constrained);
  // Visual Basic can call a lambda of an anonymous delegate type where it stands.
  if (receiver.syntax.kind === Kind.Lambda) receiver = castTo(em, receiver, kids[Instance.Receiver].type);
  const list = new ArgumentList(em, method, kids.slice(1), receiver, order);
  if (receiver.isThis) {
    const simple = em.isVariableName(method.name) ? null : list.bind(null);
    if (simple) return finish(em, method, null, withLiteralsNamed(em, method, simple), receiver);
    const isHidden = !node.has(Flag.Virtual) && method.declaring !== em.currentType && list.bind(receiver) === null;
    const inherited = isHidden ? list.bind(baseReceiver(em)) : null;
    if (inherited) return finish(em, method, keyword('base'), inherited, baseReceiver(em));
  }
  const isShared = isNamedAsType(receiver.syntax, receiver.type) && hasRival(receiver.type, method);
  const bound = isShared ? list.mostExplicit(receiver) : withLiteralsNamed(em, method, bindList(em, receiver, method, list));
  const target = bound.receiver instanceof Expr ? bound.receiver : receiver;
  const result = finish(em, method, target.syntax, bound, target);
  if (method.name === 'Invoke' && method.owner.isDelegate && isInvocable(em, kids[Instance.Receiver]))
    result.syntax = invoke(target.syntax, bound.written);
  return result;
}

/** Whether the call can be written `d(…)`. `d?.Invoke()` and `new D(M).Invoke()` need the name `Invoke`. */
function isInvocable(em: BodyEmitter, delegate: Node): boolean {
  return delegate.op === Op.Local ? !em.placeholders.has(delegate.operand) : delegate.op !== Op.Delegate;
}

/** A constructor call that the declarations did not move into an initializer. */
function lateConstructorCall(em: BodyEmitter, node: NodeOf<Op.Call>): Expr {
  const method = node.operand;
  if (!method.owner.isValueType) throw new Error('C# can only call another constructor before the body of a constructor');
  const made = bindArguments(em, null, method, node.kids.slice(1), initializerOrder(node));
  return new Expr(
    assign(keyword('this'), syntax(Kind.New, [em.scope.type(method.owner), syntax(Kind.Arguments, made.written), NONE])),
    method.owner,
  );
}

function subscription(em: BodyEmitter, node: NodeOf<Op.Call>): Expr {
  const method = node.operand;
  const target = qualified(em, node, method, memberName(em.scope, method.event ?? method));
  const handler = em.value(node.lastKid, method.parameterTypes[0]);
  return new Expr(assign(target.syntax, handler, method.semantics === Semantics.Adder ? '+=' : '-='), em.known(Known.Void));
}

export function construction(em: BodyEmitter, node: NodeOf<Op.New>, order: readonly number[] | null): Expr {
  const { operand: method, type } = node;
  if (type.known === Known.Nullable && node.kids.length === 1 && em.currentType?.known !== Known.Nullable)
    return wrapNullable(em, node.kids[Argument.First], type);
  const bound = withLiteralsNamed(em, method, bindArguments(em, null, method, node.kids, order));
  const written = tupleLength(type) > 0 ? em.scope.namedType(type) : em.scope.type(type);
  return asUnionConversion(em, method, bound, new Expr(syntax(Kind.New, [written, syntax(Kind.Arguments, bound.written), NONE]), type));
}

/** `new Pet(cat)` is also `cat`, where that converts to the union through the same member. */
function asUnionConversion(em: BodyEmitter, method: Method, { args, isExpanded }: BoundArguments, made: Expr): Expr {
  if (args.length !== 1 || made.type === null || isExpanded || em.isInTree || !em.context.settings.raises('unions')) return made;
  const value = args[0];
  if (!(value instanceof Expr) || value.form !== Form.Value || value.refKind !== RefKind.None || value.argumentName) return made;
  const conversion = unionOf(made.type) === null || value.type?.isPartlyUnknown ? null : em.binder.implicitConversion(value, made.type);
  return conversion?.kind === ConversionKind.Union && conversion.method === method ? made.shortenedTo(value) : made;
}

function wrapNullable(em: BodyEmitter, value: Node, type: Type): Expr {
  const exact = exactly(em, em.typed(value, type.args[0]), type.args[0]);
  const { inner } = exact;
  const kind = inner?.type ? em.binder.implicitConversion(inner, type).kind : ConversionKind.None;
  const shortest = inner !== null && (kind === ConversionKind.Nullable || kind === ConversionKind.Union) ? inner : exact;
  return castTo(em, shortest, type).shortenedTo(shortest);
}

export function localFunctionCall(
  em: BodyEmitter,
  { operand: method, kids }: NodeOf<Op.Call>,
  order: readonly number[] | null = null,
): Expr {
  const list = new ArgumentList(em, method, kids, null, order);
  const bound = list.bind(null) ?? list.mostExplicit(null);
  const written = invoke(localFunctionName(em, method, bound.withTypeArguments), bound.written);
  return new Expr(written, method.returnType.withoutRef).annotated(annotationThrough(em, method, null));
}

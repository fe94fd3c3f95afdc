// A delegate that is made from a named method. It is written `M`, or `new D(M)` if the compiler would cache the method group and the
// IL has no cache.

import { isUnspeakable } from '../../../compiler/unspeakable.ts';
import { declaresDynamic, mayHideMeaning } from '../../../csharp/annotations.ts';
import { LanguageVersion } from '../../../csharp/language.ts';
import { Form, type MethodGroup } from '../../../csharp/operand.ts';
import type { Receiver } from '../../../csharp/results.ts';
import { isUsableExtension } from '../../../csharp/static-classes.ts';
import { cast, invoke, Kind, keywordCall, NONE, name, type Syntax, syntax } from '../../../csharp/syntax.ts';
import { localFunctionOf } from '../../../ir/closures.ts';
import { isNull } from '../../../ir/match.ts';
import { Flag, type NodeOf, Op } from '../../../ir/node.ts';
import { Instance } from '../../../ir/parts.ts';
import { Known } from '../../../symbols/known.ts';
import { NO_TYPES, sameTypes, type Type } from '../../../symbols/type.ts';
import { isDeclaredOperator, isSpelledAsAccessor, memberName } from '../../declarations/roles.ts';
import { castTo, exactly, unboxed } from '../casts.ts';
import { directDelegate, isBaseAccess, throughInterface } from '../dispatch.ts';
import type { BodyEmitter } from '../emitter.ts';
import { Expr } from '../expr.ts';
import { isInScope } from '../hidden-members.ts';
import { access, baseReceiver, receiverOf } from '../places.ts';
import { notePointers } from '../references.ts';
import { reflected } from '../tokens.ts';
import { localFunctionName } from './local-functions.ts';

export function delegateCreation(em: BodyEmitter, creation: NodeOf<Op.Delegate>, wanted: Type | null): Expr {
  const direct = directDelegate(em, creation);
  if (direct) return direct;
  const node = throughInterface(em, creation);
  const { operand: method, type } = node;
  const [target] = node.kids;
  notePointers(em, method);
  em.mayHideDynamic ||= mayHideMeaning(method.returnType) && declaresDynamic(method);
  if (method.isSpecialName && (isSpelledAsAccessor(method) || isDeclaredOperator(method, em.context.settings)))
    return reflectedDelegate(em, node);
  if (isUnspeakable(type)) {
    const group = methodGroup(em, node);
    return wanted === type && em.binder.naturalType(group) === null ? group : new Expr(group.syntax, type);
  }
  const made = (argument: Expr): Expr =>
    new Expr(syntax(Kind.New, [em.scope.type(type), syntax(Kind.Arguments, [argument.syntax]), NONE]), type);
  if (method.owner.isDelegate && method.name === 'Invoke') return made(exactly(em, em.typed(target, method.owner), method.owner));
  const group = methodGroup(em, node);
  if (em.version < LanguageVersion.CSharp2 || (!node.has(Flag.Cached) && wouldBeCached(em, node))) return made(group);
  if (wanted === type) return group;
  return (node.has(Flag.Cached) ? castTo(em, group, type) : made(group)).shortenedTo(group);
}

/** C# cannot name an accessor or an operator, so reflection finds it. `CreateDelegate` dispatches as `ldvirtftn` does. */
function reflectedDelegate(em: BodyEmitter, node: NodeOf<Op.Delegate>): Expr {
  const type = em.scope.type(node.type);
  const target = em.value(node.kids[Instance.Receiver], em.known(Known.Object));
  const args = [keywordCall('typeof', type), target, reflected(em, node, node.operand)];
  return new Expr(cast(type, invoke(em.staticMember('System', 'Delegate', 'CreateDelegate'), args)), node.type);
}

function wouldBeCached(em: BodyEmitter, { operand: method, kids }: NodeOf<Op.Delegate>): boolean {
  const isStatic = localFunctionOf(method)?.isDeclaredStatic ?? (method.isStatic && isNull(kids[Instance.Receiver]));
  return isStatic && em.version >= LanguageVersion.CSharp11 && !em.isInTree && !em.body.outermost.method.isStaticConstructor;
}

function groupExpr(written: Syntax, group: MethodGroup): Expr {
  const expr = new Expr(written, null, Form.MethodGroup);
  expr.group = group;
  return expr;
}

/**
 * The receivers to try before the method's name, from the shortest to the most explicit. Each is made only if the one before does not
 * bind.
 */
function receivers(em: BodyEmitter, node: NodeOf<Op.Delegate>): (() => Receiver)[] {
  const method = node.operand;
  const [target] = node.kids;
  const simple = em.isVariableName(method.name) || method.isMissing ? [] : [(): Receiver => null];
  const isClosed = method.parameterTypes.length > (node.type.invokeMethod?.parameterTypes.length ?? Number.POSITIVE_INFINITY);
  if (method.isStatic && !isClosed && isNull(target))
    return [
      ...(node.constrained === null && isInScope(em, method.owner, method.name) ? simple : []),
      () => node.constrained ?? method.owner,
    ];
  if (method.isStatic) {
    if (!isUsableExtension(method) && !method.isMissing) throw new Error(`C# cannot bind a delegate to the first argument of ${method}`);
    em.scope.importNamespace(method.declaring.namespace);
    const [first] = method.parameterTypes;
    const value = target.op === Op.Box ? unboxed(em, target) : em.typed(target, first);
    return [...(value.type === null ? [] : [() => value]), () => exactly(em, value, first)];
  }
  if (isBaseAccess(em, node)) return [() => baseReceiver(em)];
  const receiver = target.op === Op.Box ? unboxed(em, target) : receiverOf(em, target, method);
  const isOnThis = receiver.isThis;
  const inherited = isOnThis && !node.has(Flag.Virtual) && method.declaring !== em.currentType ? [() => baseReceiver(em)] : [];
  const canCast =
    receiver.type !== method.owner &&
    !method.isMissing &&
    !isUnspeakable(method.owner) &&
    em.binder.access.canSee(method, em.currentType, method.owner);
  return [...(isOnThis ? simple : []), () => receiver, ...inherited, ...(canCast ? [() => castTo(em, receiver, method.owner)] : [])];
}

function methodGroup(em: BodyEmitter, node: NodeOf<Op.Delegate>): Expr {
  const { operand: method, type } = node;
  const { binder, scope } = em;
  const { typeArguments } = method;
  if (localFunctionOf(method)) {
    const group = { methods: [method.owner.member(method.definition)], typeArguments, receiver: null, name: method.name };
    return groupExpr(localFunctionName(em, method, true), group);
  }
  const original = binder.originalOf(method);
  const binds = (group: MethodGroup): boolean => {
    const chosen = binder.implicitConversion(groupExpr(NONE, group), type).method;
    return (
      chosen !== null && binder.originalOf(chosen).definition === original.definition && sameTypes(chosen.typeArguments, typeArguments)
    );
  };
  const canWrite = typeArguments.length > 0 && !typeArguments.some(isUnspeakable);
  const attempts = receivers(em, node).flatMap((make) =>
    (canWrite ? [NO_TYPES, typeArguments] : [NO_TYPES]).map((args) => ({ make, args })),
  );
  for (let i = 0; ; i++) {
    const { make, args } = attempts[i];
    const receiver = make();
    const group = binder.methodGroup(em, receiver, method.name, args);
    if (i < attempts.length - 1 && !binds(group)) continue;
    const simple = memberName(scope, method);
    const written = name(
      simple.text,
      simple.symbol,
      args.map((argument) => scope.type(argument)),
    );
    if (receiver === null) return groupExpr(written, group);
    return groupExpr(access(receiver instanceof Expr ? receiver.syntax : scope.typeAsReceiver(receiver as Type), written), group);
  }
}

// Simple names, and what follows a dot.

import { resolveGroup } from '../../csharp/calls.ts';
import { argumentsOf } from '../../csharp/function-conversions.ts';
import { Namespace } from '../../csharp/namespace-index.ts';
import { Form, type MethodGroup } from '../../csharp/operand.ts';
import { Failure, type Lookup } from '../../csharp/results.ts';
import { Kind, type Syntax } from '../../csharp/syntax.ts';
import { isVector, tupleElements } from '../../csharp/type-facts.ts';
import { decimalConstantOf } from '../../symbols/decimal-constants.ts';
import { Known } from '../../symbols/known.ts';
import { Event, Field, type Method, Property } from '../../symbols/members.ts';
import { Type } from '../../symbols/type.ts';
import { TypeDef } from '../../symbols/type-def.ts';
import { callNode, constantNode, type MemberNode, type Tree, unaryNode } from '../../trees/tree.ts';
import { fail, notInTree, type Place } from '../errors.ts';
import { Bound, boundConstant, boundTree, describe, methodName, typeless, typeName } from './bound.ts';
import { coerce, treeOf } from './convert.ts';
import { bindMeaning, type Meaning, withoutRefStruct } from './expressions.ts';
import { takesAnyFunction } from './lambdas.ts';
import { failResolution } from './overload-errors.ts';
import type { Scope } from './scope.ts';
import { aliased, bindTypeArguments, inNamespace, instance, simpleType, TUPLE_WIDTH, unknownType } from './types.ts';

export function bindName(scope: Scope, node: Syntax): Meaning {
  const local = scope.find(node.text);
  if (local !== null && node.kids.length === 0) {
    if (scope.isBehindBarrier(local)) fail(node, 8820, `A static lambda cannot refer to '${node.text}'`);
    return boundTree(node, local.tree);
  }
  const type = simpleType(scope, node);
  if (type === null && local !== null) fail(node, 307, `The variable '${node.text}' takes no type arguments`);
  return type ?? unknownType(scope, node, 103, `The name '${node.text}' does not exist here`);
}

/** What stands before the dot. A variable named after its own type means the type before a static member. */
export function bindReceiver(scope: Scope, { kids: [target, name], text }: Syntax): Meaning {
  if (text === '::') return aliased(scope, target);
  const receiver = bindMeaning(scope, target);
  if (!(receiver instanceof Bound)) return receiver;
  const { type } = receiver;
  if (receiver.form === Form.MethodGroup) fail(target, 119, `'${receiver.group?.name}' is a method, not a value`);
  if (receiver.form === Form.Null || receiver.form === Form.Lambda || type?.known === Known.Void)
    fail(target, 23, `'.' cannot be applied to ${describe(receiver)}`);
  treeOf(receiver);
  if (target.kind !== Kind.Name || type?.def?.name !== target.text || simpleType(scope, target) !== type) return receiver;
  const { member, methods } = scope.binder.lookup(scope.env, type, name.text, name.kids.length);
  return member instanceof TypeDef || (member ? member.isStatic : methods.length > 0 && methods.every(({ isStatic }) => isStatic))
    ? type
    : receiver;
}

export function bindMember(scope: Scope, node: Syntax): Meaning {
  const receiver = bindReceiver(scope, node);
  return receiver instanceof Namespace ? inNamespace(scope, receiver, node.kids[1]) : memberOf(scope, node, receiver, node.kids[1]);
}

export function memberOf(scope: Scope, at: Place, receiver: Bound | Type, name: Syntax): Bound | Type {
  const found = scope.binder.lookup(scope.env, receiver, name.text, name.kids.length);
  const { member, owner } = found;
  if (member === null || owner === null) {
    const element = receiver instanceof Bound && !found.isFound ? tupleElement(scope, treeOf(receiver), name) : null;
    if (element) return boundTree(at, element);
    if (!found.isFound && !hasExtension(scope, receiver, name.text)) failLookup(scope, receiver, name, found);
    return methodGroup(scope, at, receiver, name);
  }
  if (found.isAmbiguous) fail(name, 229, `'${name.text}' is ambiguous`);
  if (member instanceof TypeDef)
    return receiver instanceof Type
      ? instance(scope, member, name, owner.args)
      : fail(name, 572, `The type '${name.text}' cannot be reached through a value`);
  if (member instanceof Event) fail(name, 79, `The event '${name.text}' cannot be read`);
  if (member.isStatic !== receiver instanceof Type) failStaticness(at, `${typeName(owner)}.${name.text}`, member.isStatic);
  const target = receiver instanceof Bound ? treeOf(receiver) : null;
  if (member instanceof Field) {
    const value = member.isConst ? member.constant : member.isStatic ? (decimalConstantOf(member) ?? undefined) : undefined;
    if (value !== undefined) return boundConstant(at, member.type, value);
    scope.job.tupleNames.addFrom(member.definition, member.definition.type, member.type);
    return withoutRefStruct(boundTree(at, fieldNode(target, member)));
  }
  const getter = getterOf(scope, name, member, owner);
  if (target && isVector(target.type) && getter.is(Known.Array, 'get_Length'))
    return boundTree(at, unaryNode('ArrayLength', getter.returnType, target));
  scope.job.tupleNames.addFrom(member, member.type, getter.returnType);
  return withoutRefStruct(boundTree(at, { kind: 'MemberAccess', type: getter.returnType, target, name: member.name, member: getter }));
}

export function getterOf(scope: Scope, at: Place, { getter, name }: Property, owner: Type): Method {
  if (getter === null) fail(at, 154, `'${name}' has no getter`);
  if (!scope.binder.isAccessible(getter, null)) fail(at, 271, `The getter of '${name}' is not public`);
  if (getter.returnType.isByRef) notInTree(at, 8153, 'a member that returns by reference');
  return owner.member(getter);
}

export function fieldNode(target: Tree | null, field: Field): MemberNode {
  return { kind: 'MemberAccess', type: field.type, target, name: field.name, member: field };
}

function tupleElement(scope: Scope, tuple: Tree, name: Syntax): Tree | null {
  const positions = tupleElements(tuple.type) ? scope.job.tupleNames.positionsOf(tuple.type, name.text) : [];
  if (positions.length === 0) return null;
  if (positions.length > 1)
    fail(name, 229, `Tuples of this type have '${name.text}' in different places; write Item${positions[0] + 1} or the like`);
  const field = (target: Tree, text: string): Tree => fieldNode(target, target.type.member(target.type.def?.fieldNamed(text) as Field));
  let rest = tuple;
  let [position] = positions;
  for (; position >= TUPLE_WIDTH; position -= TUPLE_WIDTH) rest = field(rest, 'Rest');
  return field(rest, `Item${position + 1}`);
}

function hasExtension(scope: Scope, receiver: Bound | Type, name: string): boolean {
  const { binder, env } = scope;
  const mayFit = (method: Method): boolean =>
    binder.resolveAmong(
      [method],
      [receiver as Bound, ...method.parameterTypes.slice(1).map(() => new Bound({ offset: 0 }, null, Form.Default))],
    ).best !== null ||
    (method.parameterTypes[0].isOpen && inheritsDefinition((receiver as Bound).type, method.parameterTypes[0]));
  return receiver instanceof Bound && env.extensionScopes().some((names) => binder.extensions.inScope(names, name, null).some(mayFit));
}

/** Whether type arguments could be inferred for an extension method's receiver. */
function inheritsDefinition(type: Type | null, formal: Type): boolean {
  if (type === null || formal.parameter !== null) return type !== null;
  if (type.element !== type)
    return formal.element !== formal || (isVector(type) && formal.args.length === 1 && formal.known !== Known.None);
  return formal.def !== null && (type.baseInstance(formal.def) !== null || type.allInterfaces.some(({ def }) => def === formal.def));
}

export function failStaticness(at: Place, name: string, isStatic: boolean): never {
  return isStatic ? fail(at, 176, `'${name}' is static, and must be reached through its type`) : fail(at, 120, `'${name}' needs an object`);
}

export function failLookup(scope: Scope, receiver: Bound | Type, name: Syntax, found: Lookup): never {
  const type = typeName(receiver instanceof Type ? receiver : treeOf(receiver).type);
  if (found.isInaccessible) fail(name, 122, `'${type}.${name.text}' is not public`);
  const other = name.kids.length > 0 ? scope.binder.lookup(scope.env, receiver, name.text) : found;
  if (other.isFound) {
    const code = other.member ? 307 : other.methods.some(({ signature }) => signature.genericArity > 0) ? 305 : 308;
    fail(name, code, `'${name.text}' does not take ${name.kids.length} type arguments`);
  }
  return fail(name, receiver instanceof Type ? 117 : 1061, `'${type}' has no member '${name.text}'`);
}

export function methodGroup(scope: Scope, at: Place, receiver: Bound | Type, name: Syntax): Bound {
  const group = scope.binder.methodGroup(scope.env, receiver, name.text, bindTypeArguments(scope, name));
  const bound = typeless(at, Form.MethodGroup, (type) => createDelegate(scope, name, receiver, group, type));
  bound.group = group;
  return bound;
}

/** `Convert(Constant(method).CreateDelegate(typeof(D), target), D)` */
function createDelegate(scope: Scope, name: Syntax, receiver: Bound | Type, group: MethodGroup, type: Type): Tree {
  if (takesAnyFunction(scope, type)) fail(name, 8917, `The delegate type of '${name.text}' cannot be inferred; is a call meant?`);
  const invoke = type.invokeMethod ?? fail(name, 428, `The method '${name.text}' is not a '${typeName(type)}'; is a call meant?`);
  const resolution = resolveGroup(scope.binder, group, argumentsOf(invoke, invoke.parameterTypes), invoke.returnType);
  const { best, failure, culprits } = resolution;
  if (failure === Failure.ReturnType) fail(name, 407, `'${methodName(culprits[0])}' has the wrong return type`);
  if (failure >= Failure.Constraint || failure === Failure.Inference) failResolution(scope, name, name.text, resolution, [], null);
  const { method } = best ?? fail(name, 123, `No overload of '${name.text}' matches '${typeName(type)}'`);
  const object = scope.type(Known.Object);
  if (best?.isExtension && !method.parameterTypes[0].isReferenceType)
    fail(name, 1113, 'An extension method of a value type cannot be a delegate');
  const target = receiver instanceof Bound ? coerce(scope, receiver, object) : constantNode(object, null);
  const info = scope.type(Known.MethodInfo);
  const args = [constantNode(scope.type(Known.Type), type), target];
  const create = info.def?.methodsNamed('CreateDelegate').find(({ parameterTypes }) => parameterTypes.length === 2) as Method;
  return unaryNode('Convert', type, callNode(constantNode(info, method), create, args));
}

/** The name need only exist: an instance member may be named through its type. */
export function bindNameOf(scope: Scope, node: Syntax): Bound {
  const resolve = (part: Syntax): Type | Namespace | null => {
    if (part.kind !== Kind.Member) {
      if (part.kind !== Kind.Name && part.kind !== Kind.Keyword) fail(part, 8082, "This cannot be part of a name in 'nameof'");
      const meaning = bindMeaning(scope, part);
      return meaning instanceof Bound ? meaning.type : meaning;
    }
    const [target, name] = part.kids;
    scope.job.enter(part);
    const container = (part.text === '::' ? aliased(scope, target) : resolve(target)) ?? fail(target, 119, 'This has no members');
    scope.job.depth--;
    if (container instanceof Namespace) return inNamespace(scope, container, name);
    const found = scope.binder.lookup(scope.env, container, name.text, name.kids.length);
    const { member, owner } = found;
    const isElement = scope.job.tupleNames.positionsOf(container, name.text).length > 0;
    if (!found.isFound && !isElement)
      failLookup(scope, scope.find(target.text) ? boundTree(target, constantNode(container, null)) : container, name, found);
    return member && owner && (member instanceof Property ? member.type.substitute(owner.args, []) : member.type);
  };
  const [, operand] = node.kids;
  const last = operand.kind === Kind.Member ? operand.kids[1] : operand;
  if (last.kind !== Kind.Name) fail(operand, 8081, 'This has no name');
  resolve(operand);
  return boundConstant(node, scope.type(Known.String), last.text);
}

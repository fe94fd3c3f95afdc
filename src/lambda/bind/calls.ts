import { isBracketed } from '../../compiler/names/members.ts';
import { LanguageVersion } from '../../csharp/language.ts';
import { Namespace } from '../../csharp/namespace-index.ts';
import { Form } from '../../csharp/operand.ts';
import { type Candidate, Failure, type Resolution } from '../../csharp/results.ts';
import { Kind, type Syntax } from '../../csharp/syntax.ts';
import { invokeOf, isRefLike, isVector } from '../../csharp/type-facts.ts';
import { decimalConstantOf } from '../../symbols/decimal-constants.ts';
import { Known } from '../../symbols/known.ts';
import { Field, type Method, type Parameter, RefKind } from '../../symbols/members.ts';
import { NO_TYPES, Type, TypeKind } from '../../symbols/type.ts';
import { callNode, constantNode, type Tree, unaryNode } from '../../trees/tree.ts';
import { fail, notInTree, type Place } from '../errors.ts';
import { Bound, boundConstant, boundTree, describe, typeName } from './bound.ts';
import { asIndex, coerce, defaultOf, treeOf } from './convert.ts';
import { bind, bindMeaning, type Meaning, withoutRefStruct } from './expressions.ts';
import { bindNameOf, bindReceiver, failLookup, getterOf, memberOf } from './members.ts';
import { failResolution } from './overload-errors.ts';
import type { Scope } from './scope.ts';
import { bindTypeArguments, inNamespace } from './types.ts';

const REF_KINDS = new Map([
  ['ref', RefKind.Ref],
  ['out', RefKind.Out],
  ['in', RefKind.In],
]);

export function bindArguments(scope: Scope, nodes: readonly Syntax[]): Bound[] {
  return nodes.map((node) => {
    const value = node.kind === Kind.Argument ? node.kids[0] : node;
    const refKind = value.kind === Kind.Prefix ? REF_KINDS.get(value.text) : undefined;
    const operand = refKind ? value.kids[0] : value;
    if (refKind === RefKind.Out && operand.kind === Kind.Name && operand.text === '_' && !scope.find('_'))
      notInTree(operand, 8207, 'a discard');
    const bound = bind(scope, operand);
    if (refKind) checkVariable(bound, refKind);
    bound.refKind = refKind ?? RefKind.None;
    bound.argumentName = node === value ? null : node.text;
    return bound;
  });
}

function checkVariable(value: Bound, refKind: RefKind): void {
  const { tree } = value;
  if (tree?.kind === 'Parameter' || tree?.kind === 'ArrayIndex') return;
  const member = tree?.kind === 'MemberAccess' ? tree.member : null;
  if (!(member instanceof Field))
    fail(
      value,
      refKind === RefKind.In ? 8156 : member || tree?.kind === 'ArrayLength' ? 206 : 1510,
      'Only a variable can be passed by reference',
    );
  if (member.isReadOnly && refKind !== RefKind.In)
    fail(value, member.isStatic ? 199 : 192, 'A readonly field cannot be passed by reference');
}

export function bindInvocation(scope: Scope, node: Syntax): Bound {
  let [target] = node.kids;
  const rest = node.kids.slice(1);
  if (target.kind === Kind.Name && target.text === 'nameof' && rest.length === 1 && !scope.find('nameof')) return bindNameOf(scope, node);
  while (target.kind === Kind.Tuple && target.kids.length === 1) [target] = target.kids;
  if (target.kind !== Kind.Member) return invokeValue(scope, node, bindMeaning(scope, target), rest);
  const receiver = bindReceiver(scope, target);
  const name = target.kids[1];
  if (receiver instanceof Namespace) return invokeValue(scope, node, inNamespace(scope, receiver, name), rest);
  if (scope.binder.lookup(scope.env, receiver, name.text, name.kids.length, true).member !== null)
    return invokeValue(scope, node, memberOf(scope, target, receiver, name), rest);
  return callMethod(scope, node, receiver, name, bindArguments(scope, rest), bindTypeArguments(scope, name));
}

export function invokeValue(scope: Scope, node: Place, target: Meaning, argumentNodes: readonly Syntax[]): Bound {
  const args = bindArguments(scope, argumentNodes);
  if (!(target instanceof Bound)) return fail(node, target instanceof Type ? 1955 : 118, 'A type or namespace cannot be called');
  const invoke = target.type?.invokeMethod ?? fail(node, 149, `${describe(target)} cannot be called`);
  const resolution = scope.binder.resolveAmong([invoke], args);
  const best = resolution.best ?? failResolution(scope, node, typeName(invoke.owner), resolution, args, invoke);
  const tree: Tree = { kind: 'Invoke', type: invoke.returnType, target: treeOf(target), args: argumentTrees(scope, node, best, args) };
  return result(scope, node, invoke, tree);
}

export function callMethod(
  scope: Scope,
  at: Place,
  receiver: Bound | Type,
  name: Syntax,
  args: readonly Bound[],
  typeArguments = NO_TYPES,
): Bound {
  const resolution = scope.binder.resolveCall(scope.env, receiver, name.text, args, typeArguments);
  const best = resolution.best ?? failCall(scope, receiver, name, args, resolution);
  const { method, nearest } = best;
  if (method.isSpecialName && !isBracketed(method.name))
    fail(name, 571, `The accessor or operator '${name.text}' cannot be called by name`);
  if (receiver instanceof Type || best.isExtension) {
    if (method.isVirtual) fail(at, 8926, 'A static virtual member can only be reached through a type parameter');
    return result(
      scope,
      at,
      method,
      callNode(null, method, argumentTrees(scope, at, best, receiver instanceof Type ? args : [receiver, ...args])),
    );
  }
  // Only the overrides of the language's own structs are named; any other call is virtual.
  const isDirect = nearest.owner.isValueType && nearest.owner.known !== Known.None && nearest.owner.known <= Known.Decimal;
  const called = isDirect || nearest.returnType !== method.returnType ? nearest : method;
  return result(scope, at, method, callNode(treeOf(receiver), called, argumentTrees(scope, at, best, args)));
}

export function failCall(scope: Scope, receiver: Bound | Type, name: Syntax, args: readonly Bound[], resolution: Resolution): never {
  const { binder, env } = scope;
  const found = binder.lookup(env, receiver, name.text, name.kids.length);
  const [culprit] = resolution.culprits;
  const isExtension = receiver instanceof Bound && culprit?.isExtension && !found.methods.includes(culprit);
  if (found.member && (!culprit || isExtension)) fail(name, 1955, `'${name.text}' is not a method`);
  if (!culprit) failLookup(scope, receiver, name, found);
  const methods = isExtension ? env.extensionScopes().flatMap((names) => binder.extensions.inScope(names, name.text, null)) : found.methods;
  const all = isExtension ? [receiver, ...args] : args;
  // Where a lambda is at fault, the compiler speaks of an overload that takes one.
  const index = all[resolution.argument]?.form === Form.Lambda ? resolution.argument : -1;
  const takers = methods.filter(({ parameterTypes }) => parameterTypes[index] && invokeOf(parameterTypes[index]));
  const nearer = binder.resolveAmong(takers, all, bindTypeArguments(scope, name));
  const chosen = index >= 0 && nearer.argument === index ? nearer : resolution;
  return failResolution(scope, name, name.text, chosen, all, methods.length === 1 ? culprit : null, isExtension);
}

function result(scope: Scope, at: Place, method: Method, tree: Tree): Bound {
  if (tree.type.isByRef) notInTree(at, 8153, 'a member that returns by reference');
  if (tree.type.isPointer) notInTree(at, 1944, 'a pointer');
  if (tree.type.element.args.length > 0) {
    scope.job.checkSize(tree.type, at);
    scope.job.tupleNames.addFrom(method.returnParameter, method.definition.returnType, tree.type);
  }
  return withoutRefStruct(boundTree(at, tree));
}

/** One for each parameter. */
export function argumentTrees(scope: Scope, at: Place, best: Candidate, args: readonly Bound[]): Tree[] {
  const { method, parameterCount, isExpanded, targetTypes } = best;
  const isOld = scope.binder.version < LanguageVersion.CSharp14;
  const trees = args.map((arg, i) => coerce(scope, arg, targetTypes[i]));
  const named = args.find(({ argumentName }) => argumentName !== null);
  if (best.usesDefaults && isOld) notInTree(at, 854, 'a call that leaves out optional arguments, before C# 14');
  if (named && isOld) notInTree(at, 853, 'a named argument, before C# 14');
  if (best.parameterIndexes?.some((index, i) => index !== Math.min(i, parameterCount - 1)))
    notInTree(at, 9307, 'a named argument out of its position');
  const fixedCount = parameterCount - Number(isExpanded);
  const items = trees.splice(fixedCount);
  for (let i = trees.length; i < fixedCount; i++)
    trees.push(defaultArgument(scope, at, best.nearest.parameters[i], method.parameterTypes[i].withoutRef));
  if (!isExpanded) return trees;
  const type = method.parameterTypes[fixedCount];
  if (!isVector(type)) notInTree(at, isRefLike(type) ? 8640 : 9226, `the params '${typeName(type)}' that this call takes; pass an array`);
  return [...trees, { kind: 'NewArrayInit', type, items }];
}

function defaultArgument(scope: Scope, at: Place, parameter: Parameter, type: Type): Tree {
  const value = parameter.constant ?? decimalConstantOf(parameter);
  if (value === null) return treeOf(defaultOf(scope, at, type));
  const boxedCode = typeof value === 'string' ? Known.String : typeof value === 'boolean' ? Known.Boolean : Known.Int32;
  if (type.known !== Known.Nullable) return coerce(scope, boundConstant(at, type.isValueType ? type : scope.type(boxedCode), value), type);
  return unaryNode('Convert', type, constantNode(scope.type(type.withoutNullable.code), value));
}

export function bindIndex(scope: Scope, node: Syntax): Bound {
  const target = bind(scope, node.kids[0]);
  const argumentNodes = node.kids.slice(1);
  if (argumentNodes.length === 0) fail(node, 443, 'An index is expected');
  if (argumentNodes.some(({ kind, text }) => kind === Kind.Prefix && text === '^')) notInTree(node, 8790, 'an index from the end');
  const args = bindArguments(scope, argumentNodes);
  const cannotIndex = (): never => fail(node, 21, `${describe(target)} cannot be indexed`);
  if (target.type === null && target.form !== Form.Choice) cannotIndex();
  const tree = treeOf(target);
  if (
    args.length === 1 &&
    (args[0].type?.known === Known.Index || args[0].type?.known === Known.Range) &&
    !scope.binder.resolveIndexer(scope.env, target, args).best
  )
    notInTree(node, 8790, 'an Index or Range as an index');
  if (tree.type.kind === TypeKind.Array) return boundTree(node, arrayElement(scope, node, tree, args));
  const resolution = scope.binder.resolveIndexer(scope.env, target, args);
  if (resolution.failure === Failure.NotFound) cannotIndex();
  const best = resolution.best ?? failResolution(scope, node, 'this[]', resolution, args, resolution.culprits[0] ?? null);
  const getter = best.method.property ? getterOf(scope, node, best.method.property, best.method.owner) : best.method;
  return result(scope, node, getter, callNode(tree, getter, argumentTrees(scope, node, best, args)));
}

function arrayElement(scope: Scope, at: Place, array: Tree, args: readonly Bound[]): Tree {
  const rank = array.type.rank || 1;
  if (args.length !== rank) fail(at, 22, `The array takes ${rank} ${rank > 1 ? 'indexes' : 'index'}`);
  const int = scope.type(Known.Int32);
  const indexes = args.map((arg) => {
    if (arg.argumentName !== null) fail(arg, 1742, "An array's index has no name");
    const index = treeOf(asIndex(scope, arg));
    return index.type === int ? index : unaryNode('ConvertChecked', int, index);
  });
  return { kind: 'ArrayIndex', type: array.type.element, array, indexes };
}

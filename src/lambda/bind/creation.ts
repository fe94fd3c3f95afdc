import { Form } from '../../csharp/operand.ts';
import { Failure } from '../../csharp/results.ts';
import { Kind, NONE, type Syntax } from '../../csharp/syntax.ts';
import { isRefLike } from '../../csharp/type-facts.ts';
import { Known } from '../../symbols/known.ts';
import { Field, type Method, Property } from '../../symbols/members.ts';
import { type Type, TypeKind } from '../../symbols/type.ts';
import { type Binding, constantNode, type ElementInit, type NewNode, type Tree } from '../../trees/tree.ts';
import { fail, notInTree, type Place } from '../errors.ts';
import { node as syntaxAt } from '../syntax/type-parser.ts';
import { type Bound, boundTree, describe, methodName, typeless, typeName } from './bound.ts';
import { argumentTrees, bindArguments, failCall } from './calls.ts';
import { asIndex, coerce, defaultOf, treeOf } from './convert.ts';
import { bind, withoutRefStruct } from './expressions.ts';
import { failLookup, getterOf, methodGroup } from './members.ts';
import { failResolution } from './overload-errors.ts';
import type { Scope } from './scope.ts';
import { arrayOf, bindType } from './types.ts';
import { indexElement } from './values.ts';

const COMPILER_SERVICES = 'System.Runtime.CompilerServices';

export function bindCreation(scope: Scope, node: Syntax): Bound {
  const [typeNode, argumentList, initializer] = node.kids;
  if (typeNode === NONE && argumentList === NONE) return anonymousObject(scope, node, initializer.kids);
  const type = typeNode === NONE ? null : bindType(scope, typeNode);
  const args = bindArguments(scope, argumentList.kids);
  if (type !== null) return withoutRefStruct(creation(scope, node, type, args));
  return typeless(node, Form.TargetTypedNew, (target) => {
    if (target.kind === TypeKind.Array) fail(node, 8752, "An array cannot be made by 'new()'");
    return coerce(scope, withoutRefStruct(creation(scope, node, target.withoutNullable, args)), target);
  });
}

export function creation(scope: Scope, node: Syntax, type: Type, args: readonly Bound[]): Bound {
  const initializer = node.kids[2];
  const name = typeName(type);
  if (type.isDelegate) return delegateCreation(scope, node, type, args);
  if (type.def?.isStatic) fail(node, 712, `'${name}' is a static class`);
  if (type.def?.isAbstract) fail(node, 144, `'${name}' is abstract, or an interface`);
  const constructors = scope.binder.members.constructors(type, null, type);
  let made: NewNode = { kind: 'New', type, method: null, args: [], members: null, offset: node.offset };
  if (type.isValueType && args.length === 0 && !constructors.some(({ parameterTypes }) => parameterTypes.length === 0)) {
    const zero = defaultOf(scope, node, type);
    if (zero.constant !== undefined && initializer === NONE) return zero;
  } else {
    const resolution = scope.binder.resolveConstructor(scope.env, type, args);
    const sole = constructors.length === 1 && !type.isValueType ? constructors[0] : null;
    const best = resolution.best ?? failResolution(scope, node, name, resolution, args, sole);
    made = { ...made, method: best.method, args: argumentTrees(scope, node, best, args) };
  }
  checkRequired(node, made, initializer);
  if (initializer === NONE) return boundTree(node, made);
  if (isObjectInitializer(initializer))
    return boundTree(node, { kind: 'MemberInit', type, creation: made, bindings: bindings(scope, type, initializer) });
  return boundTree(node, { kind: 'ListInit', type, creation: made, initializers: elements(scope, type, initializer) });
}

function delegateCreation(scope: Scope, at: Place, type: Type, args: readonly Bound[]): Bound {
  if (args.length !== 1) fail(at, args.length === 0 ? 1729 : 149, 'A new delegate takes one method');
  const [source] = args;
  if (source.form === Form.Lambda || source.form === Form.MethodGroup) return boundTree(at, coerce(scope, source, type));
  if (!source.type?.isDelegate) fail(source, 149, 'A method is expected');
  return boundTree(at, coerce(scope, methodGroup(scope, at, source, syntaxAt(Kind.Name, at, [], 'Invoke')), type));
}

function checkRequired(at: Place, { type, method }: NewNode, initializer: Syntax): void {
  if (method?.hasAttribute('System.Diagnostics.CodeAnalysis.SetsRequiredMembersAttribute')) return;
  const isRequired = (entity: { hasAttribute(name: string): boolean }): boolean =>
    entity.hasAttribute(`${COMPILER_SERVICES}.RequiredMemberAttribute`);
  for (let owner: Type | null = type; owner?.def; owner = owner.baseType) {
    for (const { name } of isRequired(owner.def) ? [...owner.def.fields, ...owner.def.properties].filter(isRequired) : []) {
      if (!initializer.kids.some(({ kind, kids }) => kind === Kind.Assign && kids[0].text === name))
        fail(at, 9035, `The required member '${name}' must be set`);
    }
  }
}

function isObjectInitializer({ kids }: Syntax): boolean {
  return kids.length === 0 || (kids.some(({ kind }) => kind === Kind.Assign) && !kids.some(setsIndex));
}

function setsIndex({ kind, kids }: Syntax): boolean {
  return kind === Kind.Assign && kids[0].kind === Kind.Collection;
}

function bindings(scope: Scope, type: Type, { kids }: Syntax): Binding[] {
  const seen = new Set<string>();
  return kids.map((item): Binding => {
    if (item.kind !== Kind.Assign || item.text !== '=' || item.kids[0].kind !== Kind.Name) fail(item, 747, "'Name = value' is expected");
    const [nameNode, value] = item.kids;
    const name = nameNode.text;
    const found = scope.binder.lookup(scope.env, type, name);
    const { member, owner } = found;
    if (!found.isFound) failLookup(scope, type, nameNode, found);
    if (owner === null || !(member instanceof Field || member instanceof Property))
      fail(item, 1913, `'${name}' is not a field or property`);
    if (member.isStatic) fail(item, 1914, `'${name}' is static`);
    if (seen.has(name)) fail(item, 1912, `'${name}' is set twice`);
    seen.add(name);
    if (value.kind !== Kind.Initializer) {
      const setter = setterOf(scope, item, member, owner);
      return {
        kind: 'Bind',
        name,
        member: setter,
        value: coerce(scope, bind(scope, value), setter instanceof Field ? setter.type : setter.parameterTypes[0]),
      };
    }
    const getter = member instanceof Field ? member : getterOf(scope, item, member, owner);
    const inner = getter instanceof Field ? getter.type : getter.returnType;
    if (inner.isValueType && member instanceof Property) fail(item, 1918, `The members of '${name}' cannot be set, since it is a struct`);
    if (isObjectInitializer(value)) return { kind: 'MemberBind', name, member: getter, bindings: bindings(scope, inner, value) };
    return { kind: 'ListBind', name, member: getter, initializers: elements(scope, inner, value) };
  });
}

function setterOf(scope: Scope, at: Place, member: Field | Property, owner: Type): Field | Method {
  if (member instanceof Field) return member.isReadOnly ? fail(at, 191, `'${member.name}' is readonly`) : member;
  const { setter } = member;
  return setter && scope.binder.isAccessible(setter, null) ? owner.member(setter) : fail(at, 200, `'${member.name}' cannot be set`);
}

function elements(scope: Scope, type: Type, list: Syntax): ElementInit[] {
  if (list.kids.some(setsIndex))
    return list.kids.map((item) => (setsIndex(item) ? indexElement(scope, type, item) : notInTree(item, 8074, 'an index initializer')));
  if (!scope.binder.implicitTypeConversion(type, scope.type(Known.IEnumerable)).exists)
    fail(list, 1922, `'${typeName(type)}' is not a collection`);
  const collection = boundTree(list, constantNode(type, null));
  return list.kids.map((item) => {
    const args = bindArguments(scope, item.kind === Kind.Initializer ? item.kids : [item]);
    if (args.length === 0) fail(item, 1920, 'An element cannot be empty');
    const resolution = scope.binder.resolveCall(scope.env, collection, 'Add', args);
    if (resolution.failure === Failure.ArgumentType && args[resolution.argument]?.form !== Form.Lambda)
      fail(item, 1950, `The element does not fit '${methodName(resolution.culprits[0])}'`);
    const best = resolution.best ?? failCall(scope, collection, syntaxAt(Kind.Name, item, [], 'Add'), args, resolution);
    if (best.isExtension) notInTree(item, 8075, "an initializer whose 'Add' is an extension method");
    return { method: best.method, args: argumentTrees(scope, item, best, args) };
  });
}

function anonymousObject(scope: Scope, at: Place, items: readonly Syntax[]): Bound {
  const names: string[] = [];
  const values = items.map((item) => {
    const value = bind(scope, item.kind === Kind.Assign ? item.kids[1] : item);
    const name = item.kind === Kind.Assign ? item.kids[0] : item.kind === Kind.Member ? item.kids[1] : item;
    if (name.kind !== Kind.Name) fail(item, 746, 'A member of an anonymous type needs a name');
    if (names.includes(name.text)) fail(item, 833, `There are two members '${name.text}'`);
    names.push(name.text);
    const isUsable = value.type
      ? value.type.known !== Known.Void && !isRefLike(value.type)
      : value.form === Form.Choice || value.form === Form.Default;
    return isUsable ? treeOf(value) : fail(item, 828, `${describe(value)} cannot be a member of an anonymous type`);
  });
  return anonymousOf(scope, at, names, values);
}

export function anonymousOf(scope: Scope, at: Place, members: readonly string[], args: readonly Tree[]): Bound {
  const type = scope.env.anonymousType(
    members,
    args.map((arg) => arg.type),
  );
  scope.job.checkSize(type, at);
  const [method] = scope.binder.members.constructors(type, null, type);
  return boundTree(at, { kind: 'New', type, method, args, members, offset: at.offset });
}

export function bindArrayCreation(scope: Scope, node: Syntax): Bound {
  const [elementNode, { kids: sizeNodes }, initializer] = node.kids;
  const declared = elementNode === NONE ? null : bindType(scope, elementNode);
  const sizes = sizeNodes.filter((size) => size !== NONE).map((size) => asIndex(scope, bind(scope, size)));
  for (const size of sizes) if (Number(size.constant) < 0) fail(size, 248, 'An array cannot have a negative size');
  if (declared !== null && initializer === NONE)
    return boundTree(node, { kind: 'NewArrayBounds', type: arrayOf(node, declared, sizes.length), items: sizes.map(treeOf) });
  if (sizeNodes.length > 1) notInTree(node, 838, 'the elements of an array with several dimensions');
  for (const size of sizes) {
    if (size.constant === undefined) fail(size, 150, 'The size of an array with its elements must be a constant');
    if (Number(size.constant) !== initializer.kids.length) fail(initializer, 847, `${size.constant} elements are expected`);
  }
  return arrayOfItems(scope, node, declared, initializer.kids);
}

export function arrayOfItems(scope: Scope, at: Place, declared: Type | null, nodes: readonly Syntax[]): Bound {
  const items = nodes.map((item) =>
    item.kind === Kind.Initializer ? fail(item, 623, "A nested array needs its own 'new'") : bind(scope, item),
  );
  const element = declared ?? scope.binder.bestCommonType(items);
  if (element === null || element.known === Known.Void) fail(at, 826, 'The elements have no best type');
  return boundTree(at, { kind: 'NewArrayInit', type: arrayOf(at, element, 1), items: items.map((item) => coerce(scope, item, element)) });
}

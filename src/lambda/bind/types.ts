import { Namespace } from '../../csharp/namespace-index.ts';
import { Kind, NONE, type Syntax } from '../../csharp/syntax.ts';
import { isLiftable, isRefLike } from '../../csharp/type-facts.ts';
import { GenericParamFlags } from '../../metadata/flags.ts';
import { Known } from '../../symbols/known.ts';
import { NO_TYPES, type Type } from '../../symbols/type.ts';
import { TypeDef } from '../../symbols/type-def.ts';
import { fail, notInTree, type Place } from '../errors.ts';
import { KEYWORD_TYPES } from '../syntax/type-parser.ts';
import { typeName } from './bound.ts';
import type { Scope } from './scope.ts';

const NATIVE_INTEGERS = new Map([
  ['nint', Known.IntPtr],
  ['nuint', Known.UIntPtr],
]);
export const TUPLE_WIDTH = 7;
const MAX_ARITY = 17;

function keyOf({ text, kids }: Syntax, arity = kids.length): string {
  return arity === 0 ? text : `${text}\`${arity}`;
}

/** `void` and unbound generic types are only for `typeof`. */
export function bindType(scope: Scope, node: Syntax, isInTypeOf = false): Type {
  const type = typeOrNamespace(scope, node);
  if (type instanceof Namespace) fail(node, 118, `'${type.fullName}' is a namespace, not a type`);
  if (type.known === Known.Void && !isInTypeOf) fail(node, 1547, "'void' cannot be used here");
  if (type.isOpen && !isInTypeOf) fail(node, 7003, 'A generic type needs its type arguments here');
  return type;
}

export function bindTypeArguments(scope: Scope, { kids }: Syntax): readonly Type[] {
  return kids.length === 0
    ? NO_TYPES
    : kids.map((kid) => (kid === NONE ? fail(kids[0], 8389, 'A type argument is missing') : bindType(scope, kid)));
}

function typeOrNamespace(scope: Scope, node: Syntax): Type | Namespace {
  const { kids, text } = node;
  switch (node.kind) {
    case Kind.Keyword:
      return scope.type(KEYWORD_TYPES.get(text) ?? Known.Void);
    case Kind.Name:
      return simpleType(scope, node) ?? unknownType(scope, node, 246, `The type or namespace '${text}' was not found`);
    case Kind.Member: {
      const container = text === '::' ? aliased(scope, kids[0]) : typeOrNamespace(scope, kids[0]);
      if (container instanceof Namespace) return inNamespace(scope, container, kids[1]);
      const { member, owner } = scope.binder.lookup(scope.env, container, kids[1].text, kids[1].kids.length);
      if (member instanceof TypeDef && owner !== null) return instance(scope, member, kids[1], owner.args);
      return fail(kids[1], 426, `'${typeName(container)}' has no type '${kids[1].text}'`);
    }
    case Kind.Tuple:
      return tupleType(scope, kids);
    default:
      return text === '?' ? nullableType(scope, node) : arrayType(scope, node);
  }
}

export function aliased(scope: Scope, alias: Syntax): Namespace {
  return alias.text === 'global' ? scope.env.globalNamespace : fail(alias, 432, `There is no alias '${alias.text}'`);
}

function nullableType(scope: Scope, node: Syntax): Type {
  const type = bindType(scope, node.kids[0]);
  if (type.isReferenceType) return type;
  return isLiftable(type) ? scope.env.system.generic(Known.Nullable, type) : fail(node, 453, `'${typeName(type)}' cannot be nullable`);
}

function arrayType(scope: Scope, node: Syntax): Type {
  const ranks: number[] = [];
  let element = node;
  for (; element.kind === Kind.SuffixedType && element.text !== '?'; element = element.kids[0]) ranks.push(element.text.length - 1);
  return ranks.reduce((type, rank) => arrayOf(node, type, rank), bindType(scope, element));
}

export function arrayOf(at: Place, element: Type, dimensions: number): Type {
  if (element.def?.isStatic) fail(at, 719, `An array cannot hold the static class '${typeName(element)}'`);
  if (isRefLike(element)) fail(at, 611, `An array cannot hold '${typeName(element)}'`);
  return element.arrayOf(dimensions > 1 ? dimensions : 0);
}

export function tupleOf(scope: Scope, types: readonly Type[]): Type {
  const args = types.length > TUPLE_WIDTH ? [...types.slice(0, TUPLE_WIDTH), tupleOf(scope, types.slice(TUPLE_WIDTH))] : types;
  return scope.env.system.generic(Known.ValueTuple1 + args.length - 1, ...args);
}

function tupleType(scope: Scope, elements: readonly Syntax[]): Type {
  const type = tupleOf(
    scope,
    elements.map((element) => bindType(scope, element.kind === Kind.Declaration ? element.kids[0] : element)),
  );
  scope.job.tupleNames.add(
    type,
    elements.map(({ kind, kids }) => (kind === Kind.Declaration ? kids[1].text : null)),
  );
  return type;
}

export function simpleType(scope: Scope, name: Syntax): Type | Namespace | null {
  const { env } = scope;
  const key = keyOf(name);
  const found = env.importedTypes(key);
  const registered = env.registered.get(key);
  if (registered && (registered.isMissing || found.length !== 1)) return instance(scope, registered, name, NO_TYPES);
  if (found.length > 1) fail(name, 104, `'${name.text}' may be '${found[0].fullName}' or '${found[1].fullName}'`);
  if (found.length === 1) return instance(scope, found[0], name, NO_TYPES);
  const native = NATIVE_INTEGERS.get(key);
  return native ? scope.type(native) : (env.globalNamespace.children.get(key) ?? null);
}

/** Says what is wrong with a name that `simpleType` did not find. */
export function unknownType(scope: Scope, name: Syntax, code: number, message: string): never {
  if (name.text === 'dynamic' && code === 246) notInTree(name, 1963, 'a dynamic operation');
  for (let arity = 0; arity <= MAX_ARITY; arity++) {
    if (scope.env.importedTypes(keyOf(name, arity)).length > 0)
      fail(name, arity === 0 ? 308 : 305, `'${name.text}' takes ${arity} type arguments`);
  }
  return fail(name, code, message);
}

export function inNamespace(scope: Scope, namespace: Namespace, name: Syntax): Type | Namespace {
  const def = scope.env.typeIn(namespace.fullName, keyOf(name));
  if (def !== null) return instance(scope, def, name, NO_TYPES);
  const place = namespace.parent ? `'${namespace.fullName}'` : 'The global namespace';
  return (
    namespace.children.get(keyOf(name)) ?? fail(name, namespace.parent ? 234 : 400, `${place} has no type or namespace '${name.text}'`)
  );
}

export function instance(scope: Scope, def: TypeDef, name: Syntax, outerArguments: readonly Type[]): Type {
  if (name.kids[0] === NONE || def.type.args.length === 0) return def.type;
  const type = def.instantiate([...outerArguments, ...bindTypeArguments(scope, name)]);
  if (!scope.binder.isWellFormed(type)) failConstraint(name, def.name, def.type.args, type.args);
  return type;
}

export function failConstraint(at: Place, name: string, parameters: readonly Type[], args: readonly Type[]): never {
  const codes = args.map((type, i) => {
    const { flags = 0, constraints = NO_TYPES } = parameters[i]?.parameter ?? {};
    if (type.def?.isStatic) return 718;
    if (isRefLike(type) && !(flags & GenericParamFlags.AllowByRefLike)) return 9244;
    if (flags & GenericParamFlags.ReferenceType && !type.isReferenceType) return 452;
    if (flags & GenericParamFlags.ValueType && !isLiftable(type)) return 453;
    if (constraints.length === 0) return 0;
    return type.isReferenceType ? 311 : type.known !== Known.Nullable ? 315 : constraints[0].isInterface ? 313 : 312;
  });
  return fail(at, codes.find(Boolean) ?? 310, `'${args.map(typeName).join(', ')}' does not meet the constraints of '${name}'`);
}

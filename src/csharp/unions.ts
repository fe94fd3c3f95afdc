// A class or struct marked `[Union]` converts from each of its case types, and a pattern on it tests its `Value`.

import { UNION } from '../compiler/shapes/unions.ts';
import { Access } from '../metadata/flags.ts';
import { Known } from '../symbols/known.ts';
import { type Method, RefKind } from '../symbols/members.ts';
import type { Type } from '../symbols/type.ts';
import type { TypeDef } from '../symbols/type-def.ts';

/** A union that has a nested interface of this name declares its members there. */
const PROVIDER = 'IUnionMembers';

export interface Union {
  /** The constructors, or static `Create` methods, that each take one case. */
  readonly factories: readonly Method[];
  /** The getter of `Value`. */
  readonly value: Method | null;
  /** `TryGetValue` methods and the getter of `HasValue`, which patterns use in preference to `Value`. */
  readonly shortcuts: readonly Method[];
}

const unions = new WeakMap<Type, Union | null>();

function isShortcut({ name, isStatic, returnType, parameters }: Method): boolean {
  if (isStatic || returnType.known !== Known.Boolean) return false;
  return name === 'TryGetValue' ? parameters.length === 1 && parameters[0].refKind === RefKind.Out : name === 'get_HasValue';
}

function publicMethods(owners: readonly Type[]): Method[] {
  return owners.flatMap(
    (owner) => owner.def?.methods.filter(({ access }) => access === Access.Public).map((one) => owner.member(one)) ?? [],
  );
}

function readUnion(type: Type, def: TypeDef): Union {
  const provider = def.nestedTypes
    .find(({ metadataName, isInterface }) => isInterface && metadataName === PROVIDER)
    ?.instantiate(type.args);
  const owners = provider ? [provider, ...provider.allInterfaces] : [type];
  if (!provider) for (let base = type.baseType; base !== null; base = base.baseType) owners.push(base);
  const methods = publicMethods(owners);
  const makesUnion = (method: Method): boolean =>
    provider
      ? method.name === 'Create' && method.isStatic && method.returnType === type && method.signature.genericArity === 0
      : method.isConstructor && method.owner === type;
  const takesCase = ({ parameters }: Method): boolean =>
    parameters.length === 1 && (parameters[0].refKind === RefKind.None || parameters[0].refKind === RefKind.In);
  const isValue = ({ name, isStatic, returnType, parameterTypes }: Method): boolean =>
    name === 'get_Value' && !isStatic && returnType.known === Known.Object && parameterTypes.length === 0;
  return {
    factories: methods.filter((method) => makesUnion(method) && takesCase(method)),
    value: methods.find(isValue) ?? null,
    shortcuts: methods.filter(isShortcut),
  };
}

/** Null for any other type. A nullable union counts as the union. */
export function unionOf({ withoutNullable: type }: Type): Union | null {
  const { def } = type;
  if (def === null || type.known !== Known.None) return null;
  let union = unions.get(type);
  if (union === undefined) {
    union = !def.isInterface && def.hasAttribute(UNION) ? readUnion(type, def) : null;
    unions.set(type, union);
  }
  return union;
}

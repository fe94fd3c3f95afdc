// `extension<T>(List<T> items) { public bool IsEmpty => …; }` is lowered to three things in the enclosing class:
//   a grouping type `<G>$…` with a bodiless copy of each member, marked with the name of
//   a marker type `<M>$…` inside it, whose `<Extension>$` method has the receiver as its parameter, and
//   a static method for each member, `get_IsEmpty<T>(List<T> items)`, which holds the code and is what callers call.

import { TypeFlags } from '../metadata/flags.ts';
import type { Method } from '../symbols/members.ts';
import { NO_TYPES, sameTypes, substituteAll } from '../symbols/type.ts';
import type { TypeDef } from '../symbols/type-def.ts';

export interface ExtensionMember {
  /** The member as written: its `isStatic`, `property` and name say what it is. */
  readonly declared: Method;
  /** Takes the block's type parameters before the member's own, and an instance member's receiver first. */
  readonly implementation: Method;
  /** Its one parameter is the receiver, and its declaring type has the block's type parameters. */
  readonly marker: Method;
}

const NO_MEMBERS: ReadonlyMap<Method, ExtensionMember> = new Map();
const cache = new WeakMap<TypeDef, ReadonlyMap<Method, ExtensionMember>>();

export function isExtensionGrouping(def: TypeDef): boolean {
  return (def.flags & TypeFlags.SpecialName) !== 0 && def.name.startsWith('<G>$');
}

export function isIndexerAccessor({ declared: { property } }: ExtensionMember): boolean {
  return property !== null && property.parameterTypes.length > 0;
}

/** The members of a class's extension blocks, by their implementation methods. */
export function extensionMembersOf(def: TypeDef): ReadonlyMap<Method, ExtensionMember> {
  if (!def.isStatic) return NO_MEMBERS;
  let members = cache.get(def);
  if (!members) {
    const found = def.nestedTypes
      .filter(isExtensionGrouping)
      .flatMap(({ methods }) => methods.flatMap((method) => link(def, method) ?? []));
    members = new Map(found.map((member) => [member.implementation, member]));
    cache.set(def, members);
  }
  return members;
}

function link(container: TypeDef, declared: Method): ExtensionMember | null {
  const markerName = declared.attribute('System.Runtime.CompilerServices.ExtensionMarkerAttribute')?.firstString;
  const marker = declared.declaring.nestedTypes.find((nested) => nested.metadataName === markerName)?.methodsNamed('<Extension>$')[0];
  if (marker?.parameterTypes.length !== 1) return null;
  const blockArity = declared.owner.args.length;
  const written = [declared.returnType, ...(declared.isStatic ? NO_TYPES : marker.parameterTypes), ...declared.parameterTypes];
  const implementation = container.methodsNamed(declared.name).find(({ typeArguments, returnType, parameterTypes }) => {
    if (typeArguments.length !== blockArity + declared.typeArguments.length) return false;
    return sameTypes(substituteAll(written, typeArguments, typeArguments.slice(blockArity)), [returnType, ...parameterTypes]);
  });
  return implementation ? { declared, implementation, marker } : null;
}

/** The markers of a class's extension blocks that have no members, as when `#if` has left them all out. */
export function emptyBlockMarkersOf(def: TypeDef): Method[] {
  const markers = def.nestedTypes
    .filter(isExtensionGrouping)
    .flatMap(({ nestedTypes }) => nestedTypes.flatMap((marker) => marker.methodsNamed('<Extension>$')));
  const used = new Set([...extensionMembersOf(def).values()].map(({ marker }) => marker));
  return markers.filter((marker) => marker.parameterTypes.length === 1 && !used.has(marker));
}

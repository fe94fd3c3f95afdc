// A class that no reference supplies may have a member with the name of one that it inherits. A cast to the owner gets past it.

import { isUnspeakable } from '../../compiler/unspeakable.ts';
import { unknownClassBefore } from '../../csharp/type-facts.ts';
import { Access } from '../../metadata/flags.ts';
import { memberRefsNamed } from '../../symbols/member-refs.ts';
import type { Field, Method } from '../../symbols/members.ts';
import type { Module } from '../../symbols/module.ts';
import { NO_TYPES, type Type } from '../../symbols/type.ts';
import type { BodyEmitter } from './emitter.ts';

/** Whether a receiver of this type needs a cast to be sure to reach the member. */
export function mayBeHidden(em: BodyEmitter, receiver: Type, member: Field | Method): boolean {
  const { owner } = member;
  if (!receiver.isPartlyUnknown || em.isInTree || isUnspeakable(owner)) return false;
  const between = unknownClassBefore(receiver, owner);
  if (between === null) return owner.isInterface && !reachesProtected(em, receiver);
  if (!reachesProtected(em, receiver)) return true;
  // A cast would put a protected member out of reach. Where the access is not known, the input must show that the name is taken.
  if (!member.isMissing) return member.access === Access.Public;
  const isOverriddenAsProtected = receiver.def?.methodsNamed(member.name).some(({ access }) => access !== Access.Public);
  return !isOverriddenAsProtected && isReferredTo(em.system.main, between, member.name);
}

function reachesProtected(em: BodyEmitter, receiver: Type): boolean {
  for (let def = em.currentType; def !== null; def = def.declaring) if (receiver.baseInstance(def) !== null) return true;
  return false;
}

function isReferredTo(module: Module, owner: Type, name: string): boolean {
  return memberRefsNamed(module, name).some((token) => module.member(token, NO_TYPES, NO_TYPES).declaring === owner.def);
}

/** Whether the lookup of a simple name from here gets as far as a type's static members. */
export function isInScope(em: BodyEmitter, owner: Type, text: string): boolean {
  const { def } = owner;
  for (let outer = em.currentType; def !== null && outer !== null; outer = outer.declaring) {
    if (em.scope.primaryParameterType(outer, text) !== undefined || unknownClassBefore(outer.type, owner) !== null) return false;
    if (outer.type.baseInstance(def) !== null) return true;
  }
  return false;
}

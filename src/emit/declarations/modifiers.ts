// Each function gives its words with a space after every one, so that they can be joined by `+`.

import { sharesInternals } from '../../csharp/accessibility.ts';
import { LanguageVersion } from '../../csharp/language.ts';
import { Access } from '../../metadata/flags.ts';
import { Known } from '../../symbols/known.ts';
import { type Member, Method, Property } from '../../symbols/members.ts';
import { sameTypes, type Type } from '../../symbols/type.ts';
import type { TypeDef } from '../../symbols/type-def.ts';
import type { FileScope } from '../file-scope.ts';
import { isDeclaredOperator, isSpelledAsAccessor } from './roles.ts';

export const IS_READ_ONLY = 'System.Runtime.CompilerServices.IsReadOnlyAttribute';

/** Indexed by `Access`. */
export const ACCESS_WORDS = ['internal ', 'private ', 'private protected ', 'internal ', 'protected ', 'protected internal ', 'public '];

/** The interface's method that one implements as `I.Name`. */
export function explicitlyImplemented(method: Method): Method | null {
  if (method.access !== Access.Private || !method.name.includes('.', 1)) return null;
  const [first] = method.explicitOverrides;
  if (!first || !(first.owner.isInterface || first.isMissing)) return null;
  return first.isMissing || isSpelledAsAccessor(first) === isSpelledAsAccessor(method) ? first : null;
}

export function isWrittenAsOverride(method: Method): boolean {
  if (!method.isVirtual || method.isStatic || method.owner.isInterface) return false;
  // An override with a narrower return type has a slot of its own.
  if (!method.isOverride) {
    if (method.hasAttribute('System.Runtime.CompilerServices.PreserveBaseOverridesAttribute')) return true;
    // So may one that names what it overrides.
    const { interfaces } = method.declaring;
    return method.explicitOverrides.some(({ name, owner }) => name === method.name && !owner.isInterface && !interfaces.includes(owner));
  }
  // Other languages may leave `newslot` off a method that overrides nothing.
  for (let base = method.owner.baseType; base; base = base.baseType) if (base.def?.isMissing) return true;
  return method.overridden !== null;
}

/** Visual Basic overrides another assembly's `protected internal` as `protected`. C# must keep both words where it sees the internals. */
function overridesForFriend(method: Method): boolean {
  let base = method.overridden;
  while (base?.module === method.module) base = base.overridden;
  return base?.access === Access.ProtectedInternal && sharesInternals(base.module, method.module);
}

/** From `public` to `override`. `method` is the member itself or its most accessible accessor. */
export function memberModifiers(member: Member, method: Method, access = method.access): string {
  const isStatic = method.isStatic ? 'static ' : '';
  if (explicitlyImplemented(method)) return method.isAbstract ? `${isStatic}abstract ` : isStatic;
  const { declaring } = method;
  if (declaring.isInterface) {
    const words = (access === Access.Public ? '' : ACCESS_WORDS[access]) + hidingWord(member, method.declaring) + isStatic;
    if (!method.isStatic) return method.isVirtual || access === Access.Private ? words : `${words}sealed `;
    return words + (method.isAbstract ? 'abstract ' : method.isVirtual ? 'virtual ' : '');
  }
  if (isWrittenAsOverride(method)) {
    const stated = access === Access.Protected && overridesForFriend(method) ? Access.ProtectedInternal : access;
    return `${ACCESS_WORDS[stated]}${method.isAbstract ? 'abstract ' : method.isFinal && !declaring.isValueType ? 'sealed ' : ''}override `;
  }
  const isVirtual = method.isVirtual && !method.isFinal && !declaring.isSealed && access !== Access.Private;
  return ACCESS_WORDS[access] + hidingWord(member, declaring) + isStatic + (method.isAbstract ? 'abstract ' : isVirtual ? 'virtual ' : '');
}

export function isReadOnlyMember(scope: FileScope, method: Method): boolean {
  return method.hasAttribute(IS_READ_ONLY) && scope.context.settings.version >= LanguageVersion.CSharp8;
}

export function externWord(method: Method): string {
  return method.hasBody || method.isAbstract ? '' : 'extern ';
}

/** Says whether a pointer was written since the last call. */
export function takeUnsafeWord(scope: FileScope): string {
  const word = scope.usedUnsafe ? 'unsafe ' : '';
  scope.usedUnsafe = false;
  return word;
}

function isInheritable({ access, module }: Member | TypeDef): boolean {
  const isInternal = access === Access.Internal || access === Access.PrivateProtected;
  return access > Access.Private && (!isInternal || module === module.system.main);
}

/** `new`, where a member hides an inherited one. A static operator never does. */
export function hidingWord(member: Member | TypeDef, declaring: TypeDef): string {
  if (member instanceof Method && member.isStatic && isDeclaredOperator(member)) return '';
  if (declaring.isInterface) return declaring.type.allInterfaces.some((face) => hidesIn(member, face)) ? 'new ' : '';
  for (let base = declaring.baseType; base !== null; base = base.baseType) if (hidesIn(member, base)) return 'new ';
  return '';
}

function hidesIn(member: Member | TypeDef, base: Type): boolean {
  const candidates = base.def?.membersNamed(member.name);
  if (!candidates?.length) return false;
  return candidates.some((inherited) => {
    if (!isInheritable(inherited)) return false;
    if (member instanceof Method && inherited instanceof Method) return hasSameParameters(member, base.member(inherited));
    if (isIndexer(member) || isIndexer(inherited)) {
      if (!(member instanceof Property && inherited instanceof Property && member.accessor && inherited.accessor)) return false;
      const indexes = base.member(inherited.accessor).parameterTypes.slice(0, inherited.parameterTypes.length);
      return sameTypes(member.parameterTypes, indexes);
    }
    return arityOf(member) === arityOf(inherited) || (member instanceof Method && arityOf(inherited) === 0);
  });
}

function isIndexer(member: Member | TypeDef): boolean {
  return member instanceof Property && member.parameterTypes.length > 0;
}

function arityOf(member: Member | TypeDef): number {
  return member instanceof Method ? member.signature.genericArity : 'arity' in member ? member.arity : 0;
}

function hasSameParameters(method: Method, inherited: Method): boolean {
  if (method.signature.genericArity !== inherited.signature.genericArity || inherited.is(Known.Object, 'Finalize')) return false;
  return sameTypes(method.parameterTypes, inherited.instantiate(method.typeArguments).parameterTypes);
}

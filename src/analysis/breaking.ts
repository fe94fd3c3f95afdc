// The ways in which a change to what an assembly shows can break code that was written or built against it.

import { REQUIRED } from '../compiler/required-members.ts';
import { Access, GenericParamFlags } from '../metadata/flags.ts';
import { decimalConstantOf } from '../symbols/decimal-constants.ts';
import { documentationId } from '../symbols/doc-ids.ts';
import type { Entity } from '../symbols/entity.ts';
import { Field, type Member, Method, type Parameter, Property } from '../symbols/members.ts';
import type { Module } from '../symbols/module.ts';
import type { Type } from '../symbols/type.ts';
import { TypeCategory, TypeDef } from '../symbols/type-def.ts';
import { annotationChanges, canBeUnmanaged, conditionChanges, experimentChange, usageChanges } from './breaking-attributes.ts';
import { type Declared, kindOf, membersOf, shortTypeName } from './describe.ts';
import { forwardedTypes } from './diff-units.ts';
import { accessorsOf } from './member-usages.ts';
import { isVisible } from './outline.ts';

/** Whom a change concerns, among the code that uses what was changed. */
export enum Concern {
  /** Those whose built code no longer links, which following its references tells. */
  Link,
  /** All: their source no longer compiles. */
  Source,
  /** All: they link, and then misbehave. */
  Running,
  /** Those who spell their use in a certain way, which IL does not keep. */
  Spelling,
  Heirs,
  Writers,
}

export interface Break {
  readonly concern: Concern;
  readonly reason: string;
  /** The base class or interface that a type has lost. */
  readonly parent?: Type;
}

/** Plain text concerns linking. */
type Reason = Break | string | false;

const CONSTRAINT_FLAGS = GenericParamFlags.ReferenceType | GenericParamFlags.ValueType | GenericParamFlags.DefaultConstructor;
const PERMISSION_FLAGS = GenericParamFlags.Covariant | GenericParamFlags.Contravariant | GenericParamFlags.AllowByRefLike;

function concerning(concern: Concern, ...reasons: (string | false)[]): Reason[] {
  return reasons.map((reason) => reason !== false && { concern, reason });
}

/** Equal for the same type in two builds. */
export function typeKey(type: Type): string {
  if (type.parameter) return `${type.parameter.ofMethod}${type.parameter.index}`;
  if (type.def) return `${type.def.fullName}<${type.args.map(typeKey)}>`;
  return type.element === type ? `${type}` : `${typeKey(type.element)} ${type.kind} ${type.rank}`;
}

function missingFrom(types: readonly Type[], others: readonly Type[]): Type[] {
  const keys = new Set(others.map(typeKey));
  return types.filter((type) => !keys.has(typeKey(type)));
}

function basesOf({ type }: TypeDef): Type[] {
  const bases: Type[] = [];
  for (let base = type.baseType; base; base = base.baseType) bases.push(base);
  return bases;
}

function visibleParents(def: TypeDef): Type[] {
  return [...basesOf(def), ...def.type.allInterfaces].filter((parent) => parent.def !== null && isVisible(parent.def));
}

function isInheritable(def: TypeDef): boolean {
  return def.isInterface || (!def.isSealed && def.methodsNamed('.ctor').some(isVisible));
}

function isObsoleteAsError(symbol: Declared): boolean {
  // The compiler marks what older compilers must not use in the same way.
  if (symbol.hasAttribute('System.Runtime.CompilerServices.CompilerFeatureRequiredAttribute')) return false;
  return symbol.attribute('System.ObsoleteAttribute')?.args[1]?.value === true;
}

function typeChange(what: string, old: Type, fresh: Type): string | false {
  return typeKey(old) !== typeKey(fresh) && `${what} changed from ${shortTypeName(old)} to ${shortTypeName(fresh)}`;
}

export function constantOf(entity: Entity): unknown {
  return decimalConstantOf(entity) ?? entity.module.constantOf(entity.token);
}

function typeParameterChanges(old: readonly Type[], fresh: readonly Type[]): Reason[] {
  return fresh.flatMap(({ parameter }, i) => {
    const before = old[i]?.parameter;
    if (!before || !parameter) return [];
    const flags = (parameter.flags & ~before.flags & CONSTRAINT_FLAGS) | (before.flags & ~parameter.flags & PERMISSION_FLAGS);
    const isStricter = flags !== 0 || missingFrom(parameter.constraints, before.constraints).length > 0;
    return concerning(Concern.Spelling, isStricter && `${parameter.name} is more constrained`);
  });
}

function parameterChanges(old: Parameter, fresh: Parameter): Reason[] {
  return [
    ...concerning(Concern.Spelling, old.name !== fresh.name && `parameter ${old.name} was renamed to ${fresh.name}`),
    ...concerning(Concern.Source, old.refKind !== fresh.refKind && `parameter ${old.name} is passed in another way`),
    ...concerning(
      Concern.Spelling,
      old.isOptional && !fresh.isOptional && `parameter ${old.name} is no longer optional`,
      old.isOptional && fresh.isOptional && !Object.is(constantOf(old), constantOf(fresh)) && `the default of ${old.name} changed`,
      old.isParams && !fresh.isParams && `parameter ${old.name} is no longer params`,
      ...annotationChanges(old, fresh, `parameter ${old.name}`),
    ),
  ];
}

function methodChanges(old: Method, fresh: Method): Reason[] {
  const isOverridable = (method: Method): boolean => method.isVirtual && !method.isFinal;
  const isInit = (method: Method): boolean => method.hasModifier(-1, 'System.Runtime.CompilerServices.IsExternalInit');
  const parameters = old.association ? [] : old.parameters.slice(0, fresh.parameters.length);
  return [
    old.access === Access.Public && fresh.access !== Access.Public && 'it is no longer public',
    old.association === null && typeChange('its return type', old.returnType, fresh.returnType),
    ...concerning(
      Concern.Spelling,
      old.returnParameter.refKind !== fresh.returnParameter.refKind && old.returnType.isByRef && 'it returns another kind of reference',
      ...(old.association === null ? annotationChanges(old.returnParameter, fresh.returnParameter, 'its result') : []),
    ),
    ...concerning(
      Concern.Heirs,
      isInheritable(old.declaring) && isOverridable(old) && !isOverridable(fresh) && 'it can no longer be overridden',
    ),
    isInheritable(old.declaring) && !old.isAbstract && fresh.isAbstract && 'it became abstract',
    ...concerning(
      Concern.Spelling,
      old.isExtension && !fresh.isExtension && 'it is no longer an extension method',
      ...conditionChanges(old, fresh),
    ),
    isInit(old) !== isInit(fresh) && (isInit(fresh) ? 'set became init' : 'init became set'),
    ...typeParameterChanges(old.typeArguments, fresh.typeArguments),
    ...parameters.flatMap((parameter, i) => parameterChanges(parameter, fresh.parameters[i])),
  ];
}

function typeChanges(old: TypeDef, fresh: TypeDef): Reason[] {
  if (old.category !== fresh.category) return concerning(Concern.Spelling, `it changed from ${kindOf(old)} to ${kindOf(fresh)}`);
  const [oldInvoke, newInvoke] = [old.type.invokeMethod, fresh.type.invokeMethod];
  const gained = old.isInterface ? missingFrom(fresh.type.allInterfaces, old.type.allInterfaces) : [];
  const hasAbstractMembers = ({ def }: Type): boolean => def?.methods.some(({ isAbstract }) => isAbstract) === true;
  return [
    isInheritable(old) && fresh.isSealed && `it became ${fresh.isStatic ? 'static' : 'sealed'}`,
    old.category === TypeCategory.Class &&
      !old.isAbstract &&
      fresh.isAbstract &&
      old.methodsNamed('.ctor').some(isVisible) &&
      'it can no longer be created',
    ...concerning(
      Concern.Spelling,
      old.isByRefLike !== fresh.isByRefLike && (fresh.isByRefLike ? 'it became a ref struct' : 'it is no longer a ref struct'),
      old.isReadOnly && !fresh.isReadOnly && 'it is no longer readonly',
      canBeUnmanaged(old.type) && !canBeUnmanaged(fresh.type) && 'it is no longer unmanaged',
      ...usageChanges(old, fresh),
    ),
    ...concerning(Concern.Running, old.underlyingCode !== fresh.underlyingCode && 'its underlying type changed'),
    ...missingFrom(visibleParents(old), visibleParents(fresh)).map((parent) => ({
      concern: Concern.Spelling,
      reason: `it is no longer a ${shortTypeName(parent)}`,
      parent,
    })),
    ...gained.filter(hasAbstractMembers).map((face) => `its implementers must now implement ${shortTypeName(face)}`),
    ...typeParameterChanges(old.type.args, fresh.type.args),
    ...(oldInvoke && newInvoke
      ? [
          // Making a delegate names only its constructor, which stays the same.
          ...concerning(
            Concern.Running,
            signatureKey(oldInvoke) !== signatureKey(newInvoke) && 'its parameters changed',
            typeChange('its return type', oldInvoke.returnType, newInvoke.returnType),
          ),
          ...(signatureKey(oldInvoke) === signatureKey(newInvoke) ? methodChanges(oldInvoke, newInvoke) : []),
        ]
      : []),
  ];
}

function signatureKey({ parameterTypes }: Method): string {
  return parameterTypes.map(typeKey).join();
}

function memberChanges(old: Member, fresh: Member): Reason[] {
  const reasons: Reason[] = [
    ...concerning(
      old instanceof Field && fresh.isStatic ? Concern.Source : Concern.Link,
      old.isStatic !== fresh.isStatic && (fresh.isStatic ? 'it became static' : 'it is no longer static'),
    ),
    !old.hasAttribute(REQUIRED) && fresh.hasAttribute(REQUIRED) && 'it became required',
    !(old instanceof Method) && !(fresh instanceof Method) && typeChange('its type', old.type, fresh.type),
    ...concerning(Concern.Spelling, ...(old instanceof Method ? [] : annotationChanges(old, fresh, 'it'))),
  ];
  if (old instanceof Field && fresh instanceof Field) {
    reasons.push(
      old.isConst !== fresh.isConst && (fresh.isConst ? 'it became a constant' : 'it is no longer a constant'),
      old.isConst === fresh.isConst &&
        `${constantOf(old)}` !== `${constantOf(fresh)}` &&
        'its value changed, and built code keeps the old one',
      ...concerning(Concern.Writers, !old.isConst && !old.isReadOnly && fresh.isReadOnly && 'it became readonly'),
    );
  }
  const partner = (method: Method, among: Member): Method | undefined =>
    accessorsOf(among).find((other) => other.semantics === method.semantics && isVisible(other));
  for (const method of accessorsOf(old).filter(isVisible)) {
    const kept = partner(method, fresh);
    reasons.push(
      ...(kept ? methodChanges(method, kept) : [`its ${old instanceof Property && method === old.getter ? 'getter' : 'setter'} is gone`]),
    );
  }
  const isDemanded = (method: Method): boolean => method.isAbstract && isInheritable(old.declaring) && !partner(method, old);
  return [...reasons, accessorsOf(fresh).filter(isVisible).some(isDemanded) && 'it has a new accessor that must be implemented'];
}

/** What callers find in its place: a member of a base class, which may be the one that it overrode. */
function isStillInherited(old: Member, home: TypeDef): boolean {
  const ownPart = (member: Member): string => documentationId(member).slice(documentationId(member.declaring).length);
  const isStandIn = (member: Member): boolean =>
    member.name === old.name &&
    kindOf(member) === kindOf(old) &&
    isVisible(member) &&
    ownPart(member) === ownPart(old) &&
    !memberChanges(old, member).some(Boolean);
  const overrides = accessorsOf(old).some((method) => method.isOverride && method.overridden?.isAbstract !== true);
  return (
    overrides || (old.name !== '.ctor' && !(old instanceof Field) && basesOf(home).some(({ def }) => def && membersOf(def).some(isStandIn)))
  );
}

function breaksAmong(reasons: readonly Reason[]): Break[] {
  return reasons.flatMap((reason) => (typeof reason === 'string' ? { concern: Concern.Link, reason } : reason || []));
}

function reasonsOf(reasons: readonly Reason[]): string[] {
  return [...new Set(breaksAmong(reasons).map(({ reason }) => reason))];
}

/** Between two versions of one type or member. */
export function breaksOf(old: Declared, fresh: Declared): Break[] {
  const own = old instanceof TypeDef ? typeChanges(old, fresh as TypeDef) : memberChanges(old, fresh as Member);
  return breaksAmong([
    old.access === Access.Public && fresh.access !== Access.Public && 'it is no longer public',
    ...concerning(
      Concern.Source,
      !isObsoleteAsError(old) && isObsoleteAsError(fresh) && 'using it is now an error',
      experimentChange(old, fresh),
    ),
    ...own,
  ]);
}

export function breakingByChange(old: Declared, fresh: Declared): string[] {
  return reasonsOf(breaksOf(old, fresh));
}

/** `home` is the new version of the type that declared it. */
export function breakingByRemoval(old: Declared, home: TypeDef | null, module: Module): string[] {
  const isKept =
    old instanceof TypeDef ? !old.declaring && forwardedTypes(module).includes(old.fullName) : home !== null && isStillInherited(old, home);
  return isKept ? [] : ['it is gone, or no longer visible'];
}

/** `home` is the old version of the type that declares it. */
export function breakingByAddition(fresh: Declared, home: TypeDef | null): string[] {
  if (fresh instanceof TypeDef || home === null) return [];
  return reasonsOf([
    isInheritable(home) && accessorsOf(fresh).some(({ isAbstract }) => isAbstract) && 'it must be implemented',
    fresh.hasAttribute(REQUIRED) && 'it must be set',
  ]);
}

export function breakingByForwarders(old: Module, fresh: Module): string[] {
  const kept = new Set([...forwardedTypes(fresh), ...fresh.allTypes.filter(isVisible).flatMap((def) => [def.fullName, def.metadataName])]);
  const lost = forwardedTypes(old).flatMap((name) => (kept.has(name) ? [] : `${name} is no longer forwarded`));
  return reasonsOf([...lost, experimentChange(old.assembly, fresh.assembly)]);
}

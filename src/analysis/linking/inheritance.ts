// What stops a type from loading once its base class or an interface has changed.

import { Access, TypeFlags } from '../../metadata/flags.ts';
import { Col } from '../../metadata/schema.ts';
import { Known } from '../../symbols/known.ts';
import type { Method } from '../../symbols/members.ts';
import { NO_TYPES, type Type } from '../../symbols/type.ts';
import type { TypeDef } from '../../symbols/type-def.ts';
import { kindOf } from '../describe.ts';
import { hasMissingBase } from './access.ts';
import { type Fault, findingOn, spotOf } from './faults.ts';
import { isSameShape, shapeOf } from './signatures.ts';

const ROOTS = [Known.Object, Known.ValueType, Known.Enum, Known.Delegate, Known.MulticastDelegate];

export interface InheritanceFault extends Fault {
  /** The base class or interface that it is about. */
  readonly parent: TypeDef;
}

/** The type and its base classes, nearest first. */
export function chainOf(type: Type | null): Type[] {
  const chain: Type[] = [];
  for (let base = type; base?.def; base = base.baseType) chain.push(base);
  return chain;
}

/** The virtual method of a type that has the name and signature of `slot`. */
function namesakeIn(type: Type, slot: Method): Method | undefined {
  const fits = (method: Method): boolean =>
    method.isVirtual && method.parameterCount === slot.parameterCount && isSameShape(shapeOf(type.member(method)), shapeOf(slot));
  return type.def?.methodsNamed(slot.name).find(fits);
}

/** The slots that these types fill by naming them. An interface may also name one to make it abstract again. */
function namedSlots(types: readonly Type[]): Set<Method> {
  const slots = new Set<Method>();
  for (const { def, args } of types) {
    if (def === null || def.isMissing) continue;
    const { module } = def;
    for (const row of module.metadata.rowsWhere(Col.MethodImplClass, def.token)) {
      const methodIn = (column: Col): Method => module.method(module.metadata.token(column, row), args, NO_TYPES);
      if (!def.isInterface || !methodIn(Col.MethodImplBody).isAbstract) slots.add(methodIn(Col.MethodImplDeclaration));
    }
  }
  return slots;
}

function abstractMethodsOf(type: Type): Method[] {
  const own = type.def?.methods.filter((method) => method.isAbstract && !(type.isInterface && method.isFinal)) ?? [];
  return own.map((method) => type.member(method));
}

/** What a base class that can be created leaves undone is that class's fault, so the search stops there. */
function unimplementedBy(def: TypeDef): Method[] {
  const chain = chainOf(def.type);
  const complete = chain.find((type, i) => i > 0 && !type.def?.isAbstract);
  const faces = def.type.allInterfaces.filter((face) => !complete?.allInterfaces.includes(face));
  const inherited = chain.slice(1, complete && chain.indexOf(complete)).flatMap(abstractMethodsOf);
  const demanded = faces.flatMap(abstractMethodsOf);
  const overrides = (slot: Method): boolean =>
    chain
      .slice(0, chain.indexOf(slot.owner))
      .map((type) => namesakeIn(type, slot))
      .findLast(Boolean)?.isOverride === true;
  const implementsIt = (slot: Method): boolean => chain.some((type) => namesakeIn(type, slot)?.access === Access.Public);
  const open = [...inherited.filter((slot) => !overrides(slot)), ...demanded.filter((slot) => !implementsIt(slot))];
  const named = open.length === 0 ? null : namedSlots([...chain, ...def.type.allInterfaces]);
  return open.filter((slot) => !named?.has(slot));
}

/** The method that the runtime takes an override to override. */
export function slotOf(method: Method): Method | undefined {
  for (const base of chainOf(method.owner.baseType)) {
    const found = namesakeIn(base, method);
    if (found) return found;
  }
  return undefined;
}

function overrideFaults(method: Method): InheritanceFault[] {
  const slot = method.isOverride ? slotOf(method) : undefined;
  if (slot === undefined || slot.module === method.module) return [];
  const isNarrower = slot.access === Access.Public && method.access !== Access.Public;
  if (!slot.isFinal && !isNarrower) return [];
  const reason = slot.isFinal ? 'it is sealed, and cannot be overridden' : 'it is public, and its override is not';
  return [{ finding: findingOn(slot, 'incompatible', reason), spot: spotOf(method), parent: slot.declaring }];
}

export function inheritanceFaults(def: TypeDef): InheritanceFault[] {
  const faults: InheritanceFault[] = [];
  const refuse = (parent: TypeDef, reason: string): number =>
    faults.push({ finding: findingOn(parent, 'incompatible', reason), spot: spotOf(def), parent });
  const base = def.baseType?.def;
  if (base?.isInterface) refuse(base, 'it is an interface, and is used as a base class');
  else if (base?.isSealed) refuse(base, `it is ${base.isStatic ? 'static' : 'sealed'}, and cannot be derived from`);
  for (const { def: face } of def.interfaces)
    if (face && !face.isMissing && !face.isInterface) refuse(face, `it is a ${kindOf(face)}, and is used as an interface`);
  if (def.isInterface || hasMissingBase(def)) return faults;

  for (const slot of def.isAbstract || def.flags & TypeFlags.Import ? [] : unimplementedBy(def)) {
    const finding = findingOn(slot.definition, 'unimplemented', 'it is abstract, and is not implemented');
    faults.push({ finding, spot: spotOf(def), parent: slot.declaring });
  }
  // Only another assembly can have sealed what a type overrides, and `object` and its kin do not change.
  const hasForeignBase = chainOf(def.baseType).some((base) => base.def?.module !== def.module && !ROOTS.includes(base.known));
  return hasForeignBase ? [...faults, ...def.methods.flatMap(overrideFaults)] : faults;
}

// The uses of methods, fields, properties and events. The tokens that mean them are found first, and then the IL is scanned for those.

import { Semantics } from '../metadata/flags.ts';
import { InstructionReader } from '../metadata/method-body.ts';
import { Opcode, OperandKind } from '../metadata/opcodes.ts';
import { Col, Table } from '../metadata/schema.ts';
import { Attribute } from '../symbols/attributes.ts';
import { Field, type Member, Method, Property } from '../symbols/members.ts';
import type { Module } from '../symbols/module.ts';
import { NO_TYPES, sameTypes, type Type } from '../symbols/type.ts';
import type { TypeDef } from '../symbols/type-def.ts';
import type { UsageKind } from './answers.ts';
import { isGeneratedType, ownerOfStorage } from './authors.ts';
import { forEachBody, forEachRow, TO_TOKEN } from './scanning.ts';
import type { UsageList } from './usage-list.ts';

/** A method or field by which IL reaches a target. */
interface Part {
  readonly member: Method | Field;
  readonly target: Member;
}

/** A damaged file can make methods override each other. */
const MAX_CHAIN = 100;
const ACCESSOR_USES: Readonly<Partial<Record<Semantics, UsageKind>>> = {
  [Semantics.Getter]: 'read',
  [Semantics.Setter]: 'write',
  [Semantics.Adder]: 'subscribe',
  [Semantics.Remover]: 'unsubscribe',
};
const OPCODE_USES: Readonly<Partial<Record<Opcode, UsageKind>>> = {
  [Opcode.Newobj]: 'new',
  [Opcode.Ldftn]: 'delegate',
  [Opcode.Ldvirtftn]: 'delegate',
  [Opcode.Ldfld]: 'read',
  [Opcode.Ldsfld]: 'read',
  [Opcode.Stfld]: 'write',
  [Opcode.Stsfld]: 'write',
  [Opcode.Ldflda]: 'address',
  [Opcode.Ldsflda]: 'address',
};

export function accessorsOf(member: Member): Method[] {
  if (member instanceof Method || member instanceof Field) return member instanceof Method ? [member] : [];
  return (member instanceof Property ? [member.getter, member.setter] : [member.adder, member.remover]).filter((method) => method !== null);
}

function partsOf(target: Member): Part[] {
  const fields = target.declaring.fields.filter((field) => field.name.includes(target.name) && ownerOfStorage(field) === target);
  return [...accessorsOf(target), ...(target instanceof Field ? [target] : fields)].map((member) => ({ member, target }));
}

/** An expression tree names a member by `ldtoken`, where its lambda's own code would have used it. */
function usageKindOf(opcode: Opcode, { member }: Part): UsageKind {
  if (member instanceof Field) return OPCODE_USES[opcode] ?? 'read';
  if (opcode === Opcode.Ldtoken && member.isConstructor) return 'new';
  return OPCODE_USES[opcode] ?? ACCESSOR_USES[member.semantics] ?? 'call';
}

function tokensOf(list: UsageList, parts: readonly Part[]): Map<number, Part> {
  const { module } = list;
  const md = module.metadata;
  const tokens = new Map<number, Part>();
  for (const part of parts) if (part.member.module === module && !part.member.isMissing) tokens.set(part.member.token, part);
  const names = new Set(parts.map(({ member }) => member.name));
  forEachRow(module, Table.MemberRef, (row, token) => {
    if (!names.has(md.string(Col.MemberRefName, row))) return;
    const { definition } = module.member(token, NO_TYPES, NO_TYPES);
    const part = parts.find(({ member }) => list.isSame(definition, member));
    if (part) tokens.set(token, part);
  });
  if (tokens.size === 0) return tokens;
  forEachRow(module, Table.MethodSpec, (row, token) => {
    const part = tokens.get(md.token(Col.MethodSpecMethod, row));
    if (part) tokens.set(token, part);
  });
  return tokens;
}

/** The method that a call through `slot` runs on an instance of `type`, where `slot` is an interface's. */
export function implementationOf(type: Type, slot: Method): Method | null {
  for (let base: Type | null = type; base?.def; base = base.baseType) {
    const owner = base;
    const explicit = base.def.methods.find((method) => method.name !== slot.name && owner.member(method).explicitOverrides.includes(slot));
    const fits = (method: Method): boolean =>
      (method.isVirtual || method.isStatic) &&
      method.isStatic === slot.isStatic &&
      method.typeArguments.length === slot.typeArguments.length &&
      sameTypes(owner.member(method).instantiate(slot.typeArguments).parameterTypes, slot.parameterTypes);
    const found = explicit ?? (owner.isInterface ? undefined : base.def.methodsNamed(slot.name).find(fits));
    if (found) return found;
  }
  return null;
}

/** The base classes' methods that one overrides, nearest first. */
function overriddenBy(method: Method): Method[] {
  const chain: Method[] = [];
  for (let base: Method | undefined = method; base && chain.length < MAX_CHAIN; ) {
    base = base.overridden?.definition ?? base.explicitOverrides.find(({ owner }) => !owner.isInterface)?.definition;
    if (base) chain.push(base);
  }
  return chain;
}

/** The methods of base classes and interfaces through which a call may reach this one. */
export function slotsOf(method: Method): Method[] {
  if (!method.isVirtual && !method.isStatic) return [];
  const faces = method.owner.allInterfaces.flatMap((face) => face.def?.methodsNamed(method.name).map((slot) => face.member(slot)) ?? []);
  const implemented = [...faces.filter((slot) => implementationOf(method.owner, slot) === method), ...method.explicitOverrides];
  return [...new Set([...overriddenBy(method), ...implemented.map(({ definition }) => definition)])];
}

function findInCode(list: UsageList, parts: readonly Part[], tokens: ReadonlyMap<number, Part>): void {
  const { module } = list;
  // A struct's override is called through its base, with the struct named in a prefix.
  const constrained = parts.flatMap(({ member, target }) =>
    member instanceof Method && member.declaring.isValueType ? slotsOf(member).map((slot) => ({ member: slot, target })) : [],
  );
  const slots = constrained.length === 0 ? new Map<number, Part>() : tokensOf(list, constrained);
  if (tokens.size + slots.size === 0) return;
  forEachBody(module, ({ code }, method) => {
    let receiver = 0;
    for (const il = new InstructionReader(code); il.seek(TO_TOKEN); ) {
      if (il.kind === OperandKind.Method || il.kind === OperandKind.Field || il.kind === OperandKind.Token) {
        const slot = receiver === 0 ? undefined : slots.get(il.operand);
        const part = slot && list.isSame(module.rawType(receiver).def, slot.target.declaring) ? slot : tokens.get(il.operand);
        if (part && !isOwnStorage(module, part, method)) list.add(usageKindOf(il.opcode, part), part.target, method, il.offset);
      }
      receiver = il.opcode === Opcode.Constrained ? il.operand : 0;
    }
  });
}

/** What an accessor does to its own backing field is no use of the property. */
function isOwnStorage(module: Module, { member, target }: Part, method: number): boolean {
  return member instanceof Field && target.module === module && accessorsOf(target).some(({ token }) => token === method);
}

function findInAttributes(list: UsageList, targets: readonly Member[], tokens: ReadonlyMap<number, Part>): void {
  const { module } = list;
  const md = module.metadata;
  const settable = targets.filter((target) => !(target instanceof Method) && isAttributeClass(target.declaring));
  if (settable.length === 0 && !targets.some(({ name }) => name === '.ctor')) return;
  const isInstanceOf = (type: Type | null, def: TypeDef): boolean =>
    type !== null && (list.isSame(type.def, def) || isInstanceOf(type.baseType, def));
  forEachRow(module, Table.CustomAttribute, (row) => {
    const holder = md.token(Col.CustomAttributeParent, row);
    const part = tokens.get(md.token(Col.CustomAttributeType, row));
    if (part) list.add('attribute', part.target, holder);
    for (const target of settable) {
      const attribute = new Attribute(module, row);
      if (isInstanceOf(attribute.ctor.owner, target.declaring) && attribute.named.some(({ name }) => name === target.name))
        list.add('attribute', target, holder);
    }
  });
}

function isAttributeClass(def: TypeDef): boolean {
  const base = def.baseType?.def;
  return def.name.endsWith('Attribute') || (base != null && isAttributeClass(base));
}

function findHeirs(list: UsageList, { member, target }: Part): void {
  if (!(member instanceof Method) || (!member.isVirtual && !member.isMissing) || member.isFinal || member.isConstructor) return;
  const { module } = list;
  const add = (usage: UsageKind, method: Method): void => {
    if (method.module === module) list.add(usage, target, (target === member ? method : (method.association ?? method)).token);
  };
  forEachRow(module, Table.TypeDef, (row) => {
    const def = module.typeDef(row);
    if (isGeneratedType(def)) return;
    if (member.declaring.isInterface) {
      for (const face of def.type.allInterfaces) {
        const slot = list.isSame(face.def, member.declaring) && face.def?.methodsNamed(member.name).find((own) => list.isSame(own, member));
        const found = slot && implementationOf(def.type, face.member(slot));
        if (found) add('implementation', found);
      }
    } else {
      let base = def.baseType;
      while (base && !list.isSame(base.def, member.declaring)) base = base.baseType;
      for (const method of base ? def.methods : []) {
        if (method.name.endsWith(member.name) && overriddenBy(method).some((other) => list.isSame(other, member))) add('override', method);
      }
    }
  });
}

export function findMemberUsages(list: UsageList, targets: readonly Member[]): void {
  const parts = targets.flatMap(partsOf);
  const tokens = tokensOf(list, parts);
  findInCode(list, parts, tokens);
  findInAttributes(list, targets, tokens);
  for (const part of parts) findHeirs(list, part);
}

// Leads from what a compiler generated back to the declaration that the author wrote.

import { extensionMembersOf, isExtensionGrouping } from '../compiler/extension-blocks.ts';
import { backedPropertyName, ownerInName, TOP_LEVEL_MAIN } from '../compiler/names/members.ts';
import { hasGeneratedName } from '../compiler/names/types.ts';
import { BadImageError } from '../metadata/blob.ts';
import { InstructionReader } from '../metadata/method-body.ts';
import { OperandKind } from '../metadata/opcodes.ts';
import { Col, rowOf, Table, tableOf } from '../metadata/schema.ts';
import { Field, type Member, Method } from '../symbols/members.ts';
import type { Module } from '../symbols/module.ts';
import { NO_TYPES, Type } from '../symbols/type.ts';
import { TypeDef } from '../symbols/type-def.ts';
import { type Declared, typeOf } from './describe.ts';
import { TO_TOKEN } from './scanning.ts';

const GENERATED_METHOD = /^(?:<.*>[bgm]__|_Lambda\$__)/;
/** F# names a closure after its variable and line. */
const FSHARP_CLOSURE = /@\d/;
const generatedTypes = new WeakMap<TypeDef, boolean>();
const claims = new WeakMap<TypeDef, Map<Method, Method>>();

export function isGeneratedType(def: TypeDef): boolean {
  let isGenerated = generatedTypes.get(def);
  if (isGenerated === undefined) {
    const { declaring } = def;
    isGenerated =
      rowOf(def.token) !== 1 &&
      (hasGeneratedName(def) || FSHARP_CLOSURE.test(def.name) || (declaring !== null && isGeneratedType(declaring)));
    generatedTypes.set(def, isGenerated);
  }
  return isGenerated;
}

function isGeneratedMethod(method: Method): boolean {
  return GENERATED_METHOD.test(method.name) || isGeneratedType(method.declaring);
}

/** The method that holds the code of an async method or iterator. */
export function moveNextOf(method: Method): Method | null {
  const machine = method.definition.attributes.find(({ typeName }) => typeName.endsWith('StateMachineAttribute'))?.args[0]?.value;
  return (machine instanceof Type && machine.def?.methodsNamed('MoveNext')[0]) || null;
}

/** The property or event that a field stores. */
export function ownerOfStorage(field: Field): Member | null {
  const { properties, events } = field.declaring;
  const stored = backedPropertyName(field.name);
  return (stored ? properties.find(({ name }) => name === stored) : events.find(({ name }) => name === field.name)) ?? null;
}

/** The member behind a token if the module itself may declare it. This loads no reference for the others. */
function ownMember(module: Module, token: number): Method | Field | null {
  const md = module.metadata;
  const plain = tableOf(token) === Table.MethodSpec ? md.token(Col.MethodSpecMethod, rowOf(token)) : token;
  if (tableOf(plain) === Table.MemberRef) {
    const parent = md.token(Col.MemberRefClass, rowOf(plain));
    if (tableOf(parent) === Table.TypeRef) return null;
    if (tableOf(parent) === Table.TypeSpec) {
      // An instance is two bytes and then its definition, whose low bits are 0 for a TypeDef.
      const signature = md.blob(Col.TypeSpecSignature, rowOf(parent));
      if (signature.remaining < 3) return null;
      signature.skip(2);
      if ((signature.compressed() & 3) !== 0) return null;
    }
  }
  const { definition } = module.member(plain, NO_TYPES, NO_TYPES);
  return definition.module === module ? definition : null;
}

/** The generated methods that a body names, and those that the runtime calls on a generated type that it touches. */
function reachedFrom(method: Method): Method[] {
  const reached = new Set<Method>();
  const touched = new Set<TypeDef>();
  try {
    for (const il = new InstructionReader(method.hasBody ? method.readBody().code : new Uint8Array()); il.seek(TO_TOKEN); ) {
      const member = il.kind === OperandKind.Method || il.kind === OperandKind.Field ? ownMember(method.module, il.operand) : null;
      if (member === null || member.declaring.outermost !== method.declaring.outermost) continue;
      if (member instanceof Method && isGeneratedMethod(member)) reached.add(member);
      if (isGeneratedType(member.declaring)) touched.add(member.declaring);
    }
  } catch (error) {
    if (!(error instanceof BadImageError)) throw error;
  }
  return [...reached, ...[...touched].flatMap((def) => def.methods.filter(({ isVirtual }) => isVirtual))];
}

/** Who wrote each generated method within a type. A name would not tell overloads apart, so the code is followed. */
function claimsIn(def: TypeDef): Map<Method, Method> {
  let authors = claims.get(def);
  if (authors) return authors;
  authors = new Map();
  for (const author of def.methods.filter((method) => !isGeneratedMethod(method))) {
    const pending = [author];
    for (const method of pending) {
      for (const next of reachedFrom(method)) {
        if (authors.has(next)) continue;
        authors.set(next, author);
        pending.push(next);
      }
    }
  }
  claims.set(def, authors);
  return authors;
}

/** An extension block's member is a copy without code. Callers call a static method of the enclosing class, which this gives. */
export function implementedBy(symbol: Declared): Declared {
  const home = symbol.declaring && isExtensionGrouping(symbol.declaring) ? symbol.declaring.declaring : null;
  const members = home ? [...extensionMembersOf(home).values()] : [];
  return members.find(({ declared }) => declared === symbol || declared.property === symbol)?.implementation ?? symbol;
}

/** Null for what stands for nothing that was written, such as an anonymous type or a closure's field. */
export function authorOf(symbol: Declared): Declared | null {
  if (!(symbol instanceof Method)) {
    if (isGeneratedType(typeOf(symbol))) return null;
    if (!(symbol instanceof Field)) return symbol;
    return ownerOfStorage(symbol) ?? (hasGeneratedName(symbol) ? null : symbol);
  }
  if (!isGeneratedMethod(symbol)) return symbol;
  let home: TypeDef | null = symbol.declaring;
  while (home !== null && isGeneratedType(home)) home = home.declaring;
  if (home === null) return null;
  const claimed = claimsIn(home).get(symbol);
  if (claimed) return claimed;
  // A local function that nothing calls.
  const name = symbol.name.includes(TOP_LEVEL_MAIN)
    ? TOP_LEVEL_MAIN
    : ownerInName(hasGeneratedName(symbol) ? symbol.name : symbol.declaring.name);
  return home.methodsNamed(name ?? '')[0] ?? (GENERATED_METHOD.test(symbol.name) ? home : null);
}

/** Whether it is there because the author wrote it, and not as a part or product of something else. */
export function isWritten(symbol: Declared): boolean {
  if (symbol instanceof TypeDef) return !isGeneratedType(symbol);
  return symbol instanceof Method ? !isGeneratedMethod(symbol) : authorOf(symbol) === symbol;
}

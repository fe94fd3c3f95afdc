// What a diff compares: each type's header and each member as C# declares it, with its fingerprints.

import { TOP_LEVEL_MAIN } from '../emit/declarations/generated.ts';
import { TypeFlags } from '../metadata/flags.ts';
import { Col, Table } from '../metadata/schema.ts';
import { documentationId } from '../symbols/doc-ids.ts';
import type { Entity } from '../symbols/entity.ts';
import { Field, Method, Property } from '../symbols/members.ts';
import type { Module } from '../symbols/module.ts';
import { TypeDef } from '../symbols/type-def.ts';
import { isWritten, ownerOfStorage } from './authors.ts';
import { declarationFingerprints } from './declaration-fingerprints.ts';
import { type Declared, membersOf } from './describe.ts';
import { isAuthored, methodFingerprints } from './fingerprints.ts';
import { accessorsOf } from './member-usages.ts';
import { isVisible } from './outline.ts';
import { withoutFileHash } from './stable-names.ts';

export const ASSEMBLY_ID = 'assembly';

export interface DiffUnit {
  /** Several share an id only as `file` types of one name, or as overloads that C# cannot write. None stands for the assembly. */
  readonly symbols: Declared[];
  readonly declarations: string[];
  readonly bodies: string[];
  /** Where `?` stands on reference types. It may differ when the text does not. */
  annotations: string;
}

export type DiffUnits = ReadonlyMap<string, DiffUnit>;

const NULLABLE = 'System.Runtime.CompilerServices.NullableAttribute';
const NULLABLE_CONTEXT = 'System.Runtime.CompilerServices.NullableContextAttribute';
const ANNOTATED = 2;

export function unitId(symbol: Declared): string {
  return withoutFileHash(documentationId(symbol).replace(/\{(\w*)\}(?=F[0-9A-F]{32})/g, '<$1>'));
}

/** An accessor or backing field is part of its property or event, and a delegate's methods are the delegate. */
function unitOf(symbol: Declared): Declared {
  if (symbol instanceof TypeDef) return symbol;
  if (symbol.declaring.isDelegate || (symbol.declaring.isEnum && !symbol.isStatic)) return symbol.declaring;
  return (symbol instanceof Method ? symbol.association : symbol instanceof Field ? ownerOfStorage(symbol) : null) ?? symbol;
}

/** What a record is given follows from what it declares. Only `Deconstruct` has a signature that can change. */
function isSynthesized(symbol: Declared, api: boolean): boolean {
  if (symbol.name === TOP_LEVEL_MAIN || (api && symbol.name === 'Deconstruct')) return false;
  if (symbol instanceof Property) return symbol.name === 'EqualityContract' && symbol.getter?.isCompilerGenerated === true;
  return symbol instanceof Method && (symbol.name[0] === '<' || (symbol.isCompilerGenerated && !symbol.isStaticConstructor));
}

function annotationsOf(symbol: Declared): string {
  const flagsOf = (entity: Entity, attribute: string): number[] | undefined => {
    const row = entity.attribute(attribute)?.row;
    return row === undefined ? undefined : [...entity.module.metadata.blobBytes(Col.CustomAttributeValue, row).subarray(2, -2)];
  };
  const contextOf = (inner: Declared | null): number[] => (inner ? (flagsOf(inner, NULLABLE_CONTEXT) ?? contextOf(inner.declaring)) : []);
  const generics = symbol instanceof Method ? symbol.typeArguments : symbol instanceof TypeDef ? symbol.type.args : [];
  const own = symbol instanceof Method ? [symbol.returnParameter, ...symbol.parameters] : [symbol];
  return [...own, ...generics.flatMap(({ parameter }) => parameter ?? [])]
    .map((entity) => flagsOf(entity, NULLABLE) ?? contextOf(symbol))
    .map((flags) => (flags.includes(ANNOTATED) ? flags.join('') : ''))
    .join();
}

/**
 * Every struct is laid out in the order of its fields. That is a change only where something suggests that it was meant:
 * a stated size or packing, a class that asks for it, or calls to native code.
 */
function typeDeclaration(def: TypeDef, text: string): string {
  const md = def.module.metadata;
  const lines = text.replace(/ ?beforefieldinit/, '').split('\n');
  const isSequential = (def.flags & TypeFlags.LayoutMask) === TypeFlags.SequentialLayout;
  if (!isSequential) return lines.sort().join('\n');
  const isMeant = !def.isValueType || md.rowWhere(Col.ClassLayoutParent, def.token) > 0 || md.rowCount(Table.ImplMap) > 0;
  return lines.filter((line) => isMeant || !line.startsWith('field ')).join('\n');
}

export function forwardedTypes({ metadata: md }: Module): string[] {
  return Array.from({ length: md.rowCount(Table.ExportedType) }, (_, i) =>
    [md.string(Col.ExportedTypeNamespace, i + 1), md.string(Col.ExportedTypeName, i + 1)].filter(Boolean).join('.'),
  ).sort();
}

/** By id. With `api`, only the visible ones, and without their bodies. */
export function diffUnits(module: Module, api: boolean): DiffUnits {
  const fresh = (): DiffUnit => ({ symbols: [], declarations: [], bodies: [], annotations: '' });
  const assembly = fresh();
  const units = new Map([[ASSEMBLY_ID, assembly]]);
  const homes = new Map<Declared, DiffUnit>();
  for (const def of module.allTypes.filter(isAuthored)) {
    for (const symbol of [def, ...membersOf(def)]) {
      if (unitOf(symbol) !== symbol || !isWritten(symbol) || isSynthesized(symbol, api) || (api && !isVisible(symbol))) continue;
      const id = unitId(symbol);
      const unit = units.get(id) ?? fresh();
      units.set(id, unit);
      homes.set(symbol, unit);
      unit.symbols.push(symbol);
      const parts = symbol instanceof TypeDef ? (symbol.isDelegate ? symbol.methodsNamed('Invoke') : []) : accessorsOf(symbol);
      unit.annotations += [...new Set([symbol, ...parts])].map(annotationsOf).join(';');
      if (symbol.name === '.cctor') unit.annotations += def.flags & TypeFlags.BeforeFieldInit;
    }
  }
  assembly.declarations.push(...forwardedTypes(module).map((name) => `forwards ${name}\n`));
  for (const [name, { symbol, text }] of declarationFingerprints(module)) {
    if (symbol === null) {
      if (!api) assembly.declarations.push(text);
      continue;
    }
    // Indexers share a fingerprint.
    const owners =
      symbol instanceof Property ? symbol.declaring.properties.filter((other) => other.name === symbol.name) : [unitOf(symbol)];
    const entry = `${name}\n${symbol instanceof TypeDef ? typeDeclaration(symbol, text).trim() : text.trim()}\n`;
    for (const owner of owners) homes.get(owner)?.declarations.push(entry);
  }
  for (const [name, { symbol, text }] of api ? [] : methodFingerprints(module))
    if (symbol) homes.get(unitOf(symbol))?.bodies.push(`${name}\n${text}`);
  for (const { declarations, bodies } of units.values()) for (const texts of [declarations, bodies]) texts.sort();
  return units;
}

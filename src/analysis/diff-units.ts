// What a diff compares: each type's header and each member as C# declares it, with its fingerprints.

import { isBracketed } from '../compiler/names/members.ts';
import { Col, Table } from '../metadata/schema.ts';
import { documentationId } from '../symbols/doc-ids.ts';
import type { Entity } from '../symbols/entity.ts';
import { Field, Method, Property } from '../symbols/members.ts';
import type { Module } from '../symbols/module.ts';
import { TypeDef } from '../symbols/type-def.ts';
import { isWritten, ownerOfStorage } from './authors.ts';
import { canBeUnmanaged, experimentOf } from './breaking-attributes.ts';
import { type Declared, membersOf } from './describe.ts';
import type { Fingerprinter } from './fingerprints.ts';
import { forwarderLines } from './manifests.ts';
import { accessorsOf } from './member-usages.ts';
import { isVisible } from './outline.ts';
import { isAuthored, withoutFileHash } from './stable-names.ts';

export const ASSEMBLY_ID = 'assembly';

export interface DiffUnit {
  /** Several share an id only as `file` types of one name, or as overloads that C# cannot write. None stands for the assembly. */
  readonly symbols: Declared[];
  readonly declarations: string[];
  /** The names of its methods among the fingerprints. */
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
function isSynthesized(symbol: Declared): boolean {
  if (symbol instanceof Property) return symbol.name === 'EqualityContract' && symbol.getter?.isCompilerGenerated === true;
  return symbol instanceof Method && symbol.name !== 'Deconstruct' && (isBracketed(symbol.name) || symbol.isCompilerGenerated);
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

export function forwardedTypes({ metadata: md }: Module): string[] {
  return Array.from({ length: md.rowCount(Table.ExportedType) }, (_, i) =>
    [md.string(Col.ExportedTypeNamespace, i + 1), md.string(Col.ExportedTypeName, i + 1)].filter(Boolean).join('.'),
  ).sort();
}

/** By id. With `api`, only the visible ones, and without their bodies. */
export function diffUnits({ module, declarations, methods }: Fingerprinter, api: boolean): DiffUnits {
  const fresh = (): DiffUnit => ({ symbols: [], declarations: [], bodies: [], annotations: '' });
  const assembly = fresh();
  const units = new Map([[ASSEMBLY_ID, assembly]]);
  const homes = new Map<Declared, DiffUnit>();
  for (const def of module.allTypes.filter(isAuthored)) {
    for (const symbol of [def, ...membersOf(def)]) {
      if (unitOf(symbol) !== symbol || !isWritten(symbol) || (api && (isSynthesized(symbol) || !isVisible(symbol)))) continue;
      const id = unitId(symbol);
      const unit = units.get(id) ?? fresh();
      units.set(id, unit);
      homes.set(symbol, unit);
      unit.symbols.push(symbol);
      const parts = symbol instanceof TypeDef ? (symbol.isDelegate ? symbol.methodsNamed('Invoke') : []) : accessorsOf(symbol);
      unit.annotations += [...new Set([symbol, ...parts])].map(annotationsOf).join(';');
      // Its private fields, and the structs that it holds, decide this.
      if (api && symbol === def && def.isValueType) unit.annotations += canBeUnmanaged(def.type);
    }
  }
  // What C# has no declaration for goes with the nearest type that it has one for.
  const homeOf = (symbol: Declared | null): DiffUnit | undefined =>
    symbol === null ? assembly : (homes.get(unitOf(symbol)) ?? (api ? undefined : homeOf(symbol.declaring)));
  if (api) assembly.annotations += experimentOf(module.assembly);
  assembly.declarations.push(...forwarderLines(module).map((line) => `${line}\n`));
  for (const [name, { symbol, text }] of declarations) {
    if (symbol === null && api) continue;
    // Indexers share a fingerprint.
    const owners = symbol instanceof Property ? symbol.declaring.properties.filter((other) => other.name === symbol.name) : [symbol];
    const entry = `${name}\n${text}`;
    for (const owner of owners) homeOf(owner)?.declarations.push(entry);
  }
  for (const [name, { symbol }] of methods) homeOf(symbol)?.bodies.push(name);
  for (const unit of units.values()) for (const texts of [unit.declarations, unit.bodies]) texts.sort();
  return units;
}

// Finds an assembly's types and members by name. It holds only tokens, so every type system that uses the file shares it.

import { TypeFlags } from './flags.ts';
import type { Metadata } from './metadata.ts';
import { Col, makeToken, rowOf, Table, tableOf } from './schema.ts';
import { TokenMap } from './token-map.ts';

const ARITY_SUFFIX = /`(\d{1,3})$/;

/** What a type declares under one name. */
export interface Namesakes {
  /** Counts the type's names from 0. */
  readonly number: number;
  readonly tokens: number[];
}

/** The match has the number of type parameters, as the end of ``List`1`` gives it. */
export function aritySuffixOf(metadataName: string): RegExpExecArray | null {
  return metadataName.includes('`') ? ARITY_SUFFIX.exec(metadataName) : null;
}

/** `join` makes a flat string, which is quicker to compare than a concatenation. */
function qualified(namespace: string, name: string): string {
  return namespace === '' ? name : [namespace, name].join('.');
}

export class NameIndex {
  private readonly md: Metadata;
  private readonly membersByType = new Map<number, ReadonlyMap<string, Namesakes>>();
  private readonly fullNames: TokenMap<string>;
  private cachedNamespaces: Map<string, Map<string, number>> | null = null;
  private referencedTypes: Set<string> | null = null;

  constructor(md: Metadata) {
    this.md = md;
    this.fullNames = new TokenMap(md);
  }

  /** By namespace and metadata name, the TypeDef token of each top-level type and the ExportedType token of each forwarded one. */
  get namespaces(): ReadonlyMap<string, ReadonlyMap<string, number>> {
    this.cachedNamespaces ??= this.indexNamespaces();
    return this.cachedNamespaces;
  }

  /** Events, properties, fields, nested types and methods, in that order. A nested type goes without its arity suffix. */
  membersOf(typeRow: number): ReadonlyMap<string, Namesakes> {
    const members = this.membersByType.get(typeRow) ?? this.indexMembers(typeRow);
    this.membersByType.set(typeRow, members);
    return members;
  }

  /** Whether a TypeRef has this metadata name, in any namespace. */
  refersToType(name: string): boolean {
    return (this.referencedTypes ?? this.indexReferences()).has(name);
  }

  /** The full name behind a type token, or behind a constructor's. Nested types give their own name alone. */
  typeNameAt(token: number): string {
    return this.fullNames.get(token) ?? this.fullNames.set(token, this.readTypeName(token));
  }

  private indexReferences(): Set<string> {
    const { md } = this;
    const names = new Set<string>();
    for (let row = md.rowCount(Table.TypeRef); row > 0; row--) names.add(md.string(Col.TypeRefName, row));
    this.referencedTypes = names;
    return names;
  }

  private readTypeName(token: number): string {
    const { md } = this;
    const row = rowOf(token);
    switch (tableOf(token)) {
      case Table.TypeDef:
        return qualified(md.string(Col.TypeDefNamespace, row), md.string(Col.TypeDefName, row));
      case Table.TypeRef:
        return qualified(md.string(Col.TypeRefNamespace, row), md.string(Col.TypeRefName, row));
      case Table.MethodDef:
        return this.typeNameAt(makeToken(Table.TypeDef, md.listOwner(Col.TypeDefMethodList, row)));
      case Table.MemberRef:
        return this.typeNameAt(md.token(Col.MemberRefClass, row));
      default:
        return '';
    }
  }

  private indexNamespaces(): Map<string, Map<string, number>> {
    const { md } = this;
    const index = new Map<string, Map<string, number>>();
    const add = (namespace: string, name: string, token: number): void => {
      if (!index.get(namespace)?.set(name, token)) index.set(namespace, new Map([[name, token]]));
    };
    for (let row = md.rowCount(Table.ExportedType); row > 0; row--) {
      if (tableOf(md.token(Col.ExportedTypeImplementation, row)) === Table.ExportedType) continue;
      add(md.string(Col.ExportedTypeNamespace, row), md.passingString(Col.ExportedTypeName, row), makeToken(Table.ExportedType, row));
    }
    for (let row = md.rowCount(Table.TypeDef); row > 0; row--) {
      if ((md.get(Col.TypeDefFlags, row) & TypeFlags.VisibilityMask) > TypeFlags.Public) continue;
      add(md.string(Col.TypeDefNamespace, row), md.passingString(Col.TypeDefName, row), makeToken(Table.TypeDef, row));
    }
    return index;
  }

  private indexMembers(typeRow: number): Map<string, Namesakes> {
    const { md } = this;
    const byName = new Map<string, Namesakes>();
    const add = (name: string, token: number): number[] => {
      let namesakes = byName.get(name);
      if (namesakes === undefined) {
        namesakes = { number: byName.size, tokens: [token] };
        byName.set(name, namesakes);
      } else namesakes.tokens.push(token);
      return namesakes.tokens;
    };
    const addRows = (name: Col, rows: readonly number[]): void => {
      const column = md.columns[name];
      const rowZero = makeToken(name >> 4, 0);
      let lastCell = -1;
      let lastTokens: number[] = [];
      for (let i = 0; i < rows.length; i++) {
        // Overloads mostly follow each other, and then have one cell. New names may part them.
        const cell = md.hasOriginalNames ? column.cell(rows[i]) : i;
        if (cell === lastCell) lastTokens.push(rowZero + rows[i]);
        else lastTokens = add(md.string(name, rows[i]), rowZero + rows[i]);
        lastCell = cell;
      }
    };
    const type = makeToken(Table.TypeDef, typeRow);
    addRows(Col.EventName, md.mappedList(Col.EventMapParent, Col.EventMapEventList, type));
    addRows(Col.PropertyName, md.mappedList(Col.PropertyMapParent, Col.PropertyMapPropertyList, type));
    addRows(Col.FieldName, md.list(Col.TypeDefFieldList, typeRow));
    for (const row of md.nestedTypes(typeRow)) {
      const name = md.string(Col.TypeDefName, row);
      add(name.slice(0, aritySuffixOf(name)?.index), makeToken(Table.TypeDef, row));
    }
    addRows(Col.MethodDefName, md.list(Col.TypeDefMethodList, typeRow));
    return byName;
  }
}

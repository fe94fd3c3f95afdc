import { TypeFlags } from '../metadata/flags.ts';
import type { Metadata } from '../metadata/metadata.ts';
import { Col, Table, tableOf } from '../metadata/schema.ts';
import type { Module } from '../symbols/module.ts';
import type { TypeSystem } from '../symbols/type-system.ts';
import { withoutFilePrefix } from './identifiers.ts';

/** Rows of one table whose names have not been read yet. */
interface Run {
  readonly metadata: Metadata;
  readonly column: Col;
  readonly rows: number[];
}

/** A namespace as the compiler would see it, merged over the input, its references and the framework. */
export class Namespace {
  readonly fullName: string;
  readonly name: string;
  readonly parent: Namespace | null;
  readonly children = new Map<string, Namespace>();
  readonly runs: Run[] = [];
  private typeNames: Set<string> | null = null;

  constructor(parent: Namespace | null, name: string) {
    this.parent = parent;
    this.name = name;
    this.fullName = parent?.parent ? `${parent.fullName}.${name}` : name;
  }

  /** Takes a name with its arity suffix. Names are decoded only for the namespaces that are asked. */
  hasType(key: string): boolean {
    if (this.typeNames === null) {
      this.typeNames = new Set();
      for (const { metadata, column, rows } of this.runs) {
        for (let i = 0; i < rows.length; i++) this.typeNames.add(withoutFilePrefix(metadata.string(column, rows[i])));
      }
    }
    return this.typeNames.has(key);
  }
}

const indexes = new WeakMap<TypeSystem, NamespaceIndex>();

export class NamespaceIndex {
  readonly global = new Namespace(null, '');
  private readonly byName = new Map<string, Namespace>([['', this.global]]);

  static of(system: TypeSystem): NamespaceIndex {
    let index = indexes.get(system);
    if (!index) {
      index = new NamespaceIndex(system);
      indexes.set(system, index);
    }
    return index;
  }

  private constructor(system: TypeSystem) {
    const { main } = system;
    const own = main.metadata;
    this.addDefinitions(own, true);
    // What the input refers to exists, even where its assembly was not found.
    this.add(own, Col.TypeRefNamespace, Col.TypeRefName, (row) => tableOf(own.token(Col.TypeRefScope, row)) !== Table.TypeRef);
    const framework = new Set(system.resolver.framework?.());
    for (const { metadata } of framework) this.addDefinitions(metadata, false);
    for (const reference of system.directReferences) {
      const { metadata } = reference;
      if (framework.has(reference.file)) continue;
      this.addDefinitions(metadata, sharesInternals(reference, main));
      const isTopLevel = (row: number): boolean => tableOf(metadata.token(Col.ExportedTypeImplementation, row)) !== Table.ExportedType;
      this.add(metadata, Col.ExportedTypeNamespace, Col.ExportedTypeName, isTopLevel);
    }
  }

  get(fullName: string): Namespace {
    let namespace = this.byName.get(fullName);
    if (namespace === undefined) {
      namespace = this.global;
      for (const part of fullName.split('.')) {
        const child: Namespace = namespace.children.get(part) ?? new Namespace(namespace, part);
        namespace.children.set(part, child);
        namespace = child;
      }
      this.byName.set(fullName, namespace);
    }
    return namespace;
  }

  private addDefinitions(metadata: Metadata, withInternals: boolean): void {
    this.add(metadata, Col.TypeDefNamespace, Col.TypeDefName, (row) => {
      const visibility = metadata.get(Col.TypeDefFlags, row) & TypeFlags.VisibilityMask;
      return visibility === TypeFlags.Public || (withInternals && visibility === TypeFlags.NotPublic);
    });
  }

  /** A namespace counts even if none of its types is visible. */
  private add(metadata: Metadata, namespaceColumn: Col, column: Col, isVisible: (row: number) => boolean): void {
    const rowsByHeapIndex = new Map<number, number[]>();
    const count = metadata.rowCount(column >> 4);
    for (let row = 1; row <= count; row++) {
      const heapIndex = metadata.get(namespaceColumn, row);
      let rows = rowsByHeapIndex.get(heapIndex);
      if (rows === undefined) {
        rows = [];
        rowsByHeapIndex.set(heapIndex, rows);
        this.get(metadata.string(namespaceColumn, row)).runs.push({ metadata, column, rows });
      }
      if (isVisible(row)) rows.push(row);
    }
  }
}

function sharesInternals(reference: Module, main: Module): boolean {
  return reference.assembly.attributes.some(
    (attribute) =>
      attribute.typeName === 'System.Runtime.CompilerServices.InternalsVisibleToAttribute' &&
      attribute.firstString?.split(',')[0].trim().toLowerCase() === main.name.toLowerCase(),
  );
}

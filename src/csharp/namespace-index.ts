import { withoutFilePrefix } from '../compiler/names/types.ts';
import type { AssemblyFile } from '../metadata/assembly-file.ts';
import { TypeFlags } from '../metadata/flags.ts';
import { frameworkNamespaces, frameworkTypeNames, isFrameworkAssembly } from '../metadata/framework.ts';
import { EMPTY } from '../metadata/lists.ts';
import { Col, Table, tableOf } from '../metadata/schema.ts';
import type { TypeSystem } from '../symbols/type-system.ts';
import { sharesInternals } from './accessibility.ts';
import { identifier } from './identifiers.ts';
import { name, type Syntax } from './syntax.ts';

const NO_FILES: readonly AssemblyFile[] = EMPTY;

/** Rows of one table whose names have not been read yet. */
interface Run {
  readonly file: AssemblyFile;
  readonly column: Col;
  readonly rows: number[];
}

/** A namespace as the compiler would see it, merged over the input, its references and the framework. */
export class Namespace {
  readonly system: TypeSystem;
  readonly fullName: string;
  readonly name: string;
  readonly parent: Namespace | null;
  readonly children = new Map<string, Namespace>();
  readonly runs: Run[] = [];
  /** The assemblies that define each name. */
  private definers: Map<string, readonly AssemblyFile[]> | null = null;
  private cachedWritten: Syntax | null = null;

  constructor(system: TypeSystem, parent: Namespace | null, name: string) {
    this.system = system;
    this.parent = parent;
    this.name = name;
    this.fullName = parent?.parent ? `${parent.fullName}.${name}` : name;
  }

  /** The last part of its name. */
  get written(): Syntax {
    this.cachedWritten ??= name(identifier(this.name));
    return this.cachedWritten;
  }

  /** Takes a name with its arity suffix. Names are decoded only for the namespaces that are asked. */
  hasType(key: string): boolean {
    return (this.definers ?? this.readNames()).has(key);
  }

  /** The assemblies that define a type of this name, where there are several. */
  rivalDefiners(key: string): readonly AssemblyFile[] {
    const files = (this.definers ?? this.readNames()).get(key) ?? NO_FILES;
    const home = files.length > 0 ? this.system.frameworkType(this.fullName, key)?.module.file : undefined;
    if (home && !files.includes(home)) return [...files, home];
    return files.length > 1 ? files : NO_FILES;
  }

  private readNames(): Map<string, readonly AssemblyFile[]> {
    const definers = new Map<string, readonly AssemblyFile[]>();
    for (const name of frameworkTypeNames(this.fullName)) definers.set(name, NO_FILES);
    for (const { file, column, rows } of this.runs) {
      const own = column === Col.TypeDefName ? [file] : NO_FILES;
      for (let i = 0; i < rows.length; i++) {
        const full = file.metadata.string(column, rows[i]);
        const name = withoutFilePrefix(full);
        const before = definers.get(name);
        const added = name === full ? own : NO_FILES;
        if (before === undefined || added !== NO_FILES) definers.set(name, before ? [...before, file] : added);
      }
    }
    this.definers = definers;
    return definers;
  }
}

/**
 * The packages of `System` types that the input's references need in turn. A rebuild gets them too, and their names join namespaces
 * that most files import.
 */
function indirectSystemPackages({ main, resolver, unindexedReferences }: TypeSystem): AssemblyFile[] {
  const seen = new Set([main.name, ...main.file.references().map(({ name }) => name)]);
  const files = unindexedReferences.map(({ file }) => file);
  for (const user of files) {
    for (const reference of user.references()) {
      if (!reference.name.startsWith('System.') || seen.has(reference.name)) continue;
      seen.add(reference.name);
      const isPackage = !isFrameworkAssembly(reference.name) && !reference.name.startsWith('System.Private.');
      const file = isPackage ? resolver.resolve(reference, user) : null;
      if (file) files.push(file);
    }
  }
  return files.slice(unindexedReferences.length);
}

const indexes = new WeakMap<TypeSystem, NamespaceIndex>();

export class NamespaceIndex {
  readonly global: Namespace;
  private readonly byName = new Map<string, Namespace>();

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
    this.global = new Namespace(system, null, '');
    this.byName.set('', this.global);
    this.addDefinitions(main.file, true);
    // What the input refers to exists, even where its assembly was not found.
    this.add(main.file, Col.TypeRefNamespace, Col.TypeRefName, (row) => tableOf(own.token(Col.TypeRefScope, row)) !== Table.TypeRef);
    for (const name of frameworkNamespaces()) this.get(name);
    for (const reference of system.unindexedReferences) {
      const { metadata } = reference;
      this.addDefinitions(reference.file, sharesInternals(reference, main));
      const isTopLevel = (row: number): boolean => tableOf(metadata.token(Col.ExportedTypeImplementation, row)) !== Table.ExportedType;
      this.add(reference.file, Col.ExportedTypeNamespace, Col.ExportedTypeName, isTopLevel);
    }
    for (const file of indirectSystemPackages(system)) this.addDefinitions(file, false);
  }

  get(fullName: string): Namespace {
    let namespace = this.byName.get(fullName);
    if (namespace === undefined) {
      namespace = this.global;
      for (const part of fullName.split('.')) {
        const child: Namespace = namespace.children.get(part) ?? new Namespace(namespace.system, namespace, part);
        namespace.children.set(part, child);
        namespace = child;
      }
      this.byName.set(fullName, namespace);
    }
    return namespace;
  }

  private addDefinitions(file: AssemblyFile, withInternals: boolean): void {
    this.add(file, Col.TypeDefNamespace, Col.TypeDefName, (row) => {
      const visibility = file.metadata.get(Col.TypeDefFlags, row) & TypeFlags.VisibilityMask;
      return visibility === TypeFlags.Public || (withInternals && visibility === TypeFlags.NotPublic);
    });
  }

  /** A namespace counts even if none of its types is visible. */
  private add(file: AssemblyFile, namespaceColumn: Col, column: Col, isVisible: (row: number) => boolean): void {
    const { metadata } = file;
    const rowsByHeapIndex = new Map<number, number[]>();
    const count = metadata.rowCount(column >> 4);
    for (let row = 1; row <= count; row++) {
      const heapIndex = metadata.get(namespaceColumn, row);
      let rows = rowsByHeapIndex.get(heapIndex);
      if (rows === undefined) {
        rows = [];
        rowsByHeapIndex.set(heapIndex, rows);
        this.get(metadata.string(namespaceColumn, row)).runs.push({ file, column, rows });
      }
      if (isVisible(row)) rows.push(row);
    }
  }
}

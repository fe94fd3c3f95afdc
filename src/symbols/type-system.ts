import type { AssemblyFile, AssemblyName } from '../metadata/assembly-file.ts';
import { frameworkHomeOf, isIndexed } from '../metadata/framework.ts';
import { Col, makeToken, Table } from '../metadata/schema.ts';
import { Known, nameOfKnown } from './known.ts';
import { Module } from './module.ts';
import { StandIns } from './stand-ins.ts';
import { Type, TypeKind } from './type.ts';
import { TypeDef, TypeParameter } from './type-def.ts';
import { TypeReferences } from './type-references.ts';

/** How the engine reaches other assemblies; it does no I/O of its own. */
export interface ReferenceResolver {
  /** Asked once for each name. */
  resolve(name: AssemblyName, from: AssemblyFile): AssemblyFile | null;
  /** Whether a file that it gave is part of a framework, and not an application's own copy. */
  isFramework?(file: AssemblyFile): boolean;
}

/** What was needed, and what no reference supplies. */
export interface Missing {
  /** The names of the assemblies that were not found. */
  readonly missingReferences: readonly string[];
  /** The types that the input takes from an assembly which was found and lacks them, as in `[Lib]Ns.Outer+Inner`. */
  readonly missingTypes: readonly string[];
}

const CORE_NAMES = ['System.Private.CoreLib', 'System.Runtime', 'mscorlib', 'netstandard'];

/** One input assembly and all that it reaches. Symbols are interned within it and never shared with another. */
export class TypeSystem {
  readonly main: Module;
  readonly resolver: ReferenceResolver;
  readonly typeReferences: TypeReferences;
  readonly nullType = new Type(TypeKind.Null);
  readonly standIns = new StandIns();
  readonly functionPointers = new Map<string, Type>();
  /** References that were asked for and not found. */
  readonly missingReferences: AssemblyName[] = [];
  /** See `Missing.missingTypes`. */
  readonly lackedTypes = new Set<string>();
  private readonly modules = new Map<string, Module | null>();
  private readonly knownTypes: (Type | undefined)[] = new Array(256);
  private readonly missingTypes = new Map<string, TypeDef>();
  private readonly placeholders = new Map<number, Type>();
  private cachedCore: Module | null | undefined = undefined;

  constructor(file: AssemblyFile, resolver: ReferenceResolver) {
    this.resolver = resolver;
    this.main = new Module(this, file);
    this.typeReferences = new TypeReferences(this.main);
    this.modules.set(this.main.name.toLowerCase(), this.main);
  }

  /** The assembly that declares `System.Object`, if it was found. */
  get core(): Module | null {
    if (this.cachedCore === undefined) this.cachedCore = this.findCore();
    return this.cachedCore;
  }

  /** So far: references are read only when they are needed. */
  get missing(): Missing {
    return { missingReferences: this.missingReferences.map(({ name }) => name), missingTypes: [...this.lackedTypes] };
  }

  get arrayDef(): TypeDef {
    return this.def(Known.Array);
  }

  /** The assemblies that the input refers to directly and that were found. */
  get directReferences(): Module[] {
    return this.main.file.references().flatMap((_, i) => this.main.reference(i + 1) ?? []);
  }

  /** The direct references that bring more into scope than the framework's index tells. */
  get unindexedReferences(): Module[] {
    return this.main.file.references().flatMap((name, i) => (isIndexed(name) ? [] : (this.main.reference(i + 1) ?? [])));
  }

  /** A well-known type; a generic one has its own parameters as arguments. */
  type(known: Known): Type {
    return this.knownTypes[known] ?? this.findKnown(known);
  }

  def(known: Known): TypeDef {
    return this.type(known).def as TypeDef;
  }

  generic(known: Known, ...args: Type[]): Type {
    return this.def(known).instantiate(args);
  }

  /** Looks in the core library, the input, and then the input's references. */
  findType(namespace: string, metadataName: string): TypeDef | null {
    let found = this.core?.findType(namespace, metadataName) ?? this.main.findType(namespace, metadataName);
    for (let row = 1; !found && row <= this.main.metadata.rowCount(Table.AssemblyRef); row++) {
      found = this.main.reference(row)?.findType(namespace, metadataName) ?? null;
    }
    return found;
  }

  /** A public top-level type of .NET, whether or not the input refers to its assembly. */
  frameworkType(namespace: string, metadataName: string): TypeDef | null {
    const home = frameworkHomeOf(namespace, metadataName);
    // In an earlier framework the assembly of that name may be a facade that lacks the type.
    const def = home && (this.tryLoad(home, this.main)?.findType(namespace, metadataName) ?? this.core?.findType(namespace, metadataName));
    return def ? this.canonical(def) : null;
  }

  load(name: AssemblyName, from: Module): Module | null {
    const module = this.tryLoad(name, from);
    if (!module && !this.missingReferences.some((missing) => missing.name === name.name)) this.missingReferences.push(name);
    return module;
  }

  moduleOf(file: AssemblyFile): Module {
    const key = file.identity.name.toLowerCase();
    const module = this.modules.get(key) ?? new Module(this, file);
    this.modules.set(key, module);
    return module;
  }

  /** References may have been built against different core libraries; their types must still be one. */
  canonical(def: TypeDef): TypeDef {
    const { module } = def;
    if (module === this.main || def.declaring || !CORE_NAMES.includes(module.name) || module === this.core) return def;
    return this.core?.findType(def.namespace, def.metadataName) ?? def;
  }

  /** The type may have moved into the framework, as those of many compatibility packages have. Otherwise it gets a stand-in. */
  missingType(namespace: string, name: string, declaring: TypeDef | null): TypeDef {
    const key = `${declaring?.fullName ?? namespace} ${name}`;
    let def = this.missingTypes.get(key);
    if (!def) {
      def =
        (declaring ? null : (this.core?.findType(namespace, name) ?? this.frameworkType(namespace, name))) ??
        this.standInType(namespace, name, declaring);
      this.missingTypes.set(key, def);
    }
    return def;
  }

  /** The `!0` or `!!0` of a signature. */
  placeholder(index: number, ofMethod: boolean): Type {
    const key = ofMethod ? ~index : index;
    let type = this.placeholders.get(key);
    if (!type) {
      type = new TypeParameter(this.main, 0, index, ofMethod, null).type;
      this.placeholders.set(key, type);
    }
    return type;
  }

  private standInType(namespace: string, name: string, declaring: TypeDef | null): TypeDef {
    const def = new TypeDef(this.main, 0, namespace, name, declaring);
    def.assumeCategory(this.typeReferences.categoryOf(def.fullName) ?? def.category);
    return def;
  }

  private findKnown(known: Known): Type {
    const [namespace, name] = nameOfKnown(known);
    const { type } = this.findType(namespace, name) ?? this.missingType(namespace, name, null);
    this.knownTypes[known] = type;
    return type;
  }

  private tryLoad(name: AssemblyName, from: Module): Module | null {
    const key = name.name.toLowerCase();
    let module = this.modules.get(key);
    if (module === undefined) {
      const file = this.resolver.resolve(name, from.file);
      module = file && this.moduleOf(file);
      this.modules.set(key, module);
    }
    return module;
  }

  private findCore(): Module | null {
    const md = this.main.metadata;
    const references = this.main.file.references();
    if (references.length === 0) return this.main;
    for (const name of CORE_NAMES) {
      const row = references.findIndex((reference) => reference.name === name) + 1;
      const isUsed = row > 0 && md.rowWhere(Col.TypeRefScope, makeToken(Table.AssemblyRef, row)) > 0;
      const object = isUsed ? this.main.reference(row)?.findType('System', 'Object') : null;
      if (object) return object.module;
    }
    return this.main.findType('System', 'Object')?.module ?? null;
  }
}

/** An assembly with none of its references, for questions that its own tables answer. */
export function isolatedModule(file: AssemblyFile): Module {
  return new TypeSystem(file, { resolve: () => null }).main;
}

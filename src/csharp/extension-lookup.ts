import { Access, TypeFlags } from '../metadata/flags.ts';
import { Col, Table, tableOf } from '../metadata/schema.ts';
import type { Method } from '../symbols/members.ts';
import type { Module } from '../symbols/module.ts';
import type { TypeDef } from '../symbols/type-def.ts';
import type { TypeSystem } from '../symbols/type-system.ts';
import type { Accessibility } from './accessibility.ts';

const EXTENSION = 'System.Runtime.CompilerServices.ExtensionAttribute';
const STATIC_CLASS = TypeFlags.Abstract | TypeFlags.Sealed;
const NO_METHODS: readonly Method[] = [];

interface Source {
  readonly module: Module;
  /** Whether only the rebuilt project would refer to it. */
  readonly isFramework: boolean;
  /** The TypeDef rows of static top-level classes, by namespace. */
  readonly staticClasses: ReadonlyMap<string, readonly number[]>;
}

interface Namespace {
  readonly classes: readonly TypeDef[];
  readonly methods: Map<string, readonly Method[]>;
}

/** Finds extension methods by namespace and name, reading no more than each question needs. */
export class ExtensionLookup {
  private readonly system: TypeSystem;
  private readonly access: Accessibility;
  private readonly namespaces = new Map<string, Namespace>();
  private cachedSources: readonly Source[] | null = null;

  constructor(system: TypeSystem, access: Accessibility) {
    this.system = system;
    this.access = access;
  }

  /** The accessible extension methods of this name in any of the namespaces. */
  inScope(namespaces: readonly string[], name: string, within: TypeDef | null): readonly Method[] {
    let all = NO_METHODS;
    for (let i = 0; i < namespaces.length; i++) {
      const methods = this.inNamespace(namespaces[i], name);
      if (methods.length > 0 && namespaces.indexOf(namespaces[i]) === i) all = all.length === 0 ? methods : all.concat(methods);
    }
    for (const method of all) if (method.access !== Access.Public) return all.filter((other) => this.access.canSee(other, within, null));
    return all;
  }

  private inNamespace(namespace: string, name: string): readonly Method[] {
    let index = this.namespaces.get(namespace);
    if (index === undefined) {
      index = { classes: this.classesIn(namespace), methods: new Map() };
      this.namespaces.set(namespace, index);
    }
    if (index.classes.length === 0) return NO_METHODS;
    let methods = index.methods.get(name);
    if (methods === undefined) {
      methods = index.classes.flatMap((def) =>
        def.methodsNamed(name).filter((method) => method.isExtension && method.parameterTypes.length > 0),
      );
      index.methods.set(name, methods);
    }
    return methods;
  }

  classesIn(namespace: string): TypeDef[] {
    this.cachedSources ??= this.readSources();
    const classes: TypeDef[] = [];
    const add = (def: TypeDef, isFramework: boolean): void => {
      // The framework may hold another build of a class that a reference already supplies.
      const repeats = (other: TypeDef): boolean =>
        other === def || (isFramework && other.fullName === def.fullName && other.access === Access.Public);
      if (!classes.some(repeats) && def.hasAttribute(EXTENSION) && this.access.canSee(def, null, null)) classes.push(def);
    };
    const hasFramework = this.cachedSources.some((source) => source.isFramework);
    for (const { module, staticClasses, isFramework } of this.cachedSources) {
      for (const row of staticClasses.get(namespace) ?? []) add(module.typeDef(row), isFramework);
      if (hasFramework || module === this.system.main || module.metadata.rowCount(Table.ExportedType) === 0) continue;
      for (const [name, token] of module.namespaces.get(namespace) ?? []) {
        const forwarded = tableOf(token) === Table.ExportedType && !name.includes('`') ? module.findType(namespace, name) : null;
        if (forwarded?.isStatic) add(forwarded, false);
      }
    }
    return classes;
  }

  private readSources(): Source[] {
    const { system } = this;
    const referenced = new Set([system.main, ...system.directReferences, ...(system.core ? [system.core] : [])]);
    const framework = system.resolver.framework?.().map((file) => system.moduleOf(file)) ?? [];
    return [...new Set([...referenced, ...framework])].map((module) => ({
      module,
      isFramework: !referenced.has(module),
      staticClasses: staticClassesOf(module),
    }));
  }
}

function staticClassesOf(module: Module): Map<string, number[]> {
  const md = module.metadata;
  const byNamespace = new Map<string, number[]>();
  // Visual Basic's modules are sealed but not abstract.
  let mask: number = STATIC_CLASS;
  for (let row = md.rowCount(Table.AssemblyRef); row > 0; row--) {
    if (md.string(Col.AssemblyRefName, row).startsWith('Microsoft.VisualBasic')) mask = TypeFlags.Sealed;
  }
  for (let row = md.rowCount(Table.TypeDef); row > 0; row--) {
    const flags = md.get(Col.TypeDefFlags, row);
    if ((flags & mask) !== mask || (flags & TypeFlags.VisibilityMask) > TypeFlags.Public) continue;
    const namespace = md.string(Col.TypeDefNamespace, row);
    if (!byNamespace.get(namespace)?.push(row)) byNamespace.set(namespace, [row]);
  }
  return byNamespace;
}

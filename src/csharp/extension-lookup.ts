import { Access, TypeFlags } from '../metadata/flags.ts';
import { frameworkExtensionClasses } from '../metadata/framework.ts';
import { Col, Table } from '../metadata/schema.ts';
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
  /** The TypeDef rows of static top-level classes, by namespace. */
  readonly staticClasses: ReadonlyMap<string, readonly number[]>;
}

/** What one namespace has to offer. */
interface Extensions {
  /** Those of the input and its references. */
  readonly classes: readonly TypeDef[];
  /** Null if there is no class with extension methods, in the framework either. */
  readonly byName: Map<string, readonly Method[]> | null;
}

/** Finds extension methods by namespace and name, reading no more than each question needs. */
export class ExtensionLookup {
  private readonly system: TypeSystem;
  private readonly access: Accessibility;
  private readonly namespaces = new Map<string, Extensions>();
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
    const { byName } = this.extensionsOf(namespace);
    if (byName === null) return NO_METHODS;
    const known = byName.get(name);
    if (known !== undefined) return known;
    const methods: Method[] = [];
    for (const def of this.classesIn(namespace, name)) {
      for (const method of def.methodsNamed(name)) if (method.isExtension && method.parameterCount > 0) methods.push(method);
    }
    byName.set(name, methods);
    return methods;
  }

  private extensionsOf(namespace: string): Extensions {
    let extensions = this.namespaces.get(namespace);
    if (extensions === undefined) {
      const classes = this.readClasses(namespace);
      const hasAny = classes.length > 0 || frameworkExtensionClasses(namespace, null).length > 0;
      extensions = { classes, byName: hasAny ? new Map() : null };
      this.namespaces.set(namespace, extensions);
    }
    return extensions;
  }

  /** With a method's name, classes of the framework that have no such method are left out, and so never read. */
  classesIn(namespace: string, method: string | null = null): readonly TypeDef[] {
    let { classes } = this.extensionsOf(namespace);
    for (const name of frameworkExtensionClasses(namespace, method)) {
      // The framework may hold another build of a class that a reference already supplies.
      if (classes.some((def) => def.metadataName === name && def.access === Access.Public)) continue;
      const def = this.system.frameworkType(namespace, name);
      if (def && !classes.includes(def)) classes = [...classes, def];
    }
    return classes;
  }

  private readClasses(namespace: string): TypeDef[] {
    const { system } = this;
    this.cachedSources ??= [...new Set([system.main, ...system.unindexedReferences])].map((module) => ({
      module,
      staticClasses: staticClassesOf(module),
    }));
    const classes: TypeDef[] = [];
    for (const { module, staticClasses } of this.cachedSources) {
      for (const row of staticClasses.get(namespace) ?? []) {
        const def = module.typeDef(row);
        if (def.hasAttribute(EXTENSION) && this.access.canSee(def, null, null)) classes.push(def);
      }
    }
    return classes;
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

import { Access, TypeFlags } from '../metadata/flags.ts';
import { frameworkExtensionClasses, frameworkReceivers } from '../metadata/framework.ts';
import { EMPTY } from '../metadata/lists.ts';
import { Col, Table } from '../metadata/schema.ts';
import { Known } from '../symbols/known.ts';
import type { Method } from '../symbols/members.ts';
import type { Module } from '../symbols/module.ts';
import { type Type, TypeKind } from '../symbols/type.ts';
import type { TypeDef } from '../symbols/type-def.ts';
import type { TypeSystem } from '../symbols/type-system.ts';
import type { Accessibility } from './accessibility.ts';
import { isUsableExtension } from './static-classes.ts';

const EXTENSION = 'System.Runtime.CompilerServices.ExtensionAttribute';
const STATIC_CLASS = TypeFlags.Abstract | TypeFlags.Sealed;
const NO_METHODS: readonly Method[] = EMPTY;

interface Source {
  readonly module: Module;
  /** The TypeDef rows of static top-level classes, by namespace. */
  readonly staticClasses: ReadonlyMap<string, readonly number[]>;
}

/** What one namespace has to offer. */
interface Extensions {
  /** Those of the input and its references. */
  readonly classes: readonly TypeDef[];
  /** The names of those in the framework. */
  readonly frameworkClasses: readonly string[];
  readonly offers: Map<string, readonly Offer[]>;
}

/** The methods of one name in one class. A class of the framework is read only once a receiver suits it. */
interface Offer {
  readonly className: string;
  readonly receivers: readonly string[];
  methods: readonly Method[] | null;
}

const ANY_RECEIVER = '*';
const ARRAY_RECEIVER = '[]';
const NO_OFFERS: readonly Offer[] = EMPTY;

/** How the framework's index names the type of an extension method's first parameter. */
export function receiverKey({ withoutRef: { kind, def, known } }: Type): string {
  if (kind === TypeKind.Array) return ARRAY_RECEIVER;
  return def === null || known === Known.Object ? ANY_RECEIVER : def.metadataName;
}

/** Finds extension methods by namespace and name, reading no more than each question needs. */
export class ExtensionLookup {
  private readonly system: TypeSystem;
  private readonly access: Accessibility;
  private readonly namespaces = new Map<string, Extensions>();
  /** By a receiver's definition, or null for an array, the keys of all that it converts to. */
  private readonly receiverKeys = new Map<TypeDef | null, ReadonlySet<string>>();
  private cachedSources: readonly Source[] | null = null;

  constructor(system: TypeSystem, access: Accessibility) {
    this.system = system;
    this.access = access;
  }

  /** The accessible extension methods of this name in any of the namespaces. Given a receiver, it may leave out some that cannot take it. */
  inScope(namespaces: readonly string[], name: string, within: TypeDef | null, receiver: Type | null = null): readonly Method[] {
    let all = NO_METHODS;
    for (let i = 0; i < namespaces.length; i++) {
      const namespace = namespaces[i];
      const offers = this.offersIn(namespace, name);
      if (offers.length === 0 || namespaces.indexOf(namespace) !== i) continue;
      for (const offer of offers) {
        if (!this.suits(offer, receiver)) continue;
        offer.methods ??= extensionsIn(this.system.frameworkType(namespace, offer.className), name);
        all = all.length === 0 ? offer.methods : all.concat(offer.methods);
      }
    }
    for (let i = 0; i < all.length; i++)
      if (all[i].access !== Access.Public) return all.filter((other) => this.access.canSee(other, within, null));
    return all;
  }

  classesIn(namespace: string): readonly TypeDef[] {
    const { classes, frameworkClasses } = this.extensionsOf(namespace);
    return [...classes, ...frameworkClasses.flatMap((name) => this.system.frameworkType(namespace, name) ?? [])];
  }

  private suits({ receivers }: Offer, receiver: Type | null): boolean {
    if (receiver === null || receivers.length === 0 || receiver.known === Known.Nullable) return true;
    if (receiver.def === null && receiver.kind !== TypeKind.Array) return true;
    const keys = this.receiverKeys.get(receiver.def) ?? this.listReceiverKeys(receiver.def);
    for (const key of receivers) if (keys.has(key)) return true;
    return false;
  }

  private listReceiverKeys(def: TypeDef | null): ReadonlySet<string> {
    const keys = new Set([ANY_RECEIVER]);
    const starts = def ? [def] : [Known.Array, Known.IList, Known.IReadOnlyList].map((known) => this.system.def(known));
    for (const { type } of starts) {
      for (let base: Type | null = type; base !== null; base = base.baseType) keys.add(receiverKey(base));
      for (const face of type.allInterfaces) keys.add(receiverKey(face));
    }
    if (def === null) keys.add(ARRAY_RECEIVER).add('Span`1');
    if (def === null || def.known === Known.String || def.known === Known.Span) keys.add('ReadOnlySpan`1');
    this.receiverKeys.set(def, keys);
    return keys;
  }

  private offersIn(namespace: string, name: string): readonly Offer[] {
    const { classes, frameworkClasses, offers } = this.extensionsOf(namespace);
    if (classes.length + frameworkClasses.length === 0) return NO_OFFERS;
    const known = offers.get(name);
    if (known !== undefined) return known;
    const found: Offer[] = [];
    for (const def of classes) {
      const methods = extensionsIn(def, name);
      if (methods.length > 0) found.push({ className: def.metadataName, receivers: [], methods });
    }
    for (const className of frameworkClasses) {
      const receivers = frameworkReceivers(namespace, className, name);
      if (receivers.length > 0) found.push({ className, receivers, methods: null });
    }
    offers.set(name, found);
    return found;
  }

  private extensionsOf(namespace: string): Extensions {
    return this.namespaces.get(namespace) ?? this.readExtensions(namespace);
  }

  private readExtensions(namespace: string): Extensions {
    const classes = this.readClasses(namespace);
    // The framework may hold another build of a class that a reference already supplies.
    const isSupplied = (name: string): boolean =>
      classes.some(
        (def) => def.metadataName === name && (def.access === Access.Public || def === this.system.frameworkType(namespace, name)),
      );
    const frameworkClasses = frameworkExtensionClasses(namespace).filter((name) => !isSupplied(name));
    const extensions = { classes, frameworkClasses, offers: new Map() };
    this.namespaces.set(namespace, extensions);
    return extensions;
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

function extensionsIn(def: TypeDef | null, name: string): readonly Method[] {
  const methods = def?.methodsNamed(name) ?? NO_METHODS;
  return methods.length === 0 ? methods : methods.filter((method) => isUsableExtension(method) && method.parameterCount > 0);
}

function staticClassesOf(module: Module): Map<string, number[]> {
  const md = module.metadata;
  const byNamespace = new Map<string, number[]>();
  // Visual Basic's modules are sealed but not abstract, and F# takes any class. Their assemblies refer to a runtime, or hold a part of it.
  let mask: number = module.namespaces.has('Microsoft.VisualBasic.CompilerServices') ? TypeFlags.Sealed : STATIC_CLASS;
  for (let row = md.rowCount(Table.AssemblyRef); row > 0; row--) {
    const name = md.string(Col.AssemblyRefName, row);
    if (name === 'FSharp.Core') mask = 0;
    else if (name.startsWith('Microsoft.VisualBasic')) mask &= TypeFlags.Sealed;
  }
  for (let row = md.rowCount(Table.TypeDef); row > 0; row--) {
    const flags = md.get(Col.TypeDefFlags, row);
    if ((flags & mask) !== mask || (flags & TypeFlags.VisibilityMask) > TypeFlags.Public) continue;
    const namespace = md.string(Col.TypeDefNamespace, row);
    if (!byNamespace.get(namespace)?.push(row)) byNamespace.set(namespace, [row]);
  }
  return byNamespace;
}

// Short names for what has an unreadable one, as in `Form3`, `method_12` and `string_5`.
// They are numbered in metadata order throughout the assembly, so they depend neither on what is decompiled nor on the notes.

import { type Declared, kindOf, symbolAt } from '../analysis/describe.ts';
import { forEachRow } from '../analysis/scanning.ts';
import { accessorPrefix } from '../compiler/names/members.ts';
import { TYPE_KEYWORDS } from '../csharp/print/words.ts';
import { Semantics } from '../metadata/flags.ts';
import { Col, rowOf, Table } from '../metadata/schema.ts';
import { Known } from '../symbols/known.ts';
import { Event, Field, Method, Property } from '../symbols/members.ts';
import type { Module } from '../symbols/module.ts';
import { type Type, TypeKind } from '../symbols/type.ts';
import { TypeDef } from '../symbols/type-def.ts';
import { explicitlyImplemented, Families } from './families.ts';
import { declarationId, SubjectIndex } from './subjects.ts';
import { hasUnreadableNames, isUnreadable } from './unreadable.ts';

const DECLARING_TABLES = [Table.TypeDef, Table.Property, Table.Event, Table.MethodDef, Table.Field];
const WORD = /^[A-Za-z]\w*$/;
const NO_NAMES: ReadonlyMap<string, string> = new Map();

function capitalized(word: string): string {
  return word[0].toUpperCase() + word.slice(1);
}

export class MadeNames {
  /** By token. A type's is without its arity. An explicit implementation has none, since it follows its interface. */
  readonly names = new Map<number, string>();
  /** By original name, of the namespaces whose last part is unreadable: the new last part. */
  readonly namespaces = new Map<string, string>();
  private readonly module: Module;
  private readonly madeIn: (module: Module) => MadeNames;
  private readonly earlier: ReadonlyMap<string, string>;
  private readonly counts = new Map<string, number>();
  private readonly taken = new Set<string>();
  private readonly visited = new Set<Declared>();
  private cachedById: Map<string, string> | null = null;
  private families = new Families([]);

  /** `earlier` has the names that another build was given, by id. */
  constructor(module: Module, madeIn: (module: Module) => MadeNames, earlier = NO_NAMES) {
    this.module = module;
    this.madeIn = madeIn;
    this.earlier = earlier;
  }

  /** Apart from the constructor, since two assemblies may refer to each other. */
  fill(): void {
    const { module } = this;
    if (!hasUnreadableNames(module.file)) return;
    this.families = new Families([module]);
    this.reserveNames();
    for (const namespace of SubjectIndex.of(module).namespaces) {
      if (isUnreadable(namespace.slice(namespace.lastIndexOf('.') + 1)))
        this.namespaces.set(namespace, this.earlier.get(`N:${namespace}`) ?? this.next('Namespace'));
    }
    this.forEachDeclared((symbol) => this.nameOf(symbol));
    forEachRow(module, Table.MethodDef, (row) => this.nameParameters(module.methodDef(row)));
    forEachRow(module, Table.GenericParam, (row, token) => {
      if (!isUnreadable(module.metadata.string(Col.GenericParamName, row))) return;
      const isOfType = symbolAt(module, module.metadata.token(Col.GenericParamOwner, row)) instanceof TypeDef;
      this.names.set(token, `${isOfType ? 'T' : 'M'}${module.metadata.get(Col.GenericParamNumber, row)}`);
    });
  }

  /** For the `earlier` of another build. */
  byId(): Map<string, string> {
    if (this.cachedById) return this.cachedById;
    const names = new Map([...this.earlier, ...[...this.namespaces].map(([namespace, name]) => [`N:${namespace}`, name] as const)]);
    for (const [token, name] of this.names) {
      const symbol = symbolAt(this.module, token);
      if (symbol) names.set(declarationId(symbol), name);
    }
    this.cachedById = names;
    return names;
  }

  private forEachDeclared(visit: (symbol: Declared) => void): void {
    for (const table of DECLARING_TABLES) {
      forEachRow(this.module, table, (_, token) => {
        const symbol = symbolAt(this.module, token);
        if (symbol) visit(symbol);
      });
    }
  }

  /** A made-up name is none that the assembly has, and none that its types inherit from another obfuscated one. */
  private reserveNames(): void {
    const parents = new Set<Module>();
    this.forEachDeclared((symbol) => {
      this.taken.add(symbol.name);
      if (!(symbol instanceof TypeDef)) return;
      for (let type: Type | null = symbol.type; type?.def; type = type.baseType) parents.add(type.def.module);
      for (const { def } of symbol.type.allInterfaces) if (def) parents.add(def.module);
    });
    for (const name of this.earlier.values()) this.taken.add(name);
    for (const parent of parents) for (const name of this.madeIn(parent).names.values()) this.taken.add(name);
  }

  private next(stem: string): string {
    let count = this.counts.get(stem) ?? 0;
    do count++;
    while (this.taken.has(stem + count));
    this.counts.set(stem, count);
    this.taken.add(stem + count);
    return stem + count;
  }

  /** Its own if that is readable. */
  private nameOf(symbol: Declared): string {
    const { name, token, module } = symbol;
    if (!isUnreadable(name) || symbol.isMissing) return name;
    if (module !== this.module) return this.madeIn(module).names.get(token) ?? name;
    const isModuleType = symbol instanceof TypeDef && rowOf(token) === 1;
    if (!this.visited.has(symbol) && !isModuleType && explicitlyImplemented(symbol) === null) {
      const family = this.families.of(symbol);
      const own = family.filter((member) => member.module === module && !member.isMissing && isUnreadable(member.name));
      for (const member of own) this.visited.add(member);
      const kept = this.earlier.size > 0 ? this.earlier.get(declarationId(symbol)) : undefined;
      const made = this.inheritedName(family, own) ?? kept ?? this.next(this.stemOf(symbol));
      for (const member of own) this.names.set(member.token, made);
    }
    return this.names.get(token) ?? name;
  }

  /** The name of what it overrides, or of the property or event that it is an accessor of. */
  private inheritedName(family: readonly Declared[], own: readonly Declared[]): string | undefined {
    const settled = family.length > own.length ? family.find((member) => !this.visited.has(member)) : undefined;
    if (settled) return this.nameOf(settled);
    for (const member of own) {
      if (member instanceof Method && member.association) {
        const name = this.nameOf(member.association);
        if (!isUnreadable(name)) return accessorPrefix(member) + name;
      }
      const method = member instanceof Method ? member : member instanceof Property || member instanceof Event ? member.accessor : null;
      const declared = method?.explicitOverrides[0]?.definition;
      const overridden = member === method ? declared : declared?.association;
      const name = overridden && this.nameOf(overridden);
      if (name && !isUnreadable(name) && member.declaring?.membersNamed(name).length === 0) return name;
    }
    return undefined;
  }

  private stemOf(symbol: Declared): string {
    if (symbol instanceof TypeDef) return this.typeStem(symbol);
    if (symbol instanceof Field) return symbol.declaring.isEnum ? 'Value' : `${this.wordFor(symbol.type)}_`;
    if (symbol instanceof Property) return `${capitalized(this.wordFor(symbol.type))}_`;
    if (symbol instanceof Event) return 'Event_';
    const md = this.module.metadata;
    const row = md.rowWhere(Col.ImplMapMember, symbol.token);
    const entryPoint = row === 0 ? '' : md.string(Col.ImplMapImportName, row);
    return WORD.test(entryPoint) ? `${entryPoint}_` : 'method_';
  }

  /** A class goes by the nearest base that has a readable name. */
  private typeStem(def: TypeDef): string {
    for (
      let base = def.isValueType || def.isDelegate ? null : def.baseType;
      base?.def && base.known !== Known.Object;
      base = base.baseType
    ) {
      if (WORD.test(base.def.name)) return /\d$/.test(base.def.name) ? `${base.def.name}_` : base.def.name;
    }
    return capitalized(kindOf(def));
  }

  private wordFor(type: Type): string {
    if (type.known === Known.Nullable && type.args.length > 0) return this.wordFor(type.args[0]);
    if (type.kind === TypeKind.Array) return `${this.wordFor(type.element).replace(/Array$/, '')}Array`;
    if (type.isByRef) return this.wordFor(type.element);
    const name = TYPE_KEYWORDS.get(type.known) ?? (type.def ? this.nameOf(type.def) : type.parameter ? 'value' : 'pointer');
    const word = WORD.test(name) ? name.replace(/^I(?=[A-Z][a-z])/, '') : 'object';
    return word[0].toLowerCase() + word.slice(1);
  }

  private nameParameters(method: Method): void {
    const { parameters, parameterTypes, association } = method;
    for (const { name, token, index } of parameters) {
      if (!isUnreadable(name)) continue;
      const isValue = association !== null && method.semantics !== Semantics.Getter && index === parameters.length - 1;
      let made = isValue ? 'value' : `${this.wordFor(parameterTypes[index])}${index}`;
      while (parameters.some((other) => other.name === made)) made += '_';
      this.names.set(token, made);
    }
  }
}

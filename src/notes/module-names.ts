// All the new names of one assembly: made-up ones, those from notes, and those that a compiler derives from either.

import { membersOf, symbolAt, typeOf } from '../analysis/describe.ts';
import { accessorsOf } from '../analysis/member-usages.ts';
import { plainName } from '../analysis/query.ts';
import { forEachRow } from '../analysis/scanning.ts';
import { PARAMETER_COPY_PREFIX } from '../compiler/names/machines.ts';
import {
  accessorPrefix,
  backedPropertyName,
  backingFieldName,
  capturedParameterName,
  isBracketed,
  ownerInName,
  parameterFieldName,
} from '../compiler/names/members.ts';
import { hasGeneratedName } from '../compiler/names/types.ts';
import { InstructionReader } from '../metadata/method-body.ts';
import { Opcode } from '../metadata/opcodes.ts';
import { Col, Table } from '../metadata/schema.ts';
import type { Entity } from '../symbols/entity.ts';
import { Event, Field, type Member, Method, Property } from '../symbols/members.ts';
import type { Module } from '../symbols/module.ts';
import type { Type } from '../symbols/type.ts';
import { TypeDef } from '../symbols/type-def.ts';
import { explicitlyImplemented } from './families.ts';
import type { MadeNames } from './made-names.ts';
import { type AssemblyNotes, entryIn, type Note } from './model.ts';
import { evidenceOfRenaming } from './restored/evidence.ts';
import { RestoredNames } from './restored/index.ts';
import { enclosingNamespaces, ownTypeParameters, type Subject, SubjectIndex } from './subjects.ts';
import { isUnreadable } from './unreadable.ts';

export type Named = Entity & { readonly name: string };

/** The row that holds a subject's name, if one does. */
export function entityOf(subject: Subject): Named | null {
  if (subject.kind === 'parameter') return subject.symbol.parameters[subject.index];
  if (subject.kind === 'type parameter') return ownTypeParameters(subject.symbol)[subject.index];
  return subject.kind === 'declaration' ? subject.symbol : null;
}

/** A noted namespace takes those within it along. `made` has new last parts. */
export function renamedNamespace(namespace: string, noted: ReadonlyMap<string, string>, made: ReadonlyMap<string, string>): string {
  if (noted.size + made.size === 0) return namespace;
  let result = '';
  for (const name of enclosingNamespaces(namespace).reverse()) {
    const last = made.get(name) ?? name.slice(name.lastIndexOf('.') + 1);
    result = noted.get(name) ?? (name.includes('.') ? `${result}.${last}` : last);
  }
  return result;
}

export class ModuleNames {
  /** By token. A type's is without its arity. */
  readonly names: Map<number, string>;
  /** By the token of their declaration, parameter or type parameter. */
  readonly notes = new Map<number, Note>();
  readonly namespaceNotes = new Map<string, Note>();
  /** By the token of the method, and the key of the variable. */
  readonly variables = new Map<number, Map<string, Note>>();
  /** Of the parameters that have no row: by the token of the method, and their index. */
  readonly parameters = new Map<number, Map<number, Note>>();
  readonly made: MadeNames;
  /** Only the input has them, since only its code is printed. */
  readonly restored: RestoredNames | null;
  private readonly module: Module;
  private readonly namesIn: (module: Module) => ModuleNames;
  private readonly notedNamespaces = new Map<string, string>();
  /** The top-level types in which a note gives something a name. */
  private readonly notedTypes = new Set<TypeDef>();

  constructor(module: Module, made: MadeNames, notes: AssemblyNotes | undefined, namesIn: (module: Module) => ModuleNames) {
    this.module = module;
    this.made = made;
    this.namesIn = namesIn;
    this.names = new Map(made.names);
    for (const [id, note] of notes ?? []) {
      const subject = SubjectIndex.of(module).find(id);
      if (subject) this.place(subject, note);
    }
    const evidence = module === module.system.main ? evidenceOfRenaming(module.file) : null;
    this.restored =
      evidence &&
      new RestoredNames(evidence, (token) => this.notes.has(token), {
        of: ({ token, name }) => this.names.get(token) ?? name,
        ofParameter: (method, { token, name, index }) =>
          (this.names.get(token) ?? this.parameters.get(method.token)?.get(index)?.name ?? name) || `arg${index}`,
      });
  }

  /** Undefined where it keeps its name. */
  nameAt(token: number): string | undefined {
    return this.restored?.of(token) ?? this.names.get(token);
  }

  namespace(original: string): string {
    return renamedNamespace(original, this.notedNamespaces, this.made.namespaces);
  }

  /** Apart from the constructor, since it asks for the names of other assemblies, which may ask for these. */
  derive(): void {
    const { module } = this;
    const isMain = module === module.system.main;
    if (!isMain && this.names.size === 0) return;
    const md = module.metadata;
    // Reading every member of a large assembly would take far longer than showing one of its types.
    const hasNewNames = (row: number): boolean => this.made.names.size > 0 || this.notedTypes.has(module.typeDef(row).outermost);
    if (isMain && this.names.size > 0) {
      const methods = new Set<number>();
      forEachRow(module, Table.TypeDef, (row) => {
        if (hasNewNames(row)) for (const method of md.list(Col.TypeDefMethodList, row)) methods.add(method);
      });
      forEachRow(module, Table.MethodDef, (row) => methods.has(row) && this.deriveCaptures(module.methodDef(row)));
    }
    forEachRow(module, Table.TypeDef, (row, token) => {
      // An explicit implementation has the names of other types and members in its own.
      if (hasNewNames(row) || md.rowWhere(Col.MethodImplClass, token) !== 0) this.deriveMembers(module.typeDef(row));
    });
    if (!isMain) return;
    forEachRow(module, Table.ManifestResource, (row, token) =>
      this.deriveResource(token, module.metadata.string(Col.ManifestResourceName, row)),
    );
  }

  private place(subject: Subject, note: Note): void {
    if (subject.kind === 'variable') entryIn(this.variables, subject.symbol.token, () => new Map()).set(subject.key, note);
    else if (subject.kind === 'namespace') {
      this.namespaceNotes.set(subject.name, note);
      if (note.name !== undefined) this.notedNamespaces.set(subject.name, note.name);
    }
    const entity = entityOf(subject);
    if (subject.kind === 'parameter' && entity?.isMissing)
      entryIn(this.parameters, subject.symbol.token, () => new Map()).set(subject.index, note);
    if (entity === null || entity.isMissing) return;
    this.notes.set(entity.token, note);
    if (note.name === undefined) return;
    this.names.set(entity.token, note.name);
    if (subject.kind !== 'namespace') this.notedTypes.add(typeOf(subject.symbol).outermost);
    if (subject.kind === 'parameter') this.renameTwins(subject.symbol, subject.index, note.name);
    else if (subject.kind === 'type parameter' && subject.symbol instanceof TypeDef)
      this.renameRepeats(subject.symbol, subject.symbol.type.args.length - subject.symbol.arity + subject.index, note.name);
  }

  /** C# declares an indexer's parameters once for both accessors, and a delegate's once for its three methods. */
  private renameTwins(method: Method, index: number, name: string): void {
    const twins = method.association ? accessorsOf(method.association) : method.declaring.isDelegate ? method.declaring.methods : [];
    for (const { parameters, isConstructor } of twins) {
      const twin = isConstructor ? undefined : parameters.find((other) => other.name === method.parameters[index].name);
      if (twin && !twin.isMissing) this.names.set(twin.token, name);
    }
  }

  /** A nested type repeats the type parameters of those around it. */
  private renameRepeats(def: TypeDef, index: number, name: string): void {
    for (const nested of def.nestedTypes) {
      const parameter = nested.type.args[index]?.parameter;
      if (parameter && !parameter.isMissing) this.names.set(parameter.token, name);
      this.renameRepeats(nested, index, name);
    }
  }

  private nameOf({ module, token, name, isMissing }: Named): string {
    return isMissing ? name : (this.namesIn(module).names.get(token) ?? name);
  }

  private rename(symbol: Named, name: string): void {
    if (name !== symbol.name) this.names.set(symbol.token, name);
  }

  private dottedName(def: TypeDef): string {
    const outer = def.declaring
      ? this.dottedName(def.declaring)
      : def.isMissing
        ? def.namespace
        : this.namesIn(def.module).namespace(def.namespace);
    return outer ? `${outer}.${this.nameOf(def)}` : this.nameOf(def);
  }

  private deriveMembers(def: TypeDef): void {
    const members = membersOf(def);
    /** By original name, the new names that generated ones may hold. */
    const owners = new Map<string, string>();
    for (const member of members) {
      if (isBracketed(member.name)) continue;
      this.deriveMember(member);
      const renamed = this.names.get(member.token);
      if (renamed !== undefined && !owners.has(member.name)) owners.set(member.name, renamed);
    }
    for (const field of def.fields) {
      const [property, captured] = [backedPropertyName(field.name), capturedParameterName(field.name)];
      const constructors = captured === null ? [] : def.methodsNamed('.ctor');
      const parameter = constructors.flatMap(({ parameters }) => parameters).find(({ name }) => name === captured);
      if (property !== null) this.rename(field, backingFieldName(owners.get(property) ?? property));
      else if (parameter) this.rename(field, parameterFieldName(this.nameOf(parameter)));
    }
    this.derivePositions(def, owners);
    const follow = (symbol: Method | TypeDef): void => {
      if (!hasGeneratedName(symbol)) return;
      const owner = ownerInName(symbol.name) ?? '';
      // A type's name holds no dot.
      const renamed = symbol instanceof TypeDef ? owners.get(owner)?.replaceAll('.', '-') : owners.get(owner);
      if (renamed !== undefined)
        this.rename(
          symbol,
          symbol.name.replace(owner, () => renamed),
        );
      if (symbol instanceof TypeDef) [...symbol.methods, ...symbol.nestedTypes].forEach(follow);
    };
    [...def.methods, ...def.nestedTypes].forEach(follow);
  }

  /** A positional record declares a property and a parameter with one name, unless a note tells them apart. */
  private derivePositions(def: TypeDef, owners: ReadonlyMap<string, string>): void {
    const deconstruct =
      owners.size > 0 ? def.methodsNamed('Deconstruct').find(({ isCompilerGenerated }) => isCompilerGenerated) : undefined;
    const namesOf = ({ parameters }: Method): string => parameters.map(({ name }) => name).join();
    const primary = deconstruct && def.methodsNamed('.ctor').find((method) => namesOf(method) === namesOf(deconstruct));
    if (!primary || primary.parameters.some(({ token }) => this.notes.get(token)?.name !== undefined)) return;
    for (const parameter of [...primary.parameters, ...deconstruct.parameters])
      this.rename(parameter, owners.get(parameter.name) ?? parameter.name);
  }

  private deriveMember(member: Member): void {
    const implemented = explicitlyImplemented(member);
    if (implemented) {
      const isAccessor = member instanceof Property || member instanceof Event;
      const declared = isAccessor ? implemented.definition.association : implemented.definition;
      if (declared) this.deriveExplicit(member, implemented.owner, declared);
    } else if (member instanceof Method && member.association && this.names.has(member.association.token))
      this.rename(member, accessorPrefix(member) + this.nameOf(member.association));
    else if (member instanceof Field && !this.notes.has(member.token)) {
      const event = member.declaring.membersNamed(member.name).find((other) => other instanceof Event && other.type === member.type);
      if (event) this.rename(member, this.nameOf(event));
    }
  }

  /** As in `Shop.IStore<Shop.Item>.Add`, where any of the three may have a new name. */
  private deriveExplicit(member: Member, contract: Type, declared: Member): void {
    const association = declared instanceof Method ? declared.association : null;
    const isRenamedAccessor = declared instanceof Method && association !== null && this.nameOf(association) !== association.name;
    const last = isRenamedAccessor ? accessorPrefix(declared) + this.nameOf(association) : this.nameOf(declared);
    const isObfuscated = isUnreadable(member.name);
    if (isObfuscated && contract.def) this.rename(member, `${this.dottedName(contract.def)}.${last}`);
    if (isObfuscated || !member.name.endsWith(`.${declared.name}`)) return;
    const words = new Map<string, string>();
    const collect = (type: Type): void => {
      if (type.parameter) words.set(type.parameter.name, this.nameOf(type.parameter));
      else if (type.element !== type) collect(type.element);
      for (let def = type.def; def; def = def.declaring)
        words.set(plainName(def), this.dottedName(def)).set(`.${def.name}`, `.${this.nameOf(def)}`);
      type.args.forEach(collect);
    };
    collect(contract);
    const qualifier = member.name.slice(0, -declared.name.length - 1).replace(/[^<>,[\]()?*: ]+/g, (word) => words.get(word) ?? word);
    this.rename(member, `${qualifier}.${last}`);
  }

  /** A closure or state machine keeps a parameter in a field of the same name, and has copies of the method's type parameters. */
  private deriveCaptures(method: Method): void {
    const renamed = method.parameters.filter(({ token }) => this.names.has(token));
    if (!method.hasBody || renamed.length + method.typeArguments.length + method.owner.args.length === 0) return;
    for (const il = new InstructionReader(method.readBody().code); il.next(); ) {
      if (il.opcode === Opcode.Newobj) this.deriveCopies(this.module.method(il.operand, method.owner.args, method.typeArguments).owner);
      if (il.opcode !== Opcode.Stfld) continue;
      const field = this.module.field(il.operand, method.owner.args, method.typeArguments).definition;
      const parameter = renamed.find(({ name }) => field.name === name || field.name === PARAMETER_COPY_PREFIX + name);
      if (!parameter || field.module !== this.module || field.isMissing || !hasGeneratedName(field.declaring)) continue;
      const name = this.nameOf(parameter);
      for (const prefix of field.declaring.fieldNamed(name) ? [] : ['', PARAMETER_COPY_PREFIX]) {
        const holder = field.declaring.fieldNamed(prefix + parameter.name);
        if (holder) this.rename(holder, prefix + name);
      }
    }
  }

  private deriveCopies({ def, args }: Type): void {
    if (def?.module !== this.module || def.declaring === null || !hasGeneratedName(def)) return;
    args.forEach(({ parameter }, i) => {
      const copy = def.type.args[i]?.parameter;
      if (parameter && copy && !copy.isMissing && copy.name === parameter.name) this.rename(copy, this.nameOf(parameter));
    });
  }

  /** A form finds its resources by its type's name. A type that has the name in a string goes on finding them by that. */
  private deriveResource(token: number, name: string): void {
    const { module } = this;
    const stem = name.endsWith('.resources') ? name.slice(0, -'.resources'.length) : '';
    const dot = stem.lastIndexOf('.');
    const declared = module.namespaces.get(stem.slice(0, Math.max(dot, 0)))?.get(stem.slice(dot + 1));
    const def = declared === undefined ? null : symbolAt(module, declared);
    if (!(def instanceof TypeDef) || this.dottedName(def) === stem) return;
    for (const method of def.methods.filter(({ hasBody }) => hasBody)) {
      for (const il = new InstructionReader(method.readBody().code); il.next(); )
        if (il.opcode === Opcode.Ldstr && module.metadata.userString(il.operand) === stem) return;
    }
    this.names.set(token, `${this.dottedName(def)}.resources`);
  }
}

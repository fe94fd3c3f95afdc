// Lays new names over an input and its references. There are two type systems: the original one answers what each row refers to,
// and the one that everything else uses reads the renamed files.

import { holderOf, membersOf, symbolAt } from '../analysis/describe.ts';
import { accessorsOf } from '../analysis/member-usages.ts';
import { escapeInvisible } from '../csharp/print/literals.ts';
import type { AssemblyFile, AssemblyName } from '../metadata/assembly-file.ts';
import { BadImageError } from '../metadata/blob.ts';
import type { Renaming } from '../metadata/renaming.ts';
import { Col, makeToken, rowOf, Table, tableOf } from '../metadata/schema.ts';
import { Attribute } from '../symbols/attributes.ts';
import { documentationId } from '../symbols/doc-ids.ts';
import { Field, Method, Property } from '../symbols/members.ts';
import type { Module } from '../symbols/module.ts';
import { findByPath } from '../symbols/serialized-names.ts';
import { NO_TYPES, Type } from '../symbols/type.ts';
import { TypeDef } from '../symbols/type-def.ts';
import { type ReferenceResolver, TypeSystem } from '../symbols/type-system.ts';
import { MadeNames } from './made-names.ts';
import { entryIn, type Naming } from './model.ts';
import { ModuleNames, type Named } from './module-names.ts';
import { evidenceOfRenaming } from './restored/evidence.ts';
import { enclosingNamespaces, ownTypeParameters } from './subjects.ts';
import { hasUnreadableNames } from './unreadable.ts';

/** Their string arguments are names of parameters or members. */
const NAMING_ATTRIBUTE =
  /^System\.(Runtime\.CompilerServices\.(CallerArgumentExpression|InterpolatedStringHandlerArgument)|Diagnostics\.CodeAnalysis\.(NotNullIfNotNull|MemberNotNull(When)?)|Reflection\.DefaultMember)Attribute$/;

const COLLECTION_BUILDER = 'System.Runtime.CompilerServices.CollectionBuilderAttribute';

/** It is also the resolver of the renamed type system. */
export class Overlay implements ReferenceResolver {
  readonly original: TypeSystem;
  private readonly naming: Naming | undefined;
  private readonly files = new Map<AssemblyFile, AssemblyFile>();
  private readonly made = new Map<Module, MadeNames>();
  private readonly names = new Map<Module, ModuleNames>();

  constructor(original: TypeSystem, naming?: Naming) {
    this.original = original;
    this.naming = naming;
  }

  readonly resolve = (name: AssemblyName, from: AssemblyFile): AssemblyFile | null => {
    const file = this.original.resolver.resolve(name, from.unrenamed);
    return file && (this.isFramework(file) && !this.naming?.notes.has(file.identity.name) ? file : this.renamed(file));
  };

  readonly isFramework = (file: AssemblyFile): boolean => this.original.resolver.isFramework?.(file.unrenamed) === true;

  renamed(file: AssemblyFile): AssemblyFile {
    return entryIn(this.files, file, () => file.renamed(new FileRenaming(this, this.original.moduleOf(file), file)));
  }

  readonly madeIn = (module: Module): MadeNames => {
    let made = this.made.get(module);
    if (!made) {
      made = new MadeNames(module, this.madeIn, this.naming?.madeNames?.get(module.name));
      this.made.set(module, made);
      if (module === this.original.main || !this.isFramework(module.file)) made.fill();
    }
    return made;
  };

  readonly namesIn = (module: Module): ModuleNames => {
    let names = this.names.get(module);
    if (!names) {
      names = new ModuleNames(module, this.madeIn(module), this.naming?.notes.get(module.name), this.namesIn);
      this.names.set(module, names);
      names.derive();
    }
    return names;
  };

  /** Undefined where it keeps its name. */
  newName({ module, token, isMissing }: Named): string | undefined {
    return isMissing ? undefined : this.namesIn(module).nameAt(token);
  }
}

class FileRenaming implements Renaming {
  readonly original: AssemblyFile;
  readonly overlay: Overlay;
  readonly module: Module;
  /** By column and row. Null where the text is kept. */
  private readonly cells = new Map<number, string | null>();

  constructor(overlay: Overlay, module: Module, original: AssemblyFile) {
    this.overlay = overlay;
    this.module = module;
    this.original = original;
  }

  private get names(): ModuleNames {
    return this.overlay.namesIn(this.module);
  }

  string(column: Col, row: number): string | undefined {
    // Another build of an assembly that is already loaded has other rows.
    if (this.module.file !== this.original) return undefined;
    const key = row * 0x400 + column;
    let text = this.cells.get(key);
    if (text === undefined) {
      try {
        text = this.read(column, row) ?? null;
      } catch (error) {
        // The reader of the renamed file meets the damage too, and reports it.
        if (!(error instanceof BadImageError)) throw error;
        text = null;
      }
      this.cells.set(key, text);
    }
    return text ?? undefined;
  }

  parameterName(methodToken: number, index: number): string | undefined {
    return this.names.parameters.get(methodToken)?.get(index)?.name ?? this.names.restored?.ofParameter(methodToken, index);
  }

  isRestored(token: number): boolean {
    return this.module.file === this.original && this.names.restored?.of(token) !== undefined;
  }

  typePath(path: string[], assembly: string | null): string[] {
    const renamed: string[] = [];
    for (let def: TypeDef | null = findByPath(this.module, path, assembly); def; def = def.declaring) {
      const [namespace, name] = [this.namespaceOf(def) ?? def.namespace, this.typeName(def) ?? def.metadataName];
      renamed.unshift(def.declaring || namespace === '' ? name : `${namespace}.${name}`);
    }
    return renamed;
  }

  argumentName(attributeRow: number, name: string): string {
    for (let type: Type | null = new Attribute(this.module, attributeRow).ctor.owner; type?.def; type = type.baseType) {
      const member = type.def.membersNamed(name).find((symbol) => symbol instanceof Property || symbol instanceof Field);
      if (member) return this.overlay.newName(member) ?? name;
    }
    return name;
  }

  argumentText(attributeRow: number, text: string): string {
    const { module } = this;
    const attribute = new Attribute(module, attributeRow);
    const { typeName } = attribute;
    const builder = typeName === COLLECTION_BUILDER ? attribute.args[0].value : null;
    const create = builder instanceof Type ? builder.def?.methodsNamed(text)[0] : undefined;
    if (create) return this.overlay.newName(create) ?? text;
    const holder = NAMING_ATTRIBUTE.test(typeName)
      ? holderOf(module, module.metadata.token(Col.CustomAttributeParent, attributeRow))
      : null;
    if (holder === null) return text;
    const members = membersOf(holder instanceof TypeDef ? holder : holder.declaring);
    const candidates: readonly Named[] = typeName.includes('Member') ? members : holder instanceof Method ? holder.parameters : [];
    const named = candidates.find(({ name }) => name === text);
    return (named && this.overlay.newName(named)) ?? text;
  }

  originalId(token: number): string {
    const symbol = symbolAt(this.module, token);
    return symbol ? documentationId(symbol) : '';
  }

  remarks(token: number): string[] {
    const symbol = symbolAt(this.module, token);
    if (symbol === null) return [];
    const { notes, names, made, parameters: rowless, variables } = this.names;
    const isRenamed = made.names.has(token) || notes.get(token)?.name !== undefined;
    const lines = isRenamed && names.has(token) && names.get(token) !== symbol.name ? [`Originally ${escapeInvisible(symbol.name)}`] : [];
    const add = (label: string, comment: string | undefined): void => {
      if (comment) lines.push(label + comment);
    };
    add('', notes.get(token)?.comment);
    const methods = symbol instanceof TypeDef ? symbol.methodsNamed(symbol.isDelegate ? 'Invoke' : '') : accessorsOf(symbol);
    const generics = symbol instanceof Method || symbol instanceof TypeDef ? ownTypeParameters(symbol) : [];
    for (const part of [...generics, ...methods.flatMap(({ parameters }) => parameters)])
      add(`${names.get(part.token) ?? part.name}: `, notes.get(part.token)?.comment);
    for (const method of methods) {
      if (method !== symbol) add('', notes.get(method.token)?.comment);
      for (const [index, { name = `arg${index}`, comment }] of rowless.get(method.token) ?? []) add(`${name}: `, comment);
      for (const [key, { name = key, comment }] of variables.get(method.token) ?? []) add(`${name}: `, comment);
    }
    return lines;
  }

  namespaceRemarks(namespace: string): string[] {
    const { names } = this;
    const enclosing = enclosingNamespaces(namespace);
    return [...new Set([...names.made.namespaces.keys(), ...names.namespaceNotes.keys()])].flatMap((original) => {
      const [renamed, comment] = [names.namespace(original), names.namespaceNotes.get(original)?.comment];
      if (!enclosing.includes(renamed)) return [];
      const label = renamed === namespace ? '' : `${renamed}: `;
      return [...(renamed === original ? [] : [`${label}Originally ${escapeInvisible(original)}`]), ...(comment ? [label + comment] : [])];
    });
  }

  variables(methodToken: number): ReturnType<Renaming['variables']> {
    return this.names.variables.get(methodToken);
  }

  private read(column: Col, row: number): string | undefined {
    const { module } = this;
    const token = makeToken(column >> 4, row);
    switch (column) {
      case Col.TypeDefName:
      case Col.TypeRefName:
      case Col.ExportedTypeName:
        return this.typeName(this.typeAt(token));
      case Col.TypeDefNamespace:
      case Col.TypeRefNamespace:
      case Col.ExportedTypeNamespace:
        return this.namespaceOf(this.typeAt(token));
      case Col.MemberRefName:
        return this.overlay.newName(module.member(token, NO_TYPES, NO_TYPES).definition);
      case Col.FieldName:
      case Col.MethodDefName:
      case Col.PropertyName:
      case Col.EventName:
      case Col.ParamName:
      case Col.GenericParamName:
      case Col.ManifestResourceName:
        return this.names.nameAt(token);
      default:
        return undefined;
    }
  }

  private typeAt(token: number): TypeDef | null {
    const { module } = this;
    const row = rowOf(token);
    if (tableOf(token) === Table.TypeDef) return module.typeDef(row);
    if (tableOf(token) === Table.TypeRef) return module.rawType(token).def;
    return module.findType(module.metadata.string(Col.ExportedTypeNamespace, row), module.metadata.string(Col.ExportedTypeName, row));
  }

  private typeName(def: TypeDef | null): string | undefined {
    const name = def ? this.overlay.newName(def) : undefined;
    return name && name + def?.metadataName.slice(def.name.length);
  }

  private namespaceOf(def: TypeDef | null): string | undefined {
    return def && !def.declaring && !def.isMissing ? this.overlay.namesIn(def.module).namespace(def.namespace) : undefined;
  }
}

export function overlayOf({ resolver }: TypeSystem): Overlay | null {
  return resolver instanceof Overlay ? resolver : null;
}

/** For a later build, so that what both have gets one made-up name. */
export function namingAfter(earlier: readonly TypeSystem[], naming: Naming = { notes: new Map() }): Naming {
  const overlays = earlier.flatMap((system) => overlayOf(system) ?? []);
  return { ...naming, madeNames: new Map(overlays.map(({ original: { main }, madeIn }) => [main.name, madeIn(main).byId()])) };
}

/** The same assembly, with the names that it was compiled with. */
export function originalOf(module: Module): Module {
  const { renaming } = module.file;
  return renaming instanceof FileRenaming ? renaming.module : module;
}

/** Where there are no notes and every name is readable, nothing is laid over the files. They may come from another such system. */
export function namedSystem(input: AssemblyFile, given: ReferenceResolver, naming?: Naming): TypeSystem {
  const file = input.unrenamed;
  const original = new TypeSystem(file, given instanceof Overlay ? given.original.resolver : given);
  if (naming === undefined && evidenceOfRenaming(file) === null && !hasUnreadableNames(file)) return original;
  const overlay = new Overlay(original, naming);
  return new TypeSystem(overlay.renamed(file), overlay);
}

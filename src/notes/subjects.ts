// The ids by which notes name their subjects. They are made of the original names, and hold no token, so they outlast a rebuild.

import { type Declared, membersOf, typeOf } from '../analysis/describe.ts';
import { forEachRow } from '../analysis/scanning.ts';
import { BadImageError } from '../metadata/blob.ts';
import { InstructionReader } from '../metadata/method-body.ts';
import { Table } from '../metadata/schema.ts';
import { documentationId } from '../symbols/doc-ids.ts';
import { Event, Field, Method, Property } from '../symbols/members.ts';
import type { Module } from '../symbols/module.ts';
import { TypeDef, type TypeParameter } from '../symbols/type-def.ts';
import { entryIn } from './model.ts';

export type Subject =
  | { readonly kind: 'namespace'; readonly module: Module; readonly name: string }
  | { readonly kind: 'declaration'; readonly symbol: Declared }
  | { readonly kind: 'parameter'; readonly symbol: Method; readonly index: number }
  | { readonly kind: 'type parameter'; readonly symbol: Method | TypeDef; readonly index: number }
  | { readonly kind: 'variable'; readonly symbol: Method; readonly key: string };

const PART = /^(.*?) (type parameter|parameter|variable) ([^ ]+)$/s;
const indexes = new WeakMap<Module, SubjectIndex>();

/** Those that it declares itself, without the ones that a nested type repeats. */
export function ownTypeParameters(symbol: Method | TypeDef): TypeParameter[] {
  const types = symbol instanceof Method ? symbol.typeArguments : symbol.type.args.slice(symbol.type.args.length - symbol.arity);
  return types.flatMap(({ parameter }) => parameter ?? []);
}

/** FNV-1a of the opcodes alone, since tokens change with every build. Empty for a method with no readable body. */
export function codeHash(method: Method): string {
  try {
    let hash = 0x811c9dc5;
    for (const il = new InstructionReader(method.readBody().code); il.next(); ) hash = Math.imul(hash ^ il.opcode, 0x01000193);
    return (hash >>> 0).toString(16).padStart(8, '0');
  } catch (error) {
    if (error instanceof BadImageError) return '';
    throw error;
  }
}

/** The namespace and each that encloses it, longest first. */
export function enclosingNamespaces(namespace: string): string[] {
  const all: string[] = [];
  for (let end = namespace.length; end > 0; end = namespace.lastIndexOf('.', end - 1)) all.push(namespace.slice(0, end));
  return all;
}

/** IL may overload by a method's result or a field's type, which a documentation id leaves out. */
function resultOf(symbol: Declared): string {
  if (symbol instanceof Method) return `~${symbol.returnType}`;
  return symbol instanceof Field || symbol instanceof Property || symbol instanceof Event ? `~${symbol.type}` : '';
}

export class SubjectIndex {
  /** Those that hold a type, directly or not. */
  readonly namespaces = new Set<string>();
  private readonly module: Module;
  /** By documentation id without its `T:`. An entry is removed once its types and their members have ids. */
  private readonly waiting = new Map<string, TypeDef[]>();
  private readonly symbols = new Map<string, Declared>();
  private readonly ids = new Map<Declared, string>();

  static of(module: Module): SubjectIndex {
    const index = indexes.get(module) ?? new SubjectIndex(module);
    indexes.set(module, index);
    return index;
  }

  private constructor(module: Module) {
    this.module = module;
    forEachRow(module, Table.TypeDef, (row) => {
      const def = module.typeDef(row);
      entryIn(this.waiting, documentationId(def).slice(2), () => []).push(def);
      if (!this.namespaces.has(def.namespace)) for (const name of enclosingNamespaces(def.namespace)) this.namespaces.add(name);
    });
  }

  idOf(subject: Subject): string {
    if (subject.kind === 'namespace') return `N:${subject.name}`;
    this.identify(documentationId(typeOf(subject.symbol)).slice(2));
    const id = this.ids.get(subject.symbol) ?? '';
    return subject.kind === 'declaration' ? id : `${id} ${subject.kind} ${subject.kind === 'variable' ? subject.key : subject.index}`;
  }

  /** Null if this build has no such subject. Whether a method has a variable is known only once it is decompiled. */
  find(id: string): Subject | null {
    if (id.startsWith('N:')) return this.namespaces.has(id.slice(2)) ? { kind: 'namespace', module: this.module, name: id.slice(2) } : null;
    const whole = this.declared(id);
    if (whole) return { kind: 'declaration', symbol: whole };
    const [, holder = '', kind, key] = PART.exec(id) ?? [];
    const [symbol, index] = [this.declared(holder), Number(key)];
    if (kind === 'type parameter' && (symbol instanceof Method || symbol instanceof TypeDef))
      return ownTypeParameters(symbol)[index] ? { kind, symbol, index } : null;
    if (!(symbol instanceof Method)) return null;
    return kind === 'variable' ? { kind, symbol, key } : symbol.parameters[index] ? { kind: 'parameter', symbol, index } : null;
  }

  private declared(id: string): Declared | undefined {
    // A name may hold dots, so each one is tried as the end of the type's.
    for (const typeName of enclosingNamespaces(id.slice(2).replace(/ #\d+$/, ''))) this.identify(typeName);
    return this.symbols.get(id);
  }

  private identify(typeName: string): void {
    const types = this.waiting.get(typeName) ?? [];
    this.waiting.delete(typeName);
    const namesakes = new Map<string, Declared[]>();
    for (const def of types) {
      try {
        for (const symbol of [def, ...membersOf(def)]) entryIn(namesakes, documentationId(symbol), () => []).push(symbol);
      } catch (error) {
        if (!(error instanceof BadImageError)) throw error;
      }
    }
    for (const [shared, symbols] of namesakes) {
      const counts = new Map<string, number>();
      for (const symbol of symbols) {
        const stem = symbols.length > 1 ? shared + resultOf(symbol) : shared;
        const count = (counts.get(stem) ?? 0) + 1;
        counts.set(stem, count);
        const id = count > 1 ? `${stem} #${count}` : stem;
        this.symbols.set(id, symbol);
        this.ids.set(symbol, id);
      }
    }
  }
}

export function moduleOf(subject: Subject): Module {
  return subject.kind === 'namespace' ? subject.module : subject.symbol.module;
}

export function subjectId(subject: Subject): string {
  return SubjectIndex.of(moduleOf(subject)).idOf(subject);
}

export function declarationId(symbol: Declared): string {
  return subjectId({ kind: 'declaration', symbol });
}

// Types and members by a part of their name. The index holds tokens and strings; only a match that is shown becomes a symbol.

import { isBracketed, TOP_LEVEL_MAIN } from '../compiler/names/members.ts';
import { sourceName } from '../compiler/names/types.ts';
import { Access, FieldFlags } from '../metadata/flags.ts';
import { Col, rowOf, Table } from '../metadata/schema.ts';
import type { Module } from '../symbols/module.ts';
import type { TypeDef } from '../symbols/type-def.ts';
import type { SymbolKind } from './answers.ts';
import { isGeneratedType } from './authors.ts';
import { describe, kindOf, symbolAt, typeRowOf } from './describe.ts';
import { underOriginalNames, unspelled } from './printed-names.ts';
import { escapeRegex, plainName, type Query, withoutGenerics } from './query.ts';
import { forEachRow } from './scanning.ts';

interface Entry {
  readonly token: number;
  readonly kind: SymbolKind;
  /** An explicit implementation goes without its interface, and a constructor by its type's. */
  readonly name: string;
  readonly lower: string;
  /** The member's type, or the type itself. */
  readonly def: TypeDef;
  /** The dotted name of what it is declared in. */
  readonly outer: string;
  /** The interface of an explicit implementation, as it is declared. */
  readonly face: string;
  /** Among equal fits, types go before members, public before hidden, and short before long. */
  readonly order: number;
}

export interface NameHit {
  readonly module: Module;
  readonly token: number;
  /** Lower is better. */
  readonly score: number;
}

enum Fit {
  Exact,
  OtherCase,
  Start,
  Inside,
  Humps,
  Namespace,
  None,
}

const MAX_ORDER_LENGTH = 255;
const MEMBER_ORDER = 512;
const HIDDEN_ORDER = 256;
const FIT_ORDER = 1024;
/** Where a parameter list starts, which is not inside type arguments. */
const PARAMETERS = /[([](?![^<(]*>\.)/;
const indexes = new WeakMap<Module, readonly Entry[]>();

function buildIndex(module: Module): Entry[] {
  const md = module.metadata;
  const entries: Entry[] = [];
  const homes: ({ readonly def: TypeDef; readonly name: string } | undefined)[] = [];
  const orderOf = (name: string, isPublic: boolean): number => Math.min(name.length, MAX_ORDER_LENGTH) + (isPublic ? 0 : HIDDEN_ORDER);
  forEachRow(module, Table.TypeDef, (row, token) => {
    const def = module.typeDef(row);
    if (isGeneratedType(def)) return;
    const name = sourceName(def);
    if (!def.isDelegate) homes[row] = { def, name: plainName(def) };
    const outer = def.declaring ? plainName(def.declaring) : def.namespace;
    if (row > 1)
      entries.push({
        token,
        kind: kindOf(def),
        name,
        lower: name.toLowerCase(),
        def,
        outer,
        face: '',
        order: orderOf(name, def.access === Access.Public),
      });
  });
  const add = (token: number, kind: SymbolKind, declared: string, flags: number): void => {
    const home = homes[typeRowOf(module, token)];
    if (home === undefined || (isBracketed(declared) && declared !== TOP_LEVEL_MAIN)) return;
    const { def } = home;
    const name = kind === 'constructor' ? def.name : declared.slice(declared.lastIndexOf('.') + 1);
    const isPublic = (flags & 7) === Access.Public && def.access === Access.Public;
    const face = kind === 'constructor' ? '' : declared.slice(0, Math.max(declared.lastIndexOf('.'), 0));
    entries.push({
      token,
      kind,
      name,
      lower: name.toLowerCase(),
      def,
      outer: home.name,
      face,
      order: MEMBER_ORDER + orderOf(name, isPublic),
    });
  };

  const accessors = new Set<number>();
  const accessorFlags = new Map<number, number>();
  forEachRow(module, Table.MethodSemantics, (row) => {
    const method = md.get(Col.MethodSemanticsMethod, row);
    const owner = md.token(Col.MethodSemanticsAssociation, row);
    accessors.add(method);
    accessorFlags.set(owner, Math.max(accessorFlags.get(owner) ?? 0, md.get(Col.MethodDefFlags, method) & 7));
  });
  const eventFields = new Set<string>();
  forEachRow(module, Table.Property, (row, token) =>
    add(token, 'property', md.string(Col.PropertyName, row), accessorFlags.get(token) ?? 0),
  );
  forEachRow(module, Table.Event, (row, token) => {
    eventFields.add(`${typeRowOf(module, token)} ${md.string(Col.EventName, row)}`);
    add(token, 'event', md.string(Col.EventName, row), accessorFlags.get(token) ?? 0);
  });
  forEachRow(module, Table.MethodDef, (row, token) => {
    if (accessors.has(row)) return;
    const name = md.string(Col.MethodDefName, row);
    add(token, name === '.ctor' || name === '.cctor' ? 'constructor' : 'method', name, md.get(Col.MethodDefFlags, row));
  });
  forEachRow(module, Table.Field, (row, token) => {
    const [name, flags] = [md.string(Col.FieldName, row), md.get(Col.FieldFlags, row)];
    if (!(flags & FieldFlags.RuntimeSpecialName) && !eventFields.has(`${typeRowOf(module, token)} ${name}`))
      add(token, 'field', name, flags);
  });
  return entries;
}

/** `StrBu` and `SB` stand for `StringBuilder`. */
function humpsPattern(name: string): RegExp | null {
  const humps = /^[A-Z][A-Za-z\d]*$/.test(name) ? name.split(/(?=[A-Z])/) : [];
  return humps.length < 2 ? null : new RegExp(`^${humps.join('[a-z\\d]*')}`);
}

function regexFit({ pattern, text }: Query): (entry: Entry) => Fit {
  const isQualified = text.includes('\\.');
  return ({ name, outer }) => (pattern.test(isQualified && outer ? `${outer}.${name}` : name) ? Fit.Inside : Fit.None);
}

/** Before the last dot is a part of the enclosing type's or namespace's name. */
function textFit(text: string, { options }: Query): (entry: Entry) => Fit {
  const whole = withoutGenerics(text.trim());
  const dot = whole.lastIndexOf('.');
  const [qualifier, wanted] = [whole.slice(0, Math.max(dot, 0)), whole.slice(dot + 1)];
  const finder = (source: string): RegExp => new RegExp(source, options.matchCase ? '' : 'i');
  const [inOuter, inWhole] = [qualifier, whole].map((part) => finder(escapeRegex(part)));
  const endsOuter = finder(`(?:^|\\.)${escapeRegex(qualifier)}$`);
  const humps = humpsPattern(wanted);
  const lowerWanted = wanted.toLowerCase();
  return ({ name, lower, outer, face, token, def }) => {
    const at = options.matchCase ? name.indexOf(wanted) : lower.indexOf(lowerWanted);
    let fit = at > 0 ? Fit.Inside : at === 0 ? Fit.Start : name[0] === wanted[0] && humps?.test(name) ? Fit.Humps : Fit.None;
    if (at === 0 && name.length === wanted.length) fit = name === wanted ? Fit.Exact : Fit.OtherCase;
    if (qualifier === '') return fit;
    if (fit !== Fit.None && inOuter.test(outer)) return endsOuter.test(outer) ? fit : Math.max(fit, Fit.Inside);
    if (fit !== Fit.None && face !== '' && endsOuter.test(`${outer}.${withoutGenerics(face)}`)) return Math.max(fit, Fit.Inside);
    return token === def.token && inWhole.test(outer) ? Fit.Namespace : Fit.None;
  };
}

/** A name may end in parameters as results show them, or in the start of those: `Parse(string)`, `Parse(str` or `this[int]`. */
function signatureFit(module: Module, text: string, query: Query): (entry: Entry) => Fit {
  const start = text.search(PARAMETERS);
  if (start <= 0) return textFit(text, query);
  const bare = (part: string): string => (query.options.matchCase ? part : part.toLowerCase()).replace(/\s/g, '');
  const parameters = bare(text.slice(start));
  const fitOf = textFit(text.slice(0, start).replace(/\bthis$/, 'Item'), query);
  return (entry) => {
    const fit = fitOf(entry);
    const symbol = fit === Fit.None ? null : symbolAt(module, entry.token);
    return symbol && bare(describe(symbol).name).includes(parameters) ? fit : Fit.None;
  };
}

/** The index leaves these out, so one is found only by its whole name. */
function generatedTypesCalled(module: Module, texts: readonly string[]): TypeDef[] {
  const wanted = texts.filter((text) => /[<@$]/.test(text)).map((text) => `.${withoutGenerics(text)}`);
  const types: TypeDef[] = [];
  if (wanted.length === 0) return types;
  forEachRow(module, Table.TypeDef, (row) => {
    const def = module.typeDef(row);
    if (isGeneratedType(def) && wanted.some((text) => `.${withoutGenerics(plainName(def))}`.endsWith(text))) types.push(def);
  });
  return types;
}

/** What was renamed is also found by its original name. */
export function searchNames(module: Module, query: Query): NameHit[] {
  const texts = query.options.regex ? [] : [...new Set([query.text, unspelled(query.text)])];
  const hits = new Map<number, NameHit>();
  const add = (token: number, kind: SymbolKind, def: TypeDef, score: number): void => {
    const isCovered = query.kinds.has(kind) && (query.covers(def) || query.covers(module.typeDef(rowOf(def.token))));
    if (isCovered && score < (hits.get(token)?.score ?? Number.POSITIVE_INFINITY)) hits.set(token, { module, token, score });
  };
  for (const named of [module, underOriginalNames(module)]) {
    if (named === null) continue;
    const entries = indexes.get(named) ?? buildIndex(named);
    indexes.set(named, entries);
    for (const fitOf of query.options.regex ? [regexFit(query)] : texts.map((text) => signatureFit(named, text, query))) {
      for (const entry of entries) {
        const fit = fitOf(entry);
        if (fit !== Fit.None) add(entry.token, entry.kind, entry.def, fit * FIT_ORDER + entry.order);
      }
    }
  }
  for (const def of generatedTypesCalled(module, texts)) add(def.token, kindOf(def), def, HIDDEN_ORDER);
  return [...hits.values()];
}

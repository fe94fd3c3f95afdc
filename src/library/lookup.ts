// Finds types and members by the names that people type.

import { membersOf, symbolAt } from '../analysis/describe.ts';
import { mayBeRespelled } from '../analysis/printed-names.ts';
import { withoutKeyword } from '../analysis/query.ts';
import { withoutFileHash } from '../analysis/stable-names.ts';
import { unescapeInvisible } from '../csharp/print/literals.ts';
import { Col, rowOf, Table, tableOf } from '../metadata/schema.ts';
import { originalOf } from '../notes/overlay.ts';
import { SubjectIndex } from '../notes/subjects.ts';
import { documentationId } from '../symbols/doc-ids.ts';
import { Field, type Member } from '../symbols/members.ts';
import type { Module } from '../symbols/module.ts';
import type { TypeDef } from '../symbols/type-def.ts';
import { LookupError } from './errors.ts';
import { membersPrintedAs, typesPrintedAs } from './lookup-printed.ts';
import { nearNames } from './near-names.ts';

/** Splits at `.`, `+` and `/`, and writes `<K, V>`, `<,>` and `{K,V}` as an arity. */
function segmentsOf(name: string): string[] {
  let text = name.replace(/^(T:|global::)/, '').replace(/\s/g, '');
  for (let previous = ''; previous !== text; ) {
    previous = text;
    text = text.replace(/(?<=[\p{L}\p{N}_])[<{]([^<>{}]*)[>}]/gu, (_, list: string) => `\`${list.split(',').length}`);
  }
  return text.split(/[.+/]/);
}

function pathOf(def: TypeDef): string[] {
  const outer = def.declaring ? pathOf(def.declaring) : def.namespace ? def.namespace.split('.') : [];
  return [...outer, ...withoutFileHash(def.metadataName).split('.')];
}

function withoutArity(segment: string): string {
  return segment.replace(/`+\d+$/, '');
}

/** By their metadata names, so that no symbol is made of the others. */
function typesCalled(module: Module, fits: (name: string) => boolean): TypeDef[] {
  const md = module.metadata;
  const types: TypeDef[] = [];
  for (let row = 1; row <= md.rowCount(Table.TypeDef); row++)
    if (fits(md.passingString(Col.TypeDefName, row))) types.push(module.typeDef(row));
  return types;
}

/** The types that fit best: right letter case counts most, then the whole namespace, then the arity. */
export function matchingTypes(module: Module, name: string): TypeDef[] {
  const exact = typesCalled(module, (own) => name.endsWith(own)).filter((def) => def.fullName === name);
  if (exact.length > 0) return exact;
  const wanted = segmentsOf(name);
  const last = withoutArity(wanted[wanted.length - 1]).toLowerCase();
  const types = typesCalled(module, (own) => own.toLowerCase().includes(last));
  const penaltyOf = (def: TypeDef): number => {
    if (!def.name.toLowerCase().endsWith(last)) return Number.POSITIVE_INFINITY;
    const path = pathOf(def);
    let penalty = path.length === wanted.length ? 0 : 2;
    for (let back = 1; back <= wanted.length; back++) {
      const given = wanted[wanted.length - back];
      const whole = path[path.length - back] ?? '';
      const actual = given.includes('`') ? whole : withoutArity(whole);
      if (actual.toLowerCase() !== given.toLowerCase()) return Number.POSITIVE_INFINITY;
      penalty |= (actual === given ? 0 : 4) | (actual === whole ? 0 : 1);
    }
    return penalty;
  };
  const penalties = types.map(penaltyOf);
  const best = penalties.reduce((a, b) => Math.min(a, b), Number.MAX_VALUE);
  const found = types.filter((_, i) => penalties[i] === best);
  return found.length === 0 && mayBeRespelled(module, name) ? typesPrintedAs(module, name) : found;
}

export function ambiguous(name: string, matches: readonly string[]): LookupError {
  const candidates = matches.toSorted();
  return new LookupError(`'${name}' is ambiguous: ${candidates.join(', ')}`, true, candidates);
}

function notFound(what: string, name: string, module: Module, near: readonly string[]): LookupError {
  const hint = near.length > 0 ? `; did you mean ${near.join(', ')}?` : '';
  return new LookupError(`no ${what} '${name}' in ${module.name}${hint}`, false, near);
}

export function forwardTarget(module: Module, name: string): string | null {
  const md = module.metadata;
  const wanted = withoutArity(segmentsOf(name).join('.')).toLowerCase();
  for (let row = 1; row <= md.rowCount(Table.ExportedType); row++) {
    const full = `.${md.string(Col.ExportedTypeNamespace, row)}.${withoutArity(md.string(Col.ExportedTypeName, row))}`;
    const target = md.token(Col.ExportedTypeImplementation, row);
    if (tableOf(target) === Table.AssemblyRef && full.toLowerCase().endsWith(`.${wanted}`))
      return module.file.reference(rowOf(target)).name;
  }
  return null;
}

export function findType(module: Module, name: string): TypeDef {
  const found = matchingTypes(module, name);
  if (found.length === 1) return found[0];
  const fullName = (def: TypeDef): string => def.fullName;
  if (found.length > 1) throw ambiguous(name, found.map(fullName));
  const target = forwardTarget(module, name);
  if (target) throw new LookupError(`${module.name} only forwards '${name}' to ${target}`, false, []);
  throw notFound('type', name, module, nearNames(withoutArity(segmentsOf(name).at(-1) ?? ''), module.allTypes).map(fullName));
}

/** A parameter list without namespaces, keywords or letter case, so that `(string, int)` equals `(System.String,System.Int32)`. */
function parameterKey(id: string): string {
  return (/\((.*)\)/.exec(id)?.[1] ?? '')
    .toLowerCase()
    .replace(/\b(?:ref|out|in) +([^,]+)/g, '$1@')
    .replace(/\s|\w+\./g, '')
    .replace(/[<>]/g, (bracket) => (bracket === '<' ? '{' : '}'))
    .replace(/\w+/g, withoutKeyword);
}

function membersNamed(def: TypeDef, name: string): Member[] {
  const members = membersOf(def);
  const tests: ((member: Member) => boolean)[] = [
    (member) => member.name === name,
    (member) => member.name.toLowerCase() === name.toLowerCase(),
    (member) => member.name === '.ctor' && name.toLowerCase() === def.name.toLowerCase(),
    (member) => member.name.toLowerCase().endsWith(`.${name.toLowerCase()}`),
  ];
  const found = tests.map((test) => members.filter(test)).find((matches) => matches.length > 0) ?? membersPrintedAs(def, name);
  // An event's field has its name.
  return found.filter((member) => !(member instanceof Field) || found[0] instanceof Field);
}

export function isToken(name: string): boolean {
  return /^(0x[0-9a-f]{1,8}|[0-9][0-9a-f]{7})$/i.test(name);
}

/** By documentation id, hex token or `Type.Name`. The last gives every overload, unless a parameter list follows. */
export function findMembers(module: Module, id: string): (TypeDef | Member)[] {
  if (isToken(id)) {
    const symbol = symbolAt(module, Number.parseInt(id, 16));
    if (!symbol) throw notFound('type or member with token', id, module, []);
    return [symbol];
  }
  if (id.startsWith('T:')) return [findType(module, id)];
  // The ids in a notes file, and in the XML documentation, have the original names.
  const noted = /^[MFPE]:/.test(id) && mayBeRespelled(module, id) ? SubjectIndex.of(originalOf(module)).find(unescapeInvisible(id)) : null;
  const original = noted?.kind === 'declaration' ? symbolAt(module, noted.symbol.token) : null;
  const path = id
    .replace(/^[MFPE]:/, '')
    .replace(/\(.*/, '')
    .replace('::', '.');
  let near: Member[] = [];
  // A member's own name may hold dots, so each one is tried as the end of the type's.
  for (let dot = path.lastIndexOf('.'); dot > 0; dot = path.lastIndexOf('.', dot - 1)) {
    const owners = matchingTypes(module, path.slice(0, dot));
    const exact = /^[MFPE]:/.test(id) ? owners.flatMap(membersOf).filter((member) => documentationId(member) === id) : [];
    if (exact.length > 0) return exact;
    const name = withoutArity(path.slice(dot + 1).replace(/(?<=\w)<[^<>]*>$/, '')).replaceAll('#', '.');
    const named = owners.flatMap((def) => membersNamed(def, name));
    const found = id.includes('(') ? named.filter((member) => parameterKey(documentationId(member)) === parameterKey(id)) : named;
    if (found.some((member) => member.declaring !== found[0].declaring)) throw ambiguous(id, found.map(documentationId));
    if (found.length > 0) return found;
    if (near.length === 0) near = named.length > 0 ? named : nearNames(name, owners.flatMap(membersOf));
  }
  if (original) return [original];
  // F# and obfuscators put brackets in names.
  for (let dot = mayBeRespelled(module, id) ? id.indexOf('.') : -1; dot > 0; dot = id.indexOf('.', dot + 1)) {
    const found = typesPrintedAs(module, id.slice(0, dot)).flatMap((def) => membersPrintedAs(def, id.slice(dot + 1)));
    if (found.length > 0 && found.every((member) => member.declaring === found[0].declaring)) return found;
  }
  if (near.length === 0) near = nearNames(path.slice(path.lastIndexOf('.') + 1), module.allTypes.flatMap(membersOf));
  throw notFound('member', id, module, near.map(documentationId));
}

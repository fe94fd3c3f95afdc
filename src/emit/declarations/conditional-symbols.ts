// The compiler drops each call of a `[Conditional("X")]` method, and each use of such an attribute class, unless `X` is
// defined. Whatever is in the IL was kept, so the text must define its symbol.

import { Kind, type Syntax, syntax } from '../../csharp/syntax.ts';
import { BadImageError } from '../../metadata/blob.ts';
import { Opcode } from '../../metadata/opcodes.ts';
import { Col, makeToken, Table } from '../../metadata/schema.ts';
import { ElementType, SignatureHeader } from '../../metadata/signatures.ts';
import type { Entity } from '../../symbols/entity.ts';
import { Known } from '../../symbols/known.ts';
import { Method } from '../../symbols/members.ts';
import type { Module } from '../../symbols/module.ts';
import { NO_TYPES } from '../../symbols/type.ts';
import type { TypeDef } from '../../symbols/type-def.ts';
import type { FileScope } from '../file-scope.ts';

const CONDITIONAL = 'System.Diagnostics.ConditionalAttribute';
const ACCESSOR = /^(?:[gs]et|add|remove|op)_/;

const needed = new WeakMap<FileScope, Set<string>>();

/** Where there are several, any one will do. */
function ownSymbol(entity: Entity): string | null {
  return entity.attribute(CONDITIONAL)?.firstString ?? null;
}

function symbolOfMethod(method: Method): string | null {
  if (method.signature.returnType.known !== Known.Void) return null;
  let root = method.definition;
  for (let base = root.overridden; base !== null; base = base.overridden) root = base.definition;
  return ownSymbol(root);
}

function symbolOfAttribute(type: TypeDef): string | null {
  let symbol: string | null = null;
  for (let def: TypeDef | null | undefined = type; def && symbol === null; def = def.baseType?.def) symbol = ownSymbol(def);
  return symbol;
}

/** Notes that the text calls a method, or applies an attribute class. Returns whether that needs a symbol. */
export function noteConditionalUse(scope: FileScope, used: Method | TypeDef): boolean {
  const symbol = used instanceof Method ? symbolOfMethod(used) : symbolOfAttribute(used);
  if (symbol !== null) needed.set(scope, (needed.get(scope) ?? new Set<string>()).add(symbol));
  return symbol !== null;
}

export function symbolsNeededBy(scope: FileScope): string[] {
  return [...(needed.get(scope) ?? [])];
}

/** For a single text, whose first line is written before any body is read. */
export function symbolsNeededByModule(module: Module): string[] {
  const md = module.metadata;
  const symbols: string[] = [];
  const add = (token: number, find: (method: Method) => string | null): void => {
    const member = module.member(token, NO_TYPES, NO_TYPES);
    const symbol = member instanceof Method ? find(member) : null;
    if (symbol !== null) symbols.push(symbol);
  };
  for (let row = md.rowCount(Table.MemberRef); row > 0; row--) {
    const name = md.string(Col.MemberRefName, row);
    if (name === '.ctor' || ACCESSOR.test(name)) continue;
    unlessDamaged(() => returnsVoid(module, row) && add(makeToken(Table.MemberRef, row), symbolOfMethod));
  }
  const seen = new Set<number>();
  const own = new Set<number>();
  for (let row = md.rowCount(Table.CustomAttribute); row > 0; row--) {
    const ctor = md.token(Col.CustomAttributeType, row);
    unlessDamaged(() => {
      if (module.typeNameAt(ctor) === CONDITIONAL) own.add(md.token(Col.CustomAttributeParent, row));
      if (!seen.has(ctor)) add(ctor, ({ declaring }) => symbolOfAttribute(declaring));
    });
    seen.add(ctor);
  }
  for (const token of calledAmong(module, own)) unlessDamaged(() => add(token, symbolOfMethod));
  return symbols;
}

/** The damage is reported where the row is used. */
function unlessDamaged(read: () => unknown): void {
  try {
    read();
  } catch (error) {
    if (!(error instanceof BadImageError)) throw error;
  }
}

/** Read from the signature's bytes, which spares resolving most references. */
function returnsVoid({ metadata }: Module, memberRef: number): boolean {
  const signature = metadata.blob(Col.MemberRefSignature, memberRef);
  if (signature.remaining < 3) return false;
  if (signature.u8() & SignatureHeader.Generic) signature.compressed();
  signature.compressed();
  return signature.peek() === ElementType.Void;
}

/** May give too many, which does no harm: it looks for a call's bytes anywhere in the file. */
function calledAmong({ metadata: md, file }: Module, tokens: ReadonlySet<number>): number[] {
  if (tokens.size === 0) return [];
  const called = new Set<number>();
  const { bytes } = file.image;
  for (let end = bytes.indexOf(Table.MethodDef, 4); end >= 0; end = bytes.indexOf(Table.MethodDef, end + 1)) {
    const token = makeToken(Table.MethodDef, bytes[end - 3] | (bytes[end - 2] << 8) | (bytes[end - 1] << 16));
    if ((bytes[end - 4] === Opcode.Call || bytes[end - 4] === Opcode.Callvirt) && tokens.has(token)) called.add(token);
  }
  for (let row = md.rowCount(Table.MethodSpec); row > 0; row--) called.add(md.token(Col.MethodSpecMethod, row));
  return [...tokens].filter((token) => called.has(token));
}

function isDefinable(symbol: string): boolean {
  return symbol !== 'true' && symbol !== 'false' && (/^[A-Za-z_]\w*$/.test(symbol) || /^[\p{L}_][\p{L}\p{Nd}_]*$/u.test(symbol));
}

export function defineDirectives(symbols: readonly string[]): Syntax[] {
  const distinct = [...new Set(symbols)].filter(isDefinable);
  return distinct.sort().map((symbol) => syntax(Kind.Directive, [], `#define ${symbol}`));
}

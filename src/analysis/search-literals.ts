// Strings and numbers in bodies, constants, default arguments, attributes and resource tables.

import { formatDecimal } from '../csharp/decimal.ts';
import { singleDigits } from '../csharp/print/literals.ts';
import { decodeUtf8 } from '../metadata/blob.ts';
import { InstructionReader, stridesUpTo } from '../metadata/method-body.ts';
import { Opcode } from '../metadata/opcodes.ts';
import { readResourceValues } from '../metadata/resources.ts';
import { Col, rowOf, Table, tableOf } from '../metadata/schema.ts';
import { ElementType } from '../metadata/signatures.ts';
import { asText, decodeBase64, textsIn } from '../metadata/text-in-data.ts';
import type { AttributeValue } from '../symbols/attributes.ts';
import { decimalConstantOf } from '../symbols/decimal-constants.ts';
import { Entity } from '../symbols/entity.ts';
import type { Module } from '../symbols/module.ts';
import type { Encoding, Site } from './answers.ts';
import { scanArrays } from './array-texts.ts';
import { authorOf } from './authors.ts';
import { type Declared, holderOf, typeOf } from './describe.ts';
import type { Query } from './query.ts';
import { forEachBody, forEachRow } from './scanning.ts';
import { searchXamlStrings } from './xaml-search.ts';

export interface LiteralHit {
  readonly holder: Declared;
  readonly match: 'string' | 'number';
  readonly text: string;
  readonly encoding?: Encoding;
  readonly site?: Site;
  readonly resource?: string;
}

interface Literal {
  /** A number is given as its digits, unless it is a 32-bit integer in a body. */
  readonly value: string | number;
  readonly holder: number;
  /** -1 outside a body. */
  readonly offset: number;
  readonly encoding?: Encoding;
}

type Found = (value: Literal['value'], holder: number, offset: number) => void;

const DECIMAL_CONSTANT = 'System.Runtime.CompilerServices.DecimalConstantAttribute';
/** Their arguments are the compiler's own. */
const GENERATED_ATTRIBUTE =
  /^System\.Runtime\.CompilerServices\.(Nullable|\w+StateMachine|ExtensionMarker|RefSafetyRules|CompilationRelaxations)/;
/** The prolog, and a count of no named arguments. */
const EMPTY_ATTRIBUTE_BYTES = 4;
const MIN_BASE64_DATA = 64;
const DECIMAL_PARTS = 5;
const TO_STRING = stridesUpTo((opcode) => opcode === Opcode.Ldstr);
const literals = { string: new WeakMap<Module, readonly Literal[]>(), number: new WeakMap<Module, readonly Literal[]>() };
const resourceStrings = new WeakMap<Module, readonly LiteralHit[]>();

function isDecimalConstructor(module: Module, token: number): boolean {
  if (module.typeNameAt(token) !== 'System.Decimal') return false;
  const column = tableOf(token) === Table.MethodDef ? Col.MethodDefName : Col.MemberRefName;
  return module.metadata.string(column, rowOf(token)) === '.ctor';
}

function decimalText([low, middle, high, sign, scale]: readonly number[]): string {
  const units = (BigInt(high >>> 0) << 64n) | (BigInt(middle >>> 0) << 32n) | BigInt(low >>> 0);
  return formatDecimal({ units: sign ? -units : units, scale: scale & 0xff });
}

function scanStrings(module: Module, found: Found): void {
  forEachBody(module, ({ code }, method) => {
    for (const il = new InstructionReader(code); il.seek(TO_STRING); )
      if (il.opcode === Opcode.Ldstr) found(module.metadata.userString(il.operand), method, il.offset);
  });
}

function scanNumbers(module: Module, found: Found): void {
  forEachBody(module, ({ code }, method) => {
    const run: number[] = [];
    for (const il = new InstructionReader(code); il.next(); ) {
      const { opcode, offset } = il;
      if (opcode >= Opcode.LdcI4M1 && opcode <= Opcode.LdcI4) {
        const value = opcode < Opcode.LdcI4S ? opcode - Opcode.LdcI40 : il.operand;
        run.push(value);
        found(value, method, offset);
      } else {
        if (opcode === Opcode.LdcI8 || opcode === Opcode.LdcR8) found(`${il.wide}`, method, offset);
        else if (opcode === Opcode.LdcR4) found(singleDigits(Number(il.wide)), method, offset);
        else if (run.length >= DECIMAL_PARTS && (opcode === Opcode.Newobj || opcode === Opcode.Call)) {
          if (isDecimalConstructor(module, il.operand)) found(decimalText(run.slice(-DECIMAL_PARTS)), method, offset);
        }
        if (run.length > 0) run.length = 0;
      }
    }
  });
}

function scanDeclarations(module: Module, kind: LiteralHit['match'], found: Found): void {
  const md = module.metadata;
  const offer = (value: AttributeValue['value'] | undefined, code: number, holder: number): void => {
    if (Array.isArray(value)) for (const item of value as AttributeValue[]) offer(item.value, item.type.known, holder);
    else if (kind === 'string' ? typeof value === 'string' : typeof value === 'number' || typeof value === 'bigint')
      found(code === ElementType.Single ? singleDigits(Number(value)) : `${value}`, holder, -1);
  };
  forEachRow(module, Table.Constant, (row) => {
    const holder = md.token(Col.ConstantParent, row);
    offer(module.constantOf(holder), md.get(Col.ConstantType, row) & 0xff, holder);
  });
  forEachRow(module, Table.CustomAttribute, (row) => {
    if (md.blob(Col.CustomAttributeValue, row).remaining <= EMPTY_ATTRIBUTE_BYTES) return;
    const attribute = module.attributeAt(row);
    const holder = md.token(Col.CustomAttributeParent, row);
    if (attribute.typeName === DECIMAL_CONSTANT) {
      if (kind === 'number') found(decimalConstantOf(new Entity(module, holder)) ?? '', holder, -1);
    } else if (!GENERATED_ATTRIBUTE.test(attribute.typeName))
      for (const { value, type } of attribute.args.concat(attribute.named)) offer(value, type.known, holder);
  });
}

/** Any long word is base64 of something, so a short one counts only if all of it decodes to text. */
function textsInBase64(literal: string): string[] {
  const bytes = decodeBase64(literal);
  return bytes === null ? [] : literal.length >= MIN_BASE64_DATA ? textsIn(bytes) : [asText(bytes) ?? []].flat();
}

function literalsOf(module: Module, kind: LiteralHit['match']): readonly Literal[] {
  const known = literals[kind].get(module);
  if (known) return known;
  const all: Literal[] = [];
  const found: Found = (value, holder, offset) => all.push({ value, holder, offset });
  (kind === 'string' ? scanStrings : scanNumbers)(module, found);
  scanDeclarations(module, kind, found);
  if (kind === 'string') {
    scanArrays(module, (value, holder, offset) => all.push({ value, holder, offset, encoding: 'array' }));
    for (const literal of all.slice())
      for (const value of textsInBase64(`${literal.value}`)) all.push({ ...literal, value, encoding: 'base64' });
  }
  literals[kind].set(module, all);
  return all;
}

function stringsInResources(module: Module): readonly LiteralHit[] {
  const known = resourceStrings.get(module);
  if (known) return known;
  const all: LiteralHit[] = [];
  forEachRow(module, Table.ManifestResource, (row) => {
    const table = module.file.resource(row);
    for (const { name, type, bytes } of (table.bytes && readResourceValues(table.bytes)) ?? []) {
      if (type === 'String')
        all.push({
          holder: module.typeDef(1),
          match: 'string',
          text: decodeUtf8(bytes, 0, bytes.length),
          resource: `${table.name}/${name}`,
        });
    }
  });
  resourceStrings.set(module, all);
  return all;
}

/** Null if the text is no number as C# writes them. IL does not tell signed from unsigned, so either reading matches. */
function numberTest(text: string): ((value: string | number) => boolean) | null {
  const plain = text.trim().replaceAll('_', '');
  const integer = /^(-?)(0x[\da-f]+|0b[01]+|\d+)(?:u|l|ul|lu)?$/i.exec(plain);
  if (integer) {
    const wanted = BigInt(integer[2]) * (integer[1] ? -1n : 1n);
    const narrow = Number(BigInt.asUintN(32, wanted) === wanted ? BigInt.asIntN(32, wanted) : wanted);
    const spellings = [`${wanted}`, `${BigInt.asUintN(64, wanted) === wanted ? BigInt.asIntN(64, wanted) : wanted}`];
    return (value) =>
      typeof value === 'number' ? value === narrow : /^-?\d+$/.test(value) ? spellings.includes(value) : Number(value) === Number(wanted);
  }
  const real = /^(-?(?:\d+\.?\d*|\.\d+)(?:e[+-]?\d+)?)[fdm]?$/i.exec(plain);
  return real && ((value) => typeof value === 'string' && Number(value) === Number(real[1]));
}

/** One hit for each value in each declaration. A literal that fails `isOfUse` is dropped before the work of finding its declaration. */
export function searchLiterals(module: Module, query: Query, isOfUse = (_text: string): boolean => true): LiteralHit[] {
  const { pattern, kinds, options } = query;
  const hits = new Map<string, LiteralHit>();
  const add = (match: LiteralHit['match'], text: string, token: number, offset: number, encoding?: Encoding): void => {
    const symbol = holderOf(module, token);
    const holder = symbol && authorOf(symbol);
    const key = `${holder?.token} ${match} ${text}`;
    if (holder && !hits.has(key) && query.covers(typeOf(holder)))
      hits.set(key, { holder, match, text, ...(encoding && { encoding }), ...(offset < 0 ? {} : { site: { method: token, offset } }) });
  };
  const byPattern = (value: Literal['value']): boolean => pattern.test(`${value}`);
  // Nearly every method has small numbers, so a pattern is tried on them only when they are asked for by name.
  const byNumber = !options.regex ? numberTest(query.text) : options.kinds?.includes('number') ? byPattern : null;
  for (const kind of ['string', 'number'] as const) {
    const isWanted = kind === 'string' ? byPattern : byNumber;
    if (isWanted === null || !kinds.has(kind)) continue;
    for (const { value, holder, offset, encoding } of literalsOf(module, kind))
      if (isWanted(value) && isOfUse(`${value}`)) add(kind, `${value}`, holder, offset, encoding);
  }
  const md = module.metadata;
  forEachRow(module, Table.ImplMap, (row) => {
    const [method, entryPoint] = [md.token(Col.ImplMapMember, row), md.string(Col.ImplMapImportName, row)];
    const text = `${md.string(Col.ModuleRefName, md.get(Col.ImplMapImportScope, row))}!${entryPoint}`;
    const isFoundByName = kinds.has('method') && pattern.test(holderOf(module, method)?.name ?? '');
    const isWanted = (kinds.has('string') || kinds.has('method')) && (pattern.test(entryPoint) || pattern.test(text));
    if (isWanted && !isFoundByName) add('string', text, method, -1, 'entry point');
  });
  const inResources = kinds.has('string') && !options.within ? stringsInResources(module) : [];
  const inXaml = kinds.has('string') ? searchXamlStrings(module, query).map((hit) => ({ ...hit, match: 'string' as const })) : [];
  return [...hits.values(), ...inResources.filter(({ text }) => pattern.test(text)), ...inXaml];
}

// What someone who meets an unknown assembly looks for first: its addresses, paths and keys, and what it can reach.

import { InstructionReader } from '../metadata/method-body.ts';
import { OPERAND_KINDS, OperandKind } from '../metadata/opcodes.ts';
import { Col, rowOf, Table, tableOf } from '../metadata/schema.ts';
import type { Module } from '../symbols/module.ts';
import type { Capability, Encoding } from './answers.ts';
import { authorOf } from './authors.ts';
import { waysOf } from './capabilities.ts';
import { type Declared, describe, symbolAt } from './describe.ts';
import { Query } from './query.ts';
import { forEachBody, TO_TOKEN } from './scanning.ts';
import { searchLiterals } from './search-literals.ts';

export interface NotableString {
  readonly kind: 'URL' | 'path' | 'key';
  readonly text: string;
  /** Where it is not a plain string. */
  readonly encoding?: Encoding;
  /** The members that hold it, or `resource TABLE/NAME`. */
  readonly places: readonly string[];
}

export interface Reach {
  readonly kind: Capability['kind'];
  /** A member of .NET, a native function or an initializer. */
  readonly through: string;
  /** The members that use it. */
  readonly places: readonly string[];
}

export interface Findings {
  readonly strings: readonly NotableString[];
  readonly reaches: readonly Reach[];
}

const OCTET = '(?:25[0-5]|2[0-4]\\d|1?\\d?\\d)';
const URL_FORMS = [
  /\b[a-z][a-z\d+.-]{1,15}:\/\/[\w[{%/]/i,
  // With a last part of 0 it is far more often a version.
  new RegExp(`^(?:${OCTET}\\.){3}(?!0$)${OCTET}(?::\\d{1,5})?(?:/\\S*)?$`),
  /^(?:[a-z\d-]{1,63}\.){1,8}(?:com|net|org|io|ru|cn|xyz|top|info|biz|onion)(?::\d{1,5})?(?:\/\S*)?$/,
];
const URL_IN_TEXT = /\b[a-z][a-z\d+.-]{1,15}:\/\/[^\s"'<>]*[^\s"'<>.,)]/gi;
/** Names of XML namespaces, which nothing connects to. */
const SCHEMA_NAME = /^http:\/\/(?:www\.w3\.org|schemas\.(?:microsoft\.com|xmlsoap\.org|openxmlformats\.org|datacontract\.org))\/\S*$/;
const PATH_FORMS = [
  /(?:^|[\s"'=])(?:[A-Za-z]:[\\/](?!\/)|\\\\[\w.?$-]+\\|%\w+%[\\/]|~\/\.?\w|\/(?:etc|usr|var|tmp|home|root|bin|sbin|opt|dev|proc|sys|Library|Applications)\/)/,
  /^\\?(?:HKEY_\w+|HK(?:LM|CU|CR|U)|SOFTWARE|SYSTEM)\\\w/i,
  /^[\\/]?(?:[\w .$-]{1,80}\\){2,}[\w .$-]*$|^[\\/]?(?:[\w.$-]{1,80}[\\/])+[\w$-]{1,80}\.[A-Za-z]\w{1,5}$/,
  /^[\w.$-]{1,80}\.(?:exe|bat|cmd|ps1|vbs|scr|lnk|sh)$/i,
];
const KEY_FORMS = [
  /-----BEGIN [A-Z ]+-----|<RSAKeyValue>|\b(?:AKIA|ASIA)[A-Z\d]{16}\b|\b(?:gh[pousr]_|sk_live_|sk-|xox[abp]-|AIza)[\w-]{20}/,
  /\beyJ[\w-]{8,}\.eyJ|^\d{6,12}:[\w-]{30,}$|\b(?:password|pwd|accountkey|secret|api_?key)=[^\s;{&"']{3}/i,
  /^(?=.*\d)(?=.*[a-f])[\da-f]{32,512}$/i,
];
const TOKEN = /^[A-Za-z\d+/_-]{20,2048}={0,2}$/;
const ALPHABET = /abcdef|012345/i;

/** A random token changes between digits, capitals and small letters far more often than a name does. */
function isRandom(text: string): boolean {
  const runs = TOKEN.test(text) && /\d/.test(text) ? (text.match(/\d+|[A-Z][a-z]*|[a-z]+/g) ?? []) : [];
  return runs.length * 2.5 > text.length && /[a-z]/.test(text) && /[A-Z]/.test(text);
}

function kindOfText(text: string): NotableString['kind'] | null {
  const fits = (forms: readonly RegExp[]): boolean => forms.some((form) => form.test(text));
  if (fits(URL_FORMS)) return SCHEMA_NAME.test(text) ? null : 'URL';
  if (fits(PATH_FORMS)) return 'path';
  return (fits(KEY_FORMS) || isRandom(text)) && !ALPHABET.test(text) ? 'key' : null;
}

function placeOf(symbol: Declared): string {
  return describe(authorOf(symbol) ?? symbol).name;
}

function notableStrings(module: Module): NotableString[] {
  const found = new Map<string, NotableString & { readonly places: string[] }>();
  const hits = searchLiterals(module, new Query('', { kinds: ['string'] }), (text) => kindOfText(text) !== null);
  for (const { text, encoding, holder, resource } of hits) {
    const kind = encoding === 'entry point' ? null : kindOfText(text);
    if (kind === null) continue;
    const place = resource === undefined ? placeOf(holder) : `resource ${resource}`;
    for (const part of (kind === 'URL' && text.match(URL_IN_TEXT)) || [text]) {
      const key = `${encoding} ${part}`;
      const entry = found.get(key) ?? { kind, text: part, ...(encoding && { encoding }), places: [] };
      found.set(key, entry);
      if (entry.places.at(-1) !== place) entry.places.push(place);
    }
  }
  return ['URL', 'path', 'key'].flatMap((wanted) => [...found.values()].filter(({ kind }) => kind === wanted));
}

function reachesOf(module: Module): Reach[] {
  const ways = waysOf(module);
  const byName = new Map(ways.map(({ kind, name }) => [`${kind} ${name}`, { kind, through: name, places: new Set<string>() }]));
  const byToken = new Map(ways.map(({ kind, name, token }) => [token, byName.get(`${kind} ${name}`)?.places]));
  if (ways.length > 0) {
    forEachBody(module, ({ code }, method) => {
      for (const il = new InstructionReader(code); il.seek(TO_TOKEN); ) {
        if (OPERAND_KINDS[il.opcode] !== OperandKind.Method) continue;
        const token =
          tableOf(il.operand) === Table.MethodSpec ? module.metadata.token(Col.MethodSpecMethod, rowOf(il.operand)) : il.operand;
        const places = byToken.get(token);
        const user = places && symbolAt(module, method);
        if (user) places.add(placeOf(user));
      }
    });
  }
  return [...byName.values()].map((reach) => ({ ...reach, places: [...reach.places] }));
}

export function findingsIn(module: Module): Findings {
  return { strings: notableStrings(module), reaches: reachesOf(module) };
}

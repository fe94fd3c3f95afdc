// What a search asks for.

import { sourceName } from '../compiler/names/types.ts';
import type { TypeDef } from '../symbols/type-def.ts';
import type { SearchKind, SearchOptions, SymbolKind } from './answers.ts';
import { unspelled } from './printed-names.ts';

export const TYPE_KINDS: readonly SymbolKind[] = ['class', 'struct', 'interface', 'enum', 'delegate'];
const MEMBER_KINDS: readonly SymbolKind[] = ['method', 'constructor', 'property', 'field', 'event'];
const EVERYTHING: readonly SearchKind[] = ['type', 'method', 'property', 'field', 'event', 'string', 'number'];

export function escapeRegex(text: string): string {
  return text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');
}

/** With dots throughout, and no arity. */
export function plainName(def: TypeDef): string {
  const outer = def.declaring ? plainName(def.declaring) : def.namespace;
  return outer ? `${outer}.${sourceName(def)}` : sourceName(def);
}

/** Turns ``List`1+Enumerator`` and `List<T>.Enumerator` into what `plainName` gives. */
export function withoutGenerics(name: string): string {
  const shorter = name.replace(/`\d+|(?<=\w)<[\w\s,.?[\]]*>/g, '');
  return shorter === name ? name.replace(/\+|::/g, '.') : withoutGenerics(shorter);
}

export class Query {
  readonly text: string;
  readonly options: SearchOptions;
  /** Finds the query anywhere in a text. */
  readonly pattern: RegExp;
  readonly kinds: ReadonlySet<SearchKind>;
  private readonly scope: string;

  /** Throws a `SyntaxError` for a bad regular expression. */
  constructor(text: string, options: SearchOptions) {
    const { regex, matchCase, kinds, within = '' } = options;
    this.text = text;
    this.options = options;
    this.pattern = new RegExp(regex ? text : escapeRegex(text), matchCase ? '' : 'i');
    this.kinds = new Set(
      (kinds?.length ? kinds : EVERYTHING).flatMap((kind): readonly SearchKind[] =>
        kind === 'type' ? TYPE_KINDS : kind === 'member' ? MEMBER_KINDS : [kind],
      ),
    );
    this.scope = within && `.${unspelled(withoutGenerics(within)).toLowerCase()}.`;
  }

  /** Whether the search goes into a type. */
  covers(def: TypeDef): boolean {
    return this.scope === '' || `.${unspelled(plainName(def)).toLowerCase()}.`.includes(this.scope);
  }
}

const KEYWORD_TYPES: Readonly<Record<string, string>> = {
  bool: 'boolean',
  short: 'int16',
  ushort: 'uint16',
  int: 'int32',
  uint: 'uint32',
  long: 'int64',
  ulong: 'uint64',
  float: 'single',
  nint: 'intptr',
  nuint: 'uintptr',
};

/** For a type's name in lower case: `int32` for `int`, and so on. */
export function withoutKeyword(word: string): string {
  return Object.hasOwn(KEYWORD_TYPES, word) ? KEYWORD_TYPES[word] : word;
}

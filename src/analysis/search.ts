import type { Module } from '../symbols/module.ts';
import { type SearchMatch, type SearchResult, SYMBOL_KINDS } from './answers.ts';
import { describe, symbolAt } from './describe.ts';
import { Query } from './query.ts';
import { damageNotes } from './scanning.ts';
import { searchLiterals } from './search-literals.ts';
import { type NameHit, searchNames } from './search-names.ts';

const ACCESSOR = /(?<=^|\.)(?:get|set|add|remove)_(?=[^.]+$)|(?<=\..*)\.(?:get|set|add|remove)$/;

/** Names and literals; nothing is decompiled. */
export function searchModules(modules: readonly Module[], query: Query): SearchResult {
  const { limit = Number.POSITIVE_INFINITY } = query.options;
  const wantsNames = SYMBOL_KINDS.some((kind) => query.kinds.has(kind));
  const named = (wanted: Query): NameHit[] => modules.flatMap((module) => searchNames(module, wanted)).sort((a, b) => a.score - b.score);
  const direct = wantsNames ? named(query) : [];
  // Other answers name accessors, which are found as their property or event.
  const holder = query.options.regex ? query.text : query.text.replace(ACCESSOR, '');
  const names =
    wantsNames && direct.length === 0 && holder !== query.text && holder !== '' ? named(new Query(holder, query.options)) : direct;
  const literals = modules.flatMap((module) => searchLiterals(module, query));
  const matches = [
    ...names.slice(0, limit).flatMap(({ module, token }): SearchMatch[] => {
      const symbol = symbolAt(module, token);
      return symbol ? [{ ...describe(symbol), match: 'name' }] : [];
    }),
    ...literals.slice(0, Math.max(limit - names.length, 0)).map(({ holder, ...literal }) => ({ ...describe(holder), ...literal })),
  ];
  return { matches, total: names.length + literals.length, notes: modules.flatMap(damageNotes) };
}

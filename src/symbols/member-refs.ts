import { EMPTY } from '../metadata/lists.ts';
import { Col, makeToken, Table } from '../metadata/schema.ts';
import type { Module } from './module.ts';

const tokensByName = new WeakMap<Module, Map<string, number[]>>();

/** The tokens of a module's references to methods and fields of this name. */
export function memberRefsNamed(module: Module, name: string): readonly number[] {
  let tokens = tokensByName.get(module);
  if (tokens === undefined) {
    tokens = new Map();
    tokensByName.set(module, tokens);
    const { metadata } = module;
    for (let row = metadata.rowCount(Table.MemberRef); row > 0; row--) {
      const [text, token] = [metadata.string(Col.MemberRefName, row), makeToken(Table.MemberRef, row)];
      if (!tokens.get(text)?.push(token)) tokens.set(text, [token]);
    }
  }
  return tokens.get(name) ?? EMPTY;
}

// The XAML of a BAML resource. No table has a row for one, so its token is made from its place among the assembly's.

import { fileNameOf } from '../../metadata/containers/archive.ts';
import { makeToken, rowOf, type Table, tableOf } from '../../metadata/schema.ts';
import { type BamlResource, bamlResources } from '../../xaml/resources.ts';
import type { Sheet } from '../model.ts';
import type { Assembly } from './assembly.ts';
import type { SheetBuilder } from './sheet-builder.ts';

const XAML_TABLE = 0x7f as Table;
/** A comment, a tag's name, or an attribute's name and value. */
const MARKUP = /(<!--.*?-->)|<\/?([^\s<>/]+)|(?<=\s)([^\s<>="]+)=("[^"]*")/g;

/** 0 if the assembly has no BAML of that name. */
export function xamlToken({ module }: Assembly, name: string): number {
  const index = bamlResources(module).findIndex((resource) => resource.name === name);
  return index < 0 ? 0 : makeToken(XAML_TABLE, index + 1);
}

/** Null for a token of any other kind. */
export function bamlAt({ module }: Assembly, token: number): BamlResource | null {
  return (tableOf(token) === XAML_TABLE && bamlResources(module)[rowOf(token) - 1]) || null;
}

export function xamlSheet(sheet: SheetBuilder, resource: BamlResource): Sheet {
  const { text, failure, bytes } = resource;
  const name = fileNameOf(resource.name);
  if (text === null) return { ...sheet.finish('csharp', `This BAML cannot be read: ${failure}\n`), file: { name, bytes: bytes.slice() } };
  for (const { 0: all, 1: comment, 2: tag, 3: attribute, 4: value, index } of text.matchAll(MARKUP)) {
    const end = index + all.length;
    if (attribute) sheet.colour(index, index + attribute.length, 'member');
    sheet.colour(end - (comment ?? tag ?? value).length, end, comment ? 'comment' : tag ? 'type' : 'string');
  }
  return { ...sheet.finish('csharp', text), file: { name: name.replace(/baml$/i, 'xaml'), bytes: new TextEncoder().encode(text) } };
}

// Search in the XAML of an assembly. A match is listed under the XAML's class, or under `<Module>` if it has none.

import type { Module } from '../symbols/module.ts';
import type { TypeDef } from '../symbols/type-def.ts';
import type { XamlDocument } from '../xaml/document.ts';
import { bamlResources } from '../xaml/resources.ts';
import { forEachItem, type Item, type Simple } from '../xaml/tree.ts';
import type { Query } from './query.ts';

export interface XamlHit {
  readonly holder: TypeDef;
  readonly text: string;
  readonly resource: string;
}

export function holderOfXaml({ code, vocabulary }: XamlDocument): TypeDef {
  return code?.def ?? vocabulary.module.typeDef(1);
}

/** What the author wrote as plain text: values, keys, names, the arguments of markup extensions, and content. */
function textsOf(item: Item): string[] {
  const textIn = (value: Simple | Item): string[] =>
    typeof value === 'string' ? [value] : value.kind === 'resource' ? textIn(value.key) : [];
  if (item.kind === 'element') return item.args.flatMap(textIn);
  if (item.kind === 'text' || item.kind === 'xml') return [item.kind === 'text' ? item.text : item.xml];
  return 'value' in item ? textIn(item.value) : [];
}

function coveredDocuments(module: Module, query: Query): { name: string; document: XamlDocument; text(): string }[] {
  return bamlResources(module).flatMap((resource) => {
    const { name, document } = resource;
    const isCovered = document && (!query.options.within || (document.code !== null && query.covers(document.code.def)));
    return isCovered ? [{ name, document, text: () => resource.text ?? '' }] : [];
  });
}

/** One hit for each text in each document. */
export function searchXamlStrings(module: Module, query: Query): XamlHit[] {
  return coveredDocuments(module, query).flatMap(({ name, document }) => {
    const texts = new Set<string>();
    forEachItem(document.root, (item) => {
      for (const text of textsOf(item)) if (query.pattern.test(text)) texts.add(text);
    });
    return [...texts].map((text) => ({ holder: holderOfXaml(document), text, resource: name }));
  });
}

export function searchXamlLines(module: Module, query: Query): (XamlHit & { readonly line: number })[] {
  return coveredDocuments(module, query).flatMap(({ name, document, text }) =>
    text()
      .split('\n')
      .flatMap((line, i) =>
        query.pattern.test(line) ? [{ holder: holderOfXaml(document), text: line.trim(), resource: name, line: i + 1 }] : [],
      ),
  );
}

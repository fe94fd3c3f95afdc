// The names by which XAML reaches code. Its text is not renamed, so they must stay. A binding does not tell whose member it
// means, so a word in any page counts for every public member of that name.

import type { Declared } from '../analysis/describe.ts';
import { Access } from '../metadata/flags.ts';
import type { Module } from '../symbols/module.ts';
import { TypeDef } from '../symbols/type-def.ts';
import { bamlResources } from '../xaml/resources.ts';

/** The XAML compiler writes these again. */
const GENERATED = ['InitializeComponent', '_contentLoaded', '_CreateDelegate', 'GeneratedInternalTypeHelper'];
/** XAML leaves these out of the names of markup extensions, and of the members behind a dependency property or routed event. */
const AFFIXES = [/(?:Extension|Property|Event)$/, /^[GS]et/, /^(?:Add|Remove)|Handler$/g];
const wordsByModule = new WeakMap<Module, ReadonlySet<string>>();

function wordsIn(module: Module): ReadonlySet<string> {
  let words = wordsByModule.get(module);
  if (!words) {
    const written = bamlResources(module).flatMap(({ text }) => text?.match(/[\p{L}\p{N}_]+/gu) ?? []);
    words = new Set(written.length > 0 ? [...written, ...GENERATED] : []);
    wordsByModule.set(module, words);
  }
  return words;
}

export function isNamedInXaml(symbol: Declared, modules: readonly Module[]): boolean {
  const spellings = [symbol.name, ...AFFIXES.map((affix) => symbol.name.replace(affix, ''))];
  if (!modules.some((module) => spellings.some((word) => wordsIn(module).has(word)))) return false;
  return symbol instanceof TypeDef || symbol.access === Access.Public || isNamedInXaml(symbol.declaring, modules);
}

// A name is printed in several ways: with `\u200b` for what cannot be seen, with `_0020` or `__` for what C# does not allow, and after an `@`.
// Whichever a user passes back must find it.

import { withSigns } from '../compiler/names/signs.ts';
import { unescapeInvisible } from '../csharp/print/literals.ts';
import type { AssemblyFile } from '../metadata/assembly-file.ts';
import type { Module } from '../symbols/module.ts';
import { isolatedModule } from '../symbols/type-system.ts';

/** What no name has that is printed just as it is declared. A final `_` or `_1` tells apart members that share a name. */
const RESPELLED = /[^\w.`+<>,()[\]:#{}]|_[\dA-F]{4}|__|_\d*(\.|$)/;
const originals = new WeakMap<AssemblyFile, Module>();

/** Whether the name, or else the module, gives a reason to look further than its declared names. */
export function mayBeRespelled(module: Module, name: string): boolean {
  return module.file.renaming !== null || RESPELLED.test(name);
}

/** The text with each way of printing taken back. Apply it to both sides, since a declared name may look like an escape. */
export function unspelled(text: string): string {
  return unescapeInvisible(text)
    .replace(/(?<=^|[.+/:])@(?=[a-z])/g, '')
    .replace(/(?<=^|[.+/:])(?!\w*_003C)\w+(?=$|[.+/:`<(])/g, withSigns)
    .replace(/_([\dA-F]{4})/g, (_, hex: string) => String.fromCharCode(Number.parseInt(hex, 16)));
}

/** The module under the names that it was compiled with, and with the same tokens. It has no references. Null if it is not renamed. */
export function underOriginalNames({ file }: Module): Module | null {
  if (file.renaming === null) return null;
  const module = originals.get(file.unrenamed) ?? isolatedModule(file.unrenamed);
  originals.set(file.unrenamed, module);
  return module;
}

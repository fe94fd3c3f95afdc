// The names that compilers give to generated types, apart from those of closures and state machines.

import type { Member } from '../../symbols/members.ts';
import { TypeDef } from '../../symbols/type-def.ts';

/** Roslyn's, followed by a number. */
export const ANONYMOUS_PREFIX = '<>f__AnonymousType';

/** An anonymous type of Microsoft's C# compilers or of Visual Basic. */
export function namesAnonymousType(name: string): boolean {
  return name.includes('AnonymousType');
}

/** The natural type of a lambda that no `Func` or `Action` fits. */
export function isAnonymousDelegateName(name: string): boolean {
  return /^<>(?:f__AnonymousDelegate|[AF](?:\{|$))/.test(name);
}

/** The read-only list that a collection expression makes for an interface. */
export function isCollectionWrapperName(name: string): boolean {
  return name.startsWith('<>z__ReadOnly');
}

/** The buffer behind a span of elements: the compiler's own, or the runtime's from .NET 10 on. */
export function isInlineArrayName(name: string): boolean {
  return /^(?:<>y__)?InlineArray\d+$/.test(name);
}

/** The class that holds the compiler's data and helpers. */
export function isImplementationDetailsName(name: string): boolean {
  return name.startsWith('<PrivateImplementationDetails>');
}

/** Roslyn's, Visual Basic's, and the tail of a name that the old C# compiler split at a dot. */
const GENERATED_NAME = /^(?:<|_Closure\$__|VB\$)|>d__/;

const FILE_LOCAL_PREFIX = /^<[^>]*>F[0-9A-F]+__/;

/** A `file` type is called `<File>F<hash>__Name` in metadata. */
export function withoutFilePrefix(name: string): string {
  return name[0] === '<' ? name.replace(FILE_LOCAL_PREFIX, '') : name;
}

export function isFileLocal(def: TypeDef): boolean {
  return def.declaring === null && sourceName(def) !== def.name;
}

/** The name that the author gave a type, not yet escaped. */
export function sourceName(def: TypeDef): string {
  return def.declaring === null ? withoutFilePrefix(def.name) : def.name;
}

/** Whether a symbol has a name that only a compiler gives. These are the types that `FileScope.type` notes as referred to. */
export function hasGeneratedName(symbol: TypeDef | Member): boolean {
  return GENERATED_NAME.test(symbol instanceof TypeDef ? sourceName(symbol) : symbol.name);
}

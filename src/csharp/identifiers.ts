import type { Member } from '../symbols/members.ts';
import { TypeDef } from '../symbols/type-def.ts';
import { isAscii } from './print/literals.ts';
import { RESERVED_WORDS } from './print/words.ts';

const PLAIN = /^[A-Za-z_]\w*$/;
/** Roslyn's, Visual Basic's, and the tail of a name that the old C# compiler split at a dot. */
const GENERATED_NAME = /^(?:<|_Closure\$__|VB\$)|>d__/;
const FILE_LOCAL_PREFIX = /^<[^>]*>F[0-9A-F]+__/;

/** Contextual keywords that a type cannot be called without an `@`. */
const TYPE_WORDS = new Set(['async', 'extension', 'file', 'partial', 'record', 'required', 'scoped']);

export function isKeyword(name: string): boolean {
  return RESERVED_WORDS.has(name);
}

/** Spells a metadata name in C#. A character that no identifier may hold becomes `_` and its four hex digits. */
export function identifier(name: string): string {
  if (PLAIN.test(name)) return RESERVED_WORDS.has(name) || name === 'await' ? `@${name}` : name;
  let text = '';
  // By UTF-16 unit, as the compiler reads: it takes no letter from beyond the basic plane.
  for (let i = 0; i < name.length; i++) {
    const char = name[i];
    text += isIdentifierCharacter(char, i === 0) ? char : `_${name.charCodeAt(i).toString(16).toUpperCase().padStart(4, '0')}`;
  }
  return text || '_';
}

function isIdentifierCharacter(char: string, isFirst: boolean): boolean {
  if (isAscii(char)) return (isFirst ? PLAIN : /\w/).test(char);
  return /[\p{L}\p{Nl}]/u.test(char) || (!isFirst && /[\p{Nd}\p{Pc}\p{Mn}\p{Mc}]/u.test(char));
}

export function isReservedForTypes(name: string): boolean {
  return TYPE_WORDS.has(name);
}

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

import { withoutSigns } from '../compiler/names/signs.ts';
import { isAscii } from './print/literals.ts';
import { RESERVED_WORDS } from './print/words.ts';

const PLAIN = /^[A-Za-z_]\w*$/;

/** Contextual keywords that a type cannot be called without an `@`. */
const TYPE_WORDS = new Set(['async', 'closed', 'extension', 'file', 'partial', 'record', 'required', 'scoped', 'union']);

export function isKeyword(name: string): boolean {
  return RESERVED_WORDS.has(name);
}

/** Spells a metadata name in C#. Apart from a compiler's signs, what no identifier may hold becomes `_` and four hex digits. */
export function identifier(declared: string): string {
  const name = PLAIN.test(declared) ? declared : withoutSigns(declared);
  if (PLAIN.test(name)) return RESERVED_WORDS.has(name) || name === 'await' ? `@${name}` : name;
  let text = '';
  // By UTF-16 unit, as the compiler reads: it takes no letter from beyond the basic plane.
  for (let i = 0; i < name.length; i++) {
    const char = name[i];
    text += isIdentifierCharacter(char, i === 0) ? char : `_${name.charCodeAt(i).toString(16).toUpperCase().padStart(4, '0')}`;
  }
  return text || '_';
}

/** Whether C# can spell a name as it is, or with `@`. */
export function isWord(name: string): boolean {
  return identifier(name).replace('@', '') === name;
}

function isIdentifierCharacter(char: string, isFirst: boolean): boolean {
  if (isAscii(char)) return (isFirst ? PLAIN : /\w/).test(char);
  return /[\p{L}\p{Nl}]/u.test(char) || (!isFirst && /[\p{Nd}\p{Pc}\p{Mn}\p{Mc}]/u.test(char));
}

export function isReservedForTypes(name: string): boolean {
  return TYPE_WORDS.has(name);
}

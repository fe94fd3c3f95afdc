// Text from an assembly as XML, and as an argument between braces.

import { BadImageError } from '../metadata/blob.ts';

export const NOT_IN_XML = /[^\t\n\r\u0020-\uD7FF\uE000-\uFFFD\u{10000}-\u{10FFFF}]/u;
const NAME = /^[\p{L}\p{Nl}_][\p{L}\p{Nl}\p{Nd}\p{M}_.\u00b7-]*$/u;
const ENTITIES: Readonly<Record<string, string>> = { '<': '&lt;', '>': '&gt;', '&': '&amp;', '"': '&quot;' };
/** Besides XML's own, these are the characters that cannot be seen, such as the icons of a symbol font. */
const SPECIAL_IN_ATTRIBUTE = /[<&"\p{C}\p{Zl}\p{Zp}\u00a0]/gu;
const SPECIAL_IN_TEXT = /[<>&\p{Zl}\p{Zp}\u00a0]|[^\P{C}\t\n]/gu;

function escaped(text: string, special: RegExp): string {
  if (/^[ !#-%'-;=?-~]*$/.test(text)) return text;
  if (NOT_IN_XML.test(text)) throw new BadImageError('it has a character that XML cannot hold');
  return text.replace(special, (char) => ENTITIES[char] ?? `&#x${char.codePointAt(0)?.toString(16).toUpperCase()};`);
}

export function attributeText(text: string): string {
  return escaped(text, SPECIAL_IN_ATTRIBUTE);
}

export function contentText(text: string): string {
  return escaped(text, SPECIAL_IN_TEXT);
}

export function xmlName(name: string): string {
  if (/^[A-Za-z_]\w*$/.test(name) || NAME.test(name)) return name;
  throw new BadImageError('it has a name that XML cannot hold');
}

/** `{}` keeps an opening brace from starting a markup extension. */
export function literal(text: string): string {
  return text[0] === '{' ? `{}${text}` : text;
}

function isBalanced(text: string, open: string, close: string): boolean {
  let depth = 0;
  for (let i = 0; i < text.length && depth >= 0; i++) depth += text[i] === open ? 1 : text[i] === close ? -1 : 0;
  return depth === 0;
}

/** The compiler does not take `{}` off the key of a `StaticResource` or the like, for which `isKey` stands. */
export function argument(text: string, isKey = false): string {
  if (/^[\w.:]+$/.test(text)) return text;
  const keepsBraces = !isKey && isBalanced(text, '{', '}');
  const inner = keepsBraces ? literal(text.replace(/['\\]/g, '\\$&')) : text.replace(/['\\{}]/g, '\\$&');
  // A binding's path may hold anything between brackets, so one that is left open would swallow what follows.
  const needsQuotes = /^$|^\s|\s$|[,='"\\]/.test(inner) || !isBalanced(text, '[', ']') || !isBalanced(text, '(', ')');
  return needsQuotes ? `'${inner}'` : inner;
}

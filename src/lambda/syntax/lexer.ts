import { LanguageVersion } from '../../csharp/language.ts';
import { RESERVED_WORDS } from '../../csharp/print/words.ts';
import { Known } from '../../symbols/known.ts';
import { fail, LIMITS, notInTree, requireVersion, tooComplex } from '../errors.ts';
import { escapeAt, type LiteralValue, NUMBER, numberValue, withoutIndentation } from './literals.ts';

export enum TokenKind {
  End,
  Identifier,
  /** A reserved word or punctuation. `>` always stands alone, since it may close type arguments. */
  Symbol,
  Literal,
  /** An interpolated string is `Open`, then `Text` with `{`, tokens, any `Format` and `}` between each two, then `Close`. */
  Open,
  Text,
  Format,
  Close,
}

export interface Token {
  readonly kind: TokenKind;
  /** What the parser matches: a symbol, or an identifier without `@` that may be a contextual keyword. Otherwise empty. */
  readonly word: string;
  /** An identifier's name, a literal's source, or the value of `Text` or `Format`. */
  text: string;
  readonly offset: number;
  readonly literal: LiteralValue | null;
}

const TRIVIA = /(?:[\s\u0085]+|\/\/[^\n\r\u0085\u2028\u2029]*|\/\*[\s\S]*?\*\/)*/y;
const PLAIN_WORD = /[A-Za-z_]\w*(?![\w\\\u0080-\uffff])/y;
const WORD = /@?(?:[\p{L}\p{Nl}_]|\\u[\da-fA-F]{4})(?:[\p{L}\p{Nl}\p{Nd}\p{Pc}\p{Mn}\p{Mc}\p{Cf}]|\\u[\da-fA-F]{4})*/uy;
const NAME = /^[\p{L}\p{Nl}_][\p{L}\p{Nl}\p{Nd}\p{Pc}\p{Mn}\p{Mc}]*$/u;
const PUNCTUATION = /=>|<<=?|\?\?=?|\+\+|--|&&|\|\||::|\.\.|->|[-+*/%&|^!=<]=?|[()[\]{}.,:;?~>]/y;
const STRING_START = /(\$+@?|@\$?)?("+)/y;
const LINE_END = /[\n\r\u0085\u2028\u2029]/;
const REST_OF_LINE_IS_BLANK = /[^\S\r\n]*[\r\n]/y;

const STRAY_CODES: Readonly<Record<string, number>> = { '@': 1646, '#': 1040 };

export function isName(text: string): boolean {
  return NAME.test(text);
}

export function tokenize(text: string, version: LanguageVersion): Token[] {
  if (text.length > LIMITS.length) tooComplex({ offset: LIMITS.length }, `it has more than ${LIMITS.length} characters`);
  return new Lexer(text, version).all();
}

interface StringStyle {
  /** How many braces open a hole; 0 where there are none. */
  readonly dollars: number;
  /** More than one for a raw string. */
  readonly quotes: number;
  readonly isVerbatim: boolean;
  readonly hasLines: boolean;
}

class Lexer {
  offset = 0;
  private readonly text: string;
  private readonly version: LanguageVersion;
  private readonly tokens: Token[] = [];
  private nesting = 0;

  constructor(text: string, version: LanguageVersion) {
    this.text = text;
    this.version = version;
  }

  all(): Token[] {
    while (this.skipTrivia()) this.token();
    this.add(TokenKind.End, '', '', this.offset);
    return this.tokens;
  }

  private add(kind: TokenKind, word: string, text: string, offset: number, literal: LiteralValue | null = null): Token {
    const token = { kind, word, text, offset, literal };
    this.tokens.push(token);
    return token;
  }

  private take(pattern: RegExp): string {
    const start = this.offset;
    pattern.lastIndex = start;
    if (!pattern.test(this.text)) return '';
    this.offset = pattern.lastIndex;
    return this.text.slice(start, this.offset);
  }

  /** Whether any text is left. */
  private skipTrivia(): boolean {
    if (this.text[this.offset] === ' ') this.offset++;
    const char = this.text[this.offset];
    if (char <= ' ' || char === '/' || char > '~') {
      this.take(TRIVIA);
      if (this.text.startsWith('/*', this.offset)) fail(this, 1035, "The comment has no '*/'");
    }
    return this.offset < this.text.length;
  }

  private token(): void {
    const { offset, text } = this;
    const char = text[offset];
    let word = char >= 'A' ? this.take(PLAIN_WORD) : '';
    if (word !== '') {
      this.add(RESERVED_WORDS.has(word) ? TokenKind.Symbol : TokenKind.Identifier, word, word, offset);
      return;
    }
    word = char >= '.' && char <= '9' ? this.take(NUMBER) : '';
    if (word !== '') {
      this.add(TokenKind.Literal, '', word, offset, numberValue(word, { offset }));
      return;
    }
    word = this.take(PUNCTUATION);
    if (word !== '') this.add(TokenKind.Symbol, word, word, offset);
    else if (char === "'") this.character();
    else if (!this.string()) this.unusualName();
  }

  private unusualName(): void {
    const at = { offset: this.offset };
    const name = this.take(WORD)
      .replace(/\\u(....)/g, (_, code) => String.fromCharCode(Number.parseInt(code, 16)))
      .replace(/^@|\p{Cf}/gu, '');
    if (!isName(name)) fail(at, STRAY_CODES[this.text[at.offset]] ?? 1056, 'This character is not expected');
    const word = this.text.startsWith(name, at.offset) ? name : '';
    this.add(RESERVED_WORDS.has(word) ? TokenKind.Symbol : TokenKind.Identifier, word, name, at.offset);
  }

  private escape(): string {
    const [value, end] = escapeAt(this.text, this.offset);
    this.offset = end;
    return value;
  }

  private character(): void {
    const { text } = this;
    const at = { offset: this.offset++ };
    let value = '';
    while (text[this.offset] !== "'") {
      if (this.offset >= text.length || LINE_END.test(text[this.offset])) fail(at, 1010, 'The character has no closing quote');
      value += text[this.offset] === '\\' ? this.escape() : text[this.offset++];
    }
    if (value.length !== 1) fail(at, value === '' ? 1011 : 1012, 'A character literal holds exactly one character');
    this.add(TokenKind.Literal, '', text.slice(at.offset, ++this.offset), at.offset, { known: Known.Char, value: value.charCodeAt(0) });
  }

  private string(): boolean {
    const at = { offset: this.offset };
    STRING_START.lastIndex = at.offset;
    const [start, prefix = '', run] = STRING_START.exec(this.text) ?? [];
    if (start === undefined || run === undefined) return false;
    const isVerbatim = prefix.includes('@');
    const isRaw = !isVerbatim && run.length >= 3;
    const dollars = prefix.length - Number(isVerbatim);
    const quotes = isRaw ? run.length : 1;
    if (dollars > 1 && !isRaw) fail(at, 9009, "Only a raw string may start with several '$'");
    if (isRaw) requireVersion(at, this.version, LanguageVersion.CSharp11, 'A raw string');
    if (dollars > 0) requireVersion(at, this.version, LanguageVersion.CSharp6, 'An interpolated string');
    this.offset += prefix.length + quotes;
    REST_OF_LINE_IS_BLANK.lastIndex = this.offset;
    const style = { dollars, quotes, isVerbatim, hasLines: isVerbatim || (isRaw && REST_OF_LINE_IS_BLANK.test(this.text)) };

    const first = this.tokens.length;
    this.add(TokenKind.Open, '', start, at.offset);
    const pieces = [this.piece(style, at.offset)];
    while (this.text[this.offset] === '{') {
      this.hole(style);
      pieces.push(this.piece(style, at.offset));
    }
    this.offset += quotes;
    if (isRaw && style.hasLines) {
      const texts = pieces.map(({ text }) => text);
      for (const [i, text] of withoutIndentation(texts, at).entries()) pieces[i].text = text;
    }
    if (dollars > 0) this.add(TokenKind.Close, '', '"', this.offset);
    else {
      if (/^u8/i.test(this.text.slice(this.offset, this.offset + 2))) notInTree(at, 8640, 'a UTF-8 string, which is a ref struct');
      this.tokens.length = first;
      this.add(TokenKind.Literal, '', this.text.slice(at.offset, this.offset), at.offset, { known: Known.String, value: pieces[0].text });
    }
    return true;
  }

  private runLength(): number {
    let end = this.offset;
    while (this.text[end] === this.text[this.offset]) end++;
    return end - this.offset;
  }

  /** Reads up to a hole or the closing quotes. */
  private piece({ dollars, quotes, isVerbatim, hasLines }: StringStyle, start: number): Token {
    const { text, offset } = this;
    const isRaw = quotes > 1;
    let value = '';
    for (;;) {
      const char = text[this.offset];
      if (char === undefined || (!hasLines && LINE_END.test(char)))
        fail({ offset: start }, isRaw ? 8997 : isVerbatim || dollars > 0 ? 1039 : 1010, 'The string has no closing quote');
      if (char !== '"' && (dollars === 0 || (char !== '{' && char !== '}'))) {
        value += char === '\\' && !isVerbatim && !isRaw ? this.escape() : text[this.offset++];
      } else if (isRaw) {
        const run = this.runLength();
        const needed = char === '"' ? quotes : dollars;
        const kept = run < needed ? run : run - needed;
        if (run >= needed && (char === '}' || kept >= (char === '"' ? 1 : needed)))
          fail(this, char === '"' ? 8998 : char === '{' ? 9006 : 9007, `The raw string has too many '${char}' in a row`);
        value += char.repeat(kept);
        this.offset += kept;
        if (run >= needed) break;
      } else if (text[this.offset + 1] === char && (char !== '"' || isVerbatim)) {
        value += char;
        this.offset += 2;
      } else if (char === '}') fail(this, 8086, "A '}' in an interpolated string must be doubled");
      else break;
    }
    return this.add(TokenKind.Text, '', value, offset);
  }

  private hole({ dollars, quotes, isVerbatim }: StringStyle): void {
    const { text } = this;
    const open = this.add(TokenKind.Symbol, '{', '{', this.offset);
    if (++this.nesting > LIMITS.nesting) tooComplex(open, `it nests more than ${LIMITS.nesting} deep`);
    this.offset += dollars;
    for (let depth = 0; this.skipTrivia(); this.token()) {
      const char = text[this.offset];
      if (depth === 0 && (char === '}' || char === ':')) break;
      if (char === '"' && !text.includes('"', this.offset + 1)) break;
      depth += Number('([{'.includes(char)) - Number(')]}'.includes(char));
    }
    if (text[this.offset] === ':') {
      const format = this.add(TokenKind.Format, '', '', this.offset++);
      while (this.offset < text.length && !'"{}'.includes(text[this.offset]))
        format.text += text[this.offset] === '\\' && !isVerbatim && quotes === 1 ? this.escape() : text[this.offset++];
      if (format.text === '') fail(format, 8089, 'The format is empty');
      if (/\s$/.test(format.text)) fail(format, 8088, 'A format may not end in white space');
    }
    if (!text.startsWith('}'.repeat(dollars), this.offset)) fail(open, 8076, "The interpolation has no closing '}'");
    this.add(TokenKind.Symbol, '}', '}', this.offset);
    this.offset += dollars;
    this.nesting--;
  }
}

import type { LanguageVersion } from '../../csharp/language.ts';
import { TYPE_KEYWORDS } from '../../csharp/print/words.ts';
import { Kind, NONE, Syntax } from '../../csharp/syntax.ts';
import { fail, LIMITS, type Place, tooComplex } from '../errors.ts';
import { type Token, TokenKind, tokenize } from './lexer.ts';

export const KEYWORD_TYPES = new Map([...TYPE_KEYWORDS].map(([known, word]) => [word, known]));

const EXPECTED_CODES: Readonly<Record<string, number>> = { ')': 1026, '}': 1513, '{': 1514, on: 743, equals: 744, by: 745 };
const NO_KIDS: readonly Syntax[] = [];

export function node(kind: Kind, at: Place, kids: readonly Syntax[] = NO_KIDS, text = ''): Syntax {
  const made = new Syntax(kind, text, kids);
  made.offset = at.offset;
  return made;
}

/** A place in the tokens, and the grammar of types. A `try` method gives null and stays where it was if its construct is not there. */
export class TypeParser {
  readonly version: LanguageVersion;
  protected readonly tokens: readonly Token[];
  protected index = 0;
  private nesting = 0;

  constructor(text: string, version: LanguageVersion) {
    this.version = version;
    this.tokens = tokenize(text, version);
  }

  get token(): Token {
    return this.tokens[this.index];
  }

  peek(ahead: number): Token {
    return this.tokens[Math.min(this.index + ahead, this.tokens.length - 1)];
  }

  next(): Token {
    const { token } = this;
    if (token.kind !== TokenKind.End) this.index++;
    return token;
  }

  at(word: string): boolean {
    return this.tokens[this.index].word === word;
  }

  accept(word: string): boolean {
    const isThere = this.at(word);
    if (isThere) this.index++;
    return isThere;
  }

  expect(word: string): void {
    if (!this.accept(word)) fail(this.token, EXPECTED_CODES[word] ?? 1003, `'${word}' is expected`);
  }

  end(): void {
    if (this.token.kind !== TokenKind.End) fail(this.token, 1002, `The text should end before '${this.token.text}'`);
  }

  identifier(): Syntax {
    if (this.token.kind !== TokenKind.Identifier) fail(this.token, 1001, 'A name is expected');
    return node(Kind.Name, this.token, NO_KIDS, this.next().text);
  }

  type(): Syntax {
    return this.tryType() ?? fail(this.token, 1031, 'A type is expected');
  }

  /** `takesQuestionMark` decides about a trailing `?`, which after `is` or `as` may start a conditional. */
  tryType(takesQuestionMark?: () => boolean): Syntax | null {
    const start = this.index;
    this.enter();
    let type = this.tryPlainType();
    this.leave();
    if (type === null) this.index = start;
    for (let count = 0; type !== null; count++) {
      this.checkNesting(count);
      if (this.at('?') && type.text !== '?' && (this.isRankAt(1) || (takesQuestionMark?.() ?? true))) {
        type = node(Kind.SuffixedType, type, [type], this.next().word);
      } else if (this.isRankAt(0)) type = this.withRanks(type);
      else break;
    }
    return type;
  }

  protected enter(): void {
    this.checkNesting(++this.nesting);
  }

  private checkNesting(count: number): void {
    if (count > LIMITS.nesting) tooComplex(this.token, `it nests more than ${LIMITS.nesting} deep`);
  }

  protected leave(): void {
    this.nesting--;
  }

  /** The first specifier is the outermost array's, and the printer wants that one innermost. */
  protected withRanks(element: Syntax): Syntax {
    let type = element;
    for (let count = 0; this.isRankAt(0); count++) {
      this.checkNesting(count);
      let suffix = '';
      while (!suffix.endsWith(']')) suffix += this.next().word;
      type = node(Kind.SuffixedType, element, [type], suffix);
    }
    return type;
  }

  protected isRankAt(ahead: number): boolean {
    if (this.peek(ahead).word !== '[') return false;
    let end = ahead + 1;
    while (this.peek(end).word === ',') end++;
    return this.peek(end).word === ']';
  }

  /** Those of `List<>` are each `NONE`. */
  protected tryTypeArguments(): Syntax[] | null {
    const start = this.index;
    if (!this.accept('<')) return null;
    const isUnbound = this.at(',') || this.at('>');
    const types: Syntax[] = [];
    for (let type = isUnbound ? NONE : this.tryType(); type !== null; type = isUnbound ? NONE : this.tryType()) {
      types.push(type);
      if (this.accept('>')) return types;
      if (!this.accept(',')) break;
    }
    this.index = start;
    return null;
  }

  /** With no `?` or `[]`. */
  protected tryPlainType(): Syntax | null {
    const { token } = this;
    if (KEYWORD_TYPES.has(token.word)) return node(Kind.Keyword, token, NO_KIDS, this.next().word);
    if (token.word === '(') return this.tryTupleType();
    if (token.kind !== TokenKind.Identifier) return null;
    let type = this.typeName();
    for (let count = 0; (this.at('.') || this.at('::')) && this.peek(1).kind === TokenKind.Identifier; count++) {
      this.checkNesting(count);
      const separator = this.next().word;
      type = node(Kind.Member, token, [type, this.typeName()], separator);
    }
    return type;
  }

  private typeName(): Syntax {
    const token = this.next();
    return node(Kind.Name, token, this.tryTypeArguments() ?? NO_KIDS, token.text);
  }

  private tryTupleType(): Syntax | null {
    const open = this.next();
    const elements: Syntax[] = [];
    do {
      const type = this.tryType();
      if (type === null) return null;
      elements.push(this.token.kind === TokenKind.Identifier ? node(Kind.Declaration, type, [type, this.identifier()]) : type);
    } while (this.accept(','));
    return elements.length > 1 && this.accept(')') ? node(Kind.Tuple, open, elements) : null;
  }
}

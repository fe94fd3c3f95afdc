// C# expressions, as the syntax tree that the printer takes. Parentheses stay, as a `Tuple` of one, and a name has no `@`.
// What no tree can hold, such as a statement or a pattern, is refused where it starts.

import { LanguageVersion } from '../../csharp/language.ts';
import { OPERATORS, Operator, Precedence } from '../../csharp/operators.ts';
import { Kind, NONE, type Syntax } from '../../csharp/syntax.ts';
import { fail, notInTree, type Place, requireVersion } from '../errors.ts';
import { type Token, TokenKind } from './lexer.ts';
import { parseQuery, QUERY_WORDS } from './queries.ts';
import { KEYWORD_TYPES, node, TypeParser } from './type-parser.ts';

const words = (text: string): ReadonlySet<string> => new Set(text.split(' '));

const BINARY = new Map(OPERATORS.filter(({ arity }) => arity === 2).map((info) => [info.token, info]));
const ASSIGNMENTS = words('= += -= *= /= %= &= |= ^= <<= >>= >>>= ??=');
const PREFIXES = words('+ - ! ~ ++ -- ^ & *');
const AFTER_TYPE_ARGUMENTS = words('( ) ] } : ; , . ? == != | ^ && || & [ is as');
const OPERAND_WORDS = words('( ! ~ new typeof default sizeof checked unchecked true false null this base delegate throw stackalloc');
const MODIFIERS = words('ref out in');

export class ExpressionParser extends TypeParser {
  /** Within a query its words end an expression. */
  queryDepth = 0;

  expression(): Syntax {
    this.enter();
    const result = this.tryLambda() ?? (this.isQuery() ? parseQuery(this) : this.assignment());
    this.leave();
    return result;
  }

  /** Up to and including `close`; with none, to the end of the text. */
  argumentsUntil(close: string | null): Syntax[] {
    const args: Syntax[] = [];
    if (this.token.kind !== TokenKind.End && !this.at(close ?? ')')) {
      do args.push(this.argument());
      while (this.accept(','));
    }
    if (close !== null) {
      if (this.startsOperand(this.token)) this.expect(',');
      this.expect(close);
    }
    return args;
  }

  /** `Type name`, or null. */
  tryDeclaration(): Syntax | null {
    const start = this.index;
    const type = this.tryType();
    if (type !== null && this.token.kind === TokenKind.Identifier) return node(Kind.Declaration, type, [type, this.identifier()]);
    this.index = start;
    return null;
  }

  /** An expression, or the items in braces that a variable or member may be given. */
  initialValue(): Syntax {
    return this.at('{') ? this.initializer() : this.expression();
  }

  private isQuery(): boolean {
    if (!this.at('from')) return false;
    const start = this.index++;
    const isQuery =
      (this.token.kind === TokenKind.Identifier && this.peek(1).word === 'in') || (this.tryDeclaration() !== null && this.at('in'));
    this.index = start;
    return isQuery;
  }

  private tryLambda(): Syntax | null {
    const { token: first, index: start } = this;
    const isStatic = this.accept('static');
    const isAsync = this.at('async') && this.peek(1).word !== '=>' && this.accept('async');
    let returnType = NONE;
    let parameters: Syntax[] | null;
    if (this.token.kind === TokenKind.Identifier && this.peek(1).word === '=>') {
      parameters = [node(Kind.Parameter, this.token, [NONE, this.identifier()])];
    } else {
      parameters = this.tryParameters();
      if (parameters === null) {
        // `a ? (b) => c : d` is a conditional.
        returnType = this.tryType(() => KEYWORD_TYPES.has(first.word)) ?? NONE;
        parameters = returnType === NONE ? null : this.tryParameters();
      }
    }
    if (parameters === null) {
      this.index = start;
      return null;
    }
    this.expect('=>');
    if (isAsync) notInTree(first, 1989, 'an async lambda');
    if (this.at('{')) notInTree(first, 834, 'a lambda with a block body');
    if (isStatic) requireVersion(first, this.version, LanguageVersion.CSharp9, 'A static lambda');
    if (returnType !== NONE) requireVersion(first, this.version, LanguageVersion.CSharp10, "A lambda's return type");
    return node(Kind.Lambda, first, [node(Kind.Arguments, first, parameters), this.expression(), returnType], isStatic ? 'static' : '');
  }

  /** A list in parentheses that `=>` follows. */
  private tryParameters(): Syntax[] | null {
    const start = this.index;
    if (!this.accept('(')) return null;
    const parameters: Syntax[] = [];
    let modifier: Token | null = null;
    while (!this.at(')') && (parameters.length === 0 || this.accept(','))) {
      if (MODIFIERS.has(this.token.word)) modifier = this.next();
      const { token } = this;
      const parts = this.tryDeclaration()?.kids ?? (this.token.kind === TokenKind.Identifier ? [NONE, this.identifier()] : null);
      if (parts === null) break;
      parameters.push(node(Kind.Parameter, token, parts));
    }
    if (this.peek(-1).word !== ',' && this.accept(')') && this.at('=>'))
      return modifier ? notInTree(modifier, 1951, 'a ref, in or out parameter') : parameters;
    this.index = start;
    return null;
  }

  /** The operator here, with each `>` and `=` that touches a `>` joined to it. */
  private operatorText(): string {
    const { word, offset } = this.token;
    let text = word;
    while (text.endsWith('>') && word === '>' && text.length < 4) {
      const following = this.peek(text.length);
      if (following.offset !== offset + text.length || (following.word !== '>' && following.word !== '=')) break;
      text += following.word;
    }
    return text;
  }

  private skipOperator(text: string): void {
    this.index += text[0] === '>' ? text.length : 1;
  }

  private assignment(): Syntax {
    const left = this.binary(Precedence.Coalesce);
    if (this.accept('?')) {
      const whenTrue = this.expression();
      if (this.token.kind === TokenKind.Format)
        fail(left, 8361, "A conditional in an interpolation needs parentheses, since ':' starts the format");
      this.expect(':');
      return node(Kind.Conditional, left, [left, whenTrue, this.expression()]);
    }
    const text = this.operatorText();
    if (!ASSIGNMENTS.has(text)) return left;
    this.skipOperator(text);
    return node(Kind.Assign, left, [left, this.expression()], text);
  }

  private binary(minimum: Precedence): Syntax {
    let left = this.unary();
    for (;;) {
      const { token } = this;
      const text = this.operatorText();
      const info = BINARY.get(text);
      if (info === undefined) {
        if (text === '..') this.refuseRange(left);
        if (text === 'switch') notInTree(left, 8514, 'a switch expression');
        if (text === 'with' && this.peek(1).word === '{') notInTree(left, 8849, 'a with expression');
        if ((text !== 'is' && text !== 'as') || minimum > Precedence.Relational) return left;
        left = this.typeTest(left);
        continue;
      }
      if (info.precedence < minimum) return left;
      this.skipOperator(text);
      if (info.operator === Operator.UnsignedShiftRight) requireVersion(token, this.version, LanguageVersion.CSharp11, "'>>>'");
      this.enter();
      const right = this.isQuery() ? this.expression() : this.binary(info.precedence + Number(info.operator !== Operator.Coalesce));
      this.leave();
      left = node(Kind.Binary, left, [left, right]);
      left.operator = info.operator;
    }
  }

  private refuseRange(at: Place): never {
    const before = this.tokens[this.tokens.findIndex(({ offset }) => offset === at.offset) - 1];
    return notInTree(at, before?.word === '[' ? 8790 : 8792, 'a range');
  }

  private typeTest(operand: Syntax): Syntax {
    const isAs = this.next().word === 'as';
    const isMissing = !isAs && (this.token.kind === TokenKind.End || this.at(')'));
    if (isMissing) fail(this.token, 8504, 'A type is expected');
    const isNegated = this.at('not');
    const type = this.tryType(() => !this.startsOperand(this.peek(1)) && !PREFIXES.has(this.peek(1).word));
    if (isAs) return node(Kind.As, operand, [operand, type ?? this.type()]);
    const goesOn =
      this.at('.') || this.at('{') || this.at('(') || (this.token.kind === TokenKind.Identifier && this.startsOperand(this.token));
    if (type === null || isNegated || goesOn || type.kind === Kind.Tuple) notInTree(operand, 8122, "a pattern; 'is' may only name a type");
    return node(Kind.Is, operand, [operand, type]);
  }

  /** Whether it can start an operand, and cannot continue one. */
  private startsOperand({ kind, word }: Token): boolean {
    if (kind === TokenKind.Identifier) return this.queryDepth === 0 || !QUERY_WORDS.has(word);
    return kind === TokenKind.Literal || kind === TokenKind.Open || OPERAND_WORDS.has(word) || KEYWORD_TYPES.has(word);
  }

  private unary(): Syntax {
    const { token } = this;
    const castType = token.word === '(' ? this.tryCastType() : null;
    if (castType === null && !PREFIXES.has(token.word)) return this.postfix(this.primary());
    if (castType === null) this.next();
    this.enter();
    const operand = this.unary();
    this.leave();
    return castType ? node(Kind.Cast, token, [castType, operand]) : node(Kind.Prefix, token, [operand], token.word);
  }

  /** `(a) - b` is a subtraction, and `(int) - b` a cast. */
  private tryCastType(): Syntax | null {
    const start = this.index++;
    const type = this.tryType();
    if (type !== null && this.accept(')')) {
      const isOnlyType = type.kind === Kind.Keyword || type.kind === Kind.SuffixedType;
      const isSuppression = this.at('!') && !this.startsOperand(this.peek(1)) && !PREFIXES.has(this.peek(1).word);
      if (
        isOnlyType ||
        (this.startsOperand(this.token) && !isSuppression) ||
        (this.at('[') && type.kind === Kind.Name && type.kids.length > 0)
      )
        return type;
    }
    this.index = start;
    return null;
  }

  private postfix(start: Syntax): Syntax {
    for (let target = start, isConditional = false; ; ) {
      const { word } = this.token;
      if (this.accept('.') || this.accept('::')) target = node(Kind.Member, start, [target, this.simpleName()], word);
      else if (this.accept('(')) target = node(Kind.Invoke, start, [target, ...this.argumentsUntil(')')]);
      else if (this.accept('[')) target = node(Kind.Index, start, [target, ...this.argumentsUntil(']')], '[');
      else if (word === '!' || word === '++' || word === '--') target = node(Kind.Postfix, start, [target], this.next().word);
      else if (
        word === '?' &&
        (this.peek(1).word === '.' || (this.peek(1).word === '[' && this.peek(1).offset === this.token.offset + 1))
      ) {
        this.next();
        target = node(Kind.ConditionalAccess, start, [target], '?');
        isConditional = true;
      } else return isConditional ? node(Kind.ConditionalAccess, start, [target]) : target;
    }
  }

  private simpleName(): Syntax {
    const name = this.identifier();
    const start = this.index;
    const types = this.tryTypeArguments();
    if (types === null) return name;
    const { kind, word } = this.token;
    const isGeneric = AFTER_TYPE_ARGUMENTS.has(word) || kind === TokenKind.End || kind === TokenKind.Format;
    if (isGeneric || (this.queryDepth > 0 && QUERY_WORDS.has(word))) return node(Kind.Name, name, types, name.text);
    this.index = start;
    return name;
  }

  private argument(): Syntax {
    const { token } = this;
    if (token.word === ',') fail(token, 839, 'An argument is missing');
    if (token.kind === TokenKind.Identifier && this.peek(1).word === ':') {
      this.index += 2;
      return node(Kind.Argument, token, [this.argumentValue()], token.text);
    }
    return this.argumentValue();
  }

  private argumentValue(): Syntax {
    const { token } = this;
    if (!MODIFIERS.has(token.word)) return this.expression();
    this.next();
    const declaration = token.word === 'out' ? this.tryDeclaration() : null;
    if (declaration?.kids[1].text === '_') notInTree(declaration, 8207, 'a discard');
    return declaration
      ? notInTree(declaration, 8198, 'the declaration of an out variable')
      : node(Kind.Prefix, token, [this.expression()], token.word);
  }

  private primary(): Syntax {
    const { token } = this;
    if (token.kind === TokenKind.Identifier) {
      if (token.word === 'await' && this.peek(1).word !== '!' && this.startsOperand(this.peek(1)))
        fail(token, 4034, "'await' needs an async lambda");
      return this.simpleName();
    }
    this.next();
    if (token.kind === TokenKind.Open) return this.interpolatedString(token);
    if (token.kind === TokenKind.Literal) {
      const literal = node(Kind.Literal, token, [], token.text);
      literal.symbol = token.literal;
      return literal;
    }
    const { word } = token;
    if (word === '(') return this.parenthesized(token);
    if (word === '[') return this.collection(token);
    if (word === '..') this.refuseRange(token);
    if (word === 'new') return this.creation(token);
    const takesType = word === 'typeof' || word === 'sizeof' || (word === 'default' && this.at('('));
    if (takesType || word === 'checked' || word === 'unchecked') {
      this.expect('(');
      const operand = takesType ? this.type() : this.expression();
      this.expect(')');
      return node(Kind.KeywordCall, token, [operand], word);
    }
    if (word === 'default') requireVersion(token, this.version, LanguageVersion.CSharp7_1, "'default' with no type");
    if (word === 'true' || word === 'false' || word === 'null' || word === 'default' || (KEYWORD_TYPES.has(word) && this.at('.')))
      return node(Kind.Keyword, token, [], word);
    return refuseTerm(token);
  }

  private parenthesized(open: Token): Syntax {
    const inner = this.argument();
    if (this.accept(',')) return node(Kind.Tuple, open, [inner, ...(this.at(')') ? refuseTerm(this.token) : this.argumentsUntil(')'))]);
    if (inner.kind === Kind.Argument || MODIFIERS.has(inner.kind === Kind.Prefix ? inner.text : ''))
      fail(inner, 1525, 'An expression is expected');
    this.expect(')');
    return node(Kind.Tuple, open, [inner]);
  }

  /** The `text` of each literal part is its value. */
  private interpolatedString(open: Token): Syntax {
    const parts: Syntax[] = [];
    for (;;) {
      parts.push(node(Kind.Literal, this.token, [], this.next().text));
      const brace = this.next();
      if (brace.kind === TokenKind.Close) return node(Kind.InterpolatedString, open, parts);
      if (this.at('}')) fail(this.token, 1733, 'An expression is expected');
      const kids = [this.expression(), this.accept(',') ? this.expression() : NONE];
      parts.push(node(Kind.Interpolation, brace, kids, this.token.kind === TokenKind.Format ? this.next().text : ''));
      if (!this.accept('}') || this.token.kind !== TokenKind.Text) fail(this.token, 1073, `'${this.token.text}' is not expected`);
    }
  }

  private creation(start: Token): Syntax {
    if (this.at('{')) return node(Kind.New, start, [NONE, NONE, this.initializer()]);
    const before = this.index;
    let type = this.at('[') ? NONE : (this.tryPlainType() ?? NONE);
    if (type.kind === Kind.Tuple && !this.at('[') && !this.at('?')) type = NONE;
    if (type === NONE) this.index = before;
    else if (this.at('?') && '([{'.includes(this.peek(1).word || ' ')) type = node(Kind.SuffixedType, type, [type], this.next().word);
    if (this.at('[')) return this.arrayCreation(start, type);
    if (type === NONE && this.at('(')) requireVersion(start, this.version, LanguageVersion.CSharp9, "'new' with no type");
    if (!this.at('(') && !this.at('{')) fail(this.token, 1526, "'new' needs a type, and then (), [] or {}");
    const args = this.accept('(') ? node(Kind.Arguments, start, this.argumentsUntil(')')) : NONE;
    return node(Kind.New, start, [type, args, this.at('{') ? this.initializer() : NONE]);
  }

  private arrayCreation(start: Token, element: Syntax): Syntax {
    const hasSizes = element !== NONE && !this.isRankAt(0);
    const sizes: Syntax[] = [];
    this.next();
    do sizes.push(hasSizes ? this.expression() : NONE);
    while (this.accept(','));
    this.expect(']');
    const type = element === NONE ? NONE : this.withRanks(element);
    if (this.at('[')) fail(this.token, 178, 'Only the first brackets of a new array may hold sizes');
    if (!hasSizes && !this.at('{')) fail(this.token, element === NONE ? 1514 : 1586, 'A new array needs a size or its elements');
    return node(Kind.NewArray, start, [type, node(Kind.Arguments, start, sizes), this.at('{') ? this.initializer() : NONE], 'new');
  }

  private initializer(): Syntax {
    const open = this.next();
    const items: Syntax[] = [];
    this.enter();
    while (!this.at('}')) {
      if (this.token.kind === TokenKind.Identifier && this.peek(1).word === '=') {
        const name = this.identifier();
        this.next();
        items.push(node(Kind.Assign, name, [name, this.initialValue()], '='));
      } else items.push(this.initialValue());
      if (!this.accept(',')) break;
    }
    this.leave();
    if (this.startsOperand(this.token)) this.expect(',');
    this.expect('}');
    return node(Kind.Initializer, open, items);
  }

  private collection(open: Token): Syntax {
    const items: Syntax[] = [];
    while (!this.at(']')) {
      if (this.at('..')) notInTree(open, 9175, 'a collection expression');
      items.push(this.expression());
      if (!this.accept(',')) break;
    }
    this.expect(']');
    return node(Kind.Collection, open, items);
  }
}

function refuseTerm(token: Token): never {
  switch (token.word) {
    case 'throw':
      return notInTree(token, 8188, 'a throw expression');
    case 'delegate':
      return notInTree(token, token.offset === 0 ? 1946 : 1945, 'an anonymous method');
    case 'stackalloc':
      return notInTree(token, 8640, 'a ref struct');
    case 'this':
    case 'base':
      return fail(token, token.word === 'this' ? 26 : 1511, `There is no '${token.word}' here`);
    default:
      return fail(
        token,
        1525,
        token.kind === TokenKind.End ? 'The text ends where an expression is expected' : `An expression cannot start with '${token.text}'`,
      );
  }
}

import { EMPTY } from '../metadata/lists.ts';
import type { Operator } from './operators.ts';

/**
 * Each kind is listed with what its `kids` hold. An optional part that is absent is `NONE`; `...` repeats.
 * There are no parenthesis nodes: the printer adds them by precedence.
 */
export enum Kind {
  None,

  // Names and types. `text` is an identifier as it is to be printed, with any `@`.
  /** [typeArgument...] */
  Name,
  /** `this`, `base`, `int`, `null`, `default`, `var`, `_`. */
  Keyword,
  /** A number, string or character in source form. A leading `-` gives it unary precedence. */
  Literal,
  /** [target, name]; `text` is `.`, `?.`, `->` or `::`. */
  Member,
  /** [element]; `text` is the suffix: `[]`, `[,]`, `*`, `?`. */
  SuffixedType,
  /** [element]; `text` is `ref`, `ref readonly`, `scoped`, `out`, `in`, `params` or `this`. */
  ModifiedType,
  /** [parameterType..., returnType]; `text` is the calling convention, if any. */
  FunctionPointerType,
  /** [Declaration | Argument | expression | type ...]: a tuple type, literal or deconstruction target. */
  Tuple,

  // Expressions.
  /** [target, argument...] */
  Invoke,
  /** [target, argument...]; `text` is `[` or `?[`. The target is `NONE` in an initializer's `[key] = value`. */
  Index,
  /** [chain]: where a chain with a `?.` or `?[` in it ends, which is all that tells `(a?.b).c` from `a?.b.c`. */
  ConditionalAccess,
  /** [value]; `text` is the parameter's name in `name: value`. Also a named tuple element or subpattern. */
  Argument,
  /** [operand]; `text` is the token or word: `-`, `++`, `&`, `*`, `^`, `..` (a spread), `await`, `throw`, `ref`, `out`, `in`. */
  Prefix,
  /** [operand]; `text` is `++`, `--` or `!`. */
  Postfix,
  /** [left, right] with `operator`. */
  Binary,
  /** [target, value]; `text` is `=`, `+=`, `??=` and so on. */
  Assign,
  /** [condition, whenTrue, whenFalse] */
  Conditional,
  /** [type, operand] */
  Cast,
  /** [operand, pattern] */
  Is,
  /** [operand, type] */
  As,
  /** [start?, end?] */
  Range,
  /** [argument...]; `text` is `typeof`, `sizeof`, `default`, `nameof`, `checked`, `unchecked`, `__arglist`, `__makeref` and the like. */
  KeywordCall,
  /** [type?, Arguments?, Initializer?]; with neither type nor arguments it makes an anonymous object. */
  New,
  /** [argument...] in parentheses. */
  Arguments,
  /** [elementType?, Arguments (the sizes; `NONE` for each left out), Initializer?]; `text` is `new` or `stackalloc`. */
  NewArray,
  /** [item...] in braces. */
  Initializer,
  /** [item...] in brackets: a collection expression or a list pattern. */
  Collection,
  /** [operand, Initializer] */
  With,
  /** [Literal | Interpolation ...]; each Literal's `text` is already escaped and has no quotes. */
  InterpolatedString,
  /** [value, alignment?]; `text` is the format, not escaped. */
  Interpolation,
  /** [Arguments (of Parameter), expression | Block, returnType?, AttributeList...]; `text` holds modifiers such as `static async`. */
  Lambda,
  /** [Arguments?, Block]: `delegate (…) { … }`; `text` holds modifiers. */
  AnonymousMethod,
  /** [type?, name, default?, AttributeList...] */
  Parameter,
  /** [type, name | Tuple]: `out int x`, `var (a, b)`, a named tuple element's type, or a declaration pattern. */
  Declaration,
  /** [value, Arm...] */
  SwitchExpression,
  /** [pattern, guard?, result] */
  Arm,
  /** [Clause...] */
  Query,
  /** [part...] joined by spaces; words are Keyword nodes, as in `from`, x, `in`, source. */
  Clause,
  /** [item...] joined by commas, with no brackets. */
  List,

  // Patterns, besides types, constants and the kinds above.
  /** [operand]; `text` is `not`, `<`, `<=`, `>`, `>=`, or `..` with an optional operand. */
  PrefixPattern,
  /** [left, right]; `text` is `and` or `or`. */
  BinaryPattern,
  /** [type?, Arguments | Collection ?, Initializer (of Argument)?, designation?] */
  RecursivePattern,

  // Statements. Bodies are always Blocks.
  /** [statement...]; `text` is empty, `checked`, `unchecked` or `unsafe`. */
  Block,
  /** [expression] */
  ExpressionStatement,
  /** [type, name | Assign ...]; `text` holds modifiers such as `using`, `await using` or `const`. */
  LocalDeclaration,
  /** [condition, Block, Block | If ?] */
  If,
  /** [header, Block]; `text` is `while`, `lock`, `using`, `await using` or `fixed`; the header is an expression or a LocalDeclaration. */
  Headed,
  /** [Block, condition] */
  DoWhile,
  /** [LocalDeclaration | List ?, condition?, List?, Block] */
  For,
  /** [Declaration | Tuple, collection, Block]; `text` is `foreach` or `await foreach`. */
  Foreach,
  /** [value, Section...] */
  Switch,
  /** [Case..., statement...] */
  Section,
  /** [pattern?, guard?]; without a pattern it is `default:`. */
  Case,
  /** [value?]; `text` is `return`, `throw`, `break`, `continue`, `goto`, `goto case`, `goto default`, `yield return` or `yield break`. */
  Jump,
  /** `text` is the label's name. */
  Label,
  /** [Block, Catch..., Block (the finally)?] */
  Try,
  /** [type | Declaration ?, filter?, Block] */
  Catch,
  /** `text` is untrusted, and may have several lines. With a symbol, it is that symbol's XML documentation. */
  Comment,
  /** A line such as `#nullable enable`, whole in `text`. */
  Directive,

  // Declarations.
  /** [Attribute...]; `text` is the target, such as `return` or `assembly`. */
  AttributeList,
  /** [type, argument...] */
  Attribute,
  /** [Comment | Directive | AttributeList ...] on lines before a declaration. */
  Preamble,
  /** [Preamble?, name (with type Parameters as kids), Arguments?, List (bases)?, List (of Clause: constraints)?, Members?]; `text` holds the modifiers and the keyword. */
  TypeDeclaration,
  /** [member...] in braces; `text` is `,` for an enum's. */
  Members,
  /**
   * Also constructors, operators, delegates, accessors and local functions.
   * [Preamble?, returnType?, name | Clause, Arguments?, Invoke (of `base` or `this`)?, List (constraints)?, Block | expression ?]; `text` holds the modifiers.
   */
  MethodDeclaration,
  /** Also indexers and events with accessors. [Preamble?, type, name, Arguments?, Members | expression, initializer?]; `text` holds the modifiers. */
  PropertyDeclaration,
  /** Also field-like events and enum members. [Preamble?, type?, name | Index, initializer?]; `text` holds the modifiers. */
  FieldDeclaration,
  /** [name, member...]; `text` is `;` where it is file-scoped. */
  Namespace,
  /** [name]; `text` is `using` or `extern alias`. */
  Import,
  /** [Import | AttributeList | declaration | statement ...] */
  File,
}

export const NO_SYNTAX: readonly Syntax[] = EMPTY;

/**
 * A node of C# source. All kinds share one shape, so code that walks them stays monomorphic.
 * One node may stand in many places: the uses of a type, member or variable share theirs.
 */
export class Syntax {
  readonly kind: Kind;
  /** Fixed once the node is made, except that a number may be put in another radix. */
  text: string;
  readonly kids: readonly Syntax[];
  operator: Operator | null = null;
  /** The type, member or local that a name refers to or declares. */
  symbol: object | null = null;
  /** Of parsed text, where it starts in that text; otherwise -1. */
  offset = -1;

  constructor(kind: Kind, text: string, kids: readonly Syntax[]) {
    this.kind = kind;
    this.text = text;
    this.kids = kids;
  }
}

export const NONE = new Syntax(Kind.None, '', NO_SYNTAX);

export function syntax(kind: Kind, kids: readonly Syntax[], text = ''): Syntax {
  return new Syntax(kind, text, kids);
}

export function name(text: string, symbol: object | null = null, typeArguments: readonly Syntax[] = NO_SYNTAX): Syntax {
  const node = new Syntax(Kind.Name, text, typeArguments);
  node.symbol = symbol;
  return node;
}

export function keyword(text: string): Syntax {
  return new Syntax(Kind.Keyword, text, NO_SYNTAX);
}

export function literal(text: string): Syntax {
  return new Syntax(Kind.Literal, text, NO_SYNTAX);
}

export function member(target: Syntax, memberName: Syntax, separator = '.'): Syntax {
  return new Syntax(Kind.Member, separator, [target, memberName]);
}

/** Spreading an array is slow, and most lists are short. */
export function prepended(first: Syntax, rest: readonly Syntax[]): Syntax[] {
  const { length } = rest;
  return length === 0 ? [first] : length === 1 ? [first, rest[0]] : length === 2 ? [first, rest[0], rest[1]] : [first, ...rest];
}

export function invoke(target: Syntax, args: readonly Syntax[]): Syntax {
  return new Syntax(Kind.Invoke, '', prepended(target, args));
}

export function prefix(token: string, operand: Syntax): Syntax {
  return new Syntax(Kind.Prefix, token, [operand]);
}

export function binary(operator: Operator, left: Syntax, right: Syntax): Syntax {
  const node = new Syntax(Kind.Binary, '', [left, right]);
  node.operator = operator;
  return node;
}

export function assign(target: Syntax, value: Syntax, token = '='): Syntax {
  return new Syntax(Kind.Assign, token, [target, value]);
}

export function cast(type: Syntax, operand: Syntax): Syntax {
  return new Syntax(Kind.Cast, '', [type, operand]);
}

export function keywordCall(word: string, ...args: Syntax[]): Syntax {
  return new Syntax(Kind.KeywordCall, word, args);
}

export function jump(word: string, value: Syntax = NONE): Syntax {
  return new Syntax(Kind.Jump, word, [value]);
}

export function comment(text: string): Syntax {
  return new Syntax(Kind.Comment, text, NO_SYNTAX);
}

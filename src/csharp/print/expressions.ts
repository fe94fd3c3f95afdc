import { TypeDef, TypeParameter } from '../../symbols/type-def.ts';
import { Precedence } from '../operators.ts';
import { Kind, NONE, type Syntax } from '../syntax.ts';
import { accessChain, binaryChain, conditionalChain, flatAccess, pattern } from './chains.ts';
import { attributeList, parameter } from './declarations.ts';
import { assigned, braced, bracketed, commaSeparated, kid } from './lists.ts';
import { escapeInvisible, escapeString } from './literals.ts';
import { FITS_UP_TO_BRACE, roomAfter } from './measure.ts';
import { precedenceOf, wrapsCastOperand, wrapsInterpolated, wrapsPrefixed } from './parentheses.ts';
import { block, localDeclaration } from './statements.ts';
import { SpanKind, type Writer } from './writer.ts';

/** Also prints types, patterns and the other parts that can stand within a line. */
export function expression(w: Writer, node: Syntax): void {
  if (node.kind > Kind.Literal) {
    if (w.isFlat) compound(w, node, false);
    else measured(w, node, roomAfter(node, w.room - 1));
  } else if (w.isPlain && node.kids.length === 0) w.text += node.text;
  else word(w, node, false);
}

/** `room` is what `roomAfter` gave for this place. */
export function measured(w: Writer, node: Syntax, room: number): void {
  w.isFlat = room >= 0 && room !== FITS_UP_TO_BRACE;
  compound(w, node, room < 0);
  w.isFlat = false;
}

export function wrapped(w: Writer, node: Syntax, needsParentheses: boolean): void {
  if (needsParentheses) parenthesized(w, node);
  else expression(w, node);
}

function parenthesized(w: Writer, node: Syntax): void {
  w.put('(');
  expression(w, node);
  w.put(')');
}

export function operand(w: Writer, node: Syntax, minimum: Precedence): void {
  wrapped(w, node, precedenceOf(node) < minimum);
}

/** The name in a declaration. */
export function declared(w: Writer, node: Syntax): void {
  if (node.kind === Kind.Name && !w.isPlain) word(w, node, true);
  else expression(w, node);
}

function spanKindOf({ kind, text, symbol }: Syntax): SpanKind {
  if (kind === Kind.Name) return symbol instanceof TypeDef || symbol instanceof TypeParameter ? SpanKind.Type : SpanKind.Name;
  if (kind === Kind.Keyword) return SpanKind.Keyword;
  return /^-?\d/.test(text) ? SpanKind.Number : SpanKind.String;
}

/** A name, keyword or literal, or nothing. */
function word(w: Writer, node: Syntax, isDeclaration: boolean): void {
  if (node.kind === Kind.None) return;
  const start = w.text.length;
  if (w.spans === null) w.text += node.text;
  else w.token(node.text, spanKindOf(node), node.symbol, isDeclaration);
  if (!isDeclaration && w.marked?.has(node)) w.mark(node, start);
  if (node.kids.length > 0) typeArguments(w, node.kids);
}

function typeArguments(w: Writer, types: readonly Syntax[]): void {
  const { isFlat } = w;
  w.isFlat = true;
  w.put('<');
  commaSeparated(w, types, 0);
  w.put('>');
  w.isFlat = isFlat;
}

function compound(w: Writer, node: Syntax, isTooLong: boolean): void {
  const { kids, text } = node;
  const start = w.marked === null ? -1 : w.text.length;
  switch (node.kind) {
    case Kind.Member:
    case Kind.Invoke:
    case Kind.Index:
    case Kind.Postfix:
    case Kind.ConditionalAccess:
      if (w.isFlat) flatAccess(w, node);
      else accessChain(w, node, isTooLong);
      break;
    case Kind.Binary:
      binaryChain(w, node, isTooLong);
      break;
    case Kind.Conditional:
      conditionalChain(w, node, isTooLong);
      break;
    case Kind.Assign:
      operand(w, kids[0], Precedence.Unary);
      w.put(text === '=' ? ' =' : ` ${text}`);
      assigned(w, kids[1]);
      break;
    case Kind.Prefix:
      prefixed(w, text, kids[0]);
      break;
    case Kind.Cast:
      parenthesized(w, kids[0]);
      wrapped(w, kids[1], wrapsCastOperand(kids[0], kids[1]));
      break;
    case Kind.Is:
    case Kind.As:
      operand(w, kids[0], Precedence.Shift);
      w.infix(node.kind === Kind.Is ? 'is' : 'as');
      pattern(w, kids[1]);
      break;
    case Kind.Range:
      operand(w, kid(node, 0), Precedence.Unary);
      w.put('..');
      operand(w, kid(node, 1), Precedence.Unary);
      break;
    case Kind.SuffixedType:
      expression(w, kids[0]);
      w.put(text);
      break;
    case Kind.ModifiedType:
      w.modifiers(text);
      expression(w, kids[0]);
      break;
    case Kind.FunctionPointerType:
      w.word(text === '' ? 'delegate*' : `delegate* ${text}`);
      typeArguments(w, kids);
      break;
    case Kind.KeywordCall:
      w.word(text);
      w.put('(');
      commaSeparated(w, kids, 0);
      w.put(')');
      break;
    case Kind.Tuple:
    case Kind.Arguments:
      bracketed(w, '(', kids, 0, ')');
      break;
    case Kind.Argument:
      if (text !== '') {
        w.token(text, SpanKind.Name, node.symbol, false);
        w.put(': ');
      }
      expression(w, kids[0]);
      break;
    case Kind.New:
      creation(w, kids[0], kid(node, 1), kid(node, 2));
      break;
    case Kind.NewArray:
      arrayCreation(w, node);
      break;
    case Kind.Initializer:
    case Kind.Collection:
      braced(w, node, false);
      return;
    case Kind.With:
      operand(w, kids[0], Precedence.Unary);
      w.put(' ');
      w.word('with');
      braced(w, kids[1], true);
      break;
    case Kind.InterpolatedString:
      interpolatedString(w, kids);
      break;
    case Kind.Lambda:
      lambda(w, node);
      break;
    case Kind.AnonymousMethod:
      w.modifiers(text);
      w.word('delegate');
      if (kids[0] !== NONE) w.put(' ');
      expression(w, kids[0]);
      functionBody(w, kids[1]);
      break;
    case Kind.Parameter:
      parameter(w, node);
      break;
    case Kind.Declaration:
      expression(w, kids[0]);
      w.put(' ');
      declared(w, kids[1]);
      break;
    case Kind.SwitchExpression:
      switchExpression(w, kids);
      break;
    case Kind.Query:
    case Kind.Clause:
      spaced(w, node, isTooLong && node.kind === Kind.Query);
      break;
    case Kind.List:
      commaSeparated(w, kids, 0);
      break;
    case Kind.PrefixPattern:
    case Kind.BinaryPattern:
      pattern(w, node);
      break;
    case Kind.RecursivePattern:
      recursivePattern(w, node);
      break;
    case Kind.LocalDeclaration:
      localDeclaration(w, node);
      break;
    case Kind.AttributeList:
      attributeList(w, node);
      break;
    case Kind.Attribute:
      expression(w, kids[0]);
      if (kids.length > 1) bracketed(w, '(', kids, 1, ')');
      break;
    case Kind.Comment:
      w.token(`/* ${escapeInvisible(text).replaceAll('*/', '* /')} */`, SpanKind.Comment, null, false);
      break;
    default:
      throw new Error(`${Kind[node.kind]} cannot stand in an expression`);
  }
  if (start >= 0) w.mark(node, start);
}

function prefixed(w: Writer, token: string, value: Syntax): void {
  if (token === '..') w.put('.. ');
  else if (token >= 'a' && token !== '~') w.modifiers(token);
  else w.put(token);
  if (token === 'throw' || token === '..') operand(w, value, Precedence.Coalesce);
  else wrapped(w, value, wrapsPrefixed(token, value));
}

function creation(w: Writer, type: Syntax, args: Syntax, initializer: Syntax): void {
  w.word('new');
  if (type !== NONE) w.put(' ');
  expression(w, type);
  const hasInitializer = initializer !== NONE;
  if (args.kids.length > 0 || (type === NONE ? args !== NONE : !hasInitializer)) bracketed(w, '(', args.kids, 0, ')');
  if (hasInitializer) braced(w, initializer, true);
}

/** The sizes go before the rank specifiers of the element type: `new int[1][]`. */
function arrayCreation(w: Writer, node: Syntax): void {
  let element = node.kids[0];
  let ranks = '';
  for (; element.kind === Kind.SuffixedType && element.text.startsWith('['); element = element.kids[0]) ranks = element.text + ranks;
  w.word(node.text || 'new');
  if (element !== NONE) w.put(' ');
  expression(w, element);
  w.put('[');
  commaSeparated(w, node.kids[1].kids, 0);
  w.put(`]${ranks}`);
  if (kid(node, 2) !== NONE) braced(w, node.kids[2], true);
}

function interpolatedString(w: Writer, parts: readonly Syntax[]): void {
  const { isOneLine } = w;
  w.isOneLine = true;
  w.token('$"', SpanKind.String, null, false);
  for (const part of parts) {
    if (part.kind !== Kind.Interpolation) {
      w.token(part.text, SpanKind.String, null, false);
      continue;
    }
    const { isFlat } = w;
    // Only what was measured may be called flat: a flat chain is printed by recursion.
    w.isFlat ||= roomAfter(part, 1000) >= 0;
    w.put('{');
    wrapped(w, part.kids[0], wrapsInterpolated(part.kids[0]));
    if (kid(part, 1) !== NONE) w.put(',');
    expression(w, kid(part, 1));
    if (part.text !== '') w.token(`:${escapeString(part.text)}`, SpanKind.String, null, false);
    w.put('}');
    w.isFlat = isFlat;
  }
  w.token('"', SpanKind.String, null, false);
  w.isOneLine = isOneLine;
}

function lambda(w: Writer, node: Syntax): void {
  const { kids } = node;
  const parameters = kids[0].kids;
  for (let i = 3; i < kids.length; i++) {
    expression(w, kids[i]);
    w.put(' ');
  }
  w.modifiers(node.text);
  const returnType = kid(node, 2);
  expression(w, returnType);
  if (returnType !== NONE) w.put(' ');
  const only = parameters.length === 1 && returnType === NONE && kids.length <= 3 ? parameters[0] : null;
  if (only !== null && only.text === '' && only.kids.every((part, i) => i === 1 || part === NONE)) declared(w, only.kids[1]);
  else bracketed(w, '(', parameters, 0, ')');
  w.put(' =>');
  if (kids[1].kind === Kind.Block) functionBody(w, kids[1]);
  else assigned(w, kids[1]);
}

function functionBody(w: Writer, body: Syntax): void {
  if (body.kids.length === 0) w.put(' { }');
  else block(w, body);
}

/** The pattern and guard of a switch arm or a `case` label. */
export function guardedPattern(w: Writer, node: Syntax): void {
  pattern(w, node.kids[0], Precedence.Or);
  if (kid(node, 1) === NONE) return;
  w.infix('when');
  operand(w, node.kids[1], Precedence.Coalesce);
}

function switchExpression(w: Writer, kids: readonly Syntax[]): void {
  operand(w, kids[0], Precedence.Unary);
  w.put(' ');
  w.word('switch');
  const { isFlat } = w;
  w.isFlat = false;
  w.line();
  w.open('{');
  for (let i = 1; i < kids.length; i++) {
    if (i > 1) w.put(',');
    w.line();
    const start = w.text.length;
    guardedPattern(w, kids[i]);
    w.put(' =>');
    assigned(w, kids[i].kids[2]);
    w.mark(kids[i], start);
  }
  w.close('}');
  w.isFlat = isFlat;
}

/** A query within a clause would swallow the clauses that follow it. */
function spaced(w: Writer, { kids }: Syntax, isBroken: boolean): void {
  const { depth } = w;
  for (let i = 0; i < kids.length; i++) {
    if (kids[i] === NONE) continue;
    if (i > 0) {
      if (isBroken) w.depth = depth + 1;
      w.lineOrSpace(isBroken);
    }
    wrapped(w, kids[i], kids[i].kind === Kind.Query);
  }
  w.depth = depth;
}

function recursivePattern(w: Writer, node: Syntax): void {
  const type = node.kids[0];
  const positional = kid(node, 1);
  const properties = kid(node, 2);
  expression(w, type);
  if (type !== NONE && positional.kind === Kind.Collection) w.infix('and');
  expression(w, positional);
  if (properties !== NONE) braced(w, properties, type !== NONE || positional !== NONE);
  if (kid(node, 3) === NONE) return;
  w.put(' ');
  declared(w, node.kids[3]);
}

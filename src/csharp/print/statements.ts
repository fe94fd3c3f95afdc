import { Kind, NONE, type Syntax } from '../syntax.ts';
import { declaration } from './declarations.ts';
import { declared, expression, guardedPattern } from './expressions.ts';
import { assigned, kid } from './lists.ts';
import { escapeInvisible } from './literals.ts';
import { roomAfterAll } from './measure.ts';
import { SpanKind, type Writer } from './writer.ts';

/** Starts on a new line. */
export function block(w: Writer, node: Syntax): void {
  const { isFlat } = w;
  w.isFlat = false;
  w.line();
  if (node.text === '') {
    const start = w.text.length;
    braces(w, node);
    if (w.marked !== null) w.mark(node, start);
  } else {
    // A body must be a plain block, so a `checked` or `unsafe` one goes inside.
    w.open('{');
    w.line();
    statement(w, node);
    w.close('}');
  }
  w.isFlat = isFlat;
}

function braces(w: Writer, node: Syntax): void {
  const { spans } = w;
  if (!w.hasSpansInBlocks) w.spans = null;
  w.open('{');
  statements(w, node.kids, 0);
  w.close('}');
  w.spans = spans;
}

export function endsWithBrace({ kind }: Syntax): boolean {
  return (kind >= Kind.If && kind <= Kind.Switch) || kind === Kind.Try || kind === Kind.Block || kind === Kind.MethodDeclaration;
}

function isRemark({ kind }: Syntax): boolean {
  return kind === Kind.Comment || kind === Kind.Directive || kind === Kind.None;
}

function statements(w: Writer, nodes: readonly Syntax[], start: number): void {
  let previous = NONE;
  for (let i = start; i < nodes.length; i++) {
    const node = nodes[i];
    if (node === NONE) continue;
    if (endsWithBrace(previous) || (node.kind === Kind.MethodDeclaration && !isRemark(previous))) w.gap();
    if (node.kind === Kind.Label) {
      w.depth--;
      w.line();
      w.depth++;
    } else w.line();
    statement(w, node);
    if (node.kind === Kind.Label && !hasStatementFrom(nodes, i + 1)) w.put(';');
    previous = node;
  }
}

function hasStatementFrom(nodes: readonly Syntax[], start: number): boolean {
  for (let i = start; i < nodes.length; i++) if (!isRemark(nodes[i])) return true;
  return false;
}

/** `using (a) using (b) { }` needs one pair of braces. */
function isStacked({ text, kids: [, content] }: Syntax): boolean {
  const [only] = content.kids;
  return (
    text !== 'while' &&
    text !== 'lock' &&
    content.text === '' &&
    content.kids.length === 1 &&
    only.kind === Kind.Headed &&
    only.text === text
  );
}

function header(w: Writer, word: string, value: Syntax): void {
  w.word(word);
  w.put(' (');
  expression(w, value);
  w.put(')');
}

/** Starts where the writer is, and leaves it at the end of the last line. */
export function statement(w: Writer, node: Syntax): void {
  const { kids, text } = node;
  const start = w.text.length;
  switch (node.kind) {
    case Kind.ExpressionStatement:
      if (kids.length > 0) expression(w, kids[0]);
      w.put(';');
      break;
    case Kind.LocalDeclaration:
      localDeclaration(w, node);
      w.put(';');
      break;
    case Kind.Jump:
      jump(w, text, kid(node, 0));
      break;
    case Kind.If:
      ifChain(w, node);
      break;
    case Kind.Block:
      if (text !== '') {
        w.word(text);
        w.line();
      }
      braces(w, node);
      break;
    case Kind.Headed:
      header(w, text, kids[0]);
      if (isStacked(node)) {
        w.line();
        statement(w, kids[1].kids[0]);
      } else block(w, kids[1]);
      break;
    case Kind.DoWhile:
      w.word('do');
      block(w, kids[0]);
      w.line();
      header(w, 'while', kids[1]);
      w.put(';');
      break;
    case Kind.For:
      forLoop(w, kids);
      break;
    case Kind.Foreach:
      w.word(text || 'foreach');
      w.put(' (');
      expression(w, kids[0]);
      w.infix('in');
      expression(w, kids[1]);
      w.put(')');
      block(w, kids[2]);
      break;
    case Kind.Switch:
      switchStatement(w, kids);
      break;
    case Kind.Try:
      tryStatement(w, kids);
      break;
    case Kind.Label:
      w.token(text, SpanKind.Name, node.symbol, true);
      w.put(':');
      break;
    case Kind.Comment:
      lineComments(w, node);
      break;
    case Kind.Directive:
      w.token(escapeInvisible(text), SpanKind.Directive, null, false);
      break;
    default:
      declaration(w, node);
  }
  if (w.marked !== null && node.kind >= Kind.Block) w.mark(node, start);
}

function jump(w: Writer, word: string, value: Syntax): void {
  w.word(word);
  if (value.kind === Kind.Collection) assigned(w, value);
  else if (value !== NONE) {
    w.put(' ');
    expression(w, value);
  }
  w.put(';');
}

/** Without its semicolon. */
export function localDeclaration(w: Writer, { kids, text }: Syntax): void {
  w.modifiers(text);
  expression(w, kids[0]);
  for (let i = 1; i < kids.length; i++) {
    w.put(i === 1 ? ' ' : ', ');
    if (kids[i].kind !== Kind.Assign) declared(w, kids[i]);
    else {
      declared(w, kids[i].kids[0]);
      w.put(' =');
      assigned(w, kids[i].kids[1]);
    }
  }
}

function ifChain(w: Writer, first: Syntax): void {
  for (let node = first; ; node = node.kids[2]) {
    const start = w.text.length;
    header(w, 'if', node.kids[0]);
    block(w, node.kids[1]);
    if (node !== first) w.mark(node, start);
    const otherwise = kid(node, 2);
    if (otherwise === NONE) return;
    w.line();
    w.word('else');
    if (otherwise.kind !== Kind.If) {
      block(w, otherwise);
      return;
    }
    w.put(' ');
  }
}

function forLoop(w: Writer, kids: readonly Syntax[]): void {
  w.word('for');
  w.put(' (');
  const isTooLong = !w.isFlat && roomAfterAll(kids, 0, 3, w.room - 5) < 0;
  expression(w, kids[0]);
  w.depth++;
  for (let i = 1; i < 3; i++) {
    w.put(';');
    if (kids[i] !== NONE && (kids[i].kind !== Kind.List || kids[i].kids.length > 0)) w.lineOrSpace(isTooLong);
    expression(w, kids[i]);
  }
  w.depth--;
  w.put(')');
  block(w, kids[3]);
}

function switchStatement(w: Writer, kids: readonly Syntax[]): void {
  if (kids[0].kind === Kind.Tuple) {
    w.modifiers('switch');
    expression(w, kids[0]);
  } else header(w, 'switch', kids[0]);
  w.line();
  w.open('{');
  for (let i = 1; i < kids.length; i++) section(w, kids[i].kids);
  w.close('}');
}

function section(w: Writer, parts: readonly Syntax[]): void {
  let at = 0;
  for (; at < parts.length && parts[at].kind === Kind.Case; at++) {
    w.line();
    const start = w.text.length;
    if (kid(parts[at], 0) === NONE) w.word('default');
    else {
      w.modifiers('case');
      guardedPattern(w, parts[at]);
    }
    w.put(':');
    w.mark(parts[at], start);
  }
  const indent = at === parts.length - 1 && parts[at].kind === Kind.Block && parts[at].text === '' ? 0 : 1;
  w.depth += indent;
  statements(w, parts, at);
  w.depth -= indent;
}

function tryStatement(w: Writer, kids: readonly Syntax[]): void {
  w.word('try');
  block(w, kids[0]);
  for (let i = 1; i < kids.length; i++) {
    const part = kids[i];
    if (part === NONE) continue;
    w.line();
    const start = w.text.length;
    if (part.kind !== Kind.Catch) w.word('finally');
    else {
      if (part.kids[0] === NONE) w.word('catch');
      else header(w, 'catch', part.kids[0]);
      if (part.kids[1] !== NONE) {
        w.put(' ');
        header(w, 'when', part.kids[1]);
      }
    }
    block(w, part.kind === Kind.Catch ? part.kids[2] : part);
    if (part.kind === Kind.Catch) w.mark(part, start);
  }
}

/** Every other character that ends a line in C# is escaped, so no text can get out of the comment. */
function lineComments(w: Writer, node: Syntax): void {
  if (w.isOneLine) {
    expression(w, node);
    return;
  }
  for (const [i, line] of node.text.trimEnd().split(/\r?\n/).entries()) {
    if (i > 0) w.line();
    w.token(`${node.symbol ? '///' : '//'} ${escapeInvisible(line.replaceAll('\t', '    '))}`.trimEnd(), SpanKind.Comment, null, false);
  }
}

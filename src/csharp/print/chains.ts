// Constructs that may be thousands of links long. Each is walked with a loop.

import { OPERATORS, Operator, Precedence } from '../operators.ts';
import { Kind, NONE, type Syntax } from '../syntax.ts';
import { expression, operand, wrapped } from './expressions.ts';
import { bracketed, isFillable } from './lists.ts';
import { roomAfter, roomAfterAll } from './measure.ts';
import { precedenceOf, wrapsAfterPattern, wrapsCondition, wrapsOperand, wrapsTarget } from './parentheses.ts';
import type { Writer } from './writer.ts';

const SPACED_TOKENS = OPERATORS.map(({ token }) => ` ${token} `);
/** A shorter chain of calls breaks at its arguments instead. */
const MIN_BROKEN_CALLS = 3;

/** With less room than this, a call in a chain starts a new line even if its arguments must be broken there too. */
const MIN_ROOM_FOR_CALL = 30;

function isLink(node: Syntax): boolean {
  const { kind } = node;
  return kind === Kind.Member || kind === Kind.Invoke || kind === Kind.Index || kind === Kind.Postfix || kind === Kind.ConditionalAccess;
}

function link(w: Writer, node: Syntax): void {
  if (node.kind === Kind.Invoke) bracketed(w, '(', node.kids, 1, ')');
  else if (node.kind === Kind.Index) bracketed(w, node.text || '[', node.kids, 1, ']');
  else if (node.kind !== Kind.ConditionalAccess) {
    w.put(node.text);
    if (node.kind === Kind.Member) expression(w, node.kids[1]);
  }
}

function wrapsTargetOf(node: Syntax): boolean {
  return node.kind !== Kind.ConditionalAccess && wrapsTarget(node.kids[0], node);
}

/** A member access, call, index or postfix operator that is known to fit its line. */
export function flatAccess(w: Writer, node: Syntax): void {
  const target = node.kids[0];
  // A name or a member never needs parentheses.
  if (target.kind === Kind.Name || target.kind === Kind.Member) expression(w, target);
  else wrapped(w, target, wrapsTargetOf(node));
  link(w, node);
}

/** Whether a call that does not fit its line is better moved to the next one whole than broken at its arguments. */
function movesDown(w: Writer, access: Syntax, call: Syntax | undefined, isInChain: boolean, depth: number): boolean {
  if (call?.kind !== Kind.Invoke) return false;
  const roomAfterCall = (room: number): number =>
    roomAfterAll(call.kids, 1, call.kids.length, roomAfter(access.kids[1], room - access.text.length) - 2 * call.kids.length + 1);
  if (roomAfterCall(w.room) >= 0) return false;
  const isSlight = call.kids.length === 1 || (call.kids.length === 2 && call.kids[1].kind === Kind.Keyword);
  const roomBelow = w.roomAt(depth + 1);
  if (roomBelow <= w.room) return false;
  return (isInChain && w.room < MIN_ROOM_FOR_CALL) || ((isInChain || isSlight) && roomAfterCall(roomBelow) >= 0);
}

/** A run of them that may not. */
export function accessChain(w: Writer, node: Syntax, isTooLong: boolean): void {
  const links = [node];
  let first = node;
  let calls = 0;
  let lambdas = 0;
  for (; isLink(first.kids[0]) && !wrapsTargetOf(first); first = first.kids[0]) {
    links.push(first.kids[0]);
    if (first.kind !== Kind.Invoke || first.kids[0].kind !== Kind.Member) continue;
    calls++;
    if (first !== node && first.kids.at(-1)?.kind === Kind.Lambda) lambdas++;
  }
  const isBroken = isTooLong && calls + lambdas >= MIN_BROKEN_CALLS;
  const { depth } = w;
  const start = w.text.length;
  wrapped(w, first.kids[0], wrapsTargetOf(first));
  let followsCall = first.kids[0].kind === Kind.New;
  for (let i = links.length - 1; i >= 0; i--) {
    if (
      links[i].kind === Kind.Member &&
      ((isBroken && followsCall) || (isTooLong && movesDown(w, links[i], links[i - 1], followsCall || isBroken, depth)))
    ) {
      w.depth = depth + 1;
      w.line();
    }
    followsCall = links[i].kind === Kind.Invoke;
    link(w, links[i]);
    if (i > 0 && w.marked !== null) w.mark(links[i], start);
  }
  w.depth = depth;
}

export function binaryChain(w: Writer, node: Syntax, isTooLong: boolean): void {
  const operator = node.operator ?? Operator.Add;
  if (w.isFlat) {
    wrapped(w, node.kids[0], wrapsOperand(operator, node.kids[0], true));
    w.put(SPACED_TOKENS[operator]);
    wrapped(w, node.kids[1], wrapsOperand(operator, node.kids[1], false));
    return;
  }
  const { precedence } = OPERATORS[operator];
  const side = operator === Operator.Coalesce ? 1 : 0;
  const joints = [node];
  let end = node.kids[side];
  for (; end.kind === Kind.Binary && precedenceOf(end) === precedence && !wrapsOperand(operator, end, side === 0); end = end.kids[side]) {
    joints.push(end);
  }
  if (side === 0) joints.reverse();
  const terms = joints.map((joint) => joint.kids[1 - side]);
  terms.splice(side === 0 ? 0 : terms.length, 0, end);
  const isLogical = precedence <= Precedence.AndAlso;
  const fills = !isLogical || isFillable(terms, 0);
  const { depth } = w;
  const start = w.text.length;
  wrapped(w, terms[0], wrapsOperand(operator, terms[0], true));
  for (let i = 1; i < terms.length; i++) {
    const term = terms[i];
    // A short last operand, as in `… != null`, is not worth a line.
    const breaks = isTooLong && (!fills || (roomAfter(term, w.room - 4) < 0 && (terms.length > 2 || roomAfter(term, 8) < 0)));
    if (breaks) w.depth = depth + 1;
    w.lineOrSpace(breaks);
    w.put(SPACED_TOKENS[joints[i - 1].operator ?? operator].slice(1));
    wrapped(w, term, wrapsOperand(operator, term, side === 1 && i + 1 < terms.length));
    if (side === 0 && i + 1 < terms.length) w.mark(joints[i - 1], start);
  }
  w.depth = depth;
}

function arm(w: Writer, node: Syntax): void {
  if (node.kind === Kind.Lambda) expression(w, node);
  else operand(w, node, Precedence.Coalesce);
}

export function conditionalChain(w: Writer, node: Syntax, isTooLong: boolean): void {
  const { depth } = w;
  const isLadder = node.kids[2].kind === Kind.Conditional;
  let rest = node;
  for (; rest.kind === Kind.Conditional; rest = rest.kids[2]) {
    wrapped(w, rest.kids[0], wrapsCondition(rest.kids[0], rest.kids[1]));
    if (isTooLong) w.depth = depth + 1;
    w.lineOrSpace(isTooLong && (!isLadder || roomAfter(rest.kids[1], w.room - 3) < 0));
    w.put('? ');
    arm(w, rest.kids[1]);
    w.lineOrSpace(isTooLong);
    w.put(': ');
  }
  arm(w, rest);
  w.depth = depth;
}

/** `minimum` is the loosest operator that a constant may show without parentheses. */
export function pattern(w: Writer, node: Syntax, minimum = Precedence.Shift): void {
  if (node.kind === Kind.BinaryPattern) patternChain(w, node);
  else if (node.kind !== Kind.PrefixPattern) operand(w, node, minimum);
  else {
    const inner = node.kids[0] ?? NONE;
    if (node.text === 'not') w.word('not');
    else w.put(node.text);
    if (inner === NONE) return;
    w.put(' ');
    subpattern(w, inner, inner.kind === Kind.BinaryPattern);
  }
}

function subpattern(w: Writer, node: Syntax, isWrapped: boolean): void {
  if (isWrapped) wrapped(w, node, true);
  else pattern(w, node);
}

function patternChain(w: Writer, node: Syntax): void {
  const terms: Syntax[] = [];
  let first = node;
  for (; first.kind === Kind.BinaryPattern && first.text === node.text; first = first.kids[0]) terms.push(first.kids[1]);
  terms.push(first);
  const { depth } = w;
  for (let i = terms.length - 1; i >= 0; i--) {
    const term = terms[i];
    if (i + 1 < terms.length) {
      const breaks = !w.isFlat && roomAfter(term, w.room - 5) < 0;
      if (breaks) w.depth = depth + 1;
      w.lineOrSpace(breaks);
      w.modifiers(node.text);
    }
    const isOtherChain = term.kind === Kind.BinaryPattern && term.text !== node.text;
    subpattern(w, term, isOtherChain || (i + 1 < terms.length && wrapsAfterPattern(terms[i + 1], term)));
  }
  w.depth = depth;
}

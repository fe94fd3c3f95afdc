//   which = 0; try { A } catch (E e) { pending = e; which = 1; }
//   if (which == 1) { x = (E)pending; B; rethrow(pending); }         =>    try { A } catch (E x) { B; throw; }

import { Inlining, type Label, type Local, LocalKind } from '../../ir/body.ts';
import { block, clone, jumpTo, labelAt, load, statement, store } from '../../ir/build.ts';
import { assignedVariable, labelOf, variableOf } from '../../ir/expect.ts';
import {
  endsFlatFlow,
  int32Of,
  isAddressOf,
  isInteger,
  isLoad,
  isStackLoad,
  storedLocal,
  storedValue,
  withoutBox,
} from '../../ir/match.ts';
import { NOP, type Node, Op } from '../../ir/node.ts';
import { AddressOf, Assign, Catch, Unary } from '../../ir/parts.ts';
import { contains, forEachJump, holdsBlocks, mentions, walk } from '../../ir/walk.ts';
import { Known } from '../../symbols/known.ts';
import { hasAwait } from './awaits.ts';
import { erase, moveOut, storedInSlot } from './flat-code.ts';
import type { Surroundings } from './handlers.ts';
import type { AsyncCode } from './machine.ts';
import { rethrowLength } from './rethrow.ts';
import { type Landing, Selector } from './selector.ts';

/** A catch clause whose code was moved out, to `[start, end)`. All that is left in it is `note`, which records that it was taken. */
interface Deferred {
  readonly clause: Node;
  readonly note: Node;
  /** The tests and copies that lead to the code. */
  readonly path: readonly Node[];
  readonly start: number;
  end: number;
}

export function raiseAwaitInCatch(around: Surroundings, index: number): boolean {
  const { code, list, labels } = around;
  const entry = labelOf(list[index + 1]);
  const notes = list[index].kids.slice(1).map((clause) => noteOf(clause, entry));
  const selector = storedLocal(notes.find((note) => note !== NOP) ?? NOP);
  if (selector === null || selector.isParameter || selector.type.known !== Known.Int32) return false;
  const select = (value: number): Landing => new Selector(selector, value).run(labels, { list, position: index + 1 }, false);
  const normal = select(0);
  if (
    normal.path.length === 0 ||
    ((selector.name !== '' || !code.body.wasStateMachine) && isReadLater(list, index + 1, selector, normal.path))
  )
    return false;

  const deferred: Deferred[] = [];
  for (const [at, note] of notes.entries()) {
    if (storedLocal(note) !== selector) continue;
    const { label, path } = select(int32Of(note.kids[Assign.Value]) ?? 0);
    const last = path[path.length - 1];
    const start =
      label && (last.op === Op.JumpTable || last.operand === label) ? labels.site(label)?.position : list.indexOf(last, index) + 1;
    if (start === undefined || start <= (deferred.at(-1)?.start ?? index)) return false;
    deferred.push({ clause: list[index].kids[at + 1], note, path, start, end: -1 });
  }
  const reset = storedInSlot(list[index - 1], selector);
  const resetsItself = ({ start }: Deferred): boolean => isInteger(storedInSlot(list[start + 1], selector), 0);
  const startsAtZero = isInteger(reset, 0) || (deferred.every(resetsItself) && !isSetOutsideClauses(code.body.root, selector));
  if (!startsAtZero || isReferredTo(code, selector) || mentions(list[index], selector) !== deferred.length) return false;
  for (const [at, handler] of deferred.entries()) {
    handler.end = extent(around, handler.start, deferred[at + 1]?.start ?? list.length);
    const moved = list.slice(handler.start, handler.end);
    if (!moved.some(hasAwait) || moved.some(rethrows) || (normal.index >= handler.start && normal.index < handler.end)) return false;
  }

  if (!isOnlyDispatch(around, index, normal.path, deferred)) return false;

  for (const handler of deferred) repeatCopies(code, handler);
  if (isInteger(reset, 0)) code.bookkeeping.add(list[index - 1]);
  const follow = normal.statement.op === Op.Goto ? normal.statement.operand : normal.label;
  const skipping = new Selector(selector, 0);
  for (const step of normal.path) skipping.fold(step, code.bookkeeping);
  for (const handler of deferred) {
    if (resetsItself(handler)) code.bookkeeping.add(list[handler.start + 1]);
    moveIntoClause(around, handler, follow);
  }
  return true;
}

/**
 * Whether the tests of the selector run only right after the try statement at `index`, and are the only way into the handlers. An
 * author's own flag may be tested again later, or together with something else.
 */
function isOnlyDispatch({ list, labels }: Surroundings, index: number, normal: readonly Node[], deferred: readonly Deferred[]): boolean {
  const steps = new Set([...normal, ...deferred.flatMap(({ path }) => path)]);
  const first = deferred[0].start;
  const dispatch = list.slice(index + 1, first);
  if (![...steps].every((step) => dispatch.includes(step)) || labels.firstEntry(index + 1, first, index, first) >= 0) return false;
  if (!dispatch.every((node) => steps.has(node) || node.op === Op.Label || node.op === Op.Nop || endsFlatFlow(node))) return false;
  const isStart = (position: number): boolean => deferred.some(({ start }) => start === position);
  return deferred.every(
    ({ start, end }) =>
      labels.firstEntry(start, start + 1, index, end) < 0 &&
      !labels.exits(start, end).some((label) => isStart(labels.positionOf(label))) &&
      (!isStart(end) || endsFlatFlow(list[end - 1])),
  );
}

/** A copy of the selector may be read later, so the clause makes it too. */
function repeatCopies(code: AsyncCode, { clause, note, path }: Deferred): void {
  const taken = new Selector(assignedVariable(note), int32Of(note.kids[Assign.Value]) ?? 0);
  const copies = path.filter((step) => step.op === Op.Assign).map((step) => clone(step));
  for (const copy of copies) taken.fold(copy, code.bookkeeping);
  clause.lastKid.kids.splice(-1, 0, ...copies);
}

/** The uses of a field are not counted yet, so an author's one is looked for. */
function isReferredTo({ body }: AsyncCode, selector: Local): boolean {
  return selector.whole.addresses > 0 || (selector.name !== '' && contains(body.root, (node) => isAddressOf(node, selector)));
}

/** Whether code outside the catch clauses gives the selector a value other than 0. */
function isSetOutsideClauses(node: Node, selector: Local): boolean {
  const value = storedInSlot(node, selector);
  if (value !== NOP) return !isInteger(value, 0);
  return holdsBlocks(node) && node.kids.some((kid) => kid.op !== Op.Catch && isSetOutsideClauses(kid, selector));
}

/** Whether it has a `throw;` that belongs to an enclosing clause. Inside another clause, that would throw another exception. */
function rethrows(node: Node): boolean {
  return node.op === Op.Throw ? node.kids.length === 0 : node.op !== Op.Catch && holdsBlocks(node) && node.kids.some(rethrows);
}

/** The statement `which = 1`, if the clause only saves the exception and records that it was taken; otherwise `NOP`. */
function noteOf(clause: Node, entry: Label): Node {
  const statements = clause.lastKid.kids;
  const note = statements.at(-2) ?? NOP;
  const isNote = statements.at(-1)?.operand === entry && storedLocal(note) !== null && (int32Of(note.kids[Assign.Value]) ?? 0) > 0;
  return isNote && statements.slice(0, -2).every((node) => isException(storedLocal(node) ? node.kids[Assign.Value] : node)) ? note : NOP;
}

/**
 * Whether later code reads the selector. A named field may have been reused by the compiler, but if it is read later, it is the
 * author's own flag.
 */
function isReadLater(list: readonly Node[], start: number, selector: Local, dispatch: readonly Node[]): boolean {
  const next = list.slice(start).find((node) => !dispatch.includes(node) && mentions(node, selector) > 0);
  return next !== undefined && storedLocal(next) !== selector;
}

/** Whether it is the exception, perhaps through a variable or converted for a generic clause. */
function isException(node: Node): boolean {
  const value = withoutBox(node);
  return value.op === Op.Caught || value.op === Op.Local || (value.op === Op.Cast && value.kids[Unary.Operand].op === Op.Caught);
}

/** Where a handler that was moved out ends: at the first label that other code jumps to. */
function extent({ labels, list }: Surroundings, start: number, limit: number): number {
  let end = start + 1;
  while (end < limit && (list[end].op !== Op.Label || (labels.site(labelOf(list[end]))?.firstJump ?? start) >= start)) end++;
  for (let entry = end; entry >= 0; entry = labels.firstEntry(start + 1, end, start, end)) end = entry;
  return end;
}

function moveIntoClause({ code, list }: Surroundings, { clause, note, start, end }: Deferred, follow: Label | null): void {
  const fallsInto = list[end]?.op === Op.Label ? list[end].operand : null;
  const moved = block(moveOut(list, start, end));
  const last = moved.kids.findLast((node) => node.op !== Op.Nop) ?? NOP;
  const exit = endsFlatFlow(last) ? follow : fallsInto;
  if (exit) close(code, moved, exit);
  code.bookkeeping.add(note);
  const head = clause.lastKid;
  head.kids.pop();
  const headLength = head.kids.length;
  head.kids = [...head.kids, ...moved.kids];
  restoreException(code, clause, headLength);
}

/** Ends a handler as the compiler ends a catch block: with one `leave`, which its conditions jump to. */
function close(code: AsyncCode, moved: Node, exit: Label): void {
  const closing = code.body.addLabel(exit.offset - 1);
  for (const node of moved.kids) {
    if (node.op === Op.Branch || node.op === Op.JumpTable) forEachJump(node, (label) => (label === exit ? closing : undefined));
  }
  if (moved.lastKid.op === Op.Goto && moved.lastKid.operand === exit) moved.kids.pop();
  moved.kids.push(labelAt(closing), jumpTo(exit));
}

/** Makes the handler use the exception itself, and not the `object` field in which the compiler carried it out of the clause. */
function restoreException(code: AsyncCode, clause: Node, headLength: number): void {
  const handler = clause.lastKid;
  const statements = clause.kids[Catch.Filter].op === Op.Block ? clause.kids[Catch.Filter].kids : handler.kids;
  const limit = statements === handler.kids ? headLength : statements.length;
  const at = statements.findIndex(
    (node, i) => i < limit && storedLocal(node)?.type.known === Known.Object && keepsException(statements, i),
  );
  if (at < 0) {
    dropTemporary(code, statements.slice(0, limit));
    return;
  }
  const pending = assignedVariable(statements[at]);
  const isStored = (node: Node): boolean =>
    node !== statements[at] && (storedLocal(node) === pending || (node.op === Op.AddressOf && isLoad(node.kids[AddressOf.Place], pending)));
  if (contains(clause, isStored)) return;
  raiseRethrows(handler, pending);

  let value = withoutBox(statements[at].kids[Assign.Value]);
  const previous = value.op === Op.Local ? storedValue(statements[at - 1] ?? NOP, value.operand) : NOP;
  const holders = [pending];
  if (previous !== NOP && variableOf(value).inlining === Inlining.ByRule) {
    holders.push(variableOf(value));
    erase(statements[at - 1]);
    value = previous;
  }
  const casts: Node[] = [];
  walk(clause, (node) => {
    if (node.op === Op.Cast && isLoad(node.kids[Unary.Operand], pending) && node.type === value.type) casts.push(node);
  });
  const first = statements.slice(at + 1).find((node) => node.op !== Op.Nop && node.op !== Op.Label && !code.bookkeeping.has(node)) ?? NOP;
  const isDeclared = casts.length === 1 && storedLocal(first)?.type === value.type && first.kids[Assign.Value] === casts[0];
  let variable = isDeclared ? assignedVariable(first) : code.body.addLocal(LocalKind.Slot, value.type);
  if (isDeclared || first === casts[0]) erase(first);
  for (const cast of casts) cast.become(load(variable));
  const field = variable;
  if (isDeclared && statements !== handler.kids && code.hoisted.has(field)) variable = ownVariable(code, clause, field);
  const declaration = store(variable, value);
  if (variable !== field) holders.push(field);
  const copies = holders.filter((target) => target !== variable).map((target) => store(target, load(variable)));
  if (casts.length === 0) code.bookkeeping.add(declaration);
  for (const copy of copies) code.bookkeeping.add(copy);
  statements.splice(at, 1, declaration, ...copies);
}

/**
 * If the `object` field was optimised away, a temporary is left in its place, and this removes it: `t = s; x = (E)t;` becomes
 * `x = (E)s;`.
 */
function dropTemporary(code: AsyncCode, statements: readonly Node[]): void {
  for (const [index, node] of statements.entries()) {
    const temporary = storedLocal(node);
    if (temporary?.inlining !== Inlining.ByRule || !isStackLoad(node.kids[Assign.Value])) continue;
    code.bookkeeping.add(node);
    const next = statements[index + 1] ?? NOP;
    const cast = storedLocal(next) ? next.kids[Assign.Value] : NOP;
    if (cast.op === Op.Cast && cast.type === temporary.type && isLoad(cast.kids[Unary.Operand], temporary))
      next.kids[Assign.Value] = load(node.kids[Assign.Value].operand);
  }
}

/**
 * Gives the clause a variable of its own in place of the field. The flow graph does not show that a filter runs before its handler, so
 * the field would seem to be live outside the clause.
 */
function ownVariable(code: AsyncCode, clause: Node, field: Local): Local {
  const variable = code.body.addLocal(LocalKind.Hoisted, field.type);
  variable.name = field.name;
  walk(clause, (node) => {
    if (isLoad(node, field)) node.operand = variable;
  });
  return variable;
}

function keepsException(statements: readonly Node[], index: number): boolean {
  const next = statements[index + 1] ?? NOP;
  const isPassedOn = storedLocal(next)?.type.known === Known.Object && isLoad(next.kids[Assign.Value], assignedVariable(statements[index]));
  return isException(statements[index].kids[Assign.Value]) && isCaughtBefore(statements, index) && !isPassedOn;
}

/** Whether the statement at `index` stores the exception itself, or a variable to which the earlier statements have passed it. */
function isCaughtBefore(statements: readonly Node[], index: number): boolean {
  let value = statements[index].kids[Assign.Value];
  while (value.op === Op.Box || value.op === Op.Cast || value.op === Op.As) value = value.kids[Unary.Operand];
  if (value.op !== Op.Local) return value.op === Op.Caught;
  const { operand: copy } = value;
  const source = statements.findLastIndex((node, i) => i < index && storedLocal(node) === copy);
  return source >= 0 && isCaughtBefore(statements, source);
}

/** Nested clauses are left out, since a `throw;` there would throw their exception. */
function raiseRethrows(node: Node, pending: Local): void {
  const { kids } = node;
  for (let i = 0; i < kids.length; i++) {
    if (node.op === Op.Block && rethrowLength(kids, i, pending) > 0) kids[i].become(statement(Op.Throw));
    else if (kids[i].op !== Op.Catch && holdsBlocks(kids[i])) raiseRethrows(kids[i], pending);
  }
}

// The compiler keeps the input of a switch or pattern in a temporary, unless it is a variable that no guard can change.
//
//   t = value; … t switch { … } …    =>    … value switch { … } …

import { type Body, Feature, Inlining, type Local, LocalKind } from '../../ir/body.ts';
import { heldAs } from '../../ir/build.ts';
import type { Context } from '../../ir/context.ts';
import { dropLoad, retire } from '../../ir/counts.ts';
import { findFirstUse, unaffectedBy } from '../../ir/evaluation-order.ts';
import { assignedVariable, variableOf } from '../../ir/expect.ts';
import { isLoad, isSingleStore, storedLocal } from '../../ir/match.ts';
import { type Node, Op } from '../../ir/node.ts';
import { Assign, Switch, Unary } from '../../ir/parts.ts';
import { isUnnamedSlot, wasField } from '../../ir/temporaries.ts';
import { mentions, walk } from '../../ir/walk.ts';
import { Clue } from '../clues.ts';
import type { Cursor } from '../cursor.ts';
import type { StatementRule } from '../pass.ts';
import type { FlatCode } from './flat-code.ts';
import { type Graph, rename } from './graph-reader.ts';
import { Inputs } from './subject-reader.ts';

/** The variables that are the input of a switch or pattern. The value says whether the compiler would copy even a plain variable there. */
const inputs = new WeakMap<Local, boolean>();

export function noteInputs(input: Node, isGuarded: boolean, context: Context): void {
  for (const node of input.op === Op.Tuple ? input.kids : [input.op === Op.Box ? input.kids[Unary.Operand] : input])
    if (node.op === Op.Local) inputs.set(node.operand, isGuarded || context.compiler.isDebugBuild);
}

/** Those of `locals` that are set just before `start`, and may be the compiler's. */
export function inputTemporaries(code: FlatCode, start: number, locals: readonly (Local | null)[]): Local[] {
  const stored = locals.map((_, i) => storedLocal(code.at(start - 1 - i)));
  return stored.filter(
    (local): local is Local =>
      local !== null && locals.includes(local) && (isUnnamedSlot(local) || local.inlining === Inlining.Free) && isSingleStore(local),
  );
}

/**
 * Puts several inputs in source order: that of the tuple which is thrown when nothing matches, or else that in which the variables
 * were declared. Returns false if there is no such order to try.
 */
export function canReorder(graph: Graph, unmatched: Node): boolean {
  const thrown: unknown[] = [];
  walk(unmatched, (node) => node.op !== Op.Local || thrown.push(node.operand));
  if (graph.inputs.length === 1) return thrown.every((local) => local === graph.inputs[0].node.operand);
  if (graph.inputs[0].node.op !== Op.Local) return thrown.length === 0;
  if (graph.mode === Inputs.Declared) {
    const before = graph.inputs.slice();
    graph.inputs.sort(({ node: a }, { node: b }) => variableOf(a).kind - variableOf(b).kind || variableOf(a).index - variableOf(b).index);
    return thrown.length === 0 && graph.inputs.some((input, i) => input !== before[i]);
  }
  const stored = graph.code.statements.slice(0, graph.start).map(storedLocal);
  const order = thrown.length > 0 ? thrown : graph.inputs.every(({ node }) => stored.includes(variableOf(node))) ? stored : [];
  graph.inputs.sort((a, b) => order.indexOf(a.node.operand) - order.indexOf(b.node.operand));
  return thrown.length === 0 || (thrown.length === graph.inputs.length && graph.inputs.every(({ node }, i) => node.operand === thrown[i]));
}

/** Whether `local = value` is just what the compiler would make of `value` as an input. */
export function isInputCopy(local: Local, value: Node, copiesVariables: boolean, body: Body): boolean {
  if (!isUnnamedSlot(local) || local.isAuthors || !isSingleStore(local) || local.uses !== 1 || value.op === Op.Const) return false;
  return copiesVariables || value.op !== Op.Local || value.type !== local.type || !isTestedInPlace(value.operand, body);
}

/** Whether the compiler would test this variable itself, and not a copy. */
export function isTestedInPlace(local: Local, body: Body): boolean {
  return local.kind !== LocalKind.This && local.inlining !== Inlining.Free && !wasField(local, body);
}

/** The slot that held the input of each Dispatch, where that was a temporary. */
const inputSlots = new WeakMap<Node, Local>();

/** The compiler keeps a switch's temporary until the switch ends, so a statement whose input had the same slot is not inside it. */
export function reusesInputSlot(statement: Node, dispatch: Node): boolean {
  return inputSlots.has(dispatch) && inputSlots.get(statement) === inputSlots.get(dispatch);
}

export const inputTemporary: StatementRule<Op.Assign> = {
  name: 'input temporary',
  precedes: {
    'bound member': 'The temporary of `switch (a.B)` would become the variable of `a.B is var b`.',
  },
  needs: Feature.JumpTable,
  on: [Op.Assign],
  given: Clue.StoredOnce | Clue.UsedOnce,
  apply(cursor) {
    const local = assignedVariable(cursor.current);
    const value = cursor.current.kids[Assign.Value];
    const user = cursor.next;
    const isSwitched = user.op === Op.Dispatch && isLoad(user.kids[Switch.Value], local);
    const copiesVariables = inputs.get(local) ?? (isSwitched ? cursor.context.compiler.isDebugBuild : undefined);
    if (copiesVariables === undefined || !isInputCopy(local, value, copiesVariables, cursor.body)) return false;
    let use = cursor.use();
    if (use === null) {
      use = findFirstUse(user, local, unaffectedBy(value));
      if (use?.up(1).op !== Op.Tuple) return false;
    }
    use.replace(0, heldAs(value, local.type));
    if (isSwitched) inputSlots.set(user, local.whole);
    // A Debug build copies the input twice, so the value may be another such temporary.
    if (!isSwitched && cursor.context.compiler.isDebugBuild) noteInputs(value, false, cursor.context);
    retire(local);
    cursor.replace(1);
    return true;
  },
};

/**
 * A Debug build copies the input of a switch statement twice. Where the switch has become `if`s, or a case names the input, both are left.
 *
 *   a = value; b = a; if (b is T) F(b);    =>    if (value is T) F(value);
 */
export const copiedTwice: StatementRule<Op.Assign> = {
  name: 'input copied twice',
  needs: Feature.Branch,
  construct: 'patterns',
  isFor: ({ compiler }) => compiler.isDebugBuild,
  on: [Op.Assign],
  given: Clue.Structured | Clue.Temporary | Clue.UsedOnce | Clue.BeforeAssign,
  apply(cursor) {
    const first = assignedVariable(cursor.current);
    const second = storedLocal(cursor.next);
    const value = cursor.current.kids[Assign.Value];
    if (second?.type !== first.type || !isLoad(cursor.next.kids[Assign.Value], first) || first.type.isByRef) return false;
    if (!isUnnamedSlot(second) || !isSingleStore(second) || !isTest(cursor.at(2), second)) return false;
    const original = value.op === Op.Local && value.type === second.type && isUnchanged(value.operand) ? value.operand : null;
    const users = original && second.addresses === 0 ? statementsUsing(cursor, second) : null;
    retire(first);
    if (original === null || users === null) {
      cursor.next.kids[Assign.Value] = value;
      cursor.replace(1);
      return true;
    }
    rename(users, second, original);
    dropLoad(original);
    retire(second);
    cursor.replace(2);
    return true;
  },
};

function isUnchanged(local: Local): boolean {
  return local.kind === LocalKind.Parameter && local.stores === 0 && local.addresses === 0 && !local.isCaptured;
}

function isTest({ op, kids }: Node, local: Local): boolean {
  return (op === Op.If || op === Op.Switch) && mentions(kids[0], local) > 0;
}

/** The statements after the two copies, up to the last use of the variable; null if it is used outside this block too. */
function statementsUsing(cursor: Cursor, local: Local): Node[] | null {
  let end = 2;
  let left = local.uses;
  while (left > 0 && end < cursor.remaining) left -= mentions(cursor.at(end++), local);
  return left === 0 ? cursor.slice(2, end) : null;
}

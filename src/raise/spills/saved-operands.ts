// Without a state machine, the operands before an `await` are saved in slots, which look like the author's variables. This finds the
// slots that the compiler would make again, and lets the rules of `around-await.ts` fold them.
//
//   s = a; u = b; t = await c; M(s, u, t);    =>    M(a, b, await c);

import { Operator } from '../../csharp/operators.ts';
import { type Body, Feature, Inlining, type Local } from '../../ir/body.ts';
import type { Context } from '../../ir/context.ts';
import { retire } from '../../ir/counts.ts';
import { findEagerUse } from '../../ir/evaluation-order.ts';
import { comparedWithNull, isLoad, isTypeChecked, localOf, mayFault, sameTree, storedLocal } from '../../ir/match.ts';
import { NOP, type Node, Op } from '../../ir/node.ts';
import { AddressOf, Assign, Branch, Deref, Instance } from '../../ir/parts.ts';
import { allowInlining, isTemporary, mayBeTemporary } from '../../ir/temporaries.ts';
import { contains, flatBlocks, forEachLocal, mentions } from '../../ir/walk.ts';
import type { Pass } from '../pass.ts';
import { hasAwait } from '../state-machines/awaits.ts';

export const findSavedOperands: Pass = { name: 'saved operands', needs: Feature.RuntimeAsync, construct: 'async', run: find };

/** No expression is lowered to more statements than this, in practice. It keeps the search linear. */
const MAX_STATEMENTS = 200;

/** The first and last statements of a block that name a variable, and how often they do. */
interface Life {
  readonly first: number;
  last: number;
  mentions: number;
}

function find(body: Body, { compiler }: Context): void {
  if (!body.isRuntimeAsync) return;
  for (const block of flatBlocks(body)) {
    block.kids = withPlacesAssigned(block.kids);
    keepResultsBeforeFaults(block.kids);
    const statements = new Statements(block.kids);
    const saved = statements.variables.filter(
      (local) => statements.isSavedOperand(local) || (compiler.isDebugBuild && statements.isAwaitedResult(local)),
    );
    saved.forEach(allowInlining);
  }
}

/** The compiler evaluates a place before the `await` and drops the value, so that a bad index throws in time. */
function checkedPlace(statement: Node): Node {
  const place = statement.op === Op.AddressOf ? statement.kids[AddressOf.Place] : statement;
  return place.op === Op.Element || place.op === Op.Field ? place : NOP;
}

/**
 * Where such a place is then updated through its address, this assigns it directly, as a state machine does. It cannot fault again.
 *
 *   a[i]; … r = &a[i]; *r = x;    =>    a[i]; … a[i] = x;
 */
function withPlacesAssigned(list: readonly Node[]): Node[] {
  const kept: Node[] = [];
  const checked: Node[] = [];
  for (const [index, statement] of list.entries()) {
    if (checkedPlace(statement) !== NOP) checked.push(checkedPlace(statement));
    const reference = storedLocal(statement);
    const address = reference?.uses === 1 && isTemporary(reference) ? statement.kids[Assign.Value] : NOP;
    const target = list[index + 1]?.op === Op.Assign ? list[index + 1].kids[Assign.Place] : NOP;
    const isUpdate = reference && address.op === Op.AddressOf && target.op === Op.Deref && isLoad(target.kids[Deref.Address], reference);
    if (isUpdate && !isTypeChecked(address) && isPartOf(address.kids[AddressOf.Place], checked.at(-1) ?? NOP)) {
      checked.pop();
      target.become(address.kids[AddressOf.Place]);
      retire(reference);
    } else kept.push(statement);
  }
  return kept;
}

/**
 * In `t = await b; F(ref a[i], t);` a bad index throws after the `await`, and in `F(ref a[i], await b)` before it. Unless the compiler has
 * checked the place earlier, `t` is therefore the author's variable.
 */
function keepResultsBeforeFaults(list: readonly Node[]): void {
  const checked: Node[] = [];
  const awaited = new Set<Local>();
  const isUnchecked = (address: Node): boolean =>
    mayFault(address) && !checked.some((place) => isPartOf(address.kids[AddressOf.Place], place));
  // The compiler checks the elements whose address is taken, and the struct whose field is assigned.
  const faultsInTime = (operand: Node, isPlace: boolean): boolean =>
    !(isPlace && operand.op === Op.Field && isUnchecked(operand.kids[Instance.Receiver] ?? NOP)) &&
    !contains(operand, (node) => isUnchecked(node) && node.kids[AddressOf.Place].op === Op.Element);
  for (const statement of list) {
    if (statement.op === Op.Try) continue;
    if (checkedPlace(statement) !== NOP && checked.push(checkedPlace(statement)) > MAX_STATEMENTS) checked.shift();
    const stored = storedLocal(statement);
    const copied = stored && localOf(statement.kids[Assign.Value]);
    if (stored && (stored.stores > 1 || hasAwait(statement) || (copied && awaited.has(copied)))) awaited.add(stored);
    if (!contains(statement, isUnchecked)) continue;
    forEachLocal(statement, ({ operand: local }) => {
      const use = awaited.has(local) ? findEagerUse(statement, local) : null;
      if (use && !use.everyOperandBefore(0, faultsInTime)) local.isAuthors = true;
    });
  }
}

/** Whether `place` is `whole` or a field within it, and its operands are variables that are stored once. */
function isPartOf(place: Node, whole: Node): boolean {
  const isFixed = ({ op, operand: local }: Node): boolean =>
    op === Op.Const || (op === Op.Local && mayBeTemporary(local) && local.stores === 1 && local.addresses === 0);
  if (sameTree(place, whole)) return place.kids.every(isFixed);
  const receiver = place.op === Op.Field ? (place.kids[0] ?? NOP) : NOP;
  return receiver.op === Op.AddressOf && isPartOf(receiver.kids[AddressOf.Place], whole);
}

/** The statements of one block, with the slots that only they name. */
class Statements {
  readonly variables: Local[];
  private readonly list: readonly Node[];
  private readonly lives = new Map<Local, Life>();

  constructor(list: readonly Node[]) {
    this.list = list;
    for (const [index, statement] of list.entries()) {
      if (statement.op === Op.Try) continue;
      forEachLocal(statement, ({ operand: local }) => {
        const life = this.lives.get(local) ?? { first: index, last: index, mentions: 0 };
        this.lives.set(local, life);
        life.last = index;
        life.mentions++;
      });
    }
    this.variables = [...this.lives].flatMap(([local, life]) => {
      const isSlot = local.inlining === Inlining.ByRule && mayBeTemporary(local) && local.addresses === 0;
      return isSlot && storedLocal(list[life.first]) === local && life.mentions === local.stores + local.uses ? local : [];
    });
  }

  private lifeOf(local: Local): Life {
    return this.lives.get(local) ?? { first: 0, last: 0, mentions: 0 };
  }

  /** A Debug build gives every result a slot of its own, and copies it from there to the author's variable. */
  isAwaitedResult(local: Local): boolean {
    return local.stores === 1 && local.loads === 1 && this.list[this.lifeOf(local).first].kids[Assign.Value].op === Op.Await;
  }

  /** Whether it waits across an `await`, and all the statements that it waits across may be pieces of the one that uses it. */
  isSavedOperand(local: Local): boolean {
    const { first, last } = this.lifeOf(local);
    if (local.stores > 2 || local.loads > 3 || last - first > MAX_STATEMENTS) return false;
    const between = this.list.slice(first + 1, last);
    if (!between.some(hasAwait) || !between.every((statement) => this.mayBePiece(statement, last))) return false;
    if (local.loads === 1 || between.some((statement) => mentions(checkedPlace(statement), local) > 0)) return true;
    const [test] = between;
    return local.loads === 2 && test.op === Op.Branch && isLoad(comparedWithNull(test.kids[Branch.Condition], Operator.Equal), local);
  }

  private mayBePiece(statement: Node, last: number): boolean {
    const { op } = statement;
    const stored = storedLocal(statement);
    if (stored) return mayBeTemporary(stored) && (this.lifeOf(stored).last <= last || stored.stores === 2);
    if (op === Op.Branch || op === Op.Goto || op === Op.Label || op === Op.JumpTable) return true;
    return op < Op.Block && op !== Op.Await && contains(statement, (node) => node.op === Op.Local && mayBeTemporary(node.operand));
  }
}

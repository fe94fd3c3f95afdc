// Where blocks are out of order, a value that stays on the stack is imported with a new variable in each block that it passes.
//
//   s1 = a; s2 = s1; goto L; … L: F(s2, b)    =>    s1 = a; goto L; … L: F(s1, b)

import { type Body, type Local, LocalKind } from '../../ir/body.ts';
import { recount, retire } from '../../ir/counts.ts';
import { isLoad, isStackLoad, storedLocal } from '../../ir/match.ts';
import { type Node, Op } from '../../ir/node.ts';
import { Assign, Branch } from '../../ir/parts.ts';
import { blocksIn, forEachLocal, mentions, walk } from '../../ir/walk.ts';
import { isTest } from './dispatchers.ts';

const MAX_COPIES = 32;

export function removeStackCopies(body: Body): void {
  const lists = blocksIn(body.root);
  removeCopies(body, lists);
  for (const list of lists) list.kids = list.kids.filter((_, i, statements) => !foldCondition(statements, i));
}

/** The condition of a jump back is saved before the stack is copied. This turns `c = a; s2 = s1; if (c)` into `s2 = s1; if (a)`. */
function foldCondition(statements: readonly Node[], index: number): boolean {
  const saved = storedLocal(statements[index]);
  if (saved?.kind !== LocalKind.Stack || saved.stores !== 1 || saved.uses !== 1) return false;
  const value = statements[index].kids[Assign.Value];
  for (let i = index + 1; i < Math.min(statements.length, index + MAX_COPIES); i++) {
    const next = statements[i];
    if (isTest(next) && isLoad(next.kids[Branch.Condition], saved)) {
      next.kids[Branch.Condition] = value;
      retire(saved);
      return true;
    }
    const copy = storedLocal(next);
    if (copy?.kind !== LocalKind.Stack || !isStackLoad(next.lastKid) || mentions(value, copy) > 0) break;
  }
  return false;
}

/**
 * A stack variable that only ever gets the value of one other is replaced by it, unless that other may change while the copy waits. It
 * only can where a value goes round a loop on the stack, and the ordered code then stores it after it has read it.
 */
function removeCopies(body: Body, lists: readonly Node[]): void {
  const stores = new Map<Local, Node[]>();
  const read = new Set<Local>();
  const restored = new Set<Local>();
  for (const statement of lists.flatMap(({ kids }) => kids)) {
    const local = storedLocal(statement);
    if (statement.op !== Op.Try) walk(local ? statement.lastKid : statement, (node) => node.op !== Op.Local || read.add(node.operand));
    if (local?.kind !== LocalKind.Stack) continue;
    if (read.has(local)) restored.add(local);
    if (!stores.get(local)?.push(statement)) stores.set(local, [statement]);
  }
  const originals = new Map<Local, Local>();
  const originalOf = (local: Local): Local => {
    const original = originals.get(local);
    return original === undefined ? local : originalOf(original);
  };
  const copies = new Set<Node>();
  for (const [local, statements] of stores) {
    const values = statements.map(({ kids }) => kids[Assign.Value]);
    const [source, other] = new Set(values.map((value) => (value.op === Op.Local ? originalOf(value.operand) : null)));
    if (!source || other !== undefined || source === local || source.kind !== LocalKind.Stack || source.type !== local.type) continue;
    if (restored.has(source) || restored.has(local)) continue;
    originals.set(local, source);
    source.isPopped ||= local.isPopped;
    for (const statement of statements) copies.add(statement);
  }
  if (copies.size === 0) return;
  for (const list of lists) list.kids = list.kids.filter((statement) => !copies.has(statement));
  forEachLocal(body.root, (mention) => {
    mention.operand = originalOf(mention.operand);
  });
  recount(body);
}

import type { Body, Local } from '../ir/body.ts';
import { isSingleStore, storedLocal } from '../ir/match.ts';
import { NOP, type Node, Op } from '../ir/node.ts';
import { Known } from '../symbols/known.ts';
import type { Type } from '../symbols/type.ts';
import type { Context } from './context.ts';
import { findFirstUse, type Use } from './evaluation-order.ts';
import { mayBeTemporary } from './temporaries/slots.ts';

/** Far more than any block needs. Rules that undo each other on odd IL then cost one method, and do not hang. */
const SPARE_STEPS = 100_000;
const STEPS_PER_STATEMENT = 200;

/** A position in a block that moves from its end to its start. Edits near it cost nothing however long the block is. */
export class Cursor {
  readonly body: Body;
  readonly context: Context;
  /** False while control flow is still jumps. */
  readonly isStructured: boolean;
  /** The statement at the position and the one after it, or `NOP`. */
  current = NOP;
  next = NOP;
  /** The variable that the current statement stores. */
  stored: Local | null = null;
  /** The same, if it is stored nowhere else and can be the compiler's. */
  temporary: Local | null = null;
  /** The statements before the position, in order. */
  private before: Node[] = [];
  /** The current statement and those after it, last first. */
  private after: Node[] = [];
  private cachedUse: Use | null | undefined = undefined;

  constructor(body: Body, context: Context, isStructured: boolean) {
    this.body = body;
    this.context = context;
    this.isStructured = isStructured;
  }

  /** How many statements there are from the current one on. */
  get remaining(): number {
    return this.after.length;
  }

  get bool(): Type {
    return this.context.system.type(Known.Boolean);
  }

  /** 0 is the current statement; earlier ones, which no rule has seen yet, are negative. `NOP` outside the block. */
  at(distance: number): Node {
    const list = distance < 0 ? this.before : this.after;
    const index = distance < 0 ? list.length + distance : list.length - 1 - distance;
    return index >= 0 ? list[index] : NOP;
  }

  /** Replaces `count` statements from the current one on, and stays at the first of what results. Counts are the caller's business. */
  replace(count: number, ...statements: Node[]): void {
    this.splice(0, count, statements);
  }

  /** Replaces `count` statements that start `distance` after the current one. */
  splice(distance: number, count: number, statements: readonly Node[]): void {
    const { after } = this;
    const kept = distance === 0 ? null : after.splice(after.length - distance, distance);
    after.length -= count;
    for (let i = statements.length - 1; i >= 0; i--) after.push(statements[i]);
    if (kept) for (const statement of kept) after.push(statement);
    this.look();
  }

  /** Like `replace`, but rules are tried on each of the new statements, starting with the last. */
  replaceAndRevisit(count: number, statements: readonly Node[]): void {
    this.after.length -= count;
    for (const statement of statements) this.before.push(statement);
    if (statements.length > 0) this.back();
    this.look();
  }

  /** Removes and returns the statement before the current one. */
  takePrevious(): Node {
    return this.before.pop() ?? NOP;
  }

  /** Drops the label `distance` ahead if nothing jumps to it any more. */
  dropUnusedLabel(distance: number): void {
    const statement = this.at(distance);
    if (statement.op === Op.Label && statement.label.uses === 0) this.splice(distance, 1, []);
  }

  /** Where the next statement first names the variable that the current one stores; see `findFirstUse`. */
  use(): Use | null {
    if (this.cachedUse === undefined) {
      this.cachedUse = this.stored && findFirstUse(this.next, this.stored);
    }
    return this.cachedUse;
  }

  /** Runs `step` at each statement of the block until it returns false there. */
  sweep(block: Node, step: (cursor: Cursor) => boolean): void {
    this.before = block.kids;
    this.after = [];
    let stepsLeft = SPARE_STEPS + STEPS_PER_STATEMENT * block.kids.length;
    while (this.back()) {
      do {
        if (stepsLeft-- === 0) throw new Error('the rules do not come to an end');
        this.cachedUse = undefined;
        this.look();
      } while (step(this));
    }
    block.kids = this.after.reverse();
  }

  private look(): void {
    const { after } = this;
    const current = after.length > 0 ? after[after.length - 1] : NOP;
    const stored = current.op === Op.Assign ? storedLocal(current) : null;
    this.current = current;
    this.next = after.length > 1 ? after[after.length - 2] : NOP;
    this.stored = stored;
    this.temporary = stored !== null && isSingleStore(stored) && mayBeTemporary(this.body, stored) ? stored : null;
  }

  private back(): boolean {
    const statement = this.before.pop();
    if (statement !== undefined) this.after.push(statement);
    return statement !== undefined;
  }
}

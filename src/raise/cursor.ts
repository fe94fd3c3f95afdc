import type { Body, Local } from '../ir/body.ts';
import type { Context } from '../ir/context.ts';
import { findAwaitedUse, findFirstUse, type Use } from '../ir/evaluation-order.ts';
import { storedLocal } from '../ir/match.ts';
import { NO_KIDS, NOP, type Node, Op } from '../ir/node.ts';
import { isTemporary } from '../ir/temporaries.ts';
import { Known } from '../symbols/known.ts';
import type { Type } from '../symbols/type.ts';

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
  /** The block's statements, with a gap of `NOP`s before the position: the earlier ones end at `gap`. */
  private list = NO_KIDS;
  private gap = 0;
  private position = 0;
  private cachedUse: Use | null | undefined = undefined;

  constructor(body: Body, context: Context, isStructured: boolean) {
    this.body = body;
    this.context = context;
    this.isStructured = isStructured;
  }

  /** How many statements there are from the current one on. */
  get remaining(): number {
    return this.list.length - this.position;
  }

  /** The statement before the current one, or `NOP`. */
  get previous(): Node {
    return this.gap > 0 ? this.list[this.gap - 1] : NOP;
  }

  get bool(): Type {
    return this.context.system.type(Known.Boolean);
  }

  /** The temporary that the statement `distance` ahead stores. */
  temporaryAt(distance: number): Local | null {
    const local = storedLocal(this.at(distance));
    return local !== null && isTemporary(local) ? local : null;
  }

  /** 0 is the current statement; earlier ones, which no rule has seen yet, are negative. `NOP` outside the block. */
  at(distance: number): Node {
    return distance < 0 ? this.earlier(distance) : (this.list[this.position + distance] ?? NOP);
  }

  /** The statements at the distances in `[start, end)`. */
  slice(start: number, end: number): Node[] {
    const statements: Node[] = [];
    for (let distance = start; distance < end; distance++) statements.push(this.at(distance));
    return statements;
  }

  /** Replaces `count` statements from the current one on, and stays at the first of the new ones. The caller updates the use counts. */
  replace(count: number, ...statements: Node[]): void {
    this.splice(0, count, statements);
  }

  /** Replaces `count` statements that start `distance` after the current one. */
  splice(distance: number, count: number, statements: readonly Node[]): void {
    const kept = distance === 0 ? NO_KIDS : this.list.slice(this.position, this.position + distance);
    this.remove(distance + count, distance + statements.length);
    const { list } = this;
    for (let i = statements.length - 1; i >= 0; i--) list[--this.position] = statements[i];
    for (let i = distance - 1; i >= 0; i--) list[--this.position] = kept[i];
    this.look();
  }

  /** Like `replace`, but rules are tried on each of the new statements, starting with the last. */
  replaceAndRevisit(count: number, statements: readonly Node[]): void {
    this.remove(count, statements.length);
    for (const statement of statements) this.list[this.gap++] = statement;
    if (statements.length > 0) {
      const last = this.takePrevious();
      this.list[--this.position] = last;
    }
    this.look();
  }

  /** Removes and returns the statement before the current one. */
  takePrevious(): Node {
    const { previous } = this;
    if (this.gap > 0) this.list[--this.gap] = NOP;
    return previous;
  }

  /** Drops the label `distance` ahead if nothing jumps to it any more. */
  dropUnusedLabel(distance: number): void {
    const statement = this.at(distance);
    if (statement.op === Op.Label && statement.operand.uses === 0) this.splice(distance, 1, []);
  }

  /** Where the next statement first names the variable that the current one stores; see `findFirstUse`. */
  use(): Use | null {
    if (this.cachedUse !== undefined) return this.cachedUse;
    const { stored, next } = this;
    this.cachedUse = stored && (findFirstUse(next, stored) ?? (this.body.isAsync ? findAwaitedUse(next, stored) : null));
    return this.cachedUse;
  }

  /** Goes to the end of a block. */
  enter({ kids }: Node): void {
    this.list = kids;
    this.gap = this.position = kids.length;
  }

  /** Goes back to the nearest statement whose op has one of `bits` in `table`. False if there is none. */
  backTo(table: readonly number[], bits: number): boolean {
    const { list } = this;
    let { gap, position } = this;
    let isFound = false;
    while (gap > 0 && !isFound) {
      const statement = list[--gap];
      if (--position !== gap) {
        list[position] = statement;
        list[gap] = NOP;
      }
      isFound = (table[statement.op] & bits) !== 0;
    }
    this.gap = gap;
    this.position = position;
    return isFound;
  }

  /** Call on reaching the start of the block, to close the gap. */
  leave(block: Node): void {
    if (this.position > 0) block.kids = this.list.slice(this.position);
  }

  /** Reads the statement at the position afresh. */
  look(): void {
    const { list, position } = this;
    const current = list[position] ?? NOP;
    this.current = current;
    this.next = list[position + 1] ?? NOP;
    this.stored = storedLocal(current);
    this.cachedUse = undefined;
  }

  private earlier(distance: number): Node {
    return this.gap + distance >= 0 ? this.list[this.gap + distance] : NOP;
  }

  /** Adds `count` statements from the current one on to the gap, and widens that to at least `room`. */
  private remove(count: number, room: number): void {
    const { list } = this;
    for (let i = 0; i < count; i++) list[this.position++] = NOP;
    while (this.position - this.gap < room) list.splice(this.position++, 0, NOP);
  }
}

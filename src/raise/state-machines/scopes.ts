// A hoisted variable is cleared where its scope ends, so the IL shows scopes that the jumps alone do not. To get the same IL, this
// restores an `else` after a jump, a variable that was declared in an outer block, and the choice between `using (…) { }` and
// `using …;`.
//
//   if (c) return; x = F(); await t; Use(x); x = null; B    =>    if (c) return; else { var x = F(); await t; Use(x); } B

import { type Body, Feature, type Local } from '../../ir/body.ts';
import { block, statement } from '../../ir/build.ts';
import { headerVariables } from '../../ir/declaring.ts';
import { isLoop, storedLocal } from '../../ir/match.ts';
import { Flag, NO_KIDS, NOP, type Node, Op } from '../../ir/node.ts';
import { For, If } from '../../ir/parts.ts';
import { expand } from '../../ir/walk.ts';
import { Known } from '../../symbols/known.ts';
import { canComplete, jumpsBy } from '../flow/completion.ts';
import type { Pass } from '../pass.ts';
import { isExit } from './method-end.ts';

export enum ScopeEnd {
  /** The variable is cleared at `offset`. */
  Cleared,
  /** It is cleared only when the method ends. */
  Outermost,
  /** It is never cleared: the end of its scope cannot be reached. */
  Unreached,
  /** It is never cleared, and may be either `Outermost` or `Unreached`. */
  Unknown,
}

export interface ScopeHint {
  readonly end: ScopeEnd;
  readonly offset: number;
  /** Control can come to the end of the scope without entering the statement or block that first names the variable. */
  readonly isWider: boolean;
}

/** Each body's hints, keyed by the `whole` of each variable. */
export const scopeHints = new WeakMap<Body, ReadonlyMap<Local, ScopeHint>>();

export const restoreScopes: Pass = {
  name: 'hoisted scopes',
  precedes: {
    'local functions': 'With the functions already appended, a variable would be declared further out than its author did.',
  },
  needs: Feature.StateMachine,
  run(body) {
    const hints = scopeHints.get(body);
    if (hints === undefined) return;
    if (body.isIterator ? !body.isAsync : body.resultType.known === Known.Void) settleLastUsing(body.root);
    if (hints.size > 0) new ScopeRestorer(body, hints).run();
    dropLastExit(body);
  },
};

function lastDeclarations(root: Node): Node[] {
  const usings: Node[] = [];
  for (let last = root.kids.at(-1); last?.op === Op.Using && last.has(Flag.UsingDeclaration); last = last.lastKid.kids.at(-1))
    usings.push(last);
  return usings;
}

/**
 * With `using …;`, the `return` that the compiler adds at the end of the method would be inside the try block. If control runs out of
 * that block, the author wrote `using (…) { }`.
 */
function settleLastUsing(root: Node): void {
  const usings = lastDeclarations(root);
  if (usings.length > 0 && canComplete(usings[usings.length - 1].lastKid)) usings[0].flags &= ~Flag.UsingDeclaration;
}

function dropLastExit({ root, isAsync, isIterator }: Body): void {
  const statements = lastDeclarations(root).at(-1)?.lastKid.kids ?? [];
  if (statements.length > 1 && !(isAsync && isIterator) && isExit(statements[statements.length - 1])) statements.pop();
}

/** A statement's place in the tree. */
interface Spot {
  readonly block: Node;
  readonly index: number;
  /** The node that has the block as a kid, and the statement that holds both. */
  readonly holder: Node;
  readonly parent: Spot | null;
  readonly depth: number;
}

interface Extent {
  readonly local: Local;
  readonly first: Spot;
  last: Spot;
  /** The statement whose header declares it. */
  readonly header: Node | null;
}

/** Statements of one block that are to be a scope. */
interface Range {
  readonly start: number;
  readonly end: number;
  /** Whether the scope is sure enough to get braces of its own, if it cannot become an `else`. */
  readonly isCertain: boolean;
}

/** Some place in the IL that the statement covers, or -1. */
function offsetIn(node: Node): number {
  let offset = node.op === Op.Label ? node.operand.offset : node.offset;
  for (let i = 0; offset < 0 && i < node.kids.length && node.op !== Op.Lambda; i++) offset = offsetIn(node.kids[i]);
  return offset;
}

class ScopeRestorer {
  private readonly root: Node;
  private readonly hints: ReadonlyMap<Local, ScopeHint>;
  private readonly extents = new Map<Local, Extent>();
  private readonly ranges = new Map<Node, Range[]>();
  /** Variables to declare before a statement, though they are only used inside it. */
  private readonly declarations = new Map<Node, Local[]>();
  private readonly elses: Spot[] = [];
  /** Loops whose counter is declared before them. */
  private readonly loosened = new Set<Node>();

  constructor(body: Body, hints: ReadonlyMap<Local, ScopeHint>) {
    this.root = body.root;
    this.hints = hints;
  }

  run(): void {
    this.visitBlock(this.root, NOP, null);
    const hinted: { extent: Extent; hint: ScopeHint }[] = [];
    for (const extent of this.extents.values()) {
      const hint = this.hints.get(extent.local.whole);
      if (hint) hinted.push({ extent, hint });
    }
    for (const { extent, hint } of hinted) this.chooseUsingForm(extent, hint);
    for (const { extent, hint } of hinted) if (extent.header === null || outlivesLoop(extent, hint)) this.place(extent, hint);
    for (const [owner, ranges] of this.ranges) {
      owner.kids = nest(
        owner.kids,
        0,
        owner.kids.length,
        ranges.sort((a, b) => a.start - b.start || b.end - a.end),
      );
    }
    for (const spot of this.elses) restoreElse(spot);
    for (const { extent, hint } of hinted) if (outlivesLoop(extent, hint)) this.loosened.add(extent.header ?? NOP);
    if (this.declarations.size + this.loosened.size > 0) this.declare(this.root);
  }

  private visitBlock(owner: Node, holder: Node, parent: Spot | null): void {
    const depth = parent ? parent.depth + 1 : 0;
    for (const [index, node] of owner.kids.entries()) this.visit(node, { block: owner, index, holder, parent, depth }, null);
  }

  private visit(node: Node, spot: Spot, header: Node | null): void {
    if (node.op === Op.Local) {
      const extent = this.extents.get(node.operand);
      if (extent) extent.last = spot;
      else if (this.hints.has(node.operand.whole)) this.extents.set(node.operand, { local: node.operand, first: spot, last: spot, header });
    } else if (node.op !== Op.Lambda && node.op !== Op.LocalFunction) {
      const hasScope = isLoop(node) || node.op === Op.Using || node.op === Op.Catch || node.op === Op.Section || node.op === Op.Arm;
      for (const [i, kid] of node.kids.entries()) {
        if (kid.op === Op.Block && (node.op !== Op.For || i === 2)) this.visitBlock(kid, node, spot);
        else this.visit(kid, spot, hasScope ? node : header);
      }
    }
  }

  /**
   * Chooses between `using (…) { }` and `using …;` by where a variable is cleared. With the second, the resource and the variables
   * after it belong to the enclosing block.
   */
  private chooseUsingForm(extent: Extent, { end, isWider }: ScopeHint): void {
    if (end !== ScopeEnd.Cleared && end !== ScopeEnd.Unreached) return;
    const home = commonSpot(extent);
    if (extent.header?.op === Op.Using && headerVariables(extent.header).some(({ operand: local }) => local === extent.local)) {
      if (outsideDeclarations(home).parent === null) extent.header.flags &= ~Flag.UsingDeclaration;
    } else if (
      home.holder.op === Op.Using &&
      extent.header === null &&
      (end === ScopeEnd.Cleared ? !isWider : outsideDeclarations(home).parent === null)
    )
      home.holder.flags &= ~Flag.UsingDeclaration;
  }

  private place(extent: Extent, hint: ScopeHint): void {
    const narrowest = commonSpot(extent);
    const start = outsideDeclarations(narrowest);
    const isReached = canComplete(start.block);
    if (hint.end === ScopeEnd.Outermost || (hint.end === ScopeEnd.Unknown && isReached)) {
      let top = start;
      while (top.parent) top = top.parent;
      if (top !== start) this.declareBefore(top, extent.local);
    } else if (hint.end === ScopeEnd.Cleared) this.placeCleared(extent, hint, narrowest, start);
    else if (isReached && isLoop(start.holder)) start.block.kids.push(statement(Op.Continue));
    else if (start.holder.op === Op.Section) this.addRange(start.block, 0, start.block.kids.length, true);
    else if (hint.end === ScopeEnd.Unreached && start.parent === null && !isReached)
      this.addRange(start.block, start.index, start.block.kids.length, false);
  }

  private placeCleared({ local, first }: Extent, { offset, isWider }: ScopeHint, narrowest: Spot, start: Spot): void {
    const isInScope = (node: Node): boolean => offsetIn(node) >= 0 && offsetIn(node) < offset;
    let home = start;
    for (let outer = start.parent; outer; outer = outer.parent) if (isInScope(outer.block.kids[outer.index + 1] ?? NOP)) home = outer;
    if (home === start && isWider && start.holder.op === Op.Section) return;
    const isDeclaredHere = first === narrowest && storedLocal(first.block.kids[first.index]) === local;
    if (home === start && isWider && start === narrowest && isDeclaredHere && start.parent) home = start.parent;
    if (home !== start) this.declareBefore(home, local);
    const list = home.block.kids;
    let end = list.length;
    while (
      end > home.index + 1 &&
      list[end - 1].op !== Op.LocalFunction &&
      list[end - 1].op !== Op.Scope &&
      !isInScope(list[end - 1]) &&
      (offsetIn(list[end - 1]) >= 0 || !canComplete(list[end - 1]))
    )
      end--;
    const skipsElse =
      end === list.length - 1 && list[end].op === Op.Continue && home.holder.op === Op.If && home.holder.kids[If.Else].op === Op.Nop;
    if (skipsElse && home.parent && isLoop(home.parent.holder)) this.elses.push(home);
    else if (end < list.length || home.parent === null) this.addRange(home.block, home.index, end, true);
  }

  private addRange(owner: Node, start: number, end: number, isCertain: boolean): void {
    const ranges = this.ranges.get(owner) ?? [];
    this.ranges.set(owner, ranges);
    ranges.push({ start, end, isCertain });
  }

  private declareBefore({ block: owner, index }: Spot, local: Local): void {
    const node = owner.kids[index];
    this.declarations.set(node, [...(this.declarations.get(node) ?? []), local]);
  }

  private declare(node: Node): void {
    for (const kid of node.kids) if (kid.op >= Op.Block) this.declare(kid);
    if (node.op !== Op.Block) return;
    node.kids = expand(node.kids, (kid) => {
      const locals = this.declarations.get(kid);
      const statements = this.loosened.has(kid) ? withoutInitializer(kid) : [kid];
      return locals ? [statement(Op.Scope, NO_KIDS, locals), ...statements] : statements;
    });
  }
}

/** Whether the variable that a `for` initialises was declared before the loop, as in `int i; for (i = 0; …)`. */
function outlivesLoop({ header, local, first }: Extent, { end, offset }: ScopeHint): boolean {
  if (
    header?.op !== Op.For ||
    header.kids[For.Initializers].kids.length !== 1 ||
    storedLocal(header.kids[For.Initializers].kids[0]) !== local
  )
    return false;
  if (end !== ScopeEnd.Cleared) return end === ScopeEnd.Outermost || canComplete(header);
  const next = offsetIn(first.block.kids[first.index + 1] ?? NOP);
  return next >= 0 && next < offset;
}

function withoutInitializer(loop: Node): Node[] {
  const [initializers, condition, content, steps] = loop.kids;
  const start = initializers.kids.splice(0);
  if (condition.op === Op.Nop || jumpsBy(Op.Continue, content)) return [...start, loop];
  content.kids.push(...steps.kids);
  return [...start, statement(Op.While, [condition, content]).at(loop)];
}

/** The first statement that names the variable, in the innermost block that holds all that do. */
function commonSpot({ first, last }: Extent): Spot {
  let a = first;
  let b = last;
  while (a.block !== b.block) {
    if (a.depth >= b.depth) a = a.parent ?? b;
    else b = b.parent ?? a;
  }
  return a;
}

function outsideDeclarations(spot: Spot): Spot {
  let outer = spot;
  while (outer.parent && outer.holder.op === Op.Using && outer.holder.has(Flag.UsingDeclaration)) outer = outer.parent;
  return outer;
}

/**
 * Turns `if (c) { A; continue; } B` into `if (c) { A } else { B }`. A real `continue` would have skipped the store that clears a
 * variable.
 */
function restoreElse({ block: arm, holder, parent }: Spot): void {
  const list = parent?.block.kids ?? [];
  const index = list.indexOf(holder);
  if (arm.lastKid.op !== Op.Continue || index < 0 || list.slice(index).some((node) => node.op === Op.Label)) return;
  arm.kids.pop();
  if (index + 1 < list.length) holder.kids[If.Else] = block(list.splice(index + 1));
}

/** The last `if` of a chain whose arms all jump away. Giving it an `else` changes no instruction. */
function openIf(node: Node): Node | null {
  if (node.op !== Op.If || canComplete(node.kids[If.Then])) return null;
  const otherwise = node.kids[If.Else];
  if (otherwise.op === Op.Nop) return node;
  return otherwise.kids.length === 1 ? openIf(otherwise.kids[0]) : null;
}

/** The statements in `[from, to)`, with each range in a block. The ranges are in order, outer ones first. */
function nest(list: readonly Node[], from: number, to: number, ranges: Range[]): Node[] {
  const out: Node[] = [];
  let next = from;
  while (ranges.length > 0 && ranges[0].start < to) {
    const [{ start, isCertain }] = ranges;
    const end = Math.min(ranges[0].end, to);
    const isSameScope = (range: Range): boolean => range.start < end && range.end === ranges[0].end;
    const others = ranges.filter((range) => !isSameScope(range));
    ranges.splice(0, ranges.length, ...others);
    let head = start;
    while (head > next && openIf(list[head - 1]) === null) head--;
    const test = head > next ? openIf(list[head - 1]) : null;
    const begin = test ? head : start;
    if (begin < next || (test === null && !isCertain) || list.slice(begin, end).some((node) => node.op === Op.Label)) continue;
    for (; next < begin; next++) out.push(list[next]);
    const content = block(nest(list, begin, end, ranges));
    if (test) test.kids[If.Else] = content;
    else out.push(content);
    next = end;
  }
  for (; next < to; next++) out.push(list[next]);
  return out;
}

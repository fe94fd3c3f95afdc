import { BadImageError } from '../../metadata/blob.ts';
import { ClauseKind, type ExceptionClause } from '../../metadata/method-body.ts';
import { Known } from '../../symbols/known.ts';
import { type Body, Feature, type Label } from '../body.ts';
import { block, jumpTo, labelAt, statement } from '../build.ts';
import { NOP, type Node, Op } from '../node.ts';
import type { BasicBlock } from './blocks.ts';

/** A range of IL that becomes one Block. */
class Region {
  readonly start: number;
  readonly end: number;
  readonly node = block([]);
  /** The Try that it is a part of, and whether it is that one's protected block. */
  owner: Node | null = null;
  isProtected = false;
  parent: Region | null = null;
  readonly labels = new Map<BasicBlock, Label>();
  endLabel: Label | null = null;

  constructor(start: number, end: number) {
    this.start = start;
    this.end = end;
  }

  holds(offset: number): boolean {
    return offset >= this.start && offset < this.end;
  }
}

function makeRegions(body: Body, clauses: readonly ExceptionClause[]): Region[] {
  const { method } = body;
  const regions: Region[] = [];
  const add = (start: number, end: number, owner: Node): Region => {
    const region = new Region(start, end);
    region.owner = owner;
    regions.push(region);
    return region;
  };
  const catching = new Map<string, Node>();
  for (const clause of clauses) {
    const isCatch = clause.kind === ClauseKind.Catch || clause.kind === ClauseKind.Filter;
    const range = `${clause.tryStart} ${clause.tryEnd}`;
    let owner = isCatch ? catching.get(range) : undefined;
    if (owner === undefined) {
      owner = statement(Op.Try, []);
      owner.offset = clause.tryStart;
      const guarded = add(clause.tryStart, clause.tryEnd, owner);
      guarded.isProtected = true;
      owner.kids.push(guarded.node);
    }
    if (isCatch) catching.set(range, owner);
    else catching.delete(range);
    const handler = add(clause.handlerStart, clause.handlerEnd, owner).node;
    if (clause.kind === ClauseKind.Catch) {
      owner.kids.push(
        statement(Op.Catch, [NOP, NOP, handler], method.module.type(clause.tokenOrFilter, method.owner.args, method.typeArguments)),
      );
    } else if (clause.kind === ClauseKind.Filter) {
      const filter = add(clause.tokenOrFilter, clause.handlerStart, owner).node;
      owner.kids.push(statement(Op.Catch, [NOP, filter, handler], method.module.system.type(Known.Object)));
      body.features |= Feature.Filter;
    } else owner.kids.push(statement(clause.kind === ClauseKind.Finally ? Op.Finally : Op.Fault, [handler]));
    body.features |= isCatch ? Feature.Catch : Feature.Finally;
  }
  // Clauses are listed from the inside out, and the sort is stable.
  return regions.reverse().sort((a, b) => a.start - b.start || b.end - a.end);
}

/** Joins blocks, in IL order, into flat code with each protected region nested as a `Try`. */
export function nestBlocks(body: Body, blocks: readonly BasicBlock[], clauses: readonly ExceptionClause[]): Node {
  const root = new Region(0, Number.MAX_SAFE_INTEGER);
  const regions = clauses.length > 0 ? makeRegions(body, clauses) : [];
  const homes = new Map<BasicBlock, Region>();
  let open = root;
  let next = 0;
  for (const current of blocks) {
    while (open.parent && !open.holds(current.offset)) open = open.parent;
    for (; next < regions.length && regions[next].start === current.offset; open = regions[next++]) {
      if (regions[next].end > open.end) throw new BadImageError('protected regions overlap');
      regions[next].parent = open;
    }
    homes.set(current, open);
  }

  // A jump into the start of a try block stops outside it, so one block may have a label at several depths.
  const labelFor = (from: Region, target: BasicBlock): Label => {
    let common = from;
    while (common.parent && !common.holds(target.offset)) common = common.parent;
    for (let inner = homes.get(target) ?? root; inner !== common; inner = inner.parent ?? common) {
      if (!inner.isProtected || inner.start !== target.offset) throw new BadImageError('a jump enters a protected region');
    }
    const label = common.labels.get(target) ?? body.addLabel(target.offset);
    common.labels.set(target, label);
    return label;
  };
  for (let i = 0; i < blocks.length; i++) {
    const { jump, fallsInto, statements } = blocks[i];
    const home = homes.get(blocks[i]) ?? root;
    if (jump !== null) {
      if (jump.op === Op.JumpTable) jump.operand = (jump.operand as BasicBlock[]).map((target) => labelFor(home, target));
      else if (jump.operand !== null) jump.operand = labelFor(home, jump.operand as BasicBlock);
      else jump.operand = home.endLabel ??= body.addLabel();
      statements.push(jump);
    }
    if (fallsInto !== null && (fallsInto !== blocks[i + 1] || !home.holds(fallsInto.offset)))
      statements.push(jumpTo(labelFor(home, fallsInto)));
  }

  const place = (current: BasicBlock, region: Region): void => {
    if (region.parent && region.start === current.offset) {
      place(current, region.parent);
      if (region.isProtected && region.owner) region.parent.node.kids.push(region.owner);
    }
    const label = region.labels.get(current);
    if (label) region.node.kids.push(labelAt(label));
  };
  for (const current of blocks) {
    const home = homes.get(current) ?? root;
    place(current, home);
    for (const node of current.statements) home.node.kids.push(node);
  }
  for (const region of [root, ...regions]) if (region.endLabel) region.node.kids.push(labelAt(region.endLabel));
  return root.node;
}

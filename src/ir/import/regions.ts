import { Operator } from '../../csharp/operators.ts';
import { BadImageError } from '../../metadata/blob.ts';
import { ClauseKind, type ExceptionClause } from '../../metadata/method-body.ts';
import { Known } from '../../symbols/known.ts';
import { type Body, Feature, type Label, type Local, LocalKind } from '../body.ts';
import { block, branch, constant, jumpTo, labelAt, statement } from '../build.ts';
import { addJump, read, write } from '../counts.ts';
import { expectOp } from '../expect.ts';
import { NOP, Node, type NodeOf, Op } from '../node.ts';
import type { BasicBlock } from './blocks.ts';

const NO_REGIONS: readonly Region[] = [];

/** A range of IL that becomes one Block. The body as a whole is not one, and null stands for it. */
export class Region {
  readonly start: number;
  readonly end: number;
  readonly node = block([]);
  /** The Try that it is a part of, and whether it is that one's protected block. */
  readonly owner: Node;
  isProtected = false;
  parent: Region | null = null;
  /** Stands just outside it: a jump to the start of a try block stops there. */
  entryLabel: Label | null = null;
  endLabel: Label | null = null;
  /** The places within a try block that its own handlers jump back to. */
  readonly resumptions: Label[] = [];

  constructor(start: number, end: number, owner: Node) {
    this.start = start;
    this.end = end;
    this.owner = owner;
  }

  holds(offset: number): boolean {
    return offset >= this.start && offset < this.end;
  }
}

function makeRegions(body: Body, clauses: readonly ExceptionClause[]): Region[] {
  const { method } = body;
  const regions: Region[] = [];
  const add = (start: number, end: number, owner: Node): Region => {
    const region = new Region(start, end, owner);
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

function assignHomes(blocks: readonly BasicBlock[], regions: readonly Region[]): void {
  let open: Region | null = null;
  let next = 0;
  for (const current of blocks) {
    while (open !== null && !open.holds(current.offset)) open = open.parent;
    for (; next < regions.length && regions[next].start === current.offset; open = regions[next++]) {
      if (open !== null && regions[next].end > open.end) throw new BadImageError('protected regions overlap');
      regions[next].parent = open;
    }
    current.home = open;
  }
}

/** The outermost region that a jump enters. It must be a try block that starts at the target, as must those within it. */
function regionEntered(from: Region | null, target: BasicBlock): Region | null {
  let common = from;
  while (common !== null && !common.holds(target.offset)) common = common.parent;
  let entered: Region | null = null;
  for (let inner = target.home; inner !== common; inner = inner.parent) {
    if (inner === null || !inner.isProtected || inner.start !== target.offset) throw new BadImageError('a jump enters a protected region');
    entered = inner;
  }
  return entered;
}

/** The try block into whose middle one of its own `catch` blocks jumps, as Visual Basic's `On Error` does; otherwise null. */
function regionResumed({ home, jump, targets }: BasicBlock): Region | null {
  const target = jump?.op === Op.Goto && targets.length > 0 ? targets[0].home : null;
  if (home === null || home.isProtected || target === null || !target.isProtected || target.owner !== home.owner) return null;
  return targets[0].offset > target.start && home.owner.lastKid.op === Op.Catch ? target : null;
}

/** Joins blocks, in IL order, into flat code with each protected region nested as a `Try`. */
export class BlockNester {
  private readonly body: Body;
  private readonly root: Node[] = [];
  /** Where `endfinally` leads outside any handler. */
  private endLabel: Label | null = null;
  /** Says where a try block that is entered again goes on: 0 for its start, or else the number of one of its `resumptions`. */
  private resumeAt: Local | null = null;

  constructor(body: Body) {
    this.body = body;
  }

  nest(blocks: readonly BasicBlock[], statements: readonly Node[], clauses: readonly ExceptionClause[]): Node {
    const regions = clauses.length > 0 ? makeRegions(this.body, clauses) : NO_REGIONS;
    if (regions.length > 0) assignHomes(blocks, regions);
    const count = blocks.length;
    for (let i = 0; i < count; i++) {
      const current = blocks[i];
      const { jump, targets, fallsInto, home } = current;
      const resumed = home === null ? null : regionResumed(current);
      if (resumed !== null) this.resume(current, resumed);
      else if (jump !== null) this.aim(jump, targets, home);
      if (fallsInto === null) continue;
      const isNext = i + 1 < count && fallsInto === blocks[i + 1] && (home === null || home.holds(fallsInto.offset));
      if (!isNext) current.onward = jumpTo(this.labelFor(home, fallsInto));
    }
    for (let j = 0; j < blocks.length; j++) {
      const { offset, home, label, start, end, copies, jump, onward } = blocks[j];
      if (home !== null) this.open(home, offset);
      const list = this.listOf(home);
      if (label !== null) list.push(labelAt(label));
      for (let i = start; i < end; i++) list.push(statements[i]);
      if (copies !== null) for (const copy of copies) list.push(copy);
      if (jump !== null) list.push(jump);
      if (onward !== null) list.push(onward);
    }
    if (this.endLabel !== null) this.root.push(labelAt(this.endLabel));
    if (regions.length > 0) for (const { endLabel, node } of regions) if (endLabel !== null) node.kids.push(labelAt(endLabel));
    if (this.resumeAt !== null) this.addResumptions(regions, this.resumeAt);
    return block(this.root);
  }

  /** C# enters a try block only at its start, so the jump goes there and leaves word of its target. */
  private resume(current: BasicBlock, region: Region): void {
    const { body } = this;
    const jump = expectOp(current.jump ?? NOP, Op.Goto);
    if (this.resumeAt === null) {
      this.resumeAt = body.addLocal(LocalKind.Slot, body.method.module.system.type(Known.Int32));
      this.resumeAt.name = 'resumeAt';
      body.features |= Feature.Locals | Feature.Branch | Feature.BackwardBranch;
    }
    const number = region.resumptions.push(this.labelFor(region, current.targets[0]));
    current.copies = [...(current.copies ?? []), write(this.resumeAt, constant(number, this.resumeAt.type)).at(jump)];
    region.entryLabel ??= body.addLabel(region.start);
    addJump(region.entryLabel);
    jump.operand = region.entryLabel;
  }

  /**
   *   if (resumeAt == 1) { resumeAt = 0; goto Target; }
   */
  private addResumptions(regions: readonly Region[], resumeAt: Local): void {
    const { body } = this;
    const bool = body.method.module.system.type(Known.Boolean);
    const clear = (): Node => write(resumeAt, constant(0, resumeAt.type));
    this.root.unshift(clear());
    for (const { resumptions, node, start } of regions) {
      const tests = resumptions.flatMap((target, i) => {
        const next = body.addLabel(start);
        addJump(next);
        const isOther = new Node(Op.Compare, bool, Operator.NotEqual, [read(resumeAt), constant(i + 1, resumeAt.type)]);
        return [branch(isOther, next), clear(), jumpTo(target), labelAt(next)];
      });
      node.kids.unshift(...tests);
    }
  }

  private listOf(region: Region | null): Node[] {
    return region === null ? this.root : region.node.kids;
  }

  /** Puts the regions that start at an offset into their parents. */
  private open(region: Region, offset: number): void {
    if (region.start !== offset) return;
    const { parent, entryLabel, owner } = region;
    if (parent !== null) this.open(parent, offset);
    if (entryLabel !== null) this.listOf(parent).push(labelAt(entryLabel));
    if (region.isProtected) this.listOf(parent).push(owner);
  }

  /** Gives a jump the labels of the blocks that it leads to. */
  private aim(jump: NodeOf<Op.Goto | Op.Branch | Op.JumpTable>, targets: readonly BasicBlock[], home: Region | null): void {
    if (jump.op === Op.JumpTable) jump.operand = this.labelsFor(home, targets);
    else jump.operand = targets.length === 0 ? this.endOf(home) : this.labelFor(home, targets[0]);
  }

  private labelsFor(from: Region | null, targets: readonly BasicBlock[]): Label[] {
    return targets.map((target) => this.labelFor(from, target));
  }

  private endOf(region: Region | null): Label {
    const label = (region === null ? this.endLabel : region.endLabel) ?? this.body.addLabel();
    if (region === null) this.endLabel = label;
    else region.endLabel = label;
    addJump(label);
    return label;
  }

  private labelFor(from: Region | null, target: BasicBlock): Label {
    const entered = from === target.home ? null : regionEntered(from, target);
    const label = (entered === null ? target.label : entered.entryLabel) ?? this.body.addLabel(target.offset);
    if (entered === null) target.label = label;
    else entered.entryLabel = label;
    addJump(label);
    return label;
  }
}

import { BadImageError } from '../../metadata/blob.ts';
import { ClauseKind, type ExceptionClause, type InstructionReader, offsetLabel, stridesUpTo } from '../../metadata/method-body.ts';
import { OPERAND_KINDS, Opcode, OperandKind } from '../../metadata/opcodes.ts';
import type { Label, Local } from '../body.ts';
import type { Node, NodeOf, Op } from '../node.ts';
import type { Region } from './regions.ts';

/** The values that one predecessor leaves on the stack. */
export interface Arrival {
  readonly from: BasicBlock;
  readonly stack: readonly Local[];
  readonly isOnlyExit: boolean;
}

export interface BasicBlock {
  readonly offset: number;
  /** Its instructions have been searched for jumps. */
  isFollowed: boolean;
  isLoopHead: boolean;
  /** Of the stack on entry; -1 until something reaches it. */
  depth: number;
  /** Null while that stack is empty. */
  arrivals: Arrival[] | null;
  /** The variables that hold it; null until the block is imported. */
  entry: readonly Local[] | null;
  /** Where its statements lie in the one list of them all. */
  start: number;
  end: number;
  /** Statements that follow those, to hand its stack to a later block. */
  copies: Node[] | null;
  /** The jump that ends it. It gets its labels when the blocks are nested. */
  jump: NodeOf<Op.Goto | Op.Branch | Op.JumpTable> | null;
  /** Where that jump leads: nowhere for `endfinally`. */
  targets: readonly BasicBlock[];
  fallsInto: BasicBlock | null;
  /** The innermost protected region or handler that holds it. */
  home: Region | null;
  label: Label | null;
  /** A jump to `fallsInto`, where that will not be the next thing in its list. */
  onward: Node | null;
}

const NO_TARGETS: readonly BasicBlock[] = [];

function blockAt(offset: number, isFollowed: boolean): BasicBlock {
  return {
    offset,
    isFollowed,
    isLoopHead: false,
    depth: -1,
    arrivals: null,
    entry: null,
    start: 0,
    end: 0,
    copies: null,
    jump: null,
    targets: NO_TARGETS,
    fallsInto: null,
    home: null,
    label: null,
    onward: null,
  };
}

/** Of a block that has been imported. */
export function successorsOf({ targets, fallsInto }: BasicBlock): BasicBlock[] {
  if (targets.length === 0 && fallsInto !== null) return [fallsInto];
  if (targets.length === 1) return fallsInto === null || fallsInto === targets[0] ? [targets[0]] : [targets[0], fallsInto];
  const successors = new Set(targets);
  if (fallsInto !== null) successors.add(fallsInto);
  return [...successors];
}

/** A body may claim far more bytes than can be reached. */
const MAX_FIRST_MARKS = 1 << 16;

const ENDS_FLOW = new Uint8Array(OPERAND_KINDS.length);
for (const opcode of [
  Opcode.Ret,
  Opcode.Br,
  Opcode.BrS,
  Opcode.Leave,
  Opcode.LeaveS,
  Opcode.Throw,
  Opcode.Rethrow,
  Opcode.Endfinally,
  Opcode.Endfilter,
  Opcode.Jmp,
])
  ENDS_FLOW[opcode] = 1;

function isBranch(kind: OperandKind): boolean {
  return kind === OperandKind.ShortBranch || kind === OperandKind.Branch;
}

/** The sizes of the instructions that always lead to the next, and 0 for the others. */
const STRIDES = stridesUpTo((opcode, kind) => ENDS_FLOW[opcode] === 1 || isBranch(kind));

/** The blocks that can be reached. Unreachable bytes are never decoded, so junk there does no harm; the rest is known to be whole. */
export class Blocks {
  /** In IL order. */
  readonly all: BasicBlock[];
  /** By offset, the block that starts there, or else `true` once an instruction there has been seen. */
  private readonly marks: (BasicBlock | true | undefined)[];
  private readonly reader: InstructionReader;

  constructor(reader: InstructionReader, clauses: readonly ExceptionClause[]) {
    this.reader = reader;
    this.marks = new Array(Math.min(reader.end, MAX_FIRST_MARKS));
    const all: BasicBlock[] = [];
    this.all = all;
    this.reach(0);
    for (let i = 0; i < clauses.length; i++) {
      const clause = clauses[i];
      this.reach(clause.tryStart);
      this.reach(clause.handlerStart);
      if (clause.kind === ClauseKind.Filter) this.reach(clause.tokenOrFilter);
    }
    for (let i = 0; i < all.length; i++) if (!all[i].isFollowed) this.follow(all[i].offset);
    if (all.length > 1) all.sort((a, b) => a.offset - b.offset);
  }

  startingAt(offset: number): BasicBlock | null {
    const mark = this.marks[offset];
    return mark === undefined || mark === true ? null : mark;
  }

  private reach(offset: number): BasicBlock {
    if (offset < 0 || offset >= this.reader.end) throw new BadImageError(`control reaches ${offsetLabel(offset)}, outside the method`);
    const mark = this.marks[offset];
    if (mark !== undefined && mark !== true) return mark;
    const block = blockAt(offset, mark === true);
    this.marks[offset] = block;
    this.all.push(block);
    return block;
  }

  /** Steps through instructions for as long as each leads to a next that has not been seen. */
  private follow(start: number): void {
    const { reader, marks } = this;
    const { bytes: code, end } = reader;
    for (let at = start; at < end; ) {
      const offset = at;
      const mark = marks[offset];
      if (mark === undefined) marks[offset] = true;
      else if (mark === true || mark.isFollowed) return;
      else mark.isFollowed = true;
      at += STRIDES[code[offset]];
      if (at !== offset) continue;
      reader.position = offset;
      reader.next();
      at = reader.position;
      const { kind } = reader;
      const isJump = isBranch(kind);
      if (isJump) this.jump(offset, reader.operand);
      else if (kind === OperandKind.Switch) for (const target of reader.targets) this.jump(offset, target);
      if (ENDS_FLOW[reader.opcode] === 1) return;
      if (isJump || kind === OperandKind.Switch) this.reach(at);
    }
    throw new BadImageError('control runs off the end of the method');
  }

  private jump(from: number, target: number): void {
    const block = this.reach(target);
    if (target <= from) block.isLoopHead = true;
  }
}

import { BadImageError } from '../../metadata/blob.ts';
import { ClauseKind, InstructionReader, type MethodBody, offsetLabel } from '../../metadata/method-body.ts';
import { Opcode, OperandKind } from '../../metadata/opcodes.ts';
import type { Local } from '../body.ts';
import type { Node } from '../node.ts';

/** The stack as one predecessor leaves it. */
export interface Arrival {
  readonly from: BasicBlock;
  readonly stack: readonly Local[];
  readonly isOnlyExit: boolean;
}

export class BasicBlock {
  readonly offset: number;
  readonly statements: Node[] = [];
  /** The jump that ends it. Its operand is a block, or several, until the blocks are nested. */
  jump: Node | null = null;
  fallsInto: BasicBlock | null = null;
  readonly arrivals: Arrival[] = [];
  /** The variables that hold its incoming stack; null until it is imported. */
  entry: readonly Local[] | null = null;
  isLoopHead = false;

  constructor(offset: number) {
    this.offset = offset;
  }
}

function endsFlow(opcode: Opcode): boolean {
  switch (opcode) {
    case Opcode.Ret:
    case Opcode.Br:
    case Opcode.BrS:
    case Opcode.Leave:
    case Opcode.LeaveS:
    case Opcode.Throw:
    case Opcode.Rethrow:
    case Opcode.Endfinally:
    case Opcode.Endfilter:
    case Opcode.Jmp:
      return true;
    default:
      return false;
  }
}

/** The blocks that can be reached, by offset. Unreachable bytes are never decoded, so junk there does no harm. */
export function findBlocks({ code, clauses }: MethodBody): Map<number, BasicBlock> {
  const blocks = new Map<number, BasicBlock>();
  const pending: number[] = [];
  const reach = (offset: number): BasicBlock => {
    let block = blocks.get(offset);
    if (block === undefined) {
      if (offset < 0 || offset >= code.length) throw new BadImageError(`control reaches ${offsetLabel(offset)}, outside the method`);
      block = new BasicBlock(offset);
      blocks.set(offset, block);
      pending.push(offset);
    }
    return block;
  };
  reach(0);
  for (const clause of clauses) {
    reach(clause.tryStart);
    reach(clause.handlerStart);
    if (clause.kind === ClauseKind.Filter) reach(clause.tokenOrFilter);
  }

  const reader = new InstructionReader(code);
  const seen = new Uint8Array(code.length);
  for (let start = pending.pop(); start !== undefined; start = pending.pop()) {
    for (reader.position = start; seen[reader.position] !== 1; ) {
      if (!reader.next()) throw new BadImageError('control runs off the end of the method');
      seen[reader.offset] = 1;
      const { kind } = reader;
      const isJump = kind === OperandKind.ShortBranch || kind === OperandKind.Branch || kind === OperandKind.Switch;
      if (isJump) {
        for (const target of kind === OperandKind.Switch ? reader.targets : [reader.operand])
          reach(target).isLoopHead ||= target <= reader.offset;
      }
      if (endsFlow(reader.opcode)) break;
      if (isJump) reach(reader.position);
    }
  }
  return blocks;
}

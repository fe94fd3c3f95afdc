// Finds the instructions behind each statement. A statement's nodes name most of them; the rest were folded away, and go by their neighbours.

import type { Body } from '../../ir/body.ts';
import { type Node, Op } from '../../ir/node.ts';
import { InstructionReader } from '../../metadata/method-body.ts';
import { mnemonic } from '../../metadata/opcodes.ts';
import type { Method } from '../../symbols/members.ts';
import { Type } from '../../symbols/type.ts';
import { type InstructionKey, instructionKey, type Links } from '../model.ts';

export interface Origin {
  readonly node: Node;
  readonly body: Body;
}

export interface Statement extends Origin {
  readonly start: number;
  readonly end: number;
}

const NOBODY = -1;
/** Instructions that only prepare for the next one. */
const LEADS_IN = /^(ld|dup|new|conv|box|constrained|volatile|readonly|tail|unaligned)/;

/** The method that holds the code of an async method or iterator. */
export function moveNextOf(method: Method): Method | null {
  const machine = method.definition.attributes.find(({ typeName }) => typeName.endsWith('StateMachineAttribute'))?.args[0]?.value;
  return (machine instanceof Type && machine.def?.methodsNamed('MoveNext')[0]) || null;
}

/** The method that the offsets in a body count in, if it is known. */
function codeOf(body: Body): Method | null {
  if (body.parent?.method === body.method) return codeOf(body.parent);
  return body.isAsync || body.isIterator ? moveNextOf(body.method) : body.method.definition;
}

class Linker {
  readonly owners = new Map<InstructionKey, number>();
  private readonly statements: readonly Statement[];
  private readonly methods = new Set<Method>();
  private readonly machines = new Set<Method>();
  /** An iterator's `finally` was a method of its own, whose offsets cannot be told from those of `MoveNext`. */
  private readonly foreign = new Set<Node>();
  private readonly parents: number[] = [];

  constructor(statements: readonly Statement[]) {
    this.statements = statements;
    statements.forEach(({ node, body, start }, unit) => {
      let parent = unit - 1;
      while (parent !== NOBODY && statements[parent].end <= start) parent = this.parents[parent];
      this.parents.push(parent);
      // Inner statements come later, and take their own back.
      if (!this.foreign.has(node)) this.claim(node, body, unit);
    });
    for (const method of this.methods) this.fillGaps(method);
  }

  private claim(root: Node, body: Body, unit: number): void {
    const method = codeOf(body);
    if (!method?.hasBody) return;
    this.methods.add(method);
    if (body.isAsync || body.isIterator) this.machines.add(method);
    for (const pending = [root]; pending.length > 0; ) {
      const node = pending.pop() as Node;
      const isForeign = this.foreign.has(node) || (node.op === Op.Finally && body.isIterator && !body.isAsync);
      if (!isForeign && node.offset >= 0) this.owners.set(instructionKey(method.token, node.offset), unit);
      for (const kid of node.kids) {
        if (isForeign) this.foreign.add(kid);
        if (!isForeign && (node.op === Op.Lambda || node.op === Op.LocalFunction)) this.claim(kid, node.operand, unit);
        else pending.push(kid);
      }
    }
  }

  private fillGaps(method: Method): void {
    let gap: { key: InstructionKey; leadsIn: boolean }[] = [];
    let before = NOBODY;
    const close = (after: number): void => {
      const leading = after === NOBODY ? gap.length : gap.findLastIndex(({ leadsIn }) => !leadsIn) + 1;
      const isMachinery = after === NOBODY && this.machines.has(method);
      const trailing = before === NOBODY || isMachinery ? NOBODY : this.widestWithout(before, after, method);
      gap.forEach(({ key }, i) => {
        const owner = i < leading ? trailing : after;
        if (owner !== NOBODY) this.owners.set(key, owner);
      });
      [gap, before] = [[], after];
    };
    for (const reader = new InstructionReader(method.readBody().code); reader.next(); ) {
      const key = instructionKey(method.token, reader.offset);
      const owner = this.owners.get(key);
      if (owner === undefined) gap.push({ key, leadsIn: LEADS_IN.test(mnemonic(reader.opcode)) });
      else close(owner);
    }
    close(NOBODY);
  }

  /** What follows a statement's last instruction ends that statement, or the loop or block that it is the last of. */
  private widestWithout(unit: number, other: number, method: Method): number {
    const { statements, parents } = this;
    const holdsOther = ({ start, end }: Statement): boolean =>
      other !== NOBODY && start <= statements[other].start && statements[other].end <= end;
    let widest = unit;
    for (let up = parents[unit]; up !== NOBODY && !holdsOther(statements[up]) && codeOf(statements[up].body) === method; up = parents[up])
      widest = up;
    return widest;
  }
}

/** The statements are in order of their starts. */
export function linksOf(statements: readonly Statement[]): Links {
  const { owners } = new Linker(statements);
  return {
    units: Int32Array.from(statements.flatMap(({ start, end }) => [start, end])),
    keys: Float64Array.from(owners.keys()),
    owners: Int32Array.from(owners.values()),
  };
}

// IL cannot suspend inside a `catch` or `finally`, so the compiler moves a handler that awaits to after its try statement. This moves
// it back.

import type { Label } from '../../ir/body.ts';
import { type Node, Op } from '../../ir/node.ts';
import { Try } from '../../ir/parts.ts';
import { FlatList } from '../flow/flat-list.ts';
import { raiseAwaitInCatch } from './await-catch.ts';
import { raiseAwaitInFinally } from './await-finally.ts';
import { blocksOf } from './flat-code.ts';
import type { AsyncCode } from './machine.ts';

/** One block, indexed once for all the try statements in it. A statement that moves leaves a gap. */
export interface Surroundings {
  readonly code: AsyncCode;
  readonly list: Node[];
  readonly labels: FlatList;
  /** Labels whose code only carries on a jump or `return` out of a try block, each with the statement that it stands for. */
  readonly proxies: Map<Label, Node>;
}

/** Works from the outside in, since an inner statement's way out may be an outer one's proxy. Returns whether any handler awaits. */
export function raiseHandlers(code: AsyncCode, list: Node[], proxies: Map<Label, Node>): boolean {
  let surroundings: Surroundings | null = null;
  let isRaised = false;
  for (let index = 0; index < list.length; index++) {
    const node = list[index];
    if (node.op !== Op.Try) continue;
    if (node.kids[Try.FirstHandler].op === Op.Catch && list[index + 1]?.op === Op.Label) {
      surroundings ??= { code, list, labels: new FlatList(list), proxies };
      if (raiseAwaitInFinally(surroundings, index) || raiseAwaitInCatch(surroundings, index)) isRaised = true;
    }
    for (const block of blocksOf(node)) if (raiseHandlers(code, block.kids, proxies)) isRaised = true;
  }
  return isRaised;
}

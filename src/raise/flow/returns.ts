// A `return` inside a try block, and any `return` in a Debug build, goes through a temporary.
//
//   t = value; goto End; … End: return t;    =>    return value;

import { type Body, Feature } from '../../ir/body.ts';
import { statement } from '../../ir/build.ts';
import type { Context } from '../../ir/context.ts';
import { retire } from '../../ir/counts.ts';
import { labelOf } from '../../ir/expect.ts';
import { endsFlatFlow, storedLocal } from '../../ir/match.ts';
import { Flag, NOP, type Node, Op } from '../../ir/node.ts';
import { Assign, Return } from '../../ir/parts.ts';
import { blocksIn } from '../../ir/walk.ts';
import { Opcode } from '../../metadata/opcodes.ts';
import type { Pass } from '../pass.ts';

export const returnTemporary: Pass = { name: 'return temporary', needs: Feature.Locals, run: foldReturnTemporary };

function foldReturnTemporary(body: Body, context: Context): void {
  // An obfuscator removes the attribute that tells of a Debug build, but not the `nop` that its blocks start with.
  const isDebugBuild = context.compiler.isDebugBuild || (context.settings.simplifies && body.method.readBody().code[0] === Opcode.Nop);
  if (!isDebugBuild && !body.has(Feature.Catch | Feature.Finally | Feature.StateMachine)) return;
  const list = body.root.kids;
  const last = list[list.length - 1] ?? NOP;
  if (last.op !== Op.Return || last.kids.length === 0 || last.kids[Return.Value].op !== Op.Local || list.length < 2) return;
  const temporary = last.kids[Return.Value].operand;
  if (temporary.isParameter || temporary.isCaptured || temporary.uses !== 1 || temporary.index < 0 || temporary.type !== body.resultType)
    return;
  // The compiler always reads what it stores in its temporary. A store that is never read shows that this is the author's variable.
  if (temporary.whole.parts > 1 && body.locals.some((part) => part.whole === temporary.whole && part.stores > 0 && part.uses === 0)) return;
  const end = list[list.length - 2].op === Op.Label ? labelOf(list[list.length - 2]) : null;
  const tail = list.length - (end ? 2 : 1);
  const fallsIn = tail > 0 && !endsFlatFlow(list[tail - 1]);
  if (fallsIn && !(isDebugBuild && storedLocal(list[tail - 1]) === temporary)) return;

  const stores: Node[] = fallsIn ? [list[tail - 1]] : [];
  const jumps = new Set<Node>();
  for (const { kids } of blocksIn(body.root)) {
    for (let i = 1; i < kids.length; i++) {
      const jump = kids[i];
      if (jump.op !== Op.Goto || jump.operand !== end || storedLocal(kids[i - 1]) !== temporary || !(isDebugBuild || jump.has(Flag.Leave)))
        continue;
      stores.push(kids[i - 1].with(isDebugBuild ? 0 : Flag.Leave));
      jumps.add(jump);
    }
  }
  if (stores.length !== temporary.stores || jumps.size !== (end?.uses ?? 0)) {
    for (const store of stores) store.flags &= ~Flag.Leave;
    return;
  }
  for (const store of stores) store.become(statement(Op.Return, [store.kids[Assign.Value]]).with(store.flags));
  list.length = tail;
  if (jumps.size > 0) for (const block of blocksIn(body.root)) block.kids = block.kids.filter((node) => !jumps.has(node));
  retire(temporary);
}

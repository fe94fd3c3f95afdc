// A loop is compiled with its test at the top when its condition declares a variable, and always by F#.
//
//   while (true) { if (!Try(out var x)) break; … }    =>    while (Try(out var x)) { … }

import { negate } from '../../ir/build.ts';
import type { Context } from '../../ir/context.ts';
import { isInteger } from '../../ir/match.ts';
import { Flag, NOP, type Node, Op } from '../../ir/node.ts';
import { contains } from '../../ir/walk.ts';

/** For a While or For, once variables are declared. */
export function moveTestToTop(loop: Node, context: Context): void {
  const at = loop.op === Op.While ? 0 : 1;
  const content = loop.kids[at + 1].kids;
  const test = content[0] ?? NOP;
  if ((loop.kids[at].op !== Op.Nop && !isInteger(loop.kids[at], 1)) || test.op !== Op.If) return;
  const [condition, then, otherwise] = test.kids;
  if (otherwise.op !== Op.Nop || then.kids.length !== 1 || then.kids[0].op !== Op.Break) return;
  if (!contains(condition, (node) => node.has(Flag.Declares)) && !context.compiler.testsLoopsAtTop) return;
  loop.kids[at] = negate(condition);
  content.shift();
}

// A loop is compiled with its test at the top when its condition declares a variable, and always by F#.
//
//   while (true) { if (!Try(out var x)) break; … }    =>    while (Try(out var x)) { … }

import { negate } from '../../ir/build.ts';
import type { Context } from '../../ir/context.ts';
import { isInteger } from '../../ir/match.ts';
import { Flag, NOP, type Node, Op } from '../../ir/node.ts';
import { For } from '../../ir/parts.ts';
import { designationOf } from '../../ir/patterns.ts';
import { contains, mentions } from '../../ir/walk.ts';

/** For a While or For, once variables are declared. */
export function moveTestToTop(loop: Node, context: Context): void {
  moveTest(loop, (condition) => context.compiler.testsLoopsAtTop || contains(condition, (node) => node.has(Flag.Declares)));
}

/** For a For, before variables are declared. Only its own condition can declare a pattern's variable that its steps read. */
export function moveTestReadBySteps(loop: Node): void {
  const isReadBySteps = (node: Node): boolean => {
    const local = node.op === Op.Pattern ? designationOf(node) : null;
    return local !== null && !local.isCaptured && mentions(loop.kids[For.Steps], local) > 0;
  };
  moveTest(loop, (condition) => contains(condition, isReadBySteps));
}

function moveTest(loop: Node, belongsAtTop: (condition: Node) => boolean): void {
  const at = loop.op === Op.While ? 0 : 1;
  const content = loop.kids[at + 1].kids;
  const test = content[0] ?? NOP;
  if ((loop.kids[at].op !== Op.Nop && !isInteger(loop.kids[at], 1)) || test.op !== Op.If) return;
  const [condition, then, otherwise] = test.kids;
  if (otherwise.op !== Op.Nop || then.kids.length !== 1 || then.kids[0].op !== Op.Break) return;
  if (!belongsAtTop(condition)) return;
  loop.kids[at] = negate(condition);
  content.shift();
}

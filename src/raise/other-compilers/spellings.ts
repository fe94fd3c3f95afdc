// What other compilers leave that no author wrote.
//
//   !c ? b : a                =>    c ? a : b        Mono and F# put the first arm first, and Microsoft's C# puts it last.
//   c ? true : flag           =>    c || flag        Only Roslyn would compile that to `c | flag`.
//   if (a) { if (flag) … }    =>    if (a && flag) …
//   base(); _ = this;         =>    base();          F# gives the call of a constructor a value.

import { Feature } from '../../ir/body.ts';
import { logical, negate } from '../../ir/build.ts';
import { release } from '../../ir/counts.ts';
import { isBoolean, isComputedCondition, isInteger, isThis } from '../../ir/match.ts';
import { NOP, type Node, Op } from '../../ir/node.ts';
import { If } from '../../ir/parts.ts';
import { walk } from '../../ir/walk.ts';
import { Known } from '../../symbols/known.ts';
import type { Pass } from '../pass.ts';

export const naturalChoices: Pass = {
  name: 'natural choices',
  needs: Feature.Branch,
  isFor: (context) => context.compiler.flowMayChange,
  run({ root }, { compiler }) {
    walk(root, (node) => {
      if (node.op === Op.Conditional) respell(node, compiler.putsFirstArmFirst);
      else if (node.op === Op.If) joinNested(node);
      // A lambda has been through this pass itself, and in an expression tree the form is the author's.
      return node.op !== Op.Lambda && node.op !== Op.LocalFunction;
    });
  },
};

function joinNested(outer: Node): void {
  for (let [inner = NOP] = outer.kids[If.Then].kids; inner.op === Op.If; [inner = NOP] = outer.kids[If.Then].kids) {
    const [condition, then, otherwise] = outer.kids;
    if (then.kids.length > 1 || otherwise.op !== Op.Nop || inner.kids[If.Else].op !== Op.Nop) return;
    outer.kids = [logical(Op.AndAlso, condition, inner.kids[If.Condition], condition.type), inner.kids[If.Then], NOP];
  }
}

function isPlainBoolean({ op, type }: Node): boolean {
  return type.known === Known.Boolean && op !== Op.Const && op !== Op.Throw;
}

function respell(choice: Node, isFirstArmFirst: boolean): void {
  const [condition, whenTrue, whenFalse] = choice.kids;
  const [settled, other] = whenTrue.op === Op.Const ? [whenTrue, whenFalse] : [whenFalse, whenTrue];
  if (choice.type.known === Known.Boolean && settled.op === Op.Const && isBoolean(settled) && isPlainBoolean(other)) {
    const isOr = isInteger(settled, 1);
    const first = isOr === (settled === whenTrue) ? condition : negate(condition);
    choice.become(logical(isOr ? Op.OrElse : Op.AndAlso, first, other, choice.type));
  } else if (isFirstArmFirst && isComputedCondition(condition)) {
    // A plain `flag` reads better than `!flag`, whichever the author wrote.
    choice.kids = [negate(condition), whenFalse, whenTrue];
  }
}

export const droppedThis: Pass = {
  name: 'dropped this',
  needs: Feature.None,
  isFor: (context) => context.compiler.language === 'F#',
  run({ method, root }) {
    if (!method.isConstructor) return;
    root.kids.filter(isThis).forEach(release);
    root.kids = root.kids.filter((node) => !isThis(node));
  },
};

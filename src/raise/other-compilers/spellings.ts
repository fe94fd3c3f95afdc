// What other compilers leave that no author wrote.
//
//   !c ? b : a                =>    c ? a : b        Mono and F# put the first arm first, and Microsoft's C# puts it last.
//   c ? F() : false           =>    c && F()
//   base(); _ = this;         =>    base();          F# gives the call of a constructor a value.

import { Feature } from '../../ir/body.ts';
import { logical, negate } from '../../ir/build.ts';
import { release } from '../../ir/counts.ts';
import { isBoolean, isComputedCondition, isInteger, isThis } from '../../ir/match.ts';
import { Flag, type Node, Op } from '../../ir/node.ts';
import { Catch } from '../../ir/parts.ts';
import { isBareVariable } from '../../ir/temporaries.ts';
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
      else if (node.op === Op.Catch) node.kids[Catch.Filter] = asCondition(node.kids[Catch.Filter]);
      // A lambda has been through this pass itself, and in an expression tree the form is the author's.
      return node.op !== Op.Lambda && node.op !== Op.LocalFunction;
    });
  },
};

/** The `c` in `c ? 1 : 0`, which is how F# gives the result of a filter. */
function asCondition(filter: Node): Node {
  const [condition, whenTrue, whenFalse] = filter.kids;
  if (filter.op !== Op.Conditional) return filter;
  if (isInteger(whenTrue, 1) && isInteger(whenFalse, 0)) return condition;
  return isInteger(whenTrue, 0) && isInteger(whenFalse, 1) ? negate(condition) : filter;
}

/** C# compiles `a && flag` to `a & flag`, which differs for a `bool` other than 0 or 1, so a bare variable does not count. */
function isPlainBoolean(node: Node): boolean {
  return node.type.known === Known.Boolean && node.op !== Op.Const && node.op !== Op.Throw && !isBareVariable(node);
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

/** Only Roslyn needs a variable to compute a condition before it branches, so none is put back for the others. */
export const computedConditions: Pass = {
  name: 'computed conditions',
  needs: Feature.Branch,
  isFor: ({ compiler }) => compiler.flowMayChange && compiler.computesConditions,
  run({ root }) {
    walk(root, (node) => {
      node.flags &= ~(Flag.Materialized | Flag.Flipped);
      return node.op !== Op.Lambda && node.op !== Op.LocalFunction;
    });
  },
};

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

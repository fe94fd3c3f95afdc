// What Mono's compiler and F# leave that no author wrote.
//
//   !c ? b : a                =>    c ? a : b        They put the first arm first, where Microsoft's C# compilers put it last.
//   base(); _ = this;         =>    base();          F# gives the call of a constructor a value.

import { Feature } from '../../ir/body.ts';
import { negate } from '../../ir/build.ts';
import { release } from '../../ir/counts.ts';
import { isComputedCondition, isThis } from '../../ir/match.ts';
import { Op } from '../../ir/node.ts';
import { walk } from '../../ir/walk.ts';
import type { Pass } from '../pass.ts';

export const firstArmFirst: Pass = {
  name: 'first arm first',
  needs: Feature.Branch,
  isFor: (context) => context.compiler.putsFirstArmFirst,
  run({ root }) {
    walk(root, (node) => {
      const [condition, whenTrue, whenFalse] = node.kids;
      // A plain `flag` reads better than `!flag`, whichever the author wrote.
      if (node.op === Op.Conditional && isComputedCondition(condition)) node.kids = [negate(condition), whenFalse, whenTrue];
      // A lambda has been through this pass itself, and in an expression tree the order is the author's.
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

// Visual Basic casts a boxed struct even to an interface that it is known to have.
//
//   (IComparable)(object)n    =>    n

import { Feature } from '../../ir/body.ts';
import { heldAs } from '../../ir/build.ts';
import { Op } from '../../ir/node.ts';
import { Unary } from '../../ir/parts.ts';
import { walk } from '../../ir/walk.ts';
import { Known } from '../../symbols/known.ts';
import type { Pass } from '../pass.ts';

export const boxedCasts: Pass = {
  name: 'boxed casts',
  needs: Feature.None,
  isFor: (context) => context.compiler.castsAfterBoxing,
  run: (body) =>
    walk(body.root, (node) => {
      const boxed = node.op === Op.Cast ? node.kids[Unary.Operand] : null;
      if (
        boxed?.op === Op.Box &&
        boxed.operand.def &&
        boxed.operand.known !== Known.Nullable &&
        boxed.operand.allInterfaces.includes(node.type)
      )
        node.become(heldAs(boxed, node.type));
      return node.op !== Op.Lambda;
    }),
};

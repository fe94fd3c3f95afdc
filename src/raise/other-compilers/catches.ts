// F# catches every object, and casts it at once.
//
//   catch object { e = (Exception)<caught>; … }    =>    catch Exception { e = <caught>; … }

import { Feature } from '../../ir/body.ts';
import { storedLocal } from '../../ir/match.ts';
import { NOP, type Node, Op } from '../../ir/node.ts';
import { Assign, Catch, Unary } from '../../ir/parts.ts';
import { holdsBlocks, walk } from '../../ir/walk.ts';
import { Known } from '../../symbols/known.ts';
import type { Pass } from '../pass.ts';

export const castExceptions: Pass = {
  name: 'cast exceptions',
  needs: Feature.Catch,
  isFor: (context) => context.compiler.language === 'F#',
  run({ root }) {
    walk(root, (node) => {
      if (node.op === Op.Catch && node.operand.known === Known.Object) {
        const parts = [node.kids[Catch.Filter], node.kids[Catch.Body]].filter(({ op }) => op === Op.Block);
        const casts = parts.map(({ kids }) => castIn(kids[0] ?? NOP));
        if (casts.includes(NOP)) return true;
        node.operand = casts[0].type;
        for (const cast of casts) {
          const { type } = cast;
          cast.become(cast.kids[Unary.Operand]);
          cast.type = type;
        }
      }
      return holdsBlocks(node);
    });
  },
};

function castIn(statement: Node): Node {
  const value = storedLocal(statement) ? statement.kids[Assign.Value] : NOP;
  return value.op === Op.Cast && value.type.known === Known.Exception && value.kids[Unary.Operand].op === Op.Caught ? value : NOP;
}

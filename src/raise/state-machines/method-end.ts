// Where leaving early and running off the end compile differently, the end is only a label while the code is structured.
//
//   goto End; … End:    =>    yield break; …

import { Feature } from '../../ir/body.ts';
import { statement } from '../../ir/build.ts';
import { Op } from '../../ir/node.ts';
import { forEachJump } from '../../ir/walk.ts';
import type { Pass } from '../pass.ts';

export const jumpsToEnd: Pass = {
  name: 'jumps to the end',
  needs: Feature.Generated,
  run(body) {
    const end = body.root.kids.at(-1);
    if (!(body.isIterator || body.isAsync) || end?.op !== Op.Label) return;
    body.root.kids.pop();
    end.label.uses = 0;
    forEachJump(body.root, (label, jump): undefined => {
      if (label === end.label) jump.become(statement(body.isIterator ? Op.YieldBreak : Op.Return));
    });
  },
};

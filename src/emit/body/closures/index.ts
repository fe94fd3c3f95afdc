import { Op } from '../../../ir/node.ts';
import type { Emitters } from '../expr.ts';
import { delegateCreation } from './delegates.ts';
import { lambda } from './lambdas.ts';
import { localFunctionDeclaration } from './local-functions.ts';

export const closureEmitters: Emitters = {
  expressions: {
    [Op.Lambda]: lambda,
    [Op.Delegate]: delegateCreation,
  },
  statements: {
    [Op.LocalFunction]: (em, node, out) => {
      out.push(localFunctionDeclaration(em, node.operand));
    },
  },
};

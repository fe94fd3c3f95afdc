import { Op } from '../../../ir/node.ts';
import type { Emitters } from '../expr.ts';
import { dynamicOperation, dynamicStatement } from './operations.ts';

export const dynamicEmitters: Emitters = {
  expressions: { [Op.Dynamic]: dynamicOperation },
  statements: { [Op.Dynamic]: dynamicStatement },
};

import { Op } from '../../../ir/node.ts';
import type { Emitters } from '../expr.ts';
import { foreachStatement } from './foreach.ts';
import { lockStatement, usingStatement } from './resources.ts';

export const statementEmitters: Emitters = {
  statements: {
    [Op.Foreach]: foreachStatement,
    [Op.Using]: usingStatement,
    [Op.Lock]: lockStatement,
  },
};

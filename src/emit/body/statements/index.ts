import { Op } from '../../../ir/node.ts';
import type { Emitters } from '../expr.ts';
import { foreachStatement } from './foreach.ts';
import { lockStatement, usingStatement } from './resources.ts';
import { fixedStatement, stackAllocation } from './unsafe.ts';

export const statementEmitters: Emitters = {
  expressions: { [Op.StackAlloc]: stackAllocation },
  statements: {
    [Op.Fixed]: fixedStatement,
    [Op.Foreach]: foreachStatement,
    [Op.Using]: usingStatement,
    [Op.Lock]: lockStatement,
  },
};

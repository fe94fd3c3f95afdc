import { Op } from '../../../ir/node.ts';
import { dynamicOperation, dynamicStatement } from '../dynamic/operations.ts';
import type { Emitters } from '../expr.ts';
import { queryExpression } from '../queries/clauses.ts';
import { treeOperation } from './operations.ts';

export const treeEmitters: Emitters = {
  expressions: { [Op.InTree]: treeOperation, [Op.Dynamic]: dynamicOperation, [Op.Query]: queryExpression },
  statements: { [Op.Dynamic]: dynamicStatement },
};

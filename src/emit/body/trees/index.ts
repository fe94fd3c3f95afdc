import { Op } from '../../../ir/node.ts';
import type { Emitters } from '../expr.ts';
import { dynamicOperation, dynamicStatement } from './dynamic.ts';
import { treeOperation } from './operations.ts';

import { queryExpression } from './queries.ts';

export const treeEmitters: Emitters = {
  expressions: { [Op.InTree]: treeOperation, [Op.Dynamic]: dynamicOperation, [Op.Query]: queryExpression },
  statements: { [Op.Dynamic]: dynamicStatement },
};

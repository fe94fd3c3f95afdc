import { Op } from '../../../ir/node.ts';
import type { Emitters } from '../expr.ts';
import { queryExpression } from './clauses.ts';

export const queryEmitters: Emitters = { expressions: { [Op.Query]: queryExpression } };

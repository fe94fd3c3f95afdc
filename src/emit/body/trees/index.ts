import { Op } from '../../../ir/node.ts';
import type { Emitters } from '../expr.ts';
import { treeOperation } from './operations.ts';

export const treeEmitters: Emitters = { expressions: { [Op.InTree]: treeOperation } };

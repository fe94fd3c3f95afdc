import { Op } from '../../../ir/node.ts';
import type { Emitters } from '../expr.ts';
import { userLogical } from '../operator-calls.ts';
import { coalescingAssignment, compoundAssignment, plainAssignment } from './assignments.ts';
import { coalescing } from './coalesce.ts';
import { conditionalAccess, conditionalStatement } from './conditional-access.ts';
import { deconstruction } from './deconstruction.ts';
import { liftedOperation, unwrapping } from './lifted.ts';
import { tupleComparison, tupleLiteral } from './tuples.ts';

export const operatorEmitters: Emitters = {
  expressions: {
    [Op.Assign]: plainAssignment,
    [Op.CompoundAssign]: compoundAssignment,
    [Op.CoalesceAssign]: coalescingAssignment,
    [Op.Coalesce]: coalescing,
    [Op.ConditionalAccess]: conditionalAccess,
    [Op.Lifted]: liftedOperation,
    [Op.Unwrap]: unwrapping,
    [Op.UserLogical]: userLogical,
    [Op.Tuple]: tupleLiteral,
    [Op.TupleCompare]: tupleComparison,
    [Op.Deconstruct]: deconstruction,
  },
  statements: { [Op.ConditionalAccess]: conditionalStatement },
};

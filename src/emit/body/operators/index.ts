import { Op } from '../../../ir/node.ts';
import type { Emitters } from '../expr.ts';
import { coalescingAssignment, compoundAssignment, plainAssignment } from './assignments.ts';
import { coalescing } from './coalesce.ts';
import { conditionalAccess, conditionalStatement } from './conditional-access.ts';
import { liftedOperation, unwrapping } from './lifted.ts';

export const operatorEmitters: Emitters = {
  expressions: {
    [Op.Assign]: plainAssignment,
    [Op.CompoundAssign]: compoundAssignment,
    [Op.CoalesceAssign]: coalescingAssignment,
    [Op.Coalesce]: coalescing,
    [Op.ConditionalAccess]: conditionalAccess,
    [Op.Lifted]: liftedOperation,
    [Op.Unwrap]: unwrapping,
  },
  statements: { [Op.ConditionalAccess]: conditionalStatement },
};

import type { Family } from '../pass.ts';
import { assignedFromStack, assignedThroughTemporary, builtInPlace } from './assignments.ts';
import { coalescing } from './coalesce.ts';
import { copiedFill, fillingIf, referenceFill } from './coalesce-assignment.ts';
import { compoundAssignment, increment } from './compound-assignment.ts';
import { copiedConditionalAccess, variableChoice, variableCondition, variableStatement } from './conditional-access.ts';
import { chosenReceiver, copiedClassReceiver, copiedReceiver } from './generic-receivers.ts';
import { throwAmongOperands, throwingArm } from './throw-expressions.ts';

export const operators: Family = {
  statementRules: [
    increment,
    assignedFromStack,
    assignedThroughTemporary,
    builtInPlace,
    compoundAssignment,
    copiedReceiver,
    chosenReceiver,
    copiedClassReceiver,
    coalescing,
    referenceFill,
    copiedFill,
    copiedConditionalAccess,
    throwingArm,
    throwAmongOperands,
  ],
  expressionRules: [variableChoice, variableCondition, variableStatement, fillingIf],
};

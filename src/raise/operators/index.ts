import type { Family } from '../pass.ts';
import { positionalPattern } from '../patterns/positional.ts';
import { assignedFromStack, assignedThroughTemporary, builtInPlace } from './assignments.ts';
import { chosenTuple } from './chosen-tuples.ts';
import { castOperand, coalescing, coalescingThrow, erasedCoalesce, keptOrThrown } from './coalesce.ts';
import { copiedFill, fillingIf, referenceFill } from './coalesce-assignment.ts';
import { compoundAssignment, increment } from './compound-assignment.ts';
import {
  copiedConditionalAccess,
  erasedConditionalAccess,
  variableChoice,
  variableCondition,
  variableStatement,
} from './conditional-access.ts';
import { callDeconstruction, copiedDeconstruction, tupleDeconstruction } from './deconstruction.ts';
import { chosenReceiver, copiedClassReceiver, copiedReceiver } from './generic-receivers.ts';
import { inPlaceValue } from './in-place.ts';
import { indexedReceiver } from './indexed-receiver.ts';
import { liftedOperator } from './lifted.ts';
import { hoistedWhileRead, savedWhileRead } from './mono-assignments.ts';
import { monoLifted, olderLiftedCopy } from './older-lifted.ts';
import { partReturns, shareReturns } from './shared-return.ts';
import { nullableOperators, tupleLiterals } from './spelling.ts';
import { literalDeconstruction } from './swaps.ts';
import { matchedOrThrown, throwAmongOperands, throwingFirst, throwingSecond } from './throw-expressions.ts';
import { literalEquality, tupleEquality } from './tuple-equality.ts';
import { tupleConversion } from './tuples.ts';
import { userLogical } from './user-logical.ts';

export const operators: Family = {
  beforeFolding: [shareReturns],
  statementRules: [
    increment,
    savedWhileRead,
    hoistedWhileRead,
    assignedFromStack,
    assignedThroughTemporary,
    builtInPlace,
    compoundAssignment,
    copiedReceiver,
    chosenReceiver,
    copiedClassReceiver,
    liftedOperator,
    olderLiftedCopy,
    castOperand,
    coalescingThrow,
    coalescing,
    keptOrThrown,
    referenceFill,
    copiedFill,
    copiedConditionalAccess,
    erasedConditionalAccess,
    indexedReceiver,
    throwingFirst,
    throwingSecond,
    throwAmongOperands,
    matchedOrThrown,
    userLogical,
    inPlaceValue,
    tupleConversion,
    tupleEquality,
    literalEquality,
    tupleDeconstruction,
    positionalPattern,
    callDeconstruction,
    copiedDeconstruction,
    literalDeconstruction,
    chosenTuple,
  ],
  beforeStructuring: [partReturns],
  expressionRules: [monoLifted, erasedCoalesce, variableChoice, variableCondition, variableStatement, fillingIf],
  afterRules: [tupleLiterals, nullableOperators],
};

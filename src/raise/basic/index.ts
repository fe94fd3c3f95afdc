// Visual Basic's own lowerings. No C# gives their IL, so each becomes the most natural C# that `verify` proves to do the same.

import type { Family } from '../pass.ts';
import { boxedCasts } from './casts.ts';
import { clearedSubjects, duplicatedValues, unchangedCopies } from './copies.ts';
import { countedLoops } from './counted-loops.ts';
import { raisedEvent } from './events.ts';
import { accessCondition, nullableCondition } from './nullable-conditions.ts';
import { comparisonCalls, operatorCalls } from './operators.ts';

export const basic: Family = {
  beforeFolding: [duplicatedValues, clearedSubjects, operatorCalls, boxedCasts],
  statementRules: [raisedEvent],
  beforeStructuring: [countedLoops],
  expressionRules: [nullableCondition, accessCondition],
  beforeTidying: [unchangedCopies],
  afterTidying: [comparisonCalls],
};

// Visual Basic's own lowerings. No C# gives their IL, so each becomes the most natural C# that `verify` proves to do the same.

import type { Family } from '../pass.ts';
import { boxedCasts } from './casts.ts';
import { duplicatedValues, unchangedCopies } from './copies.ts';
import { countedLoops } from './counted-loops.ts';
import { raisedEvent } from './events.ts';
import { nullableCondition } from './nullable-conditions.ts';
import { comparisonCalls, operatorCalls } from './operators.ts';

export const basic: Family = {
  beforeFolding: [duplicatedValues, operatorCalls, boxedCasts],
  statementRules: [raisedEvent],
  beforeStructuring: [countedLoops],
  expressionRules: [nullableCondition],
  beforeTidying: [unchangedCopies],
  afterTidying: [comparisonCalls],
};

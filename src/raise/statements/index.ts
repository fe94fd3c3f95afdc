import type { Family } from '../pass.ts';
import { outArguments } from '../variables/out-arguments.ts';
import { catchClauses, filterTypes } from './catches.ts';
import { faultHandlers } from './faults.ts';
import { fixedStatements } from './fixed.ts';
import { fixedBuffer } from './fixed-buffers.ts';
import { foreachEnumerator, foreachInsideTry } from './foreach-enumerator.ts';
import { foreachIndexed } from './foreach-indexed.ts';
import { lockStatement } from './lock.ts';
import { pinStarts } from './pins.ts';
import { pointerCall, pointerConversion } from './pointer-operations.ts';
import { scopedVariables } from './scoped.ts';
import { allocationVariables, chosenAllocation, spanAllocation, stackAllocation } from './stackalloc.ts';
import { usingForms, usingStatement } from './using.ts';

export const statements: Family = {
  onImported: [faultHandlers],
  beforeFolding: [filterTypes, pinStarts],
  statementRules: [
    foreachEnumerator,
    foreachInsideTry,
    foreachIndexed,
    lockStatement,
    usingStatement,
    stackAllocation,
    chosenAllocation,
    pointerCall,
  ],
  expressionRules: [fixedBuffer, spanAllocation, pointerConversion],
  afterRules: [catchClauses, fixedStatements, allocationVariables, usingForms],
  afterTidying: [outArguments, scopedVariables],
};

import type { Family } from '../pass.ts';
import { debugForms } from './debug-forms.ts';
import {
  boundMember,
  filterDeclaration,
  intermediateValue,
  nullableDeclaration,
  operandDeclaration,
  referenceDeclaration,
  valueDeclaration,
} from './declarations.ts';
import { declaredOperand } from './eager-operators.ts';
import { inputTemporary } from './inputs.ts';
import { patternSwitches } from './pattern-switch.ts';
import { restoreUnspilled, spilledConditional, spilledLogical } from './spills.ts';
import { subpatterns } from './subpatterns.ts';
import { switchExpression } from './switch-expression.ts';
import { valueSwitches } from './value-switch.ts';

export const patterns: Family = {
  onImported: [debugForms],
  beforeFolding: [valueSwitches],
  statementRules: [
    switchExpression,
    spilledLogical,
    spilledConditional,
    inputTemporary,
    referenceDeclaration,
    valueDeclaration,
    nullableDeclaration,
    operandDeclaration,
    filterDeclaration,
    boundMember,
    intermediateValue,
  ],
  beforeStructuring: [restoreUnspilled, patternSwitches],
  expressionRules: [declaredOperand],
  afterRules: [subpatterns],
};

import type { Family } from '../pass.ts';
import { restoreUnspilled, STATEMENTS } from '../spills/around-statements.ts';
import { spilledConditional, spilledLogic } from '../spills/choices.ts';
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
import { emptyText } from './empty-text.ts';
import { copiedTwice, inputTemporary } from './inputs.ts';
import { lengthPattern } from './length-tests.ts';
import { nullableConstant } from './nullable-constants.ts';
import { nullableTest } from './nullable-tests.ts';
import { patternSwitches } from './pattern-switch.ts';
import { subpatterns } from './subpatterns.ts';
import { switchExpression } from './switch-expression.ts';
import { unionCopy, unionTests } from './union-tests.ts';
import { valueSwitches } from './value-switch.ts';

export const patterns: Family = {
  onImported: [debugForms],
  beforeFolding: [valueSwitches],
  statementRules: [
    emptyText,
    switchExpression,
    spilledLogic(STATEMENTS),
    spilledConditional(STATEMENTS),
    inputTemporary,
    copiedTwice,
    referenceDeclaration,
    valueDeclaration,
    nullableDeclaration,
    nullableTest,
    nullableConstant,
    operandDeclaration,
    filterDeclaration,
    boundMember,
    intermediateValue,
    unionCopy,
  ],
  beforeStructuring: [restoreUnspilled, patternSwitches],
  expressionRules: [declaredOperand, lengthPattern],
  afterRules: [subpatterns, unionTests],
};

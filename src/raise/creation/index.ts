import type { Family } from '../pass.ts';
import { anonymousWith } from './anonymous-with.ts';
import { arrayInitializer } from './array-initializer.ts';
import { concatenation, copiedOperand } from './concatenation.ts';
import { formatString } from './format-string.ts';
import { bareClone, objectInitializer, typeParameterCreation } from './object-initializer.ts';
import { stringHandler } from './string-handler.ts';

export const creation: Family = {
  statementRules: [arrayInitializer, stringHandler, objectInitializer, anonymousWith, copiedOperand],
  expressionRules: [concatenation, formatString, bareClone, typeParameterCreation],
};

import type { Family } from '../pass.ts';
import { restoreUnspilled } from '../spills/around-statements.ts';
import { anonymousWith } from './anonymous-with.ts';
import { arrayInitializer } from './array-initializer.ts';
import { boxedConcatenation } from './boxed-concatenation.ts';
import { concatenation, copiedOperand } from './concatenation.ts';
import { countedCollection, pendingSpreads } from './counted-collection.ts';
import { formatString } from './format-string.ts';
import { growingCollection } from './growing-collection.ts';
import { conditionalIndex, implicitIndex } from './implicit-index.ts';
import { inlineArrayAccess } from './inline-array.ts';
import { namedArguments } from './named-arguments.ts';
import { bareClone, objectInitializer, typeParameterCreation } from './object-initializer.ts';
import { rangeValue } from './ranges.ts';
import { bufferedSpan, constantSpan, spanOfOne } from './span-collection.ts';
import { stringHandler } from './string-handler.ts';
import { wrappedCollection, wrapperTypes } from './wrapped-collection.ts';

export const creation: Family = {
  statementRules: [
    arrayInitializer,
    stringHandler,
    countedCollection,
    growingCollection,
    bufferedSpan,
    objectInitializer,
    anonymousWith,
    copiedOperand,
    spanOfOne,
    implicitIndex,
    conditionalIndex,
    namedArguments,
  ],
  expressionRules: [
    concatenation,
    boxedConcatenation,
    formatString,
    bareClone,
    typeParameterCreation,
    constantSpan,
    pendingSpreads,
    wrappedCollection,
    inlineArrayAccess,
    rangeValue,
  ],
  afterRules: [restoreUnspilled, wrapperTypes],
};

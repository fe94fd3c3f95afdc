import { Feature } from '../../ir/body.ts';
import type { Family } from '../pass.ts';
import { foldTrees } from './fold.ts';

/** Calls of the factories of `Expression` become the lambda that they were written as. */
export const trees: Family = {
  beforeFolding: [{ name: 'expression trees', needs: Feature.ExpressionTree, construct: 'trees', run: foldTrees }],
};

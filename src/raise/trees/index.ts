import { Feature } from '../../ir/body.ts';
import type { Family } from '../pass.ts';
import { foldTrees } from './fold.ts';

export const trees: Family = {
  beforeFolding: [{ name: 'expression trees', needs: Feature.ExpressionTree, construct: 'trees', run: foldTrees }],
};

import { Feature } from '../../ir/body.ts';
import type { Family } from '../pass.ts';
import { foldQueries } from './queries.ts';

/** Chains of calls that only a query expression can have made. */
export const queries: Family = {
  afterTidying: [{ name: 'queries', needs: Feature.Queries | Feature.ExpressionTree, construct: 'queries', run: foldQueries }],
};

import { Feature } from '../../ir/body.ts';
import { foldCallSites, markDynamicVariables } from '../dynamic/call-sites.ts';
import { compoundAssignment, foldCompounds, shortCircuit, step, testedReceiver } from '../dynamic/operators.ts';
import type { Family } from '../pass.ts';
import { foldQueries } from '../queries/queries.ts';
import { isolateConversions } from '../temporaries/erased.ts';
import { foldTrees } from './fold.ts';

/** Code whose meaning the compiler leaves to a library: expression trees, `dynamic` and queries. */
export const trees: Family = {
  onImported: [{ name: 'call sites', needs: Feature.Dynamic, construct: 'dynamic', run: foldCallSites }],
  beforeFolding: [{ name: 'expression trees', needs: Feature.ExpressionTree, construct: 'trees', run: foldTrees }],
  statementRules: [compoundAssignment, step, testedReceiver, shortCircuit],
  afterTidying: [
    {
      name: 'dynamic assignments to variables',
      needs: Feature.Dynamic,
      construct: 'dynamic',
      run: (body) => foldCompounds(body.root, true),
    },
    { name: 'dynamic conversions', needs: Feature.Dynamic, construct: 'dynamic', run: isolateConversions },
    { name: 'dynamic variables', needs: Feature.Dynamic, construct: 'dynamic', run: markDynamicVariables },
    { name: 'queries', needs: Feature.Queries | Feature.ExpressionTree, construct: 'queries', run: foldQueries },
  ],
};

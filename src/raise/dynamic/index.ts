import { Feature } from '../../ir/body.ts';
import type { Family } from '../pass.ts';
import { isolateConversions } from '../temporaries/erased.ts';
import { foldCallSites, markDynamicVariables } from './call-sites.ts';
import { compoundAssignment, foldCompounds, shortCircuit, step, testedReceiver } from './operators.ts';

/** Call sites of the run-time binder become operations on `dynamic`. */
export const dynamic: Family = {
  onImported: [{ name: 'call sites', needs: Feature.Dynamic, construct: 'dynamic', run: foldCallSites }],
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
  ],
};

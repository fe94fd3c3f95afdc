import type { Family } from '../pass.ts';
import { closeEnd } from './method-end.ts';
import { raiseStateMachine } from './raise-machine.ts';
import { restoreScopes } from './scopes.ts';
import { spilledConditional, spilledLogic, spilledOperand, spilledReceiver, spilledReference } from './spills.ts';

export const stateMachines: Family = {
  onImported: [raiseStateMachine],
  statementRules: [spilledOperand, spilledReference, spilledReceiver, spilledLogic, spilledConditional],
  afterRules: [closeEnd],
  afterTidying: [restoreScopes],
};

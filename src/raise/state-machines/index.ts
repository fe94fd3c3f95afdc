import type { Family } from '../pass.ts';
import { closeEnd } from './method-end.ts';
import { raiseStateMachine } from './raise-machine.ts';
import { spilledConditional, spilledLogic, spilledOperand, spilledReference } from './spills.ts';

export const stateMachines: Family = {
  onImported: [raiseStateMachine],
  statementRules: [spilledOperand, spilledReference, spilledLogic, spilledConditional],
  afterRules: [closeEnd],
};

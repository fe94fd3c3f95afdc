import type { Family } from '../pass.ts';
import { jumpsToEnd } from './method-end.ts';
import { raiseStateMachine } from './raise-machine.ts';
import { spilledConditional, spilledLogic, spilledOperand } from './spills.ts';

export const stateMachines: Family = {
  onImported: [raiseStateMachine],
  statementRules: [spilledOperand, spilledLogic, spilledConditional],
  afterRules: [jumpsToEnd],
};

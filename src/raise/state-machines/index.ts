import type { Family } from '../pass.ts';
import { AWAIT, spilledOperand, spilledReceiver, spilledReference } from '../spills/around-await.ts';
import { spilledConditional, spilledLogic } from '../spills/choices.ts';
import { findSavedOperands } from '../spills/saved-operands.ts';
import { closeEnd } from './method-end.ts';
import { raiseStateMachine } from './raise-machine.ts';
import { raiseRuntimeAsync } from './runtime-async.ts';
import { restoreScopes } from './scopes.ts';

export const stateMachines: Family = {
  onImported: [raiseStateMachine, raiseRuntimeAsync],
  beforeFolding: [findSavedOperands],
  statementRules: [
    spilledOperand,
    spilledReference,
    spilledReceiver,
    spilledLogic(AWAIT),
    spilledConditional(AWAIT, { 'switch expression': '`c ? await a : b` is lowered to statements, and would pass for a switch on `c`.' }),
  ],
  afterRules: [closeEnd],
  afterTidying: [restoreScopes],
};

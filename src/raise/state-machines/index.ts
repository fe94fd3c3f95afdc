import type { Family } from '../pass.ts';

export const stateMachines: Family = {};

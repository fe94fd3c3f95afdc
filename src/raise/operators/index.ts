import type { Family } from '../pass.ts';

export const operators: Family = {};

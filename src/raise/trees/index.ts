import type { Family } from '../pass.ts';

export const trees: Family = {};

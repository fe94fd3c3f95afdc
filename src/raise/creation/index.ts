import type { Family } from '../pass.ts';

export const creation: Family = {};

import type { Family } from '../pass.ts';

export const closures: Family = {};

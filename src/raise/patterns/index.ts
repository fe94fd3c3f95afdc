import type { Family } from '../pass.ts';

export const patterns: Family = {};

import type { Family } from '../pass.ts';

export const statements: Family = {};

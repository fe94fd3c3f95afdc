import type { Emitters } from '../expr.ts';

export const statementEmitters: Emitters = {};

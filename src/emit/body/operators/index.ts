import type { Emitters } from '../expr.ts';

export const operatorEmitters: Emitters = {};

import type { Emitters } from '../expr.ts';

export const patternEmitters: Emitters = {};

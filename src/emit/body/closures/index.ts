import type { Emitters } from '../expr.ts';

export const closureEmitters: Emitters = {};

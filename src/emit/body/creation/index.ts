import type { Emitters } from '../expr.ts';

export const creationEmitters: Emitters = {};

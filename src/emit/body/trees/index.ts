import type { Emitters } from '../expr.ts';

export const treeEmitters: Emitters = {};

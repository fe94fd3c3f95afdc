import type { Emitters } from '../expr.ts';

export const stateMachineEmitters: Emitters = {};

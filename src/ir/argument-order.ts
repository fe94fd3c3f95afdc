// The order in which the arguments of `base(…)` or `this(…)` are written. Any other call has it in an `Op.Reordered`.

import type { Node } from './node.ts';

/** Such a call stays a plain Call, for the declarations to find. */
export const initializerOrders = new WeakMap<Node, number[]>();

/** For a constructor initializer whose arguments are out of order, the parameter that each one goes to. */
export function initializerOrder(call: Node): number[] | null {
  return initializerOrders.get(call) ?? null;
}

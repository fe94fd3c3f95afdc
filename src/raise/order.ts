// Where the order of two rules, or of two passes in one stage, matters, the earlier one says so in `precedes`.
// Any other order gives the same text, which `test/ir/order.test.ts` checks by shuffling.

import type { Context, Ordered } from '../ir/context.ts';

/** The steps as they are listed, or as a test arranges them. Throws if they do not keep the order that they declare. */
export function inOrder<S extends Ordered>(listed: readonly S[], { arrangeSteps }: Pick<Context, 'arrangeSteps'>): readonly S[] {
  const steps = arrangeSteps?.(listed) ?? listed;
  const later = new Set<string>();
  for (let i = steps.length - 1; i >= 0; i--) {
    const { name, precedes } = steps[i];
    if (later.has(name)) throw new Error(`two steps are named '${name}'`);
    for (const other in precedes) if (!later.has(other)) throw new Error(`'${name}' must precede '${other}', which is not listed after it`);
    later.add(name);
  }
  return steps;
}

// `--simplify` on flat code, before any construct is matched, so that the rules see what the compiler wrote before it was obfuscated.

import { type Body, Feature } from '../../ir/body.ts';
import type { Context } from '../../ir/context.ts';
import { threadJumps, tidyJumps } from '../flow/jumps.ts';
import { orderBlocks } from '../flow/order/index.ts';
import { Change, foldConstants } from './constants.ts';
import { Forwarders } from './forwarders.ts';
import { removeStackCopies } from './stack-copies.ts';

/** Undoing one dispatcher may show another that it had cut up. */
const MAX_ROUNDS = 6;

const forwarders = new WeakMap<Context, Forwarders>();

/** Returns whether anything has changed. */
export function simplify(body: Body, context: Context): boolean {
  const hasChanged = simplifyFlow(body, context);
  const known = forwarders.get(context) ?? new Forwarders(context, (forwarder) => simplifyFlow(forwarder, context));
  forwarders.set(context, known);
  return known.inlineIn(body) || hasChanged;
}

function simplifyFlow(body: Body, context: Context): boolean {
  let most = Change.None;
  for (let round = 0; round < MAX_ROUNDS; round++) {
    threadJumps(body);
    const change = foldConstants(body);
    most = Math.max(most, change);
    if (change !== Change.Undispatched) break;
  }
  const hasMoved = body.has(Feature.Branch) && orderBlocks(body, context, most === Change.Undispatched);
  if (hasMoved) removeStackCopies(body);
  else if (most !== Change.None) tidyJumps(body);
  return hasMoved || most !== Change.None;
}

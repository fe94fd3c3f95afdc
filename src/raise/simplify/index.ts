// `--simplify` on flat code, before any construct is matched, so that the rules see what the compiler wrote before it was obfuscated.

import { type Body, Feature } from '../../ir/body.ts';
import type { Context } from '../../ir/context.ts';
import { importBody } from '../../ir/import/index.ts';
import { tidyJumps } from '../flow/jumps.ts';
import { orderBlocks } from '../flow/order/index.ts';
import { Change, foldConstants } from './constants.ts';
import { Forwarders } from './forwarders.ts';
import { removeStackCopies } from './stack-copies.ts';

/** Undoing one dispatcher may show another that it had cut up. */
const MAX_ROUNDS = 6;

const forwarders = new WeakMap<Context, Forwarders>();

export function simplify(body: Body, context: Context): void {
  simplifyFlow(body, context);
  const known = forwarders.get(context) ?? new Forwarders(context, (method) => simplifyFlow(importBody(method), context));
  forwarders.set(context, known);
  known.inlineIn(body);
}

function simplifyFlow(body: Body, context: Context): Body {
  let isScattered = false;
  for (let round = 0; round < MAX_ROUNDS; round++) {
    if (body.has(Feature.Branch)) tidyJumps(body);
    const change = foldConstants(body);
    if (change !== Change.Undispatched) break;
    isScattered = true;
  }
  if (body.has(Feature.Branch) && orderBlocks(body, context, isScattered)) removeStackCopies(body);
  return body;
}

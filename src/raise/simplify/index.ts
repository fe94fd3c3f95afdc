// `--simplify` on flat code, before any construct is matched, so that the rules see what the compiler wrote before it was obfuscated.

import { type Body, Feature } from '../../ir/body.ts';
import type { Context } from '../../ir/context.ts';
import { importBody } from '../../ir/import/index.ts';
import { type Node, Op } from '../../ir/node.ts';
import type { Method } from '../../symbols/members.ts';
import { threadJumps, tidyJumps } from '../flow/jumps.ts';
import { orderBlocks } from '../flow/order/index.ts';
import { Change, foldConstants } from './constants.ts';
import { folded, type Values } from './evaluate.ts';
import { Forwarders } from './forwarders.ts';
import { removeStackCopies } from './stack-copies.ts';

/** Undoing one dispatcher may show another that it had cut up. */
const MAX_ROUNDS = 6;

const NO_VALUES: Values = new Map();
const forwarders = new WeakMap<Context, Forwarders>();

export function importSimplified(method: Method, context: Context): Body {
  const body = importFolded(method, context);
  const known = forwarders.get(context) ?? new Forwarders(context, (forwarder) => importFolded(forwarder, context));
  forwarders.set(context, known);
  known.inlineIn(body);
  return body;
}

function importFolded(method: Method, context: Context): Body {
  // Arithmetic on literals is folded while it is imported, so that what uses the result is typed as it is for a literal.
  const body = importBody(method, (node) => (node.kids.every(isLiteral) && folded(node, NO_VALUES, context.system)) || node);
  let most = Change.None;
  for (let round = 0; round < MAX_ROUNDS; round++) {
    threadJumps(body);
    const change = foldConstants(body);
    most = Math.max(most, change);
    if (change !== Change.Undispatched) break;
  }
  if (body.has(Feature.Branch) && orderBlocks(body, context, most === Change.Undispatched)) removeStackCopies(body);
  else if (most !== Change.None) tidyJumps(body);
  return body;
}

function isLiteral({ op }: Node): boolean {
  return op === Op.Const || op === Op.SizeOf;
}

// `--simplify` on flat code, before any construct is matched, so that the rules see what the compiler wrote before it was obfuscated.

import { type Body, Feature } from '../../ir/body.ts';
import type { Context } from '../../ir/context.ts';
import { importBody } from '../../ir/import/index.ts';
import { Op } from '../../ir/node.ts';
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

export interface Simplified {
  readonly body: Body;
  readonly hasChanged: boolean;
}

export function importSimplified(method: Method, context: Context): Simplified {
  const { body, hasChanged } = importFolded(method, context);
  const known = forwarders.get(context) ?? new Forwarders(context, (forwarder) => importFolded(forwarder, context).body);
  forwarders.set(context, known);
  return { body, hasChanged: known.inlineIn(body) || hasChanged };
}

/** Arithmetic on literals is folded while it is imported, so that what uses the result is typed as it is for a literal. */
function importFolded(method: Method, context: Context): Simplified {
  let hasFolded = false;
  const body = importBody(method, (node) => {
    const literal = node.kids.every(({ op }) => op === Op.Const || op === Op.SizeOf) ? folded(node, NO_VALUES, context.system) : null;
    hasFolded ||= literal !== null;
    return literal ?? node;
  });
  return { body, hasChanged: simplifyFlow(body, context) || hasFolded };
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

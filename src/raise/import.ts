import { type Body, Feature } from '../ir/body.ts';
import type { Context } from '../ir/context.ts';
import { importBody } from '../ir/import/index.ts';
import type { Method } from '../symbols/members.ts';
import { orderBlocks } from './flow/order/index.ts';
import { looksFlattened } from './simplify/flattened.ts';
import { importSimplified } from './simplify/index.ts';

/** A method's flat code, as the passes get it. That is in the IL's own order unless the same IL is not asked for. */
export function importFlat(method: Method, context: Context): Body {
  if (context.settings.simplifies) return importSimplified(method, context);
  const body = importBody(method);
  if (!body.has(Feature.Branch)) return body;
  context.hasSeenDispatcher ||= looksFlattened(body);
  if (context.ordersBlocks) orderBlocks(body, context);
  return body;
}

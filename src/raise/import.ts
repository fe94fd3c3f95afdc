import { type Body, Feature } from '../ir/body.ts';
import type { Context } from '../ir/context.ts';
import { importBody } from '../ir/import/index.ts';
import type { Method } from '../symbols/members.ts';
import { orderBlocks } from './flow/order/index.ts';

/** A method's flat code, as the passes get it. That is in the IL's own order unless the same IL is not asked for. */
export function importFlat(method: Method, context: Context): Body {
  const body = importBody(method);
  if (context.ordersBlocks && body.has(Feature.Branch)) orderBlocks(body, context);
  return body;
}

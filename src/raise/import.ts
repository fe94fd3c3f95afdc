import type { Body } from '../ir/body.ts';
import type { Context } from '../ir/context.ts';
import { importBody } from '../ir/import/index.ts';
import type { Method } from '../symbols/members.ts';
import { looksFlattened } from './simplify/flattened.ts';
import { importSimplified } from './simplify/index.ts';

/** A method's flat code, as the passes get it. */
export function importFlat(method: Method, context: Context): Body {
  if (context.settings.simplifies) return importSimplified(method, context);
  const body = importBody(method);
  context.observer?.imported?.(body);
  context.hasSeenDispatcher ||= looksFlattened(body);
  return body;
}

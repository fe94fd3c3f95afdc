// Runs the verifier of `ir/verify/` after every pass.

import type { Body } from '../ir/body.ts';
import type { Context } from '../ir/context.ts';
import { verifyBody } from '../ir/verify/index.ts';
import { declareVariables } from './variables/declare.ts';

export interface Breach {
  /** The first pass after which the fault was there. */
  readonly pass: string;
  /** As `Type::Method`. */
  readonly method: string;
  readonly fault: string;
}

export function describeBreach({ method, pass, fault }: Breach): string {
  return `${method} after ${pass}: ${fault}`;
}

/** From now on, what a pass breaks is added to the list that this returns. Only the first pass to break a body is blamed. */
export function verifyPasses(context: Context): Breach[] {
  const breaches: Breach[] = [];
  const broken = new WeakSet<Body>();
  context.afterPass = (pass, body) => {
    if (broken.has(body.outermost)) return;
    const { declaring, name } = body.method;
    for (const fault of verifyBody(body, pass === declareVariables.name)) {
      broken.add(body.outermost);
      breaches.push({ pass, method: `${declaring.fullName}::${name}`, fault });
    }
  };
  return breaches;
}

// Checks what must hold of a body after every pass. The tests and `npm run verify-ir` use it, and the product does not.

import type { Body, Local } from '../body.ts';
import { NO_KIDS, NOP, type Node, Op } from '../node.ts';
import { checkCounts } from './counts.ts';
import { checkLabels } from './labels.ts';
import { checkDeclarations, checkOwners, variablesOf } from './scopes.ts';
import { shapeFault } from './shapes.ts';

/** Passes change nodes and their lists of kids in place, so no two parents may share either. */
function checkTree(root: Node, report: (fault: string) => void): void {
  if (NO_KIDS.length > 0 || NOP.op !== Op.Nop) report('NO_KIDS or NOP was changed');
  const seen = new Set<Node | Node[]>();
  const pending = [root];
  for (let node = pending.pop(); node !== undefined; node = pending.pop()) {
    if (node === NOP) continue;
    if (seen.has(node) || seen.has(node.kids)) {
      report(`${Op[node.op]} ${seen.has(node) ? 'is in the tree twice' : 'shares its list of kids'}`);
      continue;
    }
    seen.add(node);
    if (node.kids !== NO_KIDS) seen.add(node.kids);
    const fault = shapeFault(node);
    if (fault !== null) report(fault);
    for (const kid of node.kids) pending.push(kid);
  }
}

/** What is wrong with a body and the functions in it. It is finished once its variables are declared. */
export function verifyBody(body: Body, isFinished: boolean): string[] {
  const faults = new Set<string>();
  const report = (fault: string): void => void faults.add(fault);
  checkTree(body.root, report);
  // The other checks rely on the shapes, and would go round a cycle for ever.
  if (faults.size > 0) return [...faults];
  const outer = new Set<Local>();
  for (let around = body.parent; around !== null; around = around.parent) for (const local of variablesOf(around)) outer.add(local);
  checkLabels(body, body.root, report);
  checkOwners(body, outer, report);
  checkCounts(body.root, outer, report);
  if (isFinished) checkDeclarations(body.root, report);
  return [...faults];
}

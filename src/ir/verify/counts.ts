// Counts each use again, in the plainest way and apart from `../counts.ts`, and compares.

import { type Label, type Local, LocalKind } from '../body.ts';
import { labelName, variableName } from '../dump.ts';
import { type Node, Op } from '../node.ts';
import { factByOp, Naming } from '../op-facts.ts';
import { Assign, Foreach } from '../parts.ts';
import { targetsOf } from './labels.ts';

type Access = 'loads' | 'stores' | 'addresses';

const NAMING = factByOp(({ naming }) => naming);
const LOAD: readonly Access[] = ['loads'];
const STORE: readonly Access[] = ['stores'];
const ADDRESS: readonly Access[] = ['addresses'];
const UPDATE = [...LOAD, ...STORE];
const ACCESSES = [...UPDATE, ...ADDRESS];

/** What a node does with a variable that is this kid of it. */
function accessesBy({ op }: Node, index: number): readonly Access[] {
  switch (NAMING[op]) {
    case Naming.Address:
      return ADDRESS;
    case Naming.Store:
      return index === Assign.Place ? STORE : LOAD;
    case Naming.Update:
      return index === Assign.Place ? UPDATE : LOAD;
    case Naming.Iteration:
      return index === Foreach.Variable ? STORE : LOAD;
    case Naming.Designation:
      return STORE;
    default:
      return LOAD;
  }
}

/** Reports each count that is lower than the truth. The variables of enclosing bodies, `outer`, are counted once those hold this one. */
export function checkCounts(root: Node, outer: ReadonlySet<Local>, report: (fault: string) => void): void {
  const variables = new Map<Local, Record<Access, number>>();
  const jumps = new Map<Label, number>();
  const visit = (node: Node, accesses: readonly Access[]): void => {
    if (node.op === Op.Local) {
      const counts = variables.get(node.operand) ?? { loads: 0, stores: 0, addresses: 0 };
      variables.set(node.operand, counts);
      for (const access of accesses) counts[access]++;
    }
    for (const label of targetsOf(node)) jumps.set(label, (jumps.get(label) ?? 0) + 1);
    const isTupleOfPlaces = node.op === Op.Tuple && accesses === STORE;
    for (let i = 0; i < node.kids.length; i++) visit(node.kids[i], isTupleOfPlaces ? STORE : accessesBy(node, i));
  };
  visit(root, []);

  for (const [local, counts] of variables) {
    if (outer.has(local) || local.kind === LocalKind.Placeholder) continue;
    for (const access of ACCESSES)
      if (local[access] < counts[access]) report(`${variableName(local)} counts ${local[access]} ${access}, and has ${counts[access]}`);
  }
  for (const [label, count] of jumps) if (label.uses < count) report(`${labelName(label)} counts ${label.uses} jumps, and has ${count}`);
}

// Finds slots that must be the author's variables. `F().M()` and `var x = F(); x.M()` give the same instructions, but not the same
// slots: the compiler reuses one slot for its temporaries of a type, and gives each variable its own. So if several slots of one type
// look like temporaries and are never in use together, at most one of them is the compiler's.

import { type Body, Feature, Inlining, type Local } from '../../ir/body.ts';
import { storedLocal } from '../../ir/match.ts';
import { type Node, Op } from '../../ir/node.ts';
import { Assign } from '../../ir/parts.ts';
import { blocksIn, holdsBlocks, walk } from '../../ir/walk.ts';
import { Known } from '../../symbols/known.ts';
import type { Type } from '../../symbols/type.ts';
import type { Pass } from '../pass.ts';

export const classifySlots: Pass = {
  name: 'classify slots',
  needs: Feature.Locals,
  isFor: (context) => !context.compiler.givesTemporariesOwnSlots,
  run: classify,
};

interface Lifetime {
  readonly local: Local;
  readonly start: number;
  end: number;
  /** How strongly it seems to be stored in the middle of an expression: 2 if a value waits on the stack, 1 after a branch, otherwise 0. */
  readonly evidence: number;
}

function looksTemporary(local: Local): boolean {
  if (local.inlining !== Inlining.ByRule || local.stores > 1 || local.isCaptured || local.uses === 0) return false;
  return local.loads === 0
    ? local.addresses === 1 || local.whole.parts > 1
    : local.uses === 1 && local.type.isValueType && local.type.code === Known.None;
}

/** A struct that is stored on several paths and then has its address taken. */
function looksLikeVariable(local: Local): boolean {
  return (
    local.inlining === Inlining.ByRule &&
    local.stores > 1 &&
    local.addresses > 0 &&
    local.type.isValueType &&
    local.type.known !== Known.Nullable &&
    local.type.code === Known.None
  );
}

function classify(body: Body): void {
  if (body.locals.length < 2) return;
  for (const local of body.locals) if (local.whole.parts > 1 && looksLikeVariable(local)) local.whole.isAuthors = true;
  const candidates: Local[] = [];
  for (const local of body.locals) {
    if (local.whole.isAuthors) local.isAuthors = true;
    else if (looksTemporary(local)) candidates.push(local);
  }
  if (candidates.length < 2) return;
  const byType = new Map<Type, Local[]>();
  let hasRivals = false;
  for (const local of candidates) {
    const rivals = byType.get(local.type);
    hasRivals ||= rivals !== undefined && rivals[0].whole !== local.whole;
    if (!rivals?.push(local)) byType.set(local.type, [local]);
  }
  if (!hasRivals) return;
  const lifetimes = measure(body);
  for (const locals of byType.values()) markVariables(locals.flatMap((local) => lifetimes.get(local) ?? []));
}

function measure(body: Body): Map<Local, Lifetime> {
  const lifetimes = new Map<Local, Lifetime>();
  for (const { kids } of blocksIn(body.root)) {
    let pending = 0;
    for (let i = 0; i < kids.length; i++) {
      const statement = kids[i];
      if (holdsBlocks(statement)) continue;
      const stored = storedLocal(statement);
      const evidence = pending > 0 ? 2 : i > 0 && kids[i - 1].op === Op.Branch ? 1 : 0;
      walk(statement, (node) => {
        if (node.op !== Op.Local) return;
        const local = node.operand;
        if (local.inlining === Inlining.Free && local.uses === 1) pending += local === stored ? 1 : -1;
        const lifetime = lifetimes.get(local);
        if (lifetime) lifetime.end = Math.max(lifetime.end, statement.offset);
        else if (looksTemporary(local) && startsLikeTemporary(statement, local))
          lifetimes.set(local, { local, start: statement.offset, end: statement.offset, evidence });
        // An address that waits on the stack keeps its slot in use.
        if (lifetime && stored?.inlining === Inlining.Free && local !== stored) lifetimes.set(stored, lifetime);
      });
      if (pending < 0) pending = 0;
    }
  }
  return lifetimes;
}

function startsLikeTemporary(statement: Node, local: Local): boolean {
  return local.loads === 0 || (storedLocal(statement) === local && statement.kids[Assign.Value].op === Op.Default);
}

function markVariables(lifetimes: Lifetime[]): void {
  lifetimes.sort((a, b) => a.start - b.start);
  const isShared = ({ local }: Lifetime, i: number): boolean =>
    local.whole.parts > 1 ||
    (i > 0 && lifetimes[i - 1].end >= lifetimes[i].start) ||
    (i + 1 < lifetimes.length && lifetimes[i].end >= lifetimes[i + 1].start);
  const alone = lifetimes.filter((lifetime, i) => !isShared(lifetime, i));
  alone.sort((a, b) => a.evidence - b.evidence || a.local.index - b.local.index);
  if (alone.length === lifetimes.length) alone.pop();
  for (const { local, evidence } of alone) local.isAuthors = evidence < 2;
}

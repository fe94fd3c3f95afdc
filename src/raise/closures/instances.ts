// A captured variable must be instantiated exactly as often as its closure was allocated, whatever constructs were made around it.
// C# instantiates it each time that its scope is entered, so that holds if:
//
// 1. in flat code, every way to a use of the closure leads through its allocation, and
// 2. in the finished code, the same loops go round the allocation and round the start of the variable's scope.
//
// Where either fails, the method's closures stay lowered.

import { type Body, Feature, type Label, type Local } from '../../ir/body.ts';
import { type Closure, closureOfVariable, NotUnderstood, routineNamedBy, routineOf } from '../../ir/closures.ts';
import { isLoop } from '../../ir/match.ts';
import { type Node, Op } from '../../ir/node.ts';
import { contains, forEachJump, holdsBlocks, mayJump } from '../../ir/walk.ts';

/** The finished code would share a captured variable that the IL does not, or the reverse. */
export class WrongInstances extends Error {
  constructor() {
    super('a captured variable cannot be declared where its closure is made');
  }
}

interface Stretch {
  readonly start: number;
  end: number;
}

/** The nodes of one function, numbered in the order of its text. */
class Layout {
  readonly positions = new Map<Node | Label, number>();
  /** From the first to the last place that names a variable of each closure, or a function that needs it. */
  readonly uses = new Map<Closure, Stretch>();
  /**
   * The stretch that each loop or backward jump repeats. A loop's key is its block, which stays the same when a `while` becomes a
   * `for`.
   */
  private readonly cycles = new Map<Node, Stretch>();
  private count = 0;

  constructor(root: Node) {
    this.visit(root);
  }

  cyclesAround(position: number): Node[] {
    const around: Node[] = [];
    for (const [cycle, { start, end }] of this.cycles) if (start <= position && position <= end) around.push(cycle);
    return around;
  }

  private visit(node: Node): void {
    const { op, kids } = node;
    const position = this.count++;
    this.positions.set(op === Op.Label ? node.operand : node, position);
    if (op === Op.Local) this.noteUse(closureOfVariable.get(node.operand), position);
    else {
      const named = routineNamedBy(node);
      if (named !== null) for (const closure of named.needed) this.noteUse(closure, position);
    }
    if (op === Op.Lambda || op === Op.LocalFunction) return;
    const target = op === Op.Goto || op === Op.GotoCase ? this.positions.get(node.operand as Node | Label) : undefined;
    if (target !== undefined) this.cycles.set(node, { start: target, end: position });
    // The initializers of a `for` and the collection of a `foreach` run once.
    const firstRepeated = op === Op.For || op === Op.Foreach ? 1 : 0;
    let start = position;
    for (let i = 0; i < kids.length; i++) {
      if (i === firstRepeated) start = this.count;
      this.visit(kids[i]);
    }
    if (isLoop(node)) this.cycles.set(kids[op === Op.DoWhile ? 0 : firstRepeated + 1], { start, end: this.count - 1 });
  }

  private noteUse(closure: Closure | undefined, position: number): void {
    if (closure === undefined) return;
    const known = this.uses.get(closure);
    if (known) known.end = position;
    else this.uses.set(closure, { start: position, end: position });
  }
}

/** The closures that a function allocates. A struct closure is never allocated, and nothing can keep it. */
function allocatedBy(body: Body): Closure[] {
  return routineOf(body)?.owned.filter(({ offset }) => offset >= 0) ?? [];
}

/** Only in a function with a loop can the second condition fail. */
function allocatedAmongLoops(body: Body): Closure[] {
  return body.has(Feature.BackwardBranch) ? allocatedBy(body) : [];
}

/** Whether `checkInstances` has anything to check in a raised body or in its nested functions. */
export function mayGetWrongInstances(body: Body): boolean {
  if (!body.has(Feature.Closures)) return false;
  const isInDoubt = (one: Body): boolean => allocatedAmongLoops(one).length > 0;
  return (
    isInDoubt(body) || contains(body.root, (node) => (node.op === Op.Lambda || node.op === Op.LocalFunction) && isInDoubt(node.operand))
  );
}

/** Checks the first condition, on flat code that still has a marker for each allocation. */
export function checkAllocationsComeFirst(body: Body): void {
  const closures = allocatedBy(body);
  if (closures.length === 0) return;
  const { positions, uses } = new Layout(body.root);
  const jumps = jumpsIn(body.root, positions, []).sort((a, b) => a.to - b.to);
  for (const closure of closures) {
    const used = uses.get(closure);
    const made = closure.marker && positions.get(closure.marker);
    if (!used || made == null) continue;
    // A captured parameter exists once for each call, so its closure cannot be allocated in a loop.
    if (used.start < made || (closure.isOutermost && jumps.some(({ from, to }) => to < made && made < from))) throw new NotUnderstood();
    // Later code that jumps back among the uses must itself be reached only through the allocation.
    let { end } = used;
    for (const { from, to } of jumps) {
      if (to > end) break;
      if (to < made) continue;
      if (from < made) throw new NotUnderstood();
      end = Math.max(end, from);
    }
  }
}

interface Jump {
  readonly from: number;
  readonly to: number;
}

function jumpsIn(node: Node, positions: Layout['positions'], jumps: Jump[]): Jump[] {
  // Jumps in a filter are ignored. One skips the filter's closure only when the filter is about to fail.
  for (const kid of node.op === Op.Catch ? [node.lastKid] : node.kids) {
    if (holdsBlocks(kid)) jumpsIn(kid, positions, jumps);
    else if (mayJump(kid)) forEachJump(kid, (label) => void jumps.push({ from: positions.get(kid) ?? 0, to: positions.get(label) ?? 0 }));
  }
  return jumps;
}

/**
 * Notes which loops of the structured code contain each allocation. If its marker was dropped, the first use stands for it, since no
 * loop starts between the two.
 */
export function noteRepeats(body: Body): void {
  const closures = allocatedAmongLoops(body);
  if (closures.length === 0) return;
  const layout = new Layout(body.root);
  for (const closure of closures) {
    if (closure.isOutermost) continue;
    const position = closure.marker ? layout.positions.get(closure.marker) : layout.uses.get(closure)?.start;
    if (position !== undefined) closure.repeatedBy = layout.cyclesAround(position);
    else if (layout.uses.has(closure)) throw new WrongInstances();
  }
}

/** Checks the second condition. `scopeStartOf` gives the block that declares a variable, or its mention in a statement's header. */
export function checkInstances(body: Body, scopeStartOf: (local: Local) => Node | undefined): void {
  const closures = allocatedAmongLoops(body);
  if (closures.length === 0) return;
  const layout = new Layout(body.root);
  for (const { variables, repeatedBy } of closures) {
    for (const local of variables.values()) {
      const start = scopeStartOf(local);
      const position = start && layout.positions.get(start);
      if (position === undefined) continue;
      const around = layout.cyclesAround(position);
      if (around.length !== repeatedBy.length || around.some((cycle) => !repeatedBy.includes(cycle))) throw new WrongInstances();
    }
  }
}

/** Whether the variable's closure is allocated in each iteration of the loop. This is only known once `noteRepeats` has run. */
export function isMadeEachTurn(local: Local, loopBlock: Node): boolean {
  return closureOfVariable.get(local)?.repeatedBy.includes(loopBlock) === true;
}

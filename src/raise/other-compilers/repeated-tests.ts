// F# compiles `match` to a tree, and repeats the tests of the later rules in each branch where an earlier rule fails.
// Equal code with equal successors is kept once, which leaves conditions that `&&` can join.
//
//   if (a) { if (b) goto A; if (c) goto C; goto D; } if (c) goto C; goto D;    =>    if (a) { if (b) goto A; } if (c) goto C; goto D;

import { Operator } from '../../csharp/operators.ts';
import { type Body, Feature, Inlining, type Label, type Local } from '../../ir/body.ts';
import { clone, jumpTo, labelAt, negate } from '../../ir/build.ts';
import { addJump, release } from '../../ir/counts.ts';
import { isPure } from '../../ir/evaluation-order.ts';
import { endsFlatFlow } from '../../ir/match.ts';
import { Flag, type Node, Op } from '../../ir/node.ts';
import { Branch } from '../../ir/parts.ts';
import { flatBlocks, forEachLocal } from '../../ir/walk.ts';
import { tidyJumps } from '../flow/jumps.ts';
import type { Pass } from '../pass.ts';

export const repeatedTests: Pass = {
  name: 'repeated tests',
  precedes: {
    'match layout': 'Which rule follows a test depends on which tests are left.',
  },
  needs: Feature.Branch,
  isFor: (context) => context.compiler.matchesByTree,
  run(body) {
    let hasChanged = false;
    for (const block of flatBlocks(body)) hasChanged = keepOnce(block, body) || hasChanged;
    if (hasChanged) tidyJumps(body);
  },
};

/** Statements that are entered only at the first, and jump only at the last. */
class Run {
  readonly labels: Label[] = [];
  statements: Node[] = [];
  /** The last run in the block that does the same from here on. */
  model: Run = this;
}

function runsOf(statements: readonly Node[]): Run[] {
  const runs = [new Run()];
  for (const node of statements) {
    const last = runs[runs.length - 1].statements.at(-1);
    if (last !== undefined && (node.op === Op.Label || last.op >= Op.Block)) runs.push(new Run());
    if (node.op === Op.Label) runs[runs.length - 1].labels.push(node.operand);
    else runs[runs.length - 1].statements.push(node);
  }
  return runs;
}

const NEGATIVE = [Operator.NotEqual, Operator.GreaterOrEqual, Operator.LessOrEqual];

/** Writes runs as texts that are equal only if the runs do the same. */
class Speller {
  private readonly numbers = new Map<unknown, number>();
  private readonly byLabel = new Map<Label, Run>();

  constructor(runs: readonly Run[]) {
    for (const run of runs) for (const label of run.labels) this.byLabel.set(label, run);
  }

  /** Where a jump leads. A label of another block stands for itself. */
  destination(label: Label): Run | Label {
    return this.byLabel.get(label)?.model ?? label;
  }

  spell({ statements }: Run, next: Run | undefined): string {
    const last = statements[statements.length - 1];
    const isJump = last.op === Op.Goto && !last.has(Flag.Leave);
    const onward = isJump ? this.destination(last.operand) : endsFlatFlow(last) ? null : next?.model;
    const own = ownValues(statements);
    const before = (isJump || last.op === Op.Branch ? statements.slice(0, -1) : statements).map((node) => this.text(node, own)).join(';');
    if (last.op !== Op.Branch) return `${before}>${this.number(onward)}`;
    // A test is written in one sense, whichever of its successors comes next.
    const [condition] = last.kids;
    const [taken, passed] = [this.number(this.destination(last.operand)), this.number(onward)];
    return condition.op === Op.Not || (condition.op === Op.Compare && NEGATIVE.includes(condition.operand))
      ? `${before}?${this.text(negate(clone(condition)), own)}>${passed}:${taken}`
      : `${before}?${this.text(condition, own)}>${taken}:${passed}`;
  }

  private number(thing: unknown): number {
    const number = this.numbers.get(thing) ?? this.numbers.size;
    this.numbers.set(thing, number);
    return number;
  }

  private text(node: Node, own: readonly Local[]): string {
    // A `try` has labels of its own, and equals nothing else.
    if (node.op === Op.Try) return `${this.number(node)}`;
    const kids = node.kids.map((kid) => this.text(kid, own));
    return `${node.op} ${this.number(node.type)} ${this.number(node.constrained)} ${node.flags} ${this.operand(node, own)}(${kids})`;
  }

  private operand(node: Node, own: readonly Local[]): string {
    if (node.op === Op.Local && own.includes(node.operand)) return `own${own.indexOf(node.operand)}`;
    if (node.op === Op.Goto) return `${this.number(this.destination(node.operand))}`;
    if (node.op === Op.JumpTable) return `${node.operand.map((label) => this.number(this.destination(label)))}`;
    // A map takes the two zeros for one, and so all NaNs.
    return Object.is(node.operand, -0) ? '-0' : `${this.number(Number.isNaN(node.operand) ? node : node.operand)}`;
  }
}

/** The stack values that no other run names. */
function ownValues(statements: readonly Node[]): Local[] {
  const counts = new Map<Local, number>();
  for (const node of statements) {
    forEachLocal(node, ({ operand: local }) => {
      if (local.inlining === Inlining.Free) counts.set(local, (counts.get(local) ?? 0) + 1);
    });
  }
  return [...counts].filter(([local, count]) => count === local.stores + local.uses).map(([local]) => local);
}

const MAX_RUN_LENGTH = 100;

function keepOnce(block: Node, body: Body): boolean {
  if (block.kids.filter(({ op }) => op === Op.Branch || op === Op.JumpTable).length < 2) return false;
  const runs = runsOf(block.kids);
  const speller = new Speller(runs);
  const models = new Map<string, Run>();
  let hasChanged = false;
  // Most jumps lead forwards, so the successors of a run are settled before it.
  for (let i = runs.length - 1; i >= 0; i--) {
    const run = runs[i];
    const next = runs[i + 1];
    const last = run.statements.at(-1);
    if (last === undefined || run.statements.length > MAX_RUN_LENGTH) continue;
    if (last.op === Op.Branch && speller.destination(last.operand) === next?.model && isPure(last.kids[Branch.Condition])) {
      release(last);
      run.statements.pop();
      hasChanged = true;
    }
    if (run.statements.length === 0) {
      run.model = next.model;
      continue;
    }
    const text = speller.spell(run, next);
    const onward = run.statements.length === 1 && last.op === Op.Goto && !last.has(Flag.Leave) ? speller.destination(last.operand) : null;
    run.model = onward instanceof Run ? onward : (models.get(text) ?? run);
    if (run.model === run) models.set(text, run);
    // What only ends a rule reads better where it is than behind a jump.
    else if (run.statements.at(-1) === last && (last.op === Op.Branch || last.op === Op.JumpTable)) {
      redirect(run, body);
      hasChanged = true;
    }
  }
  if (hasChanged) block.kids = runs.flatMap(({ labels, statements }) => [...labels.map(labelAt), ...statements]);
  return hasChanged;
}

function redirect(run: Run, body: Body): void {
  const { model, statements } = run;
  if (model.labels.length === 0) model.labels.push(body.addLabel(model.statements[0].offset));
  addJump(model.labels[0]);
  run.statements = [jumpTo(model.labels[0]).at(statements[0])];
  for (const node of statements) release(node);
}

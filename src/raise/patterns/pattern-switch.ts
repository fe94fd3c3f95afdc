// A switch statement with patterns: all its tests, a jump to the default, and then the sections.
//
//   a = x as A; if (a != null) goto First; if (x is B) goto Second; goto Default;    =>    switch (x) { case A a: … case B: … default: … }

import { type Body, Feature, type Label, type Local } from '../../ir/body.ts';
import { heldAs, statement } from '../../ir/build.ts';
import type { Context } from '../../ir/context.ts';
import { retain, setCounts } from '../../ir/counts.ts';
import { labelOf } from '../../ir/expect.ts';
import { endsFlatFlow, isBareReturn, isDefaultCase, isSharedLabel, storedLocal } from '../../ir/match.ts';
import { Flag, NOP, type Node, Op } from '../../ir/node.ts';
import { Assign } from '../../ir/parts.ts';
import { caseOf, isDiscard, isKind, PatternKind } from '../../ir/patterns.ts';
import { flatBlocks, forEachJump, mentions } from '../../ir/walk.ts';
import type { Pass } from '../pass.ts';
import { type Arm, type Decision, Test } from './decisions.ts';
import { FlatCode } from './flat-code.ts';
import { Graph } from './graph-reader.ts';
import { inferPatterns, isTooLarge, mayBeSplit, versionOf } from './infer.ts';
import { canReorder, inputTemporaries, isInputCopy, isTestedInPlace } from './inputs.ts';
import { Inputs, isDeconstructCall } from './subject-reader.ts';

export const patternSwitches: Pass = {
  name: 'pattern switches',
  needs: Feature.Branch,
  construct: 'patterns',
  run(body, context) {
    for (const block of flatBlocks(body)) {
      for (let position = 0; position >= 0; ) position = raiseNext(block, position, body, context);
    }
  },
};

/** Raises the first switch from `start` on, and returns the position after its start; -1 if there is none. */
function raiseNext(block: Node, start: number, body: Body, context: Context): number {
  const { kids } = block;
  const code = new FlatCode(body, kids);
  for (let position = start; position < kids.length; ) {
    const stop = nextStop(kids, position);
    const endsTests = isStop(code, stop);
    for (; position <= stop; position++) {
      const node = code.at(position);
      const { op } = node;
      const mayBeSwitch =
        op === Op.Goto
          ? code.startsWithGuard(position)
          : (endsTests && mayStart(node) && mayBeGraph(code, position, stop)) || (op === Op.Branch && code.crossesNext(position));
      if (!mayBeSwitch || !raiseAt(code, position, context)) continue;
      block.kids = code.edited();
      return position + 1;
    }
  }
  return -1;
}

function mayStart(node: Node): boolean {
  const { op } = node;
  if (op === Op.Assign) return node.kids[Assign.Place].op === Op.Local;
  return op === Op.Branch || op === Op.Dispatch || op === Op.Deconstruct || op === Op.Cast || isDeconstructCall(node);
}

/** Where the run of statements that may be tests ends. */
function nextStop(statements: readonly Node[], start: number): number {
  let position = start;
  for (const count = statements.length; position < count; position++) {
    const node = statements[position];
    const { op } = node;
    if (op !== Op.Label && op !== Op.Branch && (op === Op.Dispatch || !mayStart(node))) break;
  }
  return position;
}

/** Whether a switch's tests may end here: at a Dispatch, or at an unconditional jump after a conditional one, which `if` never gives. */
function isStop(code: FlatCode, position: number): boolean {
  const { op } = code.at(position);
  if (op !== Op.Goto && (op !== Op.Return || !code.isExit(position))) return op === Op.Dispatch;
  // Stores of the last arm's variables may come between the two jumps. In that case an earlier case must have jumped too.
  let last = position - 1;
  while (op === Op.Goto && position - last < MAX_ENDS && storedLocal(code.at(last)) !== null) last--;
  return (
    code.at(last).op === Op.Branch && (last === position - 1 || code.at(last - 1).op === Op.Branch || code.at(last - 2).op === Op.Branch)
  );
}

const MAX_ENDS = 4;

/** Most places are ruled out here, before any graph is built. */
function mayBeGraph(code: FlatCode, start: number, stop: number): boolean {
  const first = code.at(start);
  if (first.op === Op.Cast) return false;
  if (
    first.op === Op.Assign &&
    first.kids[Assign.Value].op !== Op.As &&
    first.kids[Assign.Value].op !== Op.Property &&
    first.kids[Assign.Value].op !== Op.Field
  )
    return false;
  if (first.op === Op.Dispatch) return hasFurtherTest(code, start);
  // A single test before a `return` is just an `if` that leaves early, so look for at least two.
  const isPlainJump = code.at(stop).op === Op.Dispatch || (code.at(stop).op === Op.Goto && !code.at(stop).has(Flag.Leave));
  for (let i = start, branches = 0; !isPlainJump && branches < 2; i++) {
    if (i >= stop) return false;
    if (code.at(i).op === Op.Branch) branches++;
  }
  return true;
}

/** Whether a Dispatch is only the first step of a larger switch: one of its cases goes on to another test, as for `case 1 when c:`. */
function hasFurtherTest(code: FlatCode, position: number): boolean {
  const next = code.pastLabels(position + 1);
  if (code.isExit(next) || (mayStart(code.at(next)) && isStop(code, nextStop(code.statements, next)))) return true;
  const targets = new Set<number>();
  for (const one of code.at(position).kids.slice(1)) targets.add(code.target(labelOf(one)));
  const fallback = code.at(position).kids.find(isDefaultCase);
  for (const target of targets) {
    if (code.at(target).op !== Op.Branch) continue;
    const failure = code.target(labelOf(code.at(target)));
    if (targets.has(failure) || (fallback && code.isSameTarget(failure, code.target(labelOf(fallback))))) return true;
  }
  return false;
}

function raiseAt(code: FlatCode, start: number, context: Context): boolean {
  const first = code.at(start);
  const isOperand = first.op !== Op.Assign || first.kids[Assign.Value].op === Op.As;
  const guardModes = code.at(start - 1).op === Op.Assign && code.at(start - 1).kids[Assign.Value].op === Op.Local ? [true, false] : [false];
  let startsAtVariable = false;
  let mayHaveSeveral = true;
  for (const mode of isOperand ? [Inputs.Operand, Inputs.Variable, Inputs.Several, Inputs.Declared] : [Inputs.Variable]) {
    if (mode === Inputs.Variable && (startsAtVariable || first.op === Op.Dispatch)) continue;
    if (mode >= Inputs.Several && !mayHaveSeveral) return false;
    const whole = new Graph(code, start, mode, null);
    const { stops, inputs, version, hasMetAnother } = whole;
    if (version > context.settings.version || isTooLarge(whole, code.body)) return false;
    if (mode >= Inputs.Several && (inputs.length < 2 || stops.length === 0)) return false;
    startsAtVariable = inputs[0]?.node.op === Op.Local;
    if (startsAtVariable || mode === Inputs.Variable) mayHaveSeveral = hasMetAnother;
    for (const size of stops.slice(-MAX_ENDS).reverse()) {
      for (const takesAllGuards of guardModes)
        if (new Recovery(new Graph(code, start, mode, null, size), context).run(mode, takesAllGuards)) return true;
    }
  }
  return false;
}

class Recovery {
  private readonly graph: Graph;
  private readonly code: FlatCode;
  private readonly context: Context;
  private readonly temporaries: Local[];

  constructor(graph: Graph, context: Context) {
    this.graph = graph;
    this.code = graph.code;
    this.context = context;
    this.temporaries = inputTemporaries(
      graph.code,
      graph.start,
      graph.inputs.map(({ node }) => (node.op === Op.Local ? node.operand : null)),
    );
  }

  run(mode: Inputs, takesAllGuards: boolean): boolean {
    const { graph, code, temporaries } = this;
    const isCopied = temporaries.length === graph.inputs.length || graph.inputs[0].node.op !== Op.Local;
    const [, copied] = code.at(graph.start - 1).kids;
    // The compiler copies a plain variable only if some case has a guard.
    const isVariableCopied =
      temporaries.length > 0 &&
      copied?.op === Op.Local &&
      isTestedInPlace(copied.operand, code.body) &&
      !this.context.compiler.isDebugBuild;
    if (graph.inputs.length > 1 !== mode >= Inputs.Several || (takesAllGuards && !isVariableCopied)) return false;
    if (graph.atoms.size < 2 || !graph.hasPlainInputs()) return false;
    const targets = [...graph.firstJumps.keys()].filter((position) => !graph.isRead(position));
    const exit = this.likelyExit(targets);
    // Where the switch ends the method, a failed guard and the default each have their own `ret`.
    const takesCopiedExit = takesAllGuards && [...graph.atoms].every(({ test, isEquality }) => test !== Test.Value || isEquality);
    graph.readArms(
      (source, position) =>
        (graph.defined.has(source) || temporaries.includes(source)) &&
        this.isOnlyMention(source, position) &&
        !this.startsStatement(position),
      (failure, position) =>
        isCopied &&
        (graph.isRead(failure) ||
          (targets.some((target) => target === failure || (takesCopiedExit && code.isSameTarget(target, failure))) &&
            (takesAllGuards || (failure !== exit && !this.isBreakTarget(failure))) &&
            failure !== code.pastLabels(position + 1))),
    );
    const guards = graph.arms.filter(({ guard }) => guard !== NOP);
    if (guards.length > 0 && (!isCopied || guards.some((arm) => graph.isHeadOfOthers(arm)))) return false;
    const jumps: Node[] = [];
    for (const { head } of graph.arms) for (const position of head) jumps.push(code.at(position));
    if (!this.isSwitch(guards.length > 0) || !code.isClosed(graph.start, graph.end, jumps) || !canReorder(graph, NOP)) return false;
    const own = this.ownJumps(jumps);
    const sections = new Map(graph.arms.map((arm) => [arm, this.section(arm, own)]));
    if (!graph.bind((arm) => sections.get(arm) ?? [], guards.length > 0 ? temporaries : [])) return false;
    for (const arms of this.orders(exit)) {
      const patterns = inferPatterns(graph, graph.entry, arms, code.body, this.context, true);
      if (patterns === null || !arms.every((arm, i) => this.canStand(arm, patterns[i], own, exit))) continue;
      // Sections are in the order in which their cases are tried, except that of `default`, which may stand anywhere.
      const last = arms[arms.length - 1];
      if (!isDiscard(patterns[arms.length - 1]) && arms.some(({ position }) => position > last.position && position !== exit)) continue;
      this.commit(arms, patterns, sections);
      return true;
    }
    return false;
  }

  /** Where the switch probably ends: the last place that the tests lead to. It is -1 if a section jumps past that place. */
  private likelyExit(targets: readonly number[]): number {
    const { code, graph } = this;
    const last = Math.max(...targets);
    for (let i = graph.end; i < last; i++) {
      const node = code.at(i);
      if (node.op === Op.Goto && !node.has(Flag.Leave) && code.target(node.operand) > last && code.isJumpedTo(last)) return -1;
    }
    return last;
  }

  private isBreakTarget(position: number): boolean {
    const { code } = this;
    for (let i = this.graph.end; i < position; i++)
      if (code.at(i).op === Op.Goto && code.at(i - 1).op !== Op.Branch && code.onward(i) === position) return true;
    return position < this.graph.end || !code.isJumpedTo(position);
  }

  /** Whether the copy at `position` may be the temporary of a `foreach`, `lock`, `using` or `fixed`, and so no pattern's variable. */
  private startsStatement(position: number): boolean {
    const next = this.code.at(position + 1);
    return (
      next.op === Op.Try ||
      (next.op === Op.Assign && next.kids[Assign.Value].op === Op.Const) ||
      storedLocal(this.code.at(position))?.isPinned === true
    );
  }

  private isOnlyMention(source: Local, position: number): boolean {
    const { code } = this;
    for (let i = position + 1; i < code.statements.length && !endsFlatFlow(code.at(i - 1)); i++)
      if (mentions(code.at(i), source) > 0) return false;
    return true;
  }

  /** Whether the graph needs a switch with patterns. One that a plain switch or `if`s express as well is left to those. */
  private isSwitch(isGuarded: boolean): boolean {
    const { graph, code } = this;
    const tests = code.statements.slice(graph.start, graph.end);
    const branches = tests.filter(({ op }) => op === Op.Branch).length;
    const dispatches = tests.filter(({ op }) => op === Op.Dispatch).length;
    if (graph.arms.length < 2 || isGuarded) return isGuarded;
    const isAboutMembers = [...graph.atoms].some(({ subject, test }) => subject.parent !== null && test === Test.Value);
    const leaves = graph.arms.filter(({ position }) => position >= graph.end && code.isJumpedTo(position) && !code.isExit(position)).length;
    // The tests of a tuple jump to their sections. A `return` that a test falls into is that of an `if` in a plain switch's section.
    if (dispatches > 0 && graph.inputs.length > 1 && this.returnsAmongTests(tests)) return false;
    if (dispatches > 0)
      return branches > 0 && (!isAboutMembers || branches > 1) && (graph.inputs.length === 1 || tests[tests.length - 1].op !== Op.Dispatch);
    if (
      graph.arms.length > 2 &&
      graph.atoms.size > 3 &&
      [...graph.atoms].every(({ test, subject }) => test === Test.Type && subject.parent === null)
    )
      return true;
    const last = tests[tests.length - 1];
    if (last.op === Op.Branch) return graph.arms.length > 2 && [...graph.atoms].every(({ subject }) => subject.parent === null);
    return last.op === Op.Goto && !last.has(Flag.Leave)
      ? graph.arms.length > 2
      : leaves > 1 && graph.atoms.size > 1 && graph.inputs.length === 1;
  }

  /** A jump to the default becomes a `return` too, where the default is the end of the method. */
  private returnsAmongTests(tests: readonly Node[]): boolean {
    const { code } = this;
    const fallback = tests.find(({ op }) => op === Op.Dispatch)?.kids.find(isDefaultCase);
    const isEarlyReturn = (node: Node, i: number): boolean => isBareReturn(node) && tests[i - 1]?.op === Op.Branch;
    return fallback !== undefined && !code.isExit(code.target(labelOf(fallback))) && tests.some(isEarlyReturn);
  }

  /** How often the tests and guards name each label. */
  private ownJumps(guards: readonly Node[]): Map<Label, number> {
    const { graph, code } = this;
    const counts = new Map<Label, number>();
    for (const node of [...code.statements.slice(graph.start, graph.end), ...guards])
      forEachJump(node, (label): undefined => void counts.set(label, (counts.get(label) ?? 0) + 1));
    return counts;
  }

  private hasOnlyOwnJumps(position: number, own: ReadonlyMap<Label, number>): boolean {
    const label = this.code.isLabelled(position) ? labelOf(this.code.at(position - 1)) : null;
    return label === null || label.uses === own.get(label);
  }

  private isPrivate({ position, head, isShared }: Arm, own: ReadonlyMap<Label, number>): boolean {
    const { code } = this;
    const isOwn = (at: number): boolean => this.hasOnlyOwnJumps(at, own);
    if (!isShared) return this.startsSection(position) && code.isLabelled(position) && isOwn(position);
    return head.every((at) => isOwn(at) && !this.isFallenInto(at, head));
  }

  /** Whether code that is neither a test nor in this `head` runs on into `position`. */
  private isFallenInto(position: number, head: readonly number[]): boolean {
    const before = position - (this.code.isLabelled(position) ? 2 : 1);
    const isOwn = before < this.graph.end || head.includes(before);
    return !isOwn && !this.startsSection(position);
  }

  /** Whether control cannot fall into `position`. It cannot after the numbered jumps of a shared guard, which cover every number. */
  private startsSection(position: number): boolean {
    return this.code.isJumpedTo(position) || this.graph.arms.some(({ head, isShared }) => isShared && head.includes(position - 2));
  }

  /** The statements that only this arm leads to. */
  private section(arm: Arm, own: ReadonlyMap<Label, number>): Node[] {
    const { graph, code } = this;
    const isShared = graph.arms.some((other) => other !== arm && other.content === arm.content);
    if (arm.position < graph.end || isShared || !this.isPrivate(arm, own) || !this.hasOnlyOwnJumps(arm.content, own)) return [];
    const limit = graph.arms.find(({ position }) => position > arm.content)?.position ?? code.statements.length;
    const labels: number[] = [];
    for (let i = arm.content; i < limit; i++) if (code.at(i).op === Op.Label) labels.push(i);
    const end = [limit, ...labels.reverse()].find((candidate) => code.isClosed(arm.content, candidate)) ?? arm.content;
    return code.statements.slice(arm.content, end);
  }

  /**
   * The orders in which the cases may have been written. Sections lie in source order, except for the default and those that only jump
   * away.
   */
  private orders(exit: number): Arm[][] {
    const { graph } = this;
    let fallback: Decision = graph.entry;
    const seen = new Set<Decision>();
    for (let next: Decision | null = fallback; next !== null && !seen.has(next); ) {
      fallback = next;
      seen.add(next);
      next = fallback.otherwise ?? fallback.next;
    }
    const firstJump = ({ position }: Arm): number => graph.firstJumps.get(position) ?? 0;
    const order = (last: Arm | null): Arm[] => {
      const isAway = (arm: Arm): boolean => arm !== last && (arm.position === exit || arm.position < graph.end);
      const arms = graph.arms.filter((arm) => arm !== last && !isAway(arm));
      for (const arm of graph.arms.filter(isAway)) {
        const index = arms.findIndex((other) => firstJump(other) > firstJump(arm));
        arms.splice(index < 0 ? arms.length : index, 0, arm);
      }
      return last ? [...arms, last] : arms;
    };
    const last = graph.arms[graph.arms.length - 1];
    if (fallback.arm === last) return [order(last)];
    // In `case < 0: … case >= 0: …`, the arm that is reached when every test fails is not a default.
    const isSplit = [...graph.atoms].some(({ test, isEquality }) => test === Test.Value && !isEquality);
    const isDefault = fallback.arm !== null && isSharedLabel(graph.code.at(fallback.arm.position - 1));
    return isSplit && !isDefault ? [order(last), order(fallback.arm)] : [order(fallback.arm), order(last), graph.arms];
  }

  /**
   * Whether the arm can be written as a case with this pattern. `goto case` cannot name a pattern, so no other code may jump to its
   * section.
   */
  private canStand(arm: Arm, test: Node, own: ReadonlyMap<Label, number>, exit: number): boolean {
    if (versionOf(test) > this.context.settings.version) return false;
    // A guard goes into its case label, so a loop that jumps back to that test would lose it.
    if (arm.guard !== NOP) return this.isPrivate(arm, own);
    const isPlain = alternatives(test).every((one) => isDiscard(one) || isKind(one, PatternKind.Constant));
    if (arm.position === exit || arm.position < this.graph.end || isPlain) return arm.bindings.length === 0 || this.isPrivate(arm, own);
    return this.isPrivate(arm, own) || (arm.bindings.length === 0 && this.code.isJumpedTo(arm.position));
  }

  private commit(arms: readonly Arm[], patterns: readonly Node[], sections: ReadonlyMap<Arm, Node[]>): void {
    const { graph, code } = this;
    const cases = new Map<Arm, Node[]>();
    for (const [i, arm] of arms.entries()) {
      const label = code.labelFor(arm.content);
      const isDefault = arm.guard === NOP && isDiscard(patterns[i]);
      const tests = isDefault ? [NOP] : arm.guard === NOP ? alternatives(patterns[i]) : [patterns[i]];
      cases.set(
        arm,
        tests.map((test) => caseOf(test, label, arm.guard)),
      );
    }
    const input = graph.value();
    code.replaceRange(graph.start, graph.end, statement(Op.Dispatch, [input, ...[...cases.values()].flat()]).at(code.at(graph.start)));
    for (const { head } of arms) for (const position of head) code.replace(position);
    graph.separate(code.body, (arm) => [...(cases.get(arm) ?? []), ...(sections.get(arm) ?? [])]);
    code.body.features |= Feature.JumpTable;
    this.foldInputs(input, arms.some(({ guard }) => guard !== NOP) || this.context.compiler.isDebugBuild);
  }

  private foldInputs(input: Node, copiesVariables: boolean): void {
    const { code, graph } = this;
    const elements = input.op === Op.Tuple ? input.kids.toReversed() : [input];
    let position = graph.start - 1;
    for (const element of elements) {
      do {
        const local = storedLocal(code.at(position));
        if (
          local === null ||
          element.operand !== local ||
          !isInputCopy(local, code.at(position).kids[Assign.Value], copiesVariables, code.body)
        )
          return;
        code.replace(position);
        setCounts(local, { loads: 0 });
        element.become(heldAs(code.at(position--).kids[Assign.Value], local.type));
        retain(element);
      } while (this.context.compiler.isDebugBuild && elements.length === 1);
    }
  }
}

/** Splits `A or B` into the patterns of `case A: case B:`. Alternatives with a range stay together. */
function alternatives(test: Node): Node[] {
  const hasRange = test.kids.some((kid) => isKind(kid, PatternKind.And) || isKind(kid, PatternKind.Relational));
  return isKind(test, PatternKind.Or) && !hasRange && mayBeSplit(test) ? test.kids : [test];
}

// Reads flat code as a decision graph. Its tests come first; each arm then starts by binding its variables and trying its guard.
//
//   a = x as A; if (a != null) goto First; Second: if (x is B) goto Last; goto Default;
//   First: if (!guard) goto Second; …

import { Operator } from '../../csharp/operators.ts';
import { type Body, type Local, LocalKind } from '../../ir/body.ts';
import { clone, logical, negate } from '../../ir/build.ts';
import { isFromOutside, usesThroughFunctions } from '../../ir/closures.ts';
import { release, retain } from '../../ir/counts.ts';
import { labelOf, variableOf } from '../../ir/expect.ts';
import { int32Of, isLoad, isSharedLabel, isThis, storedLocal } from '../../ir/match.ts';
import { NO_TYPE, NOP, Node, Op } from '../../ir/node.ts';
import { Assign, Binary, Branch, Case, Switch } from '../../ir/parts.ts';
import { isKind, PatternKind, shapeOf } from '../../ir/patterns.ts';
import { isUnnamedSlot } from '../../ir/temporaries.ts';
import { forEachJump, mentions, walk } from '../../ir/walk.ts';
import { Arm, Decision, type Subject, Test } from './decisions.ts';
import { withEmptyTestsJoined } from './empty-text.ts';
import type { FlatCode } from './flat-code.ts';
import { type Inputs, isDeconstructCall, type View } from './subject-reader.ts';
import { TestReader } from './test-reader.ts';

/** Longer graphs are left as they are. */
const MAX_TESTS = 400;

/** The operands of a chain of `&&` or of `||`. */
export function operandsOf(condition: Node): Node[] {
  const operands: Node[] = [];
  let link = condition;
  for (; (link.op === Op.AndAlso || link.op === Op.OrElse) && link.op === condition.op; link = link.kids[Binary.Left])
    operands.push(link.kids[Binary.Right]);
  operands.push(link);
  return operands.reverse();
}

export function chainOf(like: Node, operands: readonly Node[]): Node {
  return operands.reduce((left, right) => logical(like.op === Op.OrElse ? Op.OrElse : Op.AndAlso, left, right, like.type));
}

export class Graph extends TestReader {
  readonly code: FlatCode;
  readonly start: number;
  readonly entry: Decision;
  /** How many statements and operands of conditions were read. */
  size = 0;
  /** The position of the first statement that is not wholly made of tests. */
  end: number;
  /** The value of `size` at each point where the tests end in an unconditional jump. */
  readonly stops: number[] = [];
  readonly arms: Arm[] = [];
  /** For each position that tests lead to, the value of `size` when the first of them was read. */
  readonly firstJumps = new Map<number, number>();
  private readonly decisions = new Map<number, Decision>();
  /** Where the last test and the first guard were folded into one condition at `end`, the part that is the guard. */
  private remainder: Node | null = null;
  /** Values that are unboxed and dropped, as for `case int n:` where nothing reads `n`. */
  private readonly unused: { readonly view: View; readonly after: Decision }[] = [];
  private readonly aliases = new Map<Arm, Local[]>();

  /**
   * Reads up to `limit` statements and operands. The one on which reading stops may leave traces in the graph, so make a new graph
   * with this one's `size` as the limit before using it.
   */
  constructor(code: FlatCode, start: number, mode: Inputs, reserved: Local | null, limit = MAX_TESTS) {
    super(mode, reserved);
    this.code = code;
    this.start = this.end = start;
    this.entry = this.decisionAt(code.onward(start));
    for (let position = start; this.size < limit; position = code.pastLabels(position + 1)) {
      this.end = position;
      if (!this.readStatement(position, limit)) return;
      this.end = position + 1;
      if (code.isExit(position) || code.at(position).op === Op.Dispatch || (position > start && code.crossesNext(position - 1)))
        this.stops.push(this.size);
    }
  }

  /** The input as an expression. */
  value(): Node {
    const nodes = this.inputs.map(({ node }) => clone(node));
    return nodes.length === 1 ? nodes[0] : new Node(Op.Tuple, NO_TYPE, null, nodes);
  }

  /** False if the tests name `this` twice. The compiler tests a variable in place, but would have copied `this` to a temporary. */
  hasPlainInputs(): boolean {
    const tests = this.code.statements.slice(this.start, this.end);
    return this.inputs.every(({ node }) => !isThis(node) || tests.reduce((sum, test) => sum + mentions(test, node.operand), 0) < 2);
  }

  isRead(position: number): boolean {
    return position >= this.start && position < this.end && !this.code.isExit(position);
  }

  private decisionAt(position: number): Decision {
    return this.decisions.get(position) ?? this.addDecision(position);
  }

  private addDecision(position: number): Decision {
    const decision = new Decision();
    this.decisions.set(position, decision);
    this.firstJumps.set(position, this.size);
    return decision;
  }

  private readStatement(position: number, limit: number): boolean {
    const { code } = this;
    const node = code.at(position);
    if (code.isExit(position)) {
      if (
        (code.isLabelled(position) && code.at(position - 2).op !== Op.Dispatch) ||
        (position === this.start && !code.startsWithGuard(position)) ||
        this.loops(position)
      )
        return false;
      this.size++;
      return true;
    }
    // A test that no earlier test leads to must have a label: a failed guard jumps there.
    if (!this.decisions.has(position) && !code.isLabelled(position)) return false;
    if (this.loops(position)) return false;
    const first = this.decisionAt(position);
    // Build on a new node, because this statement may yet turn out to be the start of an arm and not a test.
    this.tail = new Decision();
    const head = this.tail;
    const onward = (): Decision => this.decisionAt(code.onward(position + 1));
    if (node.op === Op.Branch) {
      const target = code.target(node.operand);
      const [condition] = node.kids;
      const operands = withEmptyTestsJoined(condition, operandsOf(condition));
      for (let i = 0; i < operands.length; i++) {
        const isLast = i === operands.length - 1;
        const rest = new Decision();
        const isEither = condition.op === Op.OrElse;
        const whenTrue = isLast || isEither ? this.decisionAt(target) : rest;
        const whenFalse = isLast || !isEither ? onward() : rest;
        if (!this.condition(operands[i], whenTrue, whenFalse)) return false;
        this.tail = rest;
        if (++this.size < limit || isLast) continue;
        this.remainder = chainOf(condition, operands.slice(i + 1).map(clone));
        first.next = head;
        this.decisions.set(position, rest);
        return false;
      }
    } else {
      if (node.op === Op.Dispatch ? !this.readDispatch(node) : !this.readEvaluation(node)) return false;
      if (node.op !== Op.Dispatch) this.tail.next = onward();
      this.size++;
    }
    first.next = head;
    return true;
  }

  /** Whether the statement, or a jump right after it, goes back to an earlier test. */
  private loops(position: number): boolean {
    const { code, start } = this;
    const onward = code.onward(position + 1);
    let loops = onward >= start && onward <= position;
    forEachJump(code.at(position), (label): undefined => {
      const target = code.target(label);
      loops ||= target >= start && target <= position;
    });
    return loops;
  }

  private readEvaluation(node: Node): boolean {
    const local = storedLocal(node);
    if (node.op === Op.Cast) {
      const view = this.read(node);
      return view !== null && this.unused.push({ view, after: this.tail }) > 0;
    }
    if (local === null) return (node.op === Op.Deconstruct || isDeconstructCall(node)) && this.deconstruction(node);
    const [, value] = node.kids;
    return (value.op !== Op.Local || this.defined.has(value.operand)) && this.define(local, this.read(value));
  }

  private readDispatch(dispatch: Node): boolean {
    const view = dispatch.kids.length <= MAX_TESTS ? this.used(dispatch.kids[Switch.Value]) : null;
    if (view === null) return false;
    for (const one of dispatch.kids.slice(1)) {
      const [test] = one.kids;
      const target = this.decisionAt(this.code.target(labelOf(one)));
      if (test.op === Op.Nop) this.tail.next = target;
      else if (!isKind(test, PatternKind.Constant) || one.kids[Case.Guard].op !== Op.Nop) return false;
      else {
        const constant = shapeOf(test).value;
        const atom = constant === null ? view.subject.isNull : view.subject.atom(Test.Value, test.type, Operator.Equal, constant);
        this.branch(atom, target, new Decision());
      }
    }
    return true;
  }

  /**
   * Reads the bindings and the guard at the start of each arm. `isGuard` says whether a conditional jump there is a guard, given where
   * it leads on failure.
   */
  readArms(isAlias: (source: Local, position: number) => boolean, isGuard: (failure: number, position: number) => boolean): void {
    const { code } = this;
    for (const [position, decision] of this.decisions) {
      if (this.isRead(position)) continue;
      const original = position >= this.start && position < this.end ? this.lastAlike(position) : position;
      if (original !== position) {
        decision.next = this.decisionAt(original);
        continue;
      }
      if (position >= this.end && this.readSharedGuard(position, decision)) continue;
      const arm = new Arm(position);
      decision.arm = arm;
      this.arms.push(arm);
      if (position < this.end) continue;
      let at = position;
      for (; this.readAlias(code.at(at), arm, (source) => isAlias(source, at)); at++) {
        arm.content = code.onward(at + 1);
        arm.head.push(at);
      }
      if (at > position && code.at(at).op === Op.Goto && arm.content !== at) arm.head.push(at);
      const node = code.at(at);
      if (node.op !== Op.Branch) continue;
      const condition = at === this.end && this.remainder ? this.remainder : node.kids[Branch.Condition];
      const jumpsOnSuccess = code.isExit(at + 1) && code.target(node.operand) > at;
      const failure = jumpsOnSuccess ? code.onward(at + 1) : code.target(node.operand);
      if (!(this.isRead(failure) || failure > at || failure < this.start) || !isGuard(failure, at)) continue;
      arm.guard = jumpsOnSuccess ? clone(condition) : negate(clone(condition));
      arm.guardAt = at;
      arm.head.push(...(jumpsOnSuccess && failure !== at + 1 ? [at, at + 1] : [at]));
      arm.content = jumpsOnSuccess ? code.target(node.operand) : code.pastLabels(at + 1);
      decision.otherwise = this.decisionAt(failure);
    }
    this.arms.sort((a, b) => a.position - b.position);
    for (const arm of this.arms) if (!arm.isShared && this.isHeadOfOthers(arm)) this.forgetHead(arm);
  }

  /** Whether another arm's code starts in its head. What looked like its guard is then an `if` in a section with several labels. */
  isHeadOfOthers(arm: Arm): boolean {
    return arm.head.length > 0 && this.arms.some((other) => other !== arm && arm.head.includes(other.content));
  }

  private forgetHead(arm: Arm): void {
    Object.assign(arm, { content: arm.position, guard: NOP, guardAt: -1 });
    arm.head.length = arm.bindings.length = 0;
    this.aliases.delete(arm);
    this.decisionAt(arm.position).otherwise = null;
  }

  /**
   * Reads a guard that several paths share. Each path stores its number, which picks the next test if the guard fails.
   *
   *   n = 1; goto Shared; … Shared: if (guard) goto Content; switch (n) …
   */
  private readSharedGuard(position: number, decision: Decision): boolean {
    const { code } = this;
    const selector = storedLocal(code.at(position));
    const number = selector && selector !== this.reserved ? int32Of(code.at(position).kids[Assign.Value]) : null;
    if (selector === null || number === null || !isUnnamedSlot(selector) || selector.stores < 2) return false;
    const shared = code.onward(position + 1);
    const known = this.arms.find((arm) => arm.position === shared);
    const arm = known ?? new Arm(shared);
    let at = known?.guardAt ?? shared;
    while (!known && this.readAlias(code.at(at), arm, () => true)) at++;
    const failure = code.at(at).op === Op.Branch ? this.selected(at + 1, selector, number) : -1;
    if (failure < 0) return false;
    if (!known) {
      const content = code.target(labelOf(code.at(at)));
      let end = at + 1;
      while (
        code.at(end).op === Op.Branch || code.at(end).op === Op.Dispatch
          ? mentions(code.at(end), selector) > 0
          : code.at(end).op === Op.Goto
      )
        end++;
      for (let i = shared; i < end; i++) arm.head.push(i);
      this.arms.push(Object.assign(arm, { guard: clone(code.at(at).kids[Branch.Condition]), guardAt: at, content, isShared: true }));
    }
    arm.head.push(...(code.isExit(position + 1) ? [position, position + 1] : [position]));
    Object.assign(decision, { arm, otherwise: this.decisionAt(failure) });
    return true;
  }

  private selected(start: number, selector: Local, number: number): number {
    const { code } = this;
    for (let position = start; ; position++) {
      const { op, kids, operand: label } = code.at(position);
      if (op === Op.Dispatch && isLoad(kids[Switch.Value], selector)) {
        const one = kids.slice(1).find(({ kids: [test] }) => test !== NOP && shapeOf(test).value === BigInt(number));
        return one ? code.target(labelOf(one)) : -1;
      }
      if (op !== Op.Branch || kids[Branch.Condition].op !== Op.Compare || !isLoad(kids[Branch.Condition].kids[Binary.Left], selector))
        return -1;
      const isNumber = int32Of(kids[Branch.Condition].kids[Binary.Right]) === number;
      if (kids[Branch.Condition].operand === Operator.NotEqual && isNumber) return code.onward(position + 1);
      if (kids[Branch.Condition].operand !== Operator.Equal) return -1;
      if (isNumber) return code.target(label);
    }
  }

  /** A `ret` or `leave` among the tests is a copy of the one where the switch ends. Returns the position of that original. */
  private lastAlike(position: number): number {
    const { code } = this;
    const isEnd = (other: number): boolean => other < this.end || other === code.statements.length - 1 || isSharedLabel(code.at(other - 1));
    let last = position;
    for (const other of this.decisions.keys()) if (other > last && code.isSameTarget(position, other) && isEnd(other)) last = other;
    return last;
  }

  private viewOf(local: Local): Subject | undefined {
    return this.defined.get(local)?.subject ?? this.inputs.find(({ node }) => node.op === Op.Local && node.operand === local)?.subject;
  }

  private readAlias(node: Node, arm: Arm, isAlias: (source: Local) => boolean): boolean {
    const local = storedLocal(node);
    const value = node.kids[Assign.Value] ?? NOP;
    const subject = local && value.op === Op.Local && value.type === local.type ? this.viewOf(value.operand) : undefined;
    if (
      !local ||
      !subject ||
      local.isParameter ||
      local.stores > 1 ||
      isFromOutside(local, this.code.body) ||
      local === this.reserved ||
      this.viewOf(local) ||
      !isAlias(variableOf(value))
    )
      return false;
    arm.bindings.push({ subject, local });
    this.aliases.set(arm, [...(this.aliases.get(arm) ?? []), variableOf(value)]);
    return true;
  }

  aliasCount(arm: Arm): number {
    return this.aliases.get(arm)?.length ?? 0;
  }

  /**
   * Makes each variable that the graph sets a binding of the arms whose code uses it. Returns false if any other code uses one.
   * `inputs` are temporaries that hold the input, and may be bound as well. The `outlived` arm, the true side of an `is`, also gets
   * the variables that later code uses.
   */
  bind(codeOf: (arm: Arm) => readonly Node[], inputs: readonly Local[], outlived: Arm | null = null): boolean {
    const tests = this.code.statements.slice(this.start, this.end);
    const { body } = this.code;
    const count = (nodes: readonly Node[], local: Local): number =>
      nodes.reduce((sum, node) => sum + mentions(node, local) + usesThroughFunctions(node, local), 0);
    const countInBody = (local: Local): number => local.stores + local.uses + usesThroughFunctions(body.root, local);
    const codes = this.arms.map((arm) => [arm.guard, ...codeOf(arm)]);
    for (const { view, after } of this.unused) {
      let decision = after;
      while (decision.arm === null && decision.atom === null && decision.next !== null) decision = decision.next;
      decision.arm?.bindings.push({ subject: view.subject, local: body.addLocal(LocalKind.Slot, view.type) });
    }
    const isGuarded = this.arms.some(({ guard }) => guard !== NOP);
    for (const local of [...this.defined.keys(), ...inputs]) {
      const counts = codes.map((nodes) => count(nodes, local));
      const shared = this.remainder ? mentions(this.code.at(this.end), local) - mentions(this.remainder, local) : 0;
      const aliased = [...this.aliases.values()].flat().filter((source) => source === local).length;
      const total = counts.reduce((a, b) => a + b, count(tests, local) + shared + aliased);
      const isInput = inputs.includes(local);
      const users = this.arms.filter((_, i) => counts[i] > 0);
      const isConfined = total + Number(isInput) >= countInBody(local);
      if (isInput && (!isConfined || (users.length > 1 && !isGuarded))) continue;
      if (isFromOutside(local, body)) return false;
      const subject = this.viewOf(local);
      // A variable that is set before the first test is set even when matching fails, and later code may rely on that.
      const isSetByTests = !tests
        .slice(
          0,
          tests.findIndex(({ op }) => op === Op.Branch || op === Op.Dispatch),
        )
        .some((node) => mentions(node, local) > 0);
      if (subject && outlived && !isConfined && isSetByTests && local.stores <= 1) {
        outlived.bindings.push({ subject, local });
        continue;
      }
      if (!isConfined || !subject || (local.isCaptured && users.length > 1)) return false;
      for (const arm of users) arm.bindings.push({ subject, local });
    }
    return this.arms.every((arm, i) =>
      arm.bindings
        .slice(0, this.aliasCount(arm))
        .every(({ local }) => arm === outlived || count(codes[i], local) + 1 >= countInBody(local)),
    );
  }

  /** A variable can be declared only once, so each further arm that binds one gets its own. */
  separate(body: Body, treesOf: (arm: Arm) => readonly Node[]): void {
    const taken = new Set(this.inputs.map(({ node }) => node.operand));
    for (const arm of this.arms) {
      for (const { local } of arm.bindings) {
        if (taken.has(local)) rename(treesOf(arm), local, body.addLocalLike(local));
        taken.add(local);
      }
    }
  }
}

/** Replaces one variable by another in the trees, and updates the use counts. */
export function rename(trees: readonly Node[], from: Local, to: Local): void {
  for (const tree of trees) {
    release(tree);
    walk(tree, (node) => {
      if (node.op === Op.Local && node.operand === from) node.operand = to;
    });
    retain(tree);
  }
}

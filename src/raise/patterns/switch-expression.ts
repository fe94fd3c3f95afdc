// A switch expression, or an `is` with alternatives, is lowered to tests that jump to arms. Each arm stores its value in the same
// temporary and jumps to the end, where the next statement reads it.
//
//   tests; A: r = a; goto End; B: r = b; goto End; Unmatched: Throw(x); End: F(r);    =>    F(x switch { … => a, … => b });
//   tests; Yes: r = true; goto End; No: r = false; End: F(r);                         =>    F(x is …);

import { isCompilerHelper } from '../../compiler/shapes/helpers.ts';
import { LanguageVersion } from '../../csharp/language.ts';
import { Feature, type Label, type Local } from '../../ir/body.ts';
import { store } from '../../ir/build.ts';
import { release, retain, setCounts } from '../../ir/counts.ts';
import { labelOf } from '../../ir/expect.ts';
import { isInteger, localOf, storedLocal, storedValue } from '../../ir/match.ts';
import { NO_TYPE, NOP, Node, Op, tableByOp } from '../../ir/node.ts';
import { IsFlag } from '../../ir/op-flags.ts';
import { Assign, Case, Switch } from '../../ir/parts.ts';
import { isKind, PatternKind, pattern } from '../../ir/patterns.ts';
import { isUnnamedSlot } from '../../ir/temporaries.ts';
import { contains, forEachJump, mentions } from '../../ir/walk.ts';
import { Known } from '../../symbols/known.ts';
import { Clue } from '../clues.ts';
import { fillsCreation } from '../creation/inside.ts';
import type { Cursor } from '../cursor.ts';
import type { StatementRule } from '../pass.ts';
import { SpillSite } from '../spills/around-statements.ts';
import { type Arm, Test } from './decisions.ts';
import { FlatCode, startsWithGuard } from './flat-code.ts';
import { Graph } from './graph-reader.ts';
import { inferPatterns, versionOf } from './infer.ts';
import { canReorder, inputTemporaries, isTestedInPlace, noteInputs } from './inputs.ts';
import { Inputs, isDeconstructCall } from './subject-reader.ts';

const MAX_EVALUATIONS_BEFORE = 4;
/** How many statements `hasResultAhead` looks at. Beyond that it gives up and says yes, as `regionLength` is then cheaper. */
const MAX_QUICK_LOOK = 48;
const MAX_GUARD_TESTS = 6;

export const switchExpression: StatementRule<Op.Branch | Op.Dispatch | Op.Goto> = {
  name: 'switch expression',
  precedes: {
    'value declaration': 'A switch with the arms `int x` and `_` is also the shape of an `if` on `v is int x`.',
    'conditional around statements': 'A switch with two arms is also the shape of a spilled `?:`.',
    'nullable declaration': 'A switch with the arms `T x` and `_` is also the shape of `v is T x ? a : b`.',
    'short circuit': 'The test of an arm and its `when` would be joined into `a && b`.',
  },
  needs: Feature.Locals,
  construct: 'patterns',
  isFor: ({ settings }) => settings.version >= LanguageVersion.CSharp8,
  on: [Op.Branch, Op.Dispatch, Op.Goto],
  given: Clue.Flat,
  apply(cursor) {
    if (cursor.current.op === Op.Goto && !startsWithGuard(cursor.previous, cursor.current, cursor.at(2))) return false;
    if (!hasResultAhead(cursor)) return false;
    const length = regionLength(cursor);
    const result = length < 0 ? null : resultOf(cursor, length);
    return result !== null && new Recovery(cursor, length, result).run();
  },
};

function isUnmatched(node: Node): boolean {
  return (
    node.op === Op.Call && isCompilerHelper(node.operand) && /^Throw(SwitchExpression|InvalidOperation)Exception/.test(node.operand.name)
  );
}

function isEvaluation(node: Node): boolean {
  return storedLocal(node) !== null || node.op === Op.Deconstruct || isDeconstructCall(node);
}

const IS_GRAPH_PART = tableByOp(false, [[true, Op.Branch, Op.Label, Op.Goto, Op.Dispatch, Op.Throw, Op.Cast, Op.Deconstruct]]);

function mayBeInside(node: Node): boolean {
  const { op } = node;
  if (op === Op.Assign) return node.kids[Assign.Place].op === Op.Local;
  return op === Op.Call ? isDeconstructCall(node) || isUnmatched(node) : IS_GRAPH_PART[op];
}

/** A quick test that allocates nothing: whether something like an arm, `r = value; goto End;`, lies ahead. */
function hasResultAhead(cursor: Cursor): boolean {
  for (let i = 1, node = cursor.next; mayBeInside(node); i++) {
    if (i > MAX_QUICK_LOOK) return true;
    const next = cursor.at(i + 1);
    const local = next.op === Op.Goto ? storedLocal(node) : null;
    if (local !== null && local.uses <= 2 && isUnnamedSlot(local)) return true;
    node = next;
  }
  return false;
}

/**
 * The distance to the label where all paths from here meet again. It is -1 if other code jumps in between, or if a statement on the
 * way can be no part of a switch expression.
 */
function regionLength(cursor: Cursor): number {
  const unseen = new Map<Label, number>();
  let ahead = 0;
  let behind = 0;
  const placed = new Set<Label>();
  const note = (label: Label): undefined => {
    if (placed.has(label)) behind--;
    else if (!unseen.has(label)) ahead++;
    unseen.set(label, (unseen.get(label) ?? label.uses) - 1);
  };
  for (let i = 0; mayBeInside(cursor.at(i)); i++) {
    const node = cursor.at(i);
    if (node.op !== Op.Label) {
      forEachJump(node, note);
      continue;
    }
    if (unseen.has(node.operand)) ahead--;
    placed.add(node.operand);
    const missing = unseen.get(node.operand) ?? node.operand.uses;
    // Jumps to this label that are still missing must be backward jumps. Only a failed guard makes one, and it goes to a test, so the
    // label cannot be an arm's.
    if (missing > 0 && (cursor.at(i + 2).op === Op.Goto ? cursor.at(i + 1).op !== Op.Branch : cursor.at(i + 1).op === Op.Throw)) return -1;
    behind += missing;
    if (ahead === 0 && behind === 0) return i;
  }
  return -1;
}

function resultOf(cursor: Cursor, length: number): Local | null {
  for (let i = 1; i < length; i++) {
    if (cursor.at(i).op !== Op.Goto || cursor.at(i).operand !== cursor.at(length).operand) continue;
    const result = storedLocal(cursor.at(i - 1));
    return result?.uses === 1 && isUnnamedSlot(result) && !result.type.isByRef ? result : null;
  }
  return null;
}

function isCopied({ use }: SpillSite): boolean {
  return use.path.length === 2 && storedLocal(use.up(1)) !== null;
}

interface Choice {
  readonly test: Node;
  readonly guard: Node;
  readonly value: Node;
}

class Recovery {
  private readonly cursor: Cursor;
  private readonly result: Local;
  private readonly code: FlatCode;
  /** The position in `code` of the first test. The statements before it, such as `a = x as A`, may belong to the expression too. */
  private readonly first: number;
  /** The position in `code` of the label where the arms meet. */
  private readonly last: number;
  private readonly site: SpillSite | null;
  /** The code has turned out to be a switch statement, so no other reading is tried. */
  private isRefused = false;
  /** The positions from which the tests go on to a second variable. There the input may be a tuple: `(a, b) switch { … }`. */
  private readonly withSeveral = new Set<number>();

  constructor(cursor: Cursor, length: number, result: Local) {
    this.cursor = cursor;
    this.result = result;
    let before = 0;
    while (before < MAX_EVALUATIONS_BEFORE && isEvaluation(cursor.at(-before - 1))) before++;
    this.first = before;
    this.last = before + length;
    this.code = new FlatCode(cursor.body, cursor.slice(-before, length + 1));
    this.site = SpillSite.find(cursor.at(length + 1), result);
  }

  run(): boolean {
    const { code, first, result } = this;
    if (code.statements.filter((node) => storedLocal(node) === result).length !== result.stores) return false;
    if (this.table()) return true;
    // If the next statement does not read the result, the author may as well have assigned a variable in each branch. Go on only for a
    // `bool`, which `isLikely` judges, or where the compiler's throw for an unmatched value settles it.
    if (this.site === null && result.type.known !== Known.Boolean && !code.statements.some(isUnmatched)) return false;
    for (let start = 0; start < first; start++) if (this.startsGraph(start) && this.search(start, Inputs.Variable)) return true;
    if (first > 0 && code.at(first - 1).kids[Assign.Value]?.op === Op.As && this.search(first - 1, Inputs.Operand)) return true;
    if (this.search(first, Inputs.Operand) || this.search(first, Inputs.Variable)) return true;
    for (let start = 0; start <= first; start++)
      if (this.withSeveral.has(start) && (this.search(start, Inputs.Several) || this.search(start, Inputs.Declared))) return true;
    return false;
  }

  /**
   * Whether the statement at `position`, before the first test, reads a part of a variable that later statements use too. In
   * `t = x.A; if (t > 0) …; if (x.B) …` the input is then `x`, and not `t`.
   */
  private startsGraph(position: number): boolean {
    const node = this.code.at(position);
    const value = node.op === Op.Assign ? node.kids[Assign.Value] : node;
    const source = value.kids.length > 0 ? localOf(value.kids[node.op === Op.Deconstruct ? 1 : 0]) : null;
    if (source === null || node.op !== Op.Assign) return source !== null;
    return (
      value.op !== Op.As &&
      this.code.statements.some((later, i) => i > position && storedLocal(later) !== this.result && mentions(later, source) > 0)
    );
  }

  /**
   * What the arm at `position` gives: its value, its `throw`, or `NOP` for the compiler's arm that throws when nothing matched. Null
   * if the code there is no arm.
   */
  private valueAt(position: number): Node | null {
    const { code, last } = this;
    const node = code.at(position);
    if (node.op === Op.Throw) return node.kids.length > 0 ? node : null;
    if (code.onward(position + 1) !== last + 1) return null;
    if (isUnmatched(node)) return NOP;
    return storedLocal(node) === this.result ? storedValue(node, this.result) : null;
  }

  /**
   * Handles the case in which all the tests are one Dispatch, as in `x switch { 1 => a, 2 or 3 => b, _ => c }`. That needs no search,
   * so there is no limit to the number of cases.
   */
  private table(): boolean {
    const { code, first } = this;
    const dispatch = code.at(first);
    if (dispatch.op !== Op.Dispatch) return false;
    if (this.site === null) return !dispatch.kids.slice(1).some((one) => this.valueAt(code.target(labelOf(one))) === null) && this.refuse();
    const tests = new Map<number, Node[]>();
    for (const one of dispatch.kids.slice(1)) {
      const { kids } = one;
      const target = code.target(labelOf(one));
      if (!tests.get(target)?.push(kids[Case.Pattern])) tests.set(target, [kids[Case.Pattern]]);
    }
    const choices: Choice[] = [];
    const arms = [...tests].sort(([a], [b]) => a - b);
    for (const [position, constants] of arms) {
      const value = this.valueAt(position);
      if (value === null) return false;
      const isLast = position === arms[arms.length - 1][0];
      if (isLast ? constants[0] !== NOP : constants.includes(NOP)) return this.refuse();
      const test = isLast ? pattern(PatternKind.Any) : constants.length === 1 ? constants[0] : pattern(PatternKind.Or, constants);
      choices.push({ test, guard: NOP, value });
    }
    const input = localOf(dispatch.kids[Switch.Value]);
    const isBound =
      input !== null && choices.some(({ value }) => mentions(value, input) > 0) && inputTemporaries(code, first, [input]).length > 0;
    if (isBound && this.search(first, Inputs.Variable)) return true;
    return this.isSpeakable(choices) && !this.isVariable(choices)
      ? this.commit(first, dispatch.kids[Switch.Value], choices, null)
      : this.refuse();
  }

  private refuse(): false {
    this.isRefused = true;
    return false;
  }

  /**
   * Tries to read the tests from `start` on as patterns. The first arm's guard looks like further tests, so if the longest reading
   * fails, shorter ones are tried.
   */
  private search(start: number, mode: Inputs): boolean {
    if (this.isRefused) return false;
    const { size: longest, inputs, version, hasMetAnother } = new Graph(this.code, start, mode, this.result);
    if (mode === Inputs.Variable && hasMetAnother) this.withSeveral.add(start);
    if (version > this.cursor.context.settings.version) return false;
    if (mode >= Inputs.Several && inputs.length < 2) return false;
    for (const needsGuard of this.isVariableCopied(start, inputs[0]?.node ?? NOP) ? [true, false] : [false]) {
      for (let size = longest; size > Math.max(this.first - start, longest - MAX_GUARD_TESTS); size--)
        if (this.attempt(new Graph(this.code, start, mode, this.result, size), mode, needsGuard)) return true;
    }
    return false;
  }

  /** The compiler copies a plain variable only if some arm has a guard. */
  private isVariableCopied(start: number, input: Node): boolean {
    const { body, context } = this.cursor;
    const copied = input.op === Op.Local ? storedValue(this.code.at(start - 1), input.operand) : NOP;
    return copied.op === Op.Local && copied.type === input.type && isTestedInPlace(copied.operand, body) && !context.compiler.isDebugBuild;
  }

  private attempt(graph: Graph, mode: Inputs, needsGuard: boolean): boolean {
    const { code, cursor } = this;
    if (graph.inputs.length > 1 !== mode >= Inputs.Several) return false;
    if (!graph.hasPlainInputs()) return false;
    graph.readArms(
      () => true,
      () => true,
    );
    const { arms } = graph;
    const values = new Map<Arm, Node>();
    for (const arm of arms) {
      const value = arm.position < graph.end ? null : this.valueAt(arm.content);
      if (value === null || (value === NOP && arm !== arms.at(-1))) return false;
      values.set(arm, value);
    }
    if (arms.length < 2 || new Set(arms.map(({ content }) => content)).size < arms.length) return false;
    const isGuarded = arms.some(({ guard }) => guard !== NOP);
    if (needsGuard && !isGuarded) return false;
    const unmatched = values.get(arms[arms.length - 1]) === NOP ? code.at(arms[arms.length - 1].content) : NOP;
    if (!canReorder(graph, unmatched)) return false;
    const temporaries = inputTemporaries(
      code,
      graph.start,
      graph.inputs.map(({ node }) => (node.op === Op.Local ? node.operand : null)),
    );
    // A guard might change the input, so with one the compiler tests a copy. Tests of the variable itself are then the author's `if`s.
    if (isGuarded && temporaries.length < graph.inputs.filter(({ node }) => node.op === Op.Local).length) return false;
    // Two arms that give `true` and `false` are an `is`. Its variables, unlike an arm's, may be used by later code.
    const isTruth =
      arms.length === 2 &&
      !isGuarded &&
      this.result.type.known === Known.Boolean &&
      arms.every((arm, i) => isInteger(values.get(arm) ?? NOP, 1 - i));
    if (
      !graph.bind(
        (arm) => [code.at(arm.content)].filter((node) => node !== unmatched),
        temporaries.filter((local) => mentions(unmatched, local) === 0 && !isTruth),
        isTruth ? arms[0] : null,
      )
    )
      return false;
    const patterns = inferPatterns(graph, graph.entry, arms, cursor.body, cursor.context);
    if (patterns === null) return false;
    const choices = arms.map((arm, i) => ({ test: patterns[i], guard: arm.guard, value: values.get(arm) ?? NOP }));
    if (isTruth && arms[0].bindings.length > 0 && !this.isCondition(choices)) return false;
    return (
      this.isSpeakable(choices) &&
      this.isLikely(graph, choices, unmatched !== NOP) &&
      this.commit(graph.start, graph.value(), choices, graph)
    );
  }

  private isSpeakable(choices: readonly Choice[]): boolean {
    const { version } = this.cursor.context.settings;
    return version >= LanguageVersion.CSharp14 || choices.every(({ test }) => versionOf(test) <= version);
  }

  private isCondition(choices: readonly Choice[]): boolean {
    if (this.result.type.known !== Known.Boolean || choices.length !== 2) return false;
    const [yes, no] = choices;
    const isLinear = !contains(yes.test, (node) => isKind(node, PatternKind.Or));
    return isInteger(yes.value, 1) && isInteger(no.value, 0) && yes.guard === NOP && no.test.kids.length === 0 && !isLinear;
  }

  /**
   * Whether to keep a switch statement that sets a variable, which gives the same IL. `switch (x) { … r = a; … } if (r > 0)` reads
   * better than a switch expression inside the condition.
   */
  private isVariable(choices: readonly Choice[]): boolean {
    const { site, result } = this;
    if (site === null || site.temporaries.length > 0 || result.whole.parts > 1 || this.isCondition(choices)) return false;
    const isTested = site.use.up(site.use.path.length - 1).op === Op.Branch;
    return isTested && this.code.at(this.first).op === Op.Dispatch && choices.every(({ value }) => value !== NOP);
  }

  /**
   * Whether something shows that the author wrote a switch expression or an `is`. The simplest ones give the same IL as
   * `if (c) r = a; else r = b;`, which is then kept.
   */
  private isLikely(graph: Graph, choices: readonly Choice[], hasUnmatched: boolean): boolean {
    const { site } = this;
    if (hasUnmatched) return true;
    const hasOwnJump = graph.stops.length > 0;
    if (site === null) return hasOwnJump && graph.defined.size > 0 && this.isCondition(choices);
    if (this.isVariable(choices)) return false;
    if (
      isCopied(site) ||
      fillsCreation(site.use.up(site.use.path.length - 1)) ||
      (hasOwnJump && (graph.inputs.length === 1 || choices.length > 2))
    )
      return true;
    if (graph.inputs.length > 1) return false;
    // One of the tests and the last guard both jump to the last arm when they fail, past other arms. Nested `if`s do not do that.
    const isCrossed =
      choices.length > 2 &&
      choices[choices.length - 2].guard !== NOP &&
      choices[0].guard !== NOP &&
      (graph.firstJumps.get(graph.arms[choices.length - 1].position) ?? graph.size) < graph.size;
    if (choices.some(({ guard }) => guard !== NOP)) return isCrossed || this.code.at(graph.start - 1).kids[Assign.Value]?.op === Op.Local;
    if (this.isCondition(choices) || choices.length > 2) return true;
    const isPlain = [...graph.atoms].every(
      ({ test, subject, type }) => subject.parent === null && test !== Test.Null && type.known !== Known.Boolean,
    );
    return isPlain && (site.use.up(1).op === Op.Return || site.temporaries.length > 0);
  }

  private commit(start: number, input: Node, choices: readonly Choice[], graph: Graph | null): true {
    const { code, cursor, result, site } = this;
    const arms = choices.map(({ test, guard, value }) => (value === NOP ? NOP : new Node(Op.Arm, NO_TYPE, null, [test, guard, value])));
    const node = this.isCondition(choices)
      ? new Node(Op.Is, result.type, null, [input, choices[0].test]).with(IsFlag.Spills)
      : new Node(Op.SwitchExpression, result.type, null, [input, ...arms.filter((arm) => arm !== NOP)]);
    retain(node.at(code.at(start)));
    for (const old of code.statements.slice(start)) release(old);
    graph?.separate(cursor.body, (arm) => [arms[graph.arms.indexOf(arm)]]);
    noteInputs(
      input,
      choices.some(({ guard }) => guard !== NOP),
      cursor.context,
    );
    cursor.body.features |= node.op === Op.Is ? Feature.JumpTable | Feature.Patterns : Feature.JumpTable;
    for (let i = start; i < this.first; i++) cursor.takePrevious();
    const count = this.last + 1 - this.first;
    if (site === null) {
      setCounts(result, { stores: 1 });
      cursor.replace(count, store(result, node));
    } else {
      setCounts(result, { loads: 0, addresses: 0 });
      site.fill(node, cursor.body);
      cursor.replace(count);
    }
    return true;
  }
}

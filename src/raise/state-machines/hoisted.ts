// Finds the variables that each field of a state machine stood for. An optimised build reuses a field for several variables and
// temporaries in turn, and names it after the first. Every build clears a field that holds references at the end of its variable's
// scope.

import { hasBracket } from '../../compiler/names/members.ts';
import { namesAnonymousType } from '../../compiler/names/types.ts';
import { Inlining, type Label, type Local, LocalKind } from '../../ir/body.ts';
import { statement } from '../../ir/build.ts';
import type { Context } from '../../ir/context.ts';
import { dropStore, recount, release } from '../../ir/counts.ts';
import { assignedVariable } from '../../ir/expect.ts';
import { isNull, isStackLoad, storedLocal } from '../../ir/match.ts';
import { Flag, NO_KIDS, NOP, type Node, Op } from '../../ir/node.ts';
import { Assign } from '../../ir/parts.ts';
import { allowInlining, forbidInlining } from '../../ir/temporaries.ts';
import { contains, forEachJump, mentions } from '../../ir/walk.ts';
import { Known } from '../../symbols/known.ts';
import { splitVariables } from '../temporaries/split.ts';
import { blocksOf, erase } from './flat-code.ts';
import type { AsyncCode, Machine } from './machine.ts';
import { ScopeEnd, type ScopeHint } from './scopes.ts';

/** A statement, with how many statements and suspensions come before it in the method. */
interface Place {
  readonly node: Node;
  readonly order: number;
  readonly suspensions: number;
  /** How many times a try block or a handler has begun or ended before it. */
  readonly regions: number;
  readonly depth: number;
  /** For a label: the first and last statements that jump to it. */
  firstJump: number;
  lastJump: number;
}

/** One part of a split field, with the statements that first and last mention it. */
interface Life {
  readonly local: Local;
  readonly first: Place;
  last: Place;
}

/** Splits the fields into variables, and returns what the code shows about their scopes. */
export function recoverVariables(machine: Machine, context: Context): ReadonlyMap<Local, ScopeHint> {
  const { body } = machine;
  recount(body);
  splitVariables.run(body, context);
  const text = new Text(machine);
  dropBookkeeping(machine);
  const hints = new Map<Local, ScopeHint>();
  for (const [field, lives] of text.lives) new FieldHistory(machine, context, text, field, hints).read(lives);
  return hints;
}

export function dropBookkeeping({ bookkeeping }: AsyncCode): void {
  for (const node of [...bookkeeping].reverse()) {
    if (storedLocal(node)?.uses !== 0) continue;
    const value = node.kids[Assign.Value];
    dropStore(assignedVariable(node));
    if (value.op !== Op.Local && value.op !== Op.Const) node.become(value);
    else {
      release(value);
      erase(node);
    }
  }
}

/** The method's statements in the order of its text. */
class Text {
  readonly places: Place[] = [];
  /** The lives of each field, in the order in which they begin. */
  readonly lives = new Map<Local, Life[]>();
  private readonly byPart = new Map<Local, Life>();
  private readonly machine: Machine;
  private suspensions = 0;
  private regions = 0;

  constructor(machine: Machine) {
    this.machine = machine;
    this.add(machine.body.root.kids, 0);
    const labels = new Map<Label, Place>();
    for (const place of this.places) if (place.node.op === Op.Label) labels.set(place.node.operand, place);
    for (const { node, order } of this.places) {
      if (node.op <= Op.Label || node.op === Op.Try) continue;
      forEachJump(node, (label): undefined => {
        const place = labels.get(label);
        if (place === undefined) return;
        place.firstJump = Math.min(place.firstJump, order);
        place.lastJump = order;
      });
    }
  }

  /** Whether some place after `from`, up to and including `to`, passes the test. */
  some(from: Place, to: Place, test: (place: Place) => boolean): boolean {
    for (let i = from.order + 1; i <= to.order; i++) if (test(this.places[i])) return true;
    return false;
  }

  private add(statements: readonly Node[], depth: number): void {
    for (const node of statements) {
      if (node.op === Op.Nop) continue;
      const order = this.places.length;
      const place: Place = { node, order, suspensions: this.suspensions, regions: this.regions, depth, firstJump: order, lastJump: -1 };
      this.places.push(place);
      if (node.op !== Op.Try) this.note(node, place);
      else {
        for (const block of blocksOf(node)) {
          this.regions++;
          this.add(block.kids, depth + 1);
        }
        this.regions++;
      }
    }
  }

  private note(node: Node, place: Place): void {
    const { op } = node;
    if (op === Op.Await || op === Op.YieldReturn) this.suspensions++;
    if (op !== Op.Local) for (let i = 0, kids = node.kids; i < kids.length; i++) this.note(kids[i], place);
    else if (node.operand.kind === LocalKind.Hoisted && this.machine.hoisted.has(node.operand.whole)) this.extendLife(node.operand, place);
  }

  private extendLife(local: Local, place: Place): void {
    const known = this.byPart.get(local);
    if (known) known.last = place;
    else {
      const life = { local, first: place, last: place };
      this.byPart.set(local, life);
      if (!this.lives.get(local.whole)?.push(life)) this.lives.set(local.whole, [life]);
    }
  }
}

/** How many statements the step of a `for` takes before it is folded. */
const MAX_STEP_LENGTH = 3;

function isLoopHead(place: Place): boolean {
  return place.lastJump > place.order;
}

/** Groups the parts of one field's life into variables. */
class FieldHistory {
  private readonly machine: Machine;
  private readonly text: Text;
  private readonly hints: Map<Local, ScopeHint>;
  private readonly isDebug: boolean;
  private readonly isReused: boolean;
  private readonly isOutermost: boolean;
  private name: string;
  /** The variable whose scope is open, from its first mention to its last so far. */
  private open: Life | null = null;

  constructor(machine: Machine, context: Context, text: Text, field: Local, hints: Map<Local, ScopeHint>) {
    this.machine = machine;
    this.text = text;
    this.hints = hints;
    this.isOutermost = machine.outermost.has(field);
    this.isDebug = context.compiler.isDebugBuild;
    this.isReused = !this.isDebug && !this.isOutermost;
    this.name = field.name;
  }

  read(lives: readonly Life[]): void {
    let isClear = true;
    const isScratchField = this.name === '' && !this.machine.clearsVariables;
    for (const [index, life] of lives.entries()) {
      const { local } = life;
      const isCleanUp: boolean =
        isClearing(life) &&
        (isScratchField || this.isReused
          ? isScratchField || !isClear
          : index === lives.length - 1 && (!this.isOutermost || this.name === ''));
      isClear = isCleanUp;
      if (isCleanUp) {
        const isSkipped = this.open !== null && this.isSkippedByContinue(this.open, life.first);
        if (this.open === null || this.open.last.order < life.first.order) this.close(life.first);
        this.dropCleanUp(life.first, isSkipped);
      } else if (local.stores + local.uses > 0) this.add(life, lives[index + 1]);
    }
    this.close(null);
  }

  /** Whether the clean-up ends the body of a loop, and a jump from within the variable's scope goes past it to the loop's steps or test. */
  private isSkippedByContinue({ first }: Life, { order }: Place): boolean {
    const { places } = this.text;
    const next = places[order + 1];
    if (next?.node.op !== Op.Label || next.lastJump <= first.order || next.lastJump > order) return false;
    const isLoopTest = ({ node, firstJump }: Place): boolean =>
      node.op === Op.Label && firstJump < first.order && places[firstJump].node.op === Op.Goto && isLoopHead(places[firstJump + 1]);
    return places.slice(order + 1, order + 2 + MAX_STEP_LENGTH).some(isLoopTest);
  }

  /**
   * Removes a store that clears a field. At the end of a loop it may leave an empty marker, which tells the jumps that lead to it from
   * those that lead past it. Only the latter are `continue`.
   */
  private dropCleanUp({ node, order }: Place, isSkipped: boolean): void {
    const next = this.text.places[order + 1]?.node ?? NOP;
    let first = order;
    while (
      first > 1 &&
      (this.text.places[first - 1].node.op === Op.Nop || isNull(this.text.places[first - 1].node.kids[Assign.Value] ?? NOP))
    )
      first--;
    if (next.op === Op.Branch && !this.isDebug) this.noteErasedCondition(order, next);
    const endsLoop = next.op === Op.Goto && next.operand.offset < next.offset && this.text.places[first - 1]?.node.op === Op.Label;
    if (!this.isDebug && (isSkipped || (endsLoop && !next.has(Flag.Leave)))) node.become(statement(Op.Scope, NO_KIDS, []));
    else erase(node);
  }

  /** A saved operand is cleared after its statement. So a condition that waits on the stack meanwhile was the author's variable. */
  private noteErasedCondition(cleanUp: number, test: Node): void {
    const { places } = this.text;
    let at = cleanUp;
    while (at > 0 && (places[at].node.op === Op.Nop || storedLocal(places[at].node)?.kind === LocalKind.Hoisted)) at--;
    const { node } = places[at];
    const condition = storedLocal(node);
    const isErased = condition?.kind === LocalKind.Stack && condition.type.known === Known.Boolean && mentions(test, condition) > 0;
    if (isErased && node.kids[Assign.Value].op === Op.Call) node.kids[Assign.Value].with(Flag.Materialized);
  }

  private add(life: Life, next: Life | undefined): void {
    const { local } = life;
    if (this.open && this.isReused && this.hasEnded(this.open, life)) this.close(null, true);
    local.name = this.name;
    if (this.name !== '') forbidInlining(local);
    else if (this.isSpilled(life) && !this.outlivesStatement(life, next)) allowInlining(local);
    if (this.open && local.inlining !== Inlining.Free) {
      local.whole = this.open.local;
      local.whole.parts++;
      if (life.last.order > this.open.last.order) this.open.last = life.last;
      return;
    }
    local.whole = local;
    local.parts = 1;
    if (local.inlining !== Inlining.Free || (this.open === null && next && isClearing(next))) this.open = { ...life };
  }

  private close(cleanUp: Place | null, isGivenUp = false): void {
    const { open, machine } = this;
    this.open = null;
    if (this.isReused) this.name = '';
    if (open === null || !machine.clearsVariables || !this.isSuspended(open) || (open.local.inlining === Inlining.Free && this.isDebug))
      return;
    const { local, first, last } = open;
    if (cleanUp) {
      const isWider = cleanUp.depth < first.depth || this.text.some(last, cleanUp, (place) => place.firstJump < first.order);
      this.hints.set(local, { end: ScopeEnd.Cleared, offset: cleanUp.node.offset, isWider });
    } else if (this.isOutermost || local.type.isReferenceType) {
      const isUnreached = isGivenUp || machine.clearsOutermost;
      const end = this.isOutermost ? ScopeEnd.Outermost : isUnreached ? ScopeEnd.Unreached : ScopeEnd.Unknown;
      this.hints.set(local, { end, offset: -1, isWider: false });
    }
  }

  /** Whether the open variable's scope has ended without the field being cleared, so that `next` belongs to another variable. */
  private hasEnded(open: Life, next: Life): boolean {
    if (next.first.order <= open.last.order || !this.isSuspended(open) || !this.isSuspended(next)) return false;
    const isLoopVariable = this.text.places[open.first.order + 1]?.node.op === Op.Goto;
    return isLoopVariable || this.text.some(open.last, next.first, (place) => place.firstJump < open.first.order);
  }

  private isSuspended({ first, last }: Life): boolean {
    const { places } = this.text;
    if (last.suspensions > (places[first.order + 1] ?? last).suspensions) return true;
    return this.text.some(first, last, (place) => isLoopHead(place) && places[place.lastJump].suspensions > place.suspensions);
  }

  /** Whether it holds an operand that would have stayed on the stack but for an await. */
  private isSpilled(life: Life): boolean {
    const { local, first, last } = life;
    if (!this.machine.kickoff.isAsync || local.stores > 2 || storedLocal(first.node) !== local) return false;
    if (local.type.def && hasBracket(local.type.def.name) && !namesAnonymousType(local.type.def.name)) return false;
    if (local.addresses > 0 || first.regions !== last.regions || this.text.some(first, last, isLoopHead)) return false;
    if (this.text.some(first, last, (place) => place !== last && isOwnStatement(place.node))) return false;
    if (local.stores === 2) return local.loads <= 2 && this.isChosenByAwait(life);
    if (first.node.kids[Assign.Value].op === Op.Await || this.isSuspended(life)) return true;
    return local.loads === 1 && storedLocal(last.node)?.name === '' && last.node.kids[Assign.Value].operand === local;
  }

  /** Whether its two stores are the arms of a `?:`, `&&`, `||` or `??`, one of which awaits. */
  private isChosenByAwait({ local, first, last }: Life): boolean {
    const { places } = this.text;
    const isSecondStore = (place: Place): boolean => storedLocal(place.node) === local;
    const second = places.slice(first.order + 1, last.order).find(isSecondStore);
    if (second === undefined || places[second.order + 1].node.op !== Op.Label) return false;
    const otherArm = places[first.order + 2];
    const start = otherArm.node.op === Op.Label ? places[otherArm.firstJump] : first;
    return places[second.order + 1].suspensions > start.suspensions;
  }

  /**
   * Whether the field is cleared too late to be a temporary. A temporary is cleared right after its statement, but the author's
   * variable only at the end of its block.
   */
  private outlivesStatement({ last }: Life, next: Life | undefined): boolean {
    if (next === undefined || !isClearing(next) || last.node.op >= Op.Block || storedLocal(last.node)) return false;
    return this.text.some(last, next.first, ({ node }) => node.op === Op.Call && !contains(node, isStackLoad));
  }
}

/** Whether the statement is surely one that the author wrote, and not a piece of a later statement's expression. */
function isOwnStatement(node: Node): boolean {
  if (node.op === Op.Await || node.op === Op.YieldReturn) return true;
  const maySaveOperand = ({ op, operand: local }: Node): boolean =>
    op === Op.Local && !local.isParameter && (local.name === '' || local.whole !== local);
  return node.op === Op.Call && !contains(node, maySaveOperand);
}

function isClearing({ local, first }: Life): boolean {
  const value = storedLocal(first.node) === local ? first.node.kids[Assign.Value] : NOP;
  return local.uses === 0 && local.stores === 1 && (isNull(value) || value.op === Op.Default);
}

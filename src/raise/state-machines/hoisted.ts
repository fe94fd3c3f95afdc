// Finds the variables that a field stood for. An optimised build gives a field to one variable or temporary after another,
// naming it for the first, and any build clears a field that holds references where its variable's scope ends.

import { type Label, type Local, LocalKind } from '../../ir/body.ts';
import { recount, release } from '../../ir/counts.ts';
import { isNull, storedLocal } from '../../ir/match.ts';
import { NOP, type Node, Op } from '../../ir/node.ts';
import { forEachJump, walk } from '../../ir/walk.ts';
import type { Context } from '../context.ts';
import { splitVariables } from '../temporaries/split.ts';
import { blocksOf, erase } from './flat-code.ts';
import type { Machine } from './machine.ts';

/** A statement, with counts of what comes before it in the text. */
interface Place {
  readonly node: Node;
  readonly order: number;
  readonly suspensions: number;
  /** Try blocks that have begun or ended. */
  readonly regions: number;
  /** For a label: the first and last statements that jump to it. */
  firstJump: number;
  lastJump: number;
}

/** The text between the first and last mention of a part of a field's life. */
interface Life {
  readonly local: Local;
  readonly first: Place;
  last: Place;
}

export function recoverVariables(machine: Machine, context: Context): void {
  const { body } = machine;
  recount(body);
  splitVariables.run(body, context);
  const text = new Text(machine);
  dropBookkeeping(machine);
  for (const [field, lives] of text.lives) new FieldHistory(machine, context, text, field).read(lives);
}

function dropBookkeeping(machine: Machine): void {
  for (const node of [...machine.bookkeeping].reverse()) {
    if (storedLocal(node)?.uses !== 0) continue;
    const value = node.kids[1];
    node.kids[0].local.stores--;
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
  /** By field, in the order in which they begin. */
  readonly lives = new Map<Local, Life[]>();
  private readonly byPart = new Map<Local, Life>();
  private readonly machine: Machine;
  private suspensions = 0;
  private regions = 0;

  constructor(machine: Machine) {
    this.machine = machine;
    this.add(machine.body.root.kids);
    const labels = new Map<Label, Place>();
    for (const place of this.places) if (place.node.op === Op.Label) labels.set(place.node.label, place);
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

  private add(statements: readonly Node[]): void {
    for (const node of statements) {
      if (node.op === Op.Nop) continue;
      const order = this.places.length;
      const place: Place = { node, order, suspensions: this.suspensions, regions: this.regions, firstJump: order, lastJump: -1 };
      this.places.push(place);
      if (node.op !== Op.Try) walk(node, (inner) => this.note(inner, place));
      else {
        for (const block of blocksOf(node)) {
          this.regions++;
          this.add(block.kids);
        }
        this.regions++;
      }
    }
  }

  private note(node: Node, place: Place): void {
    if (node.op === Op.Await || node.op === Op.YieldReturn) this.suspensions++;
    if (node.op !== Op.Local || !this.machine.hoisted.has(node.local.whole)) return;
    const known = this.byPart.get(node.local);
    if (known) known.last = place;
    else {
      const life = { local: node.local, first: place, last: place };
      this.byPart.set(node.local, life);
      if (!this.lives.get(node.local.whole)?.push(life)) this.lives.set(node.local.whole, [life]);
    }
  }
}

function isLoopHead(place: Place): boolean {
  return place.lastJump > place.order;
}

/** Groups the parts of one field's life into variables. */
class FieldHistory {
  private readonly machine: Machine;
  private readonly text: Text;
  private readonly isReused: boolean;
  private readonly isOutermost: boolean;
  private name: string;
  /** The variable whose scope is open, from its first mention to its last so far. */
  private open: Life | null = null;

  constructor(machine: Machine, context: Context, text: Text, field: Local) {
    this.machine = machine;
    this.text = text;
    this.isOutermost = machine.outermost.has(field);
    this.isReused = !context.isDebugBuild && !this.isOutermost;
    this.name = field.name;
  }

  read(lives: readonly Life[]): void {
    let isClear = true;
    for (const life of lives) {
      if (life.local.stores + life.local.uses === 0) {
        isClear = false;
        continue;
      }
      const isCleanUp: boolean = isClearing(life) && (this.isReused ? !isClear : life === lives.at(-1) && (!this.isOutermost || this.name === ''));
      isClear = isCleanUp;
      if (isCleanUp) {
        erase(life.first.node);
        if (this.open === null || this.open.last.order < life.first.order) this.close();
        continue;
      }
      if (this.open && this.isReused && this.hasEnded(this.open, life)) this.close();
      const { local } = life;
      local.name = this.name;
      local.whole = this.open?.local ?? local;
      if (this.open) {
        this.open.local.parts++;
        if (life.last.order > this.open.last.order) this.open.last = life.last;
      } else {
        local.parts = 1;
        this.open = { ...life };
      }
      if (this.name !== '') local.kind = LocalKind.Hoisted;
      else if (this.isSpilled(life)) {
        local.kind = LocalKind.Stack;
        if (local.whole === local) this.close();
        else local.whole.parts--;
        local.whole = local;
      }
    }
  }

  private close(): void {
    this.open = null;
    if (this.isReused) this.name = '';
  }

  /** Whether the open variable's scope is over, though nothing was cleared, and the field has gone to another. */
  private hasEnded(open: Life, next: Life): boolean {
    if (next.first.order <= open.last.order || !this.isSuspended(open) || !this.isSuspended(next)) return false;
    const isLoopVariable = this.text.places[open.first.order + 1]?.node.op === Op.Goto;
    return isLoopVariable || this.text.some(open.last, next.first, (place) => place.firstJump < open.first.order);
  }

  private isSuspended({ first, last }: Life): boolean {
    return last.suspensions > (this.text.places[first.order + 1] ?? last).suspensions || this.text.some(first, last, isLoopHead);
  }

  /** Whether it holds an operand that would have stayed on the stack but for an await. */
  private isSpilled(life: Life): boolean {
    const { local, first, last } = life;
    if (!this.machine.kickoff.isAsync || local.stores !== 1 || storedLocal(first.node) !== local) return false;
    if (local.type.def?.name.includes('<') && !local.type.def.name.includes('AnonymousType')) return false;
    if (local.addresses > 0 || first.regions !== last.regions || this.text.some(first, last, isLoopHead)) return false;
    if (this.text.some(first, last, (place) => place.node.op === Op.YieldReturn && place !== last)) return false;
    if (first.node.kids[1].op === Op.Await || this.isSuspended(life)) return true;
    return local.loads === 1 && storedLocal(last.node)?.name === '' && last.node.kids[1].operand === local;
  }
}

function isClearing({ local, first }: Life): boolean {
  const value = storedLocal(first.node) === local ? first.node.kids[1] : NOP;
  return local.uses === 0 && local.stores === 1 && (isNull(value) || value.op === Op.Default);
}

import type { Label } from '../../ir/body.ts';
import { isBareReturn } from '../../ir/match.ts';
import { NOP, type Node, Op } from '../../ir/node.ts';
import { forEachJump } from '../../ir/walk.ts';

/** Where a label of a list is, and the first and last statements that jump to it, nested ones counting as their outermost. */
export interface Site {
  readonly position: number;
  first: number;
  last: number;
}

/** Where each label of a body ends up. Jumps were sent straight there, so structure must be matched by this. */
export class Destinations {
  private readonly landings = new Map<Label, Node>();

  note(statements: readonly Node[]): void {
    for (let i = 0; i + 1 < statements.length; i++)
      if (statements[i].op === Op.Label) this.landings.set(statements[i].label, statements[i + 1]);
  }

  /** The label that a chain of `leave`s from this one ends at. */
  of(start: Label): Label {
    let label = start;
    for (let hops = this.landings.size; hops > 0; hops--) {
      const landing = this.landing(label);
      if (landing.op !== Op.Goto || landing.label.offset < label.offset) break;
      label = landing.label;
    }
    return label;
  }

  /** The statement after a label. */
  landing(label: Label): Node {
    return this.landings.get(label) ?? NOP;
  }

  isReturn(label: Label): boolean {
    return isBareReturn(this.landing(this.of(label)));
  }
}

/** One block of flat code, indexed so that a range can be checked for jumps into it. */
export class FlatList {
  readonly statements: readonly Node[];
  private readonly sites = new Map<Label, Site>();

  constructor(statements: readonly Node[]) {
    this.statements = statements;
    for (let i = 0; i < statements.length; i++) {
      if (statements[i].op === Op.Label) this.sites.set(statements[i].label, { position: i, first: statements.length, last: -1 });
    }
    if (this.sites.size === 0) return;
    let source = 0;
    const note = (label: Label): undefined => {
      const site = this.sites.get(label);
      if (site === undefined) return;
      site.first = Math.min(site.first, source);
      site.last = source;
    };
    for (; source < statements.length; source++) if (statements[source].op > Op.Label) forEachJump(statements[source], note);
  }

  at(position: number): Node {
    return position >= 0 && position < this.statements.length ? this.statements[position] : NOP;
  }

  site(label: Label): Site | undefined {
    return this.sites.get(label);
  }

  /** -1 for a label of another block. */
  positionOf(label: Label): number {
    return this.sites.get(label)?.position ?? -1;
  }

  /** The first position in `[start, end)` with a label that is jumped to from outside `[from, to)`, or -1. */
  firstEntry(start: number, end: number, from = start, to = end): number {
    for (let i = start; i < end; i++) {
      const site = this.statements[i].op === Op.Label ? this.sites.get(this.statements[i].label) : undefined;
      if (site !== undefined && (site.first < from || site.last >= to)) return i;
    }
    return -1;
  }

  /** Whether `[start, end)` is only entered by falling into it, and so can become a block. */
  isSealed(start: number, end: number): boolean {
    return this.firstEntry(start, end) < 0;
  }

  /** The labels outside `[start, end)` that it jumps to. */
  exits(start: number, end: number): Label[] {
    const exits = new Set<Label>();
    const note = (label: Label): undefined => {
      const position = this.positionOf(label);
      if (position < start || position >= end) exits.add(label);
    };
    for (let i = start; i < end; i++) if (this.statements[i].op > Op.Label) forEachJump(this.statements[i], note);
    return [...exits];
  }
}

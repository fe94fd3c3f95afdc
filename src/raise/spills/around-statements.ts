// A switch expression, an `is` with alternatives, and a collection or string that needs a loop or jump are lowered to
// statements. Whatever the expression around one had evaluated by then is first put in temporaries.
//
//   t = a; r = x switch { … }; F(this, t, r);    =>    F(this, a, x switch { … });

import { type Body, Feature, Inlining, type Local, LocalKind } from '../../ir/body.ts';
import { clone } from '../../ir/build.ts';
import { read, retire } from '../../ir/counts.ts';
import { findEagerUse, type Use } from '../../ir/evaluation-order.ts';
import { isSingleStore, isThis } from '../../ir/match.ts';
import { Flag, type Node, Op } from '../../ir/node.ts';
import { IsFlag } from '../../ir/op-flags.ts';
import { AddressOf } from '../../ir/parts.ts';
import { allowInlining, isUnnamedSlot } from '../../ir/temporaries.ts';
import { contains, walk } from '../../ir/walk.ts';
import { inlineArrayHelper } from '../creation/inline-array.ts';
import type { Pass } from '../pass.ts';
import type { Cause } from './choices.ts';

/** Whether a part of the value is lowered to statements. As the right side of `&&` or `||`, it would go through a temporary. */
export function needsStatements(value: Node): boolean {
  return contains(value, (node) => node.op === Op.SwitchExpression || (node.op === Op.Is && node.has(IsFlag.Spills)));
}

/** Whether the compiler evaluates this operand after the statements, without saving it, because nothing can change it. */
function staysPut(node: Node): boolean {
  if (inlineArrayHelper(node) === 'ElementRef') return node.kids.every(staysPut);
  if (node.op === Op.Const || isThis(node) || (node.op === Op.Local && node.type.isByRef && node.operand.isParameter)) return true;
  if (node.op === Op.Field) return node.operand.isStatic && node.operand.isReadOnly;
  if (node.op !== Op.AddressOf || node.has(Flag.Temporary)) return false;
  const [place] = node.kids;
  return place.op === Op.Local || (place.op === Op.Field && place.kids.every(staysPut));
}

/** Where a statement reads the result of an expression that was lowered to statements. */
export class SpillSite {
  readonly use: Use;
  /** The variables in which earlier operands were saved. */
  readonly temporaries: Local[] = [];
  /** The earlier operands that were not saved. */
  private readonly unspilled: Node[] = [];

  private constructor(use: Use) {
    this.use = use;
  }

  /**
   * Null unless every operand that `user` evaluates before `result` is as the compiler leaves it: saved, or in no need of that.
   * `absorbed` is how many times the address of `result` is taken by the statements that the caller will remove.
   */
  static find(user: Node, result: Local, absorbed = 0): SpillSite | null {
    const use = findEagerUse(user, result);
    if (use === null || !isUnnamedSlot(result) || result.addresses - absorbed > (use.up(1).op === Op.AddressOf ? 1 : 0)) return null;
    const site = new SpillSite(use);
    const isSpilled = use.everyOperandBefore(0, (operand, isPlace) =>
      isPlace ? operand.op === Op.Tuple || operand.kids.every((kid) => site.accepts(kid)) : site.accepts(operand),
    );
    return isSpilled ? site : null;
  }

  private accepts(node: Node): boolean {
    if (staysPut(node)) return this.unspilled.push(node) > 0;
    if (node.op === Op.Local && node.operand.inlining === Inlining.Free) return true;
    if (node.op === Op.AddressOf && node.kids[AddressOf.Place].op === Op.Field)
      return node.kids[AddressOf.Place].kids.every((kid) => this.accepts(kid));
    if (node.op !== Op.Local) return false;
    const local = node.operand;
    const isSaved = isUnnamedSlot(local) && isSingleStore(local) && local.addresses === 0 && local.loads <= 2;
    if (isSaved) this.temporaries.push(local);
    return isSaved;
  }

  /** Puts the value in, and leaves the temporaries for the general rules to fold as if they had stayed on the stack. */
  fill(value: Node, body: Body): void {
    if (this.use.up(1).op === Op.AddressOf) this.use.up(1).with(Flag.Temporary);
    this.use.replace(0, value);
    body.features |= Feature.JumpTable;
    for (const local of this.temporaries) allowInlining(local);
    for (const node of this.unspilled) {
      const standIn = body.addLocal(LocalKind.Stack, node.type);
      standIns.set(standIn, clone(node));
      node.become(read(standIn));
    }
  }
}

/**
 * A value is only inlined past stack variables, so in `t = a; F(this, t, …)` the `this` would stop `a`. While rules run, a stack
 * variable therefore stands in for each operand that was not saved. `restoreUnspilled` then puts the operands back.
 */
const standIns = new WeakMap<Local, Node>();

export const restoreUnspilled: Pass = {
  name: 'restore unspilled',
  needs: Feature.JumpTable,
  run(body) {
    if (!body.locals.some((local) => standIns.has(local))) return;
    walk(body.root, (node) => {
      const original = node.op === Op.Local ? standIns.get(node.operand) : undefined;
      if (original) node.become(clone(original));
    });
  },
};

export const STATEMENTS: Cause<SpillSite> = {
  name: 'statements',
  requires: { needs: Feature.JumpTable },
  isIn: needsStatements,
  findSite: (user, result) => SpillSite.find(user, result),
  coalescesInto: (left, result) => left.type === result.type,
  isCopyOfLeft: (local, { context: { compiler } }) => isUnnamedSlot(local) && (compiler.isDebugBuild || compiler.keepsVariables),
  replace(cursor, count, result, value, site) {
    site.fill(value, cursor.body);
    retire(result);
    cursor.replace(count);
  },
};

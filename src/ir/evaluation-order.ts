import { Known } from '../symbols/known.ts';
import { Inlining, type Local } from './body.ts';
import { dereference } from './build.ts';
import { release, retain } from './counts.ts';
import { isAssignment, isStackLoad, isThis, mayFault } from './match.ts';
import { Flag, NOP, type Node, Op } from './node.ts';
import { factByOp, Purity } from './op-facts.ts';
import { CollectionFlag } from './op-flags.ts';
import { AddressOf, Deref, Instance } from './parts.ts';
import { contains } from './walk.ts';

/** A place in a statement where a variable is named. */
export class Use {
  /** From the Local node outwards to the statement. */
  readonly path: readonly Node[];

  constructor(path: readonly Node[]) {
    this.path = path;
  }

  /** 0 is the Local itself and 1 its parent; `NOP` beyond the statement. */
  up(levels: number): Node {
    return levels < this.path.length ? this.path[levels] : NOP;
  }

  /**
   * Whether `test` holds for every operand that the statement evaluates before `up(levels)`. In `a[i] = F(b, x)`, those
   * before `x` are `b` and `a[i]`, and `isPlace` is true for `a[i]`, which is assigned and not read.
   */
  everyOperandBefore(levels: number, test: (operand: Node, isPlace: boolean) => boolean): boolean {
    const { path } = this;
    for (let level = levels + 1; level < path.length; level++) {
      const { kids, op } = path[level];
      const assigns = op === Op.Assign || op === Op.Deconstruct;
      for (let i = 0; kids[i] !== path[level - 1]; i++) if (!test(kids[i], assigns && i === 0)) return false;
    }
    return true;
  }

  /** Puts `value` in place of `up(levels)`. The caller updates the use counts. */
  replace(levels: number, value: Node): void {
    const parent = this.up(levels + 1);
    if (parent.op === Op.Deref && value.op === Op.AddressOf) this.cancelAddress(levels + 1, value);
    else if (parent === NOP) this.path[levels].become(value);
    else parent.kids[parent.kids.indexOf(this.path[levels])] = value;
  }

  /** `*&x` is `x`, so what was counted as an address becomes a load or a store, as the node above makes it. */
  private cancelAddress(level: number, address: Node): void {
    const deref = this.up(level);
    let above = Math.min(level + 1, this.path.length - 1);
    while (this.up(above).op === Op.Tuple && above < this.path.length - 1) above++;
    const user = address.kids[AddressOf.Place].op === Op.Local ? this.up(above) : NOP;
    deref.kids[Deref.Address] = address;
    release(user);
    deref.become(dereference(address, deref.type).with(deref.flags));
    retain(user);
  }
}

enum Search {
  Found,
  Continue,
  Stop,
}

/**
 * Where `statement` first names `local`, if a value could be computed there instead of just before the statement.
 * Only stack values may come before it, which is how the compiler's own temporaries are used and so keeps the IL as it is;
 * `canPass` may allow more, such as nodes that the value cannot affect.
 */
export function findFirstUse(statement: Node, local: Local, canPass: ((node: Node) => boolean) | null = null): Use | null {
  const path: Node[] = [];
  return search(statement, local, canPass, path, false) === Search.Found ? new Use(path) : null;
}

const passAll = (): boolean => true;

/** The first mention of a variable among what a statement is sure to evaluate, whatever comes before it. */
export function findEagerUse(statement: Node, local: Local): Use | null {
  return findFirstUse(statement, local, passAll);
}

/** Whether the compiler evaluates this operand after a later await, as it sees no need to save it. */
export function staysInPlace(node: Node, isPlace: boolean): boolean {
  switch (node.op) {
    case Op.Nop:
    case Op.Const:
      return true;
    case Op.Local:
      return isPlace || isStackLoad(node) || isThis(node);
    case Op.AddressOf:
      // What is copied to a temporary is a value, and a value is saved before the await.
      return staysInPlace(node.kids[AddressOf.Place], !node.has(Flag.Temporary));
    case Op.Field:
      if (node.kids.length === 0) return isPlace || node.operand.isReadOnly;
      return isPlace && staysInPlace(node.kids[Instance.Receiver], false);
    case Op.Element:
    case Op.Property:
    case Op.Deref:
      return isPlace && node.kids.every((kid) => staysInPlace(kid, false));
    default:
      return false;
  }
}

/**
 * Where the statement names `local` in the operand of an `await`, if only operands that stay in place come before that `await`. They are
 * evaluated after it, so they do not stop the value.
 */
export function findAwaitedUse(statement: Node, local: Local): Use | null {
  const use = findEagerUse(statement, local);
  const level = use?.path.findLastIndex(({ op }) => op === Op.Await) ?? -1;
  if (use === null || level < 0 || findFirstUse(use.up(level), local) === null) return null;
  return use.everyOperandBefore(level, (operand, isPlace) => staysInPlace(operand, isPlace) && !contains(operand, mayFault)) ? use : null;
}

const EAGER_KIDS = factByOp((facts) => facts.eagerKids);
const PURITY = factByOp(({ purity }) => purity);

/** How many of a node's kids are evaluated exactly once, before anything else that it does. */
export function eagerKids(node: Node): number {
  // A collection that is filled through `Add` runs its constructor first. Only that of a list is sure to have no effect.
  if (node.op === Op.Collection && node.has(CollectionFlag.Grows) && node.type.known !== Known.List) return 0;
  return EAGER_KIDS[node.op] ?? node.kids.length;
}

function search(node: Node, local: Local, canPass: ((node: Node) => boolean) | null, path: Node[], isPlace: boolean): Search {
  const { kids, op } = node;
  if (op === Op.Local) {
    if (node.operand !== local)
      return isPlace || node.operand.inlining === Inlining.Free || canPass?.(node) ? Search.Continue : Search.Stop;
    if (isPlace) return Search.Stop;
    path.push(node);
    return Search.Found;
  }
  const count = eagerKids(node);
  // In a struct's constructor, `this` was on the stack before the value, although the call names it directly. So it is skipped.
  const first = op === Op.Call && isThis(kids[Instance.Receiver] ?? NOP) && node.operand.isConstructor ? 1 : 0;
  for (let i = first; i < count; i++) {
    const result = search(kids[i], local, canPass, path, (i === 0 && isAssignment(node)) || (isPlace && op === Op.Tuple));
    if (result === Search.Continue) continue;
    if (result === Search.Found) path.push(node);
    return result;
  }
  return count === kids.length && (isPlace || op === Op.Nop || canPass?.(node)) ? Search.Continue : Search.Stop;
}

/** Whether this one node, apart from its kids, has no effect and cannot throw. */
export function isPureNode(node: Node): boolean {
  const purity = PURITY[node.op];
  return purity === Purity.Pure || (purity === Purity.UnlessChecked && !node.has(Flag.Checked));
}

export function isPure(node: Node): boolean {
  return !contains(node, (inner) => !isPureNode(inner));
}

/** For `findFirstUse`: passes what gives the same result before and after `value` is computed. */
export function unaffectedBy(value: Node): (node: Node) => boolean {
  return (node) => {
    if (node.op !== Op.Local) return isPureNode(node);
    const local = node.operand;
    return !local.isCaptured && local.addresses === 0 && (local.stores === 0 || !contains(value, (inner) => inner.operand === local));
  };
}

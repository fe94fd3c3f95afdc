// Whether a variable is the author's or one of the compiler's temporaries, and whether it may be replaced by its value.
//
// The IL does not say. What is known of a variable's origin is its `kind` (where it lived), its `name` (from a PDB or a
// field's name, so the author's) and `isAuthors`. What rules may do with it is its `inlining`, which is changed only here.
//
//   F(a, await b)   keeps `a` in a field. Its kind stays `Hoisted`, and `allowInlining` lets it fold like a stack value.

import { type Body, Inlining, type Local, LocalKind } from './body.ts';
import { isSingleStore } from './match.ts';
import { type Node, Op } from './node.ts';
import { Deref } from './parts.ts';

/** Whether a construct may hide it, as `foreach` hides its enumerator: it has no name, and nothing else depends on it. */
export function isUnnamed(local: Local): boolean {
  return local.name === '' && !local.isCaptured && !local.isParameter && !local.isPinned;
}

/** Whether it is unnamed and still holds a slot or a field, so that a rule has yet to account for it. */
export function isUnnamedSlot(local: Local): boolean {
  return isStored(local) && isUnnamed(local);
}

/** Whether it holds a slot or a field that no rule has accounted for. Unless one does, it will be declared. */
export function isStored({ kind, inlining }: Local): boolean {
  return inlining === Inlining.ByRule || (inlining === Inlining.Never && kind === LocalKind.Hoisted);
}

/** Whether it can be the compiler's. Ask this where a variable of the author's would give the same instructions. */
export function mayBeTemporary(local: Local): boolean {
  const { inlining } = local;
  return !local.isCaptured && (inlining === Inlining.Free || (inlining === Inlining.ByRule && local.name === '' && !local.isAuthors));
}

/** Whether it can be the compiler's and is stored once, so that it stands for one value. */
export function isTemporary(local: Local): boolean {
  return isSingleStore(local) && mayBeTemporary(local);
}

/** Whether it is a variable that lived in a field of a closure or a state machine, and so is read and written as fields are. */
export function wasField(local: Local, body: Body): boolean {
  const { kind, inlining } = local;
  if (local.isCaptured || (kind === LocalKind.Hoisted && inlining !== Inlining.Free)) return true;
  const hasNoSlot = kind === LocalKind.Parameter || (inlining === Inlining.ByRule && local.index < 0);
  return hasNoSlot && body.wasStateMachine;
}

/** Call when a rule has shown that the variable only saves an operand. The general rules then fold it like a stack value. */
export function allowInlining(local: Local): void {
  local.inlining = Inlining.Free;
}

/** Treats the variable like any slot: it is declared, unless a rule recognises it as a temporary. */
export function treatAsSlot(local: Local): void {
  local.inlining = Inlining.ByRule;
}

/** Call when the variable is known to be the author's, so that no rule takes it for a temporary. */
export function forbidInlining(local: Local): void {
  local.inlining = Inlining.Never;
}

/** The compiler turns `a && local` into `a & local`, so a branch on a bare variable was not the right side of one. */
export function isBareVariable(node: Node): boolean {
  const inner = node.op === Op.Deref && node.kids[Deref.Address].type.isByRef ? node.kids[Deref.Address] : node;
  return inner.op === Op.Local && inner.operand.inlining !== Inlining.Free && inner.operand.kind !== LocalKind.This;
}

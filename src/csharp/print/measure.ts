import { Kind, type Syntax } from '../syntax.ts';

/** What `roomAfter` gives where all fits up to a brace that starts a new line anyway. */
export const FITS_UP_TO_BRACE = 0x10000;

/** The width of each kind's punctuation: a fixed part, and a part for each kid. */
const FIXED = new Int8Array(Kind.File + 1);
const PER_KID = new Int8Array(Kind.File + 1);
for (const [kind, fixed, perKid] of [
  [Kind.Name, 0, 2],
  [Kind.ModifiedType, 1, 0],
  [Kind.FunctionPointerType, 9, 2],
  [Kind.Tuple, 0, 2],
  [Kind.Invoke, -1, 2],
  [Kind.Index, -3, 2],
  [Kind.ConditionalAccess, 1, 0],
  [Kind.Argument, 2, 0],
  [Kind.Prefix, 1, 0],
  [Kind.Binary, 4, 0],
  [Kind.Assign, 2, 0],
  [Kind.Conditional, 6, 0],
  [Kind.Cast, 2, 0],
  [Kind.Is, 4, 0],
  [Kind.As, 4, 0],
  [Kind.Range, 2, 0],
  [Kind.KeywordCall, 0, 2],
  [Kind.New, 4, 0],
  [Kind.Arguments, 0, 2],
  [Kind.NewArray, 1, 0],
  [Kind.Initializer, 3, 2],
  [Kind.Collection, 0, 2],
  [Kind.With, 5, 0],
  [Kind.InterpolatedString, 3, 0],
  [Kind.Interpolation, 2, 0],
  [Kind.Lambda, 2, 0],
  [Kind.AnonymousMethod, 9, 0],
  [Kind.Parameter, 1, 0],
  [Kind.Declaration, 1, 0],
  [Kind.SwitchExpression, 7, 0],
  [Kind.Query, 0, 1],
  [Kind.Clause, 0, 1],
  [Kind.List, 0, 2],
  [Kind.PrefixPattern, 1, 0],
  [Kind.BinaryPattern, 2, 0],
  [Kind.RecursivePattern, 1, 0],
  [Kind.AttributeList, 3, 0],
  [Kind.Attribute, -2, 2],
]) {
  FIXED[kind] = fixed;
  PER_KID[kind] = perKid;
}

/**
 * About how much of `room` is left once `node` is on one line; negative if it does not fit.
 * Each node is charged before its kids are visited, so the work and the depth are bounded by `room`.
 */
export function roomAfter(node: Syntax, room: number): number {
  const { kind, kids } = node;
  if (kind === Kind.Block || kind === Kind.Arm) return kind === Kind.Block && kids.length === 0 ? room - 4 : FITS_UP_TO_BRACE;
  const count = kids.length;
  let left = room - (kind === Kind.ConditionalAccess ? 0 : node.text.length) - FIXED[kind] - PER_KID[kind] * count;
  for (let i = 0; i < count && left >= 0 && left !== FITS_UP_TO_BRACE; i++) {
    const kid = kids[i];
    // Half of all nodes are single words, which need no call.
    left = kid.kind <= Kind.Literal && kid.kids.length === 0 ? left - kid.text.length : roomAfter(kid, left);
  }
  return left;
}

/** Counts no separators. */
export function roomAfterAll(nodes: readonly Syntax[], start: number, end: number, room: number): number {
  let left = room;
  for (let i = start; i < end && left >= 0 && left !== FITS_UP_TO_BRACE; i++) left = roomAfter(nodes[i], left);
  return left;
}

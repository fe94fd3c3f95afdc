import { LocalKind } from '../ir/body.ts';
import { isNullTest, isSingleStore } from '../ir/match.ts';
import { Op, tableByOp } from '../ir/node.ts';
import type { Cursor } from './cursor.ts';

/** What is plain to see at a statement. A rule is only tried where all the clues that it is `given` are there. */
export enum Clue {
  None = 0,
  /** Control flow is still jumps. */
  Flat = 1 << 0,
  Structured = 1 << 1,

  // The place that an Assign stores to.
  /** It is no variable. */
  Elsewhere = 1 << 2,
  Variable = 1 << 3,
  /** See `isSingleStore`. */
  StoredOnce = 1 << 4,
  /** See `Cursor.temporary`. */
  Temporary = 1 << 5,
  OnStack = 1 << 6,
  InSlot = 1 << 7,
  UsedOnce = 1 << 8,
  /** It is used at least twice. */
  UsedAgain = 1 << 9,
  Addressed = 1 << 10,

  // The value that an Assign stores, or that a Branch compares with null.
  OfVariable = 1 << 11,
  /** A field or property. */
  OfMember = 1 << 12,
  OfAddress = 1 << 13,
  OfDefault = 1 << 14,
  OfAssign = 1 << 15,
  OfCall = 1 << 16,
  OfNew = 1 << 17,
  OfNewArray = 1 << 18,
  OfAs = 1 << 19,

  /** The condition of a Branch compares with null. */
  TestsNull = 1 << 20,

  // The next statement.
  BeforeAssign = 1 << 21,
  BeforeCall = 1 << 22,
  BeforeBranch = 1 << 23,
  BeforeReturn = 1 << 24,
  BeforeTry = 1 << 25,
  BeforeThrow = 1 << 26,
  /** A Branch is followed by an Assign and a Goto, as the first arm of a choice is. */
  BeforeArm = 1 << 27,

  // The previous statement; not noted at a Branch.
  AfterAssign = 1 << 28,
  AfterBranch = 1 << 29,
}

const OF_VALUE = tableByOp(Clue.None, [
  [Clue.OfVariable, Op.Local],
  [Clue.OfMember, Op.Field, Op.Property],
  [Clue.OfAddress, Op.AddressOf],
  [Clue.OfDefault, Op.Default],
  [Clue.OfAssign, Op.Assign],
  [Clue.OfCall, Op.Call],
  [Clue.OfNew, Op.New],
  [Clue.OfNewArray, Op.NewArray],
  [Clue.OfAs, Op.As],
]);

const OF_NEXT = tableByOp(Clue.None, [
  [Clue.BeforeAssign, Op.Assign],
  [Clue.BeforeCall, Op.Call],
  [Clue.BeforeBranch, Op.Branch],
  [Clue.BeforeReturn, Op.Return],
  [Clue.BeforeTry, Op.Try],
  [Clue.BeforeThrow, Op.Throw],
]);

const OF_PREVIOUS = tableByOp(Clue.None, [
  [Clue.AfterAssign, Op.Assign],
  [Clue.AfterBranch, Op.Branch],
]);

export function cluesAt(cursor: Cursor): number {
  const { op, kids } = cursor.current;
  const next = cursor.next.op;
  let clues = (cursor.isStructured ? Clue.Structured : Clue.Flat) | OF_NEXT[next];
  if (op === Op.Branch) {
    if (next === Op.Assign && cursor.at(2).op === Op.Goto) clues |= Clue.BeforeArm;
    return isNullTest(kids[0]) ? clues | Clue.TestsNull | OF_VALUE[kids[0].kids[0].op] : clues;
  }
  clues |= OF_PREVIOUS[cursor.previous.op];
  if (op !== Op.Assign) return clues;
  clues |= OF_VALUE[kids[1].op];
  const local = cursor.stored;
  if (local === null) return clues | Clue.Elsewhere;
  const { kind, loads, addresses } = local;
  const uses = loads + addresses;
  if (cursor.temporary !== null) clues |= Clue.Temporary | Clue.StoredOnce;
  else if (isSingleStore(local)) clues |= Clue.StoredOnce;
  return (
    clues |
    Clue.Variable |
    (kind === LocalKind.Stack ? Clue.OnStack : kind === LocalKind.Slot ? Clue.InSlot : Clue.None) |
    (uses === 1 ? Clue.UsedOnce : uses > 1 ? Clue.UsedAgain : Clue.None) |
    (addresses > 0 ? Clue.Addressed : Clue.None)
  );
}

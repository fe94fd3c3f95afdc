import { Inlining } from '../ir/body.ts';
import { isNullTest, isSingleStore, storedLocal } from '../ir/match.ts';
import { Op, tableByOp } from '../ir/node.ts';
import { Assign, Binary, Branch } from '../ir/parts.ts';
import { mayBeTemporary } from '../ir/temporaries.ts';
import type { Cursor } from './cursor.ts';

/**
 * Facts about a statement that are cheap to find, and are found once for all rules. A rule is only tried where all the clues that it
 * is `given` hold.
 */
export enum Clue {
  None = 0,
  /** Control flow is still jumps. */
  Flat = 1 << 0,
  Structured = 1 << 1,

  // The place that an Assign stores to.
  /** The place is not a variable, and the value may be an operation on what it held, as in `a.X = a.X + 1`. */
  Updates = 1 << 2,
  Variable = 1 << 3,
  /** See `isSingleStore`. */
  StoredOnce = 1 << 4,
  /** See `isTemporary`. */
  Temporary = 1 << 5,
  OnStack = 1 << 6,
  InSlot = 1 << 7,
  UsedOnce = 1 << 8,
  /** It is used at least twice. */
  UsedAgain = 1 << 9,
  /** It is used two or three times. */
  UsedLittle = 1 << 10,
  Addressed = 1 << 11,

  /** The condition of a Branch compares with null. */
  TestsNull = 1 << 12,
  /** A Branch is followed by an Assign and a Goto, as the first arm of a choice is. */
  BeforeArm = 1 << 13,

  // The statement before the store of a variable.
  /** It leaves a value on the stack. */
  AfterOperand = 1 << 14,
  AfterBranch = 1 << 15,

  // Bits 16 to 21 are free. The clues of each group below exclude each other, so they are numbered from 1 to 15 in four bits.
  // A rule is given at most one of each group.

  // The value that an Assign stores, or that a Branch compares with null.
  OfVariable = 1 << 22,
  /** A field or property. */
  OfMember = 2 << 22,
  OfAddress = 3 << 22,
  OfDefault = 4 << 22,
  OfAssign = 5 << 22,
  OfCall = 6 << 22,
  /** An object or an array. */
  OfNew = 7 << 22,
  OfAs = 8 << 22,

  // The next statement.
  BeforeAssign = 1 << 26,
  BeforeCall = 2 << 26,
  BeforeBranch = 3 << 26,
  BeforeReturn = 4 << 26,
  BeforeTry = 5 << 26,
  BeforeThrow = 6 << 26,
}

const VALUE_GROUP = 15 << 22;
const NEXT_GROUP = 15 << 26;

/** The bits that matter to a rule which is given these clues. The clues hold where those bits are just as given. */
export function bitsAsked(given: number): number {
  return given | (given & VALUE_GROUP ? VALUE_GROUP : 0) | (given & NEXT_GROUP ? NEXT_GROUP : 0);
}

const OF_VALUE = tableByOp(Clue.None, [
  [Clue.OfVariable, Op.Local],
  [Clue.OfMember, Op.Field, Op.Property],
  [Clue.OfAddress, Op.AddressOf],
  [Clue.OfDefault, Op.Default],
  [Clue.OfAssign, Op.Assign],
  [Clue.OfCall, Op.Call],
  [Clue.OfNew, Op.New, Op.NewArray],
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

const IS_OPERATION = tableByOp(false, [[true, Op.Binary, Op.Concat, Op.Call, Op.Convert, Op.Cast, Op.Lifted]]);

export function cluesAt(cursor: Cursor): number {
  const { op, kids } = cursor.current;
  const next = cursor.next.op;
  let clues = (cursor.isStructured ? Clue.Structured : Clue.Flat) | OF_NEXT[next];
  if (op === Op.Branch) {
    if (next === Op.Assign && cursor.at(2).op === Op.Goto) clues |= Clue.BeforeArm;
    return isNullTest(kids[Branch.Condition]) ? clues | Clue.TestsNull | OF_VALUE[kids[Branch.Condition].kids[Binary.Left].op] : clues;
  }
  if (op !== Op.Assign) return clues;
  const value = kids[Assign.Value].op;
  clues |= OF_VALUE[value];
  const local = cursor.stored;
  if (local === null) return IS_OPERATION[value] ? clues | Clue.Updates : clues;
  const { previous } = cursor;
  if (previous.op === Op.Branch) clues |= Clue.AfterBranch;
  else if (storedLocal(previous)?.inlining === Inlining.Free) clues |= Clue.AfterOperand;
  const { inlining, loads, addresses } = local;
  const uses = loads + addresses;
  if (isSingleStore(local)) clues |= mayBeTemporary(local) ? Clue.StoredOnce | Clue.Temporary : Clue.StoredOnce;
  return (
    clues |
    Clue.Variable |
    (inlining === Inlining.Free ? Clue.OnStack : inlining === Inlining.ByRule ? Clue.InSlot : Clue.None) |
    (uses === 1 ? Clue.UsedOnce : uses > 3 ? Clue.UsedAgain : uses > 1 ? Clue.UsedAgain | Clue.UsedLittle : Clue.None) |
    (addresses > 0 ? Clue.Addressed : Clue.None)
  );
}

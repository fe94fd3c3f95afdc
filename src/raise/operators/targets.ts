// An operator that reads and writes its target evaluates the target's operands once, into temporaries.
//
//   s = list; t = F(); s[t] = s[t] + 1;    =>    list[F()] += 1;

import { Inlining, type Local } from '../../ir/body.ts';
import { dereference, heldAs } from '../../ir/build.ts';
import { release, retire } from '../../ir/counts.ts';
import { variableOf } from '../../ir/expect.ts';
import { isLoad, isStackLoad, isThis, mayBeCovariant, sameTree, storedLocal } from '../../ir/match.ts';
import { NOP, type Node, Op } from '../../ir/node.ts';
import { AddressOf, Assign, Deref, Instance } from '../../ir/parts.ts';
import { isPlace, isRepeated, isSameMember } from '../../ir/places.ts';
import { isTemporary } from '../../ir/temporaries.ts';
import type { Cursor } from '../cursor.ts';
import { joinParts } from './temporaries.ts';

/**
 * Whether the compiler saves this place's operands, and not its address. It takes an element's address unless the array may be
 * covariant, for which `ldelema` could throw.
 */
export function isSavedAsWritten(place: Node): boolean {
  return isPlace(place) && (place.op !== Op.Element || mayBeCovariant(place));
}

/** Whether taking this address can throw. A deconstruction into the same place would throw only later, once it has the value. */
export function faultsBeforeDeconstruction(address: Node): boolean {
  if (address.op !== Op.AddressOf) return false;
  const [place] = address.kids;
  return place.op === Op.Field
    ? place.kids.length > 0 && !place.operand.owner.isValueType && !isThis(place.kids[Instance.Receiver])
    : mayBeCovariant(place);
}

/** The target of a construct, where the statements just before the construct store its operands. */
export class Target {
  readonly place: Node;
  private readonly read: Node;
  /** The indexes of the operands that are saved in slots, last first. */
  private readonly saved: number[] = [];
  /** The first operand was loaded for the store, and so waits on the stack, before it is loaded again for the read. */
  isWaiting = false;

  private constructor(place: Node, read: Node) {
    this.place = place;
    this.read = read;
  }

  /** `last` is the distance of the statement before the construct, and `uses` how often the construct names each operand. */
  static match(cursor: Cursor, place: Node, read: Node, last: number, uses = 2): Target | null {
    if (!isSavedAsWritten(place) || !isSameMember(place, read)) return null;
    const target = new Target(place, read);
    for (let i = place.kids.length - 1; i >= 0; i--) {
      const operand = place.kids[i];
      const before = cursor.at(last - target.saved.length);
      if (!sameTree(operand, read.kids[i])) {
        target.isWaiting =
          isStackLoad(operand) &&
          storedLocal(before) === operand.operand &&
          isRepeated(place, read.kids[i]) &&
          sameTree(before.kids[Assign.Value], read.kids[i]);
        if (!target.isWaiting) return null;
      } else if (isRepeated(place, operand) && !(operand.op === Op.Local && isSavedIn(operand.operand, before, uses))) continue;
      else if (operand.op !== Op.Local) return null;
      else if (isSavedIn(operand.operand, before, uses)) target.saved.push(i);
      else if (operand.operand.inlining !== Inlining.Free) return null;
      // `ref var r = ref a[i]` throws on a covariant array and `a[i] += x` does not, so such a `ref` is the author's.
      const saved = storedLocal(before) === operand.operand ? before.kids[Assign.Value] : NOP;
      if (
        place.op === Op.Deref &&
        saved.op === Op.AddressOf &&
        mayBeCovariant(saved.kids[AddressOf.Place]) &&
        !cursor.context.compiler.updatesThroughAddresses
      )
        return null;
    }
    return target;
  }

  get savedCount(): number {
    return this.saved.length;
  }

  /** Call with the cursor on the construct's first statement. Returns the place with its operands put back. */
  take(cursor: Cursor): Node {
    const { place, read } = this;
    if (place.op === Op.Local && !isLoad(read, place.operand)) joinParts(cursor, place.operand);
    if (place.op !== Op.Local) release(read);
    for (const index of this.saved) {
      const local = variableOf(place.kids[index]);
      const value = cursor.takePrevious().kids[Assign.Value];
      place.kids[index] = index === 0 ? value : heldAs(value, local.type);
      retire(local);
    }
    return place.op === Op.Deref ? dereference(place.kids[Deref.Address], place.type).with(place.flags) : place;
  }
}

function isSavedIn(local: Local, statement: Node, uses: number): boolean {
  return local.inlining === Inlining.ByRule && local.uses === uses && storedLocal(statement) === local && isTemporary(local);
}

/** The `y` in `a.P = (t = y)`, where `t` is a temporary that nothing reads; otherwise `NOP`. */
export function assignedValue({ kids: [place, value] }: Node): Node {
  const unread = storedLocal(value);
  const isUnread = place.op === Op.Property && unread !== null && unread.uses === 0 && isTemporary(unread);
  return isUnread ? value.kids[Assign.Value] : NOP;
}

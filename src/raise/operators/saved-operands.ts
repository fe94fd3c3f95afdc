// The targets of a deconstruction have their operands evaluated first, into temporaries.

import { Inlining, type Local } from '../../ir/body.ts';
import { dereference, heldAs } from '../../ir/build.ts';
import { retire } from '../../ir/counts.ts';
import { variableOf } from '../../ir/expect.ts';
import { isStackLoad, storedLocal } from '../../ir/match.ts';
import { type Node, Op } from '../../ir/node.ts';
import { Assign } from '../../ir/parts.ts';
import { isRepeated } from '../../ir/places.ts';
import { isTemporary } from '../../ir/temporaries.ts';
import type { Cursor } from '../cursor.ts';
import { faultsBeforeDeconstruction, isSavedAsWritten } from './targets.ts';

function isSaved(operand: Node): boolean {
  return operand.op === Op.Local && operand.operand.uses === 1 && isTemporary(operand.operand);
}

export class SavedOperands {
  /** Each place with the index of an operand, last first. */
  private readonly operands: (readonly [place: Node, index: number])[] = [];

  static canSave(place: Node): boolean {
    return isSavedAsWritten(place) && place.kids.every((operand) => isSaved(operand) || isRepeated(place, operand));
  }

  /** Null unless the statements that end at the distance `last` store the operands, in order. */
  static match(cursor: Cursor, places: readonly Node[], last: number): SavedOperands | null {
    const saved = new SavedOperands();
    for (const place of places.toReversed()) {
      for (let i = place.kids.length - 1; i >= 0; i--) {
        const operand = place.kids[i];
        const before = cursor.at(last - saved.count);
        if (operand.op === Op.Local && isSaved(operand) && storedLocal(before) === operand.operand) {
          if (place.op === Op.Deref && faultsBeforeDeconstruction(before.kids[Assign.Value])) return null;
          saved.operands.push([place, i]);
        } else if (!isRepeated(place, operand) && !isStackLoad(operand)) return null;
      }
    }
    return saved;
  }

  get count(): number {
    return this.operands.length;
  }

  restore(cursor: Cursor): void {
    for (const [place, index] of this.operands) {
      const local: Local = variableOf(place.kids[index]);
      const value = cursor.takePrevious().kids[Assign.Value];
      place.kids[index] = index === 0 || local.inlining === Inlining.Free ? value : heldAs(value, local.type);
      if (place.op === Op.Deref) place.become(dereference(value, place.type));
      retire(local);
    }
  }
}

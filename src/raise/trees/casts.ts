// Finds the fewest conversions that the compiler would turn into a run of `Convert` nodes.
//
//   Convert(Convert(i, long), long?)    =>    (long?)i, or just i where a long? is wanted

import type { Binder } from '../../csharp/binder.ts';
import { isUncertain } from '../../csharp/type-facts.ts';
import type { Node } from '../../ir/node.ts';
import { Checking, checkingWhere, constantOf, inTree, operandOf, refuse } from '../../ir/trees.ts';
import { Known } from '../../symbols/known.ts';
import type { Type } from '../../symbols/type.ts';
import { type ConvertStep, compilesTo, LONGEST_CONVERSION, Written } from '../../trees/conversions.ts';

/** A value, and the `Convert` nodes around it from the inside out. */
export interface Converted {
  readonly value: Node;
  readonly steps: readonly ConvertStep[];
}

export function typeOfConverted({ value, steps }: Converted): Type {
  return steps.at(-1)?.type ?? value.type.withoutRef;
}

/** The value with the fewest casts that give these steps. `written` says how the outermost conversion could be left to the compiler. */
export function withCasts(binder: Binder, { value, steps }: Converted, written = Written.Implicitly): Node {
  const reached: (Node | null)[] = [value];
  for (let end = 1; end <= steps.length; end++) {
    reached[end] = null;
    for (let start = Math.max(end - LONGEST_CONVERSION, 0); start < end && reached[end] === null; start++) {
      const operand = reached[start];
      if (operand !== null) reached[end] = cast(binder, operand, steps.slice(start, end), written);
    }
  }
  return reached[steps.length] ?? refuse();
}

function cast(binder: Binder, value: Node, steps: readonly ConvertStep[], written: Written): Node | null {
  const { type, isChecked, method } = steps[steps.length - 1];
  const operand = operandOf(value);
  if (steps.length === 1 && isNullObject(value) && type.known === Known.Nullable && method === null)
    return inTree({ form: 'cast', asCast: Checking.Either, implicitly: Checking.Never }, type, [inTree({ form: 'null' }, value.type)]);
  const gives = (how: Written): Checking => checkingWhere((checks) => compilesTo(binder, operand, steps, how, checks));
  const asCast = gives(Written.AsCast);
  if (asCast !== Checking.Never) return inTree({ form: 'cast', asCast, implicitly: gives(written) }, type, [value]);
  if (steps.length > 1 || !(isUncertain(type) || isUncertain(value.type))) return null;
  return inTree({ form: 'cast', asCast: isChecked ? Checking.On : Checking.Off, implicitly: Checking.Never }, type, [value]);
}

function isNullObject(node: Node): boolean {
  return constantOf(node) === null && node.type.known === Known.Object;
}

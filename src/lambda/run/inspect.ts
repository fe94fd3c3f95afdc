// A value as a debugger shows it. `ToString()` gives only the type's name for a collection, and nothing for null.

import { charLiteral, stringLiteral } from '../../csharp/print/literals.ts';
import { Known } from '../../symbols/known.ts';
import type { Type } from '../../symbols/type.ts';
import { madeText } from './budget.ts';
import { textOf } from './format.ts';
import { elementTypeOf, isTuple, partNamesOf } from './types.ts';
import { Box, Collection, Composite } from './values.ts';

const MAX_ELEMENTS = 100;

/** A sequence may be endless, so no more of it is asked for than is shown. */
function elementsText(collection: Collection): string {
  const type = elementTypeOf(collection.type);
  const texts: string[] = [];
  for (const element of collection) {
    if (texts.length === MAX_ELEMENTS) return `[${texts.join(', ')}, …]`;
    texts.push(inspected(element, type));
  }
  return `[${texts.join(', ')}]`;
}

function partsText({ type, values }: Composite): string {
  const texts = values.map((part, i) => inspected(part, type.args[i]));
  if (isTuple(type)) return `(${texts.join(', ')})`;
  return `{ ${(partNamesOf(type) ?? []).map((name, i) => `${name} = ${texts[i]}`).join(', ')} }`;
}

export function inspected(value: unknown, declared: Type): string {
  if (value === null) return 'null';
  if (typeof value === 'string') return madeText(stringLiteral(value));
  if (value instanceof Box) return inspected(value.value, value.type);
  if (value instanceof Collection) return madeText(elementsText(value));
  if (value instanceof Composite) return madeText(partsText(value));
  return declared.withoutNullable.known === Known.Char ? charLiteral(value as number) : textOf(value, declared);
}

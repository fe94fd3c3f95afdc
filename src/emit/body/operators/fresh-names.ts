import { name, type Syntax } from '../../../csharp/syntax.ts';
import type { BodyEmitter } from '../emitter.ts';

const counts = new WeakMap<BodyEmitter, number>();

/** A name for a pattern variable that exists only in the text. */
export function freshName(em: BodyEmitter, stem: string): Syntax {
  let count = counts.get(em) ?? 0;
  do count++;
  while (em.isVariableName(stem + count));
  counts.set(em, count);
  return name(stem + count);
}

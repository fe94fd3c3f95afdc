// The tuple names and `dynamic` that a PDB records for a variable.

import { type Annotation, annotationFromLists, Mark } from '../../csharp/annotations.ts';
import { isWord } from '../../csharp/identifiers.ts';
import type { Local } from '../../ir/body.ts';
import type { BodyEmitter } from './emitter.ts';

const TUPLE_MEMBER = /^(Item\d+|Rest|CompareTo|Deconstruct|Equals|GetHashCode|ToString)$/;

/** Whether an element cannot have this name, unless it is its own `ItemN`. */
export function isTupleMember(name: string): boolean {
  return TUPLE_MEMBER.test(name);
}

function hasValidNames(annotation: Annotation | null): boolean {
  const names = annotation?.names ?? [];
  const isValid = (name: string | null, i: number): boolean =>
    name === null || (isWord(name) && names.indexOf(name) === i && (!isTupleMember(name) || name === `Item${i + 1}`));
  return annotation === null || (names.every(isValid) && annotation.kids.every(hasValidNames));
}

/** Null where there is no PDB, or it adds nothing to the variable's type. */
export function declaredAnnotation(em: BodyEmitter, { whole, type }: Local): Annotation | null {
  const { declared } = whole;
  if (declared === null || (declared.tupleNames === null && declared.dynamicFlags === null) || type !== whole.type) return null;
  const { settings } = em.context;
  const annotation = annotationFromLists(
    type.withoutRef,
    settings.raises('tuples') ? declared.tupleNames : null,
    settings.raises('dynamic') ? declared.dynamicFlags : null,
  );
  return hasValidNames(annotation) ? annotation : null;
}

/** Whether two annotations agree in their names and in `dynamic`. */
export function meansTheSame(a: Annotation | null, b: Annotation | null): boolean {
  if (a === b) return true;
  if (`${a?.names}` !== `${b?.names}` && (a?.names || b?.names)) return false;
  if (((a?.marks ?? 0) ^ (b?.marks ?? 0)) & Mark.Dynamic) return false;
  const count = Math.max(a?.kids.length ?? 0, b?.kids.length ?? 0);
  for (let i = 0; i < count; i++) if (!meansTheSame(a?.kids[i] ?? null, b?.kids[i] ?? null)) return false;
  return true;
}

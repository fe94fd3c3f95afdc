// The tuple names and `dynamic` that a PDB records for a variable.

import { isUnspeakable } from '../../compiler/unspeakable.ts';
import { type Annotation, annotationFromLists, Mark } from '../../csharp/annotations.ts';
import { isWord } from '../../csharp/identifiers.ts';
import { isNativeCode } from '../../csharp/numeric.ts';
import type { Body, Local } from '../../ir/body.ts';
import { stepOf } from '../../ir/compound.ts';
import { type Node, Op } from '../../ir/node.ts';
import { Assign, Foreach } from '../../ir/parts.ts';
import { walk } from '../../ir/walk.ts';
import { Known } from '../../symbols/known.ts';
import type { Type } from '../../symbols/type.ts';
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

function isFlat({ withoutRef: type }: Type): boolean {
  return type.args.length === 0 && type.element === type;
}

/** Whether what a node gets from its kid can be `dynamic` only as a whole, so that the casts which keep calls static are written. */
function confinesDynamic(user: Node, index: number, isStatement: boolean): boolean {
  const { op, kids } = user;
  if (op === Op.Assign) return isStatement && index === Assign.Place;
  if (op === Op.Foreach) return isFlat(kids[Foreach.Variable].type);
  if (op === Op.Call && user.operand.typeArguments.length > 0) return false;
  const isAccess = op === Op.Call || op === Op.Property || op === Op.Field || op === Op.Element || op === Op.Length;
  return op === Op.Return || (isAccess && isFlat(user.type) && kids.every((kid, i) => i === index || isFlat(kid.type)));
}

const loose = new WeakMap<Body, Set<Local>>();

/**
 * The variables that are used in any other way. Inference could carry a `dynamic` inside their types to a place where nothing casts it
 * away, and a call there would be bound at run time. So `List<dynamic>` stays `List<object>` for them.
 */
function looseVariables(body: Body): Set<Local> {
  const known = loose.get(body);
  if (known) return known;
  const found = new Set<Local>();
  const visit = (user: Node, isStatement: boolean): void => {
    for (const [i, kid] of user.kids.entries()) {
      const used = kid.op === Op.AddressOf ? kid.kids[0] : kid;
      if (used.op !== Op.Local) visit(kid, user.op === Op.Block);
      else if (!confinesDynamic(user, i, isStatement)) found.add(used.operand.whole);
    }
  };
  visit(body.root, false);
  loose.set(body, found);
  return found;
}

const stepped = new WeakMap<Body, Set<Local>>();

/** Before .NET 7 an `IntPtr` has no `++` or `--`, so a variable that needs one must be declared as `nint`. */
export function needsNativeType({ binder, body: { outermost } }: BodyEmitter, local: Local): boolean {
  if (!isNativeCode(local.type.known) || binder.isIntPtrNumeric) return false;
  let found = stepped.get(outermost);
  if (found === undefined) {
    const locals = new Set<Local>();
    walk(outermost.root, ({ op, kids: [place, value] }) => {
      if (
        (op === Op.Assign || op === Op.CompoundAssign) &&
        place.op === Op.Local &&
        value.op === Op.Binary &&
        stepOf(value, place.type) !== null
      )
        locals.add(place.operand);
    });
    found = locals;
    stepped.set(outermost, found);
  }
  return found.has(local);
}

/** Null where there is no PDB, or it adds nothing to the variable's type. */
export function declaredAnnotation(em: BodyEmitter, { whole, type }: Local): Annotation | null {
  const { declared } = whole;
  if (declared === null || (declared.tupleNames === null && declared.dynamicFlags === null) || type !== whole.type) return null;
  // Only `var` can declare it.
  if (isUnspeakable(type)) return null;
  const { settings } = em.context;
  const mayBeDynamic =
    settings.raises('dynamic') &&
    (type.known === Known.Object || (declared.dynamicFlags !== null && !looseVariables(em.body.outermost).has(whole)));
  const annotation = annotationFromLists(
    type.withoutRef,
    settings.raises('tuples') ? declared.tupleNames : null,
    mayBeDynamic ? declared.dynamicFlags : null,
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

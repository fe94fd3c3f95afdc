import {
  type Annotation,
  inferAnnotations,
  mayHideMeaning,
  memberAnnotation,
  NO_ANNOTATIONS,
  withDynamic,
} from '../../../csharp/annotations.ts';
import { assign, Kind, keyword, type Syntax, syntax } from '../../../csharp/syntax.ts';
import { elementsOf } from '../../../csharp/type-facts.ts';
import { Flag, type Node, Op } from '../../../ir/node.ts';
import { Known } from '../../../symbols/known.ts';
import type { Method } from '../../../symbols/members.ts';
import type { Type } from '../../../symbols/type.ts';
import { exactly } from '../casts.ts';
import { declaredAnnotation } from '../declared-types.ts';
import type { BodyEmitter } from '../emitter.ts';
import { Expr } from '../expr.ts';
import { canUseVar, variableType } from '../variables.ts';

function partTypes(places: Node): readonly Type[] {
  const method = places.operand as Method | null;
  return (
    method?.parameterTypes.slice(method.isStatic ? 1 : 0).map((type) => type.withoutRef) ??
    elementsOf(places.type) ??
    places.kids.map(({ type }) => type)
  );
}

/** `annotation` is that of the value taken apart. */
function partAnnotation(places: Node, annotation: Annotation | null, index: number): Annotation | null {
  const method = places.operand as Method | null;
  if (method === null) return annotation?.tupleElement(index) ?? null;
  if (!mayHideMeaning(partTypes(places)[index])) return null;
  return withDynamic(
    method.isStatic
      ? memberAnnotation(method, null, null, inferAnnotations(method, [places.type], [annotation]), index + 1)
      : memberAnnotation(method, places.type, annotation, NO_ANNOTATIONS, index),
  );
}

/** Whether `var (a, b)` would declare just these variables. */
function isInferable(em: BodyEmitter, places: Node): boolean {
  const types = partTypes(places);
  return places.kids.every((kid, i) =>
    kid.op === Op.Tuple
      ? isInferable(em, kid)
      : kid.op === Op.Discard ||
        (kid.has(Flag.Declares) && kid.type === types[i] && (kid.op !== Op.Local || !declaredAnnotation(em, kid.operand))),
  );
}

/** Whether a part is converted on the way to its place. */
export function convertsParts(places: Node): boolean {
  const types = partTypes(places);
  return places.kids.some((kid, i) => (kid.op === Op.Tuple ? convertsParts(kid) : kid.op !== Op.Discard && kid.type !== types[i]));
}

function write(em: BodyEmitter, places: Node, annotation: Annotation | null, isInferred: boolean): Syntax {
  const method = places.operand as Method | null;
  if (method?.isStatic) em.scope.importNamespace(method.declaring.namespace);
  const types = partTypes(places);
  const parts = places.kids.map((kid, i) => {
    const own = kid.op === Op.Tuple || kid.type === types[i] ? partAnnotation(places, annotation, i) : null;
    if (kid.op === Op.Tuple) return write(em, kid, own, isInferred);
    if (kid.op === Op.Discard && !isInferred && !em.canDiscard) return syntax(Kind.Declaration, [keyword('var'), keyword('_')]);
    if (kid.op !== Op.Local || !kid.has(Flag.Declares)) return em.expression(kid).syntax;
    const type = variableType(em, kid.operand, own, isInferred);
    return isInferred ? em.variableName(kid.operand) : syntax(Kind.Declaration, [type, em.variableName(kid.operand)]);
  });
  return syntax(Kind.Tuple, parts);
}

/** The left side of a deconstruction, or the variables of a `foreach`. `annotation` is that of the value taken apart. */
export function deconstructionTarget(em: BodyEmitter, places: Node, annotation: Annotation | null): Syntax {
  const isInferred = canUseVar(em) && isInferable(em, places);
  const written = write(em, places, annotation, isInferred);
  return isInferred ? syntax(Kind.Declaration, [keyword('var'), written]) : written;
}

export function deconstruction(em: BodyEmitter, { kids: [places, value] }: Node): Expr {
  const none = em.known(Known.Void);
  if (value.op === Op.Tuple && places.operand === null && elementsOf(value.type) === null) {
    const values = value.kids.map((kid, i) => em.value(kid, places.kids[i].type));
    return new Expr(assign(write(em, places, null, false), syntax(Kind.Tuple, values)), none);
  }
  const source = exactly(em, em.typed(value, places.type), places.type);
  return new Expr(assign(deconstructionTarget(em, places, source.annotation), source.syntax), none);
}

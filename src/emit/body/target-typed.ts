// From C# 9, `new` may leave out the type that its place has anyway. That reads well where a declaration has just named the type, and
// elsewhere if the type is long, or the place is named after it.
//
//   Cache cache = new Cache(8);    =>    Cache cache = new(8);
//   map = new Map<K, V>(8);        =>    map = new(8);

import { type Annotation, annotationOf, tupleLength } from '../../csharp/annotations.ts';
import { LanguageVersion } from '../../csharp/language.ts';
import { Kind, NONE, type Syntax, syntax } from '../../csharp/syntax.ts';
import { unionOf } from '../../csharp/unions.ts';
import { type Node, Op } from '../../ir/node.ts';
import { Known } from '../../symbols/known.ts';
import type { Field } from '../../symbols/members.ts';
import type { Type } from '../../symbols/type.ts';
import type { BodyEmitter } from './emitter.ts';
import type { Expr } from './expr.ts';

/** Whether `written`, the syntax for `given`, is a `new` of just this type. */
function creates(em: BodyEmitter, written: Syntax, given: Node, type: Type | null): type is Type {
  if (written.kind !== Kind.New || written.kids[0] === NONE || given.type !== type || em.version < LanguageVersion.CSharp9) return false;
  if (given.op !== Op.New && given.op !== Op.Initializer && given.op !== Op.Reordered) return false;
  if (type.def === null || type.known === Known.Nullable || type.isDelegate || tupleLength(type) > 0) return false;
  return !em.isInTree && !type.isPartlyUnknown && unionOf(type) === null;
}

/** With `dynamic` or `nint` in the type of the place, the arguments might bind otherwise. */
function withoutType(em: BodyEmitter, written: Syntax, annotation: Annotation | null): Syntax {
  if (annotation?.withoutNullability()) return written;
  const short = syntax(Kind.New, [NONE, ...written.kids.slice(1)]);
  em.context.observer?.replaced?.(written, short);
  return short;
}

export function asInitializerOf(em: BodyEmitter, written: Syntax, given: Node, field: Field): Syntax {
  const { type, declaring } = field;
  return creates(em, written, given, type) ? withoutType(em, written, annotationOf(field, type, declaring)) : written;
}

export function asAssignedTo(em: BodyEmitter, written: Syntax, given: Node, { type, annotation, syntax: place }: Expr): Syntax {
  if (written.kind !== Kind.New || place.kind === Kind.Keyword) return written;
  const { text } = place.kind === Kind.Member ? place.kids[1] : place;
  const isNamedAfterType = text.toLowerCase().endsWith(given.type.def?.name.toLowerCase() ?? '?');
  return (given.type.args.length > 0 || isNamedAfterType) && creates(em, written, given, type)
    ? withoutType(em, written, annotation)
    : written;
}

/** Not in a lambda, whose type may be inferred from what it returns. */
export function asResult(em: BodyEmitter, written: Syntax, given: Node, isWholeBody: boolean): Syntax {
  const { parent, method, resultType, isAsync } = em.body;
  if (written.kind !== Kind.New || parent !== null || isAsync || (!isWholeBody && resultType.args.length === 0)) return written;
  const isDeclared = (method.property?.type ?? resultType) === resultType;
  return isDeclared && creates(em, written, given, resultType)
    ? withoutType(em, written, annotationOf(method.returnParameter, resultType, method))
    : written;
}

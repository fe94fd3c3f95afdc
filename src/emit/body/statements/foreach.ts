import { isUnspeakable } from '../../../compiler/unspeakable.ts';
import { type Annotation, inheritedAnnotations } from '../../../csharp/annotations.ts';
import { Kind, name, type Syntax, syntax } from '../../../csharp/syntax.ts';
import { isLateBoundLoop } from '../../../ir/dynamic.ts';
import { variableOf } from '../../../ir/expect.ts';
import { Flag, type Node, type NodeOf, Op } from '../../../ir/node.ts';
import { Unary } from '../../../ir/parts.ts';
import { Known } from '../../../symbols/known.ts';
import { type Type, TypeKind } from '../../../symbols/type.ts';
import { exactly } from '../casts.ts';
import type { BodyEmitter } from '../emitter.ts';
import type { Expr } from '../expr.ts';
import { deconstructionTarget } from '../operators/deconstruction.ts';
import { canUseVar, variableType } from '../variables.ts';

export function foreachStatement(em: BodyEmitter, node: NodeOf<Op.Foreach>, out: Syntax[]): void {
  const [source, place, content] = node.kids;
  const { element, collection: type, extension } = node.operand;
  const converted = collectionAs(em, source.op === Op.Box && source.operand === type ? source.kids[Unary.Operand] : source, type);
  const collection = (isLateBoundLoop(node) && converted.inner) || converted;
  if (extension) em.scope.importNamespace(extension.declaring.namespace);
  let declared = declaredPlace(em, place, element, elementAnnotation(collection, element));
  const written = em.block(content);
  const isUnread = place.op === Op.Local && place.operand.uses === 0 && !place.operand.isCaptured;
  if (isUnread && !em.isVariableName('_') && !hasUnderscore(written)) declared = syntax(Kind.Declaration, [declared.kids[0], name('_')]);
  out.push(syntax(Kind.Foreach, [declared, collection.syntax, written], node.has(Flag.Async) ? 'await foreach' : 'foreach'));
}

/** The collection's type decides which enumerator is used. */
function collectionAs(em: BodyEmitter, source: Node, type: Type): Expr {
  return exactly(em, em.typed(source, type), type);
}

function elementAnnotation({ type, annotation }: Expr, element: Type): Annotation | null {
  if (type === null || (element.args.length === 0 && element.known !== Known.Object && element.kind !== TypeKind.Array && !annotation))
    return null;
  if (type.kind === TypeKind.Array) return annotation?.element ?? null;
  const sequence = [type, ...type.allInterfaces].find((face) => face.args.length === 1 && face.args[0] === element);
  return sequence?.def ? (inheritedAnnotations(type, annotation, sequence.def)[0]?.withoutNullability() ?? null) : null;
}

function declaredPlace(em: BodyEmitter, place: Node, element: Type, annotation: Annotation | null): Syntax {
  if (place.op === Op.Tuple) return deconstructionTarget(em, place, annotation);
  const local = variableOf(place);
  const isSame = local.type.withoutRef === element;
  const isLong = (element.args.length > 0 && element.known !== Known.Nullable) || isUnspeakable(element);
  const type = variableType(em, local, isSame ? annotation : null, isSame && isLong && canUseVar(em));
  return syntax(Kind.Declaration, [type, em.variableName(local)]);
}

/** A variable named `_` would turn the discards in its scope into uses of it. */
function hasUnderscore(node: Syntax): boolean {
  return node.text === '_' || node.kids.some(hasUnderscore);
}

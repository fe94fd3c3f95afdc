import { isUnspeakable } from '../../../compiler/unspeakable.ts';
import { Form, Operand } from '../../../csharp/operand.ts';
import { escapeString } from '../../../csharp/print/literals.ts';
import { invoke, keyword, literal, prefix } from '../../../csharp/syntax.ts';
import { isBuiltAlike } from '../../../ir/collections.ts';
import { NO_KIDS, Node, type NodeOf, Op } from '../../../ir/node.ts';
import { CollectionFlag } from '../../../ir/op-flags.ts';
import { Unary } from '../../../ir/parts.ts';
import { Known } from '../../../symbols/known.ts';
import { Method } from '../../../symbols/members.ts';
import type { Type } from '../../../symbols/type.ts';
import { castTo, exactly, statically } from '../casts.ts';
import type { BodyEmitter } from '../emitter.ts';
import { Expr } from '../expr.ts';
import { bracketed, textRemark } from './arrays.ts';

export function collectionExpression(em: BodyEmitter, node: NodeOf<Op.Collection>, wanted: Type | null): Expr {
  const type = wanted !== null && isBuiltAlike(node, wanted) ? wanted : node.type;
  if (node.operand instanceof Method) {
    const call = em.expression(new Node(Op.Call, node.operand.returnType, node.operand, NO_KIDS));
    return em.isInTree ? call : (type === call.type ? call : castTo(em, call, type)).shortenedTo(bracketed([]));
  }
  const element = em.binder.iterationType(node.type) ?? em.known(Known.Object);
  const isExact = hasSeveralAdds(em, node);
  const parts = node.kids.map((kid) => part(em, kid, element, isExact));
  const plain = bracketed(parts, textRemark(node.kids, element));
  return isUnspeakable(type) ? plain : castTo(em, plain, type).shortenedTo(plain);
}

/** Whether an element's own type chooses among overloads of `Add`. */
function hasSeveralAdds(em: BodyEmitter, node: NodeOf<Op.Collection>): boolean {
  const callsAdd = node.has(CollectionFlag.Grows) || node.kids[0]?.op === Op.CollectionArguments;
  return callsAdd && em.binder.lookup(em, new Operand(node.type), 'Add', 0, true).methods.length > 1;
}

function part(em: BodyEmitter, node: Node, element: Type, isExact: boolean): Expr {
  if (node.op === Op.Spread) return spread(em, node);
  if (node.op !== Op.CollectionArguments) {
    const value = statically(em, em.typed(node, element));
    return isExact ? exactly(em, value, element) : value.shortest;
  }
  const [, args] = em.expression(node.kids[Unary.Operand]).syntax.kids;
  return new Expr(invoke(keyword('with'), args.kids), null, Form.CollectionArguments);
}

/** `..source`. For overload resolution, its type is that of one of its elements. */
function spread(em: BodyEmitter, { kids: [source], type }: Node): Expr {
  const value = exactly(em, em.typed(source, type), type);
  return new Expr(prefix('..', value.syntax), em.binder.iterationType(type));
}

export function utf8Literal(_: BodyEmitter, node: Node): Expr {
  return new Expr(literal(`"${escapeString(node.operand as string)}"u8`), node.type);
}

// `fixed` and `stackalloc`.

import { Form } from '../../../csharp/operand.ts';
import { assign, Kind, NONE, prefix, type Syntax, syntax } from '../../../csharp/syntax.ts';
import { assignedVariable, variableOf } from '../../../ir/expect.ts';
import { type Node, Op } from '../../../ir/node.ts';
import { Argument } from '../../../ir/parts.ts';
import { isBuffer } from '../../../ir/pointers.ts';
import { Known } from '../../../symbols/known.ts';
import { exactly } from '../casts.ts';
import type { BodyEmitter } from '../emitter.ts';
import { Expr } from '../expr.ts';
import { variableType } from '../variables.ts';

export function fixedStatement(em: BodyEmitter, node: Node, out: Syntax[]): void {
  const declarators = node.kids.slice(0, -1);
  const written = declarators.map(({ kids: [place, value] }) => assign(em.variableName(variableOf(place)), pinned(em, value)));
  const header = syntax(Kind.LocalDeclaration, [variableType(em, assignedVariable(declarators[0])), ...written]);
  out.push(syntax(Kind.Headed, [header, em.block(node.lastKid)], 'fixed'));
}

function pinned(em: BodyEmitter, value: Node): Syntax {
  if (isBuffer(value)) return em.expression(value.kids[Argument.First]).syntax;
  const expr = em.typed(value, value.type);
  return value.type.isByRef ? prefix('&', expr.syntax) : exactly(em, expr, value.type).syntax;
}

export function stackAllocation(em: BodyEmitter, node: Node): Expr {
  const { type } = node;
  const [count, ...elements] = node.kids;
  const element = type.isPointer ? type.element : type.args[0];
  const size = count.op === Op.Nop ? NONE : em.value(count, em.known(Known.Int32));
  const items = elements.map((value) => em.value(value, element));
  const initializer = items.length > 0 ? syntax(Kind.Initializer, items) : NONE;
  const written = syntax(Kind.NewArray, [em.scope.type(element), syntax(Kind.Arguments, [size]), initializer], 'stackalloc');
  return new Expr(written, type, Form.StackAlloc);
}

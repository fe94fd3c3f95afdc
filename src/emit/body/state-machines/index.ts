import { declaresDynamic, mayHideMeaning } from '../../../csharp/annotations.ts';
import { jump, prefix } from '../../../csharp/syntax.ts';
import { type NodeOf, Op } from '../../../ir/node.ts';
import { AwaitFlag } from '../../../ir/op-flags.ts';
import { Return, Unary } from '../../../ir/parts.ts';
import { exactly, statically } from '../casts.ts';
import { dynamicAwait } from '../dynamic/operations.ts';
import type { BodyEmitter } from '../emitter.ts';
import { type Emitters, Expr } from '../expr.ts';

export const stateMachineEmitters: Emitters = {
  expressions: { [Op.Await]: awaitExpression },
  statements: {
    [Op.YieldReturn]: (em, { kids }, out) => out.push(jump('yield return', em.value(kids[Return.Value], em.body.resultType))),
    [Op.YieldBreak]: (_em, _node, out) => out.push(jump('yield break')),
  },
};

function awaitExpression(em: BodyEmitter, node: NodeOf<Op.Await>): Expr {
  if (node.operand === null) return dynamicAwait(em, node);
  const operand = awaitable(em, node);
  em.mayHideDynamic ||= mayHideMeaning(node.type) && declaresDynamic(node.operand);
  const position = operand.type?.args.indexOf(node.type) ?? -1;
  return new Expr(prefix('await', operand.syntax), node.type).annotated(operand.annotation?.kids[position] ?? null);
}

/** The operand, with a type that selects the `GetAwaiter` or the runtime's helper that was called. */
function awaitable(em: BodyEmitter, node: NodeOf<Op.Await>): Expr {
  const {
    kids: [value],
    operand: method,
    constrained,
  } = node;
  if (method === null) throw new Error('an awaited value has no GetAwaiter');
  const type = constrained ?? (method.isStatic ? method.parameterTypes[0].withoutRef : method.owner);
  const isByRuntime = node.has(AwaitFlag.ByRuntime);
  if (method.isStatic && !isByRuntime) em.scope.importNamespace(method.declaring.namespace);
  const isBoxed = value.op === Op.Box && value.operand.isReferenceType;
  const natural = statically(em, isBoxed ? em.typed(value.kids[Unary.Operand], value.operand) : em.typed(value, type));
  const binds = natural.type !== null && (natural.type === type || (!isByRuntime && em.binder.bindsTo(em, natural, method, [])));
  return binds ? natural : exactly(em, natural, type);
}

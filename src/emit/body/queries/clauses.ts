import { Form, Operand } from '../../../csharp/operand.ts';
import { assign, Kind, keyword, type Syntax, syntax } from '../../../csharp/syntax.ts';
import { expectOp } from '../../../ir/expect.ts';
import { type Node, type NodeOf, Op } from '../../../ir/node.ts';
import { Return } from '../../../ir/parts.ts';
import type { Clause, Query } from '../../../ir/queries.ts';
import { Known } from '../../../symbols/known.ts';
import type { Method } from '../../../symbols/members.ts';
import type { Type } from '../../../symbols/type.ts';
import { exactly } from '../casts.ts';
import type { BodyEmitter } from '../emitter.ts';
import { Expr } from '../expr.ts';

export function queryExpression(em: BodyEmitter, node: Node): Expr {
  return new Expr(syntax(Kind.Query, clausesOf(em, node)), node.type);
}

function clause(...parts: (string | Syntax)[]): Syntax {
  return syntax(
    Kind.Clause,
    parts.map((part) => (typeof part === 'string' ? keyword(part) : part)),
  );
}

function clausesOf(em: BodyEmitter, { operand, kids }: Node): Syntax[] {
  const { first, clauses } = operand as Query;
  for (const { method } of clauses) if (method.isStatic) em.scope.importNamespace(method.declaring.namespace);
  const variable = em.variableName(first);
  const out = continues(em, kids[0], clauses[0].method) ? clausesOf(em, kids[0]) : [];
  const ending = out.pop();
  out.push(ending ? clause(...ending.kids, 'into', variable) : clause('from', variable, 'in', source(em, kids[0], clauses[0].method)));
  let next = 1;
  for (const one of clauses) {
    const written = clauseSyntax(em, one, kids.slice(next, next + one.size));
    next += one.size;
    if (!one.method.name.startsWith('Then')) out.push(written);
    else out.push(clause('orderby', syntax(Kind.List, [...(out.pop()?.kids[1].kids ?? []), ...written.kids[1].kids])));
  }
  return out;
}

function clauseSyntax(em: BodyEmitter, { word, method, declared }: Clause, parts: readonly Node[]): Syntax {
  const [own, group] = declared.map((local) => em.variableName(local));
  const value = (index: number): Syntax => result(em, expectOp(parts[index], Op.Lambda), word !== 'from');
  switch (word) {
    case 'from':
      return clause(word, own, 'in', value(0));
    case 'let':
      return clause(word, assign(own, value(0)));
    case 'join': {
      const inner = em.value(parts[0], method.parameterTypes[method.isStatic ? 1 : 0]);
      return clause(word, own, 'in', inner, 'on', value(1), 'equals', value(2), ...(group ? ['into', group] : []));
    }
    case 'orderby':
      return clause(word, syntax(Kind.List, [method.name.endsWith('Descending') ? clause(value(0), 'descending') : value(0)]));
    case 'group':
      return clause(word, value(1), 'by', value(0));
    default:
      return clause(word, value(0));
  }
}

/**
 * The expression that a clause's lambda returns. A query cannot state type arguments, so where they are inferred from this, it gets
 * exactly its type.
 */
function result(em: BodyEmitter, { operand: body, type }: NodeOf<Op.Lambda>, isExact: boolean): Syntax {
  const [statement, ...rest] = body.root.kids;
  if (rest.length > 0) throw new Error('a clause of a query needs statements');
  const wasInTree = em.isInTree;
  em.isInTree ||= type.known === Known.ExpressionOfT;
  const written = em.within(body, () => {
    const value = em.typed(statement.kids[Return.Value], body.resultType);
    return isExact ? exactly(em, value, body.resultType) : value;
  });
  em.isInTree = wasInTree;
  return written.syntax;
}

/** The source's type decides whose methods the clauses call. */
function source(em: BodyEmitter, node: Node, method: Method): Syntax {
  const type = method.isStatic ? method.parameterTypes[0] : method.owner;
  const value = em.typed(node, type);
  const plain = value.inner?.type?.isValueType && !type.isValueType ? value.inner : value;
  return (binds(em, plain, method) ? plain : exactly(em, value, type)).syntax;
}

/** Whether the source is a query that `into` can continue. That leaves no place for a cast. */
function continues(em: BodyEmitter, node: Node, method: Method): boolean {
  return node.op === Op.Query && binds(em, new Operand(node.type), method);
}

function binds(em: BodyEmitter, receiver: Operand, method: Method): boolean {
  return method.isMissing || em.binder.bindsTo(em, receiver, method, method.parameterTypes.slice(method.isStatic ? 1 : 0).map(argumentOf));
}

/** A value of the type or, for a delegate or its tree, a lambda that returns what it does. */
function argumentOf(type: Type): Operand {
  const invoke = (type.known === Known.ExpressionOfT ? type.args[0] : type).invokeMethod;
  if (invoke === null) return new Operand(type);
  const operand = new Operand(null, Form.Lambda);
  operand.lambda = {
    parameterCount: invoke.parameterTypes.length,
    explicitTypes: null,
    refKinds: [],
    isAsync: false,
    isExpression: true,
    fitsVoid: false,
    results: () => [new Operand(invoke.returnType)],
  };
  return operand;
}

// An expression tree that stays as factory calls still has to name a captured variable, which only a lambda can do.
//
//   Expression.Field(Expression.Constant(closure), x)    =>    (MemberExpression)((Expression<Func<T>>)(() => x)).Body

import { Body } from '../../ir/body.ts';
import { statement } from '../../ir/build.ts';
import { capturedInTree } from '../../ir/closures.ts';
import { Node, Op } from '../../ir/node.ts';
import { walk } from '../../ir/walk.ts';
import { Known } from '../../symbols/known.ts';

export function spellTreeVariables(body: Body): void {
  const { system } = body.method.module;
  walk(body.root, (node) => {
    const variable = capturedInTree(node);
    if (variable === null) return;
    const [getBody] = system.type(Known.LambdaExpression).def?.methodsNamed('get_Body') ?? [];
    const delegate = system.findType('System', 'Func`1')?.instantiate([variable.type]);
    if (!getBody || !delegate) throw new Error('System.Linq.Expressions is not among the references');
    const getter = new Body(body.method);
    getter.parent = body;
    getter.resultType = variable.type;
    getter.root.kids.push(statement(Op.Return, [variable]));
    const lambda = new Node(Op.Lambda, system.generic(Known.ExpressionOfT, delegate), getter, [getter.root]);
    node.become(new Node(Op.Cast, node.type, null, [new Node(Op.Property, getBody.returnType, getBody, [lambda])]));
  });
}

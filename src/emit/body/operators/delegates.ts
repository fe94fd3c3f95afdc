//   (D)Delegate.Combine(a, b)    =>    a + b

import { Operator } from '../../../csharp/operators.ts';
import { binary } from '../../../csharp/syntax.ts';
import { isCall } from '../../../ir/match.ts';
import type { Node } from '../../../ir/node.ts';
import { Known } from '../../../symbols/known.ts';
import { exactly } from '../casts.ts';
import type { BodyEmitter } from '../emitter.ts';
import { Expr } from '../expr.ts';

export function delegateOperation(em: BodyEmitter, { type, kids: [call] }: Node): Expr | null {
  const operator = isCall(call, Known.Delegate, 'Combine')
    ? Operator.Add
    : isCall(call, Known.Delegate, 'Remove')
      ? Operator.Subtract
      : null;
  if (operator === null || call.kids.length !== 2 || call.kids.some((kid) => kid.type !== type) || !em.context.settings.raises('operators'))
    return null;
  const [a, b] = call.kids.map((kid) => exactly(em, em.typed(kid, type), type).syntax);
  return new Expr(binary(operator, a, b), type);
}

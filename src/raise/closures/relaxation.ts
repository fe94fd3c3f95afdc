// A lambda of Visual Basic may leave out its delegate's parameters. A stub then takes them, and calls the lambda.
//
//   (a0, a1) => _Lambda$__0()    =>    (a0, a1) => { its body }

import { isLambda } from '../../compiler/names/closures.ts';
import type { Body } from '../../ir/body.ts';
import { isStackLoad, isThis, storedValue } from '../../ir/match.ts';
import { NOP, type Node, type NodeOf, Op } from '../../ir/node.ts';
import { Instance } from '../../ir/parts.ts';
import { Known } from '../../symbols/known.ts';
import type { Method } from '../../symbols/members.ts';

/** The lambda's body with the stub's parameters, or the stub where it does more than call a lambda. */
export function withoutStub(stub: Body, importFunction: (method: Method) => Body): Body {
  const call = onlyCall(stub.root.kids);
  if (call === null || stub.parameters.some(({ type }) => type.isByRef)) return stub;
  const lambda = call.operand;
  const isAlike = lambda.owner === stub.method.owner && !lambda.isVirtual && lambda.returnType.known === Known.Void;
  if (!isLambda(lambda) || !isAlike || lambda.parameterTypes.length > 0 || stub.resultType.known !== Known.Void) return stub;
  const body = importFunction(lambda);
  body.parameters = stub.parameters;
  return body;
}

/** The one method that the statements call on their own closure, directly or through a new delegate. */
function onlyCall(statements: readonly Node[]): NodeOf<Op.Call | Op.Delegate> | null {
  const [last = NOP, call = NOP, ...earlier] = statements.toReversed();
  if (last.op !== Op.Return || call.op !== Op.Call || call.kids.length !== 1) return null;
  const receiver = call.kids[Instance.Receiver];
  if (isThis(receiver)) return earlier.length === 0 ? call : null;
  const made = earlier.reduce((value, store) => (isStackLoad(value) ? storedValue(store, value.operand) : NOP), receiver);
  if (made.op !== Op.Delegate || !call.operand.owner.isDelegate || call.operand.name !== 'Invoke') return null;
  const target = made.kids[Instance.Receiver];
  const isOwn =
    isThis(target) || (target.op === Op.Field && target.kids.length === 0 && target.operand.declaring === made.operand.declaring);
  return isOwn ? made : null;
}

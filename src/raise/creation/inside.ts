import { LocalKind } from '../../ir/body.ts';
import { isCall, isStackLoad, localOf } from '../../ir/match.ts';
import { type Node, Op } from '../../ir/node.ts';
import { Instance } from '../../ir/parts.ts';
import { Known } from '../../symbols/known.ts';
import { needsInitializer } from './initializer-items.ts';
import { inlineArrayHelper } from './inline-array.ts';
import { isHandler } from './string-handler.ts';

/** Whether a statement fills in part of an object, a collection or a string, so that the code before it is most likely an expression. */
export function fillsCreation(statement: Node): boolean {
  if (statement.op === Op.Call) return statement.operand.name === 'AppendFormatted' && isHandler(statement.operand.owner);
  if (statement.op !== Op.Assign) return false;
  const [place] = statement.kids;
  if (place.op === Op.Field || place.op === Op.Property) {
    const receiver = place.kids.length > 0 ? localOf(place.kids[Instance.Receiver]) : null;
    return receiver !== null && receiver.kind !== LocalKind.This && (isStackLoad(place.kids[Instance.Receiver]) || needsInitializer(place));
  }
  if (place.op !== Op.Deref) return false;
  const [access] = place.kids;
  return (
    inlineArrayHelper(access) === 'ElementRef' ||
    (isCall(access, Known.Span, 'get_Item') && access.kids[Instance.FirstArgument].op === Op.Const)
  );
}

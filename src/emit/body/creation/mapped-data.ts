// A field that is mapped to data in the image cannot be declared in C#, so its handle would lead to no bytes. The bytes are written
// out and copied instead.
//
//   RuntimeHelpers.InitializeArray(a, <handle>)    =>    Buffer.BlockCopy(new byte[] { … }, 0, a, 0, Buffer.ByteLength(a))

import { isConstantData } from '../../../compiler/mapped-data.ts';
import { invoke, literal } from '../../../csharp/syntax.ts';
import { type NodeOf, Op } from '../../../ir/node.ts';
import { Known, sizeOfCode } from '../../../symbols/known.ts';
import { Field } from '../../../symbols/members.ts';
import { TypeKind } from '../../../symbols/type.ts';
import { byteArray, bytesOf } from '../../declarations/field-data.ts';
import type { BodyEmitter } from '../emitter.ts';
import { Expr } from '../expr.ts';

/** Rewrites a call of a `RuntimeHelpers` method that reads such a field. Null if the call is to be written as it is. */
export function copiedData(em: BodyEmitter, { operand: method, kids }: NodeOf<Op.Call>): Expr | null {
  if ((method.name !== 'InitializeArray' && method.name !== 'CreateSpan') || em.context.settings.isLoweredView) return null;
  const [array, token] = kids;
  const field = token?.op === Op.Token && token.operand instanceof Field ? token.operand : null;
  const holdsPrimitives = array.op === Op.Local && array.type.kind === TypeKind.Array && sizeOfCode(array.type.element.known) > 0;
  const bytes = field !== null && holdsPrimitives && isConstantData(field) ? bytesOf(field) : null;
  if (bytes === null) {
    if (kids.at(-1)?.op === Op.Token) em.mismatch('the IL reads the bytes that the field has in the image');
    return null;
  }
  const target = em.value(array, array.type);
  const length = invoke(em.staticMember('System', 'Buffer', 'ByteLength'), [target]);
  const args = [byteArray(em.scope, bytes), literal('0'), target, literal('0'), length];
  return new Expr(invoke(em.staticMember('System', 'Buffer', 'BlockCopy'), args), em.known(Known.Void));
}

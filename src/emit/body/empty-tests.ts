// The compiler drops a discarded value that has no effect. So where the IL computes one and pops it, it was the condition of an `if`
// with nothing left in it, as when that held only calls of `[Conditional]` methods.
//
//   ldarg a; ldarg b; pop; pop    =>    if (a != b) { }

import { Kind, NONE, type Syntax, syntax } from '../../csharp/syntax.ts';
import { truth } from '../../ir/import/arithmetic.ts';
import { type Node, Op, tableByOp } from '../../ir/node.ts';
import { isFloatCode, isPrimitiveCode } from '../../symbols/known.ts';
import type { BodyEmitter } from './emitter.ts';

const IS_DROPPED = tableByOp(false, [[true, Op.Local, Op.Compare, Op.Not, Op.Binary]]);

/** The `if` for a statement that only computes a condition, or null for any other. */
export function emptyTest(em: BodyEmitter, node: Node): Syntax | null {
  if (!IS_DROPPED[node.op] || em.context.compiler.computesConditions) return null;
  const { type } = node;
  const canTest = type.isReferenceType || (isPrimitiveCode(type.code) && !isFloatCode(type.code));
  return canTest ? syntax(Kind.If, [em.condition(truth(em.system, node)), syntax(Kind.Block, []), NONE]) : null;
}

// Older compilers give `string.Concat` the operands of `+` as objects.
//
//   string.Concat("count [", (object)n, "]")    =>    "count [" + n + "]"
//
// That call makes the texts once it has all its arguments, while today's `+` makes each before it evaluates the next operand. So the
// rule fires only where the later operands cannot tell.

import { concatenatesObjects } from '../../compiler/object-concat.ts';
import { matches, wordsOf } from '../../compiler/shapes/words.ts';
import { Feature } from '../../ir/body.ts';
import { heldAs } from '../../ir/build.ts';
import { isPureNode } from '../../ir/evaluation-order.ts';
import { isCall, withoutBox } from '../../ir/match.ts';
import { Node, Op } from '../../ir/node.ts';
import { contains } from '../../ir/walk.ts';
import { isPrimitiveCode, isUnsignedCode, Known } from '../../symbols/known.ts';
import type { Method } from '../../symbols/members.ts';
import type { ExpressionRule } from '../pass.ts';
import { isAddedAsText } from './concatenation.ts';

const FIELD_GETTER = 'this ldfld:@ ret';

export const boxedConcatenation: ExpressionRule<Op.Call> = {
  name: 'concatenation of objects',
  needs: Feature.Text,
  construct: 'concat',
  on: [Op.Call],
  apply(node, { method }, context) {
    if (!isCall(node, Known.String, 'Concat') || node.operand.parameterTypes[0]?.element.known !== Known.Object) return null;
    const args = node.kids.length === 1 && node.kids[0].op === Op.ArrayLiteral ? node.kids[0].kids : node.kids;
    if (args.length < 2 || !args.some(isString) || args.every(isString) || !concatenatesObjects(method.module)) return null;
    const parts = args.map(withoutBox);
    let areLaterInert = true;
    let keepsCulture = true;
    for (let i = parts.length - 1; i >= 0; i--) {
      const arg = args[i];
      const part = parts[i];
      if (part.op === Op.Default || (part.op === Op.Const && part.operand === null)) return null;
      if (!isString(part)) {
        const type = arg.op === Op.Box ? arg.operand : part.type;
        const canGoEarly = type.isReferenceType ? areLaterInert : isPrimitiveCode(type.code) && (keepsCulture || hasFixedText(type.code));
        if (!canGoEarly || type.parameter !== null || !isAddedAsText(type, context)) return null;
        parts[i] = heldAs(part, type);
      }
      areLaterInert &&= isInert(part);
      keepsCulture &&= !contains(part, mayRunOtherCode);
    }
    return new Node(Op.Concat, node.type, null, parts);
  },
};

function isString({ type }: Node): boolean {
  return type.known === Known.String;
}

/** The text of any other number depends on the current culture. */
function hasFixedText(code: Known): boolean {
  return code === Known.Boolean || isUnsignedCode(code);
}

/** Whether it neither changes what an earlier operand's `ToString` reads, nor reads what that may change. */
function isInert(node: Node): boolean {
  return node.op === Op.Const || (node.op === Op.Local && !node.operand.isCaptured && node.operand.addresses === 0);
}

/** Code that is out of sight may change the culture. */
function mayRunOtherCode(node: Node): boolean {
  const { op } = node;
  if (op === Op.Property) return !onlyGetsField(node.operand);
  if (op === Op.Field) return node.operand.isStatic;
  return !isPureNode(node) && op !== Op.Element && op !== Op.Length && op !== Op.Deref && op !== Op.Box;
}

function onlyGetsField(getter: Method): boolean {
  if (getter.is(Known.String, 'get_Length')) return true;
  const isFixed = getter.module === getter.module.system.main && getter.hasBody && !getter.isVirtual;
  return isFixed && matches(wordsOf(getter.definition), FIELD_GETTER);
}

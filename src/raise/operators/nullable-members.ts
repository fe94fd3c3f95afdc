// Some operators on a nullable value compile to just one of its members.
//
//   x.HasValue  =>  x != null        x.GetValueOrDefault() == 3  =>  x == 3        x.GetValueOrDefault(y)  =>  x ?? y

import { isEquality, Operator } from '../../csharp/operators.ts';
import { isNullable } from '../../csharp/type-facts.ts';
import { Inlining } from '../../ir/body.ts';
import { constant } from '../../ir/build.ts';
import type { Context } from '../../ir/context.ts';
import { isCall, isThis, sameTree } from '../../ir/match.ts';
import { NOP, Node, Op } from '../../ir/node.ts';
import { LiftedFlag } from '../../ir/op-flags.ts';
import { Binary, ConditionalAccess, Deref, Instance, Unary } from '../../ir/parts.ts';
import { isPrimitiveCode, Known, sizeOfCode } from '../../symbols/known.ts';
import { coalesce } from './coalesce.ts';
import { hasValueOf, lifted, receiverValue, unwrap, valueOrDefaultOf, writtenAs } from './nullables.ts';

export function liftedEquality({ system }: Context, value: Node, operator: Operator, other: Node): Node {
  const bool = system.type(Known.Boolean);
  return lifted(new Node(Op.Compare, bool, operator, [unwrap(value), other]), bool);
}

/** The comparison that compiles to this test. Its nodes are shared, not changed. */
export function asComparison(node: Node, context: Context): Node | null {
  const { system } = context;
  if (node.op === Op.Compare) {
    const isSwapped = node.kids[Binary.Left].op === Op.Const;
    const left = node.kids[isSwapped ? 1 : 0];
    const right = node.kids[isSwapped ? 0 : 1];
    const address = left.op === Op.Call && right.op === Op.Const && isEquality(node.operand) ? valueOrDefaultOf(left) : NOP;
    // `GetValueOrDefault()` gives zero for null, so `x.GetValueOrDefault() == k` means `x == k` for every `k` but zero.
    if (address === NOP || Number(right.operand) === 0 || sizeOfCode(left.type.code) < 4) return null;
    const isExact = left.type.known === Known.Int32 || left.type.isEnum;
    const comparison = liftedEquality(context, receiverValue(address), node.operand, isExact ? right : writtenAs(right, left.type));
    if (isSwapped) comparison.kids[Unary.Operand].kids.reverse();
    return comparison;
  }
  const isNegated = node.op === Op.Not;
  const inner = isNegated ? node.kids[Unary.Operand] : node;
  const tested = hasValueOf(inner);
  if (tested !== NOP) {
    // If the type has its own `==`, `x != null` might call that and not `HasValue`.
    const { def } = tested.type.element.withoutNullable;
    const hasOwn =
      def !== null &&
      !isPrimitiveCode(def.known) &&
      ((def.known === Known.None && def.methodsNamed('op_Implicit').length > 0) ||
        def.methodsNamed(isNegated ? 'op_Equality' : 'op_Inequality').some(({ parameterTypes }) => parameterTypes.some(isNullable)));
    return hasOwn
      ? null
      : liftedEquality(context, receiverValue(tested), isNegated ? Operator.Equal : Operator.NotEqual, constant(null, system.nullType));
  }
  const truth = inner.type.known === Known.Boolean ? valueOrDefaultOf(inner) : NOP;
  return truth === NOP
    ? null
    : liftedEquality(context, receiverValue(truth), isNegated ? Operator.NotEqual : Operator.Equal, constant(1, system.type(Known.Int32)));
}

function asCoalesce(node: Node, { system }: Context): Node | null {
  if (node.op !== Op.Call || !isCall(node, Known.Nullable, 'GetValueOrDefault') || !node.kids[Instance.Receiver].type.isByRef) return null;
  const value = receiverValue(node.kids[Instance.Receiver]);
  // `a?.b ?? y` compiles to other code, with the `??` moved into the arms of the null test.
  if (isThis(node.kids[Instance.Receiver]) || (value.op === Op.ConditionalAccess && !isNullable(value.kids[ConditionalAccess.Access].type)))
    return null;
  const other = node.kids[Instance.FirstArgument];
  if (other === undefined) {
    const { known } = node.type;
    const hasZero =
      (isPrimitiveCode(known) && known !== Known.Char && known !== Known.IntPtr && known !== Known.UIntPtr) || known === Known.Decimal;
    return hasZero
      ? coalesce(
          value,
          constant(known === Known.Decimal ? '0' : 0, known === Known.Decimal ? node.type : system.type(Known.Int32)),
          node.type,
        )
      : null;
  }
  const isVariable = other.op === Op.Local && other.type === node.type && other.operand.inlining !== Inlining.Free;
  return (other.op === Op.Const && Number(other.operand) !== 0) || isVariable ? coalesce(value, other, node.type) : null;
}

function isGuarded(call: Node): boolean {
  return valueOrDefaultOf(call) !== NOP || isCall(call, Known.Nullable, 'get_Value');
}

function isNullableMember({ op, operand: method }: Node): boolean {
  return (op === Op.Call || op === Op.Property) && method.owner.known === Known.Nullable;
}

/**
 * Makes the function that writes these members as operators. It leaves `x.HasValue` where `x.Value` is read too, which reads better.
 * Null if the tree uses no such member.
 */
export function nullableSpeller(root: Node, context: Context): ((node: Node) => Node | null) | null {
  const tests: Node[] = [];
  const reads: Node[] = [];
  let hasMembers = false;
  const collect = ({ kids }: Node): void => {
    for (let i = 0; i < kids.length; i++) {
      const node = kids[i];
      if (node.kids.length === 0) continue;
      if (isNullableMember(node)) {
        hasMembers = true;
        if (hasValueOf(node) !== NOP) tests.push(node);
        else if (isGuarded(node)) reads.push(node);
      }
      if (node.op === Op.Compare && asComparison(node, context) !== null) hasMembers = true;
      else collect(node);
    }
  };
  collect(root);
  if (!hasMembers) return null;
  const isPaired = (node: Node, others: readonly Node[]): boolean =>
    others.some((other) => sameTree(other.kids[Instance.Receiver], node.kids[Instance.Receiver]));
  return (node) => {
    const inner = node.op === Op.Not ? node.kids[Unary.Operand] : node;
    if (node.op !== Op.Compare && !isNullableMember(inner)) return null;
    if (hasValueOf(inner) !== NOP ? isPaired(inner, reads) : isGuarded(inner) && isPaired(inner, tests)) return null;
    const comparison = asComparison(node, context);
    const isFusable = comparison?.kids[Unary.Operand].kids.some(
      ({ kids: [value] }) => value?.op === Op.ConditionalAccess || (value?.op === Op.Deref && isThis(value.kids[Deref.Address])),
    );
    return comparison && !isFusable ? comparison.with(LiftedFlag.Negatable) : asCoalesce(node, context);
  };
}

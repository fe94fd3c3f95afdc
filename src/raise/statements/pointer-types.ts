// The IL stack has no pointers, only native integers. Once a value is known to be a pointer, this corrects the types of what is
// computed from it.

import { Operator } from '../../csharp/operators.ts';
import { Inlining } from '../../ir/body.ts';
import { Flag, type Node, Op } from '../../ir/node.ts';
import { Conditional } from '../../ir/parts.ts';
import { accessType, StackKind, stackKind } from '../../ir/typing.ts';
import { TypeKind } from '../../symbols/type.ts';

export function retypePointers(statements: readonly Node[]): void {
  for (const node of statements) retype(node, false);
}

function retype(node: Node, isStored: boolean): void {
  const { kids, op } = node;
  if (op === Op.Lambda) return;
  for (let i = 0; i < kids.length; i++) retype(kids[i], op === Op.Assign && i === 0);
  const [first, second] = kids;
  if (op === Op.Local) {
    if (node.operand.type.isPointer) node.type = node.operand.type;
  } else if (op === Op.Deref) {
    if (first.type.kind === TypeKind.Pointer) node.type = accessType(first.type.element, node.type, isStored);
  } else if (op === Op.Assign) {
    const isOnStack = first.op === Op.Local && first.operand.inlining === Inlining.Free && first.operand.stores === 1;
    if (isOnStack && second.type.kind === TypeKind.Pointer) first.operand.type = first.type = second.type;
    node.type = first.type;
  } else if (op === Op.Binary && node.type.isByRef && !first.type.isByRef && !second.type.isByRef) {
    node.type = first.type.isPointer ? first.type : second.type;
  } else if (op === Op.Conditional && node.type.isByRef && second.type.isPointer && !kids[Conditional.WhenFalse].type.isByRef)
    node.type = second.type;
  else if (stackKind(node.type) !== StackKind.Native) return;
  else if (op === Op.Convert && first.type.isByRef && !node.has(Flag.Implied)) node.type = first.type.element.pointerTo();
  else if (op === Op.Binary && (node.operand === Operator.Add || node.operand === Operator.Subtract)) {
    if (first.type.kind === TypeKind.Pointer && !second.type.isPointer) node.type = first.type;
  }
}

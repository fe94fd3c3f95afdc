import { isEquality, Operator, oppositeComparison } from '../csharp/operators.ts';
import type { ConstantValue } from '../metadata/signatures.ts';
import { isFloatCode } from '../symbols/known.ts';
import type { Type } from '../symbols/type.ts';
import type { Label, Local } from './body.ts';
import { Flag, NO_KIDS, NO_TYPE, Node, type NodeOf, Op } from './node.ts';
import { LiftedFlag, LogicalFlag } from './op-flags.ts';
import type { Operands, OpWith } from './operands.ts';
import { AddressOf, Binary, Unary } from './parts.ts';

// None of these touch use counts; see `counts.ts`.

export function statement<O extends OpWith<null>>(op: O, kids?: Node[]): NodeOf<O>;
export function statement<O extends Op>(op: O, kids: Node[], operand: Operands[O]): NodeOf<O>;
export function statement(op: Op, kids: Node[] = NO_KIDS, operand: Operands[Op] = null): Node {
  return new Node(op, NO_TYPE, operand, kids);
}

export function block(statements: Node[]): Node {
  return new Node(Op.Block, NO_TYPE, null, statements);
}

export function labelAt(label: Label): NodeOf<Op.Label> {
  return new Node(Op.Label, NO_TYPE, label, NO_KIDS);
}

export function jumpTo(label: Label): NodeOf<Op.Goto> {
  return new Node(Op.Goto, NO_TYPE, label, NO_KIDS);
}

export function branch(condition: Node, label: Label): NodeOf<Op.Branch> {
  return new Node(Op.Branch, NO_TYPE, label, [condition]).at(condition);
}

export function constant(value: ConstantValue, type: Type): Node {
  return new Node(Op.Const, type, value, NO_KIDS);
}

export function load(local: Local): NodeOf<Op.Local> {
  return new Node(Op.Local, local.type, local, NO_KIDS);
}

export function assign(place: Node, value: Node): Node {
  return new Node(Op.Assign, place.type, null, [place, value]).at(value);
}

export function store(local: Local, value: Node): Node {
  return assign(load(local), value);
}

export function addressOf(place: Node): Node {
  return new Node(Op.AddressOf, place.type.byRef(), null, [place]).at(place);
}

/** The value as a variable of this type holds it. */
export function heldAs(value: Node, type: Type): Node {
  return value.type === type || type.isByRef ? value : new Node(Op.Convert, type, null, [value]).with(Flag.Implied).at(value);
}

/** The place that a reference or pointer leads to. */
export function dereference(address: Node, type: Type = address.type.element): Node {
  if (address.op === Op.AddressOf && address.kids[AddressOf.Place].type === type && !address.has(Flag.Temporary))
    return address.kids[AddressOf.Place];
  return new Node(Op.Deref, type, null, [address]).at(address);
}

export function logical(op: Op.AndAlso | Op.OrElse, left: Node, right: Node, bool: Type): Node {
  // Kept leaning left, as C# reads a chain without parentheses.
  let holder = right;
  if (holder.op !== op || holder.has(Flag.Materialized)) return new Node(op, bool, null, [left, right]).at(left);
  while (holder.kids[Binary.Left].op === op) holder = holder.kids[Binary.Left];
  holder.kids[Binary.Left] = new Node(op, bool, null, [left, holder.kids[Binary.Left]]).at(left);
  return right.at(left);
}

/** The opposite condition. It reuses, and so spoils, the nodes of its argument. */
export function negate(condition: Node): Node {
  if (!condition.has(Flag.Materialized)) return opposite(condition);
  const marks = (condition.flags & (Flag.Materialized | Flag.Flipped)) ^ Flag.Flipped;
  condition.flags &= ~(Flag.Materialized | Flag.Flipped);
  return opposite(condition).with(marks);
}

function opposite(condition: Node): Node {
  switch (condition.op) {
    case Op.Not:
      return condition.kids[Unary.Operand];
    case Op.Compare:
      // `!(a < b)` is not `a >= b` where either may be NaN.
      if (!isEquality(condition.operand) && isFloatCode(condition.kids[Binary.Left].type.code)) break;
      condition.operand = oppositeComparison(condition.operand);
      return condition;
    case Op.Lifted:
      if (!condition.has(LiftedFlag.Negatable)) break;
      condition.kids[Unary.Operand] = negate(condition.kids[Unary.Operand]);
      return condition;
    case Op.TupleCompare:
      condition.operand = condition.operand === Operator.Equal ? Operator.NotEqual : Operator.Equal;
      return condition;
    case Op.AndAlso:
    case Op.OrElse:
      if (condition.has(LogicalFlag.Spilled)) break;
      for (let link = condition; ; link = link.kids[Binary.Left]) {
        link.op = link.op === Op.AndAlso ? Op.OrElse : Op.AndAlso;
        link.kids[Binary.Right] = negate(link.kids[Binary.Right]);
        if (
          (link.kids[Binary.Left].op === Op.AndAlso || link.kids[Binary.Left].op === Op.OrElse) &&
          !(link.kids[Binary.Left].flags & (Flag.Materialized | LogicalFlag.Spilled))
        )
          continue;
        link.kids[Binary.Left] = negate(link.kids[Binary.Left]);
        return condition;
      }
    case Op.Const:
      return constant(condition.operand ? 0 : 1, condition.type).at(condition);
  }
  return new Node(Op.Not, condition.type, null, [condition]).at(condition);
}

/** A lambda has one body, which its copy shares. So only one of the two may stay in the tree. */
export function clone(node: Node): Node {
  if (node.op === Op.Nop) return node;
  const kids = node.op === Op.Lambda ? [node.operand.root] : node.kids === NO_KIDS ? NO_KIDS : node.kids.map(clone);
  const copy = new Node(node.op, node.type, node.operand, kids);
  copy.constrained = node.constrained;
  return copy.with(node.flags).at(node);
}

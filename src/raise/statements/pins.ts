// The start of a `fixed` tests for null or emptiness. Each form becomes a store to the pinned variable and a conversion of it.
//
//   pin = array; p = pin == null || pin.Length == 0 ? 0 : &pin[0];         =>    pin = array; p = (T*)pin;
//   p = x == null ? 0 : (pin = ref x.GetPinnableReference());              =>    pin = x; p = (T*)pin;
//   pin = text; p = (char*)pin; if (p != 0) p += OffsetToStringData;       =>    pin = text; p = (char*)pin;
//   t = array; pin = ref t == null || t.Length == 0 ? 0 : &t[0];           =>    pin = array;

import { Operator } from '../../csharp/operators.ts';
import { type Body, Feature, Inlining, type Label, type Local } from '../../ir/body.ts';
import { heldAs, load, store } from '../../ir/build.ts';
import { dropJump, recount } from '../../ir/counts.ts';
import { labelOf, methodOf } from '../../ir/expect.ts';
import { comparedWithNull, isCall, isInteger, isLoad, isStackLoad, sameTree, storedLocal, withoutBox } from '../../ir/match.ts';
import { Flag, NOP, Node, Op } from '../../ir/node.ts';
import { AddressOf, Assign, Binary, Branch, Element, Instance, Unary } from '../../ir/parts.ts';
import { blocksIn } from '../../ir/walk.ts';
import { Known } from '../../symbols/known.ts';
import type { Type } from '../../symbols/type.ts';
import type { Pass } from '../pass.ts';
import { retypePointers } from './pointer-types.ts';

export const pinStarts: Pass = {
  name: 'pins',
  needs: Feature.Pinned,
  run(body) {
    for (const { kids } of blocksIn(body.root)) {
      for (let i = 0; i < kids.length; i++) {
        const code = new Stretch(kids, i, body);
        if (!pinArray(code) && !pinReference(code)) pinString(code);
      }
    }
    recount(body);
    retypePointers(body.root.kids);
  },
};

/** The statements from a position on. */
class Stretch {
  private readonly list: Node[];
  private readonly start: number;
  readonly body: Body;

  constructor(list: Node[], start: number, body: Body) {
    this.list = list;
    this.start = start;
    this.body = body;
  }

  at(distance: number): Node {
    return this.list[this.start + distance] ?? NOP;
  }

  /** Whether there is a label there that only `jump` leads to. */
  isTarget(distance: number, jump: Node): boolean {
    return this.at(distance).op === Op.Label && this.at(distance).operand === jump.operand && labelOf(jump).uses === 1;
  }

  /** Whether control that reaches the statement at `distance` goes on to the target of `exit`. */
  joins(distance: number, exit: Node): boolean {
    const next = this.at(distance);
    return (next.op === Op.Label || next.op === Op.Goto) && next.operand === exit.operand;
  }

  /** Replaces the statements in `[from, to)`, one of which jumped to `exit`. That label is dropped if nothing else jumps to it. */
  replace(from: number, to: number, exit: Label, statements: Node[]): true {
    dropJump(exit);
    const isDropped = exit.uses === 0 && this.at(to).operand === exit;
    this.list.splice(this.start + from, to - from + (isDropped ? 1 : 0), ...statements);
    return true;
  }
}

/** What a pointer to a pinned value points to. */
export function pinnedElement(type: Type): Type {
  return type.known === Known.String && type.def ? type.def.module.system.type(Known.Char) : type.element;
}

export function isZero(node: Node): boolean {
  return node.op === Op.Convert ? isZero(node.kids[Unary.Operand]) : isInteger(node, 0) || (node.op === Op.Const && node.operand === null);
}

function withoutConversion(node: Node): Node {
  return node.op === Op.Convert ? node.kids[Unary.Operand] : node;
}

function pointerTo(pin: Local): Node {
  return new Node(Op.Convert, pinnedElement(pin.type).pointerTo(), null, [load(pin)]).with(Flag.Unsigned);
}

function tested(node: Node, operator: Operator): Node {
  const condition = node.op === Op.Branch ? node.kids[Branch.Condition] : NOP;
  return condition.op === Op.Compare && condition.operand === operator && isZero(condition.kids[Binary.Right])
    ? condition.kids[Binary.Left]
    : NOP;
}

function isFirstElement(node: Node, array: Node): boolean {
  const element = withoutConversion(node).op === Op.AddressOf ? withoutConversion(node).kids[AddressOf.Place] : NOP;
  return element.op === Op.Element && sameTree(element.kids[Element.Array], array) && element.kids.slice(1).every(isZero);
}

function pinArray(code: Stretch): boolean {
  const nullable = tested(code.at(0), Operator.Equal);
  const length = withoutConversion(tested(code.at(1), Operator.NotEqual));
  if (nullable.op === Op.Nop || (length.op !== Op.Length && !isCall(length, Known.Array, 'get_Length'))) return false;
  const [array] = length.kids;
  const [empty, exit, filled] = [code.at(3), code.at(4), code.at(6)];
  const result = storedLocal(filled);
  if (!code.isTarget(2, code.at(0)) || !code.isTarget(5, code.at(1)) || exit.op !== Op.Goto || !code.joins(7, exit)) return false;
  if (
    result === null ||
    storedLocal(empty)?.whole !== result.whole ||
    !isZero(empty.kids[Assign.Value]) ||
    !isFirstElement(filled.kids[Assign.Value], array)
  )
    return false;
  const copy = array.op === Op.Local ? storedLocal(code.at(-1)) : null;
  const isCopied =
    copy !== null && isLoad(array, copy) && isStackLoad(nullable) && isLoad(code.at(-1).kids[Assign.Value], nullable.operand);
  if (!isCopied && !sameTree(nullable, array)) return false;
  if (array.op === Op.Local && array.operand.isPinned) return code.replace(0, 7, exit.operand, [store(result, pointerTo(array.operand))]);
  // Older compilers pin the pointer variable itself.
  const pin = result.inlining === Inlining.Free && isLoad(code.at(8).kids[Assign.Value] ?? NOP, result) ? storedLocal(code.at(8)) : result;
  if (!pin?.isPinned || (pin !== result && exit.operand.uses > 1)) return false;
  const dropsCopy = isCopied && copy.uses === 2;
  return code.replace(dropsCopy ? -1 : 0, pin === result ? 7 : 9, exit.operand, [store(pin, dropsCopy ? nullable : array)]);
}

/** The receiver in `pin = ref receiver.GetPinnableReference()`. */
function pinnedReceiver(node: Node): Node {
  const call = storedLocal(node)?.isPinned ? node.kids[Assign.Value] : NOP;
  return call.op === Op.Call && call.operand.name === 'GetPinnableReference' && call.kids.length === 1 ? call.kids[Instance.Receiver] : NOP;
}

function pinReference(code: Stretch): boolean {
  const test = code.at(0);
  if (test.op !== Op.Branch) return false;
  // With the pointer unused, only the pinning is left.
  const unused = comparedWithNull(test.kids[Branch.Condition], Operator.Equal);
  const isUnused = unused.op === Op.Local;
  const value = isUnused ? unused : withoutBox(comparedWithNull(test.kids[Branch.Condition], Operator.NotEqual));
  const pinning = code.at(isUnused ? 1 : 4);
  const pin = storedLocal(pinning);
  if (value.op !== Op.Local || pin === null || !isLoad(withoutBox(pinnedReceiver(pinning)), value.operand)) return false;
  // A derived class may have a `GetPinnableReference` of its own.
  const method = methodOf(pinning.kids[Assign.Value]);
  const source = value.type.parameter ? value : heldAs(value, method.isStatic ? method.parameterTypes[0] : method.owner);
  if (isUnused)
    return isLoad(withoutConversion(code.at(2)), pin) && code.joins(3, test) && code.replace(0, 3, test.operand, [store(pin, source)]);
  const [empty, exit, filled] = [code.at(1), code.at(2), code.at(5)];
  const result = storedLocal(filled);
  if (
    result === null ||
    storedLocal(empty)?.whole !== result.whole ||
    !isZero(empty.kids[Assign.Value]) ||
    !isLoad(withoutConversion(filled.kids[Assign.Value]), pin)
  )
    return false;
  if (exit.op !== Op.Goto || !code.isTarget(3, test) || !code.joins(6, exit)) return false;
  return code.replace(0, 6, exit.operand, [store(pin, source), store(result, pointerTo(pin))]);
}

function isStringOffset(node: Node, pointer: Node): boolean {
  const isSum = node.op === Op.Binary && node.operand === Operator.Add && sameTree(node.kids[Binary.Left], pointer);
  return isSum && isCall(withoutConversion(node.kids[Binary.Right]), Known.RuntimeHelpers, 'get_OffsetToStringData');
}

function pinString(code: Stretch): boolean {
  const pin = storedLocal(code.at(0));
  if (pin?.type.known !== Known.String || code.at(1).op !== Op.Assign) return false;
  const [pointer, start] = code.at(1).kids;
  if (pointer.op !== Op.Local) return false;
  // Mono's compiler does not test for null, and may mark the pointer as pinned too, which does nothing. Its assembler marks neither.
  if (start.op === Op.Binary && isLoad(withoutConversion(start.kids[Binary.Left]), pin) && isStringOffset(start, start.kids[Binary.Left])) {
    if (!pin.isPinned && (pin.inlining !== Inlining.ByRule || pin.uses > 1)) return false;
    code.at(1).kids[Assign.Value] = pointerTo(pin);
    pin.isPinned = true;
    for (const part of code.body.locals) {
      if (part.whole === pin.whole && part.uses === 0) part.isPinned = true;
      else if (part.whole === pointer.operand.whole && part.type.isPointer) part.isPinned = false;
    }
    return true;
  }
  if (!pin.isPinned) return false;
  // If the pointer stays on the stack, it is copied to the result before the test.
  const isPassed = isLoad(code.at(2).kids[Assign.Value] ?? NOP, pointer.operand);
  const test = code.at(isPassed ? 3 : 2);
  const end = isPassed ? 5 : 4;
  const moved = code.at(end - 1);
  const result = storedLocal(moved);
  if (!isLoad(withoutConversion(start), pin) || !isLoad(withoutConversion(tested(test, Operator.Equal)), pointer.operand)) return false;
  if (result === null || !isStringOffset(moved.kids[Assign.Value], pointer) || !code.joins(end, test)) return false;
  return code.replace(1, end, labelOf(test), [store(result, pointerTo(pin))]);
}

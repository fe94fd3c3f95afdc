//   s = new int[3]; s[0] = a; s[2] = b;                          =>    s = new[] { a, 0, b };
//   s = new int[4]; InitializeArray(s, <data>); s[3] = a;        =>    s = new[] { 1, 2, 3, a };
//
// The elements of an ArrayLiteral are in row order. With several dimensions, its operand is their sizes.

import { Feature, Inlining, type Local } from '../../ir/body.ts';
import { constant } from '../../ir/build.ts';
import { retire, setCounts } from '../../ir/counts.ts';
import { findFirstUse } from '../../ir/evaluation-order.ts';
import { assignedVariable } from '../../ir/expect.ts';
import { int32Of, isCall, isLoad } from '../../ir/match.ts';
import { NO_KIDS, Node, Op } from '../../ir/node.ts';
import { Assign, Element, Unary } from '../../ir/parts.ts';
import { mentions } from '../../ir/walk.ts';
import { isFloatCode, Known, sizeOfCode } from '../../symbols/known.ts';
import { Field } from '../../symbols/members.ts';
import type { Type } from '../../symbols/type.ts';
import type { TypeSystem } from '../../symbols/type-system.ts';
import { Clue } from '../clues.ts';
import type { StatementRule } from '../pass.ts';
import { readConstants } from './data.ts';
import { isSurelyTemporary } from './temporaries.ts';

/** How many elements may be left at their default. With more, a few separate stores read better than an initializer full of zeros. */
const MAX_GAPS = 8;
/** In a constructor, the array may be a field's initializer, which cannot be written as separate stores. */
const MAX_GAPS_IN_CONSTRUCTOR = 4096;

export const arrayInitializer: StatementRule<Op.Assign> = {
  name: 'array initializer',
  precedes: {
    inline: 'An unused `new[] { a }` would become `(new T[1])[0] = a`.',
  },
  needs: Feature.Locals,
  on: [Op.Assign],
  given: Clue.Temporary | Clue.OfNew,
  apply(cursor) {
    const local = assignedVariable(cursor.current);
    const creation = cursor.current.kids[Assign.Value];
    if (creation.op !== Op.NewArray) return false;
    const sizes = creation.kids.map((size) => int32Of(size) ?? 0);
    if (local.addresses > 0 || sizes.some((size) => size <= 0) || creation.type.rank === 1) return false;
    const length = sizes.reduce((product, size) => product * size);
    const { element } = creation.type;
    const data = initialData(cursor.next, local, element, length);
    const first = data ? 2 : 1;
    const { buildsInSlots } = cursor.context.compiler;
    const positions: number[] = [];
    let constants = 0;
    for (let last = -1; ; ) {
      const statement = cursor.at(first + positions.length);
      const position = storedPosition(statement, local, sizes);
      if (position <= last) break;
      const value = statement.kids[Assign.Value];
      // The compiler stores neither a default value nor a constant that it could have put in the data.
      if (data ? isConstant(value) || !isDefaultValue(data[position]) : isDefaultValue(value) && !buildsInSlots) break;
      if (mentions(value, local) > 0) break;
      if (isConstant(value)) constants++;
      positions.push(position);
      last = position;
    }
    const count = first + positions.length;
    const remaining = local.loads - count + 1;
    if (count === 1 || (remaining === 0 && data === null && positions.length < length)) return false;
    if (data === null) {
      const { method } = cursor.body;
      const mustFold = method.isConstructor || method.isStaticConstructor;
      const gaps = length - positions.length;
      if (gaps > (mustFold ? MAX_GAPS_IN_CONSTRUCTOR : remaining > 1 ? 0 : MAX_GAPS) + (remaining > 1 ? 0 : 3 * positions.length))
        return false;
      if (!mustFold && !buildsInSlots && sizeOfCode(element.code) > 0 && constants >= Math.max(3, Math.floor(positions.length / 3)))
        return false;
    }
    const use = local.inlining === Inlining.ByRule && remaining === 1 ? findFirstUse(cursor.at(count), local) : null;
    const isInlined = use !== null && (buildsInSlots || isSurelyTemporary(cursor, local, use));
    if (local.inlining === Inlining.ByRule && !isInlined && data === null) return false;
    const elements = data ?? Array.from({ length }, () => defaultElement(cursor.context.system, element));
    for (let i = 0; i < positions.length; i++) elements[positions[i]] = cursor.at(first + i).kids[Assign.Value];
    creation.become(new Node(Op.ArrayLiteral, creation.type, sizes.length > 1 ? sizes : null, elements));
    setCounts(local, { loads: remaining });
    if (isInlined) {
      use.replace(0, creation);
      retire(local);
      cursor.replace(count);
    } else cursor.replace(count, cursor.current);
    return true;
  },
};

function initialData(statement: Node, array: Local, element: Type, length: number): Node[] | null {
  if (!isCall(statement, Known.RuntimeHelpers, 'InitializeArray') || statement.kids.length !== 2) return null;
  const [target, token] = statement.kids;
  return isLoad(target, array) && token.op === Op.Token && token.operand instanceof Field
    ? readConstants(token.operand, element, length)
    : null;
}

/** Which element of the array the statement stores, counted in row order. It is -1 if the statement is no store at a constant index. */
function storedPosition(statement: Node, array: Local, sizes: readonly number[]): number {
  if (statement.op !== Op.Assign || statement.kids[Assign.Place].op !== Op.Element) return -1;
  const { kids } = statement.kids[Assign.Place];
  if (!isLoad(kids[Element.Array], array) || kids.length !== sizes.length + 1) return -1;
  let position = 0;
  for (let i = 0; i < sizes.length; i++) {
    const index = int32Of(kids[i + 1]);
    if (index === null || index < 0 || index >= sizes[i]) return -1;
    position = position * sizes[i] + index;
  }
  return position;
}

export function isConstant(node: Node): boolean {
  return node.op === Op.Const || (node.op === Op.Convert && node.kids[Unary.Operand].op === Op.Const);
}

function isDefaultValue({ op, operand }: Node): boolean {
  return op === Op.Default || (op === Op.Const && (operand === null || operand === 0n || Object.is(operand, 0)));
}

function defaultElement(system: TypeSystem, type: Type): Node {
  const size = sizeOfCode(type.code);
  if (type.known === Known.Decimal) return constant('0', type);
  if (size === 0) return new Node(Op.Default, type, null, NO_KIDS);
  if (isFloatCode(type.code)) return constant(0, type);
  return size === 8 ? constant(0n, system.type(Known.Int64)) : constant(0, system.type(Known.Int32));
}

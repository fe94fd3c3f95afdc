//   string.Concat(s, n.ToString(), o?.ToString())                      =>    s + n + o
//   t = point; string.Concat(s, t.ToString())                          =>    s + point
//   t = c; string.Concat((ReadOnlySpan<char>)s, new(in t))             =>    s + c
//
// The parts of a Concat have any type that `+` turns into a string. A Concat of one part is that part's text.

import { Operand } from '../../csharp/operand.ts';
import { Operator } from '../../csharp/operators.ts';
import { OperatorKind } from '../../csharp/results.ts';
import { Feature, type Local } from '../../ir/body.ts';
import { dereference, heldAs } from '../../ir/build.ts';
import type { Context } from '../../ir/context.ts';
import { countAsRead, release, retire } from '../../ir/counts.ts';
import { findFirstUse, type Use } from '../../ir/evaluation-order.ts';
import { assignedVariable } from '../../ir/expect.ts';
import { comparedWithNull, isCall, isNull, isVariable, localOf, withoutBox } from '../../ir/match.ts';
import { Flag, type Matched, NOP, Node, Op } from '../../ir/node.ts';
import { AddressOf, Argument, Assign, Conditional, ConditionalAccess, Element, Instance } from '../../ir/parts.ts';
import { Access } from '../../metadata/flags.ts';
import { Known } from '../../symbols/known.ts';
import { type Type, TypeKind } from '../../symbols/type.ts';
import { Clue } from '../clues.ts';
import type { Cursor } from '../cursor.ts';
import type { ExpressionRule, StatementRule } from '../pass.ts';
import { putValue } from './temporaries.ts';

const MAX_SEPARATE_ARGUMENTS = 4;

export const concatenation: ExpressionRule<Op.Call> = {
  name: 'concatenation',
  needs: Feature.Text,
  construct: 'concat',
  on: [Op.Call],
  apply(node, _, context) {
    if (!isConcatCall(node)) return null;
    const [type] = node.operand.parameterTypes;
    const parts = type.known === Known.ReadOnlySpan ? spanParts(node.kids) : stringParts(node, type, context);
    if (parts === null) return null;
    for (let i = 0; i < parts.length; i++) {
      const { op, operand } = parts[i];
      // The compiler drops empty and null strings, merges adjacent constants, and flattens nested `+`. So it did not make this call
      // from `+`.
      if (op === Op.Const && (operand === null || operand === '' || parts[i + 1]?.op === Op.Const)) return null;
      if (op === Op.Concat && parts[i].kids.length > 1 && !parts[i].kids.every((kid) => kid.op === Op.Interpolated)) return null;
    }
    if (type.known === Known.ReadOnlySpan) for (const arg of node.kids) if (isCharSpan(arg)) countAsRead(arg.kids[Argument.First]);
    const values = type.known === Known.ReadOnlySpan ? parts : parts.map((part) => concatenated(part, context));
    return new Node(Op.Concat, node.type, null, values);
  },
};

function isConcatCall(node: Node): boolean {
  return node.op === Op.Call && isCall(node, Known.String, 'Concat') && node.kids.length > 0;
}

function stringParts({ kids }: Node, type: Type, context: Context): Node[] | null {
  if (type.known === Known.String) return kids.length < 2 || (kids.some(isCharText) && joinsSpans(context)) ? null : kids;
  const [array] = kids;
  const isLong =
    array.op === Op.ArrayLiteral && array.kids.length > MAX_SEPARATE_ARGUMENTS && !array.kids.some(({ op }) => op === Op.Default);
  return isLong && type.element.known === Known.String ? array.kids : null;
}

function isCharText(node: Node): boolean {
  return isCall(node, Known.Char, 'ToString') && !node.operand.isStatic && node.kids.length === 1;
}

/** Whether the compiler has the overloads with which it appends a `char` without making a string of it. */
function joinsSpans({ system }: Context): boolean {
  const takesSpans = system
    .def(Known.String)
    .methodsNamed('Concat')
    .some((method) => method.parameterTypes[0].known === Known.ReadOnlySpan);
  return (
    takesSpans &&
    system
      .def(Known.ReadOnlySpan)
      .methodsNamed('.ctor')
      .some((method) => method.parameterTypes[0].isByRef && method.parameterTypes.length === 1 && method.access === Access.Public)
  );
}

function spanParts(args: readonly Node[]): Node[] | null {
  const parts: Node[] = [];
  for (const arg of args) {
    if (isCall(arg, Known.String, 'op_Implicit')) parts.push(arg.kids[Argument.First]);
    else if (isCharSpan(arg) && arg.kids[Argument.First].has(Flag.Temporary)) parts.push(arg.kids[Argument.First].kids[AddressOf.Place]);
    else return null;
  }
  return args.some(isCharSpan) && args.length > 1 ? parts : null;
}

function isCharSpan(node: Node): boolean {
  return (
    node.op === Op.New && node.type.known === Known.ReadOnlySpan && node.kids.length === 1 && node.kids[Argument.First].op === Op.AddressOf
  );
}

function isToString(node: Node): node is Matched<Op.Call> {
  return node.op === Op.Call && node.kids.length === 1 && node.operand.name === 'ToString' && !node.operand.isStatic;
}

/** The operand of `+` for which the compiler passes `text` to `Concat`: `n` for `n.ToString()`. */
function concatenated(text: Node, context: Context): Node {
  if (text.op === Op.Concat) return text.kids.length === 1 ? text.kids[0] : text;
  if (isToString(text)) {
    const [address] = text.kids;
    const type = text.constrained ?? text.operand.owner;
    // `+` does not call a `ToString` that is declared `new`.
    if (text.constrained === null && !text.operand.isOverride && !isPrimitive(type)) return text;
    if (!address.type.isByRef || address.type.element !== type || !type.isValueType || !isAddedAsText(type, context)) return text;
    const isCopy = address.op === Op.AddressOf && address.has(Flag.Temporary);
    if (isCopy ? isVariable(address.kids[AddressOf.Place]) && !isCopied(type) && !isPrimitive(type) : isCopied(type)) return text;
    countAsRead(address);
    return isCopy ? address.kids[AddressOf.Place] : dereference(address);
  }
  const value = nullableText(text);
  if (value === null || !value.type.isReferenceType || value.type.known === Known.String || !isAddedAsText(value.type, context))
    return text;
  if (text.op === Op.Conditional) release(text.kids[Conditional.WhenTrue]);
  return value;
}

/** The `x` of `x?.ToString()`. */
function nullableText(node: Node): Node | null {
  if (node.op !== Op.ConditionalAccess && node.op !== Op.Conditional) return null;
  const call = node.kids[1];
  if (!isToString(call) || call.operand.owner.known !== Known.Object) return null;
  const receiver = localOf(withoutBox(call.kids[Instance.Receiver]));
  if (node.op === Op.ConditionalAccess) return receiver === node.operand ? withoutBox(node.kids[ConditionalAccess.Receiver]) : null;
  const tested = withoutBox(comparedWithNull(node.kids[Conditional.Condition], Operator.NotEqual));
  return receiver !== null && tested.op === Op.Local && tested.operand === receiver && isNull(node.kids[Conditional.WhenFalse])
    ? tested
    : null;
}

function isPrimitive({ known }: Type): boolean {
  return (known >= Known.Boolean && known <= Known.Decimal) || known === Known.DateTime;
}

/** Whether `+` copies a struct before it calls `ToString`, because the call might change it. */
function isCopied(type: Type): boolean {
  if (type.def === null) return true;
  const own = isPrimitive(type)
    ? null
    : type.def.methodsNamed('ToString').find((method) => method.isOverride && method.parameterTypes.length === 0);
  return own != null && !own.isReadOnly;
}

/** Whether `s + value` is string concatenation for this type. It is not if a user-defined operator or conversion applies. */
export function isAddedAsText(type: Type, { binder, system }: Context): boolean {
  if (isPrimitive(type)) return true;
  if (type.isPartlyUnknown) return false;
  const bound = binder.binaryOperator(Operator.Add, new Operand(system.type(Known.String)), new Operand(type));
  return bound?.kind === OperatorKind.String && bound.operandTypes[1].known === Known.Object;
}

export const copiedOperand: StatementRule<Op.Assign> = {
  name: 'copied operand',
  precedes: {
    'operand declaration': 'The copy of `x` in `s + x` would become `x is { } y ? y.ToString() : null`.',
    'span of one': 'The `c` of `s + c` would become the span `[c]`.',
  },
  needs: Feature.Text,
  construct: 'concat',
  on: [Op.Assign],
  given: Clue.Temporary | Clue.InSlot | Clue.Addressed,
  apply(cursor) {
    const local = assignedVariable(cursor.current);
    const stored = cursor.current.kids[Assign.Value];
    const use = local.addresses === 1 && local.loads <= 1 ? cursor.use() : null;
    if (use === null) return false;
    const value = heldAs(stored, local.type);
    if (isCharSpan(use.up(2))) {
      if (local.loads > 0 || !isConcatCall(use.up(3))) return false;
      putValue(use, value);
    } else {
      const level = textLevel(use, local);
      if (level < 0 || !isConcatenated(cursor, use, level) || !isAddedAsText(local.type, cursor.context)) return false;
      use.replace(level, new Node(Op.Concat, use.up(level).type, null, [value]).at(value));
    }
    retire(local);
    cursor.replace(1);
    return true;
  },
};

/** How many levels above the use of the copy its `ToString` call is; -1 if the copy is used for something else. */
function textLevel(use: Use, local: Local): number {
  if (local.loads === 0 && isToString(use.up(2))) return local.type.isValueType && isCopied(local.type) ? 2 : -1;
  if (local.type.kind !== TypeKind.Parameter) return -1;
  for (let level = 1; level <= 3; level++) if (localOf(nullableText(use.up(level)) ?? NOP) === local) return level;
  return -1;
}

/** Whether `use.up(level)` is an argument of `string.Concat`, or is stored in the array that will be one. */
function isConcatenated(cursor: Cursor, use: Use, level: number): boolean {
  const user = use.up(level + 1);
  if (user.op !== Op.Assign || user.kids[Assign.Place].op !== Op.Element) return isConcatCall(user);
  const array = localOf(user.kids[Assign.Place].kids[Element.Array]);
  let distance = 2;
  while (cursor.at(distance).op === Op.Assign && localOf(cursor.at(distance).kids[Assign.Place].kids[Element.Array] ?? NOP) === array)
    distance++;
  return array !== null && isConcatCall(findFirstUse(cursor.at(distance), array)?.up(1) ?? NOP);
}

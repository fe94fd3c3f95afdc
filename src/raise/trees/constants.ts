// The values that the compiler puts in `Expression.Constant`, and the members that it names by their handles.

import { wrapInteger } from '../../csharp/numeric.ts';
import { isCall, isNull, isThis, withoutBox } from '../../ir/match.ts';
import { Flag, type Node, type NodeOf, Op } from '../../ir/node.ts';
import { Argument, Unary } from '../../ir/parts.ts';
import { inTree, refuse, typeIn } from '../../ir/trees.ts';
import { fitsUntyped, isUntyped } from '../../ir/typing.ts';
import type { ConstantValue } from '../../metadata/signatures.ts';
import { isFloatCode, Known, sizeOfCode } from '../../symbols/known.ts';
import { Field, Method } from '../../symbols/members.ts';
import type { Type } from '../../symbols/type.ts';

export function readConstant({ kids }: Node): Node {
  // Mono's compiler leaves out the type of `this`.
  if (kids.length === 1 && isThis(kids[Argument.First]) && kids[Argument.First].type.isReferenceType) return kids[Argument.First];
  if (kids.length !== 2) refuse();
  const type = typeIn(kids[Argument.Second]);
  // The compiler before Roslyn boxes even a null.
  const value = type.isReferenceType && isNull(withoutBox(kids[Argument.First])) ? withoutBox(kids[Argument.First]) : kids[Argument.First];
  if (isNull(value) && type.isReferenceType) return inTree({ form: 'constant', value: type.parameter ? undefined : null }, type);
  if (value.type === type && (isThis(value) || value.op === Op.TypeOf || (value.op === Op.Const && type.known === Known.String)))
    return value;
  if (value.op !== Op.Box || value.operand !== type) refuse();
  const [boxed] = value.kids;
  return inTree({ form: 'constant', value: boxed.op === Op.Default ? undefined : literalValue(boxed, type) }, type);
}

/** `Constant(null)` or `Constant(null, typeof(T?))`, as Mono's compiler writes them. */
export function monoNull({ kids, operand: method }: NodeOf<Op.Call>): Node | null {
  if (!isNull(kids[Argument.First])) return null;
  if (kids.length === 1) return inTree({ form: 'constant', value: null }, method.parameterTypes[0]);
  const type = typeIn(kids[Argument.Second]);
  return type.known === Known.Nullable ? inTree({ form: 'constant', value: undefined }, type) : null;
}

const DECIMAL_FIELDS = new Map([
  ['Zero', '0'],
  ['One', '1'],
  ['MinusOne', '-1'],
]);

/** The value of a literal, in the form that the binder uses. */
function literalValue(node: Node, type: Type): ConstantValue {
  if (type.known === Known.Decimal) {
    if (node.op === Op.Field && node.operand.owner === type) return DECIMAL_FIELDS.get(node.operand.name) ?? refuse();
    const digits = node.op === Op.New && node.kids.length === 1 && isUntyped(node.kids[Argument.First]) ? node.kids[Argument.First] : node;
    return digits.op === Op.Const ? String(digits.operand) : refuse();
  }
  if (isFloatCode(type.known)) return node.op === Op.Const && node.type === type ? node.operand : refuse();
  const literal = node.op === Op.Convert ? node.kids[Unary.Operand] : node;
  if (literal.op !== Op.Const || isNull(literal) || !isUntyped(node) || !(type.def?.isMissing || fitsUntyped(node, type))) refuse();
  return integerValue(BigInt(literal.operand as number | bigint), type);
}

export function integerValue(bits: bigint, { code }: Type): ConstantValue {
  if (code === Known.Boolean) return bits !== 0n;
  const value = code === Known.None ? bits : wrapInteger(bits, code);
  return sizeOfCode(code) === 8 || code === Known.None ? value : Number(value);
}

/** The member in `(MethodInfo)MethodBase.GetMethodFromHandle(token)` or `FieldInfo.GetFieldFromHandle(token)`, with or without its type's token. */
export function memberIn(node: Node): Method | Field | null {
  const lookup = node.op === Op.Cast ? node.kids[Unary.Operand] : node;
  if (!isCall(lookup, Known.MethodBase, 'GetMethodFromHandle') && !isCall(lookup, Known.FieldInfo, 'GetFieldFromHandle')) return null;
  const [token] = lookup.kids;
  return token.op === Op.Token && !token.has(Flag.Unbound) ? (token.operand as Method | Field) : null;
}

export function methodIn(node: Node): Method {
  const member = memberIn(node);
  return member instanceof Method ? member : refuse();
}

export function fieldIn(node: Node): Field {
  const member = memberIn(node);
  return member instanceof Field ? member : refuse();
}

import { Operator } from '../csharp/operators.ts';
import { Known } from '../symbols/known.ts';
import type { Type } from '../symbols/type.ts';
import { type Node, type NodeOf, Op } from './node.ts';

/** `CSharpBinderFlags` */
export enum SiteFlag {
  Checked = 1,
  SimpleName = 2,
  Logical = 8,
  Explicit = 16,
  /** Ours: the test that skips the right side of `&&` or `||` has been folded in. */
  Guarded = 1 << 16,
}

/** `CSharpArgumentInfoFlags` */
export enum ArgumentFlag {
  StaticallyTyped = 1,
  Constant = 2,
  Ref = 8,
  Out = 16,
  TypeName = 32,
}

export interface SiteArgument {
  readonly flags: number;
  readonly name: string | null;
  /** As the call site's delegate takes it. */
  readonly type: Type;
}

export const BINDERS = [
  'GetMember',
  'SetMember',
  'GetIndex',
  'SetIndex',
  'Invoke',
  'InvokeMember',
  'InvokeConstructor',
  'Convert',
  'UnaryOperation',
  'BinaryOperation',
  'IsEvent',
] as const;

/**
 * The operand of `Op.Dynamic`, whose kids are the arguments. Besides the binder's own operations there are
 * `Compound` [place, value] and `Prefix` or `Postfix` [place], which keep the rest of the operator's site.
 * A type that stands as the receiver is a Nop with that type as its operand. A variable that is stepped stands as an Assign from itself.
 */
export interface CallSite {
  readonly operation: (typeof BINDERS)[number] | 'Compound' | 'Prefix' | 'Postfix';
  readonly flags: number;
  readonly name: string;
  readonly operator: Operator | null;
  /** Whether the operator is that of a compound assignment. */
  readonly assigns: boolean;
  readonly typeArguments: readonly Type[];
  readonly args: readonly SiteArgument[];
}

export function siteOf(node: Node): CallSite | null {
  return node.op === Op.Dynamic ? (node.operand as CallSite) : null;
}

/** A cast would allow more than this conversion does, so it can only be written by assigning or returning its operand. */
export function isImplicitConversion(node: Node): boolean {
  const site = siteOf(node);
  return site?.operation === 'Convert' && (site.flags & SiteFlag.Explicit) === 0;
}

/** Whether it is what `foreach` over a `dynamic` value compiles to. */
export function isLateBoundLoop({ kids: [source, place], operand }: NodeOf<Op.Foreach>): boolean {
  return isImplicitConversion(source) && operand.collection.known === Known.IEnumerable && place.type.known === Known.Object;
}

/** Whether a node is a link of a chain that may follow `?.`. */
export function isDynamicAccess(node: Node): boolean {
  const site = siteOf(node);
  return site !== null && /^(Get|Invoke)/.test(site.operation) && (site.args[0].flags & ArgumentFlag.TypeName) === 0;
}

/** Each operator with its `ExpressionType`, and that of its compound assignment. */
const EXPRESSION_TYPES: readonly (readonly [Operator, number, number?])[] = [
  [Operator.Add, 0, 63],
  [Operator.And, 2, 64],
  [Operator.Divide, 12, 65],
  [Operator.Equal, 13],
  [Operator.Xor, 14, 66],
  [Operator.Greater, 15],
  [Operator.GreaterOrEqual, 16],
  [Operator.ShiftLeft, 19, 67],
  [Operator.Less, 20],
  [Operator.LessOrEqual, 21],
  [Operator.Remainder, 25, 68],
  [Operator.Multiply, 26, 69],
  [Operator.Negate, 28],
  [Operator.Plus, 29],
  [Operator.Not, 34],
  [Operator.NotEqual, 35],
  [Operator.Or, 36, 70],
  [Operator.ShiftRight, 41, 72],
  [Operator.Subtract, 42, 73],
  [Operator.Decrement, 49],
  [Operator.Increment, 54],
  [Operator.Complement, 82],
  [Operator.True, 83],
  [Operator.False, 84],
];

export function operatorOfCode(code: number): { readonly operator: Operator; readonly assigns: boolean } | null {
  const row = EXPRESSION_TYPES.find(([, plain, assigning]) => code === plain || code === assigning);
  return row ? { operator: row[0], assigns: code === row[2] } : null;
}

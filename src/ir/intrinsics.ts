// Rare operations that no pass but their own looks into. They share `Op.Intrinsic`.

import { Known } from '../symbols/known.ts';
import type { Type } from '../symbols/type.ts';
import { type Matched, Node, type NodeOf, Op } from './node.ts';
import { Argument } from './parts.ts';

export type IntrinsicName =
  /** The IL instruction of that name. `castclass` is only here where its type is a value type. */
  | ('cpblk' | 'initblk' | 'ckfinite' | 'arglist' | 'mkrefany' | 'refanyval' | 'refanytype' | 'break' | 'castclass')
  /** [address, value if it is a store]: an access with that prefix, which plain C# would not give. */
  | ('volatile.' | 'unaligned.')
  /** [argument...]: `newobj` of an array that has lower bounds. */
  | 'shaped array'
  /** [variable]: a captured variable, as an expression tree refers to it. */
  | 'captured'
  /** [statement or value]: a condition of a filter that is true once its kid has run. */
  | 'effect'
  /** [pointer, argument...]: a call through a function pointer, which is computed first. */
  | 'pointer call'
  /** [buffer]: the first element of a fixed-size buffer. */
  | 'buffer';

export interface Intrinsic {
  readonly name: IntrinsicName;
  /** The type that its instruction names, if any. */
  readonly type: Type | null;
}

export function intrinsic(name: IntrinsicName, result: Type, kids: Node[], type: Type | null = null): NodeOf<Op.Intrinsic> {
  return new Node(Op.Intrinsic, result, { name, type }, kids);
}

export function isIntrinsic(node: Node, name: IntrinsicName): node is Matched<Op.Intrinsic> {
  return node.op === Op.Intrinsic && node.operand.name === name;
}

/** Whether the effect has no value, and so must run in a lambda, whose assignments C# does not count. */
export function needsLambda(node: Node): boolean {
  return isIntrinsic(node, 'effect') && (node.kids[Argument.First].op >= Op.Block || node.kids[Argument.First].type.known === Known.Void);
}

// The kids that each op may have. A new op does not compile without its row.

import type { Method } from '../../symbols/members.ts';
import { Flag, type Node, type NodeOf, Op, tableByOp } from '../node.ts';

/** What may stand as one kid. */
interface Kind {
  readonly name: string;
  allows(kid: Node): boolean;
}

function oneOf(...ops: Op[]): Kind {
  const isAllowed = tableByOp(false, [[true, ...ops]]);
  return { name: ops.map((op) => Op[op]).join(' or '), allows: ({ op }) => isAllowed[op] };
}

function either(first: Kind, second: Kind): Kind {
  return { name: `${first.name} or ${second.name}`, allows: (kid) => first.allows(kid) || second.allows(kid) };
}

function optional(kind: Kind): Kind {
  return either(kind, oneOf(Op.Nop));
}

/** Ops that only stand under a parent whose row names them. */
const PART = oneOf(
  Op.Nop,
  Op.Arm,
  Op.Pattern,
  Op.Spread,
  Op.CollectionArguments,
  Op.Hole,
  Op.Case,
  Op.Section,
  Op.Catch,
  Op.Finally,
  Op.Fault,
);
const STATEMENT: Kind = { name: 'a statement', allows: (kid) => !PART.allows(kid) };
const VALUE: Kind = { name: 'a value', allows: (kid) => kid.op === Op.Throw || (kid.op < Op.Block && !PART.allows(kid)) };
const PLACE: Kind = {
  ...oneOf(Op.Local, Op.Field, Op.Element, Op.Deref, Op.Property, Op.Discard, Op.ImplicitIndex, Op.Dynamic, Op.Reordered),
  name: 'a place',
};
const PLACES = either(PLACE, oneOf(Op.Tuple));
const BLOCK = oneOf(Op.Block);
const PATTERN = oneOf(Op.Pattern);

/** The kids come in this order: those of `first`, any number of `repeated`, and `last`. */
interface Layout {
  readonly first: readonly Kind[];
  readonly repeated?: Kind;
  readonly last?: Kind;
}

function exactly(...first: Kind[]): Layout {
  return { first };
}

const valueLists: Layout[] = [];

function values(count: number): Layout {
  valueLists[count] ??= { first: new Array<Kind>(count).fill(VALUE) };
  return valueLists[count];
}

function any(repeated: Kind, ...first: Kind[]): Layout {
  return { first, repeated };
}

function argumentsOf({ parameterTypes, isVarArg }: Method, receivers: number): Layout {
  const declared = values(receivers + parameterTypes.length);
  return isVarArg ? { ...declared, repeated: VALUE } : declared;
}

const LEAF = exactly();
const UNARY = values(1);
const BINARY = values(2);
const atMostOne = ({ kids }: Node): Layout => values(Math.min(kids.length, 1));
const receivers = ({ isStatic }: { isStatic: boolean }): number => (isStatic ? 0 : 1);

const LAYOUTS: { readonly [O in Op]: Layout | ((node: NodeOf<O>) => Layout) } = {
  [Op.Nop]: LEAF,
  [Op.Local]: LEAF,
  // Only its uses tell whether a field that no reference supplies is static.
  [Op.Field]: (node) => (node.operand.isMissing ? atMostOne(node) : values(receivers(node.operand))),
  [Op.Element]: any(VALUE, VALUE, VALUE),
  [Op.Deref]: UNARY,
  [Op.Property]: ({ operand }) => any(VALUE, ...values(receivers(operand)).first),
  [Op.Discard]: LEAF,
  [Op.Const]: LEAF,
  [Op.Default]: LEAF,
  [Op.AddressOf]: (node) => exactly(node.has(Flag.Temporary) ? VALUE : PLACE),
  [Op.Assign]: exactly(PLACE, VALUE),
  [Op.Call]: ({ operand }) => argumentsOf(operand, receivers(operand)),
  [Op.CallIndirect]: any(VALUE, VALUE),
  [Op.New]: ({ operand }) => argumentsOf(operand, 0),
  [Op.NewArray]: any(VALUE, VALUE),
  [Op.Length]: UNARY,
  [Op.Binary]: BINARY,
  [Op.Unary]: UNARY,
  [Op.Compare]: BINARY,
  [Op.Not]: UNARY,
  [Op.Convert]: UNARY,
  [Op.Cast]: UNARY,
  [Op.Box]: UNARY,
  [Op.Unbox]: UNARY,
  [Op.As]: UNARY,
  [Op.SizeOf]: LEAF,
  [Op.Token]: LEAF,
  [Op.TypeOf]: LEAF,
  [Op.MethodPointer]: atMostOne,
  [Op.Delegate]: UNARY,
  [Op.LocalAlloc]: UNARY,
  [Op.Intrinsic]: any(STATEMENT),
  [Op.Caught]: LEAF,
  [Op.AndAlso]: BINARY,
  [Op.OrElse]: BINARY,
  [Op.Conditional]: values(3),
  [Op.Coalesce]: BINARY,
  [Op.CoalesceAssign]: exactly(PLACE, VALUE),
  [Op.ConditionalAccess]: BINARY,
  [Op.CompoundAssign]: exactly(PLACE, VALUE),
  [Op.Current]: LEAF,
  [Op.UserLogical]: BINARY,
  [Op.Lifted]: UNARY,
  [Op.Unwrap]: UNARY,
  [Op.Is]: exactly(VALUE, PATTERN),
  [Op.SwitchExpression]: any(oneOf(Op.Arm), VALUE),
  [Op.Arm]: exactly(PATTERN, optional(VALUE), VALUE),
  [Op.Pattern]: any(oneOf(Op.Pattern, Op.Local)),
  [Op.Lambda]: exactly(BLOCK),
  [Op.Await]: UNARY,
  [Op.Initializer]: any(VALUE, VALUE),
  [Op.ArrayLiteral]: any(VALUE),
  [Op.StackAlloc]: any(VALUE, optional(VALUE)),
  [Op.Collection]: any(either(VALUE, oneOf(Op.Spread, Op.CollectionArguments))),
  [Op.CollectionArguments]: UNARY,
  [Op.Spread]: UNARY,
  [Op.Utf8]: LEAF,
  [Op.Concat]: any(VALUE, VALUE),
  [Op.Interpolated]: any(oneOf(Op.Const, Op.Hole)),
  [Op.Hole]: exactly(VALUE, optional(VALUE)),
  [Op.Tuple]: any(VALUE),
  [Op.Deconstruct]: exactly(oneOf(Op.Tuple), VALUE),
  [Op.TupleCompare]: BINARY,
  [Op.FromEnd]: UNARY,
  [Op.Range]: exactly(optional(VALUE), optional(VALUE)),
  [Op.ImplicitIndex]: exactly(VALUE, optional(VALUE)),
  [Op.Reordered]: UNARY,
  [Op.Dynamic]: any(optional(VALUE)),
  [Op.Query]: ({ operand }) => values(operand.clauses.reduce((count, { size }) => count + size, 1)),
  [Op.InTree]: any(VALUE),
  [Op.Block]: any(STATEMENT),
  [Op.Label]: LEAF,
  [Op.Goto]: LEAF,
  [Op.Branch]: UNARY,
  [Op.JumpTable]: UNARY,
  [Op.Dispatch]: any(oneOf(Op.Case), VALUE),
  [Op.Case]: exactly(optional(PATTERN), optional(VALUE)),
  [Op.Return]: atMostOne,
  [Op.Throw]: atMostOne,
  [Op.Try]: any(oneOf(Op.Catch, Op.Finally, Op.Fault), BLOCK, oneOf(Op.Catch, Op.Finally, Op.Fault)),
  [Op.Catch]: exactly(optional(oneOf(Op.Local)), optional(either(BLOCK, VALUE)), BLOCK),
  [Op.Finally]: exactly(BLOCK),
  [Op.Fault]: exactly(BLOCK),
  [Op.EndFilter]: UNARY,
  [Op.YieldReturn]: UNARY,
  [Op.YieldBreak]: LEAF,
  [Op.Scope]: LEAF,
  [Op.If]: exactly(VALUE, BLOCK, optional(BLOCK)),
  [Op.While]: exactly(VALUE, BLOCK),
  [Op.DoWhile]: exactly(BLOCK, VALUE),
  [Op.For]: exactly(BLOCK, optional(VALUE), BLOCK, BLOCK),
  [Op.Foreach]: exactly(VALUE, PLACES, BLOCK),
  [Op.Switch]: any(oneOf(Op.Section), VALUE),
  [Op.Section]: { ...any(oneOf(Op.Case), oneOf(Op.Case)), last: BLOCK },
  [Op.GotoCase]: LEAF,
  [Op.Break]: LEAF,
  [Op.Continue]: LEAF,
  [Op.Using]: exactly(VALUE, BLOCK),
  [Op.Lock]: exactly(VALUE, BLOCK),
  [Op.Fixed]: { ...any(oneOf(Op.Assign), oneOf(Op.Assign)), last: BLOCK },
  [Op.LocalFunction]: exactly(BLOCK),
  [Op.Declare]: LEAF,
};

/** What is wrong with the number or the kinds of a node's own kids, or null. */
export function shapeFault(node: Node): string | null {
  const row = LAYOUTS[node.op] as Layout | ((node: Node) => Layout);
  const { first, repeated, last } = typeof row === 'function' ? row(node) : row;
  const { kids } = node;
  const least = first.length + (last ? 1 : 0);
  if (kids.length < least || (kids.length > least && !repeated))
    return `${Op[node.op]} has ${kids.length} kids, and takes ${repeated ? 'at least ' : ''}${least}`;
  for (let index = 0; index < kids.length; index++) {
    const kid = kids[index];
    const kind = first[index] ?? (last && index === kids.length - 1 ? last : repeated);
    if (!kind.allows(kid)) return `kid ${index} of ${Op[node.op]} is ${Op[kid.op]}, and must be ${kind.name}`;
  }
  return null;
}

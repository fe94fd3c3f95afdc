import { Type, TypeKind } from '../symbols/type.ts';
import type { FlagOf } from './op-flags.ts';
import type { Operands } from './operands.ts';

/**
 * Each op is listed as `operand [kids]`. An optional kid that is absent is a `Nop`; `...` repeats.
 * Kids are evaluated in order, and any expression may stand as a statement.
 */
export enum Op {
  Nop,

  // Places. Read as values, except as the first kid of an assignment or of AddressOf.
  /** Local; parameters and `this` too. A `ref` local, or a struct's `this`, gives the reference, and its target is `Deref(Local)`. */
  Local,
  /** Field [receiver]; no kid if static. A struct receiver is usually an address. */
  Field,
  /** [array, index...] */
  Element,
  /** [reference or pointer]. Never of an AddressOf of the same type. */
  Deref,
  /** Method (either accessor) [receiver if not static, index...] */
  Property,
  /** `_` */
  Discard,

  // Values, as IL has them.
  /** ConstantValue. IL knows only int, long, float, double, string and null: what it is given to decides whether `1` is `true` or an enum. */
  Const,
  /** `default(T)` */
  Default,
  /** [place] */
  AddressOf,
  /** [place, value]; its value is the value stored. */
  Assign,
  /** Method [receiver if not static, argument...]. */
  Call,
  /** Type (a function pointer) [argument..., pointer] */
  CallIndirect,
  /** Method [argument...] */
  New,
  /** [size...] */
  NewArray,
  /** [array]; an `int` once its conversion is folded in, otherwise a `nuint`. */
  Length,
  /** Operator [left, right]: arithmetic, bitwise or shift. */
  Binary,
  /** Operator [operand]: Negate or Complement. */
  Unary,
  /** Operator [left, right]. On floats it is false for NaN, except NotEqual, just as in C#. */
  Compare,
  /** [bool] */
  Not,
  /** [value]: a `conv` to `type`; or, to a reference type, a conversion that takes no instruction. */
  Convert,
  /** [value]: `castclass` or `unbox.any` to `type`. */
  Cast,
  /** Type (what is boxed) [value] */
  Box,
  /** [value]: the address inside a box. */
  Unbox,
  /** Type [value]: `isinst`. */
  As,
  /** Type */
  SizeOf,
  /** Type | Method | Field: `ldtoken`. */
  Token,
  /** Type: `typeof`. */
  TypeOf,
  /** Method [receiver, for `ldvirtftn`] */
  MethodPointer,
  /** Method [receiver, a null Const if static]: a delegate of `type` made from a method. */
  Delegate,
  /** [byte count]: `localloc`. */
  LocalAlloc,
  /** string (the IL mnemonic) [operand...]: `cpblk`, `initblk`, `ckfinite`, `arglist`, `mkrefany`, `refanyval`, `refanytype`, `break`, and those that `import/` names. */
  Intrinsic,
  /** The exception on entry to a handler or filter. */
  Caught,

  // Values that passes recover.
  /** [left, right] */
  AndAlso,
  /** [left, right] */
  OrElse,
  /** [condition, whenTrue, whenFalse] */
  Conditional,
  /** [left, right] */
  Coalesce,
  /** [place, value]: `??=`. */
  CoalesceAssign,
  /** Local (which stands for the receiver inside the access) [receiver, access]: `?.`. */
  ConditionalAccess,
  /** [place, operation], where the operation has a `Current` for the place's value: `+=`, `++` and the like. */
  CompoundAssign,
  /** The value that the nearest enclosing construct supplies. */
  Current,
  /** Method (`op_BitwiseAnd` or `op_BitwiseOr`) [left, right]: a user-defined `&&` or `||`. */
  UserLogical,
  /** [operation], whose nullable operands are wrapped in `Unwrap`. */
  Lifted,
  /** [nullable value] */
  Unwrap,
  /** [value, pattern] */
  Is,
  /** [value, Arm...] */
  SwitchExpression,
  /** [pattern, guard?, result] */
  Arm,
  /** A pattern; `operand` and the kids are defined in `raise/patterns`. A Local among the kids is a designation. */
  Pattern,
  /** Body [its root]. `type` is the delegate or expression tree type. */
  Lambda,
  /** [awaitable] */
  Await,
  /** [creation, item...]: an object, collection or `with` initializer, whose items act on `Current`. */
  Initializer,
  /** [element...] */
  ArrayLiteral,
  /** [count?, element...] */
  StackAlloc,
  /** [CollectionArguments?, element | Spread ...] */
  Collection,
  /** [creation]: `with(…)`, which has the arguments of that creation. */
  CollectionArguments,
  /** [collection] */
  Spread,
  /** string: a `u8` literal. */
  Utf8,
  /** [part...]: string concatenation. */
  Concat,
  /** [Const | Hole ...] */
  Interpolated,
  /** string | null (the format) [value, alignment?] */
  Hole,
  /** [element...] */
  Tuple,
  /** [Tuple (of places), value] */
  Deconstruct,
  /** Operator [left, right] */
  TupleCompare,
  /** [value]: `^value`. */
  FromEnd,
  /** [start?, end?] */
  Range,
  /** [target, index or range]: indexing that the compiler expands, on arrays, countable types and inline arrays. */
  ImplicitIndex,
  /** number[] (the parameter of each argument as written) [call], whose own arguments are in the order written. */
  Reordered,
  /** An operation on `dynamic`; `operand` is defined in `raise/dynamic`. [operand...] */
  Dynamic,
  /** A query expression; `operand` and the kids are defined in `raise/queries`. */
  Query,
  /** An operator, cast or constant inside an expression tree; `operand` and the kids are defined in `raise/trees`. */
  InTree,

  // Statements of flat code, where control flow is still jumps.
  /** [statement...] */
  Block,
  /** Label */
  Label,
  /** Label */
  Goto,
  /** Label [condition]: `if (condition) goto label`. */
  Branch,
  /** Label[] [value]: IL's `switch`. */
  JumpTable,
  /** [value, Case...]: a switch whose sections are still elsewhere. It never falls through. */
  Dispatch,
  /** Label | null [pattern?, guard?]; with no pattern it is `default`. The label is set under a Dispatch. */
  Case,
  /** [value]; no kid if none. */
  Return,
  /** [exception]; no kid for a rethrow. May also be an expression. */
  Throw,
  /** [Block, Catch... | Finally | Fault] */
  Try,
  /** Type [Local?, filter?, Block]. Until it is raised, a filter is a Block that ends in EndFilter. */
  Catch,
  /** [Block]; `endfinally` is a jump to a label at the block's end. */
  Finally,
  /** [Block] */
  Fault,
  /** [condition] */
  EndFilter,
  /** [value] */
  YieldReturn,
  YieldBreak,
  /** Local[]: marks where a closure was allocated, which fixes the scope of the variables that it held. */
  Scope,

  // Structured statements.
  /** [condition, Block, Block?] */
  If,
  /** [condition, Block] */
  While,
  /** [Block, condition] */
  DoWhile,
  /** [Block (initializers), condition?, Block, Block (steps)] */
  For,
  /** Type (the element's) [collection, place (a Local, or a Tuple of places), Block] */
  Foreach,
  /** [value, Section...] */
  Switch,
  /** [Case..., Block] */
  Section,
  /** Node (the Case; with no pattern it is `goto default`) */
  GotoCase,
  Break,
  Continue,
  /** [Assign | value, Block] */
  Using,
  /** [value, Block] */
  Lock,
  /** [Assign..., Block] */
  Fixed,
  /** Body [its root] */
  LocalFunction,
  /** Local: a declaration without a value. */
  Declare,
}

/** A value for each op, for look-ups on hot paths. Each row has a value and the ops that get it; the rest get `otherwise`. */
export function tableByOp<T>(otherwise: T, rows: readonly (readonly [T, ...Op[]])[]): T[] {
  const table = new Array<T>(Op.Declare + 1).fill(otherwise);
  for (const row of rows) for (let i = 1; i < row.length; i++) table[row[i] as Op] = row[0];
  return table;
}

/** Flags that several ops share. They may use the bits below `1 << 28`; `op-flags.ts` has the rest. */
export enum Flag {
  /** Overflow throws. */
  Checked = 1 << 0,
  /** The operands, or the source of a conversion, count as unsigned. */
  Unsigned = 1 << 1,
  /** `callvirt` or `ldvirtftn`. */
  Virtual = 1 << 2,
  Volatile = 1 << 3,
  /** `ldelema` without the type check. */
  ReadOnly = 1 << 4,
  /** The Goto was a `leave`, or the Return went through one. */
  Leave = 1 << 5,
  /** The Local declares its variable here: in an assignment, `out` argument, pattern or statement header. */
  Declares = 1 << 6,
  /** The CompoundAssign yields the old value. */
  Postfix = 1 << 7,
  /** `await foreach` or `await using`. */
  Async = 1 << 8,
  /** The Using is a declaration that runs to the end of its block. */
  UsingDeclaration = 1 << 9,
  /** No instruction spells it: the zero or null of a Compare from `brtrue`, a Convert that only gives a value its variable's type, or a Goto that the compiler turned into a `ret`. */
  Implied = 1 << 10,
  /** The AddressOf is of a temporary that held a value, so its kid need not be a place. */
  Temporary = 1 << 11,
  /** The ArrayLiteral or Collection is a `params` argument. */
  Params = 1 << 12,
  /** The struct was built in place, by `initobj` or a constructor call on its address. */
  InPlace = 1 << 13,
  /** The Lambda or Delegate was kept in a field for reuse. */
  Cached = 1 << 14,
  /** The Conditional was joined from two `return` statements. */
  FromReturns = 1 << 15,
  /** The Token or TypeOf names a generic definition, as in `typeof(List<>)`. */
  Unbound = 1 << 16,
  /** The Binary or Convert gives the same instructions whether it is written signed or unsigned. */
  EitherSign = 1 << 17,
  /** The condition was computed as a value and then branched on. */
  Materialized = 1 << 18,
  /** The Materialized condition is the opposite of that value. */
  Flipped = 1 << 19,
  /** The call has `tail.`, or was a `jmp`. */
  Tail = 1 << 20,
  Unaligned = 1 << 21,
}

/** The type of statements. */
export const NO_TYPE = new Type(TypeKind.Null);

/** Shared by leaves; never add to it. To V8 a plain `[]` is an array of integers, and every walk would meet two kinds of array. */
export const NO_KIDS = [null].slice(1) as unknown as Node[];

/** What every node has, whatever its op. */
interface NodeBase {
  type: Type;
  kids: Node[];
  flags: number;
  /** Where its instruction is in the IL, or -1. `Body.sourceAt` says in which method. */
  offset: number;
  /** The type that `constrained.` names, on a call and on what is raised from one. */
  constrained: Type | null;
  readonly lastKid: Node;
  with(flags: number): this;
  /** Takes the IL offset of the node that it replaces. */
  at(source: Node): this;
  /** Turns into `other` in place, for when the parent is not at hand. */
  become(other: Node): void;
}

interface NodeWith<O extends Op> extends NodeBase {
  op: O;
  operand: Operands[O];
  has(flag: Flag | FlagOf<O>): boolean;
}

/** A node of one of these ops. */
export type NodeOf<O extends Op> = { [One in Op]: NodeWith<One> }[O];

/** A statement or expression. A test of `op` tells the type of `operand`, and `parts.ts` names the kids. */
export type Node = NodeOf<Op>;

declare const matched: unique symbol;

/** What a test such as `isCall` shows. Unlike `NodeOf`, it lets a node that fails the test still be of that op. */
export type Matched<O extends Op> = NodeOf<O> & { readonly [matched]: true };

/** All ops share this one shape at run time, which keeps every walk monomorphic. */
class AnyNode implements NodeBase {
  op: Op;
  type: Type;
  operand: unknown;
  kids: Node[];
  flags = 0;
  offset = -1;
  constrained: Type | null = null;

  constructor(op: Op, type: Type, operand: unknown, kids: Node[]) {
    this.op = op;
    this.type = type;
    this.operand = operand;
    this.kids = kids;
  }

  get lastKid(): Node {
    return this.kids[this.kids.length - 1];
  }

  has(flag: number): boolean {
    return (this.flags & flag) !== 0;
  }

  with(flags: number): this {
    this.flags |= flags;
    return this;
  }

  at(source: Node): this {
    this.offset = source.offset;
    return this;
  }

  become(other: Node): void {
    this.op = other.op;
    this.type = other.type;
    this.operand = other.operand;
    this.kids = other.kids;
    this.flags = other.flags;
    this.constrained = other.constrained;
    if (other.offset >= 0) this.offset = other.offset;
  }
}

export const Node = AnyNode as new <O extends Op>(op: O, type: Type, operand: Operands[O], kids: Node[]) => NodeOf<O>;

/** Stands for an absent kid, and for what lies past the end of a block. Never change it. */
export const NOP: Node = new Node(Op.Nop, NO_TYPE, null, NO_KIDS);

// Flags that only one op can have. They share the bits that `Flag` leaves free, and `has` only takes them on a node of their op.

import { Op } from './node.ts';

export enum AddressFlag {
  /** It is an `out` argument of a method that no reference supplies. */
  Out = 1 << 28,
  /** It is an `out` argument whose variable is `scoped`, which C# would not infer from the other arguments. */
  Scoped = 1 << 29,
}

export enum DefaultFlag {
  /** It is there only because a `ref` variable must be declared with a value. */
  Unused = 1 << 28,
}

export enum UnboxFlag {
  /** Its field is needed in the box itself, and not in a copy. */
  Written = 1 << 28,
}

export enum PatternFlag {
  /** The constant's literal must give its type, because the value tested is of a wider one. */
  Typed = 1 << 28,
  /** It asks only for the `Value` of an input whose type is a union. */
  OfUnion = 1 << 29,
  /** That input cannot be null itself. */
  OfStruct = 1 << 30,
}

export enum ConvertFlag {
  /** It is `conv.r.un`, whose precision the next conversion decides. */
  Unsized = 1 << 28,
}

export enum CompareFlag {
  /** It was `ceq` and then a negation, which is `is not null`, where `!= null` is `cgt.un`. */
  NegatedEquality = 1 << 28,
  /** A branch instruction such as `blt` made it by itself. */
  ByBranch = 1 << 29,
  /** It tests a `?.` against null, and the IL has a branch for each step where `is null` would first compute the value. */
  Stepwise = 1 << 30,
}

export enum PropertyFlag {
  /** Its value was negated twice, as `HasValue` is for `is not null`. */
  NegatedTwice = 1 << 28,
}

export enum GotoFlag {
  /** It stands for a `br` to a `leave`. */
  ByWayOfLeave = 1 << 28,
}

export enum LogicalFlag {
  /** The compiler computes it in a variable, so its opposite is `!(a && b)`, and `!a || !b` would give other instructions. */
  Spilled = 1 << 28,
}

export enum IsFlag {
  /** The compiler lowers it to statements. */
  Spills = 1 << 28,
}

export enum BlockFlag {
  /** It holds the statements of a switch's section, and needs braces to keep its variables to itself. */
  Braced = 1 << 28,
}

export enum CaseFlag {
  /** It is a `default` that `goto default` names. */
  Named = 1 << 28,
}

export enum AwaitFlag {
  /** It comes from a compiler that keeps conditions as jumps around it. */
  Unspilled = 1 << 28,
  /** The runtime awaits the task without an awaiter, and the node's operand is the helper that is called. */
  ByRuntime = 1 << 29,
}

export enum CompoundFlag {
  /** It is `++` or `--`, which takes other instructions than `+= 1` would. */
  Steps = 1 << 28,
}

export enum LiftedFlag {
  /** It is an `==` or `!=` whose negation compiles as the other of the two does. */
  Negatable = 1 << 28,
  /** The compiler moves it into the `?.` that is its first operand. */
  Fused = 1 << 29,
}

export enum TupleFlag {
  /** Its one kid is another tuple, which is converted element by element. */
  Converts = 1 << 28,
}

export enum CollectionFlag {
  /** It is a list that grows as its elements are added, since some spread has no count. */
  Grows = 1 << 28,
}

export enum InitializerFlag {
  /** It is a `with`, whose first kid is what is copied. */
  With = 1 << 28,
}

export enum AssignFlag {
  /** It clears a pinned variable, and stood in a `finally`. */
  UnpinsInFinally = 1 << 28,
}

export enum FixedFlag {
  /** It unpins in a `finally`, as it does inside a `using` statement but not after a `using` declaration. */
  Guarded = 1 << 28,
}

export enum LockFlag {
  /** It is on a `System.Threading.Lock`, rather than on an object's monitor. */
  OnLockType = 1 << 28,
}

interface OwnFlags {
  [Op.AddressOf]: AddressFlag;
  [Op.Default]: DefaultFlag;
  [Op.Unbox]: UnboxFlag;
  [Op.Pattern]: PatternFlag;
  [Op.Convert]: ConvertFlag;
  [Op.Compare]: CompareFlag;
  [Op.Property]: PropertyFlag;
  [Op.Goto]: GotoFlag;
  [Op.AndAlso]: LogicalFlag;
  [Op.OrElse]: LogicalFlag;
  [Op.Is]: IsFlag;
  [Op.Block]: BlockFlag;
  [Op.Case]: CaseFlag;
  [Op.Await]: AwaitFlag;
  [Op.CompoundAssign]: CompoundFlag;
  [Op.Lifted]: LiftedFlag;
  [Op.Tuple]: TupleFlag;
  [Op.Collection]: CollectionFlag;
  [Op.Initializer]: InitializerFlag;
  [Op.Assign]: AssignFlag;
  [Op.Fixed]: FixedFlag;
  [Op.Lock]: LockFlag;
}

export type FlagOf<O extends Op> = O extends keyof OwnFlags ? OwnFlags[O] : never;

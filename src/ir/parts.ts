// The names of each op's kids, as in `node.kids[Assign.Value]`. They are constants, so they cost nothing at run time.
// Ops that share a layout share its names. An optional kid that is absent is a `Nop`, unless it says otherwise here.

/** Assign, CompoundAssign, CoalesceAssign and Deconstruct. */
export enum Assign {
  Place,
  Value,
}

/** Binary, Compare, AndAlso, OrElse, Coalesce, UserLogical and TupleCompare, and the same inside a tree. */
export enum Binary {
  Left,
  Right,
}

/** Unary, Not, Convert, Cast, Box, Unbox, As, Length, Lifted, Unwrap, Await, Spread and FromEnd. */
export enum Unary {
  Operand,
}

export enum AddressOf {
  Place,
}

export enum Deref {
  Address,
}

/** A Field, Property, Call, MethodPointer or Delegate that has a receiver. That of an extension method is its first parameter. */
export enum Instance {
  Receiver,
  FirstArgument,
  SecondArgument,
  ThirdArgument,
}

/** New, Dynamic, Intrinsic, and a Call or Property that is static. */
export enum Argument {
  First,
  Second,
  Third,
  Fourth,
}

/** An array with several dimensions has further indexes. */
export enum Element {
  Array,
  Index,
}

/** NewArray, LocalAlloc and StackAlloc. */
export enum Allocation {
  Size,
}

export enum Conditional {
  Condition,
  WhenTrue,
  WhenFalse,
}

export enum ConditionalAccess {
  Receiver,
  Access,
}

export enum Is {
  Value,
  Pattern,
}

/** Lambda and LocalFunction. */
export enum Lambda {
  Body,
}

/** The items follow. */
export enum Initializer {
  Creation,
  FirstItem,
}

export enum Hole {
  Value,
  Alignment,
}

export enum Range {
  Start,
  End,
}

export enum ImplicitIndex {
  Target,
  Index,
}

export enum Reordered {
  Call,
}

/** Branch and EndFilter. */
export enum Branch {
  Condition,
}

/** JumpTable, Dispatch, Switch and SwitchExpression. The cases, sections or arms follow. */
export enum Switch {
  Value,
  FirstCase,
}

/** Case and Arm. Only an Arm has a result. */
export enum Case {
  Pattern,
  Guard,
  Result,
}

/** Return and YieldReturn. A Return with no value has no kid. */
export enum Return {
  Value,
}

/** A rethrow has no kid. */
export enum Throw {
  Exception,
}

export enum Try {
  Body,
  FirstHandler,
}

export enum Catch {
  Variable,
  Filter,
  Body,
}

/** Finally and Fault. */
export enum Finally {
  Body,
}

export enum If {
  Condition,
  Then,
  Else,
}

export enum While {
  Condition,
  Body,
}

export enum DoWhile {
  Body,
  Condition,
}

export enum For {
  Initializers,
  Condition,
  Body,
  Steps,
}

export enum Foreach {
  Collection,
  Variable,
  Body,
}

/** Using and Lock. */
export enum Guarded {
  Resource,
  Body,
}

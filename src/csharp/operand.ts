import type { ConstantValue } from '../metadata/signatures.ts';
import { type Method, RefKind } from '../symbols/members.ts';
import type { Type } from '../symbols/type.ts';
import type { Site } from './results.ts';

/** Expressions that convert by what they are, and not only by their type. */
export enum Form {
  Value,
  Null,
  /** The `default` literal. */
  Default,
  Lambda,
  MethodGroup,
  /** An interpolated string that is not a constant; its type is `string`. */
  Interpolated,
  /** A collection expression; `parts` are its elements, a spread standing as a value of its element type. */
  Collection,
  /** A tuple literal; `parts` are its elements. */
  Tuple,
  /** A conditional or switch expression with no type of its own; `parts` are its arms. */
  Choice,
  /** `new(…)` with no type. */
  TargetTypedNew,
  /** `out var x` or `out _`. */
  OutVariable,
  Throw,
  /** `stackalloc T[n]`; its type is `Span<T>`. */
  StackAlloc,
  /** A value of type `dynamic`; its type is `object`. */
  Dynamic,
  /** `base` as a receiver; its type is the base class. */
  Base,
  /** `with(…)`, as the first part of a collection expression. */
  CollectionArguments,
}

export interface LambdaShape {
  /** -1 for `delegate { … }`, which fits any parameters. */
  readonly parameterCount: number;
  /** Null where they are left to inference. */
  readonly explicitTypes: readonly Type[] | null;
  readonly refKinds: readonly RefKind[];
  readonly isAsync: boolean;
  /** Only an expression body can become an expression tree. */
  readonly isExpression: boolean;
  /** Whether it fits a delegate that returns nothing: a block that returns no value, or an expression that may be a statement. */
  readonly fitsVoid: boolean;
  /** What it returns when its parameters have these types: empty if nothing, a `Throw` if it never ends, null if the body then does not bind. */
  results(parameterTypes: readonly Type[]): readonly Operand[] | null;
}

export interface MethodGroup {
  readonly methods: readonly Method[];
  readonly typeArguments: readonly Type[];
  /** Null where the group is named through a type or by a simple name. */
  readonly receiver: Operand | null;
  readonly name: string;
  /** Where it is written; needed only for extension methods to be found. */
  readonly site?: Site;
  /** Whether it is named through a type, which leaves only static methods. */
  readonly isThroughType?: boolean;
}

/** All that binding needs to know of an expression. */
export class Operand {
  form: Form;
  /** Null for an expression without one, such as `null` or a lambda. Never a by-ref type. */
  type: Type | null;
  /** A `decimal` constant is its digits as a string. */
  constant: ConstantValue | undefined = undefined;
  /** The modifier that it has as an argument. */
  refKind: RefKind = RefKind.None;
  /** The parameter that it names as an argument. */
  argumentName: string | null = null;
  parts: readonly Operand[] | null = null;
  /** Whether `parts` are the arms of a switch expression. */
  isSwitch = false;
  lambda: LambdaShape | null = null;
  group: MethodGroup | null = null;

  constructor(type: Type | null, form = Form.Value) {
    this.type = type;
    this.form = form;
  }
}

export function constantOperand(type: Type, value: ConstantValue): Operand {
  const operand = new Operand(type);
  operand.constant = value;
  return operand;
}

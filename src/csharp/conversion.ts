import { EMPTY } from '../metadata/lists.ts';
import type { Method } from '../symbols/members.ts';
import type { Type } from '../symbols/type.ts';

export enum ConversionKind {
  None,
  Identity,
  Numeric,
  /** An integer constant to a smaller type that holds it. */
  Constant,
  /** Implicit from a constant zero; explicit between enums and numbers. */
  Enum,
  /** To, from or between `T?`; `parts[0]` converts the values within. */
  Nullable,
  Null,
  Default,
  Reference,
  Boxing,
  Unboxing,
  /** Between pointers, or pointers and integers. */
  Pointer,
  /** `parts` convert the elements. */
  Tuple,
  Lambda,
  ExpressionTree,
  /** `method` is the member of the group. */
  MethodGroup,
  /** A lambda or method group, through its natural delegate type, to `Delegate`, `object` or the like. */
  FunctionType,
  /** To `FormattableString` or `IFormattable`. */
  Interpolated,
  InterpolatedHandler,
  /** `parts` convert the elements. */
  Collection,
  /** Built in from C# 14; before that the same conversions are user-defined. */
  Span,
  InlineArray,
  StackAlloc,
  /** `parts` convert the arms. */
  Choice,
  TargetTypedNew,
  Throw,
  Dynamic,
  /** From a case to its union; `method` is the constructor or `Create` method. */
  Union,
  UserDefined,
}

/** How a user-defined conversion runs: `before` to `from`, the operator, and `after` from `to`. */
export interface OperatorSteps {
  readonly before: Conversion;
  /** The operator's parameter type, nullable if it is lifted. */
  readonly from: Type;
  readonly to: Type;
  readonly after: Conversion;
  readonly isLifted: boolean;
}

const NO_PARTS: readonly Conversion[] = EMPTY;

export class Conversion {
  readonly kind: ConversionKind;
  readonly exists: boolean;
  /** Whether it needs no cast. */
  readonly isImplicit: boolean;
  readonly parts: readonly Conversion[];
  /** The user-defined operator (its checked form where that applies), or the chosen member of a method group. */
  readonly method: Method | null;
  readonly steps: OperatorSteps | null;

  constructor(
    kind: ConversionKind,
    isImplicit: boolean,
    parts = NO_PARTS,
    method: Method | null = null,
    steps: OperatorSteps | null = null,
  ) {
    this.kind = kind;
    this.exists = kind !== ConversionKind.None;
    this.isImplicit = isImplicit;
    this.parts = parts;
    this.method = method;
    this.steps = steps;
  }
}

const KINDS = Array.from({ length: ConversionKind.UserDefined }, (_, kind): ConversionKind => kind);

/** The conversions that have no parts, by kind. */
export const IMPLICIT: readonly Conversion[] = KINDS.map((kind) => new Conversion(kind, kind !== ConversionKind.None));
export const EXPLICIT: readonly Conversion[] = KINDS.map((kind) => new Conversion(kind, false));
export const NO_CONVERSION = IMPLICIT[ConversionKind.None];
export const IDENTITY = IMPLICIT[ConversionKind.Identity];
/** Several user-defined operators fit equally well. Overload resolution counts it as a conversion, but no program may use it. */
export const AMBIGUOUS_CONVERSION = new Conversion(ConversionKind.None, false);

import type { ConstantValue } from '../metadata/signatures.ts';
import type { Event, Field, Method, Property } from '../symbols/members.ts';
import type { Type } from '../symbols/type.ts';
import type { TypeDef } from '../symbols/type-def.ts';
import type { Conversion } from './conversion.ts';
import type { Operand } from './operand.ts';

/** Where an expression stands. */
export interface Site {
  readonly currentType: TypeDef | null;
  /** Whether there is no `this`. Left out, a simple name sees instance members too. */
  readonly isStaticContext?: boolean;
  /** The namespaces that extension lookup searches, innermost scope first; those of one scope count as equals. */
  extensionScopes(): readonly (readonly string[])[];
}

/** What stands before the dot: a value, the name of a type, or nothing for a simple name. */
export type Receiver = Operand | Type | null;

/** What a name means in a type: methods, or else one other member. */
export interface Lookup {
  /** On their owner's instance, most derived first, without overrides. */
  readonly methods: readonly Method[];
  /** The original declaration; a field is on its owner's instance. */
  readonly member: Field | Property | Event | TypeDef | null;
  /** The instance of the type that declares `member`. */
  readonly owner: Type | null;
  readonly isFound: boolean;
  readonly isAmbiguous: boolean;
  /** Nothing was found, but something inaccessible has the name. */
  readonly isInaccessible: boolean;
}

/** From the least to the most nearly applicable. */
export enum Failure {
  None,
  NotFound,
  Inaccessible,
  /** The name is a field, property, event or type. */
  NotAMethod,
  TypeArgumentCount,
  TooManyArguments,
  MissingArgument,
  ArgumentName,
  Inference,
  RefKind,
  ArgumentType,
  Constraint,
  /** A method group's member does not return what the delegate does. */
  ReturnType,
  NeedsInstance,
  NeedsTypeName,
  Ambiguous,
}

/** A method that a list of arguments fits. For an extension call, argument 0 is the receiver. */
export interface Candidate {
  /** The original declaration (never an override) with its type arguments; of an indexer, its getter or else its setter. */
  readonly method: Method;
  /** The override that the receiver's type sees, which supplies parameter names and default values. */
  readonly nearest: Method;
  /** Whether the trailing arguments are the elements of a `params` parameter. */
  readonly isExpanded: boolean;
  readonly isExtension: boolean;
  /** Without the value that an indexer's setter takes. */
  readonly parameterCount: number;
  /** For each argument, its parameter; null where they go in order (the surplus to a `params` parameter). */
  readonly parameterIndexes: readonly number[] | null;
  /** For each argument, the type that it is converted to. Never by-ref types. */
  readonly targetTypes: readonly Type[];
  readonly conversions: readonly Conversion[];
  /** Whether some parameter is left to its default value. */
  readonly usesDefaults: boolean;
  /** Whether it applies only through the natural type of a lambda or method group. */
  readonly usesFunctionType: boolean;
}

export interface Resolution {
  /** Null exactly when there is a failure. */
  readonly best: Candidate | null;
  readonly failure: Failure;
  /** The methods that tie, or the one that came nearest. */
  readonly culprits: readonly Method[];
  /** The argument at fault, or -1. */
  readonly argument: number;
}

export enum OperatorKind {
  /** On numbers or `bool`. */
  Primitive,
  Enum,
  /** Concatenation or equality. */
  String,
  Delegate,
  Pointer,
  ReferenceEquality,
  /** A nullable value compared with the `null` literal. */
  NullTest,
  Tuple,
  UserDefined,
}

/** The operator that an expression binds to. */
export interface BoundOperator {
  readonly kind: OperatorKind;
  /** What the operands are converted to, nullable if it is lifted. */
  readonly operandTypes: readonly Type[];
  readonly type: Type;
  readonly isLifted: boolean;
  /** The user-defined operator. Those of `decimal`, `string` and delegates are predefined: ask `Binder.operatorMethod`. */
  readonly method: Method | null;
}

export enum FoldError {
  Overflow = 1,
  DivideByZero,
}

/** 64-bit integers are `bigint`, `decimal` is its digits, `bool` is a boolean and all other numbers (`char` and `nint` too) are numbers. */
export interface Folded {
  /** Wrapped round, after an overflow. */
  readonly value: ConstantValue;
  readonly error: FoldError | null;
}

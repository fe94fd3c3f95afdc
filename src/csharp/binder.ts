import type { Field, Member, Method } from '../symbols/members.ts';
import { NO_TYPES, type Type } from '../symbols/type.ts';
import type { TypeDef } from '../symbols/type-def.ts';
import type { TypeSystem } from '../symbols/type-system.ts';
import type { Conversion } from './conversion.ts';
import type { LanguageVersion } from './language.ts';
import type { MethodGroup, Operand } from './operand.ts';
import type { Operator } from './operators.ts';
import type { BoundOperator, Folded, Lookup, Receiver, Resolution, Site } from './results.ts';

/** Answers what the compiler would bind an expression to, for one language version and set of references. */
export class Binder {
  readonly system: TypeSystem;
  readonly version: LanguageVersion;

  constructor(system: TypeSystem, version: LanguageVersion) {
    this.system = system;
    this.version = version;
  }

  /** What an assignment or an argument would do. Test `.exists`. */
  implicitConversion(operand: Operand, type: Type): Conversion {
    throw new Error('the binder is incomplete');
  }

  /** What a cast would do. */
  explicitConversion(operand: Operand, type: Type, isChecked = false): Conversion {
    throw new Error('the binder is incomplete');
  }

  implicitTypeConversion(from: Type, to: Type): Conversion {
    throw new Error('the binder is incomplete');
  }

  explicitTypeConversion(from: Type, to: Type, isChecked = false): Conversion {
    throw new Error('the binder is incomplete');
  }

  /** The delegate type that `var` would give a lambda or method group. */
  naturalType(operand: Operand): Type | null {
    throw new Error('the binder is incomplete');
  }

  /** The type of `new[] { … }`, of a switch expression, or that a lambda returns. */
  bestCommonType(operands: readonly Operand[]): Type | null {
    throw new Error('the binder is incomplete');
  }

  /** The natural type of `c ? a : b`; null where it needs a target type. */
  conditionalType(a: Operand, b: Operand): Type | null {
    throw new Error('the binder is incomplete');
  }

  /** The type of `a ?? b`. */
  coalesceType(a: Operand, b: Operand): Type | null {
    throw new Error('the binder is incomplete');
  }

  /** `through` is the type of the instance that a member is reached on, which matters if it is protected. */
  isAccessible(symbol: Member | TypeDef, within: TypeDef | null, through: Type | null = null): boolean {
    throw new Error('the binder is incomplete');
  }

  /** With its type arguments and element types. */
  isTypeAccessible(type: Type, within: TypeDef | null): boolean {
    throw new Error('the binder is incomplete');
  }

  /** What `receiver.name` or a simple name means, locals and namespaces aside. `isInvoked` leaves out what cannot be called. */
  lookup(site: Site, receiver: Receiver, name: string, arity = 0, isInvoked = false): Lookup {
    throw new Error('the binder is incomplete');
  }

  /** Whether `receiver.Name`, or the simple name, means this field or the property or event of this accessor. */
  bindsToMember(site: Site, receiver: Receiver, member: Field | Method): boolean {
    throw new Error('the binder is incomplete');
  }

  /** The declaration that a method overrides in the end, or the method itself. */
  originalOf(method: Method): Method {
    throw new Error('the binder is incomplete');
  }

  /** `receiver.name<typeArguments>(args)`, falling back on extension methods. */
  resolveCall(site: Site, receiver: Receiver, name: string, args: readonly Operand[], typeArguments = NO_TYPES): Resolution {
    throw new Error('the binder is incomplete');
  }

  resolveConstructor(site: Site, type: Type, args: readonly Operand[], isInitializer = false): Resolution {
    throw new Error('the binder is incomplete');
  }

  resolveIndexer(site: Site, receiver: Operand, args: readonly Operand[]): Resolution {
    throw new Error('the binder is incomplete');
  }

  /** Among the given methods alone: a delegate's `Invoke`, say, or a local function. */
  resolveAmong(methods: readonly Method[], args: readonly Operand[], typeArguments = NO_TYPES): Resolution {
    throw new Error('the binder is incomplete');
  }

  /**
   * The fast question: would these arguments call exactly `method` (or what it overrides), in normal or in expanded form as stated?
   * - A constructor: `receiver` is null for `new`, and anything else for `this(…)` or `base(…)`.
   * - An indexer's accessor: `args` are the indexes alone.
   * - A static method with a value as `receiver` is an extension call, and `args` are the remaining arguments.
   */
  bindsTo(
    site: Site,
    receiver: Receiver,
    method: Method,
    args: readonly Operand[],
    withTypeArguments = false,
    isExpanded = false,
  ): boolean {
    throw new Error('the binder is incomplete');
  }

  /** The group behind `receiver.name`, for an `Operand` of form `MethodGroup`. Its conversion to a delegate names the chosen method. */
  methodGroup(site: Site, receiver: Receiver, name: string, typeArguments = NO_TYPES): MethodGroup {
    throw new Error('the binder is incomplete');
  }

  /** What `foreach` would give for each element, by the type's own members and interfaces. */
  iterationType(type: Type): Type | null {
    throw new Error('the binder is incomplete');
  }

  /** Null where no operator fits or several tie. For `&&` and `||` on user types, it gives their `&` or `|`. */
  binaryOperator(operator: Operator, left: Operand, right: Operand, isChecked = false): BoundOperator | null {
    throw new Error('the binder is incomplete');
  }

  /** `+ - ! ~ ++ --`, and `Operator.True` or `False` for the user-defined operator that a condition would call. */
  unaryOperator(operator: Operator, operand: Operand, isChecked = false): BoundOperator | null {
    throw new Error('the binder is incomplete');
  }

  /** The C# 14 in-place operator that `target op= value` (with no value, `++` or `--`) calls on a variable, in preference to a static one. */
  instanceOperator(site: Site, operator: Operator, target: Operand, value: Operand | null, isChecked = false): Method | null {
    throw new Error('the binder is incomplete');
  }

  /** The method that an operator calls: a user-defined one, or what stands behind those of `decimal`, `string` and delegates. */
  operatorMethod(operator: Operator, bound: BoundOperator): Method | null {
    throw new Error('the binder is incomplete');
  }

  /** Null unless the operator is predefined and the operands are constants. */
  foldOperator(operator: Operator, bound: BoundOperator, operands: readonly Operand[]): Folded | null {
    throw new Error('the binder is incomplete');
  }

  /** Null unless the operand is a constant that stays one. */
  foldConversion(operand: Operand, type: Type): Folded | null {
    throw new Error('the binder is incomplete');
  }
}

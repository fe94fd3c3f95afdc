import type { Field, Member, Method } from '../symbols/members.ts';
import { projectTarget } from '../symbols/target.ts';
import { NO_TYPES, type Type } from '../symbols/type.ts';
import type { TypeDef } from '../symbols/type-def.ts';
import type { TypeSystem } from '../symbols/type-system.ts';
import { Accessibility } from './accessibility.ts';
import { bestCommonType, coalesceType, conditionalType } from './best-type.ts';
import { CallChecker } from './call-checker.ts';
import { methodGroup, resolveAmong, resolveCall, resolveConstructor, resolveIndexer } from './calls.ts';
import { iterationType } from './collections.ts';
import { foldConversion, foldOperator } from './constant-folding.ts';
import { isWellFormed } from './constraints.ts';
import type { Conversion } from './conversion.ts';
import { Conversions } from './conversions.ts';
import { ExtensionLookup } from './extension-lookup.ts';
import { naturalFunctionType } from './function-conversions.ts';
import type { LanguageVersion } from './language.ts';
import { MemberLookup } from './member-lookup.ts';
import type { MethodGroup, Operand } from './operand.ts';
import { OperatorResolution } from './operator-resolution.ts';
import type { Operator } from './operators.ts';
import { predefinedOperatorMethod } from './predefined-operators.ts';
import type { BoundOperator, Folded, Lookup, Receiver, Resolution, Site } from './results.ts';

const FIRST_WITH_NUMERIC_INTPTR = 7;

/** Answers what the compiler would bind an expression to, for one language version and set of references. */
export class Binder {
  readonly system: TypeSystem;
  readonly version: LanguageVersion;
  // The parts, which reach each other through these.
  readonly access: Accessibility;
  readonly conversions: Conversions;
  readonly members: MemberLookup;
  readonly extensions: ExtensionLookup;
  private readonly calls: CallChecker;
  private readonly operators: OperatorResolution;
  private cachedIsIntPtrNumeric: boolean | null = null;
  private cachedNative: Binder | null = null;

  constructor(system: TypeSystem, version: LanguageVersion) {
    this.system = system;
    this.version = version;
    this.access = new Accessibility(system.main);
    this.conversions = new Conversions(this);
    this.members = new MemberLookup(system, this.access);
    this.extensions = new ExtensionLookup(system, this.access);
    this.calls = new CallChecker(this);
    this.operators = new OperatorResolution(this);
  }

  /** From .NET 7, `IntPtr` is `nint`. Before that it is a struct whose conversions and operators are user-defined. */
  get isIntPtrNumeric(): boolean {
    return this.cachedIsIntPtrNumeric ?? this.readIsIntPtrNumeric();
  }

  /** The binder for operands that are spelled `nint` or `nuint`, on any framework. */
  get withNativeIntegers(): Binder {
    if (this.isIntPtrNumeric) return this;
    this.cachedNative ??= new Binder(this.system, this.version);
    this.cachedNative.cachedIsIntPtrNumeric = true;
    return this.cachedNative;
  }

  /** What an assignment or an argument would do. Test `.exists`. */
  implicitConversion(operand: Operand, type: Type): Conversion {
    return this.conversions.implicit(operand, type);
  }

  /** What a cast would do. */
  explicitConversion(operand: Operand, type: Type, isChecked = false): Conversion {
    return this.conversions.explicit(operand, type, isChecked);
  }

  implicitTypeConversion(from: Type, to: Type): Conversion {
    return this.conversions.implicitBetween(from, to);
  }

  explicitTypeConversion(from: Type, to: Type, isChecked = false): Conversion {
    return this.conversions.explicitBetween(from, to, isChecked);
  }

  /** The delegate type that `var` would give a lambda or method group. */
  naturalType(operand: Operand): Type | null {
    return operand.type ?? naturalFunctionType(this, operand);
  }

  /** The type of `new[] { … }`, of a switch expression, or that a lambda returns. */
  bestCommonType(operands: readonly Operand[]): Type | null {
    return bestCommonType(this, operands);
  }

  /** The natural type of `c ? a : b`; null where it needs a target type. */
  conditionalType(a: Operand, b: Operand): Type | null {
    return conditionalType(this, a, b);
  }

  /** The type of `a ?? b`. */
  coalesceType(a: Operand, b: Operand): Type | null {
    return coalesceType(this, a, b);
  }

  /** `through` is the type of the instance that a member is reached on, which matters if it is protected. */
  isAccessible(symbol: Member | TypeDef, within: TypeDef | null, through: Type | null = null): boolean {
    return this.access.canSee(symbol, within, through);
  }

  /** With its type arguments and element types. */
  isTypeAccessible(type: Type, within: TypeDef | null): boolean {
    return this.access.canSeeType(type, within);
  }

  /** Whether its type arguments meet their constraints. */
  isWellFormed(type: Type): boolean {
    return isWellFormed(this, type);
  }

  /** What `receiver.name` or a simple name means, locals and namespaces aside. `isInvoked` leaves out what cannot be called. */
  lookup(site: Site, receiver: Receiver, name: string, arity = 0, isInvoked = false): Lookup {
    return this.members.lookup(site.currentType, receiver, name, arity, isInvoked);
  }

  /** Whether `receiver.Name`, or the simple name, means this field or the property or event of this accessor. */
  bindsToMember(site: Site, receiver: Receiver, member: Field | Method): boolean {
    return this.members.means(site.currentType, receiver, member);
  }

  /** The declaration that a method overrides in the end, or the method itself. */
  originalOf(method: Method): Method {
    return this.members.originalOf(method);
  }

  /** `receiver.name<typeArguments>(args)`, falling back on extension methods. */
  resolveCall(site: Site, receiver: Receiver, name: string, args: readonly Operand[], typeArguments = NO_TYPES): Resolution {
    return resolveCall(this, site, receiver, name, args, typeArguments);
  }

  resolveConstructor(site: Site, type: Type, args: readonly Operand[], isInitializer = false): Resolution {
    return resolveConstructor(this, site, type, args, isInitializer);
  }

  resolveIndexer(site: Site, receiver: Operand, args: readonly Operand[]): Resolution {
    return resolveIndexer(this, site, receiver, args);
  }

  /** Among the given methods alone: a delegate's `Invoke`, say, or a local function. */
  resolveAmong(methods: readonly Method[], args: readonly Operand[], typeArguments = NO_TYPES): Resolution {
    return resolveAmong(this, methods, args, typeArguments);
  }

  /**
   * The fast question: would these arguments call exactly `method` (or what it overrides), in normal or in expanded form as stated?
   * - A constructor: `receiver` is null for `new`, and anything else for `this(…)` or `base(…)`.
   * - An indexer's accessor: `args` are the indexes alone.
   * - A static method with a value as `receiver` is an extension call, and `args` are the remaining arguments.
   * - A `dynamic` receiver or argument never does.
   */
  bindsTo(
    site: Site,
    receiver: Receiver,
    method: Method,
    args: readonly Operand[],
    withTypeArguments = false,
    isExpanded = false,
  ): boolean {
    return this.calls.bindsTo(site, receiver, method, args, withTypeArguments, isExpanded);
  }

  /** The group behind `receiver.name`, for an `Operand` of form `MethodGroup`. Its conversion to a delegate names the chosen method. */
  methodGroup(site: Site, receiver: Receiver, name: string, typeArguments = NO_TYPES): MethodGroup {
    return methodGroup(this, site, receiver, name, typeArguments);
  }

  /** What `foreach` would give for each element, by the type's own members and interfaces. */
  iterationType(type: Type): Type | null {
    return iterationType(this, type);
  }

  /** Null where no operator fits or several tie. For `&&` and `||` on user types, it gives their `&` or `|`. */
  binaryOperator(operator: Operator, left: Operand, right: Operand, isChecked = false): BoundOperator | null {
    return this.operators.binary(operator, left, right, isChecked);
  }

  /** `+ - ! ~ ++ --`, and `Operator.True` or `False` for the user-defined operator that a condition would call. */
  unaryOperator(operator: Operator, operand: Operand, isChecked = false): BoundOperator | null {
    return this.operators.unary(operator, operand, isChecked);
  }

  /** The C# 14 in-place operator that `target op= value` (with no value, `++` or `--`) calls on a variable, in preference to a static one. */
  instanceOperator(site: Site, operator: Operator, target: Operand, value: Operand | null, isChecked = false): Method | null {
    return this.operators.instance(site.currentType, operator, target, value, isChecked);
  }

  /** The method that an operator calls: a user-defined one, or what stands behind those of `decimal`, `string` and delegates. */
  operatorMethod(operator: Operator, bound: BoundOperator): Method | null {
    return bound.method ?? predefinedOperatorMethod(this.system, operator, bound);
  }

  /** Null unless the operator is predefined and the operands are constants. */
  foldOperator(operator: Operator, bound: BoundOperator, operands: readonly Operand[]): Folded | null {
    return foldOperator(operator, bound, operands);
  }

  /** Null unless the operand is a constant that stays one. */
  foldConversion(operand: Operand, type: Type): Folded | null {
    return foldConversion(operand, type);
  }

  private readIsIntPtrNumeric(): boolean {
    const features = this.system.core?.findType('System.Runtime.CompilerServices', 'RuntimeFeature');
    // The references may be those of a later framework, which stands in for the project's own.
    const { family, version } = projectTarget(this.system.main);
    this.cachedIsIntPtrNumeric =
      features?.fieldNamed('NumericIntPtr') != null && family === 'core' && version[0] >= FIRST_WITH_NUMERIC_INTPTR;
    return this.cachedIsIntPtrNumeric;
  }
}

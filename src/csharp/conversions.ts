import { EMPTY } from '../metadata/lists.ts';
import { isFloatCode, isIntegerCode, Known } from '../symbols/known.ts';
import { type Type, TypeKind } from '../symbols/type.ts';
import type { Binder } from './binder.ts';
import { collectionConversion } from './collections.ts';
import { AMBIGUOUS_CONVERSION, type Conversion, ConversionKind, IDENTITY, IMPLICIT, NO_CONVERSION } from './conversion.ts';
import { functionConversion } from './function-conversions.ts';
import { LanguageVersion } from './language.ts';
import { holdsInteger, isNumericCode, wrapInteger } from './numeric.ts';
import { Form, Operand } from './operand.ts';
import { composite, nullable, StandardConversions, tupleConversion } from './standard-conversions.ts';
import { admitsNull, isSpan } from './type-facts.ts';
import { UserConversions } from './user-conversions.ts';

const NO_PARTS: readonly Operand[] = EMPTY;

/** Whether only the operand's type matters to a conversion. */
function isPlain(operand: Operand): boolean {
  return operand.form === Form.Value && operand.parts === null && (operand.constant === undefined || !isNumber(operand));
}

/** A conditional or switch expression converts by its arms even where it has a type of its own. */
function hasArms({ form, parts }: Operand): boolean {
  return form === Form.Choice || (form === Form.Value && parts !== null);
}

/** The only constants that convert by their values. */
function isNumber({ type, constant }: Operand): boolean {
  return type !== null && constant !== undefined && constant !== null && isNumericCode(type.known) && type.known !== Known.Char;
}

/** The bits of an `int` or a `long` may be given unsigned. */
function numberOf({ type, constant }: Operand): number | bigint {
  if (type?.known === Known.Int64) return wrapInteger(BigInt(constant as number | bigint), Known.Int64);
  return type?.known === Known.Int32 ? Number(constant) | 0 : Number(constant);
}

/** Where a constant starts or stops converting to an integer type, or to an enum. */
const RANGE_STARTS = [-0x8000, -0x80, 0, Number.MIN_VALUE, 0x80, 0x100, 0x8000, 0x10000];
export const RANGE_COUNT = RANGE_STARTS.length + 2;

/** Two values of one type and range convert alike. 0 for all but a numeric constant. */
export function rangeOf(operand: Operand): number {
  if (operand.constant === undefined || !isNumber(operand)) return 0;
  const value = numberOf(operand);
  let range = 1;
  for (const start of RANGE_STARTS) if (value >= start) range++;
  return range;
}

class PairCache {
  private readonly rows = new Map<Type, Map<Type, Conversion>>();

  row(from: Type): Map<Type, Conversion> {
    let row = this.rows.get(from);
    if (row === undefined) {
      row = new Map();
      this.rows.set(from, row);
    }
    return row;
  }
}

/** Classifies conversions of expressions, and remembers those between types. */
export class Conversions {
  readonly standard: StandardConversions;
  private readonly binder: Binder;
  private readonly user: UserConversions;
  private readonly implicitPairs = new PairCache();
  private readonly castPairs = new PairCache();
  private readonly checkedCastPairs = new PairCache();

  constructor(binder: Binder) {
    this.binder = binder;
    this.standard = new StandardConversions(binder);
    this.user = new UserConversions(binder, this.standard);
  }

  implicitBetween(from: Type, to: Type): Conversion {
    if (from === to) return IDENTITY;
    const row = this.implicitPairs.row(from);
    let conversion = row.get(to);
    if (conversion === undefined) {
      // An operator on tuples can lead back to the same question.
      row.set(to, NO_CONVERSION);
      conversion = this.standard.implicit(from, to);
      if (!conversion.exists) conversion = this.user.implicit(new Operand(from), to);
      row.set(to, conversion);
    }
    return conversion;
  }

  explicitBetween(from: Type, to: Type, isChecked: boolean): Conversion {
    if (from === to) return IDENTITY;
    const row = (isChecked ? this.checkedCastPairs : this.castPairs).row(from);
    let conversion = row.get(to);
    if (conversion === undefined) {
      row.set(to, NO_CONVERSION);
      conversion = this.cast(new Operand(from), to, isChecked);
      row.set(to, conversion);
    }
    return conversion;
  }

  implicit(operand: Operand, to: Type): Conversion {
    const from = operand.type;
    if (from === to) return IDENTITY;
    if (from !== null && isPlain(operand)) {
      const conversion = this.implicitBetween(from, to);
      return conversion.exists || !isSpan(to) || !isInlineArrayOf(from, to.args[0]) ? conversion : IMPLICIT[ConversionKind.InlineArray];
    }
    const builtIn = this.builtIn(operand, to);
    if (builtIn.exists) return builtIn;
    const userDefined = this.user.implicit(operand, to);
    if (userDefined.exists || !hasArms(operand) || this.binder.version < LanguageVersion.CSharp8) return userDefined;
    return this.ofArms(operand.parts ?? NO_PARTS, to);
  }

  explicit(operand: Operand, to: Type, isChecked: boolean): Conversion {
    if (operand.type === null || !isPlain(operand)) return this.cast(operand, to, isChecked);
    return isSpan(to) && isInlineArrayOf(operand.type, to.args[0])
      ? this.implicit(operand, to)
      : this.explicitBetween(operand.type, to, isChecked);
  }

  /** The implicit conversions that involve no operator at the top. */
  builtIn(operand: Operand, to: Type): Conversion {
    if (operand.type === to) return IDENTITY;
    const special = this.ofExpression(operand, to);
    if (special.exists || operand.type === null) return special;
    const conversion = this.standard.implicit(operand.type, to);
    return conversion.exists || operand.form !== Form.Dynamic || to.isPointer ? conversion : IMPLICIT[ConversionKind.Dynamic];
  }

  /** What the receiver of an extension method may undergo. */
  ofReceiver(operand: Operand, to: Type): Conversion {
    if (operand.type === null && operand.form !== Form.Tuple) return NO_CONVERSION;
    const conversion = operand.type === null ? this.builtIn(operand, to) : this.implicitBetween(operand.type, to);
    return suitsReceiver(conversion) ? conversion : NO_CONVERSION;
  }

  private cast(operand: Operand, to: Type, isChecked: boolean): Conversion {
    const implicit = this.implicit(operand, to);
    if (implicit.exists && !mayDifferInCast(implicit)) return implicit;
    let conversion = NO_CONVERSION;
    if (operand.form === Form.Tuple) {
      const inner = tupleConversion(operand.parts ?? NO_PARTS, to.withoutNullable, (part, type) => this.explicit(part, type, isChecked));
      conversion = to.known === Known.Nullable ? nullable(inner, inner.isImplicit) : inner;
    }
    if (!conversion.exists && operand.type !== null) conversion = this.standard.explicit(operand.type, to, isChecked);
    if (!conversion.exists) conversion = this.user.explicit(operand, to, isChecked);
    // A cast also weighs the operators of the target's base classes, and fails if those make it ambiguous.
    if (!conversion.exists) return implicit.exists && conversion !== AMBIGUOUS_CONVERSION ? implicit : conversion;
    return implicit.exists && implicit.method !== null && implicit.method === conversion.method ? implicit : conversion;
  }

  private ofExpression(operand: Operand, to: Type): Conversion {
    switch (operand.form) {
      case Form.Null:
        return admitsNull(to) ? IMPLICIT[ConversionKind.Null] : NO_CONVERSION;
      case Form.Default:
        return IMPLICIT[ConversionKind.Default];
      case Form.Throw:
        return IMPLICIT[ConversionKind.Throw];
      case Form.TargetTypedNew:
        return IMPLICIT[ConversionKind.TargetTypedNew];
      case Form.OutVariable:
        return operand.type === null ? IDENTITY : NO_CONVERSION;
      case Form.Lambda:
      case Form.MethodGroup:
        return functionConversion(this.binder, operand, to);
      case Form.Interpolated:
        return this.ofInterpolated(to);
      case Form.StackAlloc: {
        const fits = to.kind === TypeKind.Pointer && (to.element === operand.type?.args[0] || to.element.known === Known.Void);
        return fits ? IMPLICIT[ConversionKind.StackAlloc] : NO_CONVERSION;
      }
      default: {
        const inner = this.ofValue(operand, to.withoutNullable);
        return to.known === Known.Nullable && inner.kind !== ConversionKind.Enum ? nullable(inner, true) : inner;
      }
    }
  }

  /** The conversions of expressions that extend to a nullable target. */
  private ofValue(operand: Operand, to: Type): Conversion {
    const { form, type, constant } = operand;
    if (form === Form.Collection) return collectionConversion(this.binder, operand.parts ?? NO_PARTS, to);
    if (form === Form.Tuple) return tupleConversion(operand.parts ?? NO_PARTS, to, this.implicit.bind(this));
    if (type === null || !isNumber(operand)) return NO_CONVERSION;
    // The compiler takes any numeric zero for an enum, not only an integer one.
    if (to.isEnum) return Number(constant) === 0 ? IMPLICIT[ConversionKind.Enum] : NO_CONVERSION;
    if (isFloatCode(type.known) || !isIntegerCode(to.known) || !this.standard.isNumeric(to)) return NO_CONVERSION;
    const narrows =
      type.known === Known.Int32
        ? to.known !== Known.Int32 && to.known !== Known.Int64 && to.known !== Known.IntPtr
        : type.known === Known.Int64 && to.known === Known.UInt64;
    return narrows && holdsInteger(to.known, numberOf(operand)) ? IMPLICIT[ConversionKind.Constant] : NO_CONVERSION;
  }

  private ofArms(arms: readonly Operand[], to: Type): Conversion {
    return composite(
      ConversionKind.Choice,
      arms.map((arm) => this.implicit(arm, to)),
    );
  }

  private ofInterpolated(to: Type): Conversion {
    if (to.known === Known.FormattableString || to.known === Known.IFormattable) return IMPLICIT[ConversionKind.Interpolated];
    const isHandler =
      this.binder.version >= LanguageVersion.CSharp10 &&
      to.def?.hasAttribute('System.Runtime.CompilerServices.InterpolatedStringHandlerAttribute');
    return isHandler ? IMPLICIT[ConversionKind.InterpolatedHandler] : NO_CONVERSION;
  }
}

/** Overload resolution counts an ambiguous user-defined conversion as one. */
export function isApplicable(conversion: Conversion): boolean {
  return conversion.exists || conversion === AMBIGUOUS_CONVERSION;
}

function mayDifferInCast(conversion: Conversion): boolean {
  const { kind } = conversion;
  if (kind === ConversionKind.Nullable || kind === ConversionKind.Tuple) return conversion.parts.some(mayDifferInCast);
  return kind === ConversionKind.UserDefined || kind === ConversionKind.Union || kind === ConversionKind.Choice;
}

function suitsReceiver(conversion: Conversion): boolean {
  const { kind } = conversion;
  if (kind === ConversionKind.Tuple) return conversion.parts.every(suitsReceiver);
  return (
    kind === ConversionKind.Identity || kind === ConversionKind.Reference || kind === ConversionKind.Boxing || kind === ConversionKind.Span
  );
}

function isInlineArrayOf(type: Type, element: Type): boolean {
  const { def } = type;
  if (type.known !== Known.None || !def?.isValueType || !def.hasAttribute('System.Runtime.CompilerServices.InlineArrayAttribute'))
    return false;
  return def.fields.some((field) => !field.isStatic && type.member(field).type === element);
}

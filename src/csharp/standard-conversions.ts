import { GenericParamFlags } from '../metadata/flags.ts';
import { isIntegerCode, Known } from '../symbols/known.ts';
import { type Type, TypeKind } from '../symbols/type.ts';
import type { Binder } from './binder.ts';
import { Conversion, ConversionKind, EXPLICIT, IDENTITY, IMPLICIT, NO_CONVERSION } from './conversion.ts';
import { LanguageVersion } from './language.ts';
import { isNativeCode, isNumericCode, widens } from './numeric.ts';
import {
  isArrayInterface,
  isForbiddenConstraint,
  isRefLike,
  isSpan,
  isVector,
  MAX_TYPE_RECURSION,
  tupleElements,
  varianceAt,
} from './type-facts.ts';

/** The conversions between types that are built into the language. */
export class StandardConversions {
  private readonly binder: Binder;
  private depth = 0;

  constructor(binder: Binder) {
    this.binder = binder;
  }

  isNumeric(type: Type): boolean {
    return isNumericCode(type.known) && (!isNativeCode(type.known) || this.binder.isIntPtrNumeric);
  }

  implicit(from: Type, to: Type): Conversion {
    if (from === to) return IDENTITY;
    if (from.kind === TypeKind.Null && (to.known === Known.Nullable || to.isPointer || to.isReferenceType))
      return IMPLICIT[ConversionKind.Null];
    if (to.known === Known.Nullable) return nullable(this.implicitByValue(from.withoutNullable, to.args[0]), true);
    if (from.isPointer) return this.isImplicitPointer(from, to) ? IMPLICIT[ConversionKind.Pointer] : NO_CONVERSION;
    if (isSpan(to)) return this.isImplicitSpan(from, to) ? IMPLICIT[ConversionKind.Span] : NO_CONVERSION;
    if (to.def?.isValueType) return this.implicitByValue(from, to);
    if (this.isReference(from, to)) return IMPLICIT[ConversionKind.Reference];
    return this.isBoxing(from, to) ? IMPLICIT[ConversionKind.Boxing] : NO_CONVERSION;
  }

  /** For types that have no implicit conversion. */
  explicit(from: Type, to: Type, isChecked: boolean): Conversion {
    const inner = this.explicitByValue(from.withoutNullable, to.withoutNullable, isChecked);
    if (inner.exists) return from.known === Known.Nullable || to.known === Known.Nullable ? nullable(inner, false) : inner;
    if (from.isPointer || to.isPointer) {
      const other = from.isPointer ? to.withoutNullable : from;
      const fits = other.isPointer || (isIntegerCode(other.known) && this.isNumeric(other));
      return fits ? EXPLICIT[ConversionKind.Pointer] : NO_CONVERSION;
    }
    if (isSpan(to)) return this.isExplicitSpan(from, to) ? EXPLICIT[ConversionKind.Span] : NO_CONVERSION;
    if (this.isExplicitReference(from, to)) return EXPLICIT[ConversionKind.Reference];
    if (from.parameter !== null && to.isInterface && !isRefLike(from)) return EXPLICIT[ConversionKind.Boxing];
    const unboxes =
      this.isBoxing(to, from) ||
      (to.withoutNullable.parameter !== null && from.isInterface && !isRefLike(to)) ||
      this.unboxesByVariance(from, to);
    return unboxes ? EXPLICIT[ConversionKind.Unboxing] : NO_CONVERSION;
  }

  isIdentityOrReference(from: Type, to: Type): boolean {
    return from === to || this.isReference(from, to);
  }

  isReference(from: Type, to: Type): boolean {
    return from.isReferenceType && this.inherits(from, to);
  }

  isBoxing(from: Type, to: Type): boolean {
    if (from.isReferenceType || from.known === Known.Void || (from.def === null && from.parameter === null)) return false;
    return this.inherits(from.withoutNullable, to) && !isRefLike(from);
  }

  /** Whether `to` is among the bases, interfaces or constraints of `from`, variance included. */
  inherits(from: Type, to: Type): boolean {
    if (to.known === Known.Object) return true;
    if (this.depth > MAX_TYPE_RECURSION) return false;
    this.depth++;
    try {
      return this.searchBases(from, to);
    } finally {
      this.depth--;
    }
  }

  isExplicitReference(from: Type, to: Type): boolean {
    if (!from.isReferenceType || !to.isReferenceType) return false;
    if (this.inherits(to, from) && !to.isDelegate && (to.kind !== TypeKind.Array || from.kind !== TypeKind.Array)) return true;
    if (from.kind === TypeKind.Array && to.kind === TypeKind.Array)
      return from.rank === to.rank && this.mayBeSame(from.element, to.element);
    if (isVector(from)) return isArrayInterface(to) && this.mayBeSame(from.element, to.args[0]);
    if (isVector(to)) return isArrayInterface(from) && this.mayBeSame(from.args[0], to.element);
    if (from.kind === TypeKind.Array || to.kind === TypeKind.Array) return false;
    if (from.isInterface) return !to.def?.isSealed || this.inherits(to, from);
    if (to.isInterface) return !from.def?.isSealed;
    if (!to.isDelegate) return false;
    if (from.def !== to.def) return this.inherits(to, from);
    return from.args.every((arg, i) => {
      const variance = varianceAt(from, i);
      if (arg === to.args[i] || variance === 0) return arg === to.args[i];
      return variance === GenericParamFlags.Covariant ? this.mayBeSame(arg, to.args[i]) : arg.isReferenceType && to.args[i].isReferenceType;
    });
  }

  /** Whether some object could have both types. */
  mayBeSame(a: Type, b: Type): boolean {
    return this.isIdentityOrReference(a, b) || this.isExplicitReference(a, b);
  }

  private isExplicitSpan(from: Type, to: Type): boolean {
    return this.binder.version >= LanguageVersion.CSharp14 && isVector(from) && isSpan(to) && this.mayBeSame(from.element, to.args[0]);
  }

  private searchBases(from: Type, to: Type): boolean {
    if (from.parameter !== null) {
      if (to.known === Known.ValueType && from.isValueType) return true;
      return from.parameter.constraints.some((bound) => !isForbiddenConstraint(bound) && (bound === to || this.inherits(bound, to)));
    }
    if (from.kind === TypeKind.Array) {
      if (to.kind === TypeKind.Array) return from.rank === to.rank && this.isReference(from.element, to.element);
      if (isArrayInterface(to)) return from.rank === 0 && this.isIdentityOrReference(from.element, to.args[0]);
      return to.known === Known.Array || this.inherits(this.binder.system.type(Known.Array), to);
    }
    if (to.def === null) return false;
    if (from.def === to.def && this.varies(from, to)) return true;
    if (!to.isInterface) return from.baseType?.baseInstance(to.def) === to;
    for (const face of from.allInterfaces) if (face === to || (face.def === to.def && this.varies(face, to))) return true;
    return false;
  }

  private varies(from: Type, to: Type): boolean {
    if (from.args.length === 0 || from.args.length !== to.args.length) return false;
    for (let i = 0; i < from.args.length; i++) {
      const a = from.args[i];
      const b = to.args[i];
      if (a === b) continue;
      const variance = varianceAt(from, i);
      if (variance === 0 || !(variance === GenericParamFlags.Covariant ? this.isReference(a, b) : this.isReference(b, a))) return false;
    }
    return true;
  }

  private unboxesByVariance(from: Type, to: Type): boolean {
    return (
      from.isInterface &&
      to.isValueType &&
      to.withoutNullable.allInterfaces.some((face) => face.def === from.def && this.varies(from, face))
    );
  }

  private implicitByValue(from: Type, to: Type): Conversion {
    if (from === to) return IDENTITY;
    if (from.known === Known.None) return NO_CONVERSION;
    if (widens(from.known, to.known) && this.isNumeric(from) && this.isNumeric(to)) return IMPLICIT[ConversionKind.Numeric];
    const sources = tupleElements(from);
    return sources ? tupleConversion(sources, to, (a, b) => this.binder.conversions.implicitBetween(a, b)) : NO_CONVERSION;
  }

  private explicitByValue(from: Type, to: Type, isChecked: boolean): Conversion {
    const sources = from === to ? null : tupleElements(from);
    if (sources) return tupleConversion(sources, to, (a, b) => this.binder.conversions.explicitBetween(a, b, isChecked));
    const implicit = this.implicitByValue(from, to);
    if (implicit.exists || !(this.isNumeric(from) || from.isEnum) || !(this.isNumeric(to) || to.isEnum)) return implicit;
    return EXPLICIT[from.isEnum || to.isEnum ? ConversionKind.Enum : ConversionKind.Numeric];
  }

  private isImplicitPointer(from: Type, to: Type): boolean {
    if (to.kind === TypeKind.Pointer) return to.element.known === Known.Void;
    const source = from.signature;
    const target = to.signature;
    if (!source || !target || source.header !== target.header || source.parameterTypes.length !== target.parameterTypes.length)
      return false;
    const fits = (a: Type, b: Type): boolean => this.isIdentityOrReference(a, b) || (a.isPointer && this.isImplicitPointer(a, b));
    return fits(source.returnType, target.returnType) && source.parameterTypes.every((type, i) => fits(target.parameterTypes[i], type));
  }

  private isImplicitSpan(from: Type, to: Type): boolean {
    if (this.binder.version < LanguageVersion.CSharp14) return false;
    const element = to.args[0];
    if (to.known === Known.Span) return isVector(from) && from.element === element;
    if (from.known === Known.String) return element.known === Known.Char;
    return (isVector(from) || isSpan(from)) && this.isIdentityOrReference(isSpan(from) ? from.args[0] : from.element, element);
  }
}

export function nullable(inner: Conversion, isImplicit: boolean): Conversion {
  return inner.exists ? new Conversion(ConversionKind.Nullable, isImplicit, [inner]) : NO_CONVERSION;
}

/** A conversion that exists if each of its parts does. */
export function composite(kind: ConversionKind, parts: readonly Conversion[]): Conversion {
  if (!parts.every((part) => part.exists)) return NO_CONVERSION;
  return new Conversion(
    kind,
    parts.every((part) => part.isImplicit),
    parts,
  );
}

export function tupleConversion<T>(sources: readonly T[], to: Type, convert: (source: T, target: Type) => Conversion): Conversion {
  const targets = tupleElements(to);
  if (targets?.length !== sources.length) return NO_CONVERSION;
  return composite(
    ConversionKind.Tuple,
    sources.map((source, i) => convert(source, targets[i])),
  );
}

// Where the compiler puts `Convert` in a tree.
//
//   long? x = i      Convert(Convert(i, long), long?)
//   object x = s     s
//   (object)s        Convert(s, object)
//   decimal x = i    Convert(i, decimal, op_Implicit)

import type { Binder } from '../csharp/binder.ts';
import { type Conversion, ConversionKind } from '../csharp/conversion.ts';
import { Operand } from '../csharp/operand.ts';
import { Known } from '../symbols/known.ts';
import type { Method } from '../symbols/members.ts';
import type { Type } from '../symbols/type.ts';

/** One `Convert` or `ConvertChecked` node. */
export interface ConvertStep {
  readonly type: Type;
  readonly method: Method | null;
  readonly isChecked: boolean;
}

/** How a conversion is written. An arm of `?:` keeps its reference conversion as a cast does, but is otherwise implicit. */
export enum Written {
  Implicitly,
  AsArm,
  AsCast,
}

/**
 * The nodes that converting `operand` adds around it, innermost first; null if there is no such conversion, or it is not made of them.
 * A constant that stays one gets none, and becomes a `Constant` of the new type. So does the `null` literal, unless it is cast
 * to a nullable type: then it starts as a `Constant` of `object`.
 */
export function convertSteps(binder: Binder, operand: Operand, type: Type, written: Written, isChecked: boolean): ConvertStep[] | null {
  const isCast = written === Written.AsCast;
  const conversion = isCast ? binder.explicitConversion(operand, type, isChecked) : binder.implicitConversion(operand, type);
  return conversion.exists ? stepsOf(binder, operand, type, conversion, written, isChecked) : null;
}

/** Whether a conversion that is written so becomes exactly these nodes. Whatever prints a tree leaves a cast out only where this holds. */
export function compilesTo(binder: Binder, operand: Operand, steps: readonly ConvertStep[], written: Written, isChecked: boolean): boolean {
  return sameSteps(convertSteps(binder, operand, steps[steps.length - 1].type, written, isChecked), steps);
}

export function sameSteps(a: readonly ConvertStep[] | null, b: readonly ConvertStep[]): boolean {
  return (
    a?.length === b.length &&
    a.every((step, i) => step.type === b[i].type && step.method === b[i].method && step.isChecked === b[i].isChecked)
  );
}

function plain(type: Type, isChecked = false): ConvertStep {
  return { type, method: null, isChecked };
}

function stepsOf(
  binder: Binder,
  operand: Operand,
  type: Type,
  conversion: Conversion,
  written: Written,
  isChecked: boolean,
): ConvertStep[] | null {
  const { kind, isImplicit } = conversion;
  if (kind === ConversionKind.UserDefined) return userDefinedSteps(binder, operand, type, conversion, isChecked);
  if (kind === ConversionKind.Default || binder.foldConversion(operand, type) !== null) return [];
  const from = operand.type;
  if (from === null) return kind !== ConversionKind.Null ? null : written === Written.AsCast ? [plain(type)] : [];
  switch (kind) {
    case ConversionKind.Identity:
      return written === Written.AsCast ? [plain(type)] : [];
    case ConversionKind.Reference:
      return isImplicit && written === Written.Implicitly && from.parameter === null ? [] : [plain(type)];
    case ConversionKind.Boxing:
    case ConversionKind.Unboxing:
      return [plain(type)];
    case ConversionKind.Numeric:
    case ConversionKind.Enum:
    case ConversionKind.Nullable: {
      const source = from.withoutNullable;
      const target = type.withoutNullable;
      if (source !== target && (source.known === Known.Decimal || target.known === Known.Decimal))
        return decimalSteps(binder, from, type, isImplicit);
      const checks = isChecked && canBeChecked(source.code, target.code, written);
      const isWrappedAfter = kind === ConversionKind.Nullable && isImplicit && from === source && source !== target;
      return isWrappedAfter ? [plain(target, checks), plain(type, checks)] : [plain(type, checks)];
    }
    default:
      return null;
  }
}

/** Even a widening is `ConvertChecked` inside `checked`, if it ends in an integer. */
function canBeChecked(from: Known, to: Known, written: Written): boolean {
  return (
    (written === Written.AsCast || from !== to) && from >= Known.Char && from <= Known.Double && to >= Known.Char && to <= Known.UInt64
  );
}

function withNullabilityOf(binder: Binder, model: Type, type: Type): Type {
  return model.known === Known.Nullable ? binder.system.generic(Known.Nullable, type) : type;
}

function decimalSteps(binder: Binder, from: Type, type: Type, isImplicit: boolean): ConvertStep[] | null {
  const { system } = binder;
  const source = system.type(from.withoutNullable.code);
  const target = system.type(type.withoutNullable.code);
  const decimal = system.def(Known.Decimal);
  const method = [...decimal.methodsNamed('op_Implicit'), ...decimal.methodsNamed('op_Explicit')].find(
    ({ parameterTypes, returnType }) => parameterTypes[0] === source && returnType === target,
  );
  if (method === undefined) return null;
  const number = withNullabilityOf(binder, from, source);
  const steps = number === from ? [] : [plain(number)];
  return [...steps, ...callSteps(binder, number, method, type, isImplicit)];
}

/** The call of a conversion operator, lifted if its operand is nullable and its parameter is not. */
function callSteps(binder: Binder, from: Type, method: Method, type: Type, isImplicit: boolean): ConvertStep[] {
  const parameter = method.parameterTypes[0].withoutRef;
  const { returnType } = method;
  const isLifted = from !== parameter && from.withoutNullable === parameter;
  const canLift = isLifted && returnType.isValueType && returnType.known !== Known.Nullable;
  const result = canLift ? withNullabilityOf(binder, type, returnType) : returnType;
  const steps: ConvertStep[] = [{ type: result, method, isChecked: method.name.startsWith('op_Checked') }];
  if (from !== parameter && from.withoutNullable !== (isImplicit ? parameter.withoutNullable : parameter)) steps.unshift(plain(parameter));
  return result === type ? steps : [...steps, plain(type)];
}

function userDefinedSteps(binder: Binder, operand: Operand, type: Type, conversion: Conversion, isChecked: boolean): ConvertStep[] | null {
  const { method, steps, isImplicit } = conversion;
  if (method === null || steps === null) return null;
  const before = stepsOf(binder, operand, steps.from, steps.before, Written.Implicitly, isChecked);
  const after = stepsOf(binder, new Operand(steps.to), type, steps.after, Written.Implicitly, isChecked);
  return before && after && [...before, ...callSteps(binder, steps.from, method, steps.to, isImplicit), ...after];
}

/** The most nodes that one conversion becomes: the call of a user-defined operator, with two on each side. */
export const LONGEST_CONVERSION = 5;

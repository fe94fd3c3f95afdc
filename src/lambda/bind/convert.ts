import { AMBIGUOUS_CONVERSION, type Conversion, ConversionKind } from '../../csharp/conversion.ts';
import { isNumericCode } from '../../csharp/numeric.ts';
import { Form, Operand } from '../../csharp/operand.ts';
import { Operator } from '../../csharp/operators.ts';
import { FoldError, type Folded } from '../../csharp/results.ts';
import { isVector } from '../../csharp/type-facts.ts';
import { isFloatCode, Known } from '../../symbols/known.ts';
import type { Type } from '../../symbols/type.ts';
import { convertSteps, Written } from '../../trees/conversions.ts';
import { callNode, constantNode, type Tree, unaryNode } from '../../trees/tree.ts';
import { fail, notInTree, type Place } from '../errors.ts';
import { type Bound, boundConstant, boundTree, describe, typeless, typeName } from './bound.ts';
import { Overflow, type Scope } from './scope.ts';

/** The tree of an expression that is used as it is. */
export function treeOf(value: Bound): Tree {
  if (value.tree !== null) return value.tree;
  const codes: Partial<Record<Form, number>> = { [Form.Default]: 8716, [Form.TargetTypedNew]: 8754, [Form.Choice]: 173 };
  return fail(value, codes[value.form] ?? 8917, `The type of this ${describe(value)} cannot be known`);
}

export function nullLiteral(at: Place): Bound {
  const bound = typeless(at, Form.Null, (type) => constantNode(type, null));
  bound.constant = null;
  return bound;
}

export function defaultOf(scope: Scope, at: Place, type: Type): Bound {
  const folded = scope.binder.foldConversion(new Operand(null, Form.Default), type);
  return folded ? boundConstant(at, type, folded.value) : boundTree(at, constantNode(type, null));
}

/** The value of a constant operation, unless the compiler refuses it. */
export function foldedValue(scope: Scope, at: Place, { value, error }: Folded, isDecimal: boolean, isConversion: boolean): Folded['value'] {
  if (error === FoldError.DivideByZero) fail(at, 20, 'This divides by a constant zero');
  if (error !== null && isDecimal) fail(at, isConversion ? 31 : 463, 'The constant is out of range');
  if (error !== null && scope.overflow !== Overflow.Unchecked)
    fail(at, isConversion ? 221 : 220, "The constant overflows; 'unchecked' would allow that");
  return value;
}

/** An implicit conversion. */
export function coerce(scope: Scope, value: Bound, type: Type): Tree {
  return value.type === type && value.tree !== null ? value.tree : treeOf(convert(scope, value, type, Written.Implicitly));
}

export function convert(scope: Scope, value: Bound, type: Type, written: Written): Bound {
  const { binder, isChecked } = scope;
  const isCast = written === Written.AsCast;
  if (value.type === type && !isCast && value.form === Form.Value) return value;
  const conversion = isCast ? binder.explicitConversion(value, type, isChecked) : binder.implicitConversion(value, type);
  if (!conversion.exists) failConversion(scope, value, type, conversion, written);
  const { kind } = conversion;
  if (kind === ConversionKind.Union) notInTree(value, 9369, 'a union conversion');
  if (kind === ConversionKind.Default) return defaultOf(scope, value, type);
  const folded = kind === ConversionKind.UserDefined ? null : binder.foldConversion(value, type);
  if (folded !== null) {
    const isDecimal = type.known === Known.Decimal || value.type?.known === Known.Decimal;
    return boundConstant(value, type, foldedValue(scope, value, folded, isDecimal, true));
  }
  const plain = type.withoutNullable;
  // A constant is cast before it is wrapped, and so is a zero that stands for an enum.
  if (value.type !== plain && value.constant != null && (isCast || kind === ConversionKind.Enum) && binder.foldConversion(value, plain))
    return convert(scope, convert(scope, value, plain, written), type, written);
  if (kind === ConversionKind.Span) return boundTree(value, toSpan(scope, value, type));
  if (kind === ConversionKind.InterpolatedHandler) notInTree(value, 8952, 'an interpolated string handler');
  const isTuple = kind === ConversionKind.Tuple || (kind === ConversionKind.Nullable && conversion.parts[0]?.kind === ConversionKind.Tuple);
  if (isTuple && value.form !== Form.Tuple) notInTree(value, 8144, 'a tuple conversion');
  if (kind === ConversionKind.InlineArray) notInTree(value, 9170, 'an inline array conversion');
  if (kind === ConversionKind.FunctionType) return boundTree(value, asNaturalFunction(scope, value, type));
  if (value.complete !== null && value.form !== Form.Null && (value.type === null || isTuple || kind === ConversionKind.Interpolated)) {
    if (conversion.steps) return convert(scope, boundTree(value, value.complete(conversion.steps.from)), type, written);
    const tree = value.complete(type);
    return boundTree(value, isCast && value.form === Form.Lambda ? unaryNode('Convert', type, tree) : tree);
  }
  const converted = boundTree(value, withSteps(scope, value, type, conversion, written));
  if (plain !== type) converted.wrapped = value.constant;
  return converted;
}

function withSteps(scope: Scope, value: Bound, type: Type, conversion: Conversion, written: Written): Tree {
  const { binder } = scope;
  const steps = convertSteps(binder, value, type, written, scope.isChecked) ?? notInTree(value, 1944, 'a pointer');
  const first = conversion.steps?.from;
  let tree: Tree;
  if (first && binder.foldConversion(value, first)) tree = treeOf(convert(scope, value, first, Written.AsCast));
  else tree = value.tree ?? constantNode(first ?? (steps.length > 0 ? scope.type(Known.Object) : type), null);

  for (const step of steps) tree = unaryNode(step.isChecked ? 'ConvertChecked' : 'Convert', step.type, tree, step.method);
  return tree;
}

function asNaturalFunction(scope: Scope, value: Bound, type: Type): Tree {
  const natural = scope.binder.naturalType(value) ?? fail(value, 8917, 'The delegate type cannot be inferred');
  const isTree = type.known === Known.Expression || type.known === Known.LambdaExpression;
  return coerce(scope, value, isTree ? scope.env.system.generic(Known.ExpressionOfT, natural) : natural);
}

/** The language's span conversions are calls by the time that the tree is built. */
function toSpan(scope: Scope, value: Bound, type: Type): Tree {
  const own = treeOf(value);
  const from = isVector(own.type) ? type.args[0].arrayOf() : own.type;
  const tree = from === own.type ? own : unaryNode('Convert', from, own);
  const owner = from.known === Known.String ? scope.type(Known.MemoryExtensions) : isVector(from) ? type : from;
  const name = from.known === Known.String ? 'AsSpan' : 'op_Implicit';
  const method = owner.def
    ?.methodsNamed(name)
    .map((definition) => owner.member(definition))
    .find(({ parameterTypes: [first, second], returnType }) => !second && returnType === type && first === from);
  return callNode(null, method ?? notInTree(value, 8640, `the ref struct '${typeName(type)}'`), [tree]);
}

function failConversion(scope: Scope, value: Bound, type: Type, conversion: Conversion, written: Written): never {
  const from = value.type;
  const target = `'${typeName(type)}'`;
  if (conversion === AMBIGUOUS_CONVERSION) fail(value, 457, `Several operators convert ${describe(value)} to ${target}`);
  if (value.form === Form.Null) fail(value, 37, `Cannot convert null to the value type ${target}`);
  if (from === null) value.complete?.(type);
  if (written === Written.AsCast) fail(value, 30, `Cannot convert ${describe(value)} to ${target}`);
  // For an arm of `?:`, the compiler does not look for a cast to suggest.
  if (from === null || written === Written.AsArm || !scope.binder.explicitConversion(value, type).exists)
    fail(value, 29, `Cannot convert ${describe(value)} to ${target}`);
  if (value.isLiteral && from.known === Known.Double && (type.known === Known.Single || type.known === Known.Decimal))
    fail(value, 664, `A literal of type ${target} needs its suffix`);
  const mightFit = from.known === Known.Int32 ? type.known !== Known.Char : from.known === Known.Int64 && type.known === Known.UInt64;
  if (value.constant !== undefined && mightFit && isNumericCode(type.known) && !isFloatCode(type.known))
    fail(value, 31, `The constant ${value.constant} does not fit in ${target}`);
  return fail(value, 266, `Converting ${describe(value)} to ${target} needs a cast`);
}

/** By an implicit conversion, or else by `operator true`. */
export function asCondition(scope: Scope, value: Bound): Bound {
  const bool = scope.type(Known.Boolean);
  const method = scope.binder.implicitConversion(value, bool).exists ? null : scope.binder.unaryOperator(Operator.True, value)?.method;
  if (value.form === Form.Choice && !scope.binder.implicitConversion(value, bool).exists) treeOf(value);
  if (!method) return convert(scope, value, bool, Written.Implicitly);
  return boundTree(value, callNode(null, method, [coerce(scope, value, method.parameterTypes[0].withoutRef)]));
}

const INDEX_CODES = [Known.Int32, Known.UInt32, Known.Int64, Known.UInt64];

/** An array's index or size. */
export function asIndex(scope: Scope, value: Bound): Bound {
  const code = INDEX_CODES.find((known) => scope.binder.implicitConversion(value, scope.type(known)).exists);
  return convert(scope, value, scope.type(code ?? Known.Int32), Written.Implicitly);
}

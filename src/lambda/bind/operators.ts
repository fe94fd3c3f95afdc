import { ConversionKind } from '../../csharp/conversion.ts';
import { LanguageVersion } from '../../csharp/language.ts';
import { Form } from '../../csharp/operand.ts';
import { isEquality, OPERATORS, Operator } from '../../csharp/operators.ts';
import { type BoundOperator, OperatorKind } from '../../csharp/results.ts';
import { Kind, type Syntax } from '../../csharp/syntax.ts';
import { admitsNull } from '../../csharp/type-facts.ts';
import { Known } from '../../symbols/known.ts';
import { Type } from '../../symbols/type.ts';
import { Written } from '../../trees/conversions.ts';
import { isNullTest, type OperatorShape, operatorShape } from '../../trees/operators.ts';
import {
  type BinaryKind,
  constantNode,
  type LambdaNode,
  type ParameterNode,
  type Tree,
  type UnaryKind,
  unaryNode,
} from '../../trees/tree.ts';
import { fail, notInTree, type Place } from '../errors.ts';
import type { LiteralValue } from '../syntax/literals.ts';
import { Bound, boundConstant, boundTree, describe, typeless, typeName } from './bound.ts';
import { asCondition, coerce, convert, defaultOf, foldedValue, treeOf } from './convert.ts';
import { bind, bindMeaning, refuseAssignment, refused } from './expressions.ts';
import type { Scope } from './scope.ts';
import { bindType } from './types.ts';

const PREFIX_OPERATORS = new Map(OPERATORS.filter(({ arity }) => arity === 1).map(({ token, operator }) => [token, operator]));

export function bindPrefix(scope: Scope, node: Syntax): Bound {
  const { text } = node;
  if (text === '++' || text === '--') return refuseAssignment(scope, node);
  if (text === '^') notInTree(node, 8791, 'an index from the end');
  const operator = PREFIX_OPERATORS.get(text) ?? fail(node, text === '*' ? 193 : 214, 'There are no pointers here');
  const least = operator === Operator.Negate ? leastInteger(scope, node) : null;
  if (least) return least;
  const operand = bind(scope, node.kids[0]);
  const bound = scope.binder.unaryOperator(operator, operand, scope.isChecked);
  if (bound !== null) return operation(scope, node, operator, bound, [operand]);
  if (operand.form === Form.Choice) treeOf(operand);
  return fail(
    node,
    operand.form === Form.Null || operand.form === Form.Default ? 8310 : 23,
    `'${text}' cannot be applied to ${describe(operand)}`,
  );
}

/** `-2147483648` is an `int`, though its digits alone are not. */
function leastInteger(scope: Scope, node: Syntax): Bound | null {
  const [{ kind, text, symbol }] = node.kids;
  if (kind !== Kind.Literal || /u/i.test(text)) return null;
  const { known, value } = symbol as LiteralValue;
  if (known === Known.UInt32 && value === 2 ** 31) return boundConstant(node, scope.type(Known.Int32), -value);
  return value === 1n << 63n ? boundConstant(node, scope.type(Known.Int64), -value) : null;
}

export function bindBinary(scope: Scope, node: Syntax): Bound {
  const operator = node.operator ?? Operator.Add;
  const left = bind(scope, node.kids[0]);
  const right = bind(scope, node.kids[1]);
  if (operator === Operator.Coalesce) return coalesce(scope, node, left, right);
  if (left.form === Form.Choice || right.form === Form.Choice) treeOf(left.form === Form.Choice ? left : right);
  const isNew = left.form === Form.TargetTypedNew || right.form === Form.TargetTypedNew;
  const bound =
    (isNew ? null : scope.binder.binaryOperator(operator, left, right, scope.isChecked)) ?? failOperator(node, operator, left, right);
  if (bound.kind === OperatorKind.Tuple) notInTree(node, 8382, "'==' or '!=' on tuples");
  const isLogical = operator === Operator.AndAlso || operator === Operator.OrElse;
  if (isLogical && bound.method && !scope.binder.unaryOperator(Operator.True, new Bound(node, bound.type, Form.Value)))
    fail(node, 218, `'${typeName(bound.type)}' needs the operators true and false`);
  return operation(scope, node, operator, bound, [left, right]);
}

function failOperator(at: Place, operator: Operator, left: Bound, right: Bound): never {
  const count = (form: Form): number => Number(left.form === form) + Number(right.form === form);
  const message = `'${OPERATORS[operator].token}' cannot be applied to ${describe(left)} and ${describe(right)}`;
  if (count(Form.TargetTypedNew) > 0 || (count(Form.Default) > 0 && !isEquality(operator))) fail(at, 8310, message);
  if (count(Form.Default) === 2) fail(at, 8315, message);
  const codes = [left, right].map(({ type }) => type?.withoutNullable.known);
  const isSigned = (known?: Known): boolean =>
    known === Known.SByte || known === Known.Int16 || known === Known.Int32 || known === Known.Int64;
  const meetsInReals = operator <= Operator.Remainder || (operator >= Operator.Equal && operator <= Operator.GreaterOrEqual);
  return fail(at, meetsInReals && codes.includes(Known.UInt64) && codes.some(isSigned) ? 34 : 19, message);
}

function operation(scope: Scope, at: Place, operator: Operator, bound: BoundOperator, given: readonly Bound[]): Bound {
  const { binder } = scope;
  const { operandTypes, type } = bound;
  if (operator === Operator.UnsignedShiftRight) return refused(scope, at, 7053, "'>>>'", type);
  const operands = given.map((operand, i) => (operand.form === Form.Default ? defaultOf(scope, operand, operandTypes[i]) : operand));
  const folded = operands.every(({ constant }) => constant !== undefined) ? binder.foldOperator(operator, bound, operands) : null;
  if (folded !== null) return boundConstant(at, type, foldedValue(scope, at, folded, type.known === Known.Decimal, false));
  const testedType = isNullTest(operator, bound, operands) ? (operands[0].type ?? operands[1].type) : null;
  if (bound.isLifted && isEquality(operator) && testedType === null) {
    // The compiler decides between two wrapped constants if either is null.
    const [a, b] = operands.map((operand, i) => (operand.type === operandTypes[i] ? operand.wrapped : operand.constant));
    if (a !== undefined && b !== undefined && (a === null || b === null))
      return boundConstant(at, type, (a === b) === (operator === Operator.Equal));
  }
  const shape = operatorShape(binder, operator, bound, operands, scope.isChecked);
  if (shape === null) return boundTree(at, coerce(scope, operands[0], type));
  const { kind, method, promotedType } = shape;

  const [left, right] = operands.map((operand, i) =>
    promotedType ? promoted(scope, operand, operandTypes[i], promotedType, shape) : coerce(scope, operand, testedType ?? operandTypes[i]),
  );
  const own = !shape.convertsResult ? type : (promotedType ?? scope.type(Known.Delegate));
  const tree: Tree = right ? { kind: kind as BinaryKind, type: own, left, right, method } : unaryNode(kind as UnaryKind, own, left, method);
  return boundTree(at, shape.convertsResult ? unaryNode(shape.isChecked ? 'ConvertChecked' : 'Convert', type, tree) : tree);
}

/** An operand of an enum's operator, as the number that the tree computes with. */
function promoted(scope: Scope, operand: Bound, operandType: Type, type: Type, { isChecked }: OperatorShape): Tree {
  const converted = convert(scope, operand, operandType, Written.Implicitly);
  let tree = treeOf(converted);
  if (tree.kind === 'Constant' && tree.value !== null) return constantNode(type, tree.value);
  // The compiler skips the wrapping of an enum in a nullable.
  if (tree.kind === 'Convert' && tree.method === null && operand.type !== operandType && tree.operand.type.isEnum) tree = tree.operand;
  return operandType === type ? tree : unaryNode(isChecked ? 'ConvertChecked' : 'Convert', type, tree);
}

function coalesce(scope: Scope, at: Place, left: Bound, right: Bound): Bound {
  const { binder } = scope;
  if (left.form === Form.Choice) treeOf(left);
  const type = (left.type || left.form === Form.Null ? binder.coalesceType(left, right) : null) ?? failCoalesce(at, left, right);
  if (left.form === Form.Null) notInTree(left, 845, "'??' with null on its left");
  const value = treeOf(left);
  const from = value.type.withoutNullable;
  let conversion: LambdaNode | null = null;
  if (type !== value.type && binder.implicitTypeConversion(from, type).kind === ConversionKind.UserDefined) {
    const parameter: ParameterNode = { kind: 'Parameter', type: from, name: 'p', isByRef: false };
    const func = scope.env.system.findType('System', 'Func`2')?.instantiate([from, type]) as Type;
    conversion = { kind: 'Lambda', type: func, parameters: [parameter], body: coerce(scope, boundTree(at, parameter), type) };
  }
  return boundTree(at, { kind: 'Coalesce', type, left: value, right: coerce(scope, right, type), conversion });
}

function failCoalesce(at: Place, left: Bound, right: Bound): never {
  return fail(at, left.form === Form.Default ? 8310 : 19, `'??' cannot be applied to ${describe(left)} and ${describe(right)}`);
}

export function bindConditional(scope: Scope, node: Syntax): Bound {
  const test = asCondition(scope, bind(scope, node.kids[0]));
  const decided = treeOf(test);
  const arms = [bind(scope, node.kids[1]), bind(scope, node.kids[2])];
  const withType = (type: Type): Bound => {
    const [a, b] = arms.map((arm) => convert(scope, arm, type, Written.AsArm));
    if (decided.kind !== 'Constant')
      return boundTree(node, { kind: 'Conditional', type, test: decided, ifTrue: treeOf(a), ifFalse: treeOf(b) });
    const chosen = decided.value ? a : b;
    const isConstant = test.constant !== undefined && a.constant !== undefined && b.constant !== undefined;
    return isConstant ? boundConstant(node, type, chosen.constant ?? null) : boundTree(node, treeOf(chosen));
  };
  const natural = scope.binder.conditionalType(arms[0], arms[1]);
  if (natural !== null && natural.known !== Known.Void) return withType(natural);
  if (natural !== null || scope.binder.version < LanguageVersion.CSharp9)
    fail(
      node,
      natural ? 173 : 8957,
      `The conditional has no type, since neither of ${describe(arms[0])} and ${describe(arms[1])} converts to the other`,
    );
  const choice = typeless(node, Form.Choice, (type) => treeOf(withType(type)));
  choice.parts = arms;
  return choice;
}

export function bindTypeTest(scope: Scope, node: Syntax): Bound {
  const [operandNode, typeNode] = node.kids;
  const value = bind(scope, operandNode);
  const isAs = node.kind === Kind.As;
  if (!isAs && typeNode.kind === Kind.Member && !(bindMeaning(scope, typeNode) instanceof Type))
    notInTree(node, 8122, "a pattern; 'is' may only name a type");
  const type = bindType(scope, typeNode);
  if (value.form === Form.Lambda || value.form === Form.MethodGroup) fail(node, 837, `A ${describe(value)} cannot be tested`);
  if (typeNode.text === '?' && type.isReferenceType) fail(typeNode, isAs ? 8651 : 8650, 'A nullable reference type cannot be tested for');
  const operand = value.form === Form.Null ? constantNode(scope.type(Known.Object), null) : treeOf(value);
  if (!isAs) return boundTree(node, { kind: 'TypeIs', type: scope.type(Known.Boolean), operand, typeOperand: type });
  if (!admitsNull(type)) fail(node, 77, `'as' needs a reference or nullable type, and '${typeName(type)}' is neither`);
  const { kind, parts } = scope.binder.explicitTypeConversion(operand.type, type);
  const isUnrelated = kind === ConversionKind.None || kind === ConversionKind.UserDefined;
  if (isUnrelated && !parts.length) fail(node, 39, `${describe(value)} can never be a '${typeName(type)}'`);
  return boundTree(node, unaryNode('TypeAs', type, operand));
}

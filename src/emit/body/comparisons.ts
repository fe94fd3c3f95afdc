import { LanguageVersion } from '../../csharp/language.ts';
import { Form } from '../../csharp/operand.ts';
import { isEquality, OPERATORS, Operator } from '../../csharp/operators.ts';
import { OperatorKind } from '../../csharp/results.ts';
import { binary, invoke, Kind, keyword, literal, name, prefix, type Syntax, syntax } from '../../csharp/syntax.ts';
import { unionOf } from '../../csharp/unions.ts';
import { isBoolean, isInteger, isLengthPattern, isNull } from '../../ir/match.ts';
import { Flag, type Node, type NodeOf, Op } from '../../ir/node.ts';
import { CompareFlag } from '../../ir/op-flags.ts';
import { Binary, ConditionalAccess, Unary } from '../../ir/parts.ts';
import { wasField } from '../../ir/temporaries.ts';
import { fitsUntyped, integerCode, isUntyped, isWideUnsigned, prefersUnsigned, StackKind, stackKind } from '../../ir/typing.ts';
import { Known } from '../../symbols/known.ts';
import { type Type, TypeKind } from '../../symbols/type.ts';
import { operand, shortestOperands } from './arithmetic.ts';
import { castTo, statically, unboxed } from './casts.ts';
import { testedValue } from './conversions.ts';
import type { BodyEmitter } from './emitter.ts';
import { type Emitters, Expr } from './expr.ts';
import { integerOf, nullLiteral } from './literals.ts';
import { unsafeCall } from './unsafe-calls.ts';

export const comparisonEmitters: Emitters = {
  expressions: {
    [Op.Compare]: (em, node) => new Expr(comparison(em, node), node.type),
    [Op.Not]: (em, node) => new Expr(negation(em, node.kids[Unary.Operand]), em.known(Known.Boolean)),
  },
};

function negation(em: BodyEmitter, value: Node): Syntax {
  const written = operand(em, value, em.known(Known.Boolean)).syntax;
  if (written.kind !== Kind.Is || em.version < LanguageVersion.CSharp9 || em.isInTree) return prefix('!', written);
  const [subject, pattern] = written.kids;
  // `not var x` is an error, as it never matches.
  if (pattern.kind === Kind.Declaration && pattern.kids[0].kind === Kind.Keyword && pattern.kids[0].text === 'var')
    return prefix('!', written);
  return syntax(Kind.Is, [
    subject,
    pattern.kind === Kind.PrefixPattern && pattern.text === 'not' ? pattern.kids[0] : syntax(Kind.PrefixPattern, [pattern], 'not'),
  ]);
}

function comparison(em: BodyEmitter, node: NodeOf<Op.Compare>): Syntax {
  const operator = node.operand;
  const left = node.kids[Binary.Left];
  const right = node.kids[Binary.Right];
  const kind = Math.max(kindOf(left), kindOf(right));
  if (kind === StackKind.Object && !left.type.isValueType && !right.type.isValueType) return referenceComparison(em, node);
  if (left.type.isByRef && (right.type.isByRef || integerOf(right) === 0n)) return addressComparison(em, operator, left, right);
  if (isEquality(operator) && isBoolean(left) && isBoolean(right) && !(left.op === Op.Const && right.op === Op.Const)) {
    if (node.has(Flag.Implied)) return operator === Operator.Equal ? negation(em, left) : em.condition(left);
    if (left.type.known === Known.Boolean || right.type.known === Known.Boolean)
      return binary(operator, em.operand(left, node.type), em.operand(right, node.type));
  }
  // As a value, `x != 0` is one `cgt.un`.
  const wasPattern =
    node.has(CompareFlag.NegatedEquality) &&
    operator === Operator.NotEqual &&
    isInteger(right, 0) &&
    kind <= StackKind.Int64 &&
    left.op !== Op.Length;
  if (wasPattern && em.version >= LanguageVersion.CSharp9 && !em.isInTree && !em.context.compiler.isDebugBuild) {
    const value = em.expression(left);
    return syntax(Kind.Is, [value.syntax, syntax(Kind.PrefixPattern, [em.value(right, value.type ?? left.type)], 'not')]);
  }
  const shared = sharedType(node, left, right) ?? sharedType(node, right, left);
  if (isInteger(right, 0) && isZeroPattern(em, node)) {
    const type = shared ?? left.type;
    const zero = em.typed(right, type).shortest.syntax;
    const prefixed = operator === Operator.NotEqual ? 'not' : OPERATORS[operator].token;
    return syntax(Kind.Is, [
      em.typed(left, type).syntax,
      operator === Operator.Equal ? zero : syntax(Kind.PrefixPattern, [zero], prefixed),
    ]);
  }
  if (shared !== null) {
    const a = side(em, left, shared);
    const b = side(em, right, shared);
    // In a test of bits, zero means that none is set, whatever else the enum calls it.
    const isBitTest = left.op === Op.Binary && left.operand === Operator.And && shared.isEnum && isInteger(right, 0) && !em.isInTree;
    return binary(operator, a, isBitTest && b.kind === Kind.Member && b.kids[1].text !== 'None' ? literal('0') : b);
  }
  const type =
    kind === StackKind.Float
      ? left.type.known === Known.Double
        ? left.type
        : right.type
      : em.known(integerCode(kind, isEquality(operator) ? prefersUnsigned(left, right) : node.has(Flag.Unsigned)));
  const [a, b] = shortestOperands(em, operator, operand(em, left, type), operand(em, right, type), type);
  // For an array, the compiler turns `Length > 0` into `Length != 0`.
  const isNotEmpty = operator === Operator.NotEqual && left.op === Op.Length && isInteger(right, 0) && !em.isInTree;
  return binary(isNotEmpty && !node.has(CompareFlag.NegatedEquality) ? Operator.Greater : operator, a.syntax, b.syntax);
}

/**
 * Whether only a pattern compares with zero in this way. An operator tests a narrow integer or enum by `brfalse` and not by `beq`, and
 * does not convert an array's length to `int`.
 */
function isZeroPattern(em: BodyEmitter, test: NodeOf<Op.Compare>): boolean {
  if (em.version < LanguageVersion.CSharp9 || em.isInTree) return false;
  const { op, type } = test.kids[Binary.Left];
  if (op === Op.Length) return isLengthPattern(test) && !em.context.compiler.computesConditions;
  const isNarrow = type.code >= Known.Char && type.code < Known.Int32 && !em.context.compiler.computesConditions;
  return (type.isEnum || isNarrow) && test.has(CompareFlag.ByBranch) && isEquality(test.operand);
}

/** The stack kind of an operand. An array's length counts as an `int`, although the IL compares it with zero without converting it. */
function kindOf(node: Node): StackKind {
  if (node.op === Op.Length) return StackKind.Int32;
  return node.type.isByRef ? StackKind.Native : stackKind(node.type);
}

/** The enum, `char` or pointer type that both sides can be compared as. */
function sharedType(comparing: NodeOf<Op.Compare>, { type }: Node, other: Node): Type | null {
  if (type.isPointer)
    return isEquality(comparing.operand) || comparing.has(Flag.Unsigned)
      ? other.type.isPointer || other.type.isByRef || isUntyped(other)
        ? type
        : null
      : null;
  const isUnknownEnum = type.def?.isMissing === true && type.isValueType;
  if (isUnknownEnum) return other.type === type || isUntyped(other) ? type : null;
  if (!type.isEnum && type.known !== Known.Char) return null;
  if (other.type !== type && !(isUntyped(other) && fitsUntyped(other, type))) return null;
  return isEquality(comparing.operand) || comparing.has(Flag.Unsigned) === isWideUnsigned(type.code) ? type : null;
}

function side(em: BodyEmitter, node: Node, type: Type): Syntax {
  if (!type.isPointer) return em.operand(node, type);
  return integerOf(node) === 0n ? keyword('null') : em.typed(node, node.type.isPointer ? node.type : type).syntax;
}

function addressComparison(em: BodyEmitter, operator: Operator, left: Node, right: Node): Syntax {
  const isNegated = operator === Operator.NotEqual || operator === Operator.LessOrEqual || operator === Operator.GreaterOrEqual;
  const isBelow = operator === Operator.Less || operator === Operator.GreaterOrEqual;
  const method = !right.type.isByRef
    ? 'IsNullRef'
    : isEquality(operator)
      ? 'AreSame'
      : isBelow
        ? 'IsAddressLessThan'
        : 'IsAddressGreaterThan';
  const test = unsafeCall(
    em,
    method,
    [],
    (right.type.isByRef ? [left, right] : [left]).map((node) => em.value(node, left.type)),
  );
  return isNegated ? prefix('!', test) : test;
}

function referenceComparison(em: BodyEmitter, node: NodeOf<Op.Compare>): Syntax {
  const operator = node.operand;
  const left = node.kids[Binary.Left];
  const right = node.kids[Binary.Right];
  const equality = operator === Operator.Equal ? operator : Operator.NotEqual;
  if (isNull(right) || isInteger(right, 0)) return left.op === Op.As ? typeTest(em, left, equality) : nullTest(em, node, equality);
  if (!isEquality(operator)) em.mismatch('the IL compares the addresses of objects');
  const object = em.known(Known.Object);
  const [a, b] = [left, right].map((node) =>
    node.op === Op.Box && (node.operand.isReferenceType || isNull(left)) ? unboxed(em, node) : statically(em, em.expression(node)),
  );
  const isPlain = comparesReferences(em, equality, a, b);
  const areBoxed = left.op === Op.Box && right.op === Op.Box && a.inner !== null && b.inner !== null;
  const call = areBoxed ? referenceEquals(em, a.shortest, b.shortest) : isPlain ? null : referenceEquals(em, a, b);
  if (call) return equality === Operator.Equal ? call : prefix('!', call);
  if (isPlain) return binary(equality, a.syntax, b.syntax);
  const wide = castTo(em, a, object);
  return binary(equality, wide.syntax, comparesReferences(em, equality, wide, b) ? b.syntax : castTo(em, b, object).syntax);
}

/** The compiler turns this call into the comparison, which would need a cast. Null where the name may mean something else. */
function referenceEquals(em: BodyEmitter, left: Expr, right: Expr): Syntax | null {
  const [method] = em.system.def(Known.Object).methodsNamed('ReferenceEquals');
  if (!method || em.isInTree || em.isVariableName(method.name) || !em.context.settings.raises('operators')) return null;
  const isCertain = em.currentType?.type.isPartlyUnknown === false && [left, right].every(({ type }) => type?.isPartlyUnknown === false);
  return isCertain && em.binder.bindsTo(em, null, method, [left, right], false, false)
    ? invoke(name(method.name, method), [left.syntax, right.syntax])
    : null;
}

function comparesReferences(em: BodyEmitter, operator: Operator, left: Expr, right: Expr): boolean {
  // A class that no reference supplies may have an `==` of its own.
  if (left.type?.isPartlyUnknown || right.type?.isPartlyUnknown) return false;
  const kind = em.binder.binaryOperator(operator, left, right)?.kind;
  const isWithNull = left.form === Form.Null || right.form === Form.Null;
  return kind === OperatorKind.ReferenceEquality || (isWithNull && (kind === OperatorKind.String || kind === OperatorKind.Delegate));
}

function typeTest(em: BodyEmitter, { kids, operand: typeOperand }: NodeOf<Op.As>, operator: Operator): Syntax {
  const value = testedValue(em, kids[Unary.Operand], typeOperand).syntax;
  if (operator === Operator.NotEqual || em.version < LanguageVersion.CSharp9 || em.isInTree || typeOperand.known === Known.Nullable) {
    const test = syntax(Kind.Is, [value, em.scope.testedType(typeOperand)]);
    return operator === Operator.NotEqual ? test : prefix('!', test);
  }
  return syntax(Kind.Is, [value, syntax(Kind.PrefixPattern, [em.scope.typeAsPattern(typeOperand)], 'not')]);
}

/** Whether a branch tests a string or delegate that `?.` reads from a variable. For `==` the compiler would have branched at each step instead. */
function testsWholeAccess({ body, context }: BodyEmitter, test: NodeOf<Op.Compare>): boolean {
  const access = test.kids[Binary.Left];
  if (
    access.op !== Op.ConditionalAccess ||
    !test.has(Flag.Implied) ||
    test.has(CompareFlag.Stepwise) ||
    context.compiler.computesConditions
  )
    return false;
  if (access.type.known !== Known.String && !access.type.isDelegate) return false;
  const receiver = access.kids[ConditionalAccess.Receiver];
  return receiver.op === Op.Local && receiver.type.isReferenceType && !wasField(receiver.operand, body);
}

function nullTest(em: BodyEmitter, test: NodeOf<Op.Compare>, operator: Operator): Syntax {
  const node = test.kids[Binary.Left];
  const hasPatterns = !em.isInTree && em.version >= (operator === Operator.Equal ? LanguageVersion.CSharp7 : LanguageVersion.CSharp9);
  const wasPattern =
    hasPatterns && ((operator === Operator.NotEqual && test.has(CompareFlag.NegatedEquality)) || testsWholeAccess(em, test));
  const isOfValue = node.op === Op.Box && node.operand.isValueType;
  const value = isOfValue ? em.expression(node) : unboxed(em, node);
  const { type } = value;
  const none = nullLiteral();
  const isPlain =
    type !== null && (type.known === Known.Object || type.known === Known.String || type.kind === TypeKind.Array || type.isInterface);
  const hasOperator = isPlain || (type?.parameter && !type.isReferenceType) || comparesReferences(em, operator, value, none);
  if (hasOperator && !wasPattern) return binary(operator, value.syntax, none.syntax);
  const wasOperator =
    operator === Operator.NotEqual && !test.has(Flag.Implied | CompareFlag.NegatedEquality) && !em.context.compiler.isDebugBuild;
  // A union also matches `null` where it holds null.
  if (type === null || !hasPatterns || wasOperator || unionOf(type) !== null)
    return binary(operator, castTo(em, value, em.known(Known.Object)).syntax, none.syntax);
  return syntax(Kind.Is, [value.syntax, operator === Operator.Equal ? none.syntax : syntax(Kind.PrefixPattern, [none.syntax], 'not')]);
}

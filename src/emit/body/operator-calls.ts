// Calls of user-defined operators and conversions, which C# can only write as operators.

import { ConversionKind } from '../../csharp/conversion.ts';
import { LanguageVersion } from '../../csharp/language.ts';
import { OPERATORS, Operator, operatorByMethodName } from '../../csharp/operators.ts';
import { assign, binary, Kind, keyword, literal, NONE, prefix, type Syntax, syntax } from '../../csharp/syntax.ts';
import { Flag, type Node, type NodeOf, Op } from '../../ir/node.ts';
import { AddressOf, Binary, Instance } from '../../ir/parts.ts';
import { Known } from '../../symbols/known.ts';
import type { Method } from '../../symbols/members.ts';
import type { Type } from '../../symbols/type.ts';
import { castTo, exactly, statically } from './casts.ts';
import { binaryOf } from './constant-operations.ts';
import type { BodyEmitter } from './emitter.ts';
import { Expr } from './expr.ts';
import { freshName } from './operators/fresh-names.ts';
import { asWritten } from './operators/lifted.ts';
import { annotationThrough, receiverOf } from './places.ts';
import { reference } from './references.ts';

export function operatorCall(em: BodyEmitter, node: NodeOf<Op.Call>, wanted: Type | null): Expr {
  const method = node.operand;
  const named = operatorByMethodName(method.name);
  if (named === null) throw new Error(`${method} is not an operator`);
  const { operator, isChecked, isInstance } = named;
  const hasTwin =
    em.isChecked &&
    (method.owner.known === Known.Decimal ? false : method.declaring.methodsNamed(method.name.replace('op_', 'op_Checked')).length > 0);
  if (isChecked !== em.isChecked && (isChecked || hasTwin)) return em.checking(isChecked, () => operatorCall(em, node, wanted));
  const { token } = OPERATORS[operator];
  const type = method.returnType;
  if (isInstance) {
    const target = receiverOf(em, node.kids[Instance.Receiver], method, node.constrained).syntax;
    return new Expr(
      node.kids.length > 1
        ? assign(target, operatorOperand(em, node.kids[Instance.FirstArgument], method, 0).syntax, `${token}=`)
        : node.type === type
          ? syntax(Kind.Postfix, [target], token)
          : prefix(token, target),
      node.type,
    );
  }
  const operands = node.kids.map((kid, i) => operatorOperand(em, kid, method, i));
  if (operator >= Operator.Implicit) return conversion(em, method, operands[0], operator === Operator.Implicit);
  if (operator === Operator.True)
    return new Expr(syntax(Kind.Conditional, [truthOperand(em, operands[0], method), keyword('true'), keyword('false')]), type);
  if (operator === Operator.Increment || operator === Operator.Decrement) return steppedCopy(em, operator, operands[0], type);
  if (operator >= Operator.Increment) throw new Error(`C# can only call ${method} as part of \`&&\``);
  const [a, b] = bindOperands(em, operator, method, operands);
  if (b && method.owner.known === Known.Decimal) return binaryOf(em, operator, a, b, type);
  return new Expr(b ? binary(operator, a.syntax, b.syntax) : prefix(token, a.syntax), type).annotated(annotationThrough(em, method, null));
}

/** The operand of `operator true`. A derived class may have one of its own, or a conversion to `bool`. */
export function truthOperand(em: BodyEmitter, operand: Expr, method: Method): Syntax {
  return exactly(em, operand, method.parameterTypes[0].withoutRef).syntax;
}

/** Writes `++` or `--` on a value. They need a variable, and the author's is not in the IL, so a copy is made. */
function steppedCopy(em: BodyEmitter, operator: Operator, operand: Expr, type: Type): Expr {
  if (type.known === Known.Decimal)
    return new Expr(binary(operator === Operator.Increment ? Operator.Add : Operator.Subtract, operand.syntax, literal('1')), type);
  const copy = freshName(em, 'stepped');
  if (em.version < LanguageVersion.CSharp7_1) {
    const holder = syntax(
      Kind.NewArray,
      [em.scope.type(type), syntax(Kind.Arguments, [NONE]), syntax(Kind.Initializer, [operand.syntax])],
      'new',
    );
    return new Expr(prefix(OPERATORS[operator].token, syntax(Kind.Index, [holder, literal('0')])), type);
  }
  const test = syntax(Kind.Is, [operand.syntax, syntax(Kind.Declaration, [keyword('var'), copy])]);
  return new Expr(syntax(Kind.Conditional, [test, prefix(OPERATORS[operator].token, copy), keyword('default')]), type);
}

export function userLogical(em: BodyEmitter, node: NodeOf<Op.UserLogical>): Expr {
  const method = node.operand;
  const operator = method.name === 'op_BitwiseAnd' ? Operator.AndAlso : Operator.OrElse;
  const [a, b] = bindOperands(em, operator, method, [
    em.typed(node.kids[Binary.Left], method.returnType),
    operatorOperand(em, node.kids[Binary.Right], method, 1),
  ]);
  return new Expr(binary(operator, a.syntax, b.syntax), method.returnType);
}

/** An operand as its parameter's type. An `in` parameter takes the variable itself. */
export function operatorOperand(em: BodyEmitter, node: Node, method: Method, index: number): Expr {
  const type = method.parameterTypes[index];
  if (!type.isByRef) return statically(em, em.typed(node, type));
  return node.op === Op.AddressOf && node.has(Flag.Temporary)
    ? em.typed(node.kids[AddressOf.Place], type.element)
    : reference(em, node, type.element);
}

/** The shortest spellings of the operands for which the operator binds to `method`. */
function bindOperands(em: BodyEmitter, operator: Operator, method: Method, operands: readonly Expr[]): Expr[] {
  const types = method.parameterTypes.map((type) => type.withoutRef);
  const short = operands.map((operand) => operand.shortest);
  if (short.every((operand, i) => operand.type === types[i])) return short;
  const binds = (written: readonly Expr[]): boolean => {
    // The operators of a type that no reference supplies cannot be compared.
    if (written.some(({ type }, i) => type !== types[i] && (type?.isPartlyUnknown || types[i].isPartlyUnknown))) return false;
    const [a, b] = written.map((operand) => asWritten(em, operand));
    const isLifted = a !== written[0] || b !== written[1];
    // Beside a nullable operand, `default` is `null`.
    if (isLifted && written.some(({ type }) => type === null)) return false;
    const bound = b ? em.binder.binaryOperator(operator, a, b, em.isChecked) : em.binder.unaryOperator(operator, a, em.isChecked);
    // C# compiles `s == null` on a string to a plain comparison, and not to the call that the IL has.
    return (
      bound !== null &&
      bound.isLifted === isLifted &&
      em.binder.operatorMethod(operator, bound) === method &&
      !(method.owner.known === Known.String && (a.constant === null || b?.constant === null))
    );
  };
  if (binds(short)) return short;
  const exact = operands.map((operand, i) => exactly(em, operand, types[i]));
  return (
    (operands.length === 2 &&
      [
        [short[0], exact[1]],
        [exact[0], short[1]],
      ].find(binds)) ||
    exact
  );
}

function conversion(em: BodyEmitter, method: Method, operand: Expr, isImplicit: boolean): Expr {
  const { binder } = em;
  const type = method.returnType;
  const picks = (candidate: Expr, asCast: boolean): boolean => {
    const found = asCast ? binder.explicitConversion(candidate, type, em.isChecked) : binder.implicitConversion(candidate, type);
    if (found.kind === ConversionKind.UserDefined) return found.method === method && found.steps?.isLifted === false;
    // These conversions are built in, but compile to the same call. A constant would be converted at compile time instead.
    const isBuiltIn = found.kind === ConversionKind.Span || (found.kind === ConversionKind.Numeric && candidate.constant === undefined);
    return isBuiltIn && candidate.type === method.parameterTypes[0];
  };
  const exact = (): Expr => exactly(em, operand, method.parameterTypes[0].withoutRef);
  const short = operand.shortest;
  const source = picks(short, true) && !short.type?.isPartlyUnknown ? short : exact();
  const result = castTo(em, source, type);
  if (method.owner.known === Known.IntPtr || method.owner.known === Known.UIntPtr)
    result.syntax = syntax(Kind.Cast, [em.scope.type(type), source.syntax]);
  result.annotation = null;
  result.constant = undefined;
  if (!isImplicit) return result.shortenedTo(null);
  // Without the cast fewer operators compete.
  if (source !== short && !short.type?.isPartlyUnknown && picks(short, false)) return result.shortenedTo(short);
  return result.shortenedTo(picks(source, false) ? source : null);
}

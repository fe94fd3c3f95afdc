import { Form, Operand } from '../../../csharp/operand.ts';
import { Operator } from '../../../csharp/operators.ts';
import { escapeInterpolated } from '../../../csharp/print/literals.ts';
import { OperatorKind } from '../../../csharp/results.ts';
import { binary, invoke, Kind, literal, member, NONE, name, type Syntax, syntax } from '../../../csharp/syntax.ts';
import { holeArguments } from '../../../ir/holes.ts';
import { type Node, type NodeOf, Op } from '../../../ir/node.ts';
import { isPrimitiveCode, Known } from '../../../symbols/known.ts';
import { castTo, exactly, statically } from '../casts.ts';
import type { BodyEmitter } from '../emitter.ts';
import { Expr } from '../expr.ts';

export function concatenation(em: BodyEmitter, { kids }: Node): Expr {
  const string = em.known(Known.String);
  const parts = kids.map((part) => concatenatedValue(em, part));
  // In `s += a + b`, `a + b` is evaluated first, so one of those two must be a string.
  const start = kids[0].op === Op.Current && kids.length > 2 ? 1 : 0;
  const first = parts[start];
  const second = parts.at(start + 1);
  if (first.type !== string && (second?.type !== string || hasOwnPlus(em, first, second))) {
    // `a.ToString() + b` and `"" + a + b` both make `+` a concatenation, and add no code.
    const isPlain = second !== undefined && first.type !== null && first.type.known >= Known.Boolean && first.type.known <= Known.Double;
    if (isPlain) parts[start] = new Expr(invoke(member(first.syntax, name('ToString')), []), string);
    else parts.splice(start, 0, new Expr(literal('""'), string));
  } else if (first.form === Form.Interpolated && second?.form === Form.Interpolated) parts[start + 1] = castTo(em, second, string);
  return new Expr(sum(parts.map((part) => part.syntax)), string);
}

function hasOwnPlus(em: BodyEmitter, value: Expr, text: Expr): boolean {
  if (value.type === null || isPrimitiveCode(value.type.known)) return false;
  return em.binder.binaryOperator(Operator.Add, value, text)?.kind !== OperatorKind.String;
}

function concatenatedValue(em: BodyEmitter, part: Node): Expr {
  const type = part.type === em.system.nullType ? em.known(Known.String) : part.type;
  return exactly(em, statically(em, em.typed(part, type)), type);
}

function sum(parts: readonly Syntax[]): Syntax {
  return parts.reduce((left, right) => binary(Operator.Add, left, right));
}

export function interpolated(em: BodyEmitter, node: Node): Expr {
  // Two runs of text in a row come from two strings that were added.
  const strings: Syntax[][] = [[]];
  node.kids.forEach((part, i) => {
    if (part.op !== Op.Hole && i > 0 && node.kids[i - 1].op !== Op.Hole) strings.push([]);
    strings[strings.length - 1].push(part.op === Op.Hole ? hole(em, part) : literal(escapeInterpolated(part.operand as string)));
  });
  const string = em.known(Known.String);
  const plain = new Expr(sum(strings.map((parts) => syntax(Kind.InterpolatedString, parts))), string, Form.Interpolated);
  const type = node.type.withoutRef;
  if (type === string) {
    plain.explicit = () => castTo(em, plain, string);
    return plain;
  }
  // A cast to the handler's type would cut the handler off from the call's other arguments, which its constructor may take.
  return (type.known === Known.FormattableString ? castTo(em, plain, type) : new Expr(plain.syntax, type)).shortenedTo(plain);
}

function hole(em: BodyEmitter, node: NodeOf<Op.Hole>): Syntax {
  const [value, alignment] = node.kids;
  const typed = statically(em, em.typed(value, node.type));
  const { format, handler } = node.operand;
  const shortest = typed.shortest;
  const isEnough = shortest.type === node.type || (handler === null ? shortest.form !== Form.Default : appendsAlike(em, node, shortest));
  const width = alignment.op === Op.Nop ? NONE : em.value(alignment, em.known(Known.Int32));
  return syntax(Kind.Interpolation, [(isEnough ? shortest : exactly(em, typed, node.type)).syntax, width], format ?? '');
}

/** Whether `value` reaches the overload of `AppendFormatted` that takes the hole's type. */
function appendsAlike(em: BodyEmitter, node: NodeOf<Op.Hole>, value: Expr): boolean {
  const args = holeArguments(em.system, node, value);
  return em.binder.resolveCall(em, new Operand(node.operand.handler), 'AppendFormatted', args).best?.targetTypes[0] === node.type;
}

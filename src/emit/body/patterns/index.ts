import { Form } from '../../../csharp/operand.ts';
import { Operator } from '../../../csharp/operators.ts';
import { binary, jump, Kind, keyword, NONE, type Syntax, syntax } from '../../../csharp/syntax.ts';
import { unionOf } from '../../../csharp/unions.ts';
import { expectOp } from '../../../ir/expect.ts';
import { NO_TYPE, type Node, Op } from '../../../ir/node.ts';
import { BlockFlag } from '../../../ir/op-flags.ts';
import { Switch } from '../../../ir/parts.ts';
import { isDiscard, isKind, PatternKind, pattern } from '../../../ir/patterns.ts';
import { Known } from '../../../symbols/known.ts';
import type { Type } from '../../../symbols/type.ts';
import { exactly, statically } from '../casts.ts';
import { testedValue } from '../conversions.ts';
import type { BodyEmitter } from '../emitter.ts';
import { type Emitters, Expr } from '../expr.ts';
import { patternSyntax } from './pattern-syntax.ts';

export const patternEmitters: Emitters = {
  expressions: { [Op.Is]: isPattern, [Op.SwitchExpression]: switchExpression },
  statements: {
    [Op.Switch]: (em, { kids }, out) =>
      out.push(syntax(Kind.Switch, [input(em, kids[Switch.Value]), ...kids.slice(1).map((kid) => section(em, kid))])),
    [Op.GotoCase]: (em, node, out) => {
      const [test] = node.operand.kids;
      out.push(test.op === Op.Nop ? jump('goto default') : jump('goto case', patternSyntax(em, test)));
    },
  },
};

/** The value that is matched. What a pattern means depends on the value's static type, so it gets exactly the IL's. */
function input(em: BodyEmitter, node: Node): Syntax {
  if (node.op === Op.Tuple)
    return syntax(
      Kind.Tuple,
      node.kids.map((kid) => input(em, kid)),
    );
  return exactly(em, statically(em, em.typed(node, node.type)), node.type).syntax;
}

function allOf(conditions: readonly Syntax[]): Syntax {
  return conditions.length === 0 ? NONE : conditions.reduce((left, right) => binary(Operator.AndAlso, left, right));
}

/** The pattern and guard of a Case or an Arm. */
function heading(em: BodyEmitter, { op, kids: [test, guard] }: Node): Syntax[] {
  const conditions: Syntax[] = [];
  let written = test.op === Op.Nop ? NONE : patternSyntax(em, test, conditions);
  // `case _` would name a constant.
  if (op === Op.Case && isDiscard(test)) written = syntax(Kind.Declaration, [keyword('var'), written]);
  if (guard.op !== Op.Nop) conditions.push(em.condition(guard));
  return [written, allOf(conditions)];
}

function section(em: BodyEmitter, node: Node): Syntax {
  const parts: Syntax[] = [];
  for (let i = 0; i < node.kids.length - 1; i++) parts.push(em.noteOrigin(syntax(Kind.Case, heading(em, node.kids[i])), node.kids[i]));
  const content = expectOp(node.lastKid, Op.Block);
  return syntax(Kind.Section, content.has(BlockFlag.Braced) ? [...parts, em.block(content)] : em.statements(content.kids, parts));
}

function isPattern(em: BodyEmitter, { kids: [value, given] }: Node): Expr {
  // With its type written, the pattern would test the union's value.
  const isOwnUnion = isKind(given, PatternKind.Object) && given.type === value.type.withoutNullable && unionOf(given.type) !== null;
  const test = isOwnUnion ? pattern(PatternKind.Object, given.kids) : given;
  const operand =
    isKind(test, PatternKind.Object) && test.type !== NO_TYPE && test.type !== value.type.withoutNullable
      ? testedValue(em, value, test.type).syntax
      : input(em, value);
  const copies: Syntax[] = [];
  const written = syntax(Kind.Is, [operand, patternSyntax(em, test, copies)]);
  return new Expr(allOf([written, ...copies]), em.known(Known.Boolean));
}

function switchExpression(em: BodyEmitter, node: Node): Expr {
  const { type } = node;
  const value = input(em, node.kids[Switch.Value]);
  const arms = node.kids.slice(1).map((arm) => ({ head: heading(em, arm), result: statically(em, em.typed(arm.lastKid, type)) }));
  const write = (results: Expr[], natural: Type | null): Expr => {
    const written = arms.map(({ head }, i) => em.noteOrigin(syntax(Kind.Arm, [...head, results[i].syntax]), node.kids[i + 1]));
    const expr = new Expr(syntax(Kind.SwitchExpression, [value, ...written]), natural, natural ? Form.Value : Form.Choice);
    expr.parts = results;
    expr.isSwitch = true;
    return expr.annotated(results.find((result) => result.annotation)?.annotation ?? null);
  };
  const naturalType = (results: readonly Expr[]): Type | null => {
    const values = results.filter(({ form }) => form !== Form.Throw);
    const best = values.every((result) => result.type === type) && values.length > 0 ? type : em.binder.bestCommonType(values);
    return best !== null && values.every((result) => result.type === best || em.binder.implicitConversion(result, best).exists)
      ? best
      : null;
  };
  const short = arms.map(({ result }) => result.shortest);
  const natural = naturalType(short);
  if (natural === type) return write(short, type);
  // The type of the whole expression must be that of the IL's temporary. A cast on one arm is usually enough for that.
  const first = short.findIndex(({ form }) => form !== Form.Throw);
  const exact = (isCast: (index: number) => boolean): Expr[] =>
    short.map((result, i) => (isCast(i) && result.form !== Form.Throw ? exactly(em, arms[i].result, type) : result));
  const one = exact((i) => i === first);
  const isTargetTyped =
    (natural === null || !em.binder.implicitTypeConversion(natural, type).exists) && !short.some((result) => result.type?.isPartlyUnknown);
  return write(naturalType(one) === type ? one : exact(() => true), type).shortenedTo(isTargetTyped ? write(short, natural) : null);
}

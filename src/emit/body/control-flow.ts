import { Operator } from '../../csharp/operators.ts';
import { binary, cast, jump, Kind, NONE, name, prefix, type Syntax, syntax } from '../../csharp/syntax.ts';
import { expectOp } from '../../ir/expect.ts';
import { Flag, type Node, type NodeOf, Op } from '../../ir/node.ts';
import { Assign, DoWhile, Finally, If, Return, Throw, Try, While } from '../../ir/parts.ts';
import { Known } from '../../symbols/known.ts';
import type { BodyEmitter } from './emitter.ts';
import type { Emitters } from './expr.ts';
import { isExceptionType, thrownValue } from './object-model.ts';
import { freshName } from './operators/fresh-names.ts';
import { returnedReference } from './read-only.ts';
import { asResult } from './target-typed.ts';
import { declaration, variableType } from './variables.ts';

export const controlFlowEmitters: Emitters = {
  statements: {
    [Op.Nop]: () => {},
    [Op.Scope]: () => {},
    [Op.Block]: (em, node, out) => out.push(em.block(node)),
    [Op.Label]: (em, node, out) => {
      if (!em.labelledJumps?.replaces(node.operand)) out.push(syntax(Kind.Label, [], em.labelName(node.operand)));
    },
    [Op.Goto]: (em, node, out) => out.push(em.labelledJumps?.jumpTo(node.operand) ?? jump('goto', name(em.labelName(node.operand)))),
    [Op.Break]: (_, __, out) => out.push(jump('break')),
    [Op.Continue]: (_, __, out) => out.push(jump('continue')),
    [Op.Return]: (em, { kids }, out) => out.push(jump('return', kids.length > 0 ? returnedValue(em, kids[Return.Value]) : NONE)),
    [Op.Throw]: (em, { kids }, out) => out.push(jump('throw', kids.length > 0 ? thrownValue(em, kids[Throw.Exception]) : NONE)),
    [Op.If]: (em, node, out) => out.push(ifStatement(em, node)),
    [Op.While]: (em, { kids }, out) =>
      out.push(syntax(Kind.Headed, [em.condition(kids[While.Condition]), em.block(kids[While.Body])], 'while')),
    [Op.DoWhile]: (em, { kids }, out) =>
      out.push(syntax(Kind.DoWhile, [em.block(kids[DoWhile.Body]), em.condition(kids[DoWhile.Condition])])),
    [Op.For]: (em, node, out) => out.push(forStatement(em, node)),
    [Op.Try]: (em, node, out) => out.push(tryStatement(em, node)),
  },
};

function returnedValue(em: BodyEmitter, node: Node): Syntax {
  const { resultType } = em.body;
  const value = resultType.isByRef ? returnedReference(em, node, resultType.element) : em.typed(node, resultType);
  em.results?.push(value.shortest);
  return resultType.isByRef ? prefix('ref', value.syntax) : asResult(em, value.shortest.syntax, node, false);
}

/** An `else if` chain may be too long for recursion, so each link is given its `else` afterwards. */
function ifStatement(em: BodyEmitter, first: Node): Syntax {
  let parts = [em.condition(first.kids[If.Condition]), em.block(first.kids[If.Then]), NONE];
  const written = syntax(Kind.If, parts);
  let otherwise = first.kids[If.Else];
  while (otherwise.kids.length === 1 && otherwise.kids[0].op === Op.If) {
    const node = otherwise.kids[0];
    const next = [em.condition(node.kids[If.Condition]), em.block(node.kids[If.Then]), NONE];
    parts[2] = em.noteOrigin(syntax(Kind.If, next), node);
    parts = next;
    otherwise = node.kids[If.Else];
  }
  if (otherwise.op === Op.Block) parts[2] = em.block(otherwise);
  return written;
}

function forStatement(em: BodyEmitter, { kids: [start, condition, content, steps] }: Node): Syntax {
  const list = ({ kids }: Node): Syntax =>
    kids.length > 0
      ? syntax(
          Kind.List,
          kids.map((kid) => em.effect(kid)),
        )
      : NONE;
  const initializer = start.kids[0]?.kids[Assign.Place].has(Flag.Declares)
    ? em.noteOrigin(declaration(em, start.kids[0]), start.kids[0])
    : list(start);
  return syntax(Kind.For, [initializer, condition.op === Op.Nop ? NONE : em.condition(condition), list(steps), em.block(content)]);
}

function tryStatement(em: BodyEmitter, node: Node): Syntax {
  const [guarded, ...handlers] = node.kids;
  const [only] = guarded.kids;
  // `try { try … catch … } finally …` is one statement.
  const isMerged = handlers[0].op === Op.Finally && guarded.kids.length === 1 && only.op === Op.Try && only.lastKid.op === Op.Catch;
  const parts = [em.block(isMerged ? only.kids[Try.Body] : guarded)];
  for (const handler of isMerged ? [...only.kids.slice(1), ...handlers] : handlers) {
    if (handler.op === Op.Finally) parts.push(em.block(handler.kids[Finally.Body]));
    else parts.push(em.noteOrigin(catchClause(em, expectOp(handler, Op.Catch)), handler));
  }
  return syntax(Kind.Try, parts);
}

function catchClause(em: BodyEmitter, { kids: [variable, filter, content], operand: typeOperand }: NodeOf<Op.Catch>): Syntax {
  if (filter.op === Op.Block) throw new Error('C# cannot write this exception filter as an expression');
  const catchesAll = typeOperand.known === Known.Object;
  if (!catchesAll && !isExceptionType(em, typeOperand)) {
    if (!typeOperand.isInterface) em.mismatch(`the IL catches ${typeOperand}, which is no exception`);
    const exception = freshName(em, 'caught');
    const type = em.scope.typeAsPattern(typeOperand);
    const pattern = variable.op === Op.Local ? syntax(Kind.Declaration, [type, em.variableName(variable.operand)]) : type;
    const test = syntax(Kind.Is, [cast(em.scope.type(em.known(Known.Object)), exception), pattern]);
    const declared = syntax(Kind.Declaration, [em.scope.type(em.known(Known.Exception)), exception]);
    return syntax(Kind.Catch, [
      declared,
      filter.op === Op.Nop ? test : binary(Operator.AndAlso, test, em.condition(filter)),
      em.block(content),
    ]);
  }
  let caught = catchesAll ? NONE : em.scope.type(typeOperand);
  if (variable.op === Op.Local) {
    const type = catchesAll ? em.scope.type(em.known(Known.Exception)) : variableType(em, variable.operand);
    caught = syntax(Kind.Declaration, [type, em.variableName(variable.operand)]);
  }
  return syntax(Kind.Catch, [caught, filter.op === Op.Nop ? NONE : em.condition(filter), em.block(content)]);
}

// For each op, the function that writes it.

import { Kind, syntax } from '../../csharp/syntax.ts';
import { Op } from '../../ir/node.ts';
import { arithmeticEmitters } from './arithmetic.ts';
import { callEmitters } from './calls.ts';
import { choiceEmitters } from './choices.ts';
import { closureEmitters } from './closures/index.ts';
import { comparisonEmitters } from './comparisons.ts';
import { controlFlowEmitters } from './control-flow.ts';
import { conversionEmitters } from './conversions.ts';
import { creationEmitters } from './creation/index.ts';
import { dynamicEmitters } from './dynamic/index.ts';
import { emptyTest } from './empty-tests.ts';
import type { Emitters, ExpressionEmitter, StatementEmitter } from './expr.ts';
import { intrinsicEmitters } from './intrinsics.ts';
import { operatorEmitters } from './operators/index.ts';
import { patternEmitters } from './patterns/index.ts';
import { placeEmitters } from './places.ts';
import { queryEmitters } from './queries/index.ts';
import { stateMachineEmitters } from './state-machines/index.ts';
import { statementEmitters } from './statements/index.ts';
import { treeEmitters } from './trees/index.ts';
import { variableEmitters } from './variables.ts';

const EMITTERS: readonly Emitters[] = [
  placeEmitters,
  variableEmitters,
  conversionEmitters,
  arithmeticEmitters,
  comparisonEmitters,
  choiceEmitters,
  callEmitters,
  intrinsicEmitters,
  controlFlowEmitters,
  // The families of `raise/`.
  closureEmitters,
  stateMachineEmitters,
  patternEmitters,
  statementEmitters,
  operatorEmitters,
  creationEmitters,
  treeEmitters,
  dynamicEmitters,
  queryEmitters,
];

export const EXPRESSIONS = new Array<ExpressionEmitter>(Op.Declare + 1).fill((_, node) => {
  throw new Error(`C# has no expression for ${Op[node.op]}`);
});

export const STATEMENTS = new Array<StatementEmitter>(Op.Declare + 1).fill((em, node, out) => {
  out.push(emptyTest(em, node) ?? syntax(Kind.ExpressionStatement, [em.effect(node)]));
});

for (const { expressions, statements } of EMITTERS) {
  Object.assign(EXPRESSIONS, expressions);
  Object.assign(STATEMENTS, statements);
}

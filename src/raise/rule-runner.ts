import { type Body, Feature } from '../ir/body.ts';
import { type Node, Op } from '../ir/node.ts';
import { forEachBlock } from '../ir/walk.ts';
import type { Context } from './context.ts';
import { Cursor } from './cursor.ts';
import type { ExpressionRule, Pass, StatementRule, Step } from './pass.ts';
import type { Settings } from './settings.ts';

export function isEnabled(step: Step, settings: Settings): boolean {
  return step.construct === undefined || settings.raises(step.construct);
}

export function canMatch(step: Step, body: Body): boolean {
  return step.needs === Feature.None || (step.needs & body.features) !== 0;
}

function byOp<R extends StatementRule | ExpressionRule>(rules: readonly R[], settings: Settings): R[][] {
  const table = Array.from({ length: Op.Declare + 1 }, (): R[] => []);
  for (const rule of rules) if (isEnabled(rule, settings)) for (const op of rule.on) table[op].push(rule);
  return table;
}

/** Many statement rules as one walk. */
export function statementPass(
  name: string,
  needs: number,
  isStructured: boolean,
  rules: readonly StatementRule[],
  settings: Settings,
): Pass {
  const table = byOp(rules, settings);
  const step = (cursor: Cursor): boolean => {
    const candidates = table[cursor.at(0).op];
    for (let i = 0; i < candidates.length; i++) if (canMatch(candidates[i], cursor.body) && candidates[i].apply(cursor)) return true;
    return false;
  };
  return {
    name,
    needs,
    run(body: Body, context: Context): void {
      const cursor = new Cursor(body, context, isStructured);
      forEachBlock(body.root, (block) => cursor.sweep(block, step));
    },
  };
}

/** Many expression rules as one walk. Lambdas have been through the pipeline themselves, and are left alone. */
export function expressionPass(name: string, rules: readonly ExpressionRule[], settings: Settings): Pass {
  const table = byOp(rules, settings);
  const rewrite = (node: Node, body: Body, context: Context): Node => {
    const candidates = table[node.op];
    for (let i = 0; i < candidates.length; i++) {
      const result = canMatch(candidates[i], body) ? candidates[i].apply(node, body, context) : null;
      if (result !== null) return rewrite(result.offset < 0 ? result.at(node) : result, body, context);
    }
    return node;
  };
  const visit = (node: Node, body: Body, context: Context): void => {
    const { kids } = node;
    for (let i = 0; i < kids.length; i++) {
      const kid = kids[i];
      if (kid.kids.length > 0 && kid.op !== Op.Lambda && kid.op !== Op.LocalFunction) visit(kid, body, context);
      if (table[kid.op].length > 0) kids[i] = rewrite(kid, body, context);
    }
  };
  return { name, needs: Feature.None, run: (body, context) => visit(body.root, body, context) };
}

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

/** The rules to try at one op, with what each needs; every body counts as having the bit `ALWAYS`. */
class Candidates<F> {
  readonly needs: number[] = [];
  readonly actions: F[] = [];
}

const ALWAYS = 1 << 29;

function neededBits({ needs }: Step): number {
  return needs === Feature.None ? ALWAYS : needs;
}

function presentBits({ features }: Body): number {
  return features | ALWAYS;
}

function byOp<R extends StatementRule | ExpressionRule>(rules: readonly R[], settings: Settings): (Candidates<R['apply']> | null)[] {
  const table = new Array<Candidates<R['apply']> | null>(Op.Declare + 1).fill(null);
  for (const rule of rules) {
    for (const op of isEnabled(rule, settings) ? rule.on : []) {
      table[op] ??= new Candidates();
      table[op].needs.push(neededBits(rule));
      table[op].actions.push(rule.apply);
    }
  }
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
  const onOtherPlaces = byOp(
    rules.filter((rule) => rule.onAnyPlace),
    settings,
  )[Op.Assign];
  const step = (cursor: Cursor): boolean => {
    const { op } = cursor.current;
    const candidates = op === Op.Assign && cursor.stored === null ? onOtherPlaces : table[op];
    if (candidates === null) return false;
    const { needs, actions } = candidates;
    const present = presentBits(cursor.body);
    for (let i = 0; i < needs.length; i++) if ((needs[i] & present) !== 0 && actions[i](cursor)) return true;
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
    if (candidates === null) return node;
    const { needs, actions } = candidates;
    const present = presentBits(body);
    for (let i = 0; i < needs.length; i++) {
      const result = (needs[i] & present) !== 0 ? actions[i](node, body, context) : null;
      if (result !== null) return rewrite(result.offset < 0 ? result.at(node) : result, body, context);
    }
    return node;
  };
  const visit = (node: Node, body: Body, context: Context): void => {
    const { kids } = node;
    for (let i = 0; i < kids.length; i++) {
      const kid = kids[i];
      if (kid.kids.length > 0 && kid.op !== Op.Lambda && kid.op !== Op.LocalFunction) visit(kid, body, context);
      if (table[kid.op] !== null) kids[i] = rewrite(kid, body, context);
    }
  };
  return { name, needs: Feature.None, run: (body, context) => visit(body.root, body, context) };
}

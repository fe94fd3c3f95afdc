import { type Body, Feature } from '../ir/body.ts';
import type { Context } from '../ir/context.ts';
import { type Node, Op, tableByOp } from '../ir/node.ts';
import { blocksIn, flatBlocks } from '../ir/walk.ts';
import { bitsAsked, Clue, cluesAt } from './clues.ts';
import { Cursor } from './cursor.ts';
import type { ExpressionRule, Pass, StatementRule } from './pass.ts';

/** A limit on rewrites, far above what any block needs. If two rules undo each other on odd IL, that method fails and nothing hangs. */
const SPARE_STEPS = 100_000;
const STEPS_PER_STATEMENT = 200;

/** A copy of a rule's fields. All copies have one shape, which keeps the property reads in the walks monomorphic. */
interface Candidate<Action> {
  readonly needs: number;
  readonly given: number;
  readonly asked: number;
  readonly apply: Action;
}

/** The rules to try at each op. */
class RuleTable<R extends StatementRule | ExpressionRule> {
  /** The features that any of the rules needs, and the same for each op. */
  readonly needs: number = Feature.None;
  readonly neededAt = tableByOp(Feature.None, []);
  readonly byOp = tableByOp<readonly Candidate<R['apply']>[]>([], []);
  private readonly byClues = tableByOp<Map<number, Candidate<R['apply']>[]> | null>(null, []);

  constructor(rules: readonly R[]) {
    for (const rule of rules) {
      const given = ('given' in rule && rule.given) || Clue.None;
      const candidate = { needs: rule.needs, given, asked: bitsAsked(given), apply: rule.apply };
      this.needs |= rule.needs;
      for (const op of rule.on) {
        this.neededAt[op] |= candidate.needs;
        this.byOp[op] = [...this.byOp[op], candidate];
      }
    }
  }

  /** Few combinations of clues occur, so the rules for each are picked out once. */
  withClues(op: Op, clues: number): readonly Candidate<R['apply']>[] {
    return this.byClues[op]?.get(clues) ?? this.select(op, clues);
  }

  private select(op: Op, clues: number): readonly Candidate<R['apply']>[] {
    const selected: Candidate<R['apply']>[] = [];
    for (let i = 0, all = this.byOp[op]; i < all.length; i++) if ((clues & all[i].asked) === all[i].given) selected.push(all[i]);
    this.byClues[op] ??= new Map();
    this.byClues[op].set(clues, selected);
    return selected;
  }
}

/** Makes two passes that each try all the statement rules in one walk: one for flat code, and one for structured code. */
export function statementPasses(rules: readonly StatementRule[]): { flat: Pass; structured: Pass } {
  const table = new RuleTable(rules);
  const { neededAt } = table;

  const step = (cursor: Cursor, present: number): boolean => {
    cursor.look();
    const candidates = table.withClues(cursor.current.op, cluesAt(cursor));
    for (let i = 0; i < candidates.length; i++) {
      const candidate = candidates[i];
      if ((candidate.needs & present) !== 0 && candidate.apply(cursor, cursor.current)) return true;
    }
    return false;
  };
  const sweep = (body: Body, context: Context, blocks: readonly Node[], isStructured: boolean): void => {
    const cursor = new Cursor(body, context, isStructured);
    let present = body.features;
    for (let i = 0; i < blocks.length; i++) {
      const block = blocks[i];
      let stepsLeft = SPARE_STEPS + STEPS_PER_STATEMENT * block.kids.length;
      cursor.enter(block);
      while (cursor.backTo(neededAt, present)) {
        while (step(cursor, present)) {
          if (stepsLeft-- === 0) throw new Error('the rules do not come to an end');
          present = body.features;
        }
      }
      cursor.leave(block);
    }
  };
  return {
    flat: {
      name: 'fold flat',
      needs: table.needs,
      run: (body, context) => sweep(body, context, flatBlocks(body), false),
    },
    structured: {
      name: 'fold structured',
      needs: Feature.Branch | Feature.Catch | Feature.Finally | Feature.Pinned,
      run: (body, context) => sweep(body, context, blocksIn(body.root), true),
    },
  };
}

/** Makes a pass that tries all the expression rules in one walk. It skips lambdas, which have been through the pipeline themselves. */
export function expressionPass(rules: readonly ExpressionRule[]): Pass {
  const { needs, neededAt, byOp } = new RuleTable(rules);

  const rewrite = (node: Node, body: Body, context: Context, present: number): Node => {
    for (let i = 0, list = byOp[node.op]; i < list.length; i++) {
      const candidate = list[i];
      const result = (candidate.needs & present) !== 0 ? candidate.apply(node, body, context) : null;
      if (result !== null) return rewrite(result.offset < 0 ? result.at(node) : result, body, context, present);
    }
    return node;
  };
  const visit = (kids: Node[], body: Body, context: Context, present: number): void => {
    for (let i = 0, count = kids.length; i < count; i++) {
      const kid = kids[i];
      const { op } = kid;
      if (op === Op.Local || op === Op.Const) continue;
      if (op !== Op.Lambda && op !== Op.LocalFunction) visit(kid.kids, body, context, present);
      if ((neededAt[op] & present) !== 0) kids[i] = rewrite(kid, body, context, present);
    }
  };
  return { name: 'fold expressions', needs, run: (body, context) => visit(body.root.kids, body, context, body.features) };
}

import { type Body, Feature } from '../ir/body.ts';
import { type Node, Op, tableByOp } from '../ir/node.ts';
import { blocksIn, flatBlocks } from '../ir/walk.ts';
import { Known } from '../symbols/known.ts';
import { Clue, cluesAt } from './clues.ts';
import type { Context } from './context.ts';
import { Cursor } from './cursor.ts';
import { type ExpressionRule, isEnabled, type Pass, type StatementRule } from './pass.ts';

/** Every body counts as having this feature, and a rule that needs none as needing it. */
const ALWAYS = 1 << 29;

/** Far more than any block needs. Rules that undo each other on odd IL then cost one method, and do not hang. */
const SPARE_STEPS = 100_000;
const STEPS_PER_STATEMENT = 200;

type Rule = StatementRule | ExpressionRule;

/** A rule as the walks see it: one shape for all keeps them monomorphic. */
interface Candidate<R extends Rule> {
  readonly needs: number;
  readonly apply: R['apply'];
  /** What `fits` goes by. */
  readonly condition: R extends StatementRule ? number : readonly Known[] | null;
}

/** Finds the few rules to try at a node, by its op and a number that says more of it. */
class RuleIndex<R extends Rule> {
  /** For each op, the features that any of its rules needs. */
  readonly needs = tableByOp(Feature.None, []);
  private readonly byOp = tableByOp<Candidate<R>[] | null>(null, []);
  private readonly byKey = tableByOp<Map<number, Candidate<R>[]> | null>(null, []);
  private readonly fits: (condition: Candidate<R>['condition'], key: number) => boolean;

  constructor(fits: RuleIndex<R>['fits']) {
    this.fits = fits;
  }

  add({ on, needs, apply }: R, condition: Candidate<R>['condition']): void {
    const candidate = { needs: needs === Feature.None ? ALWAYS : needs, apply, condition };
    for (const op of on) {
      this.needs[op] |= candidate.needs;
      this.byOp[op] ??= [];
      this.byOp[op].push(candidate);
    }
  }

  at(op: Op, key: number): readonly Candidate<R>[] {
    return this.byKey[op]?.get(key) ?? this.select(op, key);
  }

  private select(op: Op, key: number): readonly Candidate<R>[] {
    const { fits } = this;
    const selected: Candidate<R>[] = [];
    for (const candidate of this.byOp[op] ?? []) if (fits(candidate.condition, key)) selected.push(candidate);
    this.byKey[op] ??= new Map();
    this.byKey[op].set(key, selected);
    return selected;
  }
}

/** Many statement rules as one walk: of flat code, and of structured code. */
export function statementPasses(rules: readonly StatementRule[], context: Context): { flat: Pass; structured: Pass } {
  const index = new RuleIndex<StatementRule>((given, clues) => (given & clues) === given);
  for (const rule of rules) if (isEnabled(rule, context)) index.add(rule, rule.given ?? Clue.None);
  const neededAt = index.needs;

  const step = (cursor: Cursor, present: number): boolean => {
    cursor.look();
    const candidates = index.at(cursor.current.op, cluesAt(cursor));
    for (const { needs, apply } of candidates) if ((needs & present) !== 0 && apply(cursor)) return true;
    return false;
  };
  const sweep = (body: Body, blocks: readonly Node[], isStructured: boolean): void => {
    const cursor = new Cursor(body, context, isStructured);
    let present = body.features | ALWAYS;
    for (const block of blocks) {
      let stepsLeft = SPARE_STEPS + STEPS_PER_STATEMENT * block.kids.length;
      cursor.enter(block);
      while (cursor.backTo(neededAt, present)) {
        while (step(cursor, present)) {
          if (stepsLeft-- === 0) throw new Error('the rules do not come to an end');
          present = body.features | ALWAYS;
        }
      }
      cursor.leave(block);
    }
  };
  return {
    flat: {
      name: 'fold flat',
      needs: neededAt.reduce((all, needs) => all | needs),
      run: (body) => sweep(body, flatBlocks(body), false),
    },
    structured: {
      name: 'fold structured',
      needs: Feature.Branch | Feature.Catch | Feature.Finally | Feature.Pinned,
      run: (body) => sweep(body, blocksIn(body.root), true),
    },
  };
}

/** Many expression rules as one walk. Lambdas have been through the pipeline themselves, and are left alone. */
export function expressionPass(rules: readonly ExpressionRule[], context: Context): Pass {
  const index = new RuleIndex<ExpressionRule>((owners, owner) => owners === null || owners.includes(owner));
  for (const rule of rules) if (isEnabled(rule, context)) index.add(rule, rule.owners ?? null);
  const neededAt = index.needs;

  const rewrite = (node: Node, body: Body, present: number): Node => {
    const { op } = node;
    const candidates = index.at(op, op === Op.Call || op === Op.Property || op === Op.New ? node.method.owner.known : Known.None);
    for (const { needs, apply } of candidates) {
      const result = (needs & present) !== 0 ? apply(node, body, context) : null;
      if (result !== null) return rewrite(result.offset < 0 ? result.at(node) : result, body, present);
    }
    return node;
  };
  const visit = (kids: Node[], body: Body, present: number): void => {
    for (let i = 0, count = kids.length; i < count; i++) {
      const kid = kids[i];
      const { op } = kid;
      if (op === Op.Local || op === Op.Const || op === Op.Lambda || op === Op.LocalFunction) continue;
      visit(kid.kids, body, present);
      if ((neededAt[op] & present) !== 0) kids[i] = rewrite(kid, body, present);
    }
  };
  return { name: 'fold expressions', needs: Feature.None, run: (body) => visit(body.root.kids, body, body.features | ALWAYS) };
}

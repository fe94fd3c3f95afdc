// Folds the factory calls that the compiler makes of a lambda back into that lambda. Calls that no lambda gives stay as they are.
//
//   x = Expression.Parameter(typeof(int), "x"); Use(Expression.Lambda<Func<int, int>>(Expression.Negate(x), [x]));    =>    Use(x => -x);

import type { Body } from '../../ir/body.ts';
import { recount } from '../../ir/counts.ts';
import { NOP, Op } from '../../ir/node.ts';
import { forEachBlock, holdsBlocks, walk } from '../../ir/walk.ts';
import type { Context } from '../context.ts';
import { Gatherer, Stores } from './gather.ts';
import { isLambdaFactory, NotALambda } from './model.ts';
import { TreeReader } from './read.ts';

export function foldTrees(body: Body, context: Context): void {
  forEachBlock(body.root, (block) => {
    const statements = block.kids;
    let stores: Stores | null = null;
    // Backwards, so that a lambda comes before those inside it.
    for (let index = statements.length - 1; index >= 0; index--) {
      if (holdsBlocks(statements[index])) continue;
      walk(statements[index], (node) => {
        if (!isLambdaFactory(node)) return node.op !== Op.Lambda;
        stores ??= new Stores([...statements]);
        const gatherer = new Gatherer(stores, index);
        try {
          node.become(new TreeReader(body, context.binder).lambda(gatherer.gather(node)));
        } catch (error) {
          if (error instanceof NotALambda) return true;
          throw error;
        }
        statements.fill(NOP, gatherer.start, index);
        return false;
      });
    }
    if (stores !== null) block.kids = statements.filter((statement) => statement !== NOP);
  });
  recount(body);
}

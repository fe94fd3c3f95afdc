// Folds the factory calls that the compiler makes of a lambda back into that lambda. Calls that no lambda gives stay as they are.
//
//   x = Expression.Parameter(typeof(int), "x"); Use(Expression.Lambda<Func<int, int>>(Expression.Negate(x), [x]));    =>    Use(x => -x);

import type { Body } from '../../ir/body.ts';
import { capturedInTree } from '../../ir/closures.ts';
import type { Context } from '../../ir/context.ts';
import { recount } from '../../ir/counts.ts';
import { NOP, type Node, Op } from '../../ir/node.ts';
import { isLambdaFactory, NotALambda } from '../../ir/trees.ts';
import { blocksIn, contains, holdsBlocks, walk } from '../../ir/walk.ts';
import { Gatherer, Stores } from './gather.ts';
import { TreeReader } from './read.ts';

export function foldTrees(body: Body, context: Context): void {
  for (const block of blocksIn(body.root)) {
    const statements = block.kids;
    let stores: Stores | null = null;
    // Backwards, so that a lambda comes before those inside it.
    for (let index = statements.length - 1; index >= 0; index--) {
      if (holdsBlocks(statements[index])) continue;
      walk(statements[index], (node) => {
        if (!isLambdaFactory(node)) return node.op !== Op.Lambda;
        stores ??= new Stores([...statements]);
        for (const hoists of [false, true]) {
          const gatherer = new Gatherer(stores, index, hoists);
          const lambda = read(node, gatherer, body, context);
          if (lambda === null) continue;
          node.become(lambda);
          statements.fill(NOP, gatherer.start, index);
          for (const at of gatherer.hoisted) statements[at] = NOP;
          return false;
        }
        return true;
      });
    }
    if (stores !== null) block.kids = statements.filter((statement) => statement !== NOP);
  }
  recount(body);
}

function read(factory: Node, gatherer: Gatherer, body: Body, context: Context): Node | null {
  try {
    const calls = gatherer.gather(factory);
    const namesMembers = contains(calls, (node) => node.op === Op.Token || capturedInTree(node) !== null);
    if (gatherer.hoisted.length > 0 && !namesMembers) return null;
    const lambda = new TreeReader(body, context.binder, namesMembers).lambda(calls);
    context.observer?.foldedTree?.(calls, body);
    return lambda;
  } catch (error) {
    if (error instanceof NotALambda) return null;
    throw error;
  }
}

//   catch E { e = <caught>; … }    =>    catch (E e) { … }

import { type Body, Feature, LocalKind } from '../../ir/body.ts';
import { load } from '../../ir/build.ts';
import { storedLocal } from '../../ir/match.ts';
import { type Node, NOP, Op } from '../../ir/node.ts';
import { mentions, walk } from '../../ir/walk.ts';
import type { Pass } from '../pass.ts';

export const catchVariables: Pass = {
  name: 'catch variables',
  needs: Feature.Catch,
  run: (body) => walk(body.root, (node) => (node.op === Op.Catch ? nameCaught(node, body) : node.op !== Op.Lambda && node.op !== Op.LocalFunction)),
};

function nameCaught(handler: Node, body: Body): void {
  const content = handler.lastKid;
  const first = content.kids[0] ?? NOP;
  const local = storedLocal(first);
  const isOwn = local !== null && !local.isParameter && local.type === handler.operand && mentions(handler, local) >= local.stores + local.uses;
  if (first.op === Op.Caught || (isOwn && first.kids[1].op === Op.Caught)) {
    content.kids.shift();
    if (local) handler.kids[0] = first.kids[0];
    return;
  }
  walk(content, (node) => {
    if (node.op !== Op.Caught) return node.op !== Op.Catch;
    if (handler.kids[0].op === Op.Nop) handler.kids[0] = load(body.addLocal(LocalKind.Stack, handler.typeOperand));
    node.become(load(handler.kids[0].local));
    return false;
  });
}

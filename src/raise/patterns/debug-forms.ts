// What a Debug build adds around a switch expression, and what must not be mistaken for such an addition.

import { type Body, Feature, LocalKind } from '../../ir/body.ts';
import { load, store } from '../../ir/build.ts';
import { dropJump, setCounts } from '../../ir/counts.ts';
import { storedLocal } from '../../ir/match.ts';
import { NOP, type Node, Op } from '../../ir/node.ts';
import { Branch, Return } from '../../ir/parts.ts';
import { blocksIn, contains } from '../../ir/walk.ts';
import { Opcode } from '../../metadata/opcodes.ts';
import type { Pass } from '../pass.ts';

export const debugForms: Pass = {
  name: 'debug patterns',
  needs: Feature.Branch,
  construct: 'patterns',
  isFor: (context) => context.compiler.isDebugBuild,
  run(body) {
    for (const block of blocksIn(body.root)) {
      block.kids = withoutMarkers(block.kids);
    }
    if (!body.wasStateMachine && !body.has(Feature.Catch | Feature.Finally)) keepResult(body);
  },
};

/** Removes `if (true) goto Next; Next:`, which only gives the debugger a place to stop. */
function withoutMarkers(statements: readonly Node[]): Node[] {
  return statements.filter((node, i) => {
    if (node.op === Op.Label) return node.operand.uses > 0;
    const isMarker =
      node.op === Op.Branch &&
      statements[i + 1]?.operand === node.operand &&
      !contains(node.kids[Branch.Condition], ({ op }) => op !== Op.Const && op !== Op.Compare);
    if (isMarker) dropJump(node.operand);
    return !isMarker;
  });
}

/**
 * Protects the result of `=> x switch { … }` from being taken for the temporary that a Debug build gives the `return`s of a block.
 * Both end in `L: return t;`, but the block's label is always reached by a jump, and has no debugger marker next to it.
 */
function keepResult(body: Body): void {
  const list = body.root.kids;
  const last = list.at(-1) ?? NOP;
  const end = list.at(-2) ?? NOP;
  if (last.op !== Op.Return || last.kids[Return.Value]?.op !== Op.Local || end.op !== Op.Label) return;
  const { code } = body.method.readBody();
  const { offset } = end.operand;
  const fallsIn = storedLocal(list.at(-3) ?? NOP) !== null && !(code[offset - 2] === Opcode.BrS && code[offset - 1] === 0);
  const isAfterMarker = code[offset] === Opcode.LdcI41 || (code[offset - 1] === Opcode.Nop && code[offset - 3] === Opcode.BrtrueS);
  // In a Debug build, a block body starts with a `nop` unless it first makes a closure. An expression body has no `nop`.
  const fillsClosure = code[0] === Opcode.Newobj || (code[0] === Opcode.LdlocaS && body.has(Feature.Generated));
  const isExpression = code[0] !== Opcode.Nop && !fillsClosure;
  // What lies around the label says nothing once blocks have moved.
  if (!isExpression && (body.hasMovedBlocks || !(fallsIn || isAfterMarker))) return;
  const copy = body.addLocal(LocalKind.Stack, last.kids[Return.Value].type);
  setCounts(copy, { stores: 1, loads: 1 });
  list.splice(-1, 0, store(copy, last.kids[Return.Value]));
  last.kids[Return.Value] = load(copy);
}

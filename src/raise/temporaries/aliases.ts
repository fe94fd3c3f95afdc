// Replaces a stack variable that holds `this`, a `ref` parameter or a variable's address by what it holds. A declared copy would lose
// what C# knows of the original, such as that a constructor may set the readonly fields of `this`.
//
//   s = this; …statements…; s.x = 1;    =>    …statements…; this.x = 1;

import { type Body, Feature, Inlining, type Local, LocalKind } from '../../ir/body.ts';
import { clone, dereference } from '../../ir/build.ts';
import { recount } from '../../ir/counts.ts';
import { variableOf } from '../../ir/expect.ts';
import { storedLocal } from '../../ir/match.ts';
import { Flag, type Node, Op } from '../../ir/node.ts';
import { AddressOf, Assign } from '../../ir/parts.ts';
import { blocksIn } from '../../ir/walk.ts';
import type { Pass } from '../pass.ts';

export const removeAliases: Pass = { name: 'remove aliases', needs: Feature.Locals, run: remove };

function isFixed(value: Node): boolean {
  if (value.op === Op.AddressOf) return value.kids[AddressOf.Place].op === Op.Local && !value.has(Flag.Temporary);
  return (
    value.op === Op.Local &&
    value.operand.stores === 0 &&
    (value.operand.kind === LocalKind.This || (value.operand.isParameter && value.type.isByRef))
  );
}

function hasStackValue({ locals }: Body): boolean {
  for (let i = 0; i < locals.length; i++) {
    const local = locals[i];
    if (local.stores === 1 && local.inlining === Inlining.Free) return true;
  }
  return false;
}

function remove(body: Body): void {
  if (!hasStackValue(body)) return;
  const aliases = new Map<Local, Node>();
  const isAlias = (node: Node): boolean => {
    const local = storedLocal(node);
    if (local?.inlining !== Inlining.Free || local.stores !== 1 || local.addresses > 0 || !isFixed(node.kids[Assign.Value])) return false;
    aliases.set(local, node.kids[Assign.Value]);
    return true;
  };
  for (const block of blocksIn(body.root)) block.kids = block.kids.filter((node) => node.op !== Op.Assign || !isAlias(node));
  if (aliases.size === 0) return;
  substitute(body.root, aliases);
  recount(body);
}

function substitute(node: Node, aliases: ReadonlyMap<Local, Node>): void {
  const { kids } = node;
  for (let i = 0; i < kids.length; i++) {
    const value = kids[i].op === Op.Local ? aliases.get(variableOf(kids[i])) : undefined;
    if (value === undefined) substitute(kids[i], aliases);
    else {
      kids[i] = clone(value);
      if (node.op === Op.Deref) node.become(dereference(kids[i], node.type));
    }
  }
}

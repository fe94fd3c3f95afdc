// What the rules that fold collection expressions share. A Collection has the type that it is converted to, and a Spread that of its source.

import { Feature, type Local } from '../../ir/body.ts';
import { store } from '../../ir/build.ts';
import { retire } from '../../ir/counts.ts';
import { Node, Op } from '../../ir/node.ts';
import { isUnnamed } from '../../ir/temporaries.ts';
import { walk } from '../../ir/walk.ts';
import type { Type } from '../../symbols/type.ts';
import type { Cursor } from '../cursor.ts';
import { SpillSite } from '../spills/around-statements.ts';
import { makeInlinable } from './temporaries.ts';

export function collection(type: Type, elements: Node[]): Node {
  return new Node(Op.Collection, type, null, elements);
}

export function spread(source: Node, type: Type = source.type): Node {
  return new Node(Op.Spread, type, null, [source]).at(source);
}

export function hasSpread(node: Node): boolean {
  return node.kids.some(({ op }) => op === Op.Spread);
}

/** Replaces `count` statements by a store of what they built, or by nothing if the value can go where it is used. */
export function finishCollection(cursor: Cursor, count: number, result: Local, value: Node, hasLoop: boolean): void {
  cursor.body.features |= Feature.Collections;
  const isUsedOnce = result.uses === 1 && isUnnamed(result);
  // A loop needs an empty stack, so what was evaluated before it went into temporaries.
  const site = isUsedOnce && hasLoop ? SpillSite.find(cursor.at(count), result) : null;
  if (site !== null) {
    site.fill(value, cursor.body);
    retire(result);
    cursor.replace(count);
    return;
  }
  if (isUsedOnce) makeInlinable(result);
  cursor.replace(count, store(result, value).at(cursor.current));
}

/** How often each variable is named in some statements, to tell whether anything else names it. */
export function countMentions(cursor: Cursor, count: number): Map<Local, number> {
  const counts = new Map<Local, number>();
  const note = (node: Node): void => {
    if (node.op === Op.Local) counts.set(node.operand, (counts.get(node.operand) ?? 0) + 1);
  };
  for (let i = 0; i < count; i++) walk(cursor.at(i), note);
  return counts;
}

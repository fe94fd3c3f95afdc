// Recovering a construct erases most of its instructions, such as the `MoveNext` and `Dispose` of a `foreach`. Their data flow says
// whose they are, so no rewrite has to keep track of them. In this order, an erased instruction belongs to:
//
//   1. the construct that takes its operand:     `items.GetEnumerator()` to the `foreach` that `items` is printed in
//   2. the construct whose temporary it reads:   `enumerator.MoveNext()` to the `foreach` that got `enumerator`
//   3. whatever takes its value:                 `ldtoken` to the `Expression.Property` call, and so to `order.Total`
//   4. the construct that reads what it stores:  `index = 0` to the `foreach` that has `array[index]`

import { Role as FieldRole, roleOf } from '../../compiler/names/machines.ts';
import { Local, LocalKind } from '../../ir/body.ts';
import { isThis } from '../../ir/match.ts';
import { type Node, Op } from '../../ir/node.ts';
import { Assign, Instance } from '../../ir/parts.ts';
import type { Field } from '../../symbols/members.ts';
import { isGeneratedType } from '../authors.ts';
import type { Claim } from './claims.ts';
import { type OriginSpan, Role, spanAround } from './spans.ts';

type Variable = Local | Field;

/** A node of the code as it was imported. */
export interface Item {
  readonly node: Node;
  readonly parent: Item | null;
  readonly variable: Variable | null;
  owner: OriginSpan | null;
  /** What its operands say by rule 1, and by rule 2. */
  byOperands: OriginSpan | null;
  byVariables: OriginSpan | null;
}

/** The fields of generated types count too, such as a machine's variables or a cached call site, but for those that all the code shares. */
function variableIn(node: Node): Variable | null {
  if (node.op === Op.Local) return node.operand.isParameter ? null : node.operand;
  const isOwnField = node.op === Op.Field && (node.kids.length === 0 || isThis(node.kids[Instance.Receiver]));
  if (!isOwnField || !isGeneratedType(node.operand.declaring)) return null;
  const role = roleOf(node.operand);
  return role === FieldRole.State || role === FieldRole.Builder ? null : node.operand.definition;
}

/** A closure serves a whole scope, and not one construct. */
export function holdsClosure({ variable }: Item): boolean {
  const def = variable?.type.withoutRef.def;
  return def?.declaring != null && isGeneratedType(def);
}

/** The nodes of each statement of flat code, parents first. */
export function itemsOf(root: Node): Item[][] {
  const statements: Item[][] = [];
  const item = (node: Node, parent: Item | null): Item => ({
    node,
    parent,
    variable: variableIn(node),
    owner: null,
    byOperands: null,
    byVariables: null,
  });
  for (const pending = [root]; pending.length > 0; ) {
    const node = pending.pop() as Node;
    if (node.op === Op.Block || (node.op >= Op.Try && node.op <= Op.Fault)) {
      for (let i = node.kids.length - 1; i >= 0; i--) pending.push(node.kids[i]);
    } else if (node.op !== Op.Nop && node.op !== Op.Label) {
      const items = [item(node, null)];
      for (const parent of items) for (const kid of parent.node.kids) items.push(item(kid, parent));
      statements.push(items);
    }
  }
  return statements;
}

/** The place that a statement stores to. It is the first kid, and so the second item. */
function placeOf(items: readonly Item[]): Item | null {
  return items[0].node.op === Op.Assign ? items[1 + Assign.Place] : null;
}

/** Many `return` statements may store their value and jump to one exit, which is then none of theirs. */
function isSharedExit(node: Node): boolean {
  return node.op === Op.Return || (node.op === Op.Call && node.operand.name === 'SetResult');
}

function isOnStack({ variable }: Item): boolean {
  return variable instanceof Local && variable.kind === LocalKind.Stack;
}

function declaresResource({ node }: OriginSpan): boolean {
  return node?.op === Op.Using || node?.op === Op.Fixed;
}

/** Gives an owner to each item that the four rules reach. */
export function followDataFlow(statements: readonly Item[][], claims: ReadonlyMap<number, Claim>): void {
  const printed = new Set<Variable>();
  for (const items of statements) {
    for (const item of items) {
      const claim = claims.get(item.node.offset);
      item.owner = claim?.span ?? null;
      // The parameter of an expression tree is printed, and the variable that holds its node is not.
      const isPrinted = claim?.node.op === Op.Local && claim.node.operand.kind !== LocalKind.Parameter;
      if (item.variable && !isOnStack(item) && (isPrinted || holdsClosure(item))) printed.add(item.variable);
    }
  }

  const stored = new Map<Variable, OriginSpan>();
  for (const items of statements) {
    const place = placeOf(items);
    const taker = followOperands(items, claims, stored, place);
    if (!place?.variable) continue;
    if (taker && (!printed.has(place.variable) || declaresResource(taker))) stored.set(place.variable, taker);
    else stored.delete(place.variable);
  }

  if (statements.every(([{ owner, node }]) => owner !== null || node.op === Op.Goto || isSharedExit(node))) return;
  const readers = new Map<Variable, OriginSpan>();
  for (const items of statements.toReversed()) {
    const place = placeOf(items);
    const temporaries = items.filter(({ variable }) => variable !== null && !printed.has(variable));
    if (items[0].owner === null && !isSharedExit(items[0].node)) {
      const reader = temporaries.map(({ variable }) => readers.get(variable as Variable)).find((span) => span !== undefined);
      if (reader && reader.role >= Role.Statement) for (const item of items) item.owner ??= reader;
    }
    // Each branch that leads to a value on the stack stores it.
    if (place?.variable && !isOnStack(place)) readers.delete(place.variable);
    for (const item of temporaries) {
      const variable = item.variable as Variable;
      if (item !== place && item.owner) readers.set(variable, spanAround(item.owner, readers.get(variable)));
    }
  }
}

/** Applies the first three rules to a statement, and returns the construct that takes its value. */
function followOperands(
  items: readonly Item[],
  claims: ReadonlyMap<number, Claim>,
  stored: ReadonlyMap<Variable, OriginSpan>,
  place: Item | null,
): OriginSpan | null {
  let taker: OriginSpan | null = null;
  const readsVariables = !isSharedExit(items[0].node);
  for (let i = items.length - 1; i >= 0; i--) {
    const item = items[i];
    const { parent, variable } = item;
    const byOperands = claims.get(item.node.offset)?.taker ?? item.byOperands;
    const byVariables = (variable && item !== place && readsVariables && stored.get(variable)) || item.byVariables;
    if (variable === null && item.node.op !== Op.AddressOf) item.owner ??= byOperands ?? byVariables;
    taker = byOperands ?? byVariables;
    if (parent === null) continue;
    if (byOperands) parent.byOperands = spanAround(byOperands, parent.byOperands);
    else if (byVariables) parent.byVariables = byVariables;
  }
  for (const item of items) item.owner ??= item.parent?.owner ?? null;
  return taker;
}

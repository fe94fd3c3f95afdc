// Recovering a construct erases most of its instructions, such as the `MoveNext` and `Dispose` of a `foreach`. Their data flow says
// whose they are, so no rewrite has to keep track of them. In this order, an erased instruction belongs to:
//
//   1. the construct that takes its operand:     `items.GetEnumerator()` to the `foreach` that `items` is printed in
//   2. the construct whose temporary it reads:   `enumerator.MoveNext()` to the `foreach` that got `enumerator`
//   3. whatever takes its value:                 `ldtoken` to the `Expression.Property` call, and so to `order.Total`
//   4. the construct that reads what it stores:  `index = 0` to the `foreach` that has `array[index]`

import { LocalKind } from '../../ir/body.ts';
import { Op } from '../../ir/node.ts';
import type { Claim } from './claims.ts';
import { holdsClosure, type Item, placeOf, type Statement, type Variable } from './items.ts';
import { type OriginSpan, Role, spanAround } from './spans.ts';

type ClaimsByOffset = readonly (Claim | undefined)[];

/** Many `return` statements may store their value and jump to one exit, which is then none of theirs. */
function isSharedExit(root: Item): boolean {
  return root.op === Op.Return || (root.op === Op.Call && root.operand.name === 'SetResult');
}

function declaresResource({ node }: OriginSpan): boolean {
  return node?.op === Op.Using || node?.op === Op.Fixed;
}

/** Gives an owner to each item that has a claim, or that the four rules reach. */
export function followDataFlow(statements: readonly Statement[], claims: ClaimsByOffset): void {
  const isSettled: boolean[] = [];
  for (let i = 0; i < statements.length; i++) isSettled.push(applyClaims(statements[i], claims));
  if (!isSettled.includes(false)) return;

  const printed = printedVariables(statements, claims);
  const stored = new Map<Variable, OriginSpan>();
  let hasOrphans = false;
  for (let i = 0; i < statements.length; i++) {
    const items = statements[i];
    const root = items[0];
    const place = placeOf(items);
    const taker = isSettled[i] ? place && claims[root.offset]?.taker : followOperands(items, claims, stored, place);
    hasOrphans ||= root.owner === null && root.op !== Op.Goto && !isSharedExit(root);
    if (!place?.variable) continue;
    if (taker && (!printed.has(place.variable) || declaresResource(taker))) stored.set(place.variable, taker);
    else stored.delete(place.variable);
  }
  if (hasOrphans) followStores(statements, printed);
}

/** Returns whether that leaves the first three rules nothing to do in the statement, as it does in most. */
function applyClaims(items: Statement, claims: ClaimsByOffset): boolean {
  let isSettled = true;
  for (let i = 0; i < items.length; i++) {
    const item = items[i];
    const claim = item.offset < 0 ? undefined : claims[item.offset];
    if (claim !== undefined) item.owner = claim.span;
    else if (item.offset >= 0 || item.variable !== null || i === 0) isSettled = false;
  }
  return isSettled || (items.length === 1 && (items[0].op === Op.Goto || items[0].op === Op.Return));
}

function printedVariables(statements: readonly Statement[], claims: ClaimsByOffset): Set<Variable> {
  const printed = new Set<Variable>();
  for (let i = 0; i < statements.length; i++) {
    const items = statements[i];
    for (let k = 0; k < items.length; k++) {
      const item = items[k];
      if (item.variable === null || item.isOnStack) continue;
      const node = item.offset < 0 ? undefined : claims[item.offset]?.node;
      // The parameter of an expression tree is printed, and the variable that holds its node is not.
      if ((node?.op === Op.Local && node.operand.kind !== LocalKind.Parameter) || holdsClosure(item)) printed.add(item.variable);
    }
  }
  return printed;
}

/** Applies the first three rules to a statement, and returns the construct that takes its value. */
function followOperands(
  items: Statement,
  claims: ClaimsByOffset,
  stored: ReadonlyMap<Variable, OriginSpan>,
  place: Item | null,
): OriginSpan | null {
  let taker: OriginSpan | null = null;
  const readsVariables = !isSharedExit(items[0]);
  for (let i = items.length - 1; i >= 0; i--) {
    const item = items[i];
    const { parent, variable, offset } = item;
    const byOperands = (offset >= 0 && claims[offset]?.taker) || item.byOperands;
    const byVariables = (variable && item !== place && readsVariables && stored.get(variable)) || item.byVariables;
    taker = byOperands ?? byVariables;
    if (variable === null && item.op !== Op.AddressOf) item.owner ??= taker;
    if (parent === null) continue;
    if (byOperands) parent.byOperands = spanAround(byOperands, parent.byOperands);
    else if (byVariables) parent.byVariables = byVariables;
  }
  for (let i = 1; i < items.length; i++) items[i].owner ??= items[i].parent?.owner ?? null;
  return taker;
}

/** The fourth rule. */
function followStores(statements: readonly Statement[], printed: ReadonlySet<Variable>): void {
  const readers = new Map<Variable, OriginSpan>();
  for (let i = statements.length - 1; i >= 0; i--) {
    const items = statements[i];
    if (items[0].owner === null && !isSharedExit(items[0])) {
      const read = items.find(({ variable }) => variable !== null && readers.has(variable))?.variable;
      const reader = read && readers.get(read);
      if (reader && reader.role >= Role.Statement) for (const item of items) item.owner ??= reader;
    }
    const place = placeOf(items);
    // Each branch that leads to a value on the stack stores it.
    if (place?.variable && !place.isOnStack) readers.delete(place.variable);
    for (let k = 0; k < items.length; k++) {
      const { variable, owner } = items[k];
      if (variable === null || owner === null || items[k] === place || printed.has(variable)) continue;
      readers.set(variable, spanAround(owner, readers.get(variable)));
    }
  }
}

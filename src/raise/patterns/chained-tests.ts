// Mono's compiler tries a switch's comparisons and jump tables one after another, and the gaps of a table lead to the next test.
//
//   switch (x - 66) { A, Next, B }; Next: if (x == 88) goto C; switch (x + 3) { D, E }; goto Default;

import { wrapInteger } from '../../csharp/numeric.ts';
import { Operator } from '../../csharp/operators.ts';
import type { Local } from '../../ir/body.ts';
import { labelOf } from '../../ir/expect.ts';
import { isLoad } from '../../ir/match.ts';
import { Flag, NOP, type Node, type NodeOf, Op } from '../../ir/node.ts';
import { Binary, Branch, Switch, Unary } from '../../ir/parts.ts';
import { Known } from '../../symbols/known.ts';
import type { ValueCase } from './buckets.ts';
import type { FlatCode } from './flat-code.ts';
import { integerIn, switchCode, type Tests } from './integer-tests.ts';

export interface ChainedTests extends Tests<bigint> {
  readonly hasTable: boolean;
}

/** One comparison or table. */
interface Link {
  readonly cases: readonly ValueCase[];
  readonly end: number;
  readonly isTable: boolean;
  /** If it jumps when it fails, the position that it jumps to; otherwise -1. */
  readonly otherwise: number;
  /** Where each of its jumps leads. */
  readonly jumps: readonly number[];
}

/** The `x` in `x`, `x - k` or `x + k`. */
function withoutShift(node: Node): Node {
  const isShift = node.op === Op.Binary && (node.operand === Operator.Subtract || node.operand === Operator.Add);
  return isShift && !node.has(Flag.Checked) && node.kids[Binary.Right].op === Op.Const ? node.kids[Binary.Left] : node;
}

/** If the statement may start a chain, the variable that it tests. */
export function chainedVariable(node: Node): Local | null {
  const test = node.op === Op.Branch ? node.kids[Branch.Condition] : NOP;
  const value = node.op === Op.JumpTable ? withoutShift(node.kids[Switch.Value]) : test.op === Op.Compare ? test.kids[Binary.Left] : NOP;
  return value.op === Op.Local && switchCode(value.operand.type) !== Known.None ? value.operand : null;
}

export function readChainedTests(code: FlatCode, start: number, key: Local): ChainedTests | null {
  const targets = new Map<bigint, number>();
  let hasTable = false;
  let link = linkAt(code, start, key);
  while (link !== null) {
    const onward = code.pastLabels(link.end);
    const next = link.otherwise < 0 && isOnlyWayIn(code, link, onward) ? linkAt(code, onward, key) : null;
    hasTable ||= link.isTable;
    // An earlier test of the same value wins.
    for (const { value, target } of link.cases) if (!targets.has(value) && (next === null || target !== onward)) targets.set(value, target);
    if (next === null) return result(code, start, link, targets, hasTable);
    link = next;
  }
  return null;
}

function result(code: FlatCode, start: number, last: Link, targets: ReadonlyMap<bigint, number>, hasTable: boolean): ChainedTests | null {
  const fallback = last.otherwise >= 0 ? last.otherwise : code.onward(last.end);
  const isInside = (target: number): boolean => target < 0 || (target > start && target < last.end);
  if (isInside(fallback) || [...targets.values()].some(isInside)) return null;
  const cases = [...targets].filter(([, target]) => !code.isSameTarget(target, fallback)).map(([value, target]) => ({ value, target }));
  cases.sort((a, b) => (a.value < b.value ? -1 : 1));
  const end = last.otherwise < 0 && code.isExit(last.end) ? last.end + 1 : last.end;
  return cases.length > 0 ? { cases, fallback, end, hasTable } : null;
}

/** Whether the labels between a link and `onward` are named by that link alone. */
function isOnlyWayIn(code: FlatCode, link: Link, onward: number): boolean {
  let uses = 0;
  for (let i = link.end; i < onward; i++) uses += labelOf(code.at(i)).uses;
  return uses === link.jumps.filter((target) => target === onward).length;
}

function linkAt(code: FlatCode, position: number, key: Local): Link | null {
  const node = code.at(position);
  const width = switchCode(key.type);
  const isLong = width === Known.Int64 || width === Known.UInt64;
  if (node.op === Op.JumpTable) {
    const low = isLong ? null : lowestIn(node.kids[Switch.Value], key);
    return low === null ? null : table(code, node, low, width, position + 1, []);
  }
  const test = node.op === Op.Branch ? node.kids[Branch.Condition] : NOP;
  const value = test.op === Op.Compare && isLoad(test.kids[Binary.Left], key) ? integerIn(test.kids[Binary.Right], width) : null;
  if (value === null) return null;
  if (test.operand === Operator.Less && isLong) return longTable(code, position, key, value);
  if (test.operand !== Operator.Equal && test.operand !== Operator.NotEqual) return null;
  const jump = code.target(labelOf(node));
  const [target, otherwise] = test.operand === Operator.Equal ? [jump, -1] : [code.onward(position + 1), jump];
  return jump < 0 ? null : { cases: [{ value, target }], end: position + 1, isTable: false, otherwise, jumps: [jump] };
}

/** The value of `key` for which `index` is zero. */
function lowestIn(index: Node, key: Local): bigint | null {
  if (!isLoad(withoutShift(index), key)) return null;
  if (index.op === Op.Local) return 0n;
  const { operand } = index.kids[Binary.Right];
  if (typeof operand !== 'bigint' && !Number.isInteger(operand)) return null;
  const shift = BigInt(operand as number | bigint);
  return index.operand === Operator.Add ? -shift : shift;
}

function table(code: FlatCode, node: NodeOf<Op.JumpTable>, low: bigint, width: Known, end: number, checks: readonly number[]): Link {
  const targets = node.operand.map((label) => code.target(label));
  // The index is computed in 32 bits at least, so a narrower key cannot reach every entry.
  const cases = targets
    .map((target, i) => ({ value: wrapInteger(low + BigInt(i), width < Known.Int32 ? Known.Int32 : width), target }))
    .filter(({ value }) => wrapInteger(value, width) === value);
  return { cases, end, isTable: true, otherwise: -1, jumps: [...checks, ...targets] };
}

/** Reads `if (key < low) goto Next; if (key > high) goto Next; switch ((int)(key - low)) …; Next:`. */
function longTable(code: FlatCode, position: number, key: Local, low: bigint): Link | null {
  const [below, above, node] = [code.at(position), code.at(position + 1), code.at(position + 2)];
  if (above.op !== Op.Branch || node.op !== Op.JumpTable || above.operand !== below.operand) return null;
  const width = switchCode(key.type);
  const high = low + BigInt(node.operand.length - 1);
  const [index] = node.kids;
  const [test] = above.kids;
  if (test.op !== Op.Compare || test.operand !== Operator.Greater || !isLoad(test.kids[Binary.Left], key)) return null;
  if (integerIn(test.kids[Binary.Right], width) !== high || index.op !== Op.Convert || index.type.known !== Known.Int32) return null;
  // Bounds from 0 to `long.MaxValue` select the same values whether the comparisons are signed or not.
  const hasKeysSign = [below, above].every(({ kids }) => kids[Branch.Condition].has(Flag.Unsigned) === (width === Known.UInt64));
  if (!hasKeysSign && (low < 0n || wrapInteger(high, Known.Int64) !== high)) return null;
  const outside = code.target(above.operand);
  if (lowestIn(index.kids[Unary.Operand], key) !== low || !code.isSameTarget(outside, code.onward(position + 3))) return null;
  return table(code, node, low, width, position + 3, [outside, outside]);
}

// Reads the code that picks a section by an integer: a binary search whose leaves try up to three buckets in turn.
//
//   if (x > 9) goto Upper; if (x == 1) goto A; if ((uint)(x - 8) <= 1) goto B; goto Default;
//   Upper: switch (x - 20) { C, D, E }; if (x != 99) goto Default; F: …

import { wrapInteger } from '../../csharp/numeric.ts';
import { Operator } from '../../csharp/operators.ts';
import type { Local } from '../../ir/body.ts';
import { expectOp, labelOf } from '../../ir/expect.ts';
import { isLoad, isSharedLabel, isStackLoad, storedLocal } from '../../ir/match.ts';
import { Flag, type Node, Op } from '../../ir/node.ts';
import { Assign, Binary, Branch, Switch, Unary } from '../../ir/parts.ts';
import { isUntyped, isWideUnsigned } from '../../ir/typing.ts';
import { isUnsignedCode, Known } from '../../symbols/known.ts';
import type { Type } from '../../symbols/type.ts';
import { type Bucket, BucketKind, bucketsOf, sameBuckets, type ValueCase, writtenCases } from './buckets.ts';
import type { FlatCode } from './flat-code.ts';

const MAX_RANGE = 4096n;
const MAX_LEAF_BUCKETS = 3;

/** A run of tests of one variable, which ends before `end`. */
export interface Tests<V> {
  readonly cases: readonly ValueCase<V>[];
  readonly fallback: number;
  readonly end: number;
}

export interface IntegerTests extends Tests<bigint> {
  readonly buckets: readonly Bucket[];
  /** Whether the compiler would make just these tests of these cases. */
  readonly isExact: boolean;
}

interface ReadBucket extends Bucket {
  readonly cases: readonly ValueCase[];
  readonly end: number;
  /** If the test jumps when it fails, the position that it jumps to; otherwise -1. */
  readonly otherwise: number;
}

/** The integer type that a switch on this type works in, or `Known.None`. */
export function switchCode(type: Type): Known {
  const code = type.def?.isMissing && type.isValueType ? Known.Int32 : type.code;
  return code >= Known.Char && code <= Known.UInt64 ? code : Known.None;
}

/** An integer constant as a value of the type, or null if it is none or does not fit. */
export function integerIn(node: Node, code: Known): bigint | null {
  if (node.op !== Op.Const || node.operand === null || !isUntyped(node)) return null;
  const bits = BigInt(node.operand as number | bigint);
  const value = wrapInteger(bits, code);
  return value === bits || isWideUnsigned(code) ? value : null;
}

export function withoutOffset(node: Node): Node {
  return node.op === Op.Binary && node.operand === Operator.Subtract && node.flags === 0 && node.kids[Binary.Right].op === Op.Const
    ? node.kids[Binary.Left]
    : node;
}

/** If the statement may be one of a switch's tests, the variable that it tests. */
export function testedVariable(node: Node): Local | null {
  let value = node;
  if (node.op === Op.JumpTable) [value] = node.kids;
  else if (
    node.op === Op.Branch &&
    node.kids[Branch.Condition].op === Op.Compare &&
    node.kids[Branch.Condition].kids[Binary.Right].op === Op.Const
  )
    [value] = node.kids[Branch.Condition].kids;
  else if (node.op === Op.Assign && isStackLoad(node.kids[Assign.Place])) [, value] = node.kids;
  else return null;
  value = withoutOffset(value);
  return value.op === Op.Local ? value.operand : null;
}

export function readIntegerTests(code: FlatCode, start: number, key: Local): IntegerTests | null {
  return switchCode(key.type) === Known.None ? null : new Reader(code, key).read(start);
}

class Reader {
  private readonly code: FlatCode;
  private readonly key: Local;
  private readonly width: Known;
  private buckets: ReadBucket[] = [];
  private fallback = -1;

  constructor(code: FlatCode, key: Local) {
    this.code = code;
    this.key = key;
    this.width = switchCode(key.type);
  }

  read(start: number): IntegerTests | null {
    if (this.pivotAt(start) !== null) {
      const end = this.search(start);
      if (end >= 0 && this.code.isClosed(start, end)) return this.result(this.buckets, this.fallback, end);
      this.buckets = [];
      this.fallback = -1;
    }
    this.leaf(start);
    // The default's section may follow at once, and start with a test of its own.
    let longest: IntegerTests | null = null;
    for (let count = this.buckets.length; count > 0; count--) {
      const last = this.buckets[count - 1];
      const end = this.endAfter(last);
      if (!this.code.isClosed(start, end)) continue;
      const tests = this.result(this.buckets.slice(0, count), this.fallbackAfter(last), end);
      if (tests.isExact && count <= MAX_LEAF_BUCKETS) return tests;
      longest ??= { cases: tests.cases, fallback: tests.fallback, end, buckets: tests.buckets, isExact: false };
    }
    return longest;
  }

  private result(buckets: readonly ReadBucket[], exit: number, end: number): IntegerTests {
    const { code } = this;
    let fallback = exit;
    // The last jump may have become a copy of a `ret` or `leave`. Conditional jumps to the default still name the original.
    if (code.isExit(exit) && !code.isLabelled(exit)) {
      for (const bucket of buckets) {
        for (const { target } of bucket.cases) {
          const isShared = target === code.statements.length - 1 || isSharedLabel(code.at(target - 1));
          if (target > fallback && code.isSameTarget(exit, target) && isShared) fallback = target;
        }
      }
    }
    const cases: ValueCase[] = [];
    for (const bucket of buckets)
      for (const one of bucket.kind === BucketKind.Table ? writtenCases(bucket.cases, (to) => to === fallback) : bucket.cases)
        cases.push(one);
    return { cases, fallback, end, buckets, isExact: sameBuckets(bucketsOf(cases), buckets) };
  }

  private pivotAt(position: number): bigint | null {
    const node = this.code.at(position);
    const [test] = node.kids;
    if (node.op !== Op.Branch || test.op !== Op.Compare || test.operand !== Operator.Greater || !isLoad(test.kids[Binary.Left], this.key))
      return null;
    const hasSign = test.has(Flag.Unsigned) ? isUnsignedCode(this.width) : !isWideUnsigned(this.width);
    return hasSign ? integerIn(test.kids[Binary.Right], this.width) : null;
  }

  /** Reads the binary search that begins at `start`. Returns the position where it ends, or -1. */
  private search(start: number): number {
    const { code, buckets } = this;
    const pivot = this.pivotAt(start);
    const upper = pivot === null ? -1 : code.target(labelOf(code.at(start)));
    if (pivot !== null && upper > start && !code.isSameTarget(upper, this.fallback)) {
      const middle = this.search(start + 1);
      if (middle < 0 || code.pastLabels(middle) !== upper || buckets[buckets.length - 1].high !== pivot) return -1;
      return this.search(upper);
    }
    const before = buckets.length;
    this.leaf(start);
    if (buckets.length === before) return -1;
    const last = buckets[buckets.length - 1];
    const fallback = this.fallbackAfter(last);
    if (this.fallback >= 0 && !code.isSameTarget(this.fallback, fallback)) return -1;
    if (this.fallback < 0 || code.isLabelled(fallback)) this.fallback = fallback;
    return this.endAfter(last);
  }

  private fallbackAfter(last: ReadBucket): number {
    return last.otherwise >= 0 ? last.otherwise : this.code.onward(last.end);
  }

  private endAfter(last: ReadBucket): number {
    return last.otherwise < 0 && this.code.isExit(last.end) ? last.end + 1 : last.end;
  }

  private leaf(start: number): void {
    const { buckets, code } = this;
    for (let position = start; position !== this.fallback; ) {
      const bucket = this.bucketAt(position);
      if (bucket === null || (buckets.length > 0 && bucket.low <= buckets[buckets.length - 1].high)) return;
      buckets.push(bucket);
      if (bucket.otherwise >= 0) return;
      position = code.at(position).op === Op.Assign ? code.pastLabels(bucket.end) : bucket.end;
    }
  }

  /** The `k` in `key - k`. */
  private offsetIn(node: Node): bigint | null {
    if (!isLoad(withoutOffset(node), this.key)) return null;
    return node.op === Op.Local ? 0n : integerIn(node.kids[Binary.Right], this.width);
  }

  private bucketAt(position: number): ReadBucket | null {
    const { code } = this;
    const node = code.at(position);
    if (node.op === Op.JumpTable) return this.table(this.offsetIn(node.kids[Switch.Value]), position);
    if (node.op === Op.Assign) return this.longTable(position);
    const [test] = node.kids;
    if (node.op !== Op.Branch || test.op !== Op.Compare) return null;
    const isInverted = test.operand === Operator.NotEqual || test.operand === Operator.Greater;
    const target = isInverted ? code.onward(position + 1) : code.target(node.operand);
    const otherwise = isInverted ? code.target(node.operand) : -1;
    const operand = integerIn(test.kids[Binary.Right], this.width);
    if (operand === null || target < 0) return null;
    if (test.operand === Operator.Equal || test.operand === Operator.NotEqual)
      return isLoad(test.kids[Binary.Left], this.key) ? this.bucket(BucketKind.Single, operand, [target], position + 1, otherwise) : null;
    if (!test.has(Flag.Unsigned) || !(isInverted || test.operand === Operator.LessOrEqual) || operand < 1n || operand > MAX_RANGE)
      return null;
    const targets = new Array<number>(Number(operand) + 1).fill(target);
    return this.bucket(BucketKind.Range, this.offsetIn(test.kids[Binary.Left]), targets, position + 1, otherwise);
  }

  private table(low: bigint | null, position: number): ReadBucket | null {
    const targets = expectOp(this.code.at(position), Op.JumpTable).operand.map((label) => this.code.target(label));
    return targets.length === 0 ? null : this.bucket(BucketKind.Table, low, targets, position + 1, -1);
  }

  /**
   * Reads a jump table on a 64-bit key, which needs a range check of its own.
   *
   *   s = key - k; if (s > n) goto Next; switch ((uint)s) …; Next:
   */
  private longTable(position: number): ReadBucket | null {
    const { code } = this;
    const index = storedLocal(code.at(position));
    const check = code.at(position + 1);
    const table = code.at(position + 2);
    if (index?.uses !== 2 || check.op !== Op.Branch || table.op !== Op.JumpTable) return null;
    const [test] = check.kids;
    const [narrowed] = table.kids;
    if (test.op !== Op.Compare || test.operand !== Operator.Greater || !test.has(Flag.Unsigned) || !isLoad(test.kids[Binary.Left], index))
      return null;
    if (narrowed.op !== Op.Convert || !isLoad(narrowed.kids[Unary.Operand], index)) return null;
    const isInRange = integerIn(test.kids[Binary.Right], this.width) === BigInt(table.operand.length - 1);
    if (!isInRange || !code.isSameTarget(code.target(check.operand), code.onward(position + 3))) return null;
    return this.table(this.offsetIn(code.at(position).kids[Assign.Value]), position + 2);
  }

  private bucket(kind: BucketKind, low: bigint | null, targets: readonly number[], end: number, otherwise: number): ReadBucket | null {
    if (low === null) return null;
    const high = low + BigInt(targets.length - 1);
    if (wrapInteger(high, this.width) !== high) return null;
    return { kind, low, high, end, otherwise, cases: targets.map((target, i) => ({ value: low + BigInt(i), target })) };
  }
}

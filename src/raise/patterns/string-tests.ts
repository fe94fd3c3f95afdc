// Reads the code that picks a section by a string or a span of characters: comparisons in turn,
// or first a switch on the hash, or on the length and then one character.
//
//   h = ComputeStringHash(s); switch (h) { case 0xE40C292C: if (s == "a") goto A; goto Default; … }
//   n = s.Length; switch (n) { case 2: c = s[1]; switch (c) { case 'b': if (s == "ab") goto A; … } }

import { profileOf } from '../../compiler/profile.ts';
import { hashesNullAsEmpty, isCompilerHelper } from '../../compiler/shapes/helpers.ts';
import { Operator } from '../../csharp/operators.ts';
import { isSpan } from '../../csharp/type-facts.ts';
import type { Local } from '../../ir/body.ts';
import { labelOf, methodOf } from '../../ir/expect.ts';
import { comparedWithNull, int32Of, isCall, isInteger, isSingleStore, localOf, storedLocal } from '../../ir/match.ts';
import { Flag, NOP, type Node, Op } from '../../ir/node.ts';
import { Argument, Assign, Binary, Branch, Deref, Instance, Unary } from '../../ir/parts.ts';
import { mentions } from '../../ir/walk.ts';
import { Known } from '../../symbols/known.ts';
import type { Type } from '../../symbols/type.ts';
import type { ValueCase } from './buckets.ts';
import type { FlatCode } from './flat-code.ts';
import { type IntegerTests, readIntegerTests, type Tests } from './integer-tests.ts';

const MAX_COMPARED = 6;

export interface StringTests extends Tests<string | null> {
  /** Whether it first switches on the hash or the length. Only a `switch` does that, never a chain of `if`s. */
  readonly isIndexed: boolean;
}

export function isText(type: Type): boolean {
  return type.known === Known.String || (isSpan(type) && type.args[0].known === Known.Char);
}

/** The constant that a call compares its first argument with. */
export function comparedText(node: Node): string | null {
  if (node.op !== Op.Call || node.kids.length !== 2) return null;
  let [, text] = node.kids;
  if (isCall(node, Known.MemoryExtensions, 'SequenceEqual') && isCall(text, Known.MemoryExtensions, 'AsSpan') && text.kids.length === 1)
    [text] = text.kids;
  else if (!isCall(node, Known.String, 'op_Equality')) return null;
  return text.op === Op.Const && typeof text.operand === 'string' ? text.operand : null;
}

function isHash(node: Node): boolean {
  return (
    node.op === Op.Call &&
    node.kids.length === 1 &&
    isCompilerHelper(node.operand) &&
    /Compute(String|(ReadOnly)?Span)Hash$/.test(node.operand.name)
  );
}

/** FNV-1a over UTF-16 units. */
function hashOf(text: string | null): bigint {
  if (text === null) return 0n;
  let hash = 0x811c9dc5;
  for (let i = 0; i < text.length; i++) hash = Math.imul(hash ^ text.charCodeAt(i), 0x1000193);
  return BigInt(hash >>> 0);
}

/** If the statement may start a switch on text, the variable that it tests. */
export function testedText(node: Node): Local | null {
  let test = node.op === Op.Branch ? node.kids[Branch.Condition] : node.op === Op.Assign ? node.kids[Assign.Value] : NOP;
  if (test.op === Op.Not || test.op === Op.Compare) [test] = test.kids;
  const local = localOf((test.op === Op.Call || test.op === Op.Property) && test.kids.length > 0 ? test.kids[Instance.Receiver] : test);
  return local !== null && isText(local.type) ? local : null;
}

export function readStringTests(code: FlatCode, start: number, key: Local): StringTests | null {
  return new Reader(code, key).read(start);
}

/** Mono's compiler writes `string.Empty` for `""`. */
export function isEmptyString({ op, operand }: Node): boolean {
  return op === Op.Field && operand.owner.known === Known.String && operand.name === 'Empty';
}

function comparesWithEmpty(test: Node): boolean {
  return isCall(test, Known.String, 'op_Equality') && isEmptyString(test.kids[Argument.Second]);
}

interface Comparison extends ValueCase<string | null> {
  /** It is Visual Basic's test for "", which null passes too. */
  readonly takesNull: boolean;
  readonly otherwise: number;
  readonly end: number;
}

class Reader {
  private readonly code: FlatCode;
  private readonly key: Local;
  /** Each case with the position of its comparison, which gives the source order. */
  private cases: (ValueCase<string | null> & { readonly order: number })[] = [];
  private readonly positions = new Set<number>();
  private end = 0;
  private fallback = -1;

  constructor(code: FlatCode, key: Local) {
    this.code = code;
    this.key = key;
  }

  read(start: number): StringTests | null {
    const { code } = this;
    let isIndexed = false;
    // `case null` has a test of its own, which splits the other cases into a group before it and a group after it.
    for (let position = start, isOpen = true; ; position = this.fallback) {
      const indexed = isOpen ? this.indexed(position) : null;
      if (indexed === false) return null;
      if (indexed) {
        isIndexed = true;
        isOpen = false;
      } else {
        const comparison = this.comparisonAt(position);
        if (comparison === null || (!isOpen && comparison.value !== null)) break;
        if (position !== start && code.isLabelled(position) && !code.isClosed(start, position + 1)) break;
        this.take(comparison, position);
        this.fallback = comparison.otherwise;
        isOpen = true;
      }
      if (this.fallback !== code.pastLabels(this.end)) break;
    }
    const { cases, end, fallback } = this;
    for (let i = start; i < end; i++) if (!this.positions.has(i) && code.at(i).op !== Op.Label) return null;
    const isOutside = ({ target }: { target: number }): boolean => target >= end || (target >= 0 && target < start);
    if (cases.length === 0 || !cases.every(isOutside) || !code.isClosed(start, end)) return null;
    if (new Set(cases.map(({ value }) => value)).size < cases.length) return null;
    return { cases: cases.sort((a, b) => a.order - b.order), fallback, end, isIndexed };
  }

  private consume(start: number, end: number): void {
    for (let i = start; i < end; i++) this.positions.add(i);
    this.end = Math.max(this.end, end);
  }

  private take({ value, target, end, takesNull }: Comparison, position: number): void {
    if (takesNull) this.cases.push({ value: null, target, order: position });
    this.cases.push({ value, target, order: position });
    this.consume(position, end);
  }

  private isMember(node: Node, name: string): boolean {
    return (
      node.op === Op.Property &&
      node.operand.name === name &&
      node.operand.owner === this.key.type &&
      localOf(node.kids[Instance.Receiver]) === this.key
    );
  }

  private isNullJump(node: Node): boolean {
    return node.op === Op.Branch && comparedWithNull(node.kids[Branch.Condition], Operator.Equal).operand === this.key;
  }

  private comparisonAt(start: number): Comparison | null {
    const { code, key } = this;
    if (this.isNullJump(code.at(start))) {
      const empty = this.testAt(start + 1, true);
      if (empty?.value === '' && code.isSameTarget(empty.otherwise, code.target(labelOf(code.at(start))))) return empty;
    }
    return this.testAt(start, key.type.known !== Known.String);
  }

  private testAt(position: number, mayTestLength: boolean): Comparison | null {
    const { code, key } = this;
    const node = code.at(position);
    if (node.op !== Op.Branch) return null;
    let isInverted = node.kids[Branch.Condition].op === Op.Not;
    const test = isInverted ? node.kids[Branch.Condition].kids[Unary.Operand] : node.kids[Branch.Condition];
    const takesNull = isCall(test, Known.String, 'IsNullOrEmpty') && test.has(Flag.Implied);
    let value = takesNull || comparesWithEmpty(test) ? '' : comparedText(test);
    // For `case ""` Roslyn tests the length, so there a comparison with it is the author's.
    const isAuthors = value === '' && !takesNull && !profileOf(code.body.method.module).flowMayChange;
    if (value !== null ? isAuthors || test.kids[Argument.First].operand !== key : test.op !== Op.Compare) return null;
    if (value === null) {
      isInverted = test.operand === Operator.NotEqual;
      if (!isInverted && test.operand !== Operator.Equal) return null;
      if (mayTestLength && isInteger(test.kids[Binary.Right], 0) && this.isMember(test.kids[Binary.Left], 'get_Length')) value = '';
      else if (comparedWithNull(test, isInverted ? Operator.NotEqual : Operator.Equal).operand !== key) return null;
    }
    const jumped = code.target(node.operand);
    const next = code.onward(position + 1);
    const end = !isInverted && code.isExit(position + 1) ? position + 2 : position + 1;
    return { value, takesNull, target: isInverted ? next : jumped, otherwise: isInverted ? jumped : next, end };
  }

  /** `t = …` and then a switch on `t`, which nothing else reads. */
  private switchOnTemporary(position: number): IntegerTests | null {
    const { code } = this;
    const temporary = storedLocal(code.at(position));
    const tests = temporary && isSingleStore(temporary) ? readIntegerTests(code, position + 1, temporary) : null;
    if (temporary === null || tests === null) return null;
    let uses = 0;
    for (let i = position + 1; i < tests.end; i++) uses += mentions(code.at(i), temporary);
    return uses === temporary.uses ? tests : null;
  }

  /** Reads a switch on the hash or the length. Null if none starts here, and false if one starts but cannot be read. */
  private indexed(start: number): boolean | null {
    const { code, key } = this;
    const hasNullJump = this.isNullJump(code.at(start));
    const position = hasNullJump ? start + 1 : start;
    if (code.at(position).op !== Op.Assign) return null;
    const [, value] = code.at(position).kids;
    const isByLength = this.isMember(value, 'get_Length') && hasNullJump === (key.type.known === Known.String);
    const tests =
      isByLength || (!hasNullJump && isHash(value) && value.kids[Argument.First].operand === key) ? this.switchOnTemporary(position) : null;
    if (tests === null || (hasNullJump && !code.isSameTarget(code.target(labelOf(code.at(start))), tests.fallback))) return null;
    this.fallback = hasNullJump ? code.target(labelOf(code.at(start))) : tests.fallback;
    this.consume(start, tests.end);
    const before = this.cases.length;
    const nullAs = !isByLength && hashesNullAsEmpty(methodOf(value)) ? '' : null;
    const isRead = tests.cases.every(({ value, target }) =>
      isByLength ? this.ofLength(Number(value), target) : this.chain(target, (text) => hashOf(text ?? nullAs) === value),
    );
    // With this few cases the compiler compares the strings in turn, so a switch on the length is the author's own.
    return isRead && (!isByLength || this.cases.length - before > MAX_COMPARED);
  }

  private ofLength(length: number, position: number): boolean {
    if (length === 0) return this.cases.push({ value: '', target: position, order: -1 }) > 0;
    const [, value] = this.code.at(position).kids;
    const element = value?.op === Op.Deref ? value.kids[Deref.Address] : (value ?? NOP);
    if (!this.isMember(element, 'get_Chars') && !this.isMember(element, 'get_Item'))
      return this.chain(position, (text) => text?.length === length);
    const index = int32Of(element.kids[Instance.FirstArgument]);
    const tests = this.switchOnTemporary(position);
    if (tests === null || index === null || index < 0 || index >= length || !this.code.isSameTarget(tests.fallback, this.fallback))
      return false;
    this.consume(position, tests.end);
    return tests.cases.every(({ value: unit, target }) =>
      length === 1
        ? this.cases.push({ value: String.fromCharCode(Number(unit)), target, order: position })
        : this.chain(target, (text) => text?.length === length && text.charCodeAt(index) === Number(unit)),
    );
  }

  /** Reads the comparisons that follow a match of the hash, length or character. `canReach` says which strings can get this far. */
  private chain(start: number, canReach: (text: string | null) => boolean): boolean {
    for (let position = start; !this.code.isSameTarget(position, this.fallback); ) {
      const comparison = this.positions.has(position) ? null : this.comparisonAt(position);
      if (comparison === null || !canReach(comparison.value) || (comparison.takesNull && !canReach(null))) return false;
      this.take(comparison, position);
      position = comparison.otherwise;
    }
    return true;
  }
}

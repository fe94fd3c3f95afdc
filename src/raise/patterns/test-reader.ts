// Reads a condition, such as `x != null && x.A > 1`, as tests of a decision graph.

import { LanguageVersion } from '../../csharp/language.ts';
import { wrapInteger } from '../../csharp/numeric.ts';
import { isComparison, Operator, operatorByMethodName } from '../../csharp/operators.ts';
import { isNullable } from '../../csharp/type-facts.ts';
import { unionOf } from '../../csharp/unions.ts';
import { expectOp, methodOf } from '../../ir/expect.ts';
import { isCall, isNull } from '../../ir/match.ts';
import { Flag, NO_TYPE, NOP, type Node, type NodeOf, Op } from '../../ir/node.ts';
import { AddressOf, Argument, Binary } from '../../ir/parts.ts';
import { designationOf, isKind, PatternKind, shapeOf } from '../../ir/patterns.ts';
import { isWideUnsigned } from '../../ir/typing.ts';
import { isFloatCode, isUnsignedCode, Known } from '../../symbols/known.ts';
import type { Type } from '../../symbols/type.ts';
import { type Atom, Decision, Step, Test } from './decisions.ts';
import { comparedWithEmpty } from './empty-text.ts';
import { integerIn, switchCode, withoutOffset } from './integer-tests.ts';
import { comparedText } from './string-tests.ts';
import { SubjectReader, type View } from './subject-reader.ts';

const MAX_RANGE = 256n;

export class TestReader extends SubjectReader {
  /** Every test read. */
  readonly atoms = new Set<Atom>();
  /** The first version of C# whose patterns can make these tests, for cases where the pattern's form does not show that. */
  version = LanguageVersion.CSharp7;

  /** Adds the condition's tests at the tail of the graph. Returns false if no pattern makes them. */
  condition(node: Node, whenTrue: Decision, whenFalse: Decision): boolean {
    const [left, right] = node.kids;
    switch (node.op) {
      case Op.Not:
        return this.condition(left, whenFalse, whenTrue);
      case Op.AndAlso:
      case Op.OrElse: {
        const isAnd = node.op === Op.AndAlso;
        const empty = comparedWithEmpty(left, right, isAnd);
        if (empty !== NOP) return isAnd ? this.emptyText(empty, whenTrue, whenFalse) : this.emptyText(empty, whenFalse, whenTrue);
        const second = new Decision();
        if (!(isAnd ? this.condition(left, second, whenFalse) : this.condition(left, whenTrue, second))) return false;
        this.tail = second;
        return this.condition(right, whenTrue, whenFalse);
      }
      case Op.Is:
        return isNullable(left.type) && !isKind(right, PatternKind.Object) && !isKind(right, PatternKind.Any)
          ? this.nullableTest(left, right, whenTrue, whenFalse)
          : this.declaration(left, expectOp(right, Op.Pattern), whenTrue, whenFalse);
      case Op.Compare:
        return this.comparison(node, whenTrue, whenFalse);
    }
    if (node.op === Op.Call && node.operand.owner.known === Known.Decimal) return this.decimalComparison(node, whenTrue, whenFalse);
    if (isCall(node, Known.Double, 'IsNaN') || isCall(node, Known.Single, 'IsNaN')) {
      const view = this.used(left);
      return (
        view?.type === node.operand.owner &&
        this.branch(view.subject.atom(Test.Value, view.type, Operator.Equal, Number.NaN), whenTrue, whenFalse)
      );
    }
    const isOfUnion =
      (node.op === Op.Call || node.op === Op.Property) && left && unionOf(left.type.withoutRef)?.shortcuts.includes(node.operand);
    if (isOfUnion) return this.unionShortcut(node, whenTrue, whenFalse);
    const hasValue = isCall(node, Known.Nullable, 'get_HasValue');
    const text = comparedText(node);
    const view = this.used(hasValue || text !== null ? left : node);
    if (view === null) return false;
    if (hasValue) return this.branch(view.subject.isNull, whenFalse, whenTrue);
    const type = text === null ? view.type : node.kids[Argument.Second].op === Op.Const ? right.type : right.kids[Argument.First].type;
    if (text !== null && methodOf(node).name === 'SequenceEqual') this.version = LanguageVersion.CSharp11;
    if (text === null && type.known !== Known.Boolean) return false;
    return this.branch(view.subject.atom(Test.Value, type, Operator.Equal, text ?? true), whenTrue, whenFalse);
  }

  /** Makes the tail a test of `atom`. `whenFalse` becomes the new tail. */
  branch(atom: Atom, whenTrue: Decision, whenFalse: Decision): true {
    const { tail } = this;
    tail.atom = atom;
    tail.next = whenTrue;
    tail.otherwise = whenFalse;
    this.tail = whenFalse;
    this.atoms.add(atom);
    return true;
  }

  /** `union.HasValue` or `union.TryGetValue(out x)`, which stand for tests of its `Value`. */
  private unionShortcut({ kids: [receiver, result] }: Node, whenTrue: Decision, whenFalse: Decision): boolean {
    const union = unionOf(receiver.type.withoutRef);
    const view = this.used(receiver);
    if (!union?.value || view === null) return false;
    const subject = view.subject.child(Step.Member, union.value.returnType, union.value.owner, union.value);
    subject.union = union;
    if (result === undefined) return this.branch(subject.isNull, whenFalse, whenTrue);
    const place = result.op === Op.AddressOf ? result.kids[AddressOf.Place] : result;
    const { type } = place;
    if (place.op !== Op.Local || place === result || type.known === Known.Nullable || type === subject.type) return false;
    return (
      this.define(place.operand, { subject, type, isTentative: false }) && this.branch(subject.atom(Test.Type, type), whenTrue, whenFalse)
    );
  }

  private emptyText(text: Node, whenTrue: Decision, whenFalse: Decision): boolean {
    const view = this.used(text);
    return view !== null && this.branch(view.subject.atom(Test.Value, view.type, Operator.Equal, ''), whenTrue, whenFalse);
  }

  /** `value is not null`, or `value is` a `bool` or an integer. */
  private nullableTest(value: Node, test: Node, whenTrue: Decision, whenFalse: Decision): boolean {
    const isNegated = isKind(test, PatternKind.Not);
    const { kind, value: constant } = shapeOf(isNegated ? test.kids[0] : test);
    const view = kind === PatternKind.Constant && isNegated === (constant === null) ? this.used(value) : null;
    if (view === null) return false;
    const { subject } = view;
    if (isNegated) return this.branch(subject.isNull, whenFalse, whenTrue);
    this.branch(subject.isNull, whenFalse, new Decision());
    // A graph tests a `bool` only against `true`.
    const atom = subject.atom(Test.Value, value.type.withoutNullable, Operator.Equal, constant === false ? true : constant);
    return constant === false ? this.branch(atom, whenFalse, whenTrue) : this.branch(atom, whenTrue, whenFalse);
  }

  /** `value is T x`, `value is { } x` or `value is var x`. */
  private declaration(value: Node, test: NodeOf<Op.Pattern>, whenTrue: Decision, whenFalse: Decision): boolean {
    if (isKind(test.kids[0] ?? NOP, PatternKind.Positional)) return this.positional(value, test, whenTrue, whenFalse);
    const variable = test.kids.length === 1 ? designationOf(test) : null;
    const view = variable && !isKind(test, PatternKind.List) ? this.used(value) : null;
    if (variable === null || view === null || !this.define(variable, { ...view, type: variable.type, isTentative: false })) return false;
    const { subject } = view;
    if (isKind(test, PatternKind.Any)) {
      this.tail.next = whenTrue;
      return true;
    }
    const isNullTest = test.type === NO_TYPE || test.type === subject.type.withoutNullable;
    return isNullTest
      ? this.branch(subject.isNull, whenFalse, whenTrue)
      : this.branch(subject.atom(Test.Type, test.type), whenTrue, whenFalse);
  }

  /** `value is T(var a, _)`, with or without its type and a variable for the whole. */
  private positional(value: Node, test: NodeOf<Op.Pattern>, whenTrue: Decision, whenFalse: Decision): boolean {
    const variable = designationOf(test);
    const parts = test.kids[0].kids;
    const isPlain =
      test.kids.length === (variable ? 2 : 1) && parts.every((part) => isKind(part, PatternKind.Any) && part.type !== NO_TYPE);
    const view = isPlain ? this.used(value) : null;
    if (view === null || (variable && !this.define(variable, { ...view, type: variable.type, isTentative: false }))) return false;
    const { subject } = view;
    const type = test.type === NO_TYPE ? view.type : test.type;
    const passed = new Decision();
    if (test.type !== NO_TYPE && type !== subject.type) this.branch(subject.atom(Test.Type, type), passed, whenFalse);
    else if (!type.isValueType) this.branch(subject.isNull, whenFalse, passed);
    else this.tail.next = passed;
    this.tail = passed;
    const targets = parts.map((part) => part.kids[0] ?? part);
    if (!this.takeApart(subject, type, targets)) return false;
    this.tail.next = whenTrue;
    return true;
  }

  private comparison(node: NodeOf<Op.Compare>, whenTrue: Decision, whenFalse: Decision): boolean {
    const [left, right] = node.kids;
    if (right.op !== Op.Const) return false;
    const isNegated = node.operand === Operator.NotEqual;
    const operator = isNegated ? Operator.Equal : node.operand;
    const [yes, no] = isNegated ? [whenFalse, whenTrue] : [whenTrue, whenFalse];
    if (isNull(right)) {
      const view = operator === Operator.Equal ? this.read(left) : null;
      if (view === null) return false;
      return view.isTentative ? this.branch(view.subject.atom(Test.Type, view.type), no, yes) : this.branch(view.subject.isNull, yes, no);
    }
    const isUnsigned = node.has(Flag.Unsigned);
    const operand = isUnsigned ? withoutOffset(left) : left;
    const view = this.used(operand);
    if (view === null) return false;
    const { subject, type } = view;
    if (isFloatCode(type.code)) {
      const isNumber = right.type === type && !Number.isNaN(right.operand);
      return isNumber && this.branch(subject.atom(Test.Value, type, operator, right.operand as number), yes, no);
    }
    const code = switchCode(type);
    const value = code === Known.None ? null : integerIn(right, code);
    if (value === null) return false;
    if (isUnsigned && (operand !== left || !isUnsignedCode(code))) {
      const low = operand === left ? 0n : integerIn(left.kids[Binary.Right], code);
      if (operator === Operator.LessOrEqual) return this.range(view, low, value, yes, no);
      return operator === Operator.Greater && this.range(view, low, value, no, yes);
    }
    if (operator !== Operator.Equal && !isUnsigned && isWideUnsigned(code)) return false;
    return this.branch(subject.atom(Test.Value, type, operator, value), yes, no);
  }

  /** Reads a comparison with a `decimal` constant, if a JavaScript `number` holds that constant with the same digits. */
  private decimalComparison({ operand: method, kids: [left, right] }: NodeOf<Op.Call>, whenTrue: Decision, whenFalse: Decision): boolean {
    const operator = operatorByMethodName(method.name)?.operator;
    if (operator === undefined || !isComparison(operator) || operator === Operator.NotEqual) return false;
    const view = right.op === Op.Const && String(Number(right.operand)) === right.operand ? this.used(left) : null;
    return view !== null && this.branch(view.subject.atom(Test.Value, view.type, operator, Number(right.operand)), whenTrue, whenFalse);
  }

  /** Reads the range check `(uint)(x - low) <= more` as one test for each constant in the range. */
  private range({ subject, type }: View, low: bigint | null, more: bigint, inside: Decision, outside: Decision): boolean {
    if (low === null || more < 0n || more > MAX_RANGE || !fits(low + more, type)) return false;
    for (let i = 0n; i <= more; i++)
      this.branch(subject.atom(Test.Value, type, Operator.Equal, low + i), inside, i < more ? new Decision() : outside);
    return true;
  }
}

function fits(value: bigint, type: Type): boolean {
  return wrapInteger(value, switchCode(type)) === value;
}

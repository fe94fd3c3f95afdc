// A positional pattern calls `Deconstruct` and tests the results where they are. A deconstruction would first copy them to its variables.
// The call becomes a pattern of `var`s here, and `subpatterns` moves the tests into it.
//
//   if (x == null) goto No; x.Deconstruct(out a, out b);    =>    if (!(x is (var a, var b))) goto No;
//   (&p).Deconstruct(out a, out b); return a == 1;          =>    return p is (var a, var b) && a == 1;

import { tupleLength } from '../../csharp/annotations.ts';
import { LanguageVersion } from '../../csharp/language.ts';
import { Operator } from '../../csharp/operators.ts';
import { Feature, type Local } from '../../ir/body.ts';
import { branch, load, logical, negate } from '../../ir/build.ts';
import { addLoad, addStore, dropAddress, dropLoad, retire } from '../../ir/counts.ts';
import { labelOf, methodOf } from '../../ir/expect.ts';
import { comparedWithNull, isLoad, localOf, storedLocal, storedValue } from '../../ir/match.ts';
import { Flag, NO_KIDS, NO_TYPE, NOP, type Node, type NodeOf, Op } from '../../ir/node.ts';
import { Assign, Branch, Instance, Unary } from '../../ir/parts.ts';
import { PatternKind, pattern, shapeOf } from '../../ir/patterns.ts';
import { isStored, isUnnamed, isUnnamedSlot } from '../../ir/temporaries.ts';
import { mentions } from '../../ir/walk.ts';
import { Known } from '../../symbols/known.ts';
import { Clue } from '../clues.ts';
import type { Cursor } from '../cursor.ts';
import { receiverTypeFor } from '../operators/deconstruct-receiver.ts';
import type { StatementRule } from '../pass.ts';
import { is, joinSuccess } from './declarations.ts';
import { operandsOf } from './graph-reader.ts';
import { noteInputs } from './inputs.ts';
import { hintAtParts, isDeconstructCall } from './subject-reader.ts';
import { noteIntermediate } from './subpatterns.ts';

export const positionalPattern: StatementRule<Op.Call> = {
  name: 'positional pattern',
  precedes: { deconstruction: '`x is (1, 2)` would become `var (a, b) = x;` and two comparisons.' },
  needs: Feature.Tuple,
  construct: 'patterns',
  isFor: ({ settings }) => settings.version >= LanguageVersion.CSharp8,
  on: [Op.Call],
  given: Clue.Flat,
  apply(cursor, call) {
    const input = isDeconstructCall(call) ? inputOf(cursor, call) : null;
    const parts = input === null ? null : partsOf(cursor, call);
    if (input === null || parts === null || isCopying(cursor.next, parts)) return false;
    hintAtParts(call);
    return input.type.isValueType ? joinCondition(cursor, input, parts) : joinNullTest(cursor, input, parts);
  },
};

/** The variable that is taken apart, if a pattern on it would call just this method. */
function inputOf(cursor: Cursor, { operand: method, kids, type }: NodeOf<Op.Call>): Local | null {
  const receiver = kids[Instance.Receiver];
  const input = localOf(receiver);
  if (input === null || method.isStatic || method.isMissing || kids.length < 3 || type.known !== Known.Void) return null;
  const isPlain = input.type.def !== null && tupleLength(input.type) === 0 && method.typeArguments.length === 0;
  const isOnVariable = input.type.isValueType ? receiver.op === Op.AddressOf && !receiver.has(Flag.Temporary) : receiver.op === Op.Local;
  const isDispatched = input.type.isValueType || !method.isVirtual || cursor.current.has(Flag.Virtual);
  return isPlain && isOnVariable && isDispatched && receiverTypeFor(method, input.type, cursor) === input.type ? input : null;
}

/** The variables that the call sets, if nothing else sets them. */
function partsOf(cursor: Cursor, { operand: method, kids }: NodeOf<Op.Call>): Local[] | null {
  const parts: Local[] = [];
  for (const [i, kid] of kids.slice(1).entries()) {
    const local = localOf(kid);
    if (local === null || !isStored(local) || local.isParameter || local.isPinned || local.isCaptured || local.stores > 0) return null;
    const isSetOnce = local.addresses === 1 || (local.type.isValueType && mentions(cursor.next, local) === local.uses - 1);
    if (!isSetOnce || local.type !== method.parameterTypes[i].element || parts.includes(local)) return null;
    parts.push(local);
  }
  return parts;
}

/** Whether the statement goes on with a deconstruction. */
function isCopying(next: Node, parts: readonly Local[]): boolean {
  if (next.op === Op.Deconstruct || isDeconstructCall(next)) return true;
  let value = next.op === Op.Assign ? next.kids[Assign.Value] : NOP;
  while (value.op === Op.Convert || value.op === Op.Box) value = value.kids[Unary.Operand];
  return value.op === Op.Local && parts.includes(value.operand);
}

/** Each part's pattern has the part's type, which tells the reader of tests that nothing has been moved into it yet. */
function patternOf(call: Node, parts: readonly Local[], type = NO_TYPE): Node {
  for (const local of parts) dropAddress(local);
  const isDiscard = (local: Local): boolean => local.uses === 0 && isUnnamed(local);
  // For `(_, _)` the compiler would not call the method.
  const kept = parts.every(isDiscard) ? parts[0] : null;
  const written = parts.map((local) => {
    if (local !== kept && isDiscard(local)) return pattern(PatternKind.Any, NO_KIDS, local.type);
    addStore(local);
    if (local !== kept) noteIntermediate(local);
    return pattern(PatternKind.Any, [load(local)], local.type);
  });
  const positional = pattern(PatternKind.Positional, written);
  shapeOf(positional).member = methodOf(call);
  return pattern(PatternKind.Object, [positional], type);
}

function joinNullTest(cursor: Cursor, input: Local, parts: readonly Local[]): boolean {
  const jump = cursor.previous;
  if (jump.op !== Op.Branch || !isLoad(comparedWithNull(jump.kids[Branch.Condition], Operator.Equal), input)) return false;
  const cast = storedValue(cursor.at(-2), input);
  const isTypeTest = cast.op === Op.As && cast.operand === input.type && input.uses === 2 && input.stores === 1 && isUnnamedSlot(input);
  const value = isTypeTest ? cast.kids[Unary.Operand] : load(input);
  cursor.takePrevious();
  if (isTypeTest) {
    cursor.takePrevious();
    retire(input);
  } else dropLoad(input);
  noteInputs(value, false, cursor.context);
  cursor.replace(
    1,
    branch(negate(is(cursor, value, patternOf(cursor.current, parts, isTypeTest ? input.type : NO_TYPE))), labelOf(jump)).at(jump),
  );
  joinSuccess(cursor);
  return true;
}

/** A struct has no test against null, so its pattern shows only by the test of a part that follows. */
function joinCondition(cursor: Cursor, input: Local, parts: readonly Local[]): boolean {
  const { next, previous, bool } = cursor;
  if ((next.op !== Op.Branch && next.op !== Op.Return && storedLocal(next) === null) || next.kids.length === 0) return false;
  const isNegatedChain = next.lastKid.op === Op.Not && operandsOf(next.lastKid.kids[Unary.Operand]).length > 1;
  const holder = isNegatedChain ? next.lastKid : next;
  const condition = holder.lastKid;
  const isCopy = storedValue(previous, input).op === Op.Local && !cursor.context.compiler.isDebugBuild;
  if (condition.type !== bool || isCopy || !testsPart(condition, parts)) return false;
  dropAddress(input);
  addLoad(input);
  const value = load(input).at(cursor.current);
  noteInputs(value, false, cursor.context);
  const test = is(cursor, value, patternOf(cursor.current, parts));
  const isEither = holder.op === Op.Branch ? condition.op !== Op.AndAlso : condition.op === Op.OrElse;
  holder.kids[holder.kids.length - 1] = logical(isEither ? Op.OrElse : Op.AndAlso, isEither ? negate(test) : test, condition, bool);
  cursor.replace(1);
  return true;
}

/** Whether the condition starts with a test of a part that a pattern could make. */
function testsPart(condition: Node, parts: readonly Local[]): boolean {
  const [first] = operandsOf(condition);
  const test = first.op === Op.Not ? first.kids[Unary.Operand] : first;
  const isAgainstConstant = test.kids.length === 2 && test.kids[1].op === Op.Const && (test.op === Op.Compare || test.op === Op.Call);
  const tested = test.op === Op.Is || isAgainstConstant ? test.kids[0] : test;
  const local = localOf(tested.op === Op.As ? tested.kids[Unary.Operand] : tested);
  return local !== null && parts.includes(local);
}

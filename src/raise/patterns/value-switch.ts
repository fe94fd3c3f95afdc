// Replaces the tests of a switch on integers or strings by one Dispatch, before `&&` and `||` are made of them.
//
//   t = value; if (t == 1) goto A; if (t == 5) goto B; goto D;    =>    switch (value) { case 1: goto A; case 5: goto B; default: goto D; }

import { LanguageVersion } from '../../csharp/language.ts';
import { wrapInteger } from '../../csharp/numeric.ts';
import { Operator } from '../../csharp/operators.ts';
import { Feature, Inlining, type Local } from '../../ir/body.ts';
import { heldAs, load, statement } from '../../ir/build.ts';
import type { Context } from '../../ir/context.ts';
import { labelOf } from '../../ir/expect.ts';
import { isNullTest, storedLocal, storedValue } from '../../ir/match.ts';
import { Flag, NOP, type Node, Op } from '../../ir/node.ts';
import { Assign, Binary, Branch } from '../../ir/parts.ts';
import { caseOf, constantPattern, type PatternConstant } from '../../ir/patterns.ts';
import { isUnnamedSlot } from '../../ir/temporaries.ts';
import { flatBlocks, forEachJump, mentions } from '../../ir/walk.ts';
import { Known } from '../../symbols/known.ts';
import type { Type } from '../../symbols/type.ts';
import type { Pass } from '../pass.ts';
import { BucketKind } from './buckets.ts';
import { chainedVariable, readChainedTests } from './chained-tests.ts';
import { FlatCode } from './flat-code.ts';
import { isTestedInPlace, noteInputs } from './inputs.ts';
import { type IntegerTests, readIntegerTests, switchCode, type Tests, testedVariable, withoutOffset } from './integer-tests.ts';
import { readLookupTests } from './lookup-switch.ts';
import { readStringTests, testedText } from './string-tests.ts';

export const valueSwitches: Pass = {
  name: 'value switches',
  needs: Feature.Branch,
  run(body, context) {
    for (const block of flatBlocks(body)) {
      const { kids } = block;
      const code = new FlatCode(body, kids);
      for (let position = 0, count = kids.length; position < count; position++) {
        const { op } = kids[position];
        if ((op === Op.Branch || op === Op.Assign || op === Op.JumpTable) && mayStartSwitch(kids, position))
          position = Math.max(raiseAt(code, position, context) - 1, position);
      }
      block.kids = code.edited();
    }
  },
};

function mayStartSwitch(statements: readonly Node[], position: number): boolean {
  const node = statements[position];
  const next = (statements[position + 1] ?? NOP).op;
  const isTested = next === Op.Branch || next === Op.JumpTable;
  if (node.op !== Op.Assign) return isTested || next === Op.Assign || node.op === Op.JumpTable || isRangeCheck(node);
  // A switch may start with a store: of a string's hash or length, or of the index into a jump table.
  const value = node.kids[Assign.Value].op;
  return isTested && (value === Op.Call || value === Op.Property || statements[position + 2]?.op === Op.JumpTable);
}

function raiseAt(code: FlatCode, start: number, context: Context): number {
  const node = code.at(start);
  const next = code.at(start + 1);
  const lookup =
    node.op === Op.Branch && next.op === Op.Branch && isNullTest(node.kids[Branch.Condition]) && context.settings.raises('string-switch')
      ? readLookupTests(code, start)
      : null;
  if (lookup !== null) {
    const string = context.system.type(Known.String);
    const input = load(lookup.key);
    noteInputs(input, true, context);
    return dispatch(code, start, heldAs(input, string), string, lookup);
  }
  const chained = context.compiler.chainsSwitchTests ? chainedVariable(node) : null;
  const chain = chained && readChainedTests(code, start, chained);
  if (chained && chain && (chain.hasTable || hasSections(code, start, chain, false)))
    return dispatch(code, start, load(chained), chained.type, chain);
  const key = testedVariable(node);
  if (
    key !== null &&
    (node.op === Op.JumpTable || testedVariable(next) === key || code.at(start + 2).op === Op.JumpTable || isRangeCheck(node))
  ) {
    const tests = readIntegerTests(code, start, key);
    if (tests !== null && isIntegerSwitch(code, start, tests, key)) return dispatch(code, start, load(key), key.type, tests);
  }
  if (node.op === Op.JumpTable) {
    const [index] = node.kids;
    // Roslyn would have kept the value in a variable, so there a subtraction in the table's index is the author's.
    const value = context.compiler.flowMayChange && switchCode(withoutOffset(index).type) === Known.Int32 ? withoutOffset(index) : index;
    const low = value === index ? 0n : BigInt(index.kids[Binary.Right].operand as number);
    const type = value === index ? context.system.type(Known.Int32) : value.type;
    const fallback = code.onward(start + 1);
    const entries = node.operand.map((label, i) => ({ value: wrapInteger(low + BigInt(i), Known.Int32), target: code.target(label) }));
    const cases = entries.filter(({ target }) => target !== fallback);
    return dispatch(code, start, heldAs(value, type), type, {
      cases,
      fallback,
      end: code.isExit(start + 1) ? start + 2 : start + 1,
    });
  }
  const text = testedText(node);
  if (text === null || (node.op === Op.Branch && testedText(next) !== text)) return -1;
  // A null test right after `t = x as string` tests the type, and is no `case null`.
  if (storedValue(code.at(start - 1), text).op === Op.As && node.op === Op.Branch && isNullTest(node.kids[Branch.Condition])) return -1;
  const tests = readStringTests(code, start, text);
  if (tests === null || !context.settings.raises(text.type.known === Known.String ? 'string-switch' : 'patterns')) return -1;
  if (text.type.known !== Known.String && context.settings.version < LanguageVersion.CSharp11) return -1;
  if (!tests.isIndexed && (!isTestedInPlace(text, code.body) || !hasSections(code, start, tests, true))) return -1;
  // Older compilers test for null whether or not there is such a case.
  const isNeeded = ({ value, target }: (typeof tests.cases)[number]): boolean =>
    value !== null || !context.compiler.flowMayChange || !code.isSameTarget(target, tests.fallback);
  return dispatch(code, start, load(text), context.system.type(Known.String), { ...tests, cases: tests.cases.filter(isNeeded) });
}

function isRangeCheck(node: Node): boolean {
  return (
    node.op === Op.Branch &&
    node.kids[Branch.Condition].op === Op.Compare &&
    node.kids[Branch.Condition].has(Flag.Unsigned) &&
    node.kids[Branch.Condition].kids[Binary.Right].op === Op.Const
  );
}

function isJoinedValue(node: Node): boolean {
  const local = storedLocal(node);
  return local?.inlining === Inlining.Free && local.stores > 1;
}

const MAX_SHORT_RANGE = 4n;

function isIntegerSwitch(code: FlatCode, start: number, tests: IntegerTests, key: Local): boolean {
  const { buckets, isExact } = tests;
  if (buckets[0].kind === BucketKind.Table) return true;
  const isSearch = code.at(start).kids[Branch.Condition].operand === Operator.Greater && buckets.length > 1;
  if (isSearch) return buckets.length > 3 || buckets.some(({ kind }) => kind === BucketKind.Table);
  if (!isExact || !isTestedInPlace(key, code.body)) return false;
  if (buckets.some(({ kind }) => kind === BucketKind.Table)) return true;
  // If a target stores a stack value, these are the tests of a `?:`. A switch statement cannot leave a value on the stack.
  if ([tests.fallback, ...tests.cases.map(({ target }) => target)].some((target) => isJoinedValue(code.at(target)))) return false;
  // Look for signs that the key is the temporary of a switch. The author's variable would have stayed on the stack if it were tested
  // only once, and would not share its slot.
  const uses = code.statements.slice(start, tests.end).reduce((sum, node) => sum + mentions(node, key), 0);
  if (storedLocal(code.at(start - 1)) === key && isUnnamedSlot(key) && key.stores === 1 && key.uses === uses) {
    if (uses === 1 ? buckets[0].kind === BucketKind.Range : key.whole.parts > 1 && (key.type.isEnum || code.body.has(Feature.JumpTable)))
      return true;
  }
  // A range check such as `(uint)(kind - 3) <= 1` is the compiler's way to test `case 3: case 4:`. Authors rarely write it.
  const isMade = ({ kind, low, high }: (typeof buckets)[number]): boolean =>
    kind === BucketKind.Range && (key.type.isEnum ? low !== 0n || buckets.length > 1 : buckets.length > 1 && high - low < MAX_SHORT_RANGE);
  return buckets.some(isMade) || (buckets.length > 1 && hasSections(code, start, tests, false));
}

/** Whether plain comparisons are laid out as a switch's are; otherwise `if` gives the same code. */
function hasSections(code: FlatCode, start: number, { cases, end, fallback }: Tests<unknown>, isInSourceOrder: boolean): boolean {
  const first = code.pastLabels(end);
  const endsInJump = code.isExit(end - 1);
  if (cases.length < 2) return false;
  if (endsInJump && cases[cases.length - 1].target !== first) return true;
  const targets = [...new Set(cases.map(({ target }) => target))];
  const jumps: number[] = [];
  for (let i = start; i < end; i++) forEachJump(code.at(i), (label): undefined => void jumps.push(code.target(label)));
  const isOwn = (target: number): boolean =>
    endsInJump || labelOf(code.at(target - 1)).uses === jumps.filter((one) => one === target).length;
  const sections = targets.filter(
    (target) => target !== fallback && (target === first || (target > first && code.isJumpedTo(target) && isOwn(target))),
  );
  return sections.length > 1 && (!isInSourceOrder || sections.every((target, i) => i === 0 || target > sections[i - 1]));
}

export function dispatch(code: FlatCode, start: number, value: Node, type: Type, tests: Tests<PatternConstant>): number {
  const cases = tests.cases.map((one) => caseOf(constantPattern(one.value, type), code.labelFor(one.target)));
  const node = statement(Op.Dispatch, [value, ...cases, caseOf(NOP, code.labelFor(tests.fallback))]);
  code.replaceRange(start, tests.end, node.at(code.at(start)));
  code.body.features |= Feature.JumpTable;
  return tests.end;
}

// Compilers before Roslyn switch on a string by looking it up in a table that they fill on first use.
//
//   if (s == null) goto Null;
//   if (Map != null) goto Ready; d = new Dictionary<string, int>(2); d.Add("a", 0); d.Add("b", 1); Map = d;
//   Ready: if (!Map.TryGetValue(s, out n)) goto Default; switch (n) …

import { isSwitchMapName } from '../../compiler/names/members.ts';
import { Operator } from '../../csharp/operators.ts';
import type { Local } from '../../ir/body.ts';
import { expectOp, labelOf } from '../../ir/expect.ts';
import { comparedWithNull, int32Of, isLoad, isStackLoad, localOf, storedLocal, storedValue, withoutBox } from '../../ir/match.ts';
import { type Matched, NOP, type Node, Op } from '../../ir/node.ts';
import { Assign, Branch, Deref, Instance, Unary } from '../../ir/parts.ts';
import { mentions } from '../../ir/walk.ts';
import { Known } from '../../symbols/known.ts';
import type { Field } from '../../symbols/members.ts';
import type { FlatCode } from './flat-code.ts';
import { readIntegerTests, type Tests } from './integer-tests.ts';
import { isEmptyString, readStringTests } from './string-tests.ts';

export interface LookupTests extends Tests<string | null> {
  readonly key: Local;
}

/** Reads such a switch, starting at its test against null. These compilers test the value as they store it: `if ((t = value) == null)`. */
export function readLookupTests(code: FlatCode, start: number): LookupTests | null {
  const jump = code.at(start);
  const tested = comparedWithNull(jump.kids[Branch.Condition], Operator.Equal);
  const copy =
    isStackLoad(tested) && isLoad(code.at(start - 1).kids[Assign.Value] ?? NOP, tested.operand) ? storedLocal(code.at(start - 1)) : null;
  const key = copy ?? (tested.op === Op.Local ? tested.operand : null);
  if (key === null || (key.type.known !== Known.String && key.type.known !== Known.Object)) return null;
  const tests =
    readLookup(code, start + 1, key) ?? (copy && key.type.known === Known.String ? readStringTests(code, start + 1, key) : null);
  if (tests === null || tests.cases.length < 2 || tests.cases.some(({ value }) => value === null) || !code.isClosed(start, tests.end))
    return null;
  const target = code.target(labelOf(jump));
  const cases = code.isSameTarget(target, tests.fallback) ? tests.cases : [...tests.cases, { value: null, target }];
  return { ...tests, cases, key };
}

function isMap(node: Node): node is Matched<Op.Field> {
  return node.op === Op.Field && node.kids.length === 0 && isSwitchMapName(node.operand.name);
}

function readLookup(code: FlatCode, start: number, key: Local): Tests<string> | null {
  const check = code.at(start);
  const map = check.op === Op.Branch ? comparedWithNull(check.kids[Branch.Condition], Operator.NotEqual) : NOP;
  const ready = isMap(map) ? code.target(labelOf(check)) : -1;
  const entries = ready > start ? readEntries(code.statements.slice(start + 1, ready - 1), expectOp(map, Op.Field).operand) : null;
  const found = entries && readIndex(code, ready, key, expectOp(map, Op.Field).operand);
  if (!entries || !found || !code.isSameTarget(found.tests.fallback, found.missing)) return null;
  const targets = new Map(found.tests.cases.map(({ value, target }) => [Number(value), target]));
  const cases = [...entries].map(([value, index]) => ({ value, target: targets.get(index) ?? found.missing }));
  return { cases, fallback: found.missing, end: found.tests.end };
}

function readEntries([creation = NOP, ...rest]: readonly Node[], field: Field): Map<string, number> | null {
  const table = storedLocal(creation);
  const last = rest.pop() ?? NOP;
  if (table === null || creation.kids[Assign.Value].op !== Op.New || creation.kids[Assign.Value].kids.some(({ op }) => op !== Op.Const))
    return null;
  if (last.op !== Op.Assign || last.kids[Assign.Place].operand !== field || !isLoad(last.kids[Assign.Value], table)) return null;
  const entries = new Map<string, number>();
  for (const call of rest) {
    if (call.op !== Op.Call || call.operand.name !== 'Add' || call.kids.length !== 3 || !isLoad(call.kids[Instance.Receiver], table))
      return null;
    const [, key, number] = call.kids;
    const text = key.op === Op.Const ? key.operand : isEmptyString(key) ? '' : null;
    const index = int32Of(withoutBox(number));
    if (typeof text !== 'string' || index === null) return null;
    entries.set(text, index);
  }
  return entries;
}

/** Reads the switch on the number that the table gives. `missing` is where a string that is not in the table leads. */
function readIndex(code: FlatCode, start: number, key: Local, field: Field): { tests: Tests<bigint>; missing: number } | null {
  const isLookup = (node: Node, name: string): boolean =>
    (node.op === Op.Call || node.op === Op.Property) &&
    node.operand.name === name &&
    node.kids[Instance.Receiver]?.operand === field &&
    isLoad(node.kids[Instance.FirstArgument], key);
  const first = code.at(start);
  if (first.op === Op.Branch) {
    const call = first.kids[Branch.Condition].op === Op.Not ? first.kids[Branch.Condition].kids[Unary.Operand] : NOP;
    const index = isLookup(call, 'TryGetValue') ? localOf(call.kids[Instance.SecondArgument]) : null;
    const tests = index && readIntegerTests(code, start + 1, index);
    return tests && { tests, missing: code.target(first.operand) };
  }
  // A Hashtable: `s = Map[key]; boxed = s; if (s == null) goto Default; switch ((int)boxed) …`
  const value = storedLocal(first);
  const boxed = storedLocal(code.at(start + 1));
  const [jump, table] = [code.at(start + 2), code.at(start + 3)];
  if (!value || !boxed || !isLookup(first.kids[Assign.Value], 'get_Item') || !isLoad(storedValue(code.at(start + 1), boxed), value))
    return null;
  if (jump.op !== Op.Branch || !isLoad(comparedWithNull(jump.kids[Branch.Condition], Operator.Equal), value) || table.op !== Op.JumpTable)
    return null;
  const [unboxed] = table.kids;
  if ((unboxed.op !== Op.Cast && unboxed.kids[Deref.Address]?.op !== Op.Unbox) || mentions(unboxed, boxed) !== 1) return null;
  const cases = table.operand.map((label, i) => ({ value: BigInt(i), target: code.target(label) }));
  const end = code.isExit(start + 4) ? start + 5 : start + 4;
  return { tests: { cases, fallback: code.onward(start + 4), end }, missing: code.target(jump.operand) };
}

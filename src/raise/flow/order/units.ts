// Groups the blocks that must stay together. The rules for a switch read its tests as one run, followed by its sections.

import { isEquality, Operator } from '../../../csharp/operators.ts';
import type { Local } from '../../../ir/body.ts';
import { isCall, isNullTest, localOf, storedLocal } from '../../../ir/match.ts';
import { Flag, NOP, type Node, Op } from '../../../ir/node.ts';
import { Assign, Binary, Branch, Unary } from '../../../ir/parts.ts';
import { Known } from '../../../symbols/known.ts';
import type { Block } from './blocks.ts';
import { reversePostOrder, Unit } from './graph.ts';

/** Returns the unit that the first block starts. */
export function groupIntoUnits(entry: Block): Unit {
  const blocks = reversePostOrder(entry, ({ successors }) => successors);
  const arrivals = new Map<Block, number>();
  for (const block of blocks) for (const next of block.successors) arrivals.set(next, (arrivals.get(next) ?? 0) + 1);
  const isPrivate = (block: Block): boolean => arrivals.get(block) === 1;
  const owners = new Map<Block, Unit>();
  const exits = new Map<Unit, readonly Block[]>();
  for (const first of blocks) {
    if (owners.has(first)) continue;
    const unit = new Unit([first]);
    for (let { exit, next } = first; exit === NOP && next !== null && isPrivate(next) && !isReturnOfStored(unit.last, next); ) {
      unit.blocks.push(next);
      ({ exit, next } = next);
    }
    exits.set(unit, addSwitchTests(unit, isPrivate) ?? unit.last.successors);
    for (const block of unit.blocks) owners.set(block, unit);
  }
  for (const [unit, targets] of exits) unit.successors = targets.flatMap((block) => owners.get(block) ?? []);
  return [...exits.keys()][0];
}

/** Whether it is `t = value; goto End; End: return t;`, as a Debug build returns. */
export function isReturnOfStored({ statements }: Block, end: Block): boolean {
  const stored = storedLocal(statements.at(-1) ?? NOP);
  return stored !== null && end.statements.length === 0 && end.exit.op === Op.Return && end.exit.kids[0]?.operand === stored;
}

/** The variable that a test compares with a constant, or whose value chooses from a table. */
function keyOf({ op, kids }: Node): Local | null {
  if (op !== Op.Branch && op !== Op.JumpTable) return null;
  let value = kids[Branch.Condition];
  while (value.op === Op.Not || value.op === Op.Convert || isWithConstant(value)) value = value.kids[Binary.Left];
  return localOf(isCall(value, Known.String, 'get_Length') ? value.kids[0] : value);
}

function isWithConstant(node: Node): boolean {
  const isOperator = node.op === Op.Compare || node.op === Op.Binary || isCall(node, Known.String, 'op_Equality');
  return isOperator && node.lastKid.op === Op.Const;
}

/** Whether it jumps to a case, where an `if` would jump past its arm. */
function jumpsOnMatch({ op, kids: [condition] }: Node): boolean {
  if (op !== Op.Branch) return op === Op.JumpTable;
  return (
    condition.op === Op.Call ||
    condition.operand === Operator.Equal ||
    (condition.operand === Operator.LessOrEqual && condition.has(Flag.Unsigned))
  );
}

/** A switch on a string goes on to test its hash, its length or one of its characters. */
function derivedKey(statement: Node, keys: ReadonlySet<Local | null>): Local | null {
  const [text] = storedLocal(statement) === null ? [] : statement.kids[Assign.Value].kids;
  return text?.op === Op.Local && text.type.known === Known.String && keys.has(text.operand) ? storedLocal(statement) : null;
}

/** If the unit ends in the first test of a switch, this adds the other tests, and returns the sections with `default` last. */
function addSwitchTests(unit: Unit, isPrivate: (block: Block) => boolean): Block[] | null {
  const head = unit.last;
  const key = keyOf(head.exit);
  if (head.exit.op !== Op.JumpTable && (key === null || key.type.known === Known.Boolean)) return null;
  const keys = new Set<Local | null>(key === null ? [] : [key]);
  const hashed = unit.blocks.flatMap(({ statements }) => statements).at(-1) ?? NOP;
  const [text] = key !== null && storedLocal(hashed) === key ? hashed.kids[Assign.Value].kids : [];
  if (text?.op === Op.Local && text.type.known === Known.String) keys.add(text.operand);

  const isTest = (block: Block): boolean => {
    if (!isPrivate(block) || block.statements.length > 1) return false;
    const derived = block.statements.length === 0 ? null : derivedKey(block.statements[0], keys);
    if (derived !== null) keys.add(derived);
    return (derived !== null || block.statements.length === 0) && keys.has(keyOf(block.exit));
  };
  const tests = new Set<Block>();
  const cases = new Set<Block>();
  const fallbacks = new Set<Block>();
  const pending = [head];
  for (let test = pending.pop(); test !== undefined; test = pending.pop()) {
    tests.add(test);
    const { exit, next, targets } = test;
    const goesOn = next !== null && !tests.has(next) && isTest(next);
    const splits = exit.op === Op.Branch && exit.kids[Branch.Condition].operand === Operator.Greater && goesOn;
    for (const target of new Set(targets.toReversed())) {
      const isInner = (splits || keys.size > 1) && target !== next && !tests.has(target) && isTest(target);
      if (isInner && (jumpsOnMatch(target.exit) || splits)) pending.push(target);
    }
    const isMatch = jumpsOnMatch(exit);
    for (const target of targets) (isMatch ? cases : fallbacks).add(target);
    if (goesOn) pending.push(next);
    else if (next !== null) (isMatch ? fallbacks : cases).add(next);
  }
  // Where the last test is turned round, its case is the first section.
  const last = [...tests][tests.size - 1];
  const first = jumpsOnMatch(last.exit) || last.next === null ? [] : [last.next];
  const sections = [...new Set([...first, ...[...cases].filter((one) => !fallbacks.has(one)), ...fallbacks])].filter(
    (block) => block === head || !tests.has(block),
  );
  const exits = [...tests].map(({ exit }) => exit);
  const isSwitch = sections.length > 2 && exits.some(jumpsOnMatch) && exits.filter(comparesForCase).length > 1;
  if (!isSwitch && !exits.some(({ op }) => op === Op.JumpTable)) return null;
  // The strings are compared after all the tests of their hash or length.
  const isLate = ({ exit }: Block): boolean => keys.size > 1 && keyOf(exit)?.type.known === Known.String && comparesForCase(exit);
  const others = [...tests].slice(1);
  for (const test of [...others.filter((one) => !isLate(one)), ...others.filter(isLate)]) unit.blocks.push(test);
  return sections;
}

/** A range of cases is tested by one unsigned comparison. */
function comparesForCase({ op, kids: [test] }: Node): boolean {
  const condition = test.op === Op.Not ? test.kids[Unary.Operand] : test;
  if (op !== Op.Branch || condition.op !== Op.Compare) return op === Op.Branch && condition.op === Op.Call;
  return isEquality(condition.operand) ? !isNullTest(condition) : condition.has(Flag.Unsigned);
}

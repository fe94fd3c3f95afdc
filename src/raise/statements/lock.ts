//   t = value; taken = false; try { Monitor.Enter(t, ref taken); body } finally { if (taken) Monitor.Exit(t); }
//   Monitor.Enter(t = value); try { body } finally { Monitor.Exit(t); }
//   scope = value.EnterScope(); try { body } finally { scope.Dispose(); }
//       =>    lock (value) { body }

import { LanguageVersion } from '../../csharp/language.ts';
import { Feature, Inlining, type Local } from '../../ir/body.ts';
import { load, statement } from '../../ir/build.ts';
import { retire } from '../../ir/counts.ts';
import { isAddressOf, isCall, isInteger, isLoad, storedLocal, storedValue, withoutBox } from '../../ir/match.ts';
import { NOP, type Node, Op } from '../../ir/node.ts';
import { LockFlag } from '../../ir/op-flags.ts';
import { Argument, Assign, Instance, Try } from '../../ir/parts.ts';
import { isUnnamed } from '../../ir/temporaries.ts';
import { Known } from '../../symbols/known.ts';
import { Clue } from '../clues.ts';
import type { Cursor } from '../cursor.ts';
import type { StatementRule } from '../pass.ts';
import { hasAwait } from '../state-machines/awaits.ts';
import { Disposal, disposalOf, finallyStatements, guardedStatement, isTryFinally } from './disposal.ts';

export const lockStatement: StatementRule<Op.Try> = {
  name: 'lock',
  needs: Feature.Finally,
  construct: 'lock',
  on: [Op.Try],
  given: Clue.Structured,
  apply(cursor, guarded) {
    if (!isTryFinally(guarded) || finallyStatements(guarded).length !== 1) return false;
    const [exit] = finallyStatements(guarded);
    if (cursor.body.isAsync && hasAwait(guarded)) return false;
    if (exit.op === Op.If) return lockWithFlag(cursor, exit);
    return isCall(exit, Known.Monitor, 'Exit') ? lockWithoutFlag(cursor, exit) : lockOnLock(cursor);
  },
};

/** The temporary that `Monitor.Exit` is called on. */
function releasedVariable(exit: Node): Local | null {
  const released = isCall(exit, Known.Monitor, 'Exit') ? withoutBox(exit.kids[Argument.First]) : NOP;
  if (released.op !== Op.Local) return null;
  const local = released.operand;
  // A type parameter may stand for a struct, and then `Exit` gets another box than `Enter` did.
  if (released !== exit.kids[Argument.First] && !local.type.isReferenceType) return null;
  return isUnnamed(local) && local.stores === 1 && local.addresses === 0 && !local.type.isValueType ? local : null;
}

/** The locked value, and how many of the statements before `Enter` (`before(1)` is the nearest) only store it. */
function entered(argument: Node, held: Local, before: (distance: number) => Node): [value: Node, count: number] | null {
  const given = withoutBox(argument);
  if (storedLocal(given) === held) return held.loads === 1 ? [given.kids[Assign.Value], 0] : null;
  const stored = storedValue(before(1), held);
  if (stored === NOP || given.op !== Op.Local) return null;
  if (given.operand === held) return held.loads === 2 ? [stored, 1] : null;
  const copy = given.operand;
  if (storedLocal(stored) === copy) return copy.uses === 1 && held.loads === 1 ? [stored.kids[Assign.Value], 1] : null;
  const value = storedValue(before(2), copy);
  return copy.inlining === Inlining.Free && copy.uses === 2 && held.loads === 1 && isLoad(stored, copy) && value !== NOP
    ? [value, 2]
    : null;
}

function raise(cursor: Cursor, value: Node, held: Local | null, earlier: number): true {
  for (let i = 0; i < earlier; i++) cursor.takePrevious();
  const raised = statement(Op.Lock, [value, cursor.current.kids[Try.Body]], held?.type ?? null).at(value);
  cursor.replace(1, raised);
  return true;
}

function lockWithFlag(cursor: Cursor, exit: Node): boolean {
  const held = releasedVariable(guardedStatement(exit));
  const [flag] = exit.kids;
  if (held === null || flag.op !== Op.Local) return false;
  const taken = flag.operand;
  if (!isUnnamed(taken) || taken.stores !== 1 || taken.uses !== 2 || !isInteger(storedValue(cursor.previous, taken), 0)) return false;
  const content = cursor.current.kids[Try.Body].kids;
  const position = content.findIndex((node) => node.op !== Op.Assign);
  const enter = content[position] ?? NOP;
  if (!isCall(enter, Known.Monitor, 'Enter') || enter.kids.length !== 2 || !isAddressOf(enter.kids[Argument.Second], taken)) return false;
  // C# 4 computes the value inside the `try`.
  const found = entered(enter.kids[Argument.First], held, (distance) =>
    position > 0 ? (content[position - distance] ?? NOP) : cursor.at(-1 - distance),
  );
  if (found === null) {
    // Visual Basic checks the value in between, so the variable stays.
    if (position > 0 || !isLoad(enter.kids[Argument.First], held) || !isSyncLockCheck(cursor.at(-2))) return false;
    content.shift();
    return raise(cursor, load(held), held, 1);
  }
  const [value, count] = found;
  if (position > 0 && position !== count) return false;
  content.splice(0, position + 1);
  retire(held);
  retire(taken);
  return raise(cursor, value, held, position > 0 ? 1 : 1 + count);
}

function isSyncLockCheck(node: Node): boolean {
  return node.op === Op.Call && node.operand.name === 'CheckForSyncLockOnValueType';
}

function lockWithoutFlag(cursor: Cursor, exit: Node): boolean {
  const held = releasedVariable(exit);
  const enter = cursor.previous;
  // Where the safer overload exists, the compiler would use it.
  const hasFlag = cursor.context.system.def(Known.Monitor).methodsNamed('Enter').length > 1;
  if (
    held === null ||
    !isCall(enter, Known.Monitor, 'Enter') ||
    enter.kids.length !== 1 ||
    (hasFlag && !cursor.context.compiler.locksWithoutFlag)
  )
    return false;
  const found = entered(enter.kids[Argument.First], held, (distance) => cursor.at(-1 - distance));
  if (found === null) return false;
  retire(held);
  return raise(cursor, found[0], held, 1 + found[1]);
}

function lockOnLock(cursor: Cursor): boolean {
  const scope = storedLocal(cursor.previous);
  const enter = scope ? cursor.previous.kids[Assign.Value] : NOP;
  if (scope === null || !isCall(enter, Known.Lock, 'EnterScope') || cursor.context.settings.version < LanguageVersion.CSharp13)
    return false;
  const guarded = cursor.current;
  if (
    !isUnnamed(scope) ||
    scope.stores !== 1 ||
    scope.uses !== 1 ||
    disposalOf(finallyStatements(guarded), scope, cursor) !== Disposal.Static
  )
    return false;
  retire(scope);
  raise(cursor, enter.kids[Instance.Receiver], null, 1);
  cursor.current.with(LockFlag.OnLockType);
  return true;
}

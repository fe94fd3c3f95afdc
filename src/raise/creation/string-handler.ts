//   h = new DefaultInterpolatedStringHandler(1, 1); h.AppendLiteral("a"); h.AppendFormatted(x); M(h.ToStringAndClear());
//     =>    M($"a{x}");
//   t = a; h = new Handler(0, 1, t, out ok); if (ok) h.AppendFormatted(x); M(t, ref h);    =>    M(a, $"{x}");
//
// An Interpolated has the type that it is converted to, by reference for a `ref` handler. A Hole has the type of the parameter that
// takes its value, and the handler in its operand.

import { callerInfoOf } from '../../csharp/caller-info.ts';
import { LanguageVersion } from '../../csharp/language.ts';
import { Operand } from '../../csharp/operand.ts';
import { Feature, type Local } from '../../ir/body.ts';
import { dereference } from '../../ir/build.ts';
import { dropAddress, dropJump, dropLoad, release, retire } from '../../ir/counts.ts';
import { findFirstUse, type Use } from '../../ir/evaluation-order.ts';
import { assignedVariable, expectOp, labelOf, methodOf } from '../../ir/expect.ts';
import { holeArguments } from '../../ir/holes.ts';
import { int32Of, isLoad, isSingleStore, localOf, parameterAt, parameterIndex, sameTree, storedLocal } from '../../ir/match.ts';
import { NOP, Node, type NodeOf, Op } from '../../ir/node.ts';
import { AddressOf, Argument, Assign, Binary, Branch, Hole, Instance, Unary } from '../../ir/parts.ts';
import { isUnnamed } from '../../ir/temporaries.ts';
import { mentions } from '../../ir/walk.ts';
import { Known } from '../../symbols/known.ts';
import { type Method, RefKind } from '../../symbols/members.ts';
import type { Type } from '../../symbols/type.ts';
import { Clue } from '../clues.ts';
import type { Cursor } from '../cursor.ts';
import type { StatementRule } from '../pass.ts';
import { SpillSite } from '../spills/around-statements.ts';
import { siteOf } from './countable.ts';
import { makeInlinable } from './temporaries.ts';

/** How far back to look for the temporaries that hold the arguments before a handler. */
const MAX_LOOK_BACK = 200;

interface Appends {
  readonly calls: readonly Node[];
  /** How many statements there are from the handler's creation to the last of them. */
  readonly end: number;
  /** The jump over those calls, which is taken if the handler's constructor says that it is not enabled. */
  readonly skip: Node | null;
}

export const stringHandler: StatementRule<Op.Assign> = {
  name: 'string handler',
  needs: Feature.Locals,
  construct: 'interpolation',
  on: [Op.Assign],
  given: Clue.StoredOnce | Clue.OfNew,
  apply(cursor) {
    const handler = assignedVariable(cursor.current);
    const creation = cursor.current.kids[Assign.Value];
    if (
      creation.op !== Op.New ||
      creation.kids.length < 2 ||
      int32Of(creation.kids[Argument.Second]) === null ||
      !isHandler(creation.type) ||
      !isUnnamed(handler)
    )
      return false;
    const { lastKid, operand: method } = creation;
    const hasFlag = method.parameters.at(-1)?.refKind === RefKind.Out && lastKid.type.element.known === Known.Boolean;
    const flag = hasFlag ? localOf(lastKid) : null;
    const appends = hasFlag && (flag === null || flag.loads > flag.addresses + flag.stores) ? null : readAppends(cursor, handler, flag);
    const parts = appends && handler.uses === appends.calls.length + 1 ? partsOf(appends.calls, creation, handler) : null;
    if (appends === null || parts === null) return false;
    const isLabelled = appends.skip !== null && cursor.at(appends.end).op === Op.Label;
    const count = isLabelled ? appends.end + 1 : appends.end;
    const spilled = appends.skip === null ? null : spilledAround(cursor.at(count), handler);
    const use = spilled?.use ?? findFirstUse(cursor.at(count), handler);
    if (use === null) return false;
    const extras = creation.kids.slice(2, hasFlag ? -1 : undefined);
    const level = use.up(1).op === Op.AddressOf ? 1 : 0;
    const user = use.up(level + 1);
    if (user.op === Op.Call && user.operand.is(Known.DefaultInterpolatedStringHandler, 'ToStringAndClear')) {
      // Before C# 10 there are no handlers and a hole is boxed, which a ref struct cannot be.
      const isBoxed = cursor.context.settings.version < LanguageVersion.CSharp10;
      if (extras.length > 0 || (isBoxed && appends.calls.some((call) => methodOf(call).parameterTypes[0].def?.isByRefLike))) return false;
      use.replace(level + 1, new Node(Op.Interpolated, user.type, null, parts).at(creation));
    } else {
      const copies = cursor.context.settings.version >= LanguageVersion.CSharp10 ? argumentCopies(cursor, use, level, extras) : null;
      if (copies === null || (!hasFlag && hasFlaggedTwin(method)) || isTakenAsString(user, use.up(level), parts)) return false;
      if (!parts.every((part, i) => isAppendedBy(cursor, creation.type, part, methodOf(appends.calls[i])))) return false;
      spilled?.fill(use.up(0), cursor.body);
      use.replace(level, new Node(Op.Interpolated, use.up(level).type, null, parts).at(creation));
      for (const extra of extras) release(extra);
      for (const copy of copies) makeInlinable(copy);
    }
    if (flag !== null) {
      dropAddress(flag);
      dropLoad(flag);
    }
    if (appends.skip !== null) dropJump(labelOf(appends.skip));
    retire(handler);
    cursor.replace(count);
    return true;
  },
};

/** Whether another constructor also takes an `out bool`. The compiler prefers that one. */
function hasFlaggedTwin({ declaring, definition: { parameterTypes: types } }: Method): boolean {
  return declaring
    .methodsNamed('.ctor')
    .some(
      ({ parameterTypes: others }) =>
        others.length === types.length + 1 && others[types.length].isByRef && types.every((type, i) => type === others[i]),
    );
}

/** Whether the string is a constant and an overload takes a `string` in its place. The compiler prefers that one. */
function isTakenAsString(call: Node, argument: Node, parts: readonly Node[]): boolean {
  if (call.op !== Op.Call && call.op !== Op.New && call.op !== Op.Property) return false;
  const isText = ({ op, type }: Node): boolean => op === Op.Const && type.known === Known.String;
  if (!parts.every((part) => isText(part.op === Op.Hole ? part.kids[Hole.Value] : part))) return false;
  const index = parameterIndex(call, call.kids.indexOf(argument));
  return call.operand.declaring.methodsNamed(call.operand.name).some(({ parameterTypes }) => parameterTypes[index]?.known === Known.String);
}

/** Whether the compiler would call this overload for the part. */
function isAppendedBy({ body, context: { binder, system } }: Cursor, handler: Type, part: Node, method: Method): boolean {
  const value = new Operand(part.type);
  const args = part.op === Op.Hole ? holeArguments(system, part, value) : [value];
  const found = binder.resolveCall(siteOf(body, [method.declaring.namespace]), new Operand(handler), method.name, args).best?.method;
  return found === undefined || binder.originalOf(found) === binder.originalOf(method);
}

/** The jump over the appends makes the string a statement, so the operands that come before it were spilled to temporaries. */
function spilledAround(user: Node, handler: Local): SpillSite | null {
  return SpillSite.find(user, handler, handler.addresses);
}

export function isHandler(type: Type): boolean {
  if (type.known !== Known.None) return type.known === Known.DefaultInterpolatedStringHandler;
  return type.def?.hasAttribute('System.Runtime.CompilerServices.InterpolatedStringHandlerAttribute') === true;
}

function isAppend(node: Node, handler: Local): boolean {
  if (node.op !== Op.Call || node.kids.length < 2 || localOf(node.kids[Instance.Receiver]) !== handler) return false;
  return node.operand.name === 'AppendLiteral' || node.operand.name === 'AppendFormatted';
}

function readAppends(cursor: Cursor, handler: Local, flag: Local | null): Appends | null {
  const first = cursor.next;
  if (first.op === Op.AndAlso) {
    const calls: Node[] = [];
    let start: Node = first;
    for (; start.op === Op.AndAlso; start = start.kids[Binary.Left]) calls.push(start.kids[Binary.Right]);
    if (flag === null) calls.push(start);
    else if (!isLoad(start, flag)) return null;
    return calls.every((call) => isAppend(call, handler)) ? { calls: calls.reverse(), end: 2, skip: null } : null;
  }
  if (
    flag !== null &&
    (first.op !== Op.Branch ||
      first.kids[Branch.Condition].op !== Op.Not ||
      !isLoad(first.kids[Branch.Condition].kids[Unary.Operand], flag))
  )
    return null;
  const calls: Node[] = [];
  let end = flag === null ? 1 : 2;
  for (; isAppend(cursor.at(end), handler); end++) calls.push(cursor.at(end));
  // If these calls returned `bool`, the compiler would test each result before it made the next call.
  if ((flag !== null || calls.length > 1) && calls.some((call) => call.type.known !== Known.Void)) return null;
  if (flag === null) return { calls, end, skip: null };
  return cursor.at(end).op === Op.Label && cursor.at(end).operand === labelOf(first) && labelOf(first).uses === 1
    ? { calls, end, skip: first }
    : null;
}

/** Null unless the calls and the counts given to the constructor are just what these parts compile to. */
function partsOf(calls: readonly Node[], creation: Node, handler: Local): Node[] | null {
  const parts: Node[] = [];
  let length = 0;
  let holes = 0;
  for (const call of calls) {
    const [, value] = call.kids;
    const isLiteral = methodOf(call).name === 'AppendLiteral';
    const part = isLiteral ? value : holeOf(expectOp(call, Op.Call), creation.type);
    if (part === null || mentions(call, handler) !== 1) return null;
    if (!isLiteral) holes++;
    else if (value.op === Op.Const && typeof value.operand === 'string' && value.operand !== '' && call.kids.length === 2)
      length += value.operand.length;
    else return null;
    parts.push(part);
  }
  return int32Of(creation.kids[Argument.First]) === length && int32Of(creation.kids[Argument.Second]) === holes ? parts : null;
}

function holeOf({ operand: method, kids }: NodeOf<Op.Call>, handler: Type): Node | null {
  let alignment = NOP;
  let format: string | null = null;
  for (let i = 2; i < kids.length; i++) {
    const parameter = method.parameters[i - 1];
    const { op, operand: value } = kids[i];
    if (op !== Op.Const || callerInfoOf(parameter)) return null;
    if (parameter.isOptional && parameter.constant === value) continue;
    if (parameter.name === 'alignment' && typeof value === 'number') alignment = kids[i];
    else if (parameter.name === 'format' && typeof value === 'string' && isWritableFormat(value)) format = value;
    else return null;
  }
  const [type] = method.parameterTypes;
  const hole = new Node(Op.Hole, type.withoutRef, { format, handler }, [
    type.isByRef ? dereferenced(kids[Instance.FirstArgument]) : kids[Instance.FirstArgument],
    alignment,
  ]);
  return hole;
}

function dereferenced(address: Node): Node {
  return address.op === Op.AddressOf ? address.kids[AddressOf.Place] : dereference(address);
}

export function isWritableFormat(format: string): boolean {
  return /^[^{}]*[^{}\s]$/.test(format);
}

/** The temporaries through which the handler gets the arguments that its parameter asks for; null if it gets anything else. */
function argumentCopies(cursor: Cursor, use: Use, level: number, extras: readonly Node[]): Local[] | null {
  const call = use.up(level + 1);
  const isCall = call.op === Op.Call || call.op === Op.New || call.op === Op.Property;
  const position = call.kids.indexOf(use.up(level));
  const parameter = isCall ? parameterAt(call, position) : undefined;
  if (parameter === undefined) return level === 0 && extras.length === 0 && !isCall && call.op !== Op.Field ? [] : null;
  const asked = parameter.attribute('System.Runtime.CompilerServices.InterpolatedStringHandlerArgumentAttribute')?.args[0]?.value ?? [];
  const names = Array.isArray(asked) ? asked.map(({ value }) => value) : [asked];
  if (names.length !== extras.length || parameter.refKind === RefKind.Out) return null;
  const copies: Local[] = [];
  for (let i = 0; i < names.length; i++) {
    const index = methodOf(call).parameters.findIndex(({ name }) => name === names[i]) - parameterIndex(call, 0);
    if (index < 0 || index >= position) return null;
    const given = withoutConversion(extras[i]);
    let passed = call.kids[index];
    if (passed.op === Op.Const && sameTree(passed, given)) continue;
    for (; passed.op === Op.Local && isSingleStore(passed.operand); passed = valueBefore(cursor, passed.operand)) {
      copies.push(passed.operand);
      if (given.op === Op.Local && given.operand === passed.operand) break;
    }
    if (passed.op !== Op.Local || given.operand !== passed.operand || !isSingleStore(passed.operand)) return null;
    if (passed.operand.loads !== 2 || !isUnnamed(passed.operand)) return null;
  }
  return copies;
}

function withoutConversion(node: Node): Node {
  return node.op === Op.Deref || node.op === Op.Box || node.op === Op.Convert ? withoutConversion(node.kids[Unary.Operand]) : node;
}

function valueBefore(cursor: Cursor, local: Local): Node {
  for (let distance = -1; distance >= -MAX_LOOK_BACK; distance--)
    if (storedLocal(cursor.at(distance)) === local) return cursor.at(distance).kids[Assign.Value];
  return NOP;
}

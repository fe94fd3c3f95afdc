// A `foreach` body starts by reading the element, but the compiler may have kept the loop's variable on the stack. This finds the
// variable, or makes one. Below, `T x |` stands for the loop's declaration.
//
//   x = (T)e.Current; body    =>    T x | body
//   M(e.Current); body        =>    T x | M(x); body

import { ConversionKind } from '../../csharp/conversion.ts';
import { LanguageVersion } from '../../csharp/language.ts';
import { widens } from '../../csharp/numeric.ts';
import { type Local, LocalKind } from '../../ir/body.ts';
import { block, load } from '../../ir/build.ts';
import { isAllocatedBefore, isFromOutside } from '../../ir/closures.ts';
import { setCounts } from '../../ir/counts.ts';
import { findFirstUse, type Use } from '../../ir/evaluation-order.ts';
import { isAssignment, storedLocal } from '../../ir/match.ts';
import { Flag, NOP, type Node, Op } from '../../ir/node.ts';
import { Assign, Instance, Unary } from '../../ir/parts.ts';
import { isReadOnlyReference } from '../../ir/read-only.ts';
import type { Type } from '../../symbols/type.ts';
import type { Cursor } from '../cursor.ts';
import { isConfinedTo, staysUnchanged } from './own-variables.ts';

/** Where a loop's body reads the element. */
export class ElementRead {
  readonly use: Use;
  /** `use.up(level)` is the element, or a reference to it. */
  readonly level: number;

  constructor(use: Use, level: number) {
    this.use = use;
    this.level = level;
  }

  get node(): Node {
    return this.use.up(this.level);
  }
}

/** The node that takes `source`, or its address, as its first kid before anything else happens in the body. */
export function findElementRead(content: Node, source: Local): ElementRead | null {
  const use = findFirstUse(content.kids[0] ?? NOP, source);
  if (use === null) return null;
  const level = use.up(1).op === Op.AddressOf || use.up(1).op === Op.Box ? 2 : 1;
  return use.up(level).kids[Instance.Receiver] === use.up(level - 1) ? new ElementRead(use, level) : null;
}

function isReadAsValue(use: Use, level: number): boolean {
  const user = use.up(level + 1);
  if (user.op === Op.AddressOf) return user.has(Flag.Temporary) || use.up(level + 2) === NOP;
  return !(
    (isAssignment(user) && user.kids[Assign.Place] === use.up(level)) ||
    (user.op === Op.Tuple && use.up(level + 2).op === Op.Deconstruct)
  );
}

/** Whether `foreach` could have made this read: only an element that comes by reference can be written or referred to. */
export function canBeVariable(read: ElementRead, cursor: Cursor): boolean {
  if (!read.node.type.isByRef) return isReadAsValue(read.use, read.level);
  return valueLevel(read) > read.level || cursor.context.settings.version >= LanguageVersion.CSharp7_3;
}

function valueLevel({ use, level, node }: ElementRead): number {
  const user = use.up(level + 1);
  return node.type.isByRef && user.op === Op.Deref && user.type === node.type.element && isReadAsValue(use, level + 1) ? level + 1 : level;
}

/** Whether `foreach` converts an element to `type` by just this node. */
function isElementConversion(node: Node, type: Type, cursor: Cursor): boolean {
  const from = node.kids[Unary.Operand].type;
  if (node.op === Op.Convert) return !node.has(Flag.Checked) && node.type === type && widens(from.known, type.known);
  if (node.op !== Op.Box && (node.op !== Op.Cast || node.type !== type)) return false;
  const { kind, isImplicit } = cursor.context.binder.explicitTypeConversion(from, type);
  if (node.op === Op.Box) return kind === ConversionKind.Boxing && isImplicit && node.operand === from;
  return kind === ConversionKind.Unboxing || (kind === ConversionKind.Reference && !isImplicit);
}

function holdsElement(local: Local, use: Use, level: number, cursor: Cursor): boolean {
  const element = use.up(level);
  if (use.path.length === level + 3) return isElementConversion(use.up(level + 1), local.type, cursor);
  if (use.path.length !== level + 2) return false;
  if (local.type === element.type) return true;
  return !local.type.isByRef && cursor.context.binder.implicitTypeConversion(element.type, local.type).kind === ConversionKind.Reference;
}

/** Whether the body's first statement, which stores `local`, could be the loop's own declaration of it. */
function isLoopVariable(local: Local, content: Node, cursor: Cursor): boolean {
  if (local.isPinned || isFromOutside(local, cursor.body) || !isConfinedTo(content, local, 0)) return false;
  // Before C# 5, all iterations shared one variable, so a lambda that captures it would behave differently today.
  if (local.isCaptured && (isAllocatedBefore(local, cursor.current) || cursor.context.settings.version < LanguageVersion.CSharp5))
    return false;
  return staysUnchanged(block(content.kids.slice(1)), local);
}

function declaresAll(place: Node, content: Node, cursor: Cursor): boolean {
  if (place.op === Op.Tuple) return place.kids.every((part) => declaresAll(part, content, cursor));
  return place.op === Op.Discard || (place.op === Op.Local && isLoopVariable(place.operand, content, cursor));
}

/** Takes the read out of the body, and returns the variable that the loop declares. */
export function takeVariable(read: ElementRead, content: Node, cursor: Cursor): Node {
  const { use } = read;
  let level = valueLevel(read);
  const [first] = content.kids;
  const isReadOnly = use.up(level).type.isByRef && isReadOnlyReference(use.up(level), cursor.body);
  if (first.op === Op.Deconstruct && first.kids[Assign.Value] === use.up(level) && declaresAll(first.kids[Assign.Place], content, cursor)) {
    content.kids.shift();
    return first.kids[Assign.Place];
  }
  let local = storedLocal(first);
  if (local !== null && holdsElement(local, use, level, cursor) && isLoopVariable(local, content, cursor)) content.kids.shift();
  else {
    const converted = use.up(level + 1);
    if (converted.op === Op.Cast && isElementConversion(converted, converted.type, cursor)) level++;
    const [element, user] = [use.up(level), use.up(level + 1)];
    local = cursor.body.addLocal(LocalKind.Stack, element.type);
    setCounts(local, { stores: 1 });
    if (element === first || (user === first && user.op === Op.AddressOf)) content.kids.shift();
    else {
      if (user.op === Op.AddressOf) user.flags &= ~Flag.Temporary;
      setCounts(local, user.op === Op.AddressOf ? { addresses: 1 } : { loads: 1 });
      use.replace(level, load(local).at(element));
    }
  }
  local.isReadOnlyRef = isReadOnly;
  return load(local);
}

//   pin = value; p = (T*)pin; body; pin = null;    =>    fixed (T* p = value) { body }
//
// The last store is in a `finally` where a jump or an exception could skip it, and is absent where the body never ends.

import { LanguageVersion } from '../../csharp/language.ts';
import { type Body, Feature, Inlining, type Local, LocalKind } from '../../ir/body.ts';
import { block, dereference, load, statement, store } from '../../ir/build.ts';
import type { Context } from '../../ir/context.ts';
import { addLoad, countAsRead, recount, setCounts } from '../../ir/counts.ts';
import { assignedVariable, expectOp } from '../../ir/expect.ts';
import { isLoad, storedLocal } from '../../ir/match.ts';
import { NOP, type Node, Op } from '../../ir/node.ts';
import { AssignFlag, FixedFlag } from '../../ir/op-flags.ts';
import { AddressOf, Assign, Try, Unary } from '../../ir/parts.ts';
import { isFixedVariable } from '../../ir/pointers.ts';
import { StackKind, stackKind } from '../../ir/typing.ts';
import { blocksIn, contains, expand, holdsBlocks, mentions } from '../../ir/walk.ts';
import { Access } from '../../metadata/flags.ts';
import { Known } from '../../symbols/known.ts';
import { TypeKind } from '../../symbols/type.ts';
import { canComplete } from '../flow/completion.ts';
import type { Pass } from '../pass.ts';
import { finallyStatements, isTryFinally } from './disposal.ts';
import { isConfinedTo, staysUnchanged } from './own-variables.ts';
import { isZero, pinnedElement } from './pins.ts';
import { retypePointers } from './pointer-types.ts';

export const fixedStatements: Pass = {
  name: 'fixed',
  precedes: {
    'using forms': 'How a `fixed` unpins tells a `using` statement from a declaration.',
  },
  needs: Feature.Pinned,
  run(body, context) {
    recount(body);
    for (const owner of blocksIn(body.root)) {
      if (owner.kids.some(isGuard))
        owner.kids = expand(owner.kids, (node) =>
          isGuard(node)
            ? [...node.kids[Try.Body].kids, ...finallyStatements(node).map((unpinning) => unpinning.with(AssignFlag.UnpinsInFinally))]
            : node,
        );
    }
    for (const { kids } of blocksIn(body.root)) {
      for (let i = kids.length - 1; i >= 0; i--) if (storedLocal(kids[i])?.isPinned && !isUnpinning(kids[i])) raise(kids, i, body, context);
    }
    for (const owner of blocksIn(body.root)) {
      if (owner.kids.some(isUnpinning)) owner.kids = owner.kids.filter((node) => !isUnpinning(node));
    }
    unpinReferences(body.root);
  },
};

/** Unpins a reference that fits no `fixed`, if each pointer made from it is dereferenced at once. Nothing then depends on the pin. */
function unpinReferences(root: Node): void {
  const pins = new Set<Local>();
  const visit = (node: Node): void => {
    const [first = NOP] = node.kids;
    const inner =
      node.op === Op.Deref && first.op === Op.Convert && stackKind(first.type) === StackKind.Native ? first.kids[Unary.Operand] : first;
    const isPin = inner.op === Op.Local && inner.operand.isPinned && inner.type.isByRef;
    const isHarmless = isPin && (node.op === Op.Assign || (node.op === Op.Deref && node.type === inner.type.element));
    if (node.op === Op.Local && node.operand.isPinned) throw new Error('C# cannot pin a variable other than by a `fixed` statement');
    if (isHarmless) {
      node.kids[0] = inner;
      pins.add(inner.operand);
    }
    for (let i = isHarmless ? 1 : 0; i < node.kids.length; i++) visit(node.kids[i]);
  };
  visit(root);
  for (const pin of pins) pin.isPinned = false;
}

function isUnpinning(node: Node): boolean {
  return storedLocal(node)?.isPinned === true && isZero(node.kids[Assign.Value]);
}

function isJump({ op }: Node): boolean {
  return op === Op.Break || op === Op.Continue || op === Op.Goto;
}

function isGuard(node: Node): boolean {
  return isTryFinally(node) && finallyStatements(node).length > 0 && finallyStatements(node).every(isUnpinning);
}

function stores(node: Node, pin: Local): boolean {
  return storedLocal(node)?.whole === pin.whole;
}

function isUnpinningOf(node: Node, pin: Local): boolean {
  return stores(node, pin) && isUnpinning(node);
}

function unpinsWithin(node: Node, pin: Local): boolean {
  return stores(node, pin) || (holdsBlocks(node) && node.kids.some((kid) => unpinsWithin(kid, pin)));
}

/** Where the body ends: at the next store to the slot, or else with the block. */
function endOf(list: readonly Node[], start: number, pin: Local): number {
  for (let i = start + 1; i < list.length; i++) {
    if (stores(list[i], pin)) return i;
    if (list[i].op === Op.Fixed && isUnpinningOf(list[i].lastKid.kids.at(-1) ?? NOP, pin)) return i + 1;
  }
  return list.length;
}

function raise(list: Node[], start: number, body: Body, context: Context): void {
  const pin = assignedVariable(list[start]);
  const value = list[start].kids[Assign.Value];
  const end = endOf(list, start, pin);
  const content = block(list.slice(start + 1, end));
  // The pin does not fit a `fixed`. Leaving it makes the method fail, which is better than code that silently lacks the pin.
  if (mentions(content, pin) < pin.uses || pin.addresses > 0 || (pin.stores > 1 && pin.uses > 0 && !isUnpinning(list[end] ?? NOP))) return;
  if (end === list.length && list !== body.root.kids && outlivesBlock(content, pin)) return;
  const source = pinnedSource(value, context);
  // For `fixed (void* p = array)` an older compiler gives the pin the type `ref IntPtr`, whatever the array holds.
  const element = pinnedElement(value.type.isByRef || value.type.kind === TypeKind.Array ? value.type : pin.type);
  const fresh = body.addLocal(LocalKind.Stack, element.pointerTo());
  fresh.name = pin.name;
  setCounts(fresh, { stores: 1 });
  replacePin(content, pin, fresh);
  retypePointers(content.kids);
  const pointer = takePointer(content, fresh);
  const before: Node[] = [];
  let header = store(pointer, source).at(list[start]);
  if (source.type.isByRef && isFixedVariable(source)) {
    // C# refuses `fixed` on a variable that cannot move, so the address first goes into a `ref` variable.
    const reference = body.addLocal(LocalKind.Stack, source.type);
    setCounts(reference, { stores: 1, loads: 1 });
    before.push(store(reference, source));
    header = store(pointer, load(reference)).at(list[start]);
  }
  const isUnpinned = isUnpinningOf(list[end] ?? NOP, pin);
  const [only = NOP] = content.kids;
  const isJoined = content.kids.length === 1 && !isUnpinned && joins(only, pointer, pin);
  const raised = statement(Op.Fixed, isJoined ? [header, ...only.kids] : [header, content]).at(header);
  if (
    isUnpinned
      ? expectOp(list[end], Op.Assign).has(AssignFlag.UnpinsInFinally)
      : isJoined && expectOp(only, Op.Fixed).has(FixedFlag.Guarded)
  )
    raised.with(FixedFlag.Guarded);
  list.splice(start, end - start + (isUnpinned ? 1 : 0), ...before, raised);
  // Outside a `try`, the compiler unpins in a `finally` only if the body jumps out. So the jump that follows was in the body.
  const next = start + before.length + 1;
  if (raised.has(FixedFlag.Guarded) && isJump(list[next] ?? NOP) && !contains(raised, isJump))
    raised.lastKid.kids.push(...list.splice(next, 1));
}

/** Whether the pin is still on when control leaves the block, and a pointer may leave with it. */
function outlivesBlock(content: Node, pin: Local): boolean {
  if (unpinsWithin(content, pin) || !contains(content, isPointerEscape)) return false;
  const isOwn = (jump: Node): boolean => contains(content, ({ op, operand }) => op === Op.Label && operand === jump.operand);
  return canComplete(content) || contains(content, (node) => node.op === Op.Goto && !isOwn(node));

  function isPointerEscape(node: Node): boolean {
    const local = storedLocal(node);
    return local !== null && !local.isPinned && stackKind(local.type) === StackKind.Native && !isConfinedTo(content, local, 0);
  }
}

/**
 * Whether `inner` is another declarator of the same statement, as in `fixed (T* p = a, q = b)`. Those are unpinned in order, whereas
 * nested statements are unpinned from the inside out.
 */
function joins(inner: Node, pointer: Local, pin: Local): boolean {
  if (inner.op !== Op.Fixed) return false;
  const list = inner.lastKid.kids;
  const last = list.at(-1) ?? NOP;
  const isUnpinned = isUnpinningOf(last, pin);
  if (!isUnpinned && unpinsWithin(inner, pin)) return false;
  const pointers = [pointer, ...inner.kids.slice(0, -1).map((declarator) => assignedVariable(declarator))];
  const common = (pointers.find((other) => other.inlining === Inlining.ByRule) ?? pointer).type;
  if (pointers.some((other) => other.type !== common)) return false;
  if (isUnpinned) list.pop();
  return true;
}

/** `span` for `ref span.GetPinnableReference()`. */
function pinnedSource(value: Node, context: Context): Node {
  if (value.op !== Op.Call || value.operand.name !== 'GetPinnableReference' || context.settings.version < LanguageVersion.CSharp7_3)
    return value;
  const [receiver] = value.kids;
  const method = value.operand;
  if (method.isStatic || value.kids.length !== 1 || !method.owner.isValueType || method.access !== Access.Public) return value;
  countAsRead(receiver);
  if (receiver.op === Op.AddressOf) return receiver.kids[AddressOf.Place];
  return receiver.type.isByRef ? dereference(receiver) : value;
}

function replacePin(node: Node, pin: Local, pointer: Local): void {
  const { kids } = node;
  for (let i = kids.length - 1; i >= 0; i--) {
    const kid = kids[i];
    const isRead =
      isLoad(kid, pin) || (kid.op === Op.Convert && isLoad(kid.kids[Unary.Operand], pin) && stackKind(kid.type) === StackKind.Native);
    if (!isRead) replacePin(kid, pin, pointer);
    else if (node.op === Op.Block) kids.splice(i, 1);
    else if (node.op !== Op.Assign || i > 0) {
      kids[i] = load(pointer).at(kid);
      addLoad(pointer);
    }
  }
}

/** The author's variable, if the body starts by copying the pointer to it. */
function takePointer(content: Node, fresh: Local): Local {
  const [first = NOP] = content.kids;
  const local = storedLocal(first);
  if (local === null || fresh.loads !== 1 || !isLoad(first.kids[Assign.Value], fresh) || local.type.kind !== TypeKind.Pointer) return fresh;
  const fits = local.type === fresh.type || local.type.element.known === Known.Void;
  const isReassigned = local.whole.parts > 1 && local.uses > 0;
  if (!fits || isReassigned || local.isCaptured || !isConfinedTo(content, local, 0) || !staysUnchanged(block(content.kids.slice(1)), local))
    return fresh;
  content.kids.shift();
  return local;
}

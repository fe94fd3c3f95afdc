//   s = localloc(n * sizeof(T)); s[0] = a; s[1] = b; p = s;    =>    T* p = stackalloc T[] { a, b };
//   t = n; new Span<T>(localloc(t * sizeof(T)), t)             =>    stackalloc T[n]
//   if (c) t = stackalloc T[n]; else t = other; M(t);          =>    M(c ? stackalloc T[n] : other);

import { LanguageVersion } from '../../csharp/language.ts';
import { Operator } from '../../csharp/operators.ts';
import { Feature, Inlining, type Local } from '../../ir/body.ts';
import { constant, load, negate, store } from '../../ir/build.ts';
import { countAsAddressed, dropAllJumps, dropLoad, retire, setCounts } from '../../ir/counts.ts';
import { findFirstUse } from '../../ir/evaluation-order.ts';
import { isIntrinsic } from '../../ir/intrinsics.ts';
import { int32Of, isCall, isChainCall, isInteger, isLoad, isSingleStore, sameTree, storedLocal } from '../../ir/match.ts';
import { Flag, NOP, Node, Op } from '../../ir/node.ts';
import { Argument, Assign, Binary, Branch, Unary } from '../../ir/parts.ts';
import { constantSize, isSizeOf } from '../../ir/pointers.ts';
import { isTemporary, isUnnamed, treatAsSlot } from '../../ir/temporaries.ts';
import { StackKind, stackKind } from '../../ir/typing.ts';
import { blocksIn, contains, holdsBlocks, walk } from '../../ir/walk.ts';
import { Known } from '../../symbols/known.ts';
import { type Type, TypeKind } from '../../symbols/type.ts';
import type { TypeSystem } from '../../symbols/type-system.ts';
import { Clue } from '../clues.ts';
import { needsInitializer } from '../creation/initializer-items.ts';
import type { Cursor } from '../cursor.ts';
import type { ExpressionRule, Pass, StatementRule } from '../pass.ts';
import { SpillSite } from '../spills/around-statements.ts';
import { addVariable } from './own-variables.ts';
import { retypePointers } from './pointer-types.ts';
import { readInitializer } from './stackalloc-initializers.ts';

/** The number of elements that fill a `localloc`, or null. */
function countOf({ kids: [size] }: Node, element: Type, system: TypeSystem): Node | null {
  const isProduct = size.op === Op.Binary && size.operand === Operator.Multiply && size.has(Flag.Checked);
  const factor =
    isProduct && (isSizeOf(size.kids[Binary.Right], element) || isTrimmedSize(size.kids[Binary.Right], element))
      ? size.kids[Binary.Left]
      : size;
  const count = factor.op === Op.Convert && factor.type.known === Known.UIntPtr ? factor.kids[Unary.Operand] : factor;
  if (factor !== size || constantSize(element) === 1) return count;
  const elements = (int32Of(count) ?? Number.NaN) / constantSize(element);
  return Number.isInteger(elements) ? constant(elements, system.type(Known.Int32)) : null;
}

/** A trimmer for a 64-bit target replaces `sizeof(nint)` by its value. */
function isTrimmedSize(node: Node, element: Type): boolean {
  return stackKind(element) === StackKind.Native && isInteger(node, 8);
}

function isSpanOver(node: Node): boolean {
  return isCall(node, Known.Span, '.ctor') && node.kids.length === 2 && node.operand.parameterTypes[0].isPointer;
}

/** The count that both the size and the span's length are made from. */
function spanCount(span: Node, allocation: Node, system: TypeSystem): Node | null {
  const count = countOf(allocation, span.type.args[0], system);
  return count !== null && (count.op === Op.Const || count.op === Op.Local) && sameTree(count, span.kids[Argument.Second]) ? count : null;
}

function allocate(type: Type, count: Node, elements: readonly Node[] = []): Node {
  return new Node(Op.StackAlloc, type, null, [elements.length > 0 ? NOP : count, ...elements]);
}

export const spanAllocation: ExpressionRule<Op.New> = {
  name: 'stackalloc span',
  needs: Feature.LocalAlloc,
  on: [Op.New],
  apply(node, _, context) {
    const count =
      isSpanOver(node) && node.kids[Argument.First].op === Op.LocalAlloc
        ? spanCount(node, node.kids[Argument.First], context.system)
        : null;
    return count && context.settings.version >= LanguageVersion.CSharp7_2 ? allocate(node.type, count) : null;
  },
};

export const stackAllocation: StatementRule<Op.Assign> = {
  name: 'stackalloc',
  needs: Feature.LocalAlloc,
  on: [Op.Assign],
  given: Clue.Variable,
  apply(cursor) {
    const local = cursor.stored;
    if (local === null) return false;
    if (cursor.current.kids[Assign.Value].op !== Op.LocalAlloc)
      return takeCount(cursor, local) || dropSpill(cursor, local) || passAsOperand(cursor, local);
    return (local.inlining === Inlining.Free && local.stores === 1 && initializedSpan(cursor, local)) || pointerAllocation(cursor, local);
  },
};

function takeCount(cursor: Cursor, local: Local): boolean {
  if (!isSingleStore(local) || local.loads !== 2 || local.addresses > 0 || !isUnnamed(local)) return false;
  const use = cursor.context.settings.version >= LanguageVersion.CSharp7_2 ? cursor.use() : null;
  const level = use?.path.findIndex((node) => node.op === Op.LocalAlloc) ?? -1;
  if (use === null || level < 0) return false;
  const span = use.up(level + 1);
  if (!isSpanOver(span) || !isLoad(spanCount(span, use.up(level), cursor.context.system) ?? NOP, local)) return false;
  const count = cursor.current.kids[Assign.Value];
  // The compiler gives a constant count no temporary, so this is the author's variable, and it stays.
  if (count.op === Op.Const) {
    use.replace(level + 1, allocate(span.type, load(local)).at(span));
    setCounts(local, { loads: 1 });
    local.isAuthors = true;
    return true;
  }
  use.replace(level + 1, allocate(span.type, count).at(span));
  retire(local);
  cursor.replace(1);
  return true;
}

function initializedSpan(cursor: Cursor, local: Local): boolean {
  let last = 1;
  while (last < local.uses && cursor.at(last) !== NOP) last++;
  const use = cursor.context.settings.version >= LanguageVersion.CSharp7_3 ? findFirstUse(cursor.at(last), local) : null;
  const span = use?.up(1) ?? NOP;
  const count = isSpanOver(span) ? spanCount(span, cursor.current.kids[Assign.Value], cursor.context.system) : null;
  const initializer = count && readInitializer(cursor, local, span.type.args[0], count);
  if (!use || !count || initializer?.statements !== last - 1) return false;
  use.replace(1, allocate(span.type, count, initializer.elements).at(span));
  retire(local);
  cursor.replace(last);
  return true;
}

/** The pointer types that uses of a variable suggest, best first. */
function suggestedElements(statements: readonly Node[], local: Local): Type[] {
  const [declared, accessed]: Type[][] = [[], []];
  const visit = (node: Node): void => {
    const index = node.kids.findIndex((kid) => isLoad(kid.op === Op.Binary ? kid.kids[Binary.Left] : kid, local));
    if (index < 0) return;
    const isCalled = node.op === Op.Call || node.op === Op.New;
    const given = isCalled ? node.operand.parameterTypes[index - (node.op === Op.Call && !node.operand.isStatic ? 1 : 0)] : node.type;
    if (isIntrinsic(node, 'cpblk') && node.kids[Argument.Second].op === Op.Property)
      declared.push(node.kids[Argument.Second].type.withoutRef);
    else if (node.op === Op.Deref) accessed.push(node.type);
    else if (node.op === Op.Field) accessed.push(node.operand.owner);
    else if ((isCalled || (node.op === Op.Assign && node.kids[Assign.Place].operand !== local)) && given?.kind === TypeKind.Pointer)
      declared.push(given.element);
  };
  for (const node of statements) walk(node, visit);
  return [...declared, ...accessed];
}

const BY_SIZE = [Known.Byte, Known.Char, Known.Int32, Known.Int64, Known.Decimal];

/** A pointer's element type and count, from the first of the suggested types that gives the same size. */
function shapeOf(allocation: Node, suggested: readonly Type[], system: TypeSystem): [element: Type, count: Node] {
  const [size] = allocation.kids;
  const isProduct = size.op === Op.Binary && size.has(Flag.Checked);
  const scale = isProduct ? size.kids[Binary.Right] : NOP;
  const plain = BY_SIZE.map((known) => system.type(known));
  for (const element of [...suggested, ...(scale.op === Op.SizeOf ? [scale.operand] : plain)]) {
    const count = element.known === Known.Void || (isProduct && !isSizeOf(scale, element)) ? null : countOf(allocation, element, system);
    if (count !== null) return [element, count];
  }
  return [plain[0], countOf(allocation, plain[0], system) ?? size];
}

/**
 * Recovers `T* p = stackalloc T[n]`. C# allows that only as a variable's initializer, so the pointer gets a variable that is never
 * inlined.
 */
function pointerAllocation(cursor: Cursor, local: Local): boolean {
  const start = cursor.current;
  const rest = cursor.slice(1, cursor.remaining);
  const isOnStack = local.inlining === Inlining.Free && local.stores === 1;
  const suggested = isOnStack ? suggestedElements(rest, local) : local.type.kind === TypeKind.Pointer ? [local.type.element] : [];
  const [element, count] = shapeOf(start.kids[Assign.Value], suggested, cursor.context.system);
  const canInitialize = isOnStack && cursor.context.settings.version >= LanguageVersion.CSharp7_3;
  const initializer = canInitialize ? readInitializer(cursor, local, element, count) : null;
  const value = allocate(element.pointerTo(), count, initializer?.elements).at(start);
  let taken = 1 + (initializer?.statements ?? 0);
  dropLoad(local, taken - 1);
  let target = local;
  const copy = storedLocal(cursor.at(taken));
  if (isOnStack && copy !== null && local.uses === 1 && isLoad(cursor.at(taken).kids[Assign.Value], local)) {
    retire(local);
    target = copy;
    taken++;
  } else if (isOnStack) {
    treatAsSlot(local);
    local.type = value.type;
    retypePointers(rest);
  }
  const fits = target.type === value.type || (target.type.kind === TypeKind.Pointer && target.type.element.known === Known.Void);
  if (fits && target.inlining === Inlining.ByRule && !target.isCaptured && (target.stores === 1 || local === target))
    cursor.replace(taken, store(target, value));
  else {
    const own = addVariable(cursor.body, value.type);
    cursor.replace(taken, store(own, value), store(target, load(own)));
  }
  return true;
}

function isAllocation(node: Node): boolean {
  return node.op === Op.StackAlloc || node.op === Op.LocalAlloc;
}

export const chosenAllocation: StatementRule<Op.Branch> = {
  name: 'stackalloc in a conditional',
  precedes: {
    'switch expression': '`n > 9 ? a : stackalloc T[9]` is lowered to statements, and would pass for a switch on `n`.',
  },
  needs: Feature.LocalAlloc,
  on: [Op.Branch],
  given: Clue.BeforeArm,
  apply(cursor) {
    const [test, first, exit, other, second, end] = cursor.slice(0, 6);
    const result = storedLocal(first);
    if (result === null || other.op !== Op.Label || end.op !== Op.Label || storedLocal(second) !== result) return false;
    if (other.operand !== test.operand || end.operand !== exit.operand || test.operand.uses + exit.operand.uses !== 2) return false;
    if (!result.type.def?.isByRefLike || result.stores !== 2 || result.loads !== 1 || result.addresses > 0 || !isUnnamed(result))
      return false;
    const use = contains(first, isAllocation) || contains(second, isAllocation) ? findFirstUse(cursor.at(6), result) : null;
    if (use === null) return false;
    // The compiler lowered this `?:` to an `if`, so its arms are in source order, and not reversed as usual.
    use.replace(
      0,
      new Node(Op.Conditional, result.type, null, [
        negate(test.kids[Branch.Condition]),
        first.kids[Assign.Value],
        second.kids[Assign.Value],
      ]).at(test),
    );
    dropAllJumps(test.operand);
    dropAllJumps(exit.operand);
    retire(result);
    cursor.replace(6);
    return true;
  },
};

/** Whether the statement saves a span that it allocates in a variable that is read once, as the compiler does with each. */
function savesSpan({ current }: Cursor, local: Local): boolean {
  const value = current.kids[Assign.Value];
  const isSpan = value.op === Op.StackAlloc ? !value.type.isPointer : isSpanOver(value) && value.kids[Argument.First].op === Op.LocalAlloc;
  return isSpan && isTemporary(local) && local.uses === 1 && isUnnamed(local);
}

/** Only where the compiler keeps every variable in a slot is its temporary for a span still there beside the author's variable. */
function keepsSpill({ context: { compiler } }: Cursor): boolean {
  return compiler.isDebugBuild || compiler.keepsVariables;
}

/** `t = stackalloc T[n]; x = t;` is `x = stackalloc T[n];`. */
function dropSpill(cursor: Cursor, local: Local): boolean {
  const target = storedLocal(cursor.next);
  if (target === null || !isLoad(cursor.next.kids[Assign.Value], local) || !savesSpan(cursor, local) || !keepsSpill(cursor)) return false;
  cursor.next.kids[Assign.Value] = cursor.current.kids[Assign.Value];
  target.isAuthors = true;
  retire(local);
  cursor.replace(1);
  return true;
}

function isInitializerOnly(place: Node): boolean {
  return (place.op === Op.Field || place.op === Op.Property) && needsInitializer(place);
}

/** `a = F(); t = stackalloc T[n]; M(a, t);` is `M(F(), stackalloc T[n]);`. Variables read better, where they give the same IL. */
function passAsOperand(cursor: Cursor, local: Local): boolean {
  if (local.addresses > 0 || !savesSpan(cursor, local) || cursor.context.settings.version < LanguageVersion.CSharp8) return false;
  const { next } = cursor;
  const allowsNoStatement = isChainCall(next) || (next.op === Op.Assign && isInitializerOnly(next.kids[Assign.Place]));
  const site = allowsNoStatement || keepsSpill(cursor) ? SpillSite.find(next, local) : null;
  if (site === null) return false;
  site.fill(cursor.current.kids[Assign.Value], cursor.body);
  retire(local);
  cursor.replace(1);
  return true;
}

/** Gives each `stackalloc` pointer a new variable if it has none, or has one whose declaration it cannot initialise. */
export const allocationVariables: Pass = {
  name: 'stackalloc variables',
  needs: Feature.LocalAlloc,
  run(body, { system, settings }) {
    const canNest = settings.version >= LanguageVersion.CSharp8;
    const hoist = (node: Node, parent: Node, out: Node[]): void => {
      for (let i = 0; i < node.kids.length; i++) {
        const kid = node.kids[i];
        if (kid.op === Op.Lambda || holdsBlocks(kid)) continue;
        if (kid.op === Op.StackAlloc && (node.op === Op.AddressOf || !(canNest || node.op === Op.Assign || node.op === Op.Conditional))) {
          const span = addVariable(body, kid.type);
          out.push(store(span, kid));
          node.kids[i] = load(span);
          if (node.op !== Op.AddressOf) continue;
          node.flags &= ~Flag.Temporary;
          countAsAddressed(node.kids[i]);
          continue;
        }
        if (kid.op !== Op.LocalAlloc) {
          hoist(kid, node, out);
          continue;
        }
        const own = addVariable(body, kid.type);
        node.kids[i] = load(own);
        const [element, count] = shapeOf(kid, suggestedElements([parent.op === Op.Block ? node : parent], own), system);
        own.type = node.kids[i].type = element.pointerTo();
        out.push(store(own, allocate(own.type, count).at(kid)));
      }
    };
    for (const owner of blocksIn(body.root)) {
      const hasLabel = owner.kids.some((node) => node.op === Op.Label);
      const out: Node[] = [];
      for (const node of owner.kids) {
        const local = storedLocal(node);
        const value = local ? node.kids[Assign.Value] : NOP;
        if (local && value.op === Op.StackAlloc && value.type.isPointer && (hasLabel || local.stores > 1 || local.whole.parts > 1)) {
          const own = addVariable(body, value.type);
          out.push(store(own, value));
          node.kids[1] = load(own);
        } else hoist(node, owner, out);
        out.push(node);
      }
      owner.kids = out;
    }
  },
};

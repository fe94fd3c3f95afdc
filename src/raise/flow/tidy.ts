// Chooses among spellings that give the same IL: the one with less nesting, and after that the shorter.

import { type Body, Feature, type Local } from '../../ir/body.ts';
import { block, constant, negate, statement } from '../../ir/build.ts';
import { closureOfVariable } from '../../ir/closures.ts';
import { isBareReturn, isBoolean, isInteger, isNegatedOperator, storedLocal } from '../../ir/match.ts';
import { Flag, NOP, type Node, Op } from '../../ir/node.ts';
import { LogicalFlag } from '../../ir/op-flags.ts';
import { Assign, Binary, Conditional, For, Foreach, If, Return, Unary, While } from '../../ir/parts.ts';
import { isBareVariable } from '../../ir/temporaries.ts';
import { contains, holdsBlocks, mentions, sizeOf } from '../../ir/walk.ts';
import { TypeKind } from '../../symbols/type.ts';
import type { Pass } from '../pass.ts';
import { restoreErasedVariable, userOfErasedVariable } from '../temporaries/erased.ts';
import { jumpsBy } from './completion.ts';
import { isStep } from './loops.ts';
import { moveTestReadBySteps } from './top-tested-loops.ts';

export const tidy: Pass = {
  name: 'tidy',
  needs: Feature.None,
  run(body: Body): void {
    const { root } = body;
    const hasBranches = body.has(Feature.Branch);
    if (hasBranches) tidyBlock(root);
    // A lambda that is one expression stays so.
    if (body.parent === null || root.kids.length !== 1 || root.kids[0].op === Op.If)
      restoreVariables(root, body.method.name.endsWith('ctor') ? afterInitializers(root.kids) : 0, body);
    if (hasBranches && !body.has(Feature.StateMachine)) chainAlternatives(root.kids);
  },
};

const SHORTEST_CHAIN = 2;
const LONGEST_ELSE = 3;

function isPlain(node: Node): boolean {
  return node.op < Op.Block;
}

function isAlternative({ op, kids }: Node): boolean {
  if (op !== Op.If || kids[If.Else].op !== Op.Nop) return false;
  const then = kids[If.Then].kids;
  return then.length > 1 && isBareReturn(then[then.length - 1]) && then.slice(0, -1).every(isPlain);
}

/** A method that ends in a run of `if (c) { a; return; }` was a chain of `else if`, whose jumps to the end became returns. */
function chainAlternatives(statements: Node[]): void {
  let end = statements.length;
  while (end > 0 && isPlain(statements[end - 1])) end--;
  let start = end;
  while (start > 0 && isAlternative(statements[start - 1])) start--;
  if (end - start < SHORTEST_CHAIN || end === statements.length || statements.length - end > LONGEST_ELSE) return;
  let rest = statements.splice(end);
  for (const test of statements.splice(start).reverse()) {
    test.kids[If.Then].kids.pop();
    test.kids[If.Else] = block(rest);
    rest = [test];
  }
  statements.push(rest[0]);
}

/** Restores erased variables in all the blocks under `owner`, and in its own statements from `first` on. */
function restoreVariables(owner: Node, first: number, body: Body): void {
  const { kids } = owner;
  const isBlock = owner.op === Op.Block;
  let out: Node[] | null = null;
  for (let i = 0, count = kids.length; i < count; i++) {
    const node = kids[i];
    if (holdsBlocks(node)) restoreVariables(node, 0, body);
    const restored = isBlock && i >= first ? restoreErasedVariable(node, body) : null;
    if (restored !== null) {
      out ??= kids.slice(0, i);
      out.push(restored);
    }
    out?.push(node);
  }
  if (out !== null) owner.kids = out;
}

/** The position after a constructor's call of `base(…)` or `this(…)`. No variable can be declared before that. */
function afterInitializers(statements: readonly Node[]): number {
  return statements.findIndex((node) => node.op === Op.Call && node.operand.isConstructor) + 1 || statements.length;
}

const LONGEST_ARM = 7;
const LONGEST_JOINED = 18;

/** Tidies a block, or any statement that holds blocks, inner ones first. */
function tidyBlock(owner: Node): void {
  const { kids } = owner;
  let out: Node[] | null = null;
  for (let i = 0, count = kids.length; i < count; i++) {
    const node = kids[i];
    const { op } = node;
    if (holdsBlocks(node)) tidyBlock(node);
    if (op === Op.While || op === Op.For || (op === Op.Return && node.kids[Return.Value]?.has(Flag.FromReturns))) {
      out ??= kids.slice(0, i);
      if (op === Op.Return) addReturn(node.kids[Return.Value], node, out);
      else addLoop(node, out);
      continue;
    }
    if (op === Op.If) nestBareVariable(node);
    else if (op === Op.Foreach) flattenLoopBody(node.kids[Foreach.Body]);
    else if (op === Op.Return && node.kids.length > 0) kids[i] = returnOf(node.kids[Return.Value], node);
    out?.push(kids[i]);
  }
  if (out !== null) owner.kids = out;
}

function returnOf(value: Node, source: Node): Node {
  if (value.op === Op.Throw) return value;
  return statement(Op.Return, [value])
    .with(source.flags)
    .at(value.offset < 0 ? source : value);
}

function readsWellJoined(value: Node, previous: Node): boolean {
  const [condition, whenTrue, whenFalse] = value.kids;
  // An `&&` or `||` that is computed in a variable takes a `!` in front for its opposite, so choose the form that needs none.
  const tested = condition.op === Op.Not ? condition.kids[Unary.Operand] : condition;
  if ((tested.op === Op.AndAlso || tested.op === Op.OrElse) && tested.has(LogicalFlag.Spilled)) return tested === condition;
  // A `??` in an arm of `?:` jumps to the end of the whole expression, so its IL shows whether it was in one.
  if ((whenFalse.op === Op.Coalesce || whenFalse.op === Op.CoalesceAssign) && whenFalse.kids[Binary.Left].type.isReferenceType)
    return whenFalse.has(Flag.Implied);
  if (whenFalse.op === Op.Conditional && contains(whenFalse, (node) => node.op === Op.Coalesce && node.has(Flag.Implied))) return true;
  // The compiler converts a value for the IL verifier only in an arm of `?:`, so this was one.
  if ([whenTrue, whenFalse].some((arm) => arm.op === Op.Convert && arm.has(Flag.Implied))) return true;
  // A variable can only be declared before a statement.
  if (userOfErasedVariable(whenTrue) || userOfErasedVariable(whenFalse)) return false;
  const needsCast = (arm: Node): boolean =>
    arm.type !== value.type &&
    arm.op !== Op.Const &&
    (value.type.isInterface || value.type.isDelegate || value.type.kind === TypeKind.Array);
  if (
    value.type.isByRef ||
    needsCast(whenTrue) ||
    needsCast(whenFalse) ||
    whenTrue.op === Op.Conditional ||
    whenFalse.op === Op.Conditional
  )
    return false;
  // The compiler turns `c ? 1 : 0` into code without a branch, so a branch here was an `if`.
  if (isBoolean(whenTrue) && isBoolean(whenFalse) && (whenTrue.op === Op.Const || whenFalse.op === Op.Const)) return false;
  if ((isInteger(whenTrue, 0) && isInteger(whenFalse, 1)) || (isInteger(whenTrue, 1) && isInteger(whenFalse, 0))) return false;
  // Nobody writes `!(a == b) ? x : y`. It is what joining makes of `if (a == b) return y;`.
  if (contains(condition, isNegatedOperator)) return false;
  const continuesChain = previous.op === Op.If && previous.kids[If.Then].kids.at(-1)?.op === Op.Return;
  if (continuesChain || contains(value, (node) => node.op === Op.Lambda || node.op === Op.Assign || node.op === Op.Throw)) return false;
  return (
    sizeOf(whenTrue, LONGEST_ARM) < LONGEST_ARM &&
    sizeOf(whenFalse, LONGEST_ARM) < LONGEST_ARM &&
    sizeOf(value, LONGEST_JOINED) < LONGEST_JOINED
  );
}

function addReturn(value: Node, source: Node, out: Node[]): void {
  const [first, rest] = value.kids;
  if (
    (value.op === Op.AndAlso || value.op === Op.OrElse) &&
    value.has(Flag.FromReturns) &&
    (rest.op === Op.Conditional || rest.op === value.op) &&
    rest.has(Flag.FromReturns)
  ) {
    const settled = constant(value.op === Op.OrElse ? 1 : 0, value.type);
    value.kids = [value.op === Op.OrElse ? first : negate(first), settled, rest];
    (value as Node).op = Op.Conditional;
  }
  if (value.op !== Op.Conditional || !value.has(Flag.FromReturns) || readsWellJoined(value, out.at(-1) ?? NOP)) {
    out.push(returnOf(value, source));
    return;
  }
  const early = block([]);
  addReturn(value.kids[Conditional.WhenFalse], source, early.kids);
  const test = statement(Op.If, [negate(value.kids[Conditional.Condition]), early, NOP]).at(value);
  nestBareVariable(test);
  out.push(test);
  addReturn(value.kids[Conditional.WhenTrue], source, out);
}

/** `if (a && local)` would compile to `a & local`; the branch on `local` came from an `if` of its own. */
function nestBareVariable(node: Node): void {
  const [condition, then, otherwise] = node.kids;
  if (condition.op !== Op.AndAlso || condition.has(Flag.Materialized) || otherwise.op !== Op.Nop) return;
  let holder: Node | null = null;
  let link: Node = condition;
  for (
    ;
    link.op === Op.AndAlso && !isBareVariable(link.kids[Binary.Right]) && !link.kids[Binary.Right].has(Flag.Materialized);
    link = link.kids[Binary.Left]
  )
    holder = link;
  if (link.op !== Op.AndAlso || link.has(Flag.Materialized)) return;
  const [outer, variable] = link.kids;
  if (holder) holder.kids[Binary.Left] = variable;
  node.kids = [outer, block([statement(Op.If, [holder ? condition : variable, then, NOP]).at(variable)]), NOP];
  nestBareVariable(node);
}

/** The variable that is set just before a loop. A `ref` variable that outlives the loop does not count: its declaration needs that value. */
function counterBefore(loop: Node, out: readonly Node[]): Local | null {
  const local = storedLocal(out.at(-1) ?? NOP);
  return local?.type.isByRef && mentions(loop, local) + 1 < local.uses + local.stores ? null : local;
}

function addLoop(source: Node, out: Node[]): void {
  let loop = source;
  if (loop.op === Op.While) {
    const [condition, content] = loop.kids;
    const step = content.kids.at(-1) ?? NOP;
    const startsBefore = isStep(step, condition) && counterBefore(loop, out) === step.kids[Assign.Place].operand;
    if (
      content.kids.length > 1 &&
      (startsBefore || (isStep(step, condition) && step.op === Op.CompoundAssign)) &&
      !jumpsBy(Op.Continue, content) &&
      !usesInnerVariable(step, content) &&
      !isInClosureScope(step, content)
    ) {
      content.kids.pop();
      loop = statement(Op.For, [block([]), condition, content, block([step])]).at(loop);
    }
  }
  if (loop.op === Op.For) {
    moveTestReadBySteps(loop);
    const counter = counterBefore(loop, out);
    if (
      counter &&
      !counter.isParameter &&
      loop.kids[For.Initializers].kids.length === 0 &&
      loop.kids[For.Steps].kids.some((step) => step.kids[Assign.Place]?.operand === counter)
    ) {
      counter.isCounter = true;
      loop.kids[For.Initializers].kids = out.splice(-1);
    }
  }
  flattenLoopBody(loop.kids[loop.op === Op.For ? 2 : 1]);
  out.push(loop);
}

/** Whether a step reads a variable that only the loop's body sets, and that would have to be declared outside it. */
function usesInnerVariable(step: Node, content: Node): boolean {
  return contains(
    step.kids[Assign.Value],
    (node) =>
      node.op === Op.Local && !node.operand.isParameter && mentions(content, node.operand) >= node.operand.uses + node.operand.stores,
  );
}

/** Whether the step reaches its variable through a closure of the loop's block, which the header of a `for` would not. */
function isInClosureScope(step: Node, { kids: [first] }: Node): boolean {
  const closure = first.op === Op.Scope ? closureOfVariable.get(first.operand[0]) : undefined;
  return closure !== undefined && step.offset >= 0 && closure.lastLinkedUse >= step.offset;
}

function isLong({ kids }: Node): boolean {
  return kids.length >= 3 && kids.some(({ op }) => op === Op.Block || op === Op.Try || (op >= Op.If && op <= Op.Fixed));
}

/** A long tail under an `if` at the end of a loop reads better after a `continue`. */
function flattenLoopBody({ kids }: Node): void {
  for (let last = kids.at(-1) ?? NOP; last.op === Op.If; last = kids.at(-1) ?? NOP) {
    const [condition, then, otherwise] = last.kids;
    const tail = otherwise.op === Op.Nop ? then : otherwise;
    // Moving a closure's variables to the outer block would merge two closures.
    if (!isLong(tail) || (tail === otherwise && isLong(then)) || tail.kids.some((node) => node.op === Op.Scope || node.op === Op.Label))
      return;
    // The compiler sends a jump to a loop's entry straight to its test. With a `continue` before such a loop, the branch would get the
    // opposite sense.
    const [first] = tail.kids;
    if (
      tail === then &&
      ((first.op === Op.While && !isInteger(first.kids[While.Condition], 1)) ||
        (first.op === Op.For && first.kids[For.Initializers].kids.length === 0))
    )
      return;
    if (
      tail === then &&
      contains(condition, (node) => node.op === Op.Not && isBareVariable(node.kids[Unary.Operand]) && node !== condition)
    )
      return;
    const skip = statement(Op.Continue);
    if (tail === then) last.kids = [negate(condition), block([skip]), NOP];
    else {
      if (!isJump(then.kids.at(-1) ?? NOP)) then.kids.push(skip);
      last.kids[If.Else] = NOP;
    }
    for (const node of tail.kids) kids.push(node);
  }
}

function isJump({ op }: Node): boolean {
  return op === Op.Return || op === Op.Throw || op === Op.Break || op === Op.Continue || op === Op.Goto || op === Op.YieldBreak;
}

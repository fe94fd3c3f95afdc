import { returnsTask } from '../../compiler/runtime-async.ts';
import { MethodImplFlags } from '../../metadata/flags.ts';
import { ClauseKind, InstructionReader, type MethodBody } from '../../metadata/method-body.ts';
import { Known } from '../../symbols/known.ts';
import { checkIntact, type Method } from '../../symbols/members.ts';
import type { Type } from '../../symbols/type.ts';
import { Body, Feature, Local, LocalKind } from '../body.ts';
import { block, load, store } from '../build.ts';
import { recount } from '../counts.ts';
import { NO_KIDS, Node, Op } from '../node.ts';
import { walk } from '../walk.ts';
import { type BasicBlock, Blocks, successorsOf } from './blocks.ts';
import { featuresOfType } from './features.ts';
import { InstructionImporter } from './instructions.ts';
import type { Fold } from './operations.ts';
import { BlockNester } from './regions.ts';
import { EvaluationStack, JoinTypes, StackDepthError } from './stack.ts';

/**
 * A method's IL as flat code: typed trees, labels and jumps in the IL's own order, with protected regions nested.
 * Its type parameters take the values that they have in `method`, so a closure's or state machine's method
 * comes back in the terms of the method that it was written in.
 */
export function importBody(method: Method, fold: Fold | null = null): Body {
  checkIntact(method);
  const il = method.readBody();
  try {
    return importSettled(method, il, true, fold);
  } catch (error) {
    if (!(error instanceof StackDepthError)) throw error;
    return importSettled(method, il, false, fold);
  }
}

const MAX_IMPORTS = 32;

function importSettled(method: Method, il: MethodBody, inOrder: boolean, fold: Fold | null): Body {
  const joins = new JoinTypes();
  for (let round = 0; round < MAX_IMPORTS; round++) {
    joins.hasGrown = false;
    const body = importBlocks(method, il, inOrder, joins, fold);
    if (!joins.hasGrown) return body;
  }
  throw new Error('the types on the stack do not settle');
}

function declareVariables(method: Method, il: MethodBody): Body {
  const body = new Body(method);
  const { owner } = method;
  if (method.implFlags & MethodImplFlags.Async) {
    if (returnsTask(method)) body.resultType = method.returnType.args[0] ?? method.module.system.type(Known.Void);
    body.features |= Feature.RuntimeAsync;
  }
  if (!method.isStatic) body.thisLocal = new Local(LocalKind.This, owner.isValueType ? owner.byRef() : owner);
  const types = method.parameterTypes;
  for (let i = 0; i < types.length; i++) body.parameters.push(new Local(LocalKind.Parameter, types[i], i));
  if (il.localsToken === 0) return body;
  const declared = method.module.symbols.pdb?.locals(method.token);
  for (const { type, isPinned } of method.module.localVariables(il.localsToken, owner.args, method.typeArguments)) {
    const local = body.addLocal(LocalKind.Slot, type, body.locals.length);
    local.isPinned = isPinned;
    local.declared = declared?.get(local.index) ?? null;
    local.name = local.declared?.name ?? '';
    body.features |= Feature.Locals | featuresOfType(type) | (isPinned ? Feature.Pinned : 0);
  }
  return body;
}

/**
 * In IL order every forward jump to a block is seen before it, so a value that passes under a branch keeps its variable.
 * That takes a loop's head to have an empty stack; for IL where it has not, blocks are imported as they are reached.
 */
function importBlocks(method: Method, il: MethodBody, inOrder: boolean, joins: JoinTypes, fold: Fold | null): Body {
  const body = declareVariables(method, il);
  const { clauses } = il;
  const reader = new InstructionReader(il.code);
  const found = new Blocks(reader, clauses);
  const blocks = found.all;
  const stack = new EvaluationStack(body, blocks[0], joins);
  const importer = new InstructionImporter(body, reader, stack, found, fold);
  const caught = clauses.length > 0 ? caughtTypes(method, il) : null;

  const pending = inOrder ? blocks : entryBlocks(blocks, il, caught);
  for (let i = 0; i < pending.length; i++) {
    const current = pending[i];
    if (current.entry !== null) continue;
    stack.enter(current, current.isLoopHead || !inOrder);
    const exception = caught?.get(current.offset);
    if (exception !== undefined) stack.push(new Node(Op.Caught, exception, null, NO_KIDS));
    importer.importBlock(current, inOrder && i + 1 < blocks.length ? blocks[i + 1].offset : current.offset + 1);
    stack.leave(current);
    if (!inOrder) for (const successor of successorsOf(current)) pending.push(successor);
  }

  const isNested = caught !== null || body.has(Feature.Branch);
  body.root = isNested ? new BlockNester(body).nest(blocks, stack.statements, clauses) : block(stack.statements);
  if (body.thisLocal !== null && body.thisLocal.stores > 0) copyThis(body, body.thisLocal);
  return body;
}

/** Those that no jump need lead to. */
function entryBlocks(blocks: readonly BasicBlock[], { clauses }: MethodBody, caught: Map<number, Type> | null): BasicBlock[] {
  return blocks.filter(({ offset }) => offset === 0 || clauses.some((clause) => clause.handlerStart === offset) || caught?.has(offset));
}

/** F# turns a method's last call of itself into a loop that assigns to `this`, which C# allows only of a copy. */
function copyThis(body: Body, original: Local): void {
  const copy = body.addLocal(LocalKind.Slot, original.type);
  copy.name = 'self';
  walk(body.root, (node) => {
    if (node.operand === original) node.operand = copy;
  });
  body.root.kids.unshift(store(copy, load(original)));
  body.features |= Feature.Locals;
  recount(body);
}

/** What is on the stack at the start of each catch block and filter. */
function caughtTypes(method: Method, { clauses }: MethodBody): Map<number, Type> {
  const types = new Map<number, Type>();
  const object = method.module.system.type(Known.Object);
  for (const { kind, handlerStart, tokenOrFilter } of clauses) {
    if (kind === ClauseKind.Catch) types.set(handlerStart, method.module.type(tokenOrFilter, method.owner.args, method.typeArguments));
    else if (kind === ClauseKind.Filter) types.set(handlerStart, object).set(tokenOrFilter, object);
  }
  return types;
}

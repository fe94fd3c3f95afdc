import {
  isClosureType,
  isGeneratedName,
  isLambda,
  isMonoMachine,
  isRelaxationStub,
  localFunctionName,
} from '../../compiler/names/closures.ts';
import { Body, Feature, Local, LocalKind } from '../../ir/body.ts';
import { forgetRoutine, NotUnderstood, routineOf } from '../../ir/closures.ts';
import type { Context } from '../../ir/context.ts';
import { recount } from '../../ir/counts.ts';
import { type Node, Op } from '../../ir/node.ts';
import { contains } from '../../ir/walk.ts';
import type { Method } from '../../symbols/members.ts';
import { tidyJumps } from '../flow/jumps.ts';
import { importFlat } from '../import.ts';
import { canMatch, type Family, isEnabled } from '../pass.ts';
import { stateMachines } from '../state-machines/index.ts';
import { unwrapBaseCalls } from './base-calls.ts';
import { removeDelegateCaches } from './caches.ts';
import { CaptureRewriter } from './captures.ts';
import { storeCaughtDirectly } from './caught.ts';
import { checkAllocationsComeFirst, noteRepeats } from './instances.ts';
import { keepTestsInScope, settleLoopHeaders } from './loop-headers.ts';
import { appendLocalFunctions, resolveNesting } from './nesting.ts';
import { withoutStub } from './relaxation.ts';
import { markScopes } from './scopes.ts';
import { spellTreeVariables } from './tree-variables.ts';

function importTidied(method: Method, context: Context): Body {
  const body = method.hasBody ? importFlat(method, context) : externBody(method);
  if (body.has(Feature.Branch)) tidyJumps(body);
  return body;
}

/** Imports a nested function as flat code. A state machine is raised first, since its fields may hold closures. */
function importUnfolded(method: Method, context: Context): Body {
  const body = importTidied(method, context);
  for (const pass of stateMachines.onImported ?? []) if (isEnabled(pass, context) && canMatch(pass, body.features)) pass.run(body, context);
  return body;
}

function externBody(method: Method): Body {
  const body = new Body(method);
  body.parameters = method.parameterTypes.map((type, i) => new Local(LocalKind.Parameter, type, i));
  return body;
}

function simplify(body: Body): Body {
  if (body.has(Feature.MethodPointer) && body.has(Feature.Branch)) removeDelegateCaches(body);
  if (body.has(Feature.BaseCall)) unwrapBaseCalls(body);
  return body;
}

/**
 * Whether the method is a lambda, a local function or a member of a generated class. Such a method is printed by itself only if the
 * one that contains it stayed lowered.
 */
function isPartOfAnother(method: Method): boolean {
  const { declaring } = method;
  return isLambda(method) || localFunctionName(method) !== null || (declaring.declaring !== null && isGeneratedName(declaring.name));
}

/**
 * Whether the node concerns closures. A body that names something generated may have none, and only use an anonymous type or the
 * compiler's data.
 */
function isOfInterest(node: Node): boolean {
  const { op } = node;
  if (op === Op.Field) return isClosureType(node.operand.owner);
  return (
    op === Op.Delegate ||
    (op === Op.New ? isClosureType(node.type) : (op === Op.Call || op === Op.MethodPointer) && isGeneratedName(node.operand.name))
  );
}

/** Runs the whole pipeline on the body of a lambda or local function. */
type RaiseNested = (body: Body, context: Context) => void;

function raiseClosures(body: Body, context: Context, raiseNested: RaiseNested): void {
  if (body.parent !== null || !contains(body.root, isOfInterest) || routineOf(body) !== null || isPartOfAnother(body.method)) return;
  if (context.keepsClosuresLowered.has(body.method)) return;
  const rewriter = new CaptureRewriter(simplify(body), (method) => {
    if (!isLambda(method) && !context.settings.raises('local-functions')) throw new NotUnderstood();
    const imported = (one: Method): Body => simplify(importUnfolded(one, context));
    return isRelaxationStub(method) ? withoutStub(imported(method), imported) : imported(method);
  });
  try {
    rewriter.run();
    resolveNesting(rewriter.routines);
    for (const routine of rewriter.routines) checkAllocationsComeFirst(routine.body);
    rewriter.dropMarkers();
  } catch (error) {
    if (!(error instanceof NotUnderstood)) throw error;
    forgetRoutine(body);
    const fresh = importUnfolded(body.method, context);
    const needsMachine = contains(fresh.root, (node) => node.op === Op.Default && isMonoMachine(node.type));
    Object.assign(body, needsMachine ? importTidied(body.method, context) : fresh);
    return;
  }
  const { routines } = rewriter;
  for (let i = routines.length - 1; i > 0; i--) {
    const { body: nested, node } = routines[i];
    recount(nested);
    if (nested.method.hasBody) raiseNested(nested, context);
    if (node) node.kids = [nested.root];
  }
  recount(body);
}

function placeScopes(body: Body, context: Context): void {
  if (body.has(Feature.ExpressionTree)) spellTreeVariables(body);
  noteRepeats(body);
  if (body.has(Feature.BackwardBranch) && routineOf(body)?.owned.length) keepTestsInScope(body, context);
  markScopes(body, context);
}

export const closures = (raiseNested: RaiseNested): Family => ({
  onImported: [
    {
      name: 'closures',
      needs: Feature.Generated | Feature.MethodPointer,
      construct: 'closures',
      run: (body, context) => raiseClosures(body, context, raiseNested),
    },
  ],
  beforeFolding: [{ name: 'captured exceptions', needs: Feature.Catch, run: storeCaughtDirectly }],
  beforeTidying: [{ name: 'closure scopes', needs: Feature.Closures, run: placeScopes }],
  afterTidying: [
    {
      name: 'local functions',
      precedes: {
        queries: 'A query inside a local function is only found once that function is in the tree.',
        'loop headers': 'A counter stays in its header only if the local functions that capture it have gone into the loop.',
      },
      needs: Feature.Closures,
      run: appendLocalFunctions,
    },
    { name: 'loop headers', needs: Feature.Closures, run: settleLoopHeaders },
  ],
});

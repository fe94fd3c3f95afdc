// Works out what each nested function captures, and where each local function is declared.

import type { Body } from '../../ir/body.ts';
import { statement } from '../../ir/build.ts';
import { type Closure, closureOfVariable, type Routine, routineNamedBy, routineOf } from '../../ir/closures.ts';
import { recount } from '../../ir/counts.ts';
import { headerVariables } from '../../ir/declaring.ts';
import { storedLocal } from '../../ir/match.ts';
import { NOP, type Node, Op } from '../../ir/node.ts';
import { For, Guarded } from '../../ir/parts.ts';
import { blocksIn, contains, holdsBlocks, walk } from '../../ir/walk.ts';
import { inCaptureOrder } from './capture-order.ts';

/** `routines` starts with the method. */
export function resolveNesting(routines: readonly Routine[]): void {
  for (let isChanged = true; isChanged; ) {
    isChanged = false;
    for (let i = routines.length - 1; i >= 0; i--) {
      for (const callee of routines[i].callees) isChanged = inherit(routines[i], callee) || isChanged;
    }
  }
  for (const routine of routines) if (routine.symbol) host(routine, routines[0]);
  for (const routine of routines) routine.body.parent = routine.parent?.body ?? null;
  for (const routine of routines) if (routine.symbol) routine.symbol.isDeclaredStatic = mayBeStatic(routine);
}

/** A static local function captures nothing, and names no local function from outside that is not static. */
function mayBeStatic(routine: Routine): boolean {
  const isAlone = ({ body, needed }: Routine): boolean => body.method.isStatic && needed.size === 0;
  const reached = new Set([routine]);
  for (const { callees } of reached) for (const callee of callees) reached.add(callee);
  const isInner = ({ symbol, needed }: Routine): boolean => symbol === null || needed.size > 0;
  return isAlone(routine) && [...reached].every((other) => isAlone(other) || isInner(other));
}

function inherit(caller: Routine, callee: Routine): boolean {
  const { needed, captured } = caller;
  const before = needed.size + captured.size;
  for (const closure of callee.needed) if (closure.owner !== caller) needed.add(closure);
  for (const local of callee.captured) if (closureOfVariable.get(local)?.owner !== caller) captured.add(local);
  const { parent } = callee;
  while (callee.symbol && callee.parent && !isWithin(caller, callee.parent)) callee.parent = callee.parent.parent;
  return needed.size + captured.size > before || parent !== callee.parent;
}

function isWithin(inner: Routine | null, outer: Routine | null): boolean {
  for (let routine = inner; routine !== null; routine = routine.parent) if (routine === outer) return true;
  return false;
}

/**
 * Chooses where a local function is declared: in the innermost scope whose variables it captures. In a constructor, a lambda may stand
 * in a field initializer or an argument of `base`, which cannot see the body. So there a local function goes in the lambda that holds
 * all its callers.
 */
function host(routine: Routine, outermost: Routine): void {
  const { method } = outermost.body;
  if (!method.isConstructor && !method.isStaticConstructor) routine.parent = outermost;
  let innermost: Closure | null = null;
  for (const closure of routine.needed) if (innermost === null || closure.ordinal > innermost.ordinal) innermost = closure;
  if (innermost === null || isWithin(routine.parent?.parent ?? null, innermost.owner)) routine.parent?.hosted.push(routine);
  else {
    innermost.hosted.push(routine);
    routine.parent = innermost.owner;
  }
}

export function appendLocalFunctions(body: Body): void {
  const routine = routineOf(body);
  if (routine === null) return;
  const hosts = routine.owned.filter(({ hosted }) => hosted.length > 0);
  if (hosts.length + routine.hosted.length === 0) return;
  const { root } = body;
  const outermost = [...routine.hosted];
  for (const { marker, hosted } of hosts) {
    let home = root;
    for (const candidate of blocksIn(root)) {
      if (marker !== null && candidate.kids.includes(marker)) home = candidate;
    }
    const rest = declareInOwner(home, hosted);
    hosted.splice(0, hosted.length, ...rest);
    if (home === root) outermost.push(...rest);
    else home.kids.push(...declarations(rest));
  }
  root.kids = inCaptureOrder(root.kids, declarations(outermost), routine.owned.find(({ isOutermost }) => isOutermost)?.prologue ?? []);
  recount(body);
}

/**
 * Declares each local function that captures the variable of a `using`, `for` or `case` within `node` where that variable is in
 * scope. Returns the other functions.
 */
function declareInOwner(node: Node, functions: Routine[]): Routine[] {
  let rest = functions;
  for (const kid of node.kids) if (holdsBlocks(kid)) rest = declareInOwner(kid, rest);
  if (node.op === Op.Switch) for (const section of node.kids.slice(1)) rest = declareInSection(section, rest);
  if (node.op === Op.For) return declareInLoop(node, rest);
  if (node.op !== Op.Using) return rest;
  const content = node.kids[Guarded.Body];
  const variables = [
    ...headerVariables(node).map(({ operand: local }) => local),
    ...(content.kids[0]?.op === Op.Scope ? content.kids[0].operand : []),
  ];
  const isInner = ({ captured }: Routine): boolean => variables.some((local) => captured.has(local));
  content.kids.push(...declarations(rest.filter(isInner)));
  return rest.filter((routine) => !isInner(routine));
}

function declareInSection(section: Node, functions: Routine[]): Routine[] {
  const designates = (node: Node, { captured }: Routine): boolean =>
    node.op === Op.Pattern && headerVariables(node).some(({ operand: local }) => captured.has(local));
  const cases = section.kids.slice(0, -1);
  const inner = functions.filter((routine) => cases.some((one) => contains(one, (node) => designates(node, routine))));
  return declareIfConfined(inner, functions, section, section.lastKid);
}

/** The counter must be alone in its closure, or else it was declared before the loop. */
function declareInLoop({ kids }: Node, functions: Routine[]): Routine[] {
  const counter = storedLocal(kids[For.Initializers].kids[0] ?? NOP);
  if (counter === null || closureOfVariable.get(counter)?.variables.size !== 1) return functions;
  const inner = functions.filter(({ captured }) => captured.has(counter));
  return declareIfConfined(inner, functions, kids[For.Body], kids[For.Body]);
}

/**
 * Declares `inner` in `block`, and returns the rest of `functions`. It moves none of them if one is also named outside `scope`, since
 * those that capture one variable may call each other.
 */
function declareIfConfined(inner: Routine[], functions: Routine[], scope: Node, block: Node): Routine[] {
  const root = inner[0]?.parent?.body.root;
  if (root === undefined || mentionsOf(inner, root) > mentionsOf(inner, scope)) return functions;
  block.kids.push(...declarations(inner));
  return functions.filter((routine) => !inner.includes(routine));
}

function mentionsOf(functions: readonly (Routine | null)[], root: Node): number {
  let count = 0;
  walk(root, (node) => {
    if (functions.includes(routineNamedBy(node))) count++;
  });
  return count;
}

function declarations(functions: Routine[]): Node[] {
  // The compiler numbers them in the order that they are declared.
  const ordinal = ({ body }: Routine): number => Number(/\d+$/.exec(body.method.name)?.[0]);
  return functions.sort((a, b) => ordinal(a) - ordinal(b)).map(({ body }) => statement(Op.LocalFunction, [body.root], body));
}

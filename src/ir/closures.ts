// What is known about a method's closures and nested functions, from when they are found until their scopes are placed.

import { closureOrdinal } from '../compiler/names/closures.ts';
import { MethodFlags } from '../metadata/flags.ts';
import { type Field, Method } from '../symbols/members.ts';
import type { Type } from '../symbols/type.ts';
import type { TypeDef } from '../symbols/type-def.ts';
import type { Body, Local } from './body.ts';
import { isIntrinsic } from './intrinsics.ts';
import { type Node, Op } from './node.ts';
import { Argument } from './parts.ts';
import { walk } from './walk.ts';

/** The code is not as a compiler leaves it, so all of it stays lowered. */
export class NotUnderstood extends Error {}

/** One scope's captured variables. Each closure type is made in one place, so the type stands for the instance. */
export class Closure {
  readonly def: TypeDef;
  readonly ordinal: number;
  /** The function that makes it. */
  owner: Routine | null = null;
  /** Where it is allocated; a struct never is. */
  offset = -1;
  /** Where its owner last reaches an outer closure's variable through it. The compiler does so only within its scope. */
  lastLinkedUse = -1;
  readonly variables = new Map<Field, Local>();
  /** It holds a parameter, or is a struct that holds `this`, and so belongs to its function's outermost block. */
  isOutermost = false;
  /** The parameters and `this`, in the order that they are stored. */
  readonly prologue: Local[] = [];
  /** The Scope statement, while there is one. */
  marker: Node | null = null;
  /** The loops and backward jumps that go round its allocation; see `instances.ts`. */
  repeatedBy: readonly Node[] = [];
  /** The local functions that are declared in its scope. */
  readonly hosted: Routine[] = [];

  constructor(def: TypeDef) {
    this.def = def;
    this.ordinal = closureOrdinal(def);
  }
}

/** A method, or a lambda or local function in it. */
export class Routine {
  readonly body: Body;
  /** The function that it is written in. */
  parent: Routine | null;
  /** Set for a lambda. */
  node: Node | null = null;
  /** The closure that a lambda is a method of. */
  receiver: Closure | null = null;
  /** Set for a local function. */
  symbol: LocalFunction | null = null;
  readonly owned: Closure[] = [];
  /** The variables of enclosing functions that it needs, and their closures. That includes what its callees and inner functions need. */
  readonly captured = new Set<Local>();
  readonly needed = new Set<Closure>();
  readonly callees = new Set<Routine>();
  /** The local functions that are declared in its outermost block and capture nothing of it. */
  readonly hosted: Routine[] = [];

  constructor(body: Body, parent: Routine | null) {
    this.body = body;
    this.parent = parent;
    routines.set(body, this);
  }
}

/** A local function as its callers see it: static, under its own name, and without its closure parameters. */
export class LocalFunction extends Method {
  readonly body: Body;
  /** How many of its type parameters are those of enclosing functions. */
  readonly inherited: number;
  /** Whether `static` is allowed on it, and leaves the IL as it is. */
  isDeclaredStatic = false;

  constructor(body: Body, name: string, parameterCount: number, inherited: number) {
    const { module, token, owner, flags, signature } = body.method.definition;
    super(module, token, owner, name, flags | MethodFlags.Static, {
      ...signature,
      parameterTypes: signature.parameterTypes.slice(0, parameterCount),
    });
    this.body = body;
    this.inherited = inherited;
  }

  get ownTypeParameters(): readonly Type[] {
    return this.body.method.typeArguments.slice(this.inherited);
  }
}

const routines = new WeakMap<Body, Routine>();
export const closureOfVariable = new WeakMap<Local, Closure>();

export function routineOf(body: Body): Routine | null {
  return routines.get(body) ?? null;
}

export function forgetRoutine(body: Body): void {
  routines.delete(body);
}

export function localFunctionOf({ definition }: Method): LocalFunction | null {
  return definition instanceof LocalFunction ? definition : null;
}

/** The lambda that a node is, or the local function that it names. */
export function routineNamedBy(node: Node): Routine | null {
  if (node.op === Op.Lambda) return routineOf(node.operand);
  const symbol = node.op === Op.Call || node.op === Op.Delegate || node.op === Op.MethodPointer ? localFunctionOf(node.operand) : null;
  return symbol && routineOf(symbol.body);
}

/** How often a tree names a local function that uses the variable. The variable's counts leave those uses out. */
export function usesThroughFunctions(tree: Node, local: Local): number {
  if (!local.isCaptured) return 0;
  let count = 0;
  walk(tree, (node) => {
    if (node.op !== Op.Lambda && routineNamedBy(node)?.captured.has(local)) count++;
  });
  return count;
}

/** The variable that `Expression.Field(Expression.Constant(closure), …)` named. */
export function capturedInTree(node: Node): Node | null {
  return isIntrinsic(node, 'captured') ? node.kids[Argument.First] : null;
}

/** Whether a variable is captured and already exists when `node` runs, so that a loop after `node` shares it between turns. */
export function isAllocatedBefore(local: Local, node: Node): boolean {
  const closure = local.isCaptured ? closureOfVariable.get(local) : undefined;
  if (closure === undefined) return false;
  // A marker is only kept before a loop.
  return closure.isOutermost || closure.marker !== null || (closure.offset >= 0 && closure.offset < node.offset);
}

/** Whether a variable belongs to a function around this one. Its counts then tell only of this body, which cannot declare it. */
export function isFromOutside(local: Local, body: Body): boolean {
  return local.isCaptured && routineOf(body)?.captured.has(local) === true;
}

/** Whether a variable lives in a closure on the heap, whose allocation sets it to zero. A struct closure is a variable like any other. */
export function isAllocated(local: Local): boolean {
  return local.isCaptured && (closureOfVariable.get(local)?.offset ?? 0) >= 0;
}

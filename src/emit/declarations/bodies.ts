// Where declarations get their bodies. Methods that are about to be written are raised in batches, which is quicker than one by one.

import { hasGeneratedName } from '../../compiler/names/types.ts';
import type { Body } from '../../ir/body.ts';
import type { Context } from '../../ir/context.ts';
import { int32At } from '../../metadata/blob.ts';
import { Opcode } from '../../metadata/opcodes.ts';
import { raiseBody, raiseMethod, raiseTogether } from '../../raise/pipeline.ts';
import type { Method } from '../../symbols/members.ts';
import { NO_TYPES } from '../../symbols/type.ts';
import type { TypeDef } from '../../symbols/type-def.ts';
import { planOf } from './plan.ts';

/** The bodies of a larger batch would themselves outgrow the processor's cache. */
const BATCH_SIZE = 64;

/** Each expected method, with its batch, and then with its body from when the batch is raised until the body is taken. */
type Expected = Map<Method, Method[] | Body>;

const expectations = new WeakMap<Context, Expected>();

/** Runs `write`, which is likely to ask for the bodies of these types. The text is the same as without this. */
export function expectingBodies<T>(context: Context, defs: readonly TypeDef[], write: () => T): T {
  if (expectations.has(context)) return write();
  expectations.set(context, inBatches(likelyMethods(context, defs)));
  try {
    return write();
  } finally {
    expectations.delete(context);
  }
}

/** A body of the caller's own, as `raiseMethod` gives it. */
export function finishedBodyOf(method: Method, context: Context): Body {
  return (isAnyConstructor(method) ? null : take(method, context)) ?? raiseMethod(method, context);
}

/** A body of the caller's own, as `raiseBody` gives it. */
export function unfinishedBodyOf(method: Method, context: Context): Body {
  return (isAnyConstructor(method) ? take(method, context) : null) ?? raiseBody(method, context);
}

/** Whether its IL is just a call of the base class's parameterless constructor. */
export function isTrivialConstructor(method: Method): boolean {
  if (!method.hasBody || method.parameterTypes.length > 0) return false;
  const { code } = method.readBody();
  const isShort = code.length === 7 || (code.length === 8 && code[6] === Opcode.Nop);
  if (!isShort || code[0] !== Opcode.Ldarg0 || code[1] !== Opcode.Call) return false;
  const callee = method.module.member(int32At(code, 2), method.owner.args, NO_TYPES);
  return callee.name === '.ctor' && callee.owner === method.owner.baseType;
}

function isAnyConstructor({ name }: Method): boolean {
  return name === '.ctor' || name === '.cctor';
}

function take(method: Method, context: Context): Body | null {
  const expected = expectations.get(context);
  let entry = expected?.get(method);
  if (expected === undefined || entry === undefined) return null;
  if (Array.isArray(entry)) {
    const bodies = raiseTogether(entry, context, isAnyConstructor);
    if (bodies.length < entry.length) for (const other of entry) expected.delete(other);
    for (let i = 0; i < bodies.length; i++) expected.set(bodies[i].method, bodies[i]);
    entry = bodies.find((body) => body.method === method);
  }
  expected.delete(method);
  return entry ?? null;
}

function inBatches(methods: readonly Method[]): Expected {
  const expected: Expected = new Map();
  for (let start = 0; start < methods.length; start += BATCH_SIZE) {
    const batch = methods.slice(start, start + BATCH_SIZE);
    for (let i = 0; i < batch.length; i++) expected.set(batch[i], batch);
  }
  return expected;
}

function likelyMethods(context: Context, defs: readonly TypeDef[]): Method[] {
  const likely: Method[] = [];
  const add = (def: TypeDef): void => {
    if (hasGeneratedName(def)) return;
    const plan = planOf(context, def);
    for (let i = 0, { methods } = def; i < methods.length; i++) {
      const method = methods[i];
      if (!method.hasBody || plan.isAutomatic(method) || method.isCompilerGenerated) continue;
      if (!method.isConstructor || !isTrivialConstructor(method)) likely.push(method);
    }
    def.nestedTypes.forEach(add);
  };
  try {
    defs.forEach(add);
  } catch {
    // The damage is reported when the type is written.
  }
  return likely;
}

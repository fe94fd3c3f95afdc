// What each field of a renamed closure is for, and whether the closure is used only as a compiler uses one.

import { RESTORED_NAMES } from '../../compiler/names/restored.ts';
import { LocalKind } from '../../ir/body.ts';
import { importBody } from '../../ir/import/index.ts';
import { isCall, isNull } from '../../ir/match.ts';
import { type Node, Op } from '../../ir/node.ts';
import { Assign } from '../../ir/parts.ts';
import { contains } from '../../ir/walk.ts';
import { Known } from '../../symbols/known.ts';
import { Field, Method } from '../../symbols/members.ts';
import type { TypeDef } from '../../symbols/type-def.ts';
import type { Code, Step } from './code.ts';
import { type Argument, argumentName, storedArgument, THIS } from './machines.ts';
import type { Spellings } from './spelling.ts';

/** What the code that fills in a new closure consists of. */
const FILLING = new Set(['newobj', 'dup', 'ldarg', 'ldloc', 'ldloca', 'stloc', 'ldfld', 'ldflda', 'stfld', 'ldobj', 'initobj']);

export interface Surroundings {
  readonly code: Code;
  /** The fields of state machines that hold arguments. */
  readonly held: ReadonlyMap<Field, Argument>;
  isClosure(def: TypeDef | null): boolean;
  isFunction(method: Method): boolean;
}

/** The method whose delegate a field caches, if all its uses are `cache ?? (cache = new D(M))`, or an older compiler's form of that. */
export function cachedMethod(code: Code, field: Field): Method | null {
  const uses = code.usesOf(field);
  const targets = new Set<Field | Method | null | undefined>();
  for (let i = 0; i < uses.length; ) {
    const [test, store, reload] = uses.slice(i, i + 3);
    const isKept = code.near(test, 1)?.op === 'dup';
    if (!/^lds?fld$/.test(test.op) || code.near(test, isKept ? 2 : 1)?.op !== 'brtrue') return null;
    if (!/^sts?fld$/.test(store?.op ?? '') || store.method !== test.method || store.index > test.index + 16) return null;
    const made = code.stepsOf(test.method).slice(test.index, store.index);
    const pointer = made.findIndex(({ op }) => op === 'ldftn');
    if (made[pointer + 1]?.op !== 'newobj' || made.slice(pointer + 2).some(({ op }) => op !== 'dup' && op !== 'stloc')) return null;
    if (!isKept && (!field.isStatic || reload?.op !== 'ldsfld' || reload.index !== store.index + 1)) return null;
    targets.add(made[pointer]?.member);
    i += isKept ? 2 : 3;
  }
  const [target] = targets;
  return targets.size === 1 && target instanceof Method ? target : null;
}

/** Where a class is made, or where a struct is first used in the method that has it as a variable. Null unless there is one such place. */
function birthOf({ code }: Surroundings, def: TypeDef): Step | null {
  if (!def.isValueType) {
    const uses = code.usesOf(def.methodsNamed('.ctor')[0]);
    return uses.length === 1 && uses[0].op === 'newobj' ? uses[0] : null;
  }
  const takes = ({ parameterTypes }: Method): boolean => parameterTypes.some(({ withoutRef }) => withoutRef.def === def);
  const touches = ({ member }: Step): boolean => member?.declaring === def || (member instanceof Method && takes(member));
  const firsts = code.usersOf(def).flatMap((user) => (user instanceof Method && !takes(user) && code.stepsOf(user).find(touches)) || []);
  // The `finally` methods of an iterator come after its `MoveNext`.
  const isInOneMachine = firsts.every(
    ({ method }) => method.declaring === firsts[0].method.declaring && method.declaring !== def.declaring,
  );
  return firsts.length === 1 || isInOneMachine ? (firsts[0] ?? null) : null;
}

/** The stores to a closure's fields that follow its birth, before anything else can see it. */
function fillingOf(code: Code, def: TypeDef, birth: Step): Step[] {
  const steps = code.stepsOf(birth.method);
  const stores: Step[] = [];
  for (let step = birth; step && FILLING.has(step.op) && (step === birth || !step.isTarget); step = steps[step.index + 1]) {
    if (step.member?.declaring !== def || step.op === 'newobj') continue;
    if (step.op !== 'stfld') break;
    stores.push(step);
  }
  return stores;
}

/**
 * The stores to the fields that are set nowhere else. In a compiler's closure these do as well as those that follow its birth, from
 * which a call of the base's constructor, or an obfuscator's jumps, may part them.
 */
function onlyStoresOf(code: Code, def: TypeDef, birth: Step): Step[] {
  return def.fields.flatMap((field) => {
    const changes = changesOf(code, field);
    return changes.length === 1 && changes[0].op === 'stfld' && changes[0].method === birth.method ? changes : [];
  });
}

function changesOf(code: Code, field: Field): Step[] {
  return code.usesOf(field).filter(({ op }) => op !== 'ldfld' && op !== 'ldtoken');
}

function argumentIn({ code, held }: Surroundings, store: Step): Argument | null {
  const before = code.near(store, -1);
  // After `c ? a : b`, the load before the store gives only one of its values.
  if (store.isTarget) return null;
  if (before?.op === 'ldfld' && before.member instanceof Field) return held.get(before.member) ?? null;
  return before?.op === 'ldarg' ? storedArgument(code, store) : null;
}

/** Whether a parent node does with a closure only what a compiler does. With `forbidsCopies`, no variable may get it from another. */
function isUsualUse(around: Surroundings, parent: Node, index: number, def: TypeDef, forbidsCopies: boolean): boolean {
  switch (parent.op) {
    case Op.Block:
    case Op.Field:
    case Op.AddressOf:
    case Op.Deref:
      return true;
    case Op.Assign: {
      const [place, value] = parent.kids;
      if (place.type.withoutRef.def !== def) return false;
      if (index === Assign.Place || value.op === Op.New || value.op === Op.Default || isNull(value)) return true;
      const isOnStack = (node: Node): boolean => node.op === Op.Local && node.operand.kind === LocalKind.Stack;
      const isLink = place.op === Op.Field && around.isClosure(place.operand.declaring);
      return def.isValueType ? place.type.isByRef : !forbidsCopies || isLink || isOnStack(place) || isOnStack(value);
    }
    case Op.Call:
    case Op.Delegate:
      return around.isFunction(parent.operand.definition) || isCall(parent, Known.Expression, 'Constant');
    default:
      return false;
  }
}

function escapes(around: Surroundings, def: TypeDef, birth: Step): boolean {
  // A second variable could keep the instance of an earlier iteration. A compiler's copies never do.
  const forbidsCopies = birth.mayRepeat && !def.isCompilerGenerated;
  const isOdd = (parent: Node): boolean =>
    parent.kids.some(
      (kid, i) => kid.op !== Op.Assign && kid.type.withoutRef.def === def && !isUsualUse(around, parent, i, def, forbidsCopies),
    );
  return around.code.usersOf(def).some((user) => {
    if (user instanceof Field) return user.isStatic;
    const isPassedByValue = user.parameterTypes.some((type) => type.withoutRef.def === def && !(type.isByRef && def.isValueType));
    return isPassedByValue || user.returnType.withoutRef.def === def || (user.hasBody && contains(importBody(user).root, isOdd));
  });
}

/** Whether a field that holds another closure is set once, to one that is older than its own. */
function isLink(around: Surroundings, field: Field, birth: Step, filling: readonly Step[]): boolean {
  const outer = field.type.def && birthOf(around, field.type.def);
  const changes = changesOf(around.code, field);
  const isOlder = outer && (outer.method !== birth.method || outer.index < birth.index || field.declaring.isCompilerGenerated);
  return Boolean(isOlder) && changes.length === 1 && filling.includes(changes[0]);
}

/** False if it is not used as a compiler would use it. */
export function nameClosureFields(around: Surroundings, def: TypeDef, spellings: Spellings): boolean {
  const { code } = around;
  const birth = birthOf(around, def);
  if (birth === null || escapes(around, def, birth)) return false;
  const filling = [...fillingOf(code, def, birth), ...(def.isCompilerGenerated ? onlyStoresOf(code, def, birth) : [])];
  const taken = new Set<number>();
  for (const [i, field] of def.fields.entries()) {
    const store = filling.find(({ member }) => member === field);
    const argument = store ? argumentIn(around, store) : null;
    const isKept = code.usesOf(field).every((step) => step === store || step.op === 'ldfld');
    if (around.isClosure(field.type.def)) {
      if (!isLink(around, field, birth, filling)) return false;
      spellings.set(field.token, RESTORED_NAMES.link(i));
    } else if (argument && !taken.has(argument.index) && (argument.index === THIS ? isKept : !birth.mayRepeat)) {
      taken.add(argument.index);
      spellings.set(field.token, (names) => argumentName(names, argument));
    } else spellings.set(field.token, cachedMethod(code, field)?.declaring === def ? RESTORED_NAMES.cache(i) : RESTORED_NAMES.variable(i));
  }
  return true;
}

export function holdsCallSites({ isAbstract, fields }: TypeDef): boolean {
  return isAbstract && fields.every(({ type }) => type.known === Known.CallSiteOfT);
}

/** One method tests it, fills it, and loads it twice for the call. */
function isCallSite(code: Code, field: Field): boolean {
  const uses = code.usesOf(field);
  return uses.map(({ op }) => op).join(' ') === 'ldsfld stsfld ldsfld ldsfld' && uses.every(({ method }) => method === uses[0].method);
}

/** Each lambda that captures nothing has a cache, and the one instance is loaded only to make a delegate or call a function. */
export function nameStaticFields({ code }: Surroundings, def: TypeDef, spellings: Spellings): boolean {
  // In a Debug build, the machine of an async lambda keeps the instance.
  const isStranger = ({ declaring }: Field): boolean => declaring !== def && declaring.declaring !== def;
  if (code.usersOf(def).some((user) => user instanceof Field && isStranger(user))) return false;
  if (def.methodsNamed('.ctor').some((creator) => code.usesOf(creator).length !== 1)) return false;
  const isReceiver = (step: Step): boolean =>
    step.method.isStaticConstructor && step.method.declaring === def
      ? step.op === 'stsfld'
      : step.op === 'ldsfld' && code.near(step, 1)?.op === 'ldftn' && code.near(step, 1)?.member?.declaring === def;
  return def.fields.every((field, i) => {
    if (field.type === def.type) {
      spellings.set(field.token, RESTORED_NAMES.instance);
      return code.usesOf(field).every(isReceiver);
    }
    if (holdsCallSites(def)) {
      spellings.set(field.token, RESTORED_NAMES.callSite(i));
      return isCallSite(code, field);
    }
    const target = cachedMethod(code, field);
    spellings.set(field.token, def.isAbstract ? RESTORED_NAMES.groupCache(i) : RESTORED_NAMES.cache(i));
    return target !== null && (def.isAbstract ? target.isStatic : target.declaring === def);
  });
}

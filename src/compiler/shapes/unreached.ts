// A lambda, local function or state machine is printed where it is used. One that no instruction leads to would be printed nowhere,
// although reflection can run it.

import { InstructionReader } from '../../metadata/method-body.ts';
import { OperandKind } from '../../metadata/opcodes.ts';
import { Method } from '../../symbols/members.ts';
import { NO_TYPES } from '../../symbols/type.ts';
import type { TypeDef } from '../../symbols/type-def.ts';
import { hasState } from '../names/machines.ts';
import { hasGeneratedName } from '../names/types.ts';
import { holdsAuthorsCode } from './index.ts';
import { isStub, unlessDamaged, wordsOf } from './words.ts';

const NO_CODE: ReadonlySet<Method | TypeDef> = new Set();
const unreachedByHost = new WeakMap<TypeDef, ReadonlySet<Method | TypeDef>>();

/** Whether a generated method or nested type holds code that the other members of the author's type around it never lead to. */
export function hasUnreachedCode(symbol: Method | TypeDef): boolean {
  let host = symbol.declaring;
  while (host !== null && hasGeneratedName(host)) host = host.declaring;
  if (host === null) return false;
  const unreached = unreachedByHost.get(host) ?? findUnreached(host);
  unreachedByHost.set(host, unreached);
  return unreached.has(symbol);
}

function withGeneratedTypes(def: TypeDef): TypeDef[] {
  return [def, ...def.nestedTypes.filter(hasGeneratedName).flatMap(withGeneratedTypes)];
}

/** The methods, with the generated types that they are in. */
function findUnreached(host: TypeDef): ReadonlySet<Method | TypeDef> {
  const waiting = new Set<Method>();
  const pending: Method[] = [];
  for (const def of withGeneratedTypes(host)) {
    const isMachine = def !== host && hasState(def);
    for (const method of def.methods) {
      if (isMachine || holdsAuthorsCode(method)) waiting.add(method);
      else pending.push(method);
    }
  }
  const reach = (method: Method): void => {
    if (waiting.delete(method)) pending.push(method);
  };
  const touched = new Set<TypeDef>([host]);
  for (let method = pending.pop(); method !== undefined && waiting.size > 0; method = pending.pop()) {
    const isRead = unlessDamaged(() => {
      for (const il = new InstructionReader(method.hasBody ? method.readBody().code : new Uint8Array()); il.next(); ) {
        if (il.kind !== OperandKind.Method && il.kind !== OperandKind.Field) continue;
        const { definition, declaring } = host.module.member(il.operand, NO_TYPES, NO_TYPES);
        if (definition instanceof Method) reach(definition);
        if (declaring.outermost !== host.outermost || touched.has(declaring)) continue;
        touched.add(declaring);
        // The runtime calls the methods of a machine that has been set up.
        if (hasState(declaring)) declaring.methods.forEach(reach);
      }
      return true;
    });
    if (!isRead) return NO_CODE;
  }
  const unreached = new Set<Method | TypeDef>();
  for (const method of waiting) {
    if (!unlessDamaged(() => doesSomething(method))) continue;
    unreached.add(method);
    for (let def: TypeDef | null = method.declaring; def !== null && def !== host; def = def.declaring) unreached.add(def);
  }
  return unreached;
}

/** Whether the body names a member or a string. What trimmers and makers of stubs leave of it does not count. */
function doesSomething(method: Method): boolean {
  const words = wordsOf(method);
  return /(call|newobj|ftn|fld|flda):|"/.test(words) && !isStub(method, words);
}

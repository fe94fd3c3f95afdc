// A lambda, local function or state machine is printed where it is used. One that no instruction leads to would be printed nowhere,
// although reflection can run it.

import { InstructionReader, stridesUpTo } from '../../metadata/method-body.ts';
import { OperandKind } from '../../metadata/opcodes.ts';
import { Method } from '../../symbols/members.ts';
import { NO_TYPES } from '../../symbols/type.ts';
import type { TypeDef } from '../../symbols/type-def.ts';
import { hasState } from '../names/machines.ts';
import { ownerInName } from '../names/members.ts';
import { hasGeneratedName } from '../names/types.ts';
import { holdsAuthorsCode } from './index.ts';
import { isStub, unlessDamaged, wordsOf } from './words.ts';

const NO_CODE: ReadonlySet<Method | TypeDef> = new Set();
const TO_MEMBER = stridesUpTo((_, kind) => namesMember(kind));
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

function namesMember(kind: OperandKind): boolean {
  return kind === OperandKind.Method || kind === OperandKind.Field;
}

/** The author's method that a method is, or was generated for, as far as its name tells. */
function ownerOf({ name, declaring }: Method): string {
  return ownerInName(name) ?? ownerInName(declaring.name) ?? name;
}

/** Follows the instructions of a type's own methods to the generated ones. The order changes only how soon it is done. */
class Search {
  /** Those that nothing has led to so far, with their owners. */
  readonly waiting = new Map<Method, string>();
  private readonly host: TypeDef;
  /** By owner, how many are waiting. The methods of such an owner most likely lead to them, and so are read first. */
  private readonly counts = new Map<string, number>();
  private readonly pending: Method[] = [];
  private readonly seenTokens = new Set<number>();
  private readonly touched = new Set<TypeDef>();

  constructor(host: TypeDef) {
    this.host = host;
    this.touched.add(host);
    for (const def of withGeneratedTypes(host)) {
      const isMachine = def !== host && hasState(def);
      for (const method of def.methods) {
        if (isMachine || holdsAuthorsCode(method)) this.wait(method, ownerOf(method));
        else this.pending.push(method);
      }
    }
  }

  run(): void {
    const { pending, waiting } = this;
    const unlikely: Method[] = [];
    while (waiting.size > 0) {
      const next = pending.pop();
      const method = next ?? unlikely.pop();
      if (method === undefined) return;
      if (next !== undefined && !this.counts.get(ownerOf(method))) unlikely.push(method);
      else if (method.hasBody) this.read(method);
    }
  }

  private wait(method: Method, owner: string): void {
    this.waiting.set(method, owner);
    this.counts.set(owner, (this.counts.get(owner) ?? 0) + 1);
  }

  private reach(method: Method): void {
    const owner = this.waiting.get(method);
    if (owner === undefined) return;
    this.waiting.delete(method);
    this.counts.set(owner, (this.counts.get(owner) ?? 0) - 1);
    this.pending.push(method);
  }

  private read(method: Method): void {
    const { host, seenTokens, touched, waiting } = this;
    for (const il = new InstructionReader(method.readBody().code); il.seek(TO_MEMBER); ) {
      const token = il.operand;
      if (!namesMember(il.kind) || seenTokens.has(token)) continue;
      seenTokens.add(token);
      const { definition, declaring } = host.module.member(token, NO_TYPES, NO_TYPES);
      if (declaring.outermost !== host.outermost) continue;
      if (definition instanceof Method) this.reach(definition);
      // The runtime calls the methods of a machine that has been set up.
      if (!touched.has(declaring) && hasState(declaring)) for (const own of declaring.methods) this.reach(own);
      touched.add(declaring);
      if (waiting.size === 0) return;
    }
  }
}

/** The methods, with the generated types that they are in. */
function findUnreached(host: TypeDef): ReadonlySet<Method | TypeDef> {
  const search = new Search(host);
  const isRead = unlessDamaged(() => {
    search.run();
    return true;
  });
  if (!isRead) return NO_CODE;
  const unreached = new Set<Method | TypeDef>();
  for (const method of search.waiting.keys()) {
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

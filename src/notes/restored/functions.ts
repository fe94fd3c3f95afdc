// Finds the renamed closures, lambdas, local functions and state machines within a top-level type.
// Each must belong to exactly one method of the author's. One that fails a check is the author's too, which may make others fail.

import { RESTORED_NAMES } from '../../compiler/names/restored.ts';
import { hasGeneratedName } from '../../compiler/names/types.ts';
import { Access } from '../../metadata/flags.ts';
import { rowOf } from '../../metadata/schema.ts';
import { Field, Method } from '../../symbols/members.ts';
import { TypeDef } from '../../symbols/type-def.ts';
import { cachedMethod, holdsCallSites, nameClosureFields, nameStaticFields, type Surroundings } from './closures.ts';
import { type Code, withNested } from './code.ts';
import { isPlainField, isPlainMethod, Kind, kindByDeclaration } from './declarations.ts';
import type { Evidence } from './evidence.ts';
import { type Argument, nameMachine } from './machines.ts';
import { ownerName, type Spellings } from './spelling.ts';

type Part = TypeDef | Method;

/** Each round drops at least one part. Real code takes two or three. */
const MAX_ROUNDS = 20;

export class Functions implements Surroundings {
  readonly code: Code;
  readonly held = new Map<Field, Argument>();
  readonly kinds = new Map<TypeDef, Kind>();
  private readonly functions = new Set<Method>();
  private readonly caches: Field[] = [];
  private readonly owners = new Map<Part, Method | null>();
  private readonly localFunctionCounts = new Map<Method, number>();

  /** `isKept` tells what must stay as it is. */
  constructor(evidence: Evidence, outermost: TypeDef, code: Code, isKept: (token: number) => boolean) {
    this.code = code;
    const types = withNested(outermost);
    for (const def of types.slice(1)) {
      // The compiler does not mark the machine of an async lambda.
      const kind = evidence.isDisguised(def) || this.isLambdaMachine(def) ? kindByDeclaration(def) : null;
      if (kind === null || code.exposed.has(def) || [def, ...def.fields, ...def.methods].some(({ token }) => isKept(token))) continue;
      this.kinds.set(def, kind);
      if (kind !== Kind.Machine) for (const method of def.methods.filter(isPlainMethod)) this.functions.add(method);
    }
    for (const def of types.filter((type) => !this.kinds.has(type) && !hasGeneratedName(type))) {
      for (const method of def.methods)
        if (this.mayBeFunction(method) && evidence.isDisguised(method) && !isKept(method.token)) this.functions.add(method);
      for (const field of def.fields) {
        const isCache = field.isStatic && field.access === Access.Private && field.isCompilerGenerated && isPlainField(field);
        if (isCache && evidence.isDisguised(field) && !isKept(field.token)) this.caches.push(field);
      }
    }
  }

  isClosure(def: TypeDef | null): boolean {
    return def !== null && this.kinds.get(def) === Kind.Closure;
  }

  isFunction(method: Method): boolean {
    return this.functions.has(method);
  }

  spell(): Spellings {
    for (let round = 0; round < MAX_ROUNDS; round++) {
      const spellings: Spellings = new Map();
      const failed = this.attempt(spellings);
      if (failed.length === 0) return spellings;
      for (const part of failed) this.drop(part);
    }
    this.kinds.clear();
    return new Map();
  }

  drop(part: Part): void {
    if (part instanceof Method) {
      if (this.functions.delete(part) && this.kinds.has(part.declaring)) this.drop(part.declaring);
    } else if (this.kinds.delete(part)) {
      for (const method of part.methods) this.drop(method);
      if (part.declaring && this.kinds.has(part.declaring)) this.drop(part.declaring);
    }
  }

  private isLambdaMachine(def: TypeDef): boolean {
    return !hasGeneratedName(def) && kindByDeclaration(def) === Kind.Machine && def.declaring?.isCompilerGenerated === true;
  }

  /** Without its mark, only a closure among its parameters tells a function from the author's method. */
  private mayBeFunction(method: Method): boolean {
    const isHidden = method.access === Access.Private || (method.access === Access.Internal && method.isStatic);
    if (!isHidden || !isPlainMethod(method) || method.isSpecialName || method.token === method.module.file.cli.entryPoint) return false;
    // A function cannot use the `this` of a struct, and only a record's `PrintMembers` is called by a marked override.
    if (!method.isStatic && method.declaring.isValueType) return false;
    if (this.code.usesOf(method).some(({ method: caller }) => caller.isCompilerGenerated && caller.name === 'ToString')) return false;
    if (method.parameterTypes.some((type) => type.isByRef && this.isClosure(type.element.def))) return true;
    // The wrapper of a call to `base` has the debugger's attribute, and an accessor that lost its property uses a marked field.
    const isAccessor = this.code
      .stepsOf(method)
      .some(({ member }) => member instanceof Field && member.isCompilerGenerated && !member.isStatic);
    const isCalled = this.code.usesOf(method).some(({ op }) => op !== 'ldftn');
    return (
      method.isCompilerGenerated &&
      !method.hasAttribute('System.Diagnostics.DebuggerHiddenAttribute') &&
      !(isAccessor && isCalled && this.code.stepsOf(method).length <= 4)
    );
  }

  /** A method or field is a part of its machine or closure. */
  private partOf(user: Field | Method): Part | Field {
    if (user instanceof Method && this.functions.has(user)) return user;
    return this.kinds.has(user.declaring) ? user.declaring : user;
  }

  private usersOf(part: Part): (Part | Field)[] {
    const users = part instanceof Method ? this.code.usesOf(part).map(({ method }) => method) : this.code.usersOf(part);
    return [...new Set(users.map((user) => this.partOf(user)))].filter((user) => user !== part);
  }

  private isPart(user: Part | Field): user is Part {
    return user instanceof TypeDef ? this.kinds.has(user) : user instanceof Method && this.functions.has(user);
  }

  /** The one method of the author's from which it is reached. */
  private ownerOf(part: Part): Method | null {
    const known = this.owners.get(part);
    if (known !== undefined) return known;
    const reached = new Set<Part | Field>([part]);
    const found = new Set<Part | Field>();
    for (const user of reached) {
      const owner = this.isPart(user) ? this.owners.get(user) : user;
      if (owner) found.add(owner);
      else if (this.isPart(user)) for (const next of this.usersOf(user)) reached.add(next);
    }
    let home = part.declaring;
    while (home !== null && this.kinds.has(home)) home = home.declaring;
    const [only] = found;
    const owner = found.size === 1 && only instanceof Method && only.declaring === home ? only : null;
    this.owners.set(part, owner);
    return owner;
  }

  /** Gives the parts that fail a check. */
  private attempt(spellings: Spellings): Part[] {
    this.owners.clear();
    this.localFunctionCounts.clear();
    this.held.clear();
    const typesOf = (...kinds: Kind[]): TypeDef[] => [...this.kinds].flatMap(([def, kind]) => (kinds.includes(kind) ? def : []));
    const failed = [
      ...[...this.functions].filter((method) => !this.nameFunction(method, spellings)),
      ...typesOf(Kind.Machine).filter((def) => !this.nameMachine(def, spellings)),
      ...typesOf(Kind.Closure).filter((def) => !this.nameClosure(def, spellings)),
      ...typesOf(Kind.Singleton, Kind.Caches).filter((def) => !this.nameShared(def, spellings)),
    ];
    for (const field of this.caches) {
      const target = cachedMethod(this.code, field);
      if (target && this.functions.has(target)) spellings.set(field.token, RESTORED_NAMES.oldCache(rowOf(field.token)));
    }
    return failed;
  }

  /** A lambda is made into a delegate in one place. Roslyn makes a local function that needs no `this` internal and static. */
  private nameFunction(method: Method, spellings: Spellings): boolean {
    const owner = this.ownerOf(method);
    const uses = this.code.usesOf(method);
    if (owner === null || !uses.every(({ op }) => op === 'ldftn' || op.startsWith('call'))) return false;
    const isLambda = uses.length === 1 && uses[0].op === 'ldftn' && !(method.isStatic && method.access === Access.Internal);
    // Two delegates of one method are more likely a person's, who subscribes and unsubscribes.
    const isInUnmarkedType = this.kinds.has(method.declaring) && !method.declaring.isCompilerGenerated;
    if (isInUnmarkedType && uses.filter(({ op }) => op === 'ldftn').length > 1) return false;
    const row = rowOf(method.token);
    // The old compiler's static lambdas have one number, and may be cached in a variable.
    const number = method.isStatic && isLambda ? `${row}` : `${rowOf(owner.token)}_${row}`;
    const count = (this.localFunctionCounts.get(owner) ?? 0) + (isLambda ? 0 : 1);
    this.localFunctionCounts.set(owner, count);
    spellings.set(method.token, (names) =>
      isLambda
        ? RESTORED_NAMES.lambda(ownerName(names, owner), number)
        : RESTORED_NAMES.localFunction(ownerName(names, owner), `Local${count}`, number),
    );
    return true;
  }

  private nameMachine(def: TypeDef, spellings: Spellings): boolean {
    const owner = this.ownerOf(def);
    const [kickoff, ...others] = this.usersOf(def);
    if (owner === null || others.length > 0 || !(kickoff instanceof Method) || kickoff.declaring !== def.declaring) return false;
    const held = nameMachine(this.code, def, kickoff, spellings);
    for (const [field, argument] of held ?? []) this.held.set(field, argument);
    spellings.set(def.token, (names) => RESTORED_NAMES.machine(ownerName(names, owner), rowOf(def.token)));
    return held !== null;
  }

  /** The compiler declares a method's closures from the outside in, so the row serves as their number. */
  private nameClosure(def: TypeDef, spellings: Spellings): boolean {
    const owner = this.ownerOf(def);
    if (owner === null || (def.declaring !== null && this.kinds.has(def.declaring))) return false;
    spellings.set(def.token, RESTORED_NAMES.closure(rowOf(owner.token), rowOf(def.token)));
    // A class that no function uses only holds data, unless it is read by an expression tree or through another closure.
    const isShared = (user: Part | Field): boolean =>
      user instanceof Method ? this.functions.has(user) : user instanceof TypeDef && this.isClosure(user);
    const isCaptured =
      this.usersOf(def).some(isShared) || def.fields.some((field) => this.code.usesOf(field).some(({ op }) => op === 'ldtoken'));
    return (isCaptured || def.isCompilerGenerated) && nameClosureFields(this, def, spellings);
  }

  private nameShared(def: TypeDef, spellings: Spellings): boolean {
    const row = rowOf(def.token);
    const name = holdsCallSites(def) ? RESTORED_NAMES.callSites : def.isAbstract ? RESTORED_NAMES.groupCaches : RESTORED_NAMES.singleton;
    spellings.set(def.token, name(row));
    return nameStaticFields(this, def, spellings);
  }
}

import type { Binder } from '../../csharp/binder.ts';
import type { Known } from '../../symbols/known.ts';
import type { Type } from '../../symbols/type.ts';
import type { Tree } from '../../trees/tree.ts';
import { type Fault, LIMITS, type Place, refusalOf, tooComplex } from '../errors.ts';
import type { Environment } from './environment.ts';
import { TupleNames } from './tuple-names.ts';

/** The state of binding one text. */
export class Job {
  readonly tupleNames: TupleNames;
  /** False for a call's arguments and a variable's value. */
  isTree = true;
  refusal: Fault | null = null;
  depth = 0;
  private steps = 0;
  private sizes: Map<Type, number> | null = null;

  constructor(tupleNames: TupleNames | null = null) {
    this.tupleNames = new TupleNames(tupleNames);
  }

  /** Notes what no tree can hold, and lets binding go on: the compiler gives any other error first. */
  refuse(at: Place, code: number, what: string): void {
    if (this.isTree && at.offset < (this.refusal?.offset ?? Number.POSITIVE_INFINITY)) this.refusal = refusalOf(at, code, what);
  }

  enter(at: Place): void {
    if (++this.depth > LIMITS.depth) tooComplex(at, `it is more than ${LIMITS.depth} levels deep`);
    if (++this.steps > LIMITS.steps) tooComplex(at, `binding it takes more than ${LIMITS.steps} steps`);
  }

  /** Inference can double a type with each call in a chain. */
  checkSize(type: Type, at: Place): void {
    if (this.sizeOf(type) > LIMITS.typeSize) tooComplex(at, `a type in it has more than ${LIMITS.typeSize} parts`);
  }

  private sizeOf(type: Type): number {
    if (type.element !== type) return 1 + this.sizeOf(type.element);
    if (type.args.length === 0) return 1;
    this.sizes ??= new Map();
    const size = this.sizes.get(type) ?? type.args.reduce((sum, argument) => sum + this.sizeOf(argument), 1);
    this.sizes.set(type, size);
    return size;
  }
}

export enum Overflow {
  /** Constants are checked, and nothing else. */
  Default,
  Checked,
  Unchecked,
}

/** A name in scope and the tree that reading it gives, with those declared before it. */
export interface Local {
  readonly name: string;
  readonly tree: Tree;
  readonly outer: Local | null;
  /** Whether a static lambda stands between it and those before it. */
  readonly isBarrier: boolean;
}

/** What is true at one place in the text. */
export class Scope {
  readonly env: Environment;
  readonly binder: Binder;
  readonly job: Job;
  readonly locals: Local | null;
  readonly overflow: Overflow;

  constructor(env: Environment, job: Job, locals: Local | null = null, overflow = Overflow.Default) {
    this.env = env;
    this.binder = env.binder;
    this.job = job;
    this.locals = locals;
    this.overflow = overflow;
  }

  get isChecked(): boolean {
    return this.overflow === Overflow.Checked;
  }

  type(known: Known): Type {
    return this.env.system.type(known);
  }

  declare(name: string, tree: Tree, isBarrier = false): Scope {
    return new Scope(this.env, this.job, { name, tree, outer: this.locals, isBarrier }, this.overflow);
  }

  /** Inside `checked` or `unchecked`; any other word changes nothing. */
  within(word: string): Scope {
    const overflow = word === 'checked' ? Overflow.Checked : word === 'unchecked' ? Overflow.Unchecked : this.overflow;
    return new Scope(this.env, this.job, this.locals, overflow);
  }

  find(name: string): Local | null {
    let local = this.locals;
    while (local !== null && local.name !== name) local = local.outer;
    return local;
  }

  isBehindBarrier(wanted: Local): boolean {
    for (let local = this.locals; local !== null && local !== wanted; local = local.outer) if (local.isBarrier) return true;
    return false;
  }
}

// The compiler's decision graph: which values it takes from the input, how it tests them, and which arm that leads to.

import { Operator } from '../../csharp/operators.ts';
import type { Union } from '../../csharp/unions.ts';
import type { Local } from '../../ir/body.ts';
import { NOP, type Node } from '../../ir/node.ts';
import type { PatternConstant } from '../../ir/patterns.ts';
import type { Field, Method } from '../../symbols/members.ts';
import type { Type } from '../../symbols/type.ts';

export enum Step {
  /** The input, or the tuple of several. */
  Root,
  Member,
  /** A call of `Deconstruct`, with `index` parts. */
  Deconstruction,
  /** One of the parts of a deconstruction, or one of several inputs. */
  Part,
  /** An element of a list. A negative `index` counts from the end. */
  Element,
  /** The elements of a list from `index` up to `fromEnd` before its end. */
  Slice,
}

/** A value that a pattern can test: the input, or a member, part or element of another subject. `x` and `(T)x` are one subject. */
export class Subject {
  parent: Subject | null;
  step: Step;
  readonly type: Type;
  /** The field or getter that is read. Null for an array's length. */
  member: Field | Method | null = null;
  /** The type that the parent must have for this subject to be read from it. */
  owner: Type | null = null;
  /** The union whose `Value` it is. */
  union: Union | null = null;
  index = 0;
  fromEnd = 0;
  readonly children: Subject[] = [];
  private readonly atoms: Atom[] = [];

  constructor(parent: Subject | null, step: Step, type: Type) {
    this.parent = parent;
    this.step = step;
    this.type = type;
    parent?.children.push(this);
  }

  child(step: Step, type: Type, owner: Type | null, member: Field | Method | null, index = 0, fromEnd = 0): Subject {
    for (const other of this.children)
      if (other.step === step && other.member === member && other.owner === owner && other.index === index && other.fromEnd === fromEnd)
        return other;
    const child = new Subject(this, step, type);
    child.owner = owner;
    child.member = member;
    child.index = index;
    child.fromEnd = fromEnd;
    return child;
  }

  atom(test: Test, type: Type, operator = Operator.Equal, value: PatternConstant = null): Atom {
    for (const one of this.atoms)
      if (Object.is(one.value, value) && one.test === test && one.type === type && one.operator === operator) return one;
    const atom = new Atom(this, test, type, operator, value);
    this.atoms.push(atom);
    return atom;
  }

  get isNull(): Atom {
    return this.atom(Test.Null, this.type);
  }

  isOfType(type: Type): Literal {
    return this.type.withoutNullable === type ? this.isNull.fails : this.atom(Test.Type, type).holds;
  }

  /** Whether it is the `Length` or `Count` that a list pattern would test. */
  get isLength(): boolean {
    return this.step === Step.Member && (this.member === null || this.member.name === 'get_Length' || this.member.name === 'get_Count');
  }

  /** Whether it is the value of a union that is never read, because the union has methods that test it. */
  get isAskedAbout(): boolean {
    return this.union !== null && this.union.shortcuts.length > 0;
  }

  get isInList(): boolean {
    return this.step === Step.Element || this.step === Step.Slice;
  }

  /** The child of `ancestor` that this subject is, or lies under. For `x.A.B` under `x`, that is `x.A`. */
  under(ancestor: Subject): Subject | null {
    let subject: Subject | null = this;
    while (subject !== null && subject.parent !== ancestor) subject = subject.parent;
    return subject;
  }
}

export enum Test {
  Null,
  Type,
  /** A comparison with a constant. It fails for a value that is not of the constant's type. */
  Value,
}

/** One test of a subject, such as `x.A > 1`. Atoms are interned, so they can be compared with `===`. */
export class Atom {
  readonly subject: Subject;
  readonly test: Test;
  readonly type: Type;
  readonly operator: Operator;
  readonly value: PatternConstant;
  readonly holds: Literal = { atom: this, isTrue: true };
  readonly fails: Literal = { atom: this, isTrue: false };

  constructor(subject: Subject, test: Test, type: Type, operator: Operator, value: PatternConstant) {
    this.subject = subject;
    this.test = test;
    this.type = type;
    this.operator = operator;
    this.value = value;
  }

  get isEquality(): boolean {
    return this.test === Test.Value && this.operator === Operator.Equal;
  }
}

export interface Literal {
  readonly atom: Atom;
  readonly isTrue: boolean;
}

export interface Binding {
  readonly subject: Subject;
  readonly local: Local;
}

/** Where the graph leads: a case label, or an arm of a switch expression. */
export class Arm {
  /** The position of its first statement, which may bind a variable or be the guard. */
  readonly position: number;
  /** The position of the code that runs once the guard holds. */
  content: number;
  guard: Node = NOP;
  guardAt = -1;
  /** Several paths lead to its guard. Each first stores a number, which says where to go on if the guard fails. */
  isShared = false;
  /** The positions of the statements that its case label replaces: bindings and the guard. */
  readonly head: number[] = [];
  readonly bindings: Binding[] = [];

  constructor(position: number) {
    this.position = position;
    this.content = position;
  }
}

/** A node of the graph. If `atom`, `evaluated`, `assumed` and `arm` are all null, it just leads to `next`. */
export class Decision {
  /** A test. Control goes to `next` if it holds, and otherwise to `otherwise`. */
  atom: Atom | null = null;
  evaluated: Subject | null = null;
  /** A fact that the code relies on here without testing it, as the cast `(T)x` relies on `x is T`. */
  assumed: Literal | null = null;
  /** An arm that is reached. If its guard fails, control goes to `otherwise`. */
  arm: Arm | null = null;
  next: Decision | null = null;
  otherwise: Decision | null = null;
}

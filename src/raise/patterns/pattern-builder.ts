// Writes what an arm asks for as a pattern, together with the steps that the compiler would make of that pattern.

import type { Binder } from '../../csharp/binder.ts';
import { INDEXERS } from '../../csharp/member-lookup.ts';
import { Operand } from '../../csharp/operand.ts';
import { Operator } from '../../csharp/operators.ts';
import type { Site } from '../../csharp/results.ts';
import { isMoreDerived, tupleElements, unknownClassBefore } from '../../csharp/type-facts.ts';
import { unionOf } from '../../csharp/unions.ts';
import type { Local } from '../../ir/body.ts';
import { load } from '../../ir/build.ts';
import { NO_KIDS, NO_TYPE, type Node, Op } from '../../ir/node.ts';
import { PatternFlag } from '../../ir/op-flags.ts';
import { constantPattern, isKind, PatternKind, pattern, shapeOf } from '../../ir/patterns.ts';
import { expand } from '../../ir/walk.ts';
import type { Method } from '../../symbols/members.ts';
import type { Type } from '../../symbols/type.ts';
import type { Cube } from './cubes.ts';
import { type Binding, type Literal, Step, type Subject, Test } from './decisions.ts';
import { canBeNull, follows, precondition } from './facts.ts';

/** The work that a pattern compiles to: a test, the evaluation of a Subject, or several steps of which all or any must pass. */
export type Steps = Literal | Subject | { readonly isAny: boolean; readonly parts: readonly Steps[] };

export interface Built {
  readonly node: Node;
  readonly steps: Steps;
}

/** What a pattern must ask of a subject and its parts: every one of `literals`, and at least one cube from each of `choices`. */
interface Asked {
  readonly literals: Cube;
  readonly choices: readonly (readonly Cube[])[];
  readonly bindings: readonly Binding[];
}

const MAX_LIST_LENGTH = 64;
const NO_STEPS = all([]);

function anything(): Built {
  return { node: pattern(PatternKind.Any), steps: NO_STEPS };
}

function all(parts: readonly Steps[]): Steps {
  return { isAny: false, parts };
}

function join(kind: PatternKind.And | PatternKind.Or, parts: readonly Built[]): Built {
  if (parts.length < 2) return parts[0] ?? anything();
  const nodes = expand(
    parts.map(({ node }) => node),
    (node) => (isKind(node, kind) ? node.kids : node),
  );
  return { node: pattern(kind, nodes), steps: { isAny: kind === PatternKind.Or, parts: parts.map(({ steps }) => steps) } };
}

function asksAnything({ literals, choices, bindings }: Asked): boolean {
  return literals.length + choices.length + bindings.length > 0;
}

function sameCube(a: Cube, b: Cube): boolean {
  return a.length === b.length && a.every((literal) => b.includes(literal));
}

function distinct(cubes: readonly Cube[]): Cube[] {
  return cubes.filter((cube, i) => cubes.findIndex((other) => sameCube(cube, other)) === i);
}

/** Splits a choice into independent ones where it can: `a and c`, `a and d`, `b and c`, `b and d` are `(a or b) and (c or d)`. */
function factor(cubes: readonly Cube[]): (readonly Cube[])[] {
  const { subject } = cubes[0][0].atom;
  const heads = distinct(cubes.map((cube) => cube.filter(({ atom }) => atom.subject === subject)));
  const tails = distinct(cubes.map((cube) => cube.filter(({ atom }) => atom.subject !== subject)));
  const isProduct =
    heads.length > 1 && heads.length * tails.length === cubes.length && [...heads, ...tails].every((cube) => cube.length > 0);
  return isProduct ? [heads, ...factor(tails)] : [cubes];
}

export class PatternBuilder {
  /** Set when an arm asks for something that no pattern can express. */
  hasFailed = false;
  /** Set when it has put a value's parts before a test of the value itself, where `readsLast` would not. */
  hasReadEarly = false;
  private readonly readsLast: boolean;
  private readonly binder: Binder;
  private readonly site: Site;
  private readonly order: readonly Subject[];

  /** With `readsLast`, it writes `(A or B) and { P: 1 }` in place of `{ P: 1 } and (A or B)`. */
  constructor(binder: Binder, site: Site, order: readonly Subject[], readsLast: boolean) {
    this.readsLast = readsLast;
    this.binder = binder;
    this.site = site;
    this.order = order;
  }

  either(subject: Subject, cubes: readonly Cube[], bindings: readonly Binding[]): Built {
    const literals = cubes[0].filter((literal) => cubes.every((cube) => cube.includes(literal)));
    const rest = cubes.map((cube) => cube.filter((literal) => !literals.includes(literal)));
    return this.build(subject, { literals, choices: rest.some((cube) => cube.length === 0) ? [] : factor(rest), bindings });
  }

  private alternatives(subject: Subject, cubes: readonly Cube[]): Built {
    // Neighbouring alternatives that start with the same type test share it: `T { A: 1 or 2 }`.
    const groups: Cube[][] = [];
    for (const cube of cubes) {
      const previous = groups.at(-1);
      if (previous?.[0][0] === cube[0] && cube[0].atom.test !== Test.Value) previous.push(cube);
      else groups.push([cube]);
    }
    return join(
      PatternKind.Or,
      groups.map((group) => this.either(subject, group, [])),
    );
  }

  /** The child of `subject` that every test of the choice is about, or null if there is no single one. */
  private childOf(choice: readonly Cube[], subject: Subject): Subject | null {
    const child = choice[0][0].atom.subject.under(subject);
    if (!choice.every((cube) => cube.every(({ atom }) => atom.subject.under(subject) === child))) return null;
    // A choice between whole positional patterns, as in `(1, 2) or (3, 4)`, has no place inside one.
    return child?.step === Step.Deconstruction && this.childOf(choice, child) === null ? null : child;
  }

  private narrow({ literals, choices, bindings }: Asked, parent: Subject, child: Subject): Asked {
    return {
      literals: literals.filter(({ atom }) => atom.subject.under(parent) === child),
      choices: choices.filter((choice) => this.childOf(choice, parent) === child),
      bindings: bindings.filter(({ subject }) => subject.under(parent) === child),
    };
  }

  private childrenOf(subject: Subject, asked: Asked): Subject[] {
    const rank = (child: Subject): number => (this.order.includes(child) ? this.order.indexOf(child) : this.order.length);
    return subject.children.filter((child) => asksAnything(this.narrow(asked, subject, child))).sort((a, b) => rank(a) - rank(b));
  }

  private sub(parent: Subject, child: Subject | undefined, asked: Asked): Built {
    if (child === undefined) return anything();
    const { node, steps } = this.build(child, this.narrow(asked, parent, child));
    return { node, steps: child.step === Step.Part ? steps : all([child, steps]) };
  }

  private build(subject: Subject, asked: Asked): Built {
    const own = asked.literals.filter(({ atom }) => atom.subject === subject);
    const children = this.childrenOf(subject, asked);
    const variables = asked.bindings.filter((binding) => binding.subject === subject).map(({ local }) => local);
    const types = own.filter(({ atom, isTrue }) => isTrue && atom.test === Test.Type);
    const main = types.find(({ atom }) => variables.some(({ type }) => type === atom.type)) ?? types.at(-1);
    const isNotNull = own.includes(subject.isNull.fails);
    const mainType = main?.atom.type ?? subject.type.withoutNullable;
    const variable = main || isNotNull || children.length > 0 ? variables.find(({ type }) => type === mainType) : undefined;
    const parts: Built[] = variables
      .filter((local) => local !== variable)
      .map((local) => ({
        node:
          local.type === subject.type
            ? pattern(PatternKind.Any, [load(local)])
            : pattern(PatternKind.Object, [load(local)], unionOf(subject.type) ? NO_TYPE : local.type),
        steps: local.type === subject.type ? NO_STEPS : subject.isOfType(local.type),
      }));

    const choices = asked.choices.filter((choice) => this.childOf(choice, subject) === null);
    const isImplied = (literal: Literal): boolean =>
      choices.some((choice) =>
        choice.every(
          (cube) =>
            follows(this.binder, cube, literal) || (literal.atom.test === Test.Null && cube.some(({ atom }) => atom.subject !== subject)),
        ),
      );
    const hasObject = children.length > 0 || variable !== undefined || (main !== undefined && !isImplied(main));
    const firstValue = own.findIndex(({ atom }) => atom.test === Test.Value);
    const isBefore = (literal: Literal, i: number): boolean =>
      (main ? i < own.indexOf(main) : firstValue < 0 || i < firstValue) && literal.atom.test === Test.Type;
    const rest = own.filter((literal) => literal !== main && !(literal === subject.isNull.fails && (hasObject || isImplied(literal))));
    parts.push(...rest.filter((literal) => isBefore(literal, own.indexOf(literal))).map((literal) => this.literal(literal)));
    if (hasObject) parts.push(this.object(subject, main, children, asked, variable));
    const objectEnd = parts.length;
    parts.push(...this.literals(rest.filter((literal) => !isBefore(literal, own.indexOf(literal)))));
    for (const choice of choices) {
      if (hasObject && main && !choice.every((cube) => this.findsAfter(main.atom.type, subject, cube))) this.hasFailed = true;
      const whole = this.alternatives(
        subject,
        choice.map((cube) => [...cube]),
      );
      const needsNull =
        isNotNull &&
        !hasObject &&
        !rest.includes(subject.isNull.fails) &&
        choice.some((cube) => !follows(this.binder, cube, subject.isNull.fails));
      parts.push(needsNull ? { node: whole.node, steps: all([subject.isNull.fails, whole.steps]) } : whole);
    }
    if (children.length > 0 && parts.length > objectEnd && this.mayBeReadLast(subject, asked, children, main, variable)) {
      if (this.readsLast) parts.push(...parts.splice(objectEnd - 1, 1));
      else this.hasReadEarly = true;
    }
    return join(PatternKind.And, parts);
  }

  /** A type test narrows what follows it in an `and`. That must change neither the members that are found nor a variable's type. */
  private mayBeReadLast(
    subject: Subject,
    asked: Asked,
    children: Subject[],
    main: Literal | undefined,
    variable: Local | undefined,
  ): boolean {
    if (main !== undefined) return true;
    const own = [...asked.literals, ...asked.choices.flat(2)].filter(({ atom }) => atom.subject === subject && atom.test !== Test.Null);
    return variable === undefined && own.every(({ atom }) => children.every((child) => this.finds(atom.type, child)));
  }

  /** After `T and`, an alternative without a type of its own has its members looked up in `T`. */
  private findsAfter(type: Type, subject: Subject, cube: Cube): boolean {
    if (cube.some(({ atom, isTrue }) => isTrue && atom.subject === subject && atom.test === Test.Type)) return true;
    return cube.every(({ atom }) => atom.subject === subject || this.finds(type, atom.subject.under(subject) ?? subject));
  }

  private literals(literals: Cube): Built[] {
    const parts = literals.map((literal) => this.literal(literal));
    if (parts.length < 2 || literals.some(({ isTrue }) => isTrue)) return parts;
    const excluded = pattern(
      PatternKind.Or,
      parts.map(({ node }) => node.kids[0]),
    );
    return [{ node: pattern(PatternKind.Not, [excluded]), steps: all(parts.map(({ steps }) => steps)) }];
  }

  private literal(literal: Literal): Built {
    const { atom, isTrue } = literal;
    const node =
      atom.test === Test.Type
        ? pattern(PatternKind.Object, NO_KIDS, atom.type)
        : constantPattern(atom.value, atom.type, atom.operator === Operator.Equal ? null : atom.operator);
    const needs = precondition(atom);
    if (needs?.atom.test === Test.Type) node.with(PatternFlag.Typed);
    const first = needs && (needs.isTrue === isTrue ? needs.atom.holds : needs.atom.fails);
    return { node: isTrue ? node : pattern(PatternKind.Not, [node]), steps: first ? { isAny: !isTrue, parts: [first, literal] } : literal };
  }

  private object(subject: Subject, main: Literal | undefined, children: Subject[], asked: Asked, variable: Local | undefined): Built {
    const designation = variable ? [load(variable)] : [];
    const test = main ?? (canBeNull(subject) ? subject.isNull.fails : NO_STEPS);
    let type = main?.atom.type ?? NO_TYPE;
    if (variable && children.length === 0 && subject.parent === null && unionOf(subject.type) === null) type = variable.type;
    const head = (kids: readonly Built[], named: readonly Node[]): Built => ({
      node: pattern(PatternKind.Object, [...kids.map(({ node }) => node), ...named], type),
      steps: all([test, ...kids.map(({ steps }) => steps)]),
    });
    const isCounted =
      children.length === 1 &&
      children[0].isLength &&
      asked.literals.some(({ atom, isTrue }) => isTrue && atom.isEquality && atom.subject === children[0]);
    const isList = (isCounted ? subject.children : children).some(
      (child) => child.isInList && (type === NO_TYPE || child.owner === type || !isCounted),
    );
    const members = children.filter((child) => child.step === Step.Member && !(isList && child.isLength));
    if (!children.every((child) => this.finds(mainOr(type, subject), child))) this.hasFailed = true;
    const positional = this.positional(subject, children, asked, type);
    const kids = positional ? [positional] : [];
    for (const member of positional && tupleElements(mainOr(type, subject)) ? [] : members) {
      const { node, steps } = this.sub(subject, member, asked);
      const named = pattern(PatternKind.Member, [node]);
      shapeOf(named).member = member.member;
      kids.push({ node: named, steps });
    }
    if (!isList) {
      const built = head(kids, designation);
      const isOfUnion = children.length === 1 && children[0].union !== null && type === NO_TYPE && variable === undefined;
      if (isOfUnion && built.node.op === Op.Pattern) built.node.with(PatternFlag.OfUnion | (canBeNull(subject) ? 0 : PatternFlag.OfStruct));
      return built;
    }
    const list = this.list(subject, children, asked, designation);
    return type === NO_TYPE && kids.length === 0
      ? { node: list.node, steps: all([test, list.steps]) }
      : join(PatternKind.And, [head(kids, []), list]);
  }

  /** Whether a pattern of this type reaches the child through the member that the IL uses, and not through one that hides it. */
  private finds(type: Type, { step, member, owner, index }: Subject): boolean {
    if (owner === null || owner === type || type === NO_TYPE || member?.isStatic) return true;
    // A union's value is not found by a name in the pattern.
    if (owner.isInterface && unionOf(type) !== null) return true;
    if (unknownClassBefore(type, owner) !== null) return false;
    const { binder, site } = this;
    if (member !== null) return binder.bindsToMember(site, new Operand(type), member);
    const name = step === Step.Deconstruction ? 'Deconstruct' : step === Step.Element ? INDEXERS : 'Slice';
    const { methods } = binder.lookup(site, new Operand(type), name, 0, true);
    const competes = (other: Method): boolean => step !== Step.Deconstruction || other.parameterCount === index;
    return !methods.some((other) => isMoreDerived(other.owner, owner) && competes(other));
  }

  private positional(subject: Subject, children: readonly Subject[], asked: Asked, type: Type): Built | null {
    const calls = children.filter(({ step }) => step === Step.Deconstruction);
    if (calls.length > 1) this.hasFailed = true;
    const holder = calls[0] ?? subject;
    let slots: (Subject | undefined)[];
    if (calls.length > 0 || subject.type === NO_TYPE) slots = holder.children;
    else {
      slots = tupleElements(mainOr(type, subject))?.map((_, i) => children.find(({ member }) => member?.name === `Item${i + 1}`)) ?? [];
      const used = slots.filter((slot) => slot !== undefined);
      if (children.length === 0 || used.length !== children.length || used.some((slot, i) => slot !== children[i])) return null;
    }
    const inner = calls.length > 0 ? this.narrow(asked, subject, holder) : asked;
    const parts = slots.map((slot) => this.sub(holder, slot, inner));
    const whole = pattern(
      PatternKind.Positional,
      parts.map(({ node }) => node),
    );
    const methods = calls[0]?.owner?.def?.methodsNamed('Deconstruct') ?? [];
    shapeOf(whole).member = methods.find(({ isStatic, parameterCount }) => !isStatic && parameterCount === parts.length) ?? null;
    return { node: whole, steps: all([...calls, ...parts.map(({ steps }) => steps)]) };
  }

  private list(subject: Subject, children: readonly Subject[], asked: Asked, designation: readonly Node[]): Built {
    const length = children.find((child) => child.isLength);
    const atLeast = (count: number): Literal | undefined =>
      length?.atom(Test.Value, length.type, Operator.GreaterOrEqual, BigInt(count)).holds;
    const exact = asked.literals.find(({ atom, isTrue }) => isTrue && atom.subject === length && atom.isEquality);
    const slices = children.filter(({ step }) => step === Step.Slice);
    let count = 0;
    for (let next = atLeast(1); next && count < MAX_LIST_LENGTH && follows(this.binder, asked.literals, next); next = atLeast(count + 1))
      count++;
    const slots = new Array<Subject | undefined>(count).fill(undefined);
    let gap = slices[0]?.index ?? 0;
    for (const element of children.filter(({ step }) => step === Step.Element)) {
      const index = element.index < 0 ? count + element.index : element.index;
      if (index < 0 || index >= count || slots[index] || (exact && element.index < 0)) this.hasFailed = true;
      else slots[index] = element;
      if (element.index >= 0 && slices.length === 0) gap = Math.max(gap, index + 1);
    }
    if (slices.length === 0 && !slots.some((slot) => slot && slot.index < 0)) gap = count;
    const isMisplaced = slots.some((slot, i) => slot && slot.index < 0 !== i >= gap);
    const sliceFits = slices.length === 0 || (slices.length === 1 && !exact && slices[0].index + slices[0].fromEnd === count);
    if (isMisplaced || !sliceFits || count === MAX_LIST_LENGTH) this.hasFailed = true;
    const parts = slots.map((slot) => this.sub(subject, slot, asked));
    if (!exact) {
      const { node, steps } = this.sub(subject, slices[0], asked);
      parts.splice(gap, 0, { node: pattern(PatternKind.Slice, slices.length > 0 ? [node] : []), steps });
    }
    const counted = exact ?? (count > 0 ? atLeast(count) : undefined);
    const measure = length ?? subject.children.find((child) => child.isLength);
    if (
      asked.bindings.some((binding) => binding.subject === length) ||
      asked.choices.some((choice) => this.childOf(choice, subject) === length)
    )
      this.hasFailed = true;
    return {
      node: pattern(PatternKind.List, [...parts.map(({ node }) => node), ...designation]),
      steps: all([...(measure ? [measure] : []), ...(counted ? [counted] : []), ...parts.map(({ steps }) => steps)]),
    };
  }
}

function mainOr(type: Type, subject: Subject): Type {
  return type === NO_TYPE ? subject.type.withoutNullable : type;
}

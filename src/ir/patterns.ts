import type { Operator } from '../csharp/operators.ts';
import type { Field, Method } from '../symbols/members.ts';
import type { Type } from '../symbols/type.ts';
import type { Label, Local } from './body.ts';
import { load, statement } from './build.ts';
import { expectOp, variableOf } from './expect.ts';
import { NO_KIDS, NO_TYPE, NOP, Node, type NodeOf, Op } from './node.ts';

/** Each kind is listed with its kids. A Local as the last kid is the designation. */
export enum PatternKind {
  /** [Local?]: `_`, or `var x`. */
  Any,
  /** The node's type is the constant's. */
  Constant,
  Relational,
  /** [pattern] */
  Not,
  /** [pattern...] */
  And,
  /** [pattern...] */
  Or,
  /** [Positional?, Member..., Local?]: tests for the node's type, or only against null where that is `NO_TYPE`. */
  Object,
  /** [pattern] */
  Member,
  /** [pattern...] */
  Positional,
  /** [pattern | Slice ..., Local?] */
  List,
  /** [pattern?] */
  Slice,
}

/** Integers of every width, characters and enum members are `bigint`. */
export type PatternConstant = bigint | number | string | boolean | null;

/** The operand of a Pattern node. */
export class Shape {
  readonly kind: PatternKind;
  value: PatternConstant = null;
  operator: Operator | null = null;
  /** Null for an array's `Length`. Of a Positional it is the `Deconstruct`, where that is an instance method. */
  member: Field | Method | null = null;

  constructor(kind: PatternKind) {
    this.kind = kind;
  }

  toString(): string {
    const hasValue = this.kind === PatternKind.Constant || this.kind === PatternKind.Relational;
    return `${PatternKind[this.kind]} ${hasValue ? this.value : (this.member?.name ?? '')}`;
  }
}

export function shapeOf(node: Node): Shape {
  return expectOp(node, Op.Pattern).operand;
}

export function isKind(node: Node, kind: PatternKind): boolean {
  return node.op === Op.Pattern && node.operand.kind === kind;
}

export function isDiscard(test: Node): boolean {
  return isKind(test, PatternKind.Any) && test.kids.length === 0;
}

export function pattern(kind: PatternKind, kids: Node[] = NO_KIDS, type: Type = NO_TYPE): Node {
  return new Node(Op.Pattern, type, new Shape(kind), kids);
}

export function constantPattern(value: PatternConstant, type: Type, operator: Operator | null = null): Node {
  const node = pattern(operator === null ? PatternKind.Constant : PatternKind.Relational, NO_KIDS, type);
  shapeOf(node).value = value;
  shapeOf(node).operator = operator;
  return node;
}

/** `T x`, or `{ } x` for `NO_TYPE`. */
export function declarationPattern(type: Type, variable: Local): Node {
  return pattern(PatternKind.Object, [load(variable)], type);
}

export function designationOf(node: Node): Local | null {
  return node.kids.at(-1)?.op === Op.Local ? variableOf(node.lastKid) : null;
}

/** With `NOP` for a pattern it is `default`. */
export function caseOf(test: Node, label: Label | null, guard: Node = NOP): NodeOf<Op.Case> {
  return statement(Op.Case, [test, guard], label);
}

/** Whether `goto case` or `goto default` can name it. */
export function isPlainCase(one: Node): boolean {
  const [test, guard] = one.kids;
  return guard.op === Op.Nop && (test.op === Op.Nop || isKind(test, PatternKind.Constant));
}

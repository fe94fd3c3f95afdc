// Values as terms over unknowns. Both bodies build theirs in one table, so two values are known to be equal when they are `===`.

import { Known } from '../../symbols/known.ts';
import type { Type } from '../../symbols/type.ts';
import { BIT, INT8, INT16, INT32, INT64, LENGTH, ONE, only, type Ranges, UINT8, UINT16, ZERO } from './ranges.ts';

/** The proof has failed. The message says where the two bodies part. */
export class Unproven extends Error {}

export enum Sort {
  Int32,
  Int64,
  Native,
  Single,
  Double,
  /** What `conv.r.un` gives, whose precision depends on what follows. */
  Float,
  Reference,
  Address,
  /** A struct, a type parameter, or a value type that no reference supplies. */
  Other,
  /** One sort on one path, and another on another. */
  Mixed,
}

export enum Op {
  /** Any value within its bounds. */
  Unknown,
  /** An integer, or a null pointer or reference. */
  Constant,
  /** A string literal, which is its label. */
  Text,
  /** 1 if its argument is among its `members`, and otherwise 0. */
  Among,
  /** Its first argument, a struct, with the field that its label names set to its second. */
  With,
  /** The address of a variable that only its own method can reach. It is never the argument of another term. */
  Variable,
  /** The operation that its label names. It has no effect, cannot throw, and depends on nothing but its arguments. */
  Pure,
}

export interface Shape {
  readonly op: Op;
  readonly label: string;
  readonly sort: Sort;
  /** The values that it can have. Of a pointer or reference, 0 stands for null and 1 for any other. */
  readonly bounds: Ranges;
  readonly members?: Ranges;
}

export interface Term extends Shape {
  readonly id: number;
  readonly args: readonly Term[];
  readonly depth: number;
}

const MAX_DEPTH = 600;

const SMALL_INTEGERS = new Map([
  [Known.Boolean, UINT8],
  [Known.Byte, UINT8],
  [Known.SByte, INT8],
  [Known.Char, UINT16],
  [Known.UInt16, UINT16],
  [Known.Int16, INT16],
]);
const SORTS = new Map([
  [Known.Int32, Sort.Int32],
  [Known.UInt32, Sort.Int32],
  [Known.Int64, Sort.Int64],
  [Known.UInt64, Sort.Int64],
  [Known.IntPtr, Sort.Native],
  [Known.UIntPtr, Sort.Native],
  [Known.Single, Sort.Single],
  [Known.Double, Sort.Double],
]);

/** How a value is held: all that the prover needs of a type. */
export interface Kind {
  readonly sort: Sort;
  readonly bounds: Ranges;
}

export function kindOfSort(sort: Sort): Kind {
  return { sort, bounds: sort === Sort.Int32 ? INT32 : sort === Sort.Int64 ? INT64 : BIT };
}

export function kindOf(type: Type): Kind {
  const bounds = SMALL_INTEGERS.get(type.code);
  if (bounds) return { sort: Sort.Int32, bounds };
  if (type.isByRef || type.isPointer) return kindOfSort(type.isByRef ? Sort.Address : Sort.Native);
  return kindOfSort(SORTS.get(type.code) ?? (type.isReferenceType ? Sort.Reference : Sort.Other));
}

export const TRUTH: Kind = { sort: Sort.Int32, bounds: BIT };
export const COUNT: Kind = { sort: Sort.Int32, bounds: LENGTH };
export const OBJECT: Kind = { sort: Sort.Reference, bounds: ONE };
export const LOCATION: Kind = { sort: Sort.Address, bounds: ONE };

export function isInteger({ sort }: Kind): boolean {
  return sort === Sort.Int32 || sort === Sort.Int64;
}

export function isPointer({ sort }: Kind): boolean {
  return sort === Sort.Native || sort === Sort.Reference || sort === Sort.Address;
}

export function isFloat({ sort }: Kind): boolean {
  return sort === Sort.Single || sort === Sort.Double || sort === Sort.Float;
}

export function isPure(term: Term, label: string): boolean {
  return term.op === Op.Pure && term.label === label;
}

export function integerOf(term: Term): bigint | null {
  return term.op === Op.Constant && isInteger(term) ? term.bounds[0] : null;
}

export function hasShape(a: Term, b: Term): boolean {
  if (a.op !== b.op || a.label !== b.label || a.sort !== b.sort || a.args.length !== b.args.length) return false;
  return a === b || (a.args.every(({ sort }, i) => sort === b.args[i].sort) && `${a.bounds}` === `${b.bounds}`);
}

export class Terms {
  private readonly table = new Map<string, Term>();
  private count = 0;
  /** What a variable holds while nothing can read it. */
  readonly dead = this.pure('dead', kindOfSort(Sort.Other));

  make({ op, label, sort, bounds, members }: Shape, args: readonly Term[] = []): Term {
    let key = `${op} ${sort} ${bounds} `;
    let depth = 0;
    for (const arg of args) {
      if (arg.op === Op.Variable) throw new Unproven("a variable's address is used as a value");
      key += `${arg.id},`;
      depth = Math.max(depth, arg.depth + 1);
    }
    key += ` ${label}`;
    let term = this.table.get(key);
    if (!term) {
      if (depth > MAX_DEPTH) throw new Unproven('a value is computed in too many steps');
      term = { id: this.count++, op, label, sort, bounds, members, args, depth };
      this.table.set(key, term);
    }
    return term;
  }

  unknown({ sort, bounds }: Kind): Term {
    return { id: this.count++, op: Op.Unknown, label: '', sort, bounds, members: undefined, args: [], depth: 0 };
  }

  pure(label: string, { sort, bounds }: Kind, ...args: Term[]): Term {
    return this.make({ op: Op.Pure, label, sort, bounds }, args);
  }

  /** The value wraps around to fit. */
  integer(value: bigint | number, sort = Sort.Int32): Term {
    return this.make({ op: Op.Constant, label: '', sort, bounds: only(BigInt.asIntN(sort === Sort.Int64 ? 64 : 32, BigInt(value))) });
  }

  text(value: string): Term {
    return this.make({ op: Op.Text, label: value, ...OBJECT });
  }

  zero(kind: Kind): Term {
    const { sort } = kind;
    if (isInteger(kind) || isPointer(kind)) return this.make({ op: Op.Constant, label: '', sort, bounds: ZERO });
    return this.pure(sort === Sort.Single ? 'ldc.r4 0' : sort === Sort.Double ? 'ldc.r8 0' : 'default', kindOfSort(sort));
  }

  field(struct: Term, name: string, kind: Kind): Term {
    if (struct.op === Op.With) return struct.label === name ? struct.args[1] : this.field(struct.args[0], name, kind);
    return isPure(struct, 'default') ? this.zero(kind) : this.pure(`field ${name}`, kind, struct);
  }

  /** Fields are kept in the order of their names, so the order in which they were set does not show. */
  withField(struct: Term, name: string, kind: Kind, value: Term): Term {
    if (struct.op === Op.With && struct.label >= name) {
      const inner = this.withField(struct.args[0], name, kind, value);
      return struct.label === name ? inner : this.make(struct, [inner, struct.args[1]]);
    }
    return this.field(struct, name, kind) === value
      ? struct
      : this.make({ op: Op.With, label: name, ...kindOfSort(Sort.Other) }, [struct, value]);
  }
}

// Operators, conversions and comparisons as terms, each in one normal form. Only integers are rearranged: floats keep every step.

import {
  BIT,
  between,
  contains,
  INT8,
  INT16,
  INT32,
  intersection,
  ONE,
  only,
  type Ranges,
  shifted,
  UINT8,
  UINT16,
  union,
  without,
  ZERO,
} from './ranges.ts';
import {
  integerOf,
  isFloat,
  isInteger,
  isPointer,
  isPure,
  type Kind,
  kindOfSort,
  Op,
  Sort,
  type Term,
  type Terms,
  TRUTH,
} from './terms.ts';

type Fold = (a: bigint, b: bigint, bits: number) => bigint | null;

const shift =
  (fold: Fold): Fold =>
  (a, b, bits) =>
    b >= 0n && b < bits ? fold(a, b, bits) : null;

/** A division is a term only where its divisor is known to be positive. */
const FOLDS = new Map<string, Fold>([
  ['add', (a, b) => a + b],
  ['sub', (a, b) => a - b],
  ['mul', (a, b) => a * b],
  ['and', (a, b) => a & b],
  ['or', (a, b) => a | b],
  ['xor', (a, b) => a ^ b],
  ['shl', shift((a, b) => a << b)],
  ['shr', shift((a, b) => a >> b)],
  ['shr.un', shift((a, b, bits) => BigInt.asUintN(bits, a) >> b)],
]);
const COMMUTATIVE = new Set(['add', 'mul', 'and', 'or', 'xor']);
const BITWISE = new Set(['and', 'or', 'xor']);
const NEUTRAL = new Map([...['add', 'or', 'xor', 'shl', 'shr', 'shr.un'].map((name) => [name, 0n] as const), ['mul', 1n], ['and', -1n]]);

const CONVERSIONS = new Map<string, Kind>([
  ['i1', { sort: Sort.Int32, bounds: INT8 }],
  ['u1', { sort: Sort.Int32, bounds: UINT8 }],
  ['i2', { sort: Sort.Int32, bounds: INT16 }],
  ['u2', { sort: Sort.Int32, bounds: UINT16 }],
  ['i4', kindOfSort(Sort.Int32)],
  ['u4', kindOfSort(Sort.Int32)],
  ['i8', kindOfSort(Sort.Int64)],
  ['u8', kindOfSort(Sort.Int64)],
  ['i', kindOfSort(Sort.Native)],
  ['u', kindOfSort(Sort.Native)],
  ['r4', kindOfSort(Sort.Single)],
  ['r8', kindOfSort(Sort.Double)],
  ['r', kindOfSort(Sort.Float)],
  ['ref', kindOfSort(Sort.Reference)],
]);
/** An `int` made wider, with its value unchanged. */
const WIDENED = 'widened';

/** By the part of a mnemonic that names a type, as the `u1` of `conv.u1` or `ldind.u1`. */
export function kindNamed(suffix: string): Kind | undefined {
  return CONVERSIONS.get(suffix);
}

export function isBit(term: Term): boolean {
  return term.sort === Sort.Int32 && contains(BIT, term.bounds);
}

export function resultSort(name: string, a: Term, b: Term): Sort {
  if (name.startsWith('sh')) return a.sort;
  if (a.sort === b.sort) return a.sort === Sort.Address ? Sort.Native : a.sort === Sort.Other ? Sort.Mixed : a.sort;
  const has = (sort: Sort): boolean => a.sort === sort || b.sort === sort;
  if (isFloat(a) && isFloat(b)) return Sort.Float;
  return !has(Sort.Int32) && !has(Sort.Native)
    ? Sort.Mixed
    : has(Sort.Address)
      ? Sort.Address
      : has(Sort.Int32) && has(Sort.Native)
        ? Sort.Native
        : Sort.Mixed;
}

export class Arithmetic {
  private readonly terms: Terms;

  constructor(terms: Terms) {
    this.terms = terms;
  }

  binary(name: string, a: Term, b: Term): Term {
    const { terms } = this;
    const kind = kindOfSort(resultSort(name, a, b));
    // An `int` that meets a native integer is extended with its sign, which for a constant that is not negative is beyond doubt.
    const widened = (value: Term): Term => (kind.sort === Sort.Native && (integerOf(value) ?? -1n) > 0n ? this.convert('i', value) : value);
    if (!isInteger(kind)) return terms.pure(name, kind, widened(a), name.startsWith('sh') ? b : widened(b));
    const [left, right] = [integerOf(a), integerOf(b)];
    const folded = left === null || right === null ? null : (FOLDS.get(name)?.(left, right, kind.sort === Sort.Int32 ? 32 : 64) ?? null);
    if (folded !== null) return terms.integer(folded, kind.sort);
    if (left !== null && COMMUTATIVE.has(name)) return this.binary(name, b, a);
    if (right !== null) {
      if (name === 'sub') return this.binary('add', a, terms.integer(-right, kind.sort));
      if (right === NEUTRAL.get(name) || (name === 'and' && right === 1n && isBit(a))) return a;
      if (name === 'and' && right === 0n) return b;
      if (name === 'or' && right === 1n && isBit(a)) return b;
      if (name === 'xor' && right === 1n && isBit(a)) return this.not(a);
      const inner = name === 'add' && isPure(a, 'add') ? integerOf(a.args[1]) : null;
      if (inner !== null) return this.binary('add', a.args[0], terms.integer(inner + right, kind.sort));
      if (name === 'and' && right > 0n) return terms.pure(name, { sort: kind.sort, bounds: between(0n, right) }, a, b);
    }
    return terms.pure(name, BITWISE.has(name) && isBit(a) && isBit(b) ? TRUTH : kind, a, b);
  }

  /** `suffix` is what follows `conv.` in the mnemonic. */
  convert(suffix: string, value: Term): Term {
    const { terms } = this;
    const kind = CONVERSIONS.get(suffix === 'r.un' ? 'r' : suffix) as Kind;
    if (isPure(value, WIDENED) && kind.sort === Sort.Int32) return this.convert(suffix, value.args[0]);
    if (value.sort === kind.sort && kind.sort !== Sort.Float && contains(kind.bounds, value.bounds)) return value;
    const constant = integerOf(value);
    if (constant !== null && isInteger(kind)) {
      const bits = kind.sort === Sort.Int64 ? 32 : Number(suffix[1]) * 8;
      return terms.integer(suffix[0] === 'u' ? BigInt.asUintN(bits, constant) : BigInt.asIntN(bits, constant), kind.sort);
    }
    if (constant !== null && suffix === 'r8' && value.sort === Sort.Int32) return terms.pure(`ldc.r8 ${constant}`, kind);
    if (value.sort === Sort.Int32 && (kind.sort === Sort.Int64 || kind.sort === Sort.Native)) {
      if (constant === 0n) return terms.zero(kind);
      if (suffix[0] === 'i' || value.bounds[0] >= 0n)
        return terms.pure(WIDENED, isInteger(kind) ? { sort: kind.sort, bounds: value.bounds } : kind, value);
    }
    return terms.pure(`conv.${suffix === 'u4' && isInteger(value) ? 'i4' : suffix}`, kind, value);
  }

  /** What a variable, field or argument of this kind holds once it is given the value. */
  stored(value: Term, kind: Kind): Term {
    if (kind.sort === Sort.Int32 && kind.bounds !== INT32) {
      for (const [suffix, { bounds }] of CONVERSIONS) if (bounds === kind.bounds) return this.convert(suffix, value);
    }
    return value.sort === kind.sort ? value : this.terms.pure(`as ${Sort[kind.sort]}`, kindOfSort(kind.sort), value);
  }

  among(value: Term, wanted: Ranges): Term {
    const { terms } = this;
    const members = intersection(wanted, value.bounds);
    if (members.length === 0 || contains(members, value.bounds)) return terms.integer(members.length === 0 ? 0 : 1);
    const [inner, operand] = value.args;
    if (value.op === Op.Among && value.members) return members[0] === 1n ? value : this.among(inner, without(inner.bounds, value.members));
    if (isPure(value, WIDENED)) return this.among(inner, isInteger(value) ? members : members[0] === 0n ? ZERO : without(INT32, ZERO));
    const added = isPure(value, 'add') && isInteger(value) ? integerOf(operand) : null;
    if (added !== null) return this.among(inner, shifted(members, -added, kindOfSort(value.sort).bounds));
    return isBit(value) && members[0] === 1n ? value : terms.make({ op: Op.Among, label: `${members}`, members, ...TRUTH }, [value]);
  }

  not(condition: Term): Term {
    return this.among(condition, ZERO);
  }

  /** Whether `brtrue` would jump. */
  isTrue(value: Term): Term {
    return isInteger(value) || isPointer(value)
      ? this.among(value, without(value.bounds, ZERO))
      : this.terms.pure('is not 0', TRUTH, value);
  }

  equal(a: Term, b: Term): Term {
    if (a.op === Op.Constant && b.op !== Op.Constant) return this.equal(b, a);
    if (b.op === Op.Constant && (a.sort === b.sort || (isPointer(a) && b.bounds[0] === 0n))) return this.among(a, only(b.bounds[0]));
    if (a === b && (isInteger(a) || isPointer(a))) return this.terms.integer(1);
    return a.id < b.id ? this.terms.pure('ceq', TRUTH, a, b) : this.terms.pure('ceq', TRUTH, b, a);
  }

  /** `clt`, or `clt.un`, which is also true of floats that are unordered. */
  less(a: Term, b: Term, isUnsigned: boolean): Term {
    if (isUnsigned && isPointer(b) && a.op === Op.Constant && a.bounds[0] === 0n) return this.among(b, ONE);
    if (!isInteger(a) || a.sort !== b.sort) return this.terms.pure(isUnsigned ? 'clt.un' : 'clt', TRUTH, a, b);
    const [min, max] = kindOfSort(a.sort).bounds;
    const below = (limit: bigint): Ranges => {
      if (!isUnsigned) return between(min, limit - 1n);
      return limit >= 0n ? between(0n, limit - 1n) : union(between(0n, max), between(min, limit - 1n));
    };
    const [left, right] = [integerOf(a), integerOf(b)];
    if (right !== null) return this.among(a, below(right));
    if (left !== null) return this.among(b, without(without([min, max], below(left)), only(left)));
    return this.terms.pure(isUnsigned && (a.bounds[0] < 0n || b.bounds[0] < 0n) ? 'clt.un' : 'clt', TRUTH, a, b);
  }

  /** The term again with other arguments, in its normal form. */
  rebuilt(term: Term, args: readonly Term[]): Term {
    const [a, b] = args;
    if (term.members) return this.among(a, term.members);
    if (term.op !== Op.Pure) return this.terms.make(term, args);
    if (FOLDS.has(term.label)) return this.binary(term.label, a, b);
    if (term.label === 'ceq') return this.equal(a, b);
    if (term.label === 'clt' || term.label === 'clt.un') return this.less(a, b, term.label === 'clt.un');
    if (term.label === WIDENED) return this.convert(term.sort === Sort.Int64 ? 'i8' : 'i', a);
    return term.label.startsWith('conv.') ? this.convert(term.label.slice('conv.'.length), a) : this.terms.make(term, args);
  }
}

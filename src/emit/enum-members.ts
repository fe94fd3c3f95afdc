import { laterConstants } from '../metadata/framework.ts';
import { isUnsignedCode, sizeOfCode } from '../symbols/known.ts';
import type { Field } from '../symbols/members.ts';
import { earlierTarget, projectTarget, usesLaterRelease } from '../symbols/target.ts';
import type { TypeDef } from '../symbols/type-def.ts';

/** `A | B | (E)rest`, or the complement of that. */
export interface EnumSpelling {
  readonly fields: readonly Field[];
  readonly rest: bigint | null;
  readonly isComplement: boolean;
}

const OBSOLETE = 'System.ObsoleteAttribute';
const cache = new WeakMap<TypeDef, EnumMembers>();

function countBits(bits: bigint): number {
  return bits.toString(2).replaceAll('0', '').length;
}

/** Those that the project's framework lacks, where a later .NET stands in for it. */
function laterMembers({ module, fullName }: TypeDef): string[] {
  const { main } = module.system;
  if (module === main || !fullName.startsWith('System.')) return [];
  const target = earlierTarget({ ...projectTarget(main), isDeclared: true });
  return target === null || usesLaterRelease(main, module.name) ? [] : laterConstants(fullName, target);
}

/** The members of one enum by value. */
export class EnumMembers {
  readonly isFlags: boolean;
  private readonly width: number;
  private readonly isUnsigned: boolean;
  /** Keyed by the unsigned bit pattern. */
  private readonly byBits = new Map<bigint, Field>();
  /** The same for the values that need no `bigint`. */
  private readonly byNumber = new Map<unknown, Field>();
  private readonly spellings = new Map<bigint, EnumSpelling>();
  private widestFirst: (readonly [bigint, Field])[] | null = null;

  static of(def: TypeDef): EnumMembers {
    let members = cache.get(def);
    if (!members) {
      members = new EnumMembers(def);
      cache.set(def, members);
    }
    return members;
  }

  private constructor(def: TypeDef) {
    this.isFlags = def.hasAttribute('System.FlagsAttribute');
    this.width = 8 * (sizeOfCode(def.underlyingCode) || 8);
    this.isUnsigned = isUnsignedCode(def.underlyingCode);
    const later = laterMembers(def);
    for (const field of def.fields) {
      const value = field.isConst && !later.includes(field.name) ? field.constant : null;
      if (typeof value !== 'bigint' && !(typeof value === 'number' && Number.isInteger(value))) continue;
      // Naming a member that is obsolete as an error would not compile.
      if (field.attribute(OBSOLETE)?.args[1]?.value === true) continue;
      const bits = this.bitsOf(BigInt(value));
      const earlier = this.byBits.get(bits);
      if (earlier && (!earlier.hasAttribute(OBSOLETE) || field.hasAttribute(OBSOLETE))) continue;
      this.byBits.set(bits, field);
      this.byNumber.set(value, field);
    }
  }

  /** The member that has just this value. */
  named(value: number | bigint | boolean): Field | undefined {
    return this.byNumber.get(value) ?? this.byBits.get(this.bitsOf(BigInt(value)));
  }

  /** For a value that no member has. Members are combined for a `[Flags]` enum, and for any other where the value is used as a mask. */
  spell(value: bigint, isMask: boolean): EnumSpelling {
    const bits = this.bitsOf(value);
    if (bits === 0n || !(this.isFlags || isMask)) return { fields: [], rest: value, isComplement: false };
    let spelling = this.spellings.get(bits);
    if (!spelling) {
      spelling = this.combine(bits, value);
      this.spellings.set(bits, spelling);
    }
    return spelling;
  }

  /** The one-bit members that make up a value, if there are a few of them and they leave nothing over. */
  singleFlagsOf(value: bigint): Field[] | null {
    const bits = this.bitsOf(value);
    const count = countBits(bits);
    if (count < 2 || count > 4) return null;
    const fields = [...this.byBits].filter(([own]) => (own & bits) !== 0n && (own & (own - 1n)) === 0n).map(([, field]) => field);
    return fields.length === count ? fields : null;
  }

  private bitsOf(value: bigint): bigint {
    return BigInt.asUintN(this.width, value);
  }

  private combine(bits: bigint, value: bigint): EnumSpelling {
    const direct = this.cover(bits, false);
    const inverse = this.cover(this.bitsOf(~bits), true);
    const hasTopBit = bits >> BigInt(this.width - 1) !== 0n;
    const isShorter = direct.rest !== null || (hasTopBit && inverse.fields.length < direct.fields.length);
    if (inverse.rest === null && inverse.fields.length > 0 && isShorter) return inverse;
    const isMostlyUnnamed = direct.rest !== null && (!this.isFlags || countBits(this.bitsOf(direct.rest)) * 2 > countBits(bits));
    return isMostlyUnnamed ? { fields: [], rest: value, isComplement: false } : direct;
  }

  private cover(bits: bigint, isComplement: boolean): EnumSpelling {
    this.widestFirst ??= [...this.byBits].filter(([own]) => own !== 0n).sort(([a], [b]) => countBits(b) - countBits(a));
    const chosen: (readonly [bigint, Field])[] = [];
    let left = bits;
    for (const entry of this.widestFirst) {
      if ((entry[0] & left) !== entry[0]) continue;
      chosen.push(entry);
      left &= ~entry[0];
    }
    const fields = chosen.sort(([a], [b]) => (a < b ? -1 : 1)).map(([, field]) => field);
    return { fields, rest: left === 0n ? null : this.isUnsigned ? left : BigInt.asIntN(this.width, left), isComplement };
  }
}

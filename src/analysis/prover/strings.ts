// What a `switch` on a string asks of it: whether it equals a literal, its length, one of its characters, or its hash.

import { UINT16 } from './ranges.ts';
import { COUNT, integerOf, isPure, kindOfSort, Op, Sort, type Term, type Terms, TRUTH } from './terms.ts';

export const EQUALS = 'string equals';
const [LENGTH, CHARACTER, HASH] = ['string length', 'string character', 'string hash'];

/** The compiler's `ComputeStringHash`, which is FNV-1a. */
export const HASH_CODE = `ldarg 0;brfalse +22;ldc.i4 -2128831035;stloc 0 System.UInt32;ldc.i4 0;stloc 1 System.Int32;br +13;ldarg 0;ldloc 1;
callvirt System.String::get_Chars(System.Int32): System.Char;ldloc 0;xor;ldc.i4 16777619;mul;stloc 0;ldloc 1;ldc.i4 1;add;stloc 1;ldloc 1;
ldarg 0;callvirt System.String::get_Length(): System.Int32;blt -15;ldloc 0;ret;`.replace(/;\n?/g, '\n');

/** The code of a hash, and the same from a Debug build, which takes two more jumps to end its loop. */
export function inBothBuilds(code: string): string[] {
  const longer = code.replace(/(?<=brfalse \+)\d+/, (distance) => `${Number(distance) + 2}`);
  return [code, longer.replace('blt -15', 'bge +2\nbr -16\nbr +1')];
}

export function lengthOf(terms: Terms, text: Term): Term {
  return terms.pure(LENGTH, COUNT, text);
}

export function characterOf(terms: Terms, text: Term, index: Term): Term {
  return terms.pure(CHARACTER, { sort: Sort.Int32, bounds: UINT16 }, text, index);
}

export function hashOf(terms: Terms, text: Term): Term {
  return terms.pure(HASH, kindOfSort(Sort.Int32), text);
}

export function equalsLiteral(terms: Terms, text: Term, literal: Term): Term {
  return terms.pure(EQUALS, TRUTH, text, literal);
}

export function asksOfString({ op, label }: Term): boolean {
  return op === Op.Pure && (label === EQUALS || label === LENGTH || label === CHARACTER || label === HASH);
}

/** The answer for a string that is known, or null where there is none. */
export function answerFor(question: Term, text: string): number | null {
  const [, operand] = question.args;
  if (isPure(question, EQUALS)) return operand.op === Op.Text ? Number(operand.label === text) : null;
  if (isPure(question, LENGTH)) return text.length;
  if (isPure(question, CHARACTER)) {
    const code = text.charCodeAt(Number(integerOf(operand) ?? -1));
    return Number.isNaN(code) ? null : code;
  }
  let hash = 0x811c9dc5 | 0;
  for (let i = 0; i < text.length; i++) hash = Math.imul(hash ^ text.charCodeAt(i), 0x1000193);
  return hash;
}

// A method's IL as one line of words, so that what a compiler writes can be stated as a pattern.
//
//   this ldfld:<>2__current box ret

import { BadImageError } from '../../metadata/blob.ts';
import { InstructionReader } from '../../metadata/method-body.ts';
import { mnemonic, Opcode, OperandKind } from '../../metadata/opcodes.ts';
import { Table, tableOf } from '../../metadata/schema.ts';
import type { Field, Method } from '../../symbols/members.ts';
import type { Module } from '../../symbols/module.ts';
import type { Type } from '../../symbols/type.ts';
import { isBracketed } from '../names/members.ts';

const SPACE = /\s/g;
/** A Debug build passes a result through a variable. */
const RETURNED_VARIABLE = /(^| )=(v\d+) \2 ret$/;
const TRIMMED = '"Linked_away" newobj:NotSupportedException::.ctor throw';

const stems: string[] = [];

/** Without `.s`; `callvirt` counts as `call`, since compilers differ in that. */
function stemOf(opcode: Opcode): string {
  stems[opcode] ??= mnemonic(opcode).replace(/\.s$|(?<=^call)virt$/, '');
  return stems[opcode];
}

export function variableWord(stem: string, index: number, method: Method, slots: number[]): string {
  if (stem.includes('arg')) {
    const position = method.isStatic ? index + 1 : index;
    return (stem === 'starg' ? '=' : stem === 'ldarga' ? '&' : '') + (position === 0 ? 'this' : `a${position}`);
  }
  if (!slots.includes(index)) slots.push(index);
  return `${stem === 'stloc' ? '=' : stem === 'ldloca' ? '&' : ''}v${slots.indexOf(index)}`;
}

/**
 * The word for a type. It starts with `!` unless the type is the framework's. The input may define a `System` type that the framework
 * lacks, but not replace one that it has.
 */
function typeWord({ def }: Type, method: Method): string {
  if (def === null) return 'T';
  if (def === method.declaring) return 'own';
  const { main, core } = method.module.system;
  const isImpostor = def.module === main && !def.isMissing && (core?.findType(def.namespace, def.metadataName) ?? def) !== def;
  return def.namespace.startsWith('System') && !isImpostor ? def.name : `!${def.name}`;
}

/** Generated code boxes and clears only the types of its own fields and properties. Any other could bring in code of its own. */
function isTypeOfMember(type: Type, { declaring }: Method): boolean {
  return [...declaring.fields, ...declaring.properties].some((member) => member.type.withoutRef === type);
}

export function memberWord(stem: string, member: Method | Field, method: Method): string {
  const qualifier = member.declaring === method.declaring ? '' : `${typeWord(member.owner, method)}::`;
  return `${stem}:${qualifier}${simpleName(member.name)}`;
}

/** The word for an instruction whose operand is a type. */
export function typedWord(stem: string, type: Type, method: Method): string {
  const word = typeWord(type, method);
  const isStranger = word.startsWith('!') && !isTypeOfMember(type, method);
  return stem === 'isinst' || stem === 'castclass' || isStranger ? `${stem}:${word}` : stem;
}

function wordOf(il: InstructionReader, method: Method, slots: number[]): string {
  const { opcode, operand, kind } = il;
  const { module, owner, typeArguments } = method;
  if (opcode >= Opcode.Ldarg0 && opcode <= Opcode.Stloc3) {
    const index = opcode - Opcode.Ldarg0;
    return variableWord(index < 4 ? 'ldarg' : index < 8 ? 'ldloc' : 'stloc', index & 3, method, slots);
  }
  if (opcode >= Opcode.LdcI4M1 && opcode <= Opcode.LdcI4) return `${opcode < Opcode.LdcI4S ? opcode - Opcode.LdcI40 : operand}`;
  const stem = stemOf(opcode);
  switch (kind) {
    case OperandKind.ShortVariable:
    case OperandKind.Variable:
      return variableWord(stem, operand, method, slots);
    case OperandKind.Field:
    case OperandKind.Method:
      return memberWord(stem, module.member(operand, owner.args, typeArguments), method);
    case OperandKind.Type:
      return typedWord(stem, module.type(operand, owner.args, typeArguments), method);
    case OperandKind.Token:
      return tableOf(operand) === Table.TypeDef || tableOf(operand) === Table.TypeSpec
        ? `${stem}:${typeWord(module.type(operand, owner.args, typeArguments), method)}`
        : stem;
    case OperandKind.String:
      return `"${module.metadata.userString(operand)}"`;
    default:
      return stem;
  }
}

/**
 * Arguments are `this`, `a1`, `a2`; variables are numbered by first use; `=` stores and `&` takes an address. A branch has its
 * distance in words, a member of the method's own type only its name, and white space in a name or string is `_`.
 * A body with protected regions starts with `try`.
 */
export function wordsOf(method: Method): string {
  if (!method.hasBody) return '';
  const simplified = simplifiedWords.get(method);
  if (simplified !== undefined) return simplified;
  const { code, clauses } = method.readBody();
  const words: string[] = clauses.length > 0 ? ['try'] : [];
  const positions: number[] = [];
  const slots: number[] = [];
  const branches: [at: number, target: number][] = [];
  for (const il = new InstructionReader(code); il.next(); ) {
    const { opcode, operand, kind } = il;
    positions[il.offset] = words.length;
    if (opcode === Opcode.Nop || ((opcode === Opcode.BrS || opcode === Opcode.Br) && operand === il.position)) continue;
    if (kind === OperandKind.Branch || kind === OperandKind.ShortBranch) branches.push([words.length, operand]);
    words.push(wordOf(il, method, slots));
  }
  for (const [at, target] of branches) words[at] += `:${positions[target] - at}`;
  return joinWords(words);
}

export function joinWords(words: readonly string[]): string {
  return words
    .map((word) => word.replace(SPACE, '_'))
    .join(' ')
    .replace(RETURNED_VARIABLE, '$1ret');
}

/** For a module that is being simplified: gives the words for a method's simplified code. */
export const simplifiers = new WeakMap<Module, (method: Method) => string>();
const simplifiedWords = new WeakMap<Method, string>();

/** Whether a method passes a test of its words, as it is or else once it is simplified. */
export function fitsEitherWay(method: Method, fits: (method: Method) => boolean): boolean {
  if (fits(method)) return true;
  const simplify = method.hasBody ? simplifiers.get(method.module) : undefined;
  if (simplify === undefined) return false;
  simplifiedWords.set(method, simplify(method));
  return fits(method);
}

/** Without the interface that an explicit implementation has before it. */
export function simpleName(name: string): string {
  return isBracketed(name) ? name : name.slice(name.lastIndexOf('.') > 0 ? name.lastIndexOf('.') + 1 : 0);
}

/** What a trimmer leaves of a method that nothing calls, and a reference assembly of every method. */
export function isStub({ module }: Method, words: string): boolean {
  if (words !== 'ldnull throw') return words === TRIMMED;
  return module.file.image.isMetadataOnly || module.assembly.hasAttribute('System.Runtime.CompilerServices.ReferenceAssemblyAttribute');
}

const compiled = new Map<string, RegExp>();

/** A pattern is a regular expression in which `.` and `$` are themselves, `#` is any number and `@` any name. */
export function expression(pattern: string, flags = ''): RegExp {
  let found = compiled.get(pattern);
  if (found === undefined) {
    const source = pattern.replace(/[.$]/g, '\\$&').replaceAll('#', '-?\\d+').replaceAll('@', '[^ :]+');
    found = new RegExp(flags === '' ? `^(?:${source})$` : source, flags);
    compiled.set(pattern, found);
  }
  return found;
}

export function matches(words: string, pattern: string | undefined): boolean {
  return pattern !== undefined && expression(pattern).test(words);
}

/** Whether a method's whole body fits a pattern, or is gone. */
export function hasShape(method: Method, pattern: string | undefined): boolean {
  const words = wordsOf(method);
  return matches(words, pattern) || isStub(method, words);
}

export const OBJECT_CONSTRUCTOR = 'this call:Object::.ctor';
export const NOT_SUPPORTED = 'newobj:NotSupportedException::.ctor throw';

/** Runs a test, which fails if the IL is damaged. The code is then printed, and that reports the damage. */
export function unlessDamaged(test: () => boolean): boolean {
  try {
    return test();
  } catch (error) {
    if (error instanceof BadImageError) return false;
    throw error;
  }
}

// Older compilers pass the operands of `+` to `string.Concat` as objects, and newer ones call each one's `ToString` first. Both forms
// are rewritten to one, with an instruction of its own that turns a value into its text:
//
//   ldstr; ldloc n; box; call Concat(object, object)
//   ldstr; ldloca n; call ToString; call Concat(string, string)    =>    ldstr; ldloc n; text of Int32; call Concat(string, string)
//
// A text is only made earlier than the original makes it where the instructions between cannot tell.

import { ClauseKind } from '../../metadata/method-body.ts';
import { mnemonic, Opcode } from '../../metadata/opcodes.ts';
import { isPrimitiveCode, isUnsignedCode, Known } from '../../symbols/known.ts';
import type { Method } from '../../symbols/members.ts';
import type { Type } from '../../symbols/type.ts';
import type { Code, Instruction } from '../instructions.ts';
import { readCode } from '../instructions.ts';
import type { StableNames } from '../stable-names.ts';
import { typeLabel } from './storage.ts';

export const CONCAT_OF_OBJECTS = 'System.String::Concat(System.Object';
/** The instructions that are made up here have the opcode `nop`, and go by their text. */
export const TEXT_OF_OBJECT = 'text of an object';
/** `Concat` takes three objects at most, but four strings. Four objects come in an array, which is taken away. */
export const CONCAT_OF_FOUR = 'concatenation of four';
const FOUR_STRINGS = 'System.String::Concat(System.String, System.String, System.String, System.String)';

const LOAD_FOR_ADDRESS = new Map([
  [Opcode.Ldarga, Opcode.Ldarg],
  [Opcode.Ldloca, Opcode.Ldloc],
  [Opcode.Ldflda, Opcode.Ldfld],
  [Opcode.Ldsflda, Opcode.Ldsfld],
  [Opcode.Ldelema, Opcode.Ldelem],
]);
const CONSTANTS = new Set([Opcode.Ldstr, Opcode.Ldnull, Opcode.LdcI4, Opcode.LdcI8, Opcode.LdcR4, Opcode.LdcR8]);
const FIELD_GETTER = `${[Opcode.Ldarg, Opcode.Ldfld, Opcode.Ret]}`;

/** A value on the stack. */
interface Value {
  /** The instruction that pushed it. */
  readonly source: number;
  /** Null where it is not known. */
  readonly type: Type | null;
  /** What has been stored in a new `object[]`, in order; null once anything else has been done with it. */
  elements?: Value[] | null;
  /** The instructions that only move that array about. */
  readonly moves?: number[];
}

const UNKNOWN: Value = { source: -1, type: null };

class Rewriter {
  private readonly method: Method;
  private readonly code: Code;
  private readonly names: StableNames;
  private readonly meetsStrings: boolean;
  private readonly variables: readonly Type[];
  private readonly firstLocal: number;
  /** The places that a jump leads to, or where a protected region or handler starts or ends. */
  private readonly edges: ReadonlySet<number>;
  /** What stands in place of each instruction. */
  private readonly written: Instruction[][];
  /** The stores of the next element of a new array, each with the instruction that gives its index. */
  private readonly fillings = new Map<number, number>();
  private stack: Value[] = [];
  /** The new arrays that are kept in locals, by slot. */
  private readonly arrays = new Map<number, Value>();

  constructor(method: Method, code: Code, names: StableNames, meetsStrings: boolean) {
    const { owner, module, typeArguments, parameterTypes } = method;
    const args = method.isStatic ? parameterTypes : [owner, ...parameterTypes];
    this.method = method;
    this.code = code;
    this.names = names;
    this.meetsStrings = meetsStrings;
    this.variables = [...args, ...module.localVariables(code.localsToken, owner.args, typeArguments).map(({ type }) => type)];
    this.firstLocal = args.length;
    this.edges = new Set([
      ...code.instructions.flatMap(({ targets }) => targets),
      ...code.clauses.flatMap(({ tryStart, tryEnd, handlerStart, handlerEnd }) => [tryStart, tryEnd, handlerStart, handlerEnd]),
    ]);
    this.written = code.instructions.map((instruction) => [instruction]);
  }

  run(): Code {
    const { code, written } = this;
    for (let at = 0; at < written.length; at++) {
      if (this.edges.has(at)) this.forget();
      this.follow(at);
    }
    const starts = [0];
    for (const [at, part] of written.entries()) starts.push(starts[at] + part.length);
    return {
      ...code,
      instructions: written.flat().map((instruction) => ({ ...instruction, targets: instruction.targets.map((at) => starts[at]) })),
      clauses: code.clauses.map(({ kind, tryStart, tryEnd, handlerStart, handlerEnd, tokenOrFilter }) => ({
        kind,
        tryStart: starts[tryStart],
        tryEnd: starts[tryEnd],
        handlerStart: starts[handlerStart],
        handlerEnd: starts[handlerEnd],
        tokenOrFilter: kind === ClauseKind.Filter ? starts[tokenOrFilter] : tokenOrFilter,
      })),
    };
  }

  private forget(): void {
    this.stack = [];
    this.arrays.clear();
  }

  private typeAt(at: number): Type {
    const { module, owner, typeArguments } = this.method;
    return module.type(this.code.instructions[at].operand, owner.args, typeArguments);
  }

  private calleeAt(at: number): Method {
    const { module, owner, typeArguments } = this.method;
    return module.method(this.code.instructions[at].operand, owner.args, typeArguments);
  }

  private peek(count: number): Value[] {
    return Array.from({ length: count }, (_, i) => this.stack[this.stack.length - count + i] ?? UNKNOWN);
  }

  private take(count: number): Value[] {
    return Array.from({ length: count }, () => this.stack.pop() ?? UNKNOWN).reverse();
  }

  /** An instruction that takes `count` values and, unless `type` is `void`, gives one. */
  private compute(at: number, count: number, type: Type | null): void {
    for (const value of this.take(count)) if (value.elements) value.elements = null;
    if (type?.known !== Known.Void) this.stack.push({ source: at, type });
  }

  private follow(at: number): void {
    const { module, owner, typeArguments } = this.method;
    const { opcode, operand, text } = this.code.instructions[at];
    const top = this.stack.at(-1) ?? UNKNOWN;
    const array = opcode === Opcode.Ldloc ? this.arrays.get(operand) : opcode === Opcode.Dup && top.elements ? top : undefined;
    if (array) {
      this.stack.push(array);
      array.moves?.push(at);
    } else if (opcode === Opcode.Ldarg || opcode === Opcode.Ldloc)
      this.compute(at, 0, this.variables[opcode === Opcode.Ldloc ? this.firstLocal + operand : operand] ?? null);
    else if (CONSTANTS.has(opcode)) this.compute(at, 0, opcode === Opcode.Ldstr ? module.system.type(Known.String) : null);
    else if (opcode === Opcode.Ldarga || opcode === Opcode.Ldloca || opcode === Opcode.Ldsflda) this.compute(at, 0, null);
    else if (opcode === Opcode.Ldfld || opcode === Opcode.Ldsfld)
      this.compute(at, opcode === Opcode.Ldfld ? 1 : 0, module.field(operand, owner.args, typeArguments).type);
    else if (opcode === Opcode.Box || opcode === Opcode.Castclass || opcode === Opcode.Isinst || opcode === Opcode.UnboxAny)
      this.compute(at, 1, this.typeAt(at));
    else if (/^(?:conv|ldind|ldlen|ldflda|ldobj|neg|not)\b/.test(text)) this.compute(at, 1, null);
    else if (opcode === Opcode.LdelemRef) this.compute(at, 2, this.stack.at(-2)?.type?.element ?? null);
    else if (/^(?:ldelema?|add|sub|mul|div|rem|and|or|xor|shl|shr|ceq|cgt|clt)\b/.test(text)) this.compute(at, 2, null);
    else if (opcode === Opcode.Ldtoken) this.compute(at, 0, null);
    else if (opcode === Opcode.Newarr) this.newArray(at);
    else if (opcode === Opcode.StelemRef) this.storeElement(at);
    else if (opcode === Opcode.Stloc) this.storeLocal(at, operand);
    else if (opcode === Opcode.Call || opcode === Opcode.Callvirt || opcode === Opcode.Newobj) this.call(at);
    else if (opcode !== Opcode.Constrained) this.forget();
  }

  private newArray(at: number): void {
    const type = this.typeAt(at);
    this.take(1);
    this.stack.push({ source: at, type: null, elements: type.known === Known.Object && at > 0 ? [] : null, moves: [at - 1, at] });
  }

  private storeElement(at: number): void {
    const [array, index, value] = this.take(3);
    const { opcode, operand } = this.code.instructions[index.source] ?? {};
    if (value.elements) value.elements = null;
    if (!array.elements) return;
    const { opcode: sizing, operand: size } = this.code.instructions[array.source - 1];
    const isNext = opcode === Opcode.LdcI4 && operand === array.elements.length && sizing === Opcode.LdcI4 && operand < size;
    array.elements = isNext ? [...array.elements, value] : null;
    if (isNext) this.fillings.set(at, index.source);
  }

  private storeLocal(at: number, slot: number): void {
    const [value] = this.take(1);
    value.moves?.push(at);
    this.arrays.delete(slot);
    if (value.elements && this.isScratch(slot)) this.arrays.set(slot, value);
    else if (value.elements) value.elements = null;
  }

  /** Whether each load of a local comes after a store in its own run of code, and before the call that ends the array's use. */
  private isScratch(slot: number): boolean {
    let isFresh = false;
    return this.code.instructions.every(({ opcode, operand, text }, at) => {
      if (this.edges.has(at) || text.includes(`${CONCAT_OF_OBJECTS}[]`)) isFresh = false;
      if (opcode < Opcode.Ldloc || opcode > Opcode.Stloc || operand !== slot) return true;
      isFresh ||= opcode === Opcode.Stloc;
      return isFresh && opcode !== Opcode.Ldloca;
    });
  }

  private call(at: number): void {
    const callee = this.calleeAt(at);
    const { opcode, text } = this.code.instructions[at];
    const isNew = opcode === Opcode.Newobj;
    const count = callee.parameterTypes.length + (callee.isStatic || isNew ? 0 : 1);
    const isOfCore = !callee.isMissing && callee.module === callee.module.system.core;
    if (isOfCore && !isNew && text.includes(CONCAT_OF_OBJECTS)) this.concat(at, this.peek(count));
    else if (isOfCore && text.includes(FOUR_STRINGS)) this.written[at] = [this.madeUp(at, CONCAT_OF_FOUR)];
    else if (isOfCore && callee.name === 'ToString' && count === 1 && !callee.isStatic) this.explicitText(at, callee);
    if (callee.isVarArg) this.forget();
    else this.compute(at, count, isNew ? callee.owner : callee.returnType);
  }

  private madeUp(at: number, text: string): Instruction {
    return { ...this.code.instructions[at], opcode: Opcode.Nop, text, targets: [] };
  }

  private textOf(at: number, type: Type): Instruction {
    return this.madeUp(at, type.isReferenceType ? TEXT_OF_OBJECT : `text of ${typeLabel(type)}`);
  }

  private explicitText(at: number, { owner }: Method): void {
    const { instructions } = this.code;
    const start = instructions[at - 1]?.opcode === Opcode.Constrained ? at - 1 : at;
    const type = start < at ? this.typeAt(start) : owner;
    const address = instructions[start - 1];
    const load = LOAD_FOR_ADDRESS.get(address?.opcode);
    const isPrefixed = instructions[start - 2]?.opcode === Opcode.Readonly;
    if (load === undefined || isPrefixed || !isPrimitiveCode(type.code) || this.edges.has(start) || this.edges.has(at)) return;
    this.written[start - 1] = [{ ...address, opcode: load, text: address.text.replace(/^\S+/, mnemonic(load)) }];
    this.written[start] = [];
    this.written[at] = [this.textOf(at, type)];
  }

  private concat(at: number, args: readonly Value[]): void {
    const { instructions } = this.code;
    const array = args.length === 1 ? args[0] : null;
    const operands = array ? array.elements : args;
    // A copy of the array that stays on the stack would show what was stored in it.
    if (array && this.stack.indexOf(array) < this.stack.length - 1) return;
    const size = array ? instructions[array.source - 1] : null;
    if (!operands || (array && (size?.opcode !== Opcode.LdcI4 || size.operand !== operands.length || this.edges.has(array.source)))) return;
    // Valid IL may store anything in a `string[]`, so there a match says nothing of an operand's type.
    if (!operands.every((operand) => (operand.type === null ? this.meetsStrings && !array : this.canBeText(operand, at)))) return;
    for (const { source, type } of operands) {
      if (type === null || type.known === Known.String) continue;
      this.written[source] = [...(type.isReferenceType ? this.written[source] : []), this.textOf(source, type)];
    }
    for (const place of array ? [array.source, at] : [at])
      this.written[place] = [{ ...instructions[place], text: instructions[place].text.replaceAll('System.Object', 'System.String') }];
    if (array?.moves && operands.length === 4) this.dropArray(array, array.moves, at);
  }

  /** Leaves the elements on the stack, if nothing else happens between their stores. */
  private dropArray({ source, elements }: Value, moves: readonly number[], end: number): void {
    const dropped: number[] = [];
    let stores = 0;
    for (let at = end - 1; at >= source - 1; at--) {
      const index = this.fillings.get(at);
      if (index === undefined ? !moves.includes(at) : elements?.at(-++stores)?.source !== at - 1) return;
      dropped.push(at, index ?? at);
      at = index ?? at;
    }
    for (const at of dropped) this.written[at] = [];
    this.written[end] = [this.madeUp(end, CONCAT_OF_FOUR)];
  }

  /** Whether an operand is a string, or can be turned into one as soon as it is computed. `end` is the call of `Concat`. */
  private canBeText({ source, type }: Value, end: number): boolean {
    if (type === null || type.parameter) return false;
    if (type.known === Known.String) return true;
    const later = Array.from({ length: end - source - 1 }, (_, i) => source + 1 + i);
    if (type.isReferenceType) return later.every((at) => this.isInert(at));
    if (this.code.instructions[source].opcode !== Opcode.Box || !isPrimitiveCode(type.code)) return false;
    // The text of any other number depends on the current culture.
    return isUnsignedCode(type.code) || !later.some((at) => this.mayRunOtherCode(at));
  }

  /** Whether it cannot throw, and neither changes nor reads what a `ToString` can reach. */
  private isInert(at: number): boolean {
    const { instructions } = this.code;
    const { opcode, operand } = instructions[at];
    if (opcode !== Opcode.Ldarg && opcode !== Opcode.Ldloc)
      return CONSTANTS.has(opcode) || opcode === Opcode.Box || opcode === Opcode.Dup || this.fillings.has(at);
    const address = opcode === Opcode.Ldarg ? Opcode.Ldarga : Opcode.Ldloca;
    return !instructions.some((other) => other.opcode === address && other.operand === operand);
  }

  private mayRunOtherCode(at: number): boolean {
    const { opcode } = this.code.instructions[at];
    if (opcode !== Opcode.Call && opcode !== Opcode.Callvirt) return [Opcode.Newobj, Opcode.Ldsfld, Opcode.Ldsflda].includes(opcode);
    const callee = this.calleeAt(at);
    if (callee.is(Known.String, 'get_Length')) return false;
    if (callee.module !== this.method.module || !callee.hasBody || callee.isVirtual) return true;
    return `${readCode(callee.definition, this.names).instructions.map((instruction) => instruction.opcode)}` !== FIELD_GETTER;
  }
}

/**
 * `meetsStrings` says that the other body concatenates only strings. An operand of unknown type can then match only if it is a string too.
 */
export function withTextsMade(method: Method, code: Code, names: StableNames, meetsStrings: boolean): Code {
  return new Rewriter(method, code, names, meetsStrings).run();
}

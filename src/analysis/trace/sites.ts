// Which instructions of a method a frame may have been at, judging by the frames above it.

import { isLambda } from '../../compiler/names/closures.ts';
import { BadImageError } from '../../metadata/blob.ts';
import { InstructionReader } from '../../metadata/method-body.ts';
import { Opcode, OperandKind } from '../../metadata/opcodes.ts';
import { Method } from '../../symbols/members.ts';
import type { Module } from '../../symbols/module.ts';
import { symbolAt } from '../describe.ts';
import { codeSize } from '../origins/index.ts';
import { type PrintedFrame, withoutTypeArguments } from './frames.ts';
import { pathOf, withoutArities } from './methods.ts';

interface Call {
  readonly offset: number;
  readonly opcode: Opcode;
  readonly method: Method;
  /** A `ret` follows, so the JIT may have left out its caller's frame. */
  readonly isLast: boolean;
}

/** A frame above, and the methods of the inputs that it means. */
export interface Callee {
  readonly frame: PrintedFrame;
  readonly methods: readonly Method[];
}

enum Fit {
  None,
  /** Another method of the callee's type, which the JIT may have inlined around the call. */
  SameType,
  /** It names the lambda or starts the iterator, which something that is not printed then ran. */
  Prepares,
  /** A method that calls the callee and has no frame: it is small enough to be inlined, or makes that call last. */
  Through,
  /** A virtual method of that name, or a delegate's `Invoke`. */
  Dispatched,
  Exact,
}

/** Frames that only pass an awaited task's exception on. */
const PLUMBING = /^System\.(?:Runtime\.(?:CompilerServices|ExceptionServices)|Threading\.Tasks\.(?:Sources\.|ValueTask.*get_Result))/;
const MACHINE_FRAME = /^(.*)\.<(.+)>(?:d(?:__\w+)?|c__(?:async|Iterator)\w+)\.MoveNext$/;
const CALL_BYTES = 5;
const MAX_INLINED_BYTES = 128;
const MAX_INLINED_DEPTH = 3;

/** With each `throw` as a call of nothing. Damaged IL has none. */
function instructionsOf(method: Method): { calls: Call[]; throws: number[] } {
  const found = { calls: [] as Call[], throws: [] as number[] };
  try {
    for (const il = new InstructionReader(method.hasBody ? method.readBody().code : new Uint8Array()); il.next(); ) {
      const { offset, opcode } = il;
      if (opcode === Opcode.Throw || opcode === Opcode.Rethrow) found.throws.push(offset);
      const callee = il.kind === OperandKind.Method ? method.module.member(il.operand, method.owner.args, method.typeArguments) : null;
      if (callee instanceof Method)
        found.calls.push({ offset, opcode, method: callee.definition, isLast: il.bytes[il.position] === Opcode.Ret });
    }
  } catch (error) {
    if (!(error instanceof BadImageError)) throw error;
  }
  return found;
}

class Matcher {
  private readonly callee: Callee;
  private readonly path: string;
  private readonly name: string;
  /** Of the method that starts the state machine whose frame this is; or empty. */
  private readonly kickoff: string;

  private readonly inputs: readonly Module[];

  constructor(callee: Callee, inputs: readonly Module[]) {
    this.inputs = inputs;
    const { path, part } = callee.frame;
    const plain = withoutArities(path);
    const [, type, kickoff] = MACHINE_FRAME.exec(plain) ?? [];
    this.callee = callee;
    this.path = part === '' ? plain : '';
    this.name = (part || plain).replace(/^.*[^.]\.(?=.)/, '');
    this.kickoff = part !== '' ? plain : type === undefined ? '' : `${type}.${kickoff}`;
  }

  fit({ method, opcode }: Call, depth = 0): Fit {
    const { frame, methods } = this.callee;
    const type = withoutArities(pathOf(method.declaring));
    const path = `${type}.${withoutTypeArguments(method.name)}`;
    const count = frame.part === '' ? (frame.parameters?.length ?? method.parameterTypes.length) : 0;
    const hasCount = method.parameterTypes.length === count;
    const isNamed = path === this.path && hasCount && (methods.length === 0 || methods.some(({ token }) => token === method.token));
    if (opcode === Opcode.Ldftn || opcode === Opcode.Ldvirtftn) return isNamed || path === this.kickoff ? Fit.Prepares : Fit.None;
    if (isNamed || (method.name === frame.part && !method.isVirtual)) return Fit.Exact;
    // Calling an async method runs its machine, and calling an iterator does not.
    if (path === this.kickoff) return /Enumera/.test(method.returnType.def?.name ?? '') ? Fit.Prepares : Fit.Exact;
    if (method.isVirtual || method.isMissing) {
      const own = method.name.slice(method.name.lastIndexOf('.') + 1);
      if ((own === this.name && hasCount) || this.kickoff.endsWith(`.${own}`)) return Fit.Dispatched;
      if (own === 'MoveNextAsync' && this.name === 'MoveNext') return Fit.Dispatched;
    }
    if (method.name === 'Invoke' && method.owner.isDelegate && hasCount) return methods.some(isLambda) ? Fit.Dispatched : Fit.Through;
    if (this.leadsThrough(method, depth)) return Fit.Through;
    return methods.length === 0 && this.path.startsWith(`${type}.`) ? Fit.SameType : Fit.None;
  }

  private leadsThrough(called: Method, depth: number): boolean {
    if (depth >= MAX_INLINED_DEPTH || called.isMissing) return false;
    // Of another input, the caller's own references hold only the metadata.
    const input = this.inputs.find(({ name }) => name === called.module.name);
    const same = input && symbolAt(input, called.token);
    const method = same instanceof Method && same.name === called.name ? same : called;
    if (method.module.file.image.isExcerpt) return false;
    const isSmall = codeSize(method) <= MAX_INLINED_BYTES;
    return instructionsOf(method).calls.some((call) => (isSmall || call.isLast) && this.fit(call, depth + 1) >= Fit.Through);
  }
}

/** The offsets of the calls that fit best. `above` starts with the nearest frame. */
export function callSites(
  method: Method,
  above: readonly Callee[],
  inputs: readonly Module[],
  isPossible: (offset: number) => boolean,
): number[] {
  const calls = instructionsOf(method).calls.filter(({ offset }) => isPossible(offset));
  const nearest = above.find(({ frame }) => !PLUMBING.test(frame.path));
  for (const callee of new Set([nearest, above[0]])) {
    if (callee === undefined) continue;
    const matcher = new Matcher(callee, inputs);
    const fits = calls.map((call) => matcher.fit(call));
    const best = fits.reduce((a, b) => Math.max(a, b), Fit.SameType);
    const sites = calls.filter((_, i) => fits[i] === best).map(({ offset }) => offset);
    if (sites.length > 0) return sites;
  }
  return [];
}

/** The exceptions that the runtime raises at instructions which are no `throw`. */
const FAULTS = /^(?:NullReference|IndexOutOfRange|InvalidCast|DivideByZero|Overflow|ArrayTypeMismatch|StackOverflow|OutOfMemory)Exception$/;

/**
 * The offsets at which the topmost frame may have thrown an exception with this name, which is empty if it is not known.
 * Helpers such as `ThrowIfNull` count, since the runtime hides their frames.
 */
export function throwSites(method: Method, exception: string, isPossible: (offset: number) => boolean): number[] {
  const { calls, throws } = instructionsOf(method);
  const callBefore = new Map(calls.map((call) => [call.offset + CALL_BYTES, call]));
  const thrown = (offset: number): string => {
    const call = callBefore.get(offset);
    return (call && (call.opcode === Opcode.Newobj ? call.method.owner : call.method.returnType).def?.name) || '';
  };
  const helpers = calls.filter((call) => /^Throw(?:If|[A-Z]\w*Exception)/.test(call.method.name) && isPossible(call.offset));
  const own = throws.filter(isPossible);
  const certain = [
    ...own.filter((offset) => thrown(offset) === exception),
    ...helpers
      .filter(({ method: { declaring, name } }) => declaring.name === exception || name.endsWith(exception))
      .map(({ offset }) => offset),
  ];
  if (exception !== '' && (certain.length > 0 || FAULTS.test(exception))) return certain.sort((a, b) => a - b);
  const isOther = (offset: number): boolean => exception !== '' && callBefore.get(offset)?.opcode === Opcode.Newobj;
  return [...own.filter((offset) => !isOther(offset)), ...helpers.map(({ offset }) => offset)].sort((a, b) => a - b);
}

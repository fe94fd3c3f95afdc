// What a method of generated code does, as a list of calls and stores. Such code has no loops, and branches only on a connection id
// or on one flag, so running it on symbols tells all of its behaviour, whichever compiler and settings made the IL.

import { InstructionReader } from '../metadata/method-body.ts';
import { mnemonic, Opcode, OperandKind } from '../metadata/opcodes.ts';
import { type Field, Method } from '../symbols/members.ts';
import { NO_TYPES, type Type } from '../symbols/type.ts';

export interface Term {
  /** The term as text, such as `call(cast(target),new(this,method))`. It names no symbol, so that it can be matched. */
  readonly shape: string;
  readonly symbol: Method | Field | Type | string | number | null;
  readonly args: readonly Term[];
}

/** Thrown for code that the XAML compiler would not write. The message says what was found. */
export class NotGenerated extends Error {}

const MAX_SHAPE_LENGTH = 400;
const COMPARISONS: Readonly<Record<string, (a: number, b: number) => boolean>> = {
  beq: (a, b) => a === b,
  'bne.un': (a, b) => a !== b,
  bgt: (a, b) => a > b,
  'bgt.un': (a, b) => a >>> 0 > b >>> 0,
  ble: (a, b) => a <= b,
  'ble.un': (a, b) => a >>> 0 <= b >>> 0,
};

export function term(name: string, symbol: Term['symbol'] = null, args: readonly Term[] = []): Term {
  const shape = args.length === 0 ? name : `${name}(${args.map((arg) => arg.shape).join()})`;
  if (shape.length > MAX_SHAPE_LENGTH) throw new NotGenerated('an expression is too long');
  return { shape, symbol, args };
}

export function integer(value: number): Term {
  return term('int', value);
}

/**
 * `flag` is what any field of `this` is taken to hold where it is tested, and `reached` is given the offset of each instruction that runs.
 * A `new` is listed where it is used, not by itself.
 */
export function effectsOf(method: Method, args: readonly Term[], flag = 0, reached?: Set<number>): Term[] {
  const refuse = (): never => {
    throw new NotGenerated(`${method.name} has other code`);
  };
  if (!method.hasBody) refuse();
  const { module } = method;
  const { code, clauses } = method.readBody();
  if (clauses.length > 0) refuse();
  const [effects, stack, locals]: Term[][] = [[], [], []];
  const unused = new Set<Term>();
  const pop = (): Term => stack.pop() ?? refuse();
  const take = (count: number): Term[] => {
    const taken = Array.from({ length: count }, pop).reverse();
    for (const value of taken) unused.delete(value);
    return taken;
  };
  const popInteger = (): number => {
    const value = pop();
    if (value.shape === 'load(this)') effects.push(term('test', value.symbol));
    return value.shape === 'load(this)' ? flag : value.shape === 'int' ? Number(value.symbol) : refuse();
  };
  const il = new InstructionReader(code);
  const jump = (target: number): void => {
    il.position = target >= il.position ? target : refuse();
  };
  while (il.next()) {
    const { opcode, operand } = il;
    reached?.add(il.offset);
    const [, name, index] = /^(.*?)(?:\.s|\.(\d|m1))?$/.exec(mnemonic(opcode)) as RegExpExecArray;
    const number = index === undefined ? operand : index === 'm1' ? -1 : Number(index);
    if (name === 'ldarg') stack.push(args[number] ?? refuse());
    else if (name === 'ldloc') stack.push(locals[number] ?? refuse());
    else if (name === 'stloc') locals[number] = pop();
    else if (name === 'ldc.i4') stack.push(integer(number));
    else if (name === 'br') jump(operand);
    else if (name === 'brtrue' || name === 'brfalse') {
      if ((popInteger() !== 0) === (name === 'brtrue')) jump(operand);
    } else if (Object.hasOwn(COMPARISONS, name) || name === 'sub' || name === 'ceq') {
      const [right, left] = [popInteger(), popInteger()];
      if (name === 'sub' || name === 'ceq') stack.push(integer(name === 'sub' ? (left - right) | 0 : Number(left === right)));
      else if (COMPARISONS[name](left, right)) jump(operand);
    } else if (opcode === Opcode.Switch) jump(il.targets[popInteger()] ?? il.position);
    else if (opcode === Opcode.Dup) stack.push(stack.at(-1) ?? refuse());
    else if (opcode === Opcode.Ldstr) stack.push(term('string', module.metadata.userString(operand)));
    else if (opcode === Opcode.Castclass) stack.push(term('cast', module.type(operand, NO_TYPES, NO_TYPES), take(1)));
    else if (opcode === Opcode.Ldfld || opcode === Opcode.Ldsfld)
      stack.push(term('load', module.field(operand, NO_TYPES, NO_TYPES), take(opcode === Opcode.Ldfld ? 1 : 0)));
    else if (opcode === Opcode.Stfld) effects.push(term('store', module.field(operand, NO_TYPES, NO_TYPES), take(2)));
    else if (opcode === Opcode.Ldftn || opcode === Opcode.Ldvirtftn) {
      if (opcode === Opcode.Ldvirtftn && pop().shape !== 'this') refuse();
      stack.push(term('method', module.method(operand, NO_TYPES, NO_TYPES)));
    } else if (opcode === Opcode.Call || opcode === Opcode.Callvirt || opcode === Opcode.Newobj) {
      const callee = module.method(operand, NO_TYPES, NO_TYPES);
      const isNew = opcode === Opcode.Newobj;
      const call = term(isNew ? 'new' : 'call', callee, take(callee.parameterTypes.length + (isNew || callee.isStatic ? 0 : 1)));
      if (isNew || callee.returnType.def?.fullName !== 'System.Void') {
        stack.push(call);
        unused.add(call);
      } else effects.push(call);
    } else if (opcode === Opcode.Pop) effects.push(...take(1));
    else if (opcode === Opcode.Ret) {
      effects.push(...take(stack.length));
      return unused.size === 0 ? effects : refuse();
    } else if (opcode !== Opcode.Nop) refuse();
  }
  return refuse();
}

/** Whether every instruction that names a method or field is among those that ran. */
export function isAllReached(method: Method, reached: ReadonlySet<number>): boolean {
  for (const il = new InstructionReader(method.readBody().code); il.next(); )
    if ((il.kind === OperandKind.Method || il.kind === OperandKind.Field) && !reached.has(il.offset)) return false;
  return true;
}

/** Whether a term has the shape, and calls a method with this full name, as in `System.Uri..ctor`. */
export function isCall(found: Term | undefined, shape: string, name: string): boolean {
  return found?.shape === shape && found.symbol instanceof Method && `${found.symbol.declaring.fullName}.${found.symbol.name}` === name;
}

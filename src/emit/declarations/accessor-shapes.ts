// The accessors that a compiler writes for `T P { get; set; }` and `event T E;`, recognised from their IL.

import { Access, MethodImplFlags } from '../../metadata/flags.ts';
import { InstructionReader } from '../../metadata/method-body.ts';
import { Opcode, OperandKind } from '../../metadata/opcodes.ts';
import { Known } from '../../symbols/known.ts';
import { type Event, Field, type Method } from '../../symbols/members.ts';
import { NO_TYPES } from '../../symbols/type.ts';

/** Longer than any shape below. */
const MAX_CODE_SIZE = 96;

const WORDS: Readonly<Partial<Record<Opcode, string>>> = {
  [Opcode.Dup]: 'dup',
  [Opcode.Ret]: 'ret',
  [Opcode.Ceq]: 'ceq',
  [Opcode.LdcI40]: 'zero',
  [Opcode.Ldfld]: 'load',
  [Opcode.Ldsfld]: 'load',
  [Opcode.Ldflda]: 'address',
  [Opcode.Ldsflda]: 'address',
  [Opcode.Stfld]: 'store',
  [Opcode.Stsfld]: 'store',
  [Opcode.BneUn]: 'bne',
  [Opcode.BneUnS]: 'bne',
  [Opcode.Brtrue]: 'brtrue',
  [Opcode.BrtrueS]: 'brtrue',
  [Opcode.Brfalse]: 'brfalse',
  [Opcode.BrfalseS]: 'brfalse',
};

interface Shape {
  /** One word for each instruction. Locals are lettered by first use, and a branch names its target's position. */
  readonly text: string;
  readonly field: Field;
}

/** Null unless the body is short, and touches exactly one field, of its own type and as static as itself. */
function shapeOf(method: Method): Shape | null {
  if (!method.hasBody) return null;
  const { code, clauses } = method.readBody();
  if (code.length > MAX_CODE_SIZE || clauses.length > 0) return null;
  const il = new InstructionReader(code);
  const positions: number[] = [];
  const slots: number[] = [];
  const letter = (slot: number): string => 'abcdefgh'[slots.includes(slot) ? slots.indexOf(slot) : slots.push(slot) - 1];
  const words: string[] = [];
  let field: Field | null = null;
  while (il.next()) {
    const { opcode, operand } = il;
    positions[il.offset] = words.length;
    if (opcode === Opcode.Nop || (opcode === Opcode.BrS && operand === il.position)) continue;
    let word = WORDS[opcode];
    if (il.kind === OperandKind.Field) {
      const used = method.module.field(operand, method.owner.args, NO_TYPES);
      if ((field ?? used) !== used || used.owner !== method.owner || used.isStatic !== method.isStatic) return null;
      field = used;
    } else if (il.kind === OperandKind.Branch || il.kind === OperandKind.ShortBranch) word = `${word}:${positions[operand]}`;
    else if (opcode === Opcode.Ldarg0 || opcode === Opcode.Ldarg1) word = opcode === Opcode.Ldarg0 && !method.isStatic ? 'this' : 'value';
    else if (opcode >= Opcode.Ldloc0 && opcode <= Opcode.Ldloc3) word = letter(opcode - Opcode.Ldloc0);
    else if (opcode >= Opcode.Stloc0 && opcode <= Opcode.Stloc3) word = `=${letter(opcode - Opcode.Stloc0)}`;
    else if (opcode === Opcode.LdlocS || opcode === Opcode.StlocS) word = `${opcode === Opcode.StlocS ? '=' : ''}${letter(operand)}`;
    else if (opcode === Opcode.Castclass && method.declaring.typeAt(operand) === method.parameterTypes[0]) word = 'cast';
    else if (opcode === Opcode.Call) word = helperName(method.module.member(operand, method.owner.args, NO_TYPES));
    if (word === undefined) return null;
    words.push(word);
  }
  return field && { text: words.join(' '), field };
}

function helperName(callee: Method | Field): string | undefined {
  if (callee instanceof Field) return undefined;
  return callee.owner.known === Known.Delegate || callee.is(Known.Interlocked, 'CompareExchange') ? callee.name : undefined;
}

/** Whether a getter only returns the field, or a setter only stores to it. */
export function isAutomaticAccessor(accessor: Method, field: Field): boolean {
  const shape = shapeOf(accessor);
  if (shape?.field !== field) return false;
  const text = accessor.isStatic ? `this ${shape.text}` : shape.text;
  return accessor.parameterTypes.length > 0 ? text === 'this value store ret' : text === 'this load ret' || text === 'this load =a a ret';
}

function isEventAccessor(accessor: Method, text: string, helper: string): boolean {
  const self = accessor.isStatic ? '' : 'this ';
  const start = accessor.isStatic ? 2 : 3;
  const updates = [
    `b value ${helper} cast =c ${self}address c b`,
    // Mono's compiler keeps the new value on the stack.
    `${self}address b value ${helper} cast a`,
    `${self}address b value ${helper} cast b`,
  ];
  const tests = [`bne:${start}`, `ceq brfalse:${start}`, `ceq zero ceq =d d brtrue:${start}`];
  for (const update of updates) {
    for (const test of tests) if (text === `${self}load =a a =b ${update} CompareExchange =a a b ${test} ret`) return true;
  }
  // Before C# 4 a lock did the work, except in structs, which have nothing to lock.
  const isLocked = (accessor.implFlags & MethodImplFlags.Synchronized) !== 0 || accessor.owner.isValueType;
  return isLocked && text.replace('this dup', 'this this') === `${self}${self}load value ${helper} cast store ret`;
}

/** The field behind an event whose accessors are the compiler's. */
export function fieldOfEvent(event: Event): Field | null {
  const { adder, remover } = event;
  if (!adder || !remover || event.name.includes('.')) return null;
  const add = shapeOf(adder);
  const remove = add && shapeOf(remover);
  if (!add || !remove || remove.field !== add.field) return null;
  const { field } = add;
  if (field.access !== Access.Private || field.type !== event.type || (field.name !== event.name && !field.isCompilerGenerated))
    return null;
  return isEventAccessor(adder, add.text, 'Combine') && isEventAccessor(remover, remove.text, 'Remove') ? field : null;
}

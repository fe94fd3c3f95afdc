// The instructions of a top-level type and all that is nested in it, with who names each of its types and members.

import { InstructionReader } from '../../metadata/method-body.ts';
import { mnemonic, Opcode, OperandKind } from '../../metadata/opcodes.ts';
import { Table, tableOf } from '../../metadata/schema.ts';
import { Field, Method } from '../../symbols/members.ts';
import type { Type } from '../../symbols/type.ts';
import type { TypeDef } from '../../symbols/type-def.ts';
import { entryIn } from '../model.ts';

export interface Step {
  readonly method: Method;
  /** In the method's steps, which leave out `nop`. */
  readonly index: number;
  /** Without a suffix, as in `ldarg` for `ldarg.0`. */
  readonly op: string;
  /** A variable's index, or an integer constant. */
  readonly value: number;
  /** The definition. */
  readonly member: Field | Method | null;
  isTarget: boolean;
  /** Whether a branch leads back to it or past it, so that it may run twice in one call. */
  mayRepeat: boolean;
}

const NONE: readonly never[] = [];

export function withNested(def: TypeDef): TypeDef[] {
  return [def, ...def.nestedTypes.flatMap(withNested)];
}

function numberIn({ opcode, operand }: InstructionReader): number {
  if (opcode >= Opcode.Ldarg0 && opcode <= Opcode.Stloc3) return (opcode - Opcode.Ldarg0) & 3;
  return opcode >= Opcode.LdcI4M1 && opcode < Opcode.LdcI4S ? opcode - Opcode.LdcI40 : operand;
}

export class Code {
  /** The types that are a type argument or an element, a base, or the operand of a cast or the like. */
  readonly exposed = new Set<TypeDef>();
  private readonly outermost: TypeDef;
  private readonly steps = new Map<Method, Step[]>();
  private readonly uses = new Map<Field | Method, Step[]>();
  private readonly users = new Map<TypeDef, Set<Field | Method>>();

  constructor(outermost: TypeDef) {
    this.outermost = outermost;
    for (const def of withNested(outermost)) {
      for (const type of [def.baseType ?? [], def.interfaces].flat()) this.expose(type);
      for (const field of def.fields) this.mention(field.type, field);
      for (const method of def.methods) {
        for (const type of [method.returnType, ...method.parameterTypes]) this.mention(type, method);
        if (method.hasBody) this.read(method);
      }
    }
  }

  stepsOf(method: Method): readonly Step[] {
    return this.steps.get(method) ?? NONE;
  }

  usesOf(member: Field | Method): readonly Step[] {
    return this.uses.get(member) ?? NONE;
  }

  /** The members that have it in their signature or their code. */
  usersOf(def: TypeDef): readonly (Field | Method)[] {
    return [...(this.users.get(def) ?? NONE)];
  }

  /** The step at this distance from another. */
  near({ method, index }: Step, distance: number): Step | undefined {
    return this.stepsOf(method)[index + distance];
  }

  private expose(type: Type): void {
    if (type.def) this.exposed.add(type.def);
    this.exposeParts(type);
  }

  private exposeParts(type: Type): void {
    if (type.def === null && type.element !== type) this.expose(type.element);
    for (const argument of type.args) this.expose(argument);
  }

  private mention({ withoutRef: type }: Type, user: Field | Method): void {
    if (type.def?.outermost === this.outermost) entryIn(this.users, type.def, () => new Set()).add(user);
    this.exposeParts(type);
  }

  private read(method: Method): void {
    const { module, owner, typeArguments } = method;
    const { code, localsToken } = method.readBody();
    for (const { type } of module.localVariables(localsToken, owner.args, typeArguments)) this.mention(type, method);
    const steps: Step[] = [];
    const positions: number[] = [];
    const branches: [from: number, target: number][] = [];
    for (const il = new InstructionReader(code); il.next(); ) {
      const { kind, opcode, operand } = il;
      positions[il.offset] = steps.length;
      if (opcode === Opcode.Nop) continue;
      const targets =
        kind === OperandKind.Switch ? il.targets : kind === OperandKind.Branch || kind === OperandKind.ShortBranch ? [operand] : NONE;
      for (const target of targets) branches.push([steps.length, target]);
      const op = mnemonic(opcode).split('.')[0];
      const member = this.readOperand(il, op, method);
      const step = { method, index: steps.length, op, value: numberIn(il), member, isTarget: false, mayRepeat: false };
      steps.push(step);
      if (member?.declaring.outermost === this.outermost) entryIn(this.uses, member, () => []).push(step);
    }
    const loopEnds: number[] = [];
    for (const [from, target] of branches) {
      const to = positions[target];
      if (steps[to]) steps[to].isTarget = true;
      if (to <= from) loopEnds[to] = from;
    }
    let loopEnd = -1;
    for (const step of steps) {
      loopEnd = Math.max(loopEnd, loopEnds[step.index] ?? -1);
      step.mayRepeat = step.index <= loopEnd;
    }
    this.steps.set(method, steps);
  }

  private readOperand({ kind, operand }: InstructionReader, op: string, method: Method): Field | Method | null {
    const { module, owner, typeArguments } = method;
    const isTypeToken = [Table.TypeDef, Table.TypeRef, Table.TypeSpec].includes(tableOf(operand));
    if (kind === OperandKind.Type || (kind === OperandKind.Token && isTypeToken)) {
      const type = module.type(operand, owner.args, typeArguments);
      this.mention(type, method);
      // An expression tree names the type of the closure that it reads.
      if (!['initobj', 'ldobj', 'ldtoken'].includes(op)) this.expose(type);
      return null;
    }
    if (kind !== OperandKind.Method && kind !== OperandKind.Field && kind !== OperandKind.Token) return null;
    const member = module.member(operand, owner.args, typeArguments);
    this.mention(member.owner, method);
    if (member instanceof Field) this.mention(member.type, method);
    else if (member instanceof Method && !/^(Start|Await(Unsafe)?OnCompleted|MoveNext)$/.test(member.name))
      for (const argument of member.typeArguments) this.expose(argument);
    return member.definition;
  }
}

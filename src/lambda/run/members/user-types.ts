// The members of the user's types, and of anonymous types and tuples. These are data: none of an assembly's code is run.

import { InstructionReader } from '../../../metadata/method-body.ts';
import { Opcode } from '../../../metadata/opcodes.ts';
import { Known } from '../../../symbols/known.ts';
import { Field, type Method, type Parameter } from '../../../symbols/members.ts';
import { NO_TYPES, type Type } from '../../../symbols/type.ts';
import { roleOf } from '../../../trees/synthetic-types.ts';
import { areEqual } from '../equality.ts';
import { nullReference } from '../errors.ts';
import { objectText } from '../format.ts';
import { memberReader, writerOf } from '../host.ts';
import { dataMembersOf, isRecord, isUserType, partNamesOf } from '../types.ts';
import { Composite, Plain } from '../values.ts';
import type { Run, Use } from './library.ts';

export function compositeMember({ name, owner }: Use): Run | null {
  if (name === 'new') return (...values: unknown[]) => new Composite(owner, values);
  const index = partNamesOf(owner)?.indexOf(name) ?? -1;
  return index < 0 ? null : ({ values }: Composite) => values[index];
}

export function userMember(member: Method | Field, { name, owner, result }: Use, isData: boolean): Run | null {
  if (isData) return member.isStatic ? null : memberReader(owner, name, result);
  if (member instanceof Field) return null;
  if (member.isConstructor) return userConstructor(member);
  if (!isRecord(owner) || !member.isCompilerGenerated) return null;
  if (name === 'op_Equality' || name === 'Equals') return areEqual;
  if (name === 'op_Inequality') return (a: unknown, b: unknown) => !areEqual(a, b);
  return name === 'ToString' ? (self: Plain) => objectText(self) : null;
}

const PLUMBING: readonly Opcode[] = [Opcode.Nop, Opcode.Ldnull, Opcode.LdargS, Opcode.Stfld, Opcode.Ret];

/** Whether a constructor does no more than hand its arguments to fields and to such a constructor of its base. */
function onlyStores(method: Method): boolean {
  if (method.owner.known === Known.Object || roleOf(method.owner) === 'shape') return true;
  if (!method.hasBody) return false;
  const reader = new InstructionReader(method.readBody().code);
  while (reader.next()) {
    const { opcode, operand } = reader;
    if (opcode === Opcode.Call) {
      const callee = method.module.method(operand, method.owner.args, NO_TYPES);
      if (!callee.isConstructor || callee.owner !== method.owner.baseType || !onlyStores(callee)) return false;
    } else if (!PLUMBING.includes(opcode) && (opcode < Opcode.Ldarg0 || opcode > Opcode.Ldarg3)) return false;
  }
  return true;
}

/** One with no parameters, or a record's, whose parameters are its properties. One with code, such as a field's initializer, is refused. */
function userConstructor(method: Method): Run | null {
  const { owner, parameters, parameterTypes } = method;
  const members = isRecord(owner) ? dataMembersOf(owner) : [];
  const isMember = ({ name }: Parameter, i: number): boolean => members.some((one) => one.name === name && one.type === parameterTypes[i]);
  if (!parameters.every(isMember) || !onlyStores(method)) return null;
  return (...values: unknown[]) => {
    const made = new Plain(owner);
    made.assigned = new Map(parameters.map(({ name }, i) => [name, values[i]]));
    return made;
  };
}

export function userSetter(owner: Type, name: string): Run | null {
  const index = partNamesOf(owner)?.indexOf(name) ?? -1;
  if (index >= 0) return ({ values }: Composite, value: unknown) => values.splice(index, 1, value);
  const type = isUserType(owner) ? dataMembersOf(owner).find((member) => member.name === name)?.type : undefined;
  if (type === undefined) return null;
  return (object: Plain | null, value: unknown) => {
    if (object === null) nullReference();
    // A nested initializer can reach an object that was passed to a record's constructor.
    if (object.host !== null) {
      Object.defineProperty(object.host, name, { value: writerOf(type)(value), writable: true, enumerable: true, configurable: true });
    } else {
      object.assigned ??= new Map();
      object.assigned.set(name, value);
    }
  };
}

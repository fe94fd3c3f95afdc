// The class that the XAML compiler generates so that WPF can reach an assembly's internal types and members.

import { InstructionReader } from '../metadata/method-body.ts';
import { OperandKind } from '../metadata/opcodes.ts';
import type { Method } from '../symbols/members.ts';
import { NO_TYPES } from '../symbols/type.ts';
import type { TypeDef } from '../symbols/type-def.ts';
import { isFromXamlCompiler } from './code-behind.ts';

export const TYPE_HELPER = { namespace: 'XamlGeneratedNamespace', name: 'GeneratedInternalTypeHelper' };

/** Each method, and what it calls. */
const METHODS = [
  'CreateInstance:Activator.CreateInstance',
  'GetPropertyValue:PropertyInfo.GetValue',
  'SetPropertyValue:PropertyInfo.SetValue',
  'CreateDelegate:Object.GetType,Type.InvokeMember',
  'AddEventHandler:EventInfo.AddEventHandler',
  '.ctor:InternalTypeHelper..ctor',
];

function outlineOf(method: Method): string {
  const calls: string[] = [];
  for (const il = new InstructionReader(method.hasBody ? method.readBody().code : new Uint8Array()); il.next(); ) {
    if (il.kind !== OperandKind.Method && il.kind !== OperandKind.Field) continue;
    const { declaring, name } = method.module.member(il.operand, NO_TYPES, NO_TYPES);
    calls.push(`${declaring.name}.${name}`);
  }
  return `${method.name}:${calls.join()}`;
}

export function isUsualTypeHelper(def: TypeDef): boolean {
  const isBare = def.fields.length === 0 && def.nestedTypes.length === 0;
  return isBare && isFromXamlCompiler(def) && def.methods.map(outlineOf).join(' ') === METHODS.join(' ');
}

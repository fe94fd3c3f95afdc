// C# names the first declaration of a virtual method in a call, and Visual Basic the last override that it knows. Both reach the
// same code, since the receiver has the class that is named.

import { Access } from '../../metadata/flags.ts';
import type { Method } from '../../symbols/members.ts';
import type { Module } from '../../symbols/module.ts';
import { StableNames } from '../stable-names.ts';
import { typeLabel } from './storage.ts';

const names = new WeakMap<Module, StableNames>();

function namesOf(module: Module): StableNames {
  return names.get(module) ?? (names.set(module, new StableNames(module)).get(module) as StableNames);
}

function signatureLabel({ parameterTypes, returnType, typeArguments }: Method): string {
  return `<${typeArguments.map(typeLabel)}>(${parameterTypes.map(typeLabel).join(', ')}): ${typeLabel(returnType)}`;
}

/** Methods may differ in their modifiers alone, which a label does not show. */
function hasTwin({ definition, declaring, name }: Method): boolean {
  return declaring.methodsNamed(name).some((other) => other !== definition && signatureLabel(other) === signatureLabel(definition));
}

/** A name that a virtual method of a class shares with all that it overrides. Null where that is not certain. */
export function slotName(method: Method): string | null {
  if (method.isMissing || !method.isVirtual || method.owner.isInterface || method.owner.isValueType) return null;
  let first = method;
  for (let base = first.overridden; base !== null; base = first.overridden) {
    const isOpen = base.access >= Access.Protected || base.module === first.module;
    if (!isOpen || base.isMissing || base.returnType !== first.returnType || hasTwin(first)) return null;
    first = base;
  }
  if (first.isFinal || first.declaring.isSealed) return null;
  if (first.owner.args.length + first.typeArguments.length === 0) return namesOf(first.module).of(first.token);
  return hasTwin(first) ? null : `${typeLabel(first.owner)}::${first.name}${signatureLabel(first)}`;
}

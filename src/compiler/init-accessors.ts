// `init` is a setter whose result has the modifier `IsExternalInit`. A library for an older framework defines that type itself, and
// a tool that merges assemblies then puts a GUID before its name.

import type { Method } from '../symbols/members.ts';

const NAMESPACE = 'System.Runtime.CompilerServices';
const MARK = /^System\.Runtime\.CompilerServices\.(?:<[^<>]*>)?IsExternalInit$/;

export function isInitAccessor({ signature, module }: Method): boolean {
  for (const { position, token } of signature.modifiers) if (position === -1 && MARK.test(module.typeNameAt(token))) return true;
  return false;
}

/** Whether the compiler would find the mark under its proper name, as it must to compile this `init` accessor. */
export function hasInitMark(setter: Method): boolean {
  return setter.hasModifier(-1, `${NAMESPACE}.IsExternalInit`) || setter.module.findType(NAMESPACE, 'IsExternalInit') !== null;
}

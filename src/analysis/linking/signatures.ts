// Signatures as the runtime compares them: the return type and the custom modifiers count too.

import { Access } from '../../metadata/flags.ts';
import type { Signature } from '../../metadata/signatures.ts';
import { Field, type Method } from '../../symbols/members.ts';
import type { Module } from '../../symbols/module.ts';
import { NO_TYPES, type Type } from '../../symbols/type.ts';
import { typeKey } from '../breaking.ts';
import { displayName, shortTypeName } from '../describe.ts';

const MAX_OVERLOADS_TOLD = 2;

/** Function pointers are interned by each module's own tokens, so only their text tells whether two are one. */
function isSameType(a: Type, b: Type): boolean {
  return a === b || (a.def === b.def && a.kind === b.kind && `${a}`.includes('delegate*') && typeKey(a) === typeKey(b));
}

function modifiersOf(module: Module, { modifiers }: Signature<Type>): string {
  return modifiers.map(({ position, token, isRequired }) => `${position} ${isRequired} ${module.typeNameAt(token)}`).join();
}

/** A signature, the module whose tokens it has, and the arguments for its type's parameters. */
export interface Shape {
  readonly module: Module;
  readonly signature: Signature<Type>;
  readonly typeArgs: readonly Type[];
}

export function shapeOf({ module, signature, owner }: Method | Field): Shape {
  return { module, signature, typeArgs: owner.args };
}

function isSameAt(a: Shape, b: Shape, position: number): boolean {
  const typeIn = ({ signature, typeArgs }: Shape): Type =>
    (position < 0 ? signature.returnType : signature.parameterTypes[position]).substitute(typeArgs, NO_TYPES);
  return isSameType(typeIn(a), typeIn(b));
}

export function hasSameParameters(a: Shape, b: Shape): boolean {
  const [{ requiredCount, genericArity }, other] = [a.signature, b.signature];
  if (requiredCount !== other.requiredCount || genericArity !== other.genericArity) return false;
  for (let i = 0; i < requiredCount; i++) if (!isSameAt(a, b, i)) return false;
  return true;
}

export function isSameShape(a: Shape, b: Shape): boolean {
  if (a.signature.header !== b.signature.header || !isSameAt(a, b, -1) || !hasSameParameters(a, b)) return false;
  return modifiersOf(a.module, a.signature) === modifiersOf(b.module, b.signature);
}

/** Why none of the members that have its name is the one that was asked for. */
export function mismatchOf(wanted: Shape, namesakes: readonly (Method | Field)[]): string {
  const near = namesakes.find((member) => hasSameParameters(wanted, shapeOf(member)));
  if (near === undefined) {
    const gap = ({ signature }: Method | Field): number => Math.abs(signature.requiredCount - wanted.signature.requiredCount - 0.5);
    const nearest = namesakes.filter(({ access }) => access >= Access.Protected).sort((a, b) => gap(a) - gap(b));
    const others = nearest.map((member) => displayName(member).slice(displayName(member.declaring).length + 1));
    const rest = others.length > MAX_OVERLOADS_TOLD ? ` and ${others.length - MAX_OVERLOADS_TOLD} more` : '';
    return others.length === 0 ? 'it is gone' : `it is gone; there is ${others.slice(0, MAX_OVERLOADS_TOLD).join(', ')}${rest}`;
  }
  if (near.signature.header !== wanted.signature.header) return near.isStatic ? 'it became static' : 'it is no longer static';
  const [was, is] = [wanted.signature, near.signature].map(({ returnType }) => returnType.substitute(near.owner.args, NO_TYPES));
  if (!isSameType(was, is)) {
    const what = near instanceof Field || near.association ? 'type' : 'return type';
    const nameOf = (type: Type): string =>
      shortTypeName(was) === shortTypeName(is) && type.def ? displayName(type.def) : shortTypeName(type);
    return `its ${what} changed from ${nameOf(was)} to ${nameOf(is)}`;
  }
  const isInit = ({ module, signature }: Shape): boolean => modifiersOf(module, signature).includes('IsExternalInit');
  if (isInit(wanted) === isInit(shapeOf(near))) return 'its custom modifiers changed, as by in or volatile';
  return isInit(wanted) ? 'init became set' : 'set became init';
}

// The names that Roslyn, the compiler before it, Mono's mcs and Visual Basic give to the parts of a closure.

import type { Field, Method } from '../../symbols/members.ts';
import type { Type } from '../../symbols/type.ts';
import type { TypeDef } from '../../symbols/type-def.ts';

const CLOSURE = /^<>c(__DisplayClass|__\d+$|$)|^<.*>c__AnonStorey|^_Closure\$__/;
const LAMBDA = /^<.*>[bm]__[\da-fA-F_]+$|^_Lambda\$__/;
const LOCAL_FUNCTION = /^<.*>g__(?:(.+)\|[\d_#]+|(.+?)\d+_\d+)$/;
const CACHE = /^<>9__|^CS\$<>9__Cached|^<>f__(am|mg)\$cache|^<\d+>__|^\$IR?\d/;
const BASE_CALL = /^<>n__|>__BaseCallProxy\d+$|^\$VB\$ClosureStub_.*_MyBase$/;

/** Whether it is a closure, or the class that holds the lambdas which capture nothing. */
export function isClosureType({ def }: Type): boolean {
  return (
    def !== null && def.declaring !== null && isGeneratedName(def.name) && def.module === def.module.system.main && CLOSURE.test(def.name)
  );
}

/** Whether it is a closure of Visual Basic's, which may start as a copy of another. */
export function isCopiedClosure({ def }: Type): boolean {
  return def !== null && def.name[0] === '_' && def.name.startsWith('_Closure$__');
}

/** The lambdas in an iterator or async method of mcs reach `this` through its state machine. */
export function isMonoMachine({ def }: Type): boolean {
  return def !== null && def.name[0] === '<' && /c__(Iterator|async)[\dA-F]+$/.test(def.name);
}

export function isGeneratedName(name: string): boolean {
  return name[0] === '<' || (name[0] === '_' && name.includes('$'));
}

/** Visual Basic's name for what the author left unnamed, such as the pair of variables in a query. */
export function isBasicTemporary(name: string): boolean {
  return name.startsWith('$VB$');
}

export function isLambda(method: Method): boolean {
  return isGeneratedName(method.name) && LAMBDA.test(method.name) && method.hasBody;
}

/** Visual Basic makes one where a lambda or method does not have the signature of its delegate. */
export function isRelaxationStub({ name }: Method): boolean {
  return name.startsWith('_Lambda$__R');
}

export function localFunctionName({ name }: Method): string | null {
  const match = name[0] === '<' ? LOCAL_FUNCTION.exec(name) : null;
  return match && (match[1] ?? match[2]);
}

export function isBaseCallName(name: string): boolean {
  return (name[0] === '<' || name[0] === '$') && BASE_CALL.test(name);
}

export function isBaseCallWrapper({ name }: Method): boolean {
  return isBaseCallName(name);
}

export function isDelegateCache(field: Field): boolean {
  return field.type.isDelegate && CACHE.test(field.name);
}

export function holdsThis({ name }: Field): boolean {
  return name === '<>4__this' || name === '$this' || name === '<>f__this' || name === '$VB$Me';
}

/** The name of the captured variable that a field holds. Empty if it is the compiler's. */
export function variableName({ name }: Field): string {
  const plain = name.startsWith('$VB$Local_') ? name.slice('$VB$Local_'.length) : name;
  return /[<$]/.test(plain) && !plain.startsWith('<>h__') ? '' : plain;
}

/** Roslyn numbers a method's closures from the outside in. */
export function closureOrdinal({ name }: TypeDef): number {
  return Number(/DisplayClass\d+_(\d+)/.exec(name)?.[1] ?? 0);
}

/** A closure of Roslyn's, or its class for the lambdas that capture nothing. */
export function isRoslynClosureName(name: string): boolean {
  return /^<>c(?:$|__\d|__DisplayClass\d+_\d)/.test(name);
}

export function isOlderClosureName(name: string): boolean {
  return CLOSURE.test(name) && !isRoslynClosureName(name);
}

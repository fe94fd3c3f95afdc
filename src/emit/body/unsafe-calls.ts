// Calls of `System.Runtime.CompilerServices.Unsafe`, which spell what IL can do and C# cannot.

import { invoke, type Syntax } from '../../csharp/syntax.ts';
import { targetOf } from '../../symbols/target.ts';
import type { Type } from '../../symbols/type.ts';
import type { BodyEmitter } from './emitter.ts';

export function unsafeCall(em: BodyEmitter, method: string, typeArguments: readonly Type[], args: readonly Syntax[]): Syntax {
  return invoke(em.staticMember('System.Runtime.CompilerServices', 'Unsafe', method, typeArguments), args);
}

/** Whether the target has a static method of the framework's that stands in for an instruction. */
export function hasHelper({ system }: BodyEmitter, namespace: string, typeName: string, method: string): boolean {
  const { family, isDeclared } = targetOf(system.main);
  const mayBeOnDotnet = family === 'core' || !isDeclared;
  const def = system.findType(namespace, typeName) ?? (mayBeOnDotnet ? system.frameworkType(namespace, typeName) : null);
  return def !== null && def.methodsNamed(method).length > 0;
}

export function hasUnsafe(em: BodyEmitter, method: string): boolean {
  return hasHelper(em, 'System.Runtime.CompilerServices', 'Unsafe', method);
}

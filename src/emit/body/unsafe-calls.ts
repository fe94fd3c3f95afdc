// Calls of `System.Runtime.CompilerServices.Unsafe`, which spell what IL can do and C# cannot.

import { invoke, type Syntax } from '../../csharp/syntax.ts';
import { targetOf } from '../../symbols/target.ts';
import type { Type } from '../../symbols/type.ts';
import type { Failure } from '../declarations/failures.ts';
import type { BodyEmitter } from './emitter.ts';

const NAMESPACE = 'System.Runtime.CompilerServices';
const PACKAGES_WITH_UNSAFE = ['System.Runtime.CompilerServices.Unsafe', 'System.Memory', 'System.Threading.Tasks.Extensions'];

const WITHOUT_UNSAFE = 'the IL runs without Unsafe.';

export function isForLackOfUnsafe({ reason }: Failure): boolean {
  return reason.includes(WITHOUT_UNSAFE);
}

export function unsafeCall(em: BodyEmitter, method: string, typeArguments: readonly Type[], args: readonly Syntax[]): Syntax {
  if (!hasUnsafe(em, method)) em.mismatch(`${WITHOUT_UNSAFE}${method}, which its framework lacks`);
  return invoke(em.staticMember(NAMESPACE, 'Unsafe', method, typeArguments), args);
}

/** Whether the target has a static method of the framework's that stands in for an instruction. */
export function hasHelper({ system }: BodyEmitter, namespace: string, typeName: string, method: string): boolean {
  const { family, isDeclared } = targetOf(system.main);
  const mayBeOnDotnet = family === 'core' || !isDeclared;
  const def = system.findType(namespace, typeName) ?? (mayBeOnDotnet ? system.frameworkType(namespace, typeName) : null);
  return def !== null && def.methodsNamed(method).length > 0;
}

export function hasUnsafe(em: BodyEmitter, method: string): boolean {
  const { main } = em.system;
  const { family, isDeclared } = targetOf(main);
  // Only .NET itself has the class. That it stands in for another framework does not count.
  const isInReach =
    family === 'core' ||
    !isDeclared ||
    main.findType(NAMESPACE, 'Unsafe') !== null ||
    main.file.references().some(({ name }) => PACKAGES_WITH_UNSAFE.includes(name));
  return isInReach && hasHelper(em, NAMESPACE, 'Unsafe', method);
}

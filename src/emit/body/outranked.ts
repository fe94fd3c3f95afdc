// `[OverloadResolutionPriority]` can make another overload win whatever the arguments are. Other languages, and C# before 13, ignore it.

import { priorityOf } from '../../csharp/betterness.ts';
import { LanguageVersion } from '../../csharp/language.ts';
import { literal, type Syntax } from '../../csharp/syntax.ts';
import type { Method } from '../../symbols/members.ts';
import { targetOf } from '../../symbols/target.ts';
import { isFrameworkFile } from '../referenced.ts';
import type { BoundArguments } from './arguments.ts';
import type { BodyEmitter } from './emitter.ts';

const FIRST_DOTNET_WITH_PRIORITIES = 9;

/** Settles a call that no spelling binds to its method, where a priority is the cause. */
export function despitePriority(em: BodyEmitter, method: Method, bound: BoundArguments): BoundArguments {
  if (method.isMissing || em.version < LanguageVersion.CSharp13) return bound;
  const priority = priorityOf(method);
  if (!method.declaring.methodsNamed(method.name).some((other) => priorityOf(other) > priority)) return bound;
  if (!isFrameworkFile(em.system, method.module.file)) {
    em.mismatch(`the IL calls an overload of ${method.name} that has a lower priority`);
    return bound;
  }
  // The framework's preferred overloads do the same, except that `Assert` would get the text of its condition as a message.
  const { family, version } = targetOf(em.system.main);
  const needsMessage = method.name === 'Assert' && family === 'core' && version[0] >= FIRST_DOTNET_WITH_PRIORITIES;
  const written: readonly Syntax[] = needsMessage ? [...bound.written, literal('""')] : bound.written;
  return { ...bound, written };
}

import { comment, type Syntax } from '../../csharp/syntax.ts';
import type { Entity } from '../../symbols/entity.ts';
import { Event, Field, Method, Property } from '../../symbols/members.ts';
import { TypeDef } from '../../symbols/type-def.ts';
import type { FileScope } from '../file-scope.ts';

/** Something that could not be decompiled. */
export interface Failure {
  readonly member: string;
  readonly token: number;
  readonly reason: string;
}

const failures = new WeakMap<FileScope, Map<number, Failure>>();

export function failuresOf(scope: FileScope): Failure[] {
  return [...(failures.get(scope)?.values() ?? [])];
}

/** Records a failure, and gives the comment that stands in the text for what is lost. */
export function reportFailure(scope: FileScope, entity: Entity, error: unknown, what: string, details = ''): Syntax {
  const reason = error instanceof Error ? error.message : String(error);
  const known = failures.get(scope) ?? new Map<number, Failure>();
  failures.set(scope, known.set(entity.token, { member: describe(entity), token: entity.token, reason }));
  return comment(`Could not decompile ${what}: ${reason}${details && `\n${details}`}`);
}

function describe(entity: Entity): string {
  if (entity instanceof TypeDef) return entity.fullName;
  const isMember = entity instanceof Method || entity instanceof Field || entity instanceof Property || entity instanceof Event;
  return isMember ? `${entity.declaring.fullName}.${entity.name}` : `${entity.module.name} (token 0x${entity.token.toString(16)})`;
}

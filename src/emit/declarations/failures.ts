import { comment, type Syntax } from '../../csharp/syntax.ts';
import type { Entity } from '../../symbols/entity.ts';
import { Event, Field, Method, Property } from '../../symbols/members.ts';
import { TypeDef } from '../../symbols/type-def.ts';
import type { FileScope } from '../file-scope.ts';

/** Something that could not be decompiled, or only to C# that behaves differently. */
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
  record(scope, entity, reason);
  return comment(`Could not decompile ${what}: ${reason}${details && `\n${details}`}`);
}

/**
 * Records that the nearest C# does not behave as the IL does, and gives the comment that marks the place.
 * `difference` says what the IL does, as in "the IL calls A.M without virtual dispatch".
 */
export function reportMismatch(scope: FileScope, entity: Entity, difference: string): Syntax {
  record(scope, entity, `the nearest C# behaves differently: ${difference}`);
  return comment(`This C# behaves differently: ${difference}.`);
}

/** Takes the waiting comments after the first `count`, each text once. */
export function takeRemarks(scope: FileScope, count: number): Syntax[] {
  return [...new Map(scope.remarks.splice(count).map((remark) => [remark.text, remark])).values()];
}

function record(scope: FileScope, entity: Entity, reason: string): void {
  const known = failures.get(scope) ?? new Map<number, Failure>();
  failures.set(scope, known.set(entity.token, { member: describe(entity), token: entity.token, reason }));
}

function describe(entity: Entity): string {
  if (entity instanceof TypeDef) return entity.fullName;
  const isMember = entity instanceof Method || entity instanceof Field || entity instanceof Property || entity instanceof Event;
  if (entity === entity.module.assembly) return entity.module.name;
  return isMember ? `${entity.declaring.fullName}.${entity.name}` : `${entity.module.name} (token 0x${entity.token.toString(16)})`;
}

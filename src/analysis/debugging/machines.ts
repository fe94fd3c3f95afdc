// What a debugger needs to step through an async method or an iterator, and to show the variables that are its machine's fields.

import { hoistedNumberOf, Role, roleOf } from '../../compiler/names/machines.ts';
import { MAIN_WRAPPER, TOP_LEVEL_MAIN } from '../../compiler/names/members.ts';
import { InstructionReader } from '../../metadata/method-body.ts';
import { Opcode, OperandKind } from '../../metadata/opcodes.ts';
import type { MachineInfo, OffsetRange } from '../../metadata/write/debug-info.ts';
import { Known } from '../../symbols/known.ts';
import { Field, type Method } from '../../symbols/members.ts';
import type { MethodClaims } from '../origins/claims.ts';
import { type OriginSpan, type Run, runAt } from '../origins/index.ts';
import { spanAround } from '../origins/spans.ts';
import type { Extents } from './scopes.ts';

const NO_SCOPE: OffsetRange = { start: 0, end: 0 };

/** Nothing awaits an `async void` method or an async `Main`, so a debugger treats what they catch as unhandled. */
function isUnawaited(kickoff: Method): boolean {
  if (kickoff.returnType.known === Known.Void) return true;
  const entry = kickoff.declaring.methodsNamed(MAIN_WRAPPER)[0];
  return (kickoff.name === 'Main' || kickoff.name === TOP_LEVEL_MAIN) && entry?.token === kickoff.module.file.cli.entryPoint;
}

/** Null unless the method is a `MoveNext`. An `await` yields once it has stored the state, and resumes after its `leave`. */
export function machineInfoOf(
  { method, body, il: { code, clauses } }: MethodClaims,
  runs: readonly Run[],
  extents: Extents,
): MachineInfo | null {
  if (body.sources?.[0].method.definition !== method) return null;
  const awaits: { yieldsAt: number; resumesAt: number }[] = [];
  const mentions = new Map<number, OriginSpan>();
  let afterState = 0;
  let isYielding = false;
  for (const il = new InstructionReader(code); il.next(); ) {
    if (isYielding && (il.opcode === Opcode.Leave || il.opcode === Opcode.LeaveS)) {
      awaits.push({ yieldsAt: afterState, resumesAt: il.position });
      isYielding = false;
    }
    if (il.kind !== OperandKind.Field && il.kind !== OperandKind.Method) continue;
    const member = method.module.member(il.operand, method.owner.args, method.typeArguments);
    if (!(member instanceof Field)) isYielding ||= member.name === 'AwaitUnsafeOnCompleted' || member.name === 'AwaitOnCompleted';
    else if (member.declaring !== method.declaring) continue;
    else if (roleOf(member) === Role.State && il.opcode === Opcode.Stfld) afterState = il.position;
    else {
      const number = hoistedNumberOf(member);
      const run = number > 0 ? runAt(runs, il.offset) : undefined;
      if (run && !run.range.isImplied) mentions.set(number, spanAround(run.span, mentions.get(number)));
    }
  }
  const { fields } = method.declaring;
  // Its numbers come from the input, and no compiler skips so many.
  const numbers = new Set(fields.map(hoistedNumberOf).filter((number) => number > 0 && number <= 4 * fields.length + 1000));
  const hoistedScopes = Array.from({ length: Math.max(0, ...numbers) }, (_, i) => {
    const span = mentions.get(i + 1);
    return span ? extents.scopeAround(span) : numbers.has(i + 1) ? extents.whole : NO_SCOPE;
  });
  const kickoff = body.method.definition;
  const catchHandler = body.isAsync && isUnawaited(kickoff) ? (clauses.at(-1)?.handlerStart ?? -1) : -1;
  return { kickoff: kickoff.token, hoistedScopes, awaits: body.isAsync ? awaits : null, catchHandler };
}

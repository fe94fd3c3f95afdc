// What must hold of the origins of any text.

import { type OriginSpan, Role, spanAt } from '../../src/analysis/origins/index.ts';
import { Layout, topLevelTypes } from '../../src/emit/units.ts';
import { Op } from '../../src/ir/node.ts';
import { contains } from '../../src/ir/walk.ts';
import type { Engine } from '../../src/library/engine.ts';
import { type TextWithOrigins, textWithOrigins } from '../../src/library/origins.ts';
import { InstructionReader, offsetLabel } from '../../src/metadata/method-body.ts';
import { Opcode } from '../../src/metadata/opcodes.ts';
import type { TypeDef } from '../../src/symbols/type-def.ts';

const CALLS = [Opcode.Call, Opcode.Callvirt, Opcode.Newobj];

/** Declarations and labels have no instruction, and nor has a store that is only there for C#'s sake, such as `int x = default;`. */
function needsNoIl({ node }: OriginSpan): boolean {
  if (node?.op === Op.Assign) return !contains(node, ({ offset }) => offset >= 0);
  return node?.op === Op.Declare || node?.op === Op.Label || node?.op === Op.LocalFunction;
}

export function originsOfType(engine: Engine, { token }: TypeDef): TextWithOrigins {
  return textWithOrigins(engine, { kind: 'types', tokens: [token], layout: Layout.Alone });
}

export function headOf({ text }: TextWithOrigins, { headStart, headEnd }: OriginSpan): string {
  return text.slice(headStart, headEnd).replace(/\s+/g, ' ');
}

function statementsWithoutIl(origins: TextWithOrigins): string[] {
  const withIl = new Set<OriginSpan | null>();
  for (const span of origins.spans.toReversed()) if (span.ranges.length > 0 || withIl.has(span)) withIl.add(span).add(span.parent);
  return origins.spans
    .filter((span) => span.role === Role.Statement && !withIl.has(span) && !needsNoIl(span))
    .map((span) => `no IL for  ${headOf(origins, span)}`);
}

/** A call that the author wrote must be in the code. The declaration may stand for the compiler's own. */
function callsWithoutCode(origins: TextWithOrigins, def: TypeDef): string[] {
  const problems = def.nestedTypes.flatMap((nested) => callsWithoutCode(origins, nested));
  for (const method of def.methods.filter(({ hasBody }) => hasBody)) {
    const found = origins.methods.get(method);
    if (found === undefined) problems.push(`no C# for ${method}`);
    if (!found?.claims) continue;
    for (const il = new InstructionReader(method.readBody().code); il.next(); ) {
      if (!CALLS.includes(il.opcode) || (spanAt(origins, method, il.offset)?.role ?? Role.Declaration) >= Role.Statement) continue;
      const callee = method.module.method(il.operand, method.owner.args, method.typeArguments);
      const isUpkeep = /^[<$]|^_Closure|^ProjectData|Builder|ValueTaskSource|CancellationTokenSource/.test(callee.declaring.name);
      // F# calls a base constructor by `callvirt`.
      const isBase = callee.isConstructor ? il.opcode !== Opcode.Newobj : callee.name === 'Finalize' && il.opcode === Opcode.Call;
      const isConstant = method.isStaticConstructor && callee.declaring.name === 'Decimal';
      if (!isUpkeep && !isBase && !isConstant) problems.push(`no C# for ${callee} at ${offsetLabel(il.offset)} of ${method}`);
    }
  }
  return problems;
}

export function checkOrigins(engine: Engine): string[] {
  return topLevelTypes(engine.context).flatMap((def) => {
    const origins = originsOfType(engine, def);
    const { text } = engine.run({ kind: 'types', tokens: [def.token], layout: Layout.Alone });
    if (origins.text !== text) return [`asking for origins changes the text of ${def.fullName}`];
    return [...statementsWithoutIl(origins), ...callsWithoutCode(origins, def)];
  });
}

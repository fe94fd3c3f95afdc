import { escapeInvisible } from '../../csharp/print/literals.ts';
import { trace } from '../../library/trace.ts';
import { traceRows } from '../../library/trace-text.ts';
import type { ExplainedTrace } from '../model.ts';
import type { Assembly } from './assembly.ts';
import { Searched, spotOf } from './hits.ts';

export function explainTrace(among: readonly Assembly[], text: string): ExplainedTrace {
  const searched = new Searched(among);
  const decompilers = searched.assemblies.map(({ decompiler }) => decompiler);
  const result = trace(decompilers, text);
  const rows = traceRows(result).map(({ text: own, kind, member, site }) => ({
    text: escapeInvisible(own),
    kind,
    hit: member ? searched.hitOf(member, '', spotOf(site, [])) : null,
  }));
  return { rows, notes: result.notes.map(escapeInvisible) };
}

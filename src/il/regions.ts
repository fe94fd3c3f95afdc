// Exception clauses as nested blocks: .try { } catch T { } filter { } { } finally { }

import { ClauseKind, type ExceptionClause, InstructionReader, type MethodBody } from '../metadata/method-body.ts';

export interface Region {
  readonly start: number;
  readonly end: number;
  readonly part: 'try' | 'filter' | 'handler';
  readonly clause: ExceptionClause;
  /** Where the last handler of its `.try` ends. */
  readonly statementEnd: number;
}

/** The blocks in the order they open, or null unless they nest with each handler right behind what it guards. */
export function nestRegions(body: MethodBody): Region[] | null {
  const statements = new Map<string, ExceptionClause[]>();
  for (const clause of body.clauses) {
    const range = `${clause.tryStart} ${clause.tryEnd}`;
    if (!statements.get(range)?.push(clause)) statements.set(range, [clause]);
  }

  const regions: Region[] = [];
  for (const clauses of statements.values()) {
    const statementEnd = clauses[clauses.length - 1].handlerEnd;
    let end = clauses[0].tryEnd;
    regions.push({ start: clauses[0].tryStart, end, part: 'try', clause: clauses[0], statementEnd });
    for (const clause of clauses) {
      const isFilter = clause.kind === ClauseKind.Filter;
      if ((isFilter ? clause.tokenOrFilter : clause.handlerStart) !== end) return null;
      if (isFilter) regions.push({ start: end, end: clause.handlerStart, part: 'filter', clause, statementEnd });
      end = clause.handlerEnd;
      regions.push({ start: clause.handlerStart, end, part: 'handler', clause, statementEnd });
    }
  }
  regions.sort((a, b) => a.start - b.start || b.statementEnd - a.statementEnd || b.end - a.end);

  const isBoundary = new Uint8Array(body.code.length + 1);
  for (const reader = new InstructionReader(body.code); reader.next(); ) isBoundary[reader.offset] = 1;
  isBoundary[body.code.length] = 1;
  const openEnds = [body.code.length];
  for (const { start, end, statementEnd } of regions) {
    if (start >= end || !isBoundary[start] || !isBoundary[end]) return null;
    while (openEnds[openEnds.length - 1] <= start) openEnds.pop();
    if (statementEnd > openEnds[openEnds.length - 1]) return null;
    openEnds.push(end);
  }
  return regions;
}

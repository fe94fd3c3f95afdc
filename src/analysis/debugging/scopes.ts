// The names of a method's slots, and the IL in which each is in scope.

import { isClosureType } from '../../compiler/names/closures.ts';
import type { LocalScope, OffsetRange } from '../../metadata/write/debug-info.ts';
import type { MethodClaims } from '../origins/claims.ts';
import { type OriginSpan, Role, type Run } from '../origins/index.ts';

/** The IL that each block and statement of a method covers, with all that is inside it. */
export class Extents {
  readonly whole: OffsetRange;
  private readonly ranges = new Map<OriginSpan, { start: number; end: number }>();
  private readonly home: OriginSpan;

  constructor(runs: readonly Run[], home: OriginSpan) {
    this.whole = { start: 0, end: runs[runs.length - 1].range.end };
    this.home = home;
    for (const { range, span: inner } of runs) {
      for (let span: OriginSpan | null = inner.step; span !== null && span !== home; span = span.parent) {
        const known = this.ranges.get(span);
        if (known) known.end = range.end;
        else this.ranges.set(span, { start: range.start, end: range.end });
      }
    }
  }

  /** Of a variable whose mentions are all in this span. One that a loop or a `catch` holds is in scope there, and any other in its block. */
  scopeAround(mentions: OriginSpan): OffsetRange {
    let span = mentions;
    while (span.role !== Role.Block && span.headEnd === span.end && span !== this.home && span.parent !== null) span = span.parent;
    return span.parent === this.home ? this.whole : (this.ranges.get(span) ?? this.whole);
  }
}

type Variable = LocalScope['variables'][number] & OffsetRange;

/** By this name, a debugger shows a closure's fields as variables. */
function closuresOf({ method }: MethodClaims, { whole }: Extents): Variable[] {
  const slots = method.module.localVariables(method.readBody().localsToken, method.owner.args, method.typeArguments);
  return slots.flatMap(({ type }, slot) => (isClosureType(type) ? { slot, name: `CS$<>8__locals${slot}`, ...whole } : []));
}

export function scopesOf(claims: MethodClaims, extents: Extents): LocalScope[] {
  const variables: Variable[] = [];
  for (const [{ index, name }, span] of claims.variables)
    if (index >= 0 && name !== '') variables.push({ slot: index, name, ...extents.scopeAround(span) });
  variables.push(...closuresOf(claims, extents).filter(({ slot }) => !variables.some((other) => other.slot === slot)));

  const scopes: LocalScope[] = [{ ...extents.whole, variables: [] }];
  const open = [scopes[0]];
  for (const { slot, name, start, end: wanted } of variables.sort((a, b) => a.start - b.start || b.end - a.end)) {
    while (open[open.length - 1].end <= start) open.pop();
    let scope = open[open.length - 1];
    // Scopes must nest, although the IL of two blocks may be interleaved.
    const end = Math.min(wanted, scope.end);
    if (start !== scope.start || end !== scope.end) {
      scope = { start, end, variables: [] };
      scopes.push(scope);
      open.push(scope);
    }
    if (!scope.variables.some((other) => other.slot === slot || other.name === name)) scope.variables.push({ slot, name });
  }
  return scopes;
}

// The names of a method's slots, and the IL in which each is in scope.

import { isClosureType } from '../../compiler/names/closures.ts';
import type { LocalScope, OffsetRange } from '../../metadata/write/debug-info.ts';
import type { MethodClaims } from '../origins/claims.ts';
import { type OriginSpan, Role, type Run } from '../origins/index.ts';

/** The IL that each block and statement of a method covers, with all that is inside it. */
export class Extents {
  readonly whole: OffsetRange;
  private readonly runs: readonly Run[];
  private readonly home: OriginSpan;
  private ranges: Map<OriginSpan, OffsetRange> | null = null;

  constructor(runs: readonly Run[], home: OriginSpan) {
    this.whole = { start: 0, end: runs[runs.length - 1].range.end };
    this.runs = runs;
    this.home = home;
  }

  /** Of a variable whose mentions are all in this span. One that a loop or a `catch` holds is in scope there, and any other in its block. */
  scopeAround(mentions: OriginSpan): OffsetRange {
    let span = mentions;
    while (span.role !== Role.Block && span.headEnd === span.end && span !== this.home && span.parent !== null) span = span.parent;
    if (span.parent === this.home) return this.whole;
    this.ranges ??= this.measure();
    return this.ranges.get(span) ?? this.whole;
  }

  /** A span starts with the first run inside it, and ends with the last. */
  private measure(): Map<OriginSpan, OffsetRange> {
    const { runs, home } = this;
    const ranges = new Map<OriginSpan, { start: number; end: number }>();
    for (let i = 0; i < runs.length; i++) {
      for (let span: OriginSpan | null = runs[i].span.step; span !== null && span !== home && !ranges.has(span); span = span.parent)
        ranges.set(span, { start: runs[i].range.start, end: -1 });
    }
    for (let i = runs.length - 1; i >= 0; i--) {
      for (let span: OriginSpan | null = runs[i].span.step; span !== null; span = span.parent) {
        const range = ranges.get(span);
        if (range === undefined || range.end >= 0) break;
        range.end = runs[i].range.end;
      }
    }
    return ranges;
  }
}

type Variable = LocalScope['variables'][number] & OffsetRange;

function variablesOf({ method, il, variables: mentions }: MethodClaims, extents: Extents): Variable[] {
  const variables: Variable[] = [];
  mentions.forEach((span, { index, name }) => {
    if (index < 0 || name === '') return;
    const { start, end } = extents.scopeAround(span);
    variables.push({ slot: index, name, start, end });
  });
  const slots = method.module.localVariables(il.localsToken, method.owner.args, method.typeArguments);
  for (let slot = 0; slot < slots.length; slot++) {
    if (!isClosureType(slots[slot].type) || variables.some((other) => other.slot === slot)) continue;
    // By this name, a debugger shows a closure's fields as variables.
    variables.push({ slot, name: `CS$<>8__locals${slot}`, start: 0, end: extents.whole.end });
  }
  return variables;
}

export function scopesOf(claims: MethodClaims, extents: Extents): LocalScope[] {
  const scopes: LocalScope[] = [{ start: 0, end: extents.whole.end, variables: [] }];
  if (claims.il.localsToken === 0) return scopes;
  const variables = variablesOf(claims, extents);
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

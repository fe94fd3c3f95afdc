// What a rebuild proves about each method and declaration of the original.

import { structuredPatch } from 'diff';
import type { Failure } from '../emit/units.ts';
import { documentationId } from '../symbols/doc-ids.ts';
import { type Member, Method } from '../symbols/members.ts';
import type { Module } from '../symbols/module.ts';
import type { TypeDef } from '../symbols/type-def.ts';
import { compareModules, type Difference } from './compare-il.ts';
import { prove } from './prover/prover.ts';

export interface CompileError {
  /** Within the export. It is empty, and `line` and `column` are 0, for an error of the whole compilation. */
  readonly file: string;
  readonly line: number;
  readonly column: number;
  readonly code: string;
  readonly message: string;
}

export type Verdict = 'same' | 'equivalent' | 'different' | 'not-compiling';

export interface MethodVerdict {
  /** Its documentation id. */
  readonly id: string;
  readonly token: number;
  readonly verdict: Verdict;
  readonly errors?: readonly CompileError[];
  /** Why it is `different`: as a rule, the first place at which the two part. */
  readonly note?: string;
  /** Whether all that is `different` is something that the compiler itself has changed between its versions. */
  readonly isCompilerChange?: boolean;
  /** The lines of a unified diff, from the original's IL to the rebuilt. */
  readonly diff?: readonly string[];
}

export interface DeclarationChange {
  /** Its documentation id, or `assembly`. */
  readonly id: string;
  readonly change: 'changed' | 'added' | 'removed';
  /** Lines that start with `-` for the original and `+` for the rebuilt. */
  readonly diff: readonly string[];
}

export interface Verdicts {
  readonly methods: readonly MethodVerdict[];
  readonly declarations: readonly DeclarationChange[];
  /** The errors that belong to no method above. */
  readonly errors: readonly CompileError[];
}

export interface Rebuild {
  /** Null if no cuts made it compile. */
  readonly module: Module | null;
  /** Each with the methods that were cut for it. */
  readonly errors: ReadonlyMap<CompileError, readonly Method[]>;
  readonly failures: readonly Failure[];
  /** The resources that only a full build would embed. */
  readonly omittedResources: ReadonlySet<string>;
}

const CONTEXT_LINES = 4;
/** Finding the shortest diff takes time by the square of its length. */
const MAX_EDITS = 2000;

function linesOf(text: string | null, sign: string): string[] {
  return (text?.split('\n').slice(0, -1) ?? []).map((line) => sign + line);
}

export function diffLines(before: string | null, after: string | null, context = CONTEXT_LINES): string[] {
  const patch = structuredPatch('', '', before ?? '', after ?? '', '', '', { context, maxEditLength: MAX_EDITS });
  if (!patch) return [...linesOf(before, '-'), ...linesOf(after, '+')];
  return patch.hunks.flatMap((hunk) => [`@@ -${hunk.oldStart},${hunk.oldLines} +${hunk.newStart},${hunk.newLines} @@`, ...hunk.lines]);
}

function declarationChange({ symbol, before, after }: Difference): DeclarationChange {
  const id = symbol ? documentationId(symbol) : 'assembly';
  if (before === null || after === null) return { id, change: before === null ? 'added' : 'removed', diff: [] };
  return { id, change: 'changed', diff: diffLines(before, after, 0).filter((line) => !line.startsWith('@')) };
}

/** With `selection`, only these and what is in them are judged, and each method that differs has its diff. */
export function judge(original: Module, rebuild: Rebuild, selection: readonly (TypeDef | Member)[] | null): Verdicts {
  const comparison = compareModules(original, rebuild.module, (name) => !rebuild.omittedResources.has(name));
  const selected = new Set(selection?.map(documentationId));
  const isSelected = (symbol: TypeDef | Member | null): boolean => {
    if (selection === null || symbol === null) return selection === null;
    const parent = (symbol instanceof Method ? symbol.association : null) ?? symbol.declaring;
    return selected.has(documentationId(symbol)) || isSelected(parent);
  };
  const errorsOf = new Map<Method, CompileError[]>();
  for (const [error, methods] of rebuild.errors) {
    for (const method of new Set(methods)) if (!errorsOf.get(method)?.push(error)) errorsOf.set(method, [error]);
  }
  const failures = new Map(rebuild.failures.map(({ token, reason }) => [token, `could not be decompiled: ${reason}`]));
  const differences = new Map(comparison.methods.map((difference) => [difference.symbol, difference]));

  // Generated code that no method uses is listed only if it differs.
  const unused = comparison.methods.map(({ symbol }) => symbol).filter((symbol) => symbol instanceof Method);
  const methods = [...new Set([...comparison.authored, ...unused])].filter(isSelected).map((method): MethodVerdict => {
    const known = { id: documentationId(method), token: method.token };
    const [errors, difference] = [errorsOf.get(method), differences.get(method)];
    if (errors || comparison.rebuilt === null) return { ...known, verdict: 'not-compiling', errors: errors ?? [] };
    if (!difference) return { ...known, verdict: 'same' };
    const diff = selection ? diffLines(difference.before, difference.after) : undefined;
    const proof = prove(comparison.original, comparison.rebuilt, difference.name);
    if (proof.outcome === 'equivalent') return { ...known, verdict: 'equivalent', diff };
    const note = failures.get(method.token) ?? proof.reason;
    return { ...known, verdict: 'different', note, isCompilerChange: proof.outcome === 'compiler' || undefined, diff };
  });
  // What was cut out has its error to show already.
  const isCut = ({ symbol }: Difference): boolean => symbol instanceof Method && errorsOf.has(symbol);
  const changed = rebuild.module ? comparison.declarations.filter((difference) => isSelected(difference.symbol) && !isCut(difference)) : [];
  const placed = new Set(methods.flatMap(({ errors = [] }) => errors));
  const errors = selection && rebuild.module ? [] : [...rebuild.errors.keys()].filter((error) => !placed.has(error));
  return { methods, declarations: changed.map(declarationChange), errors };
}

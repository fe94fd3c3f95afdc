// Says which IL each stretch of a text comes from. Every instruction of the printed code belongs to one span.
// Nodes keep their offsets through the rewrites (`claims.ts`), and the instructions that were erased follow them (`erased.ts`).

import type { Span } from '../../csharp/print/index.ts';
import type { Part } from '../../csharp/print/parts.ts';
import { BadImageError } from '../../metadata/blob.ts';
import { Event, Method, Property } from '../../symbols/members.ts';
import { TypeDef } from '../../symbols/type-def.ts';
import { authorOf } from '../authors.ts';
import type { Declared } from '../describe.ts';
import { Claims, type MethodClaims, type Recorder } from './claims.ts';
import { countWhile } from './lines.ts';
import { Names } from './names.ts';
import { Owners } from './owners.ts';
import { type IlRange, type OriginSpan, Role, SpanTree } from './spans.ts';

export interface Origins {
  /** In order of their starts, outer ones first. */
  readonly spans: readonly OriginSpan[];
  /** For each method, its ranges in order, each with its span. They cover all its IL. */
  readonly methods: ReadonlyMap<Method, MethodOrigins>;
}

export interface MethodOrigins {
  /** Null where the text has none of its code, as for an automatic getter. */
  readonly claims: MethodClaims | null;
  readonly runs: readonly Run[];
}

export interface Run {
  readonly range: IlRange;
  readonly span: OriginSpan;
}

export function runAt(runs: readonly Run[], offset: number): Run | undefined {
  return runs[countWhile(runs, ({ range }) => range.end <= offset)];
}

/** The span that an instruction belongs to. */
export function spanAt({ methods }: Origins, method: Method, offset: number): OriginSpan | null {
  return runAt(methods.get(method)?.runs ?? [], offset)?.span ?? null;
}

function addRanges(tree: SpanTree, names: Names | null, claims: MethodClaims): MethodOrigins {
  const { method } = claims;
  const { instructions, shared } = new Owners(tree, claims);
  const runs: Run[] = [];
  let last: Run | undefined;
  for (let i = 0; i < instructions.length; i++) {
    const instruction = instructions[i];
    names?.refine(instruction);
    const { offset, end, isImplied } = instruction;
    const span = instruction.owner ?? claims.home;
    if (last?.span === span && last.range.isImplied === isImplied) last.range.end = end;
    else {
      const range = { method, start: offset, end, isImplied };
      span.ranges.push(range);
      last = { range, span };
      runs.push(last);
    }
  }
  for (const { instruction, span } of shared)
    span.ranges.push({ method, start: instruction.offset, end: instruction.end, isImplied: true });
  return { claims, runs };
}

function methodsIn(declared: Declared, found: Set<Method>): void {
  if (declared instanceof TypeDef) for (const inner of [...declared.methods, ...declared.nestedTypes]) methodsIn(inner, found);
  else if (declared instanceof Method) found.add(declared);
  else if (declared instanceof Property || declared instanceof Event) {
    const accessors = declared instanceof Event ? [declared.adder, declared.remover] : [declared.getter, declared.setter];
    for (const accessor of accessors) if (accessor) found.add(accessor);
  }
}

/** Where the text accounts for a method whose code it does not show. `homes` has the methods that start machines, and the machines' types. */
function homeOf(method: Method, { declarations }: SpanTree, homes: ReadonlyMap<Declared, OriginSpan>): OriginSpan | undefined {
  const find = (symbol: Declared | null): OriginSpan | undefined => (symbol ? (homes.get(symbol) ?? declarations.get(symbol)) : undefined);
  let home = find(method) ?? find(method.association) ?? find(method.declaring) ?? find(authorOf(method));
  for (let def = method.declaring.declaring; def !== null; def = def.declaring) home ??= find(def);
  return home;
}

/** 0 for a method without IL, or with a damaged header. */
export function codeSize(method: Method): number {
  try {
    return method.hasBody ? method.readBody().code.length : 0;
  } catch (error) {
    if (error instanceof BadImageError) return 0;
    throw error;
  }
}

/** The recorder watched the emitter make the syntax, and marked it for the printer. */
export function originsOf(text: string, tokens: readonly Span[], parts: readonly Part[], recorder: Recorder): Origins {
  const tree = new SpanTree(text, tokens, parts);
  const names = recorder.notesNames ? new Names(tree) : null;
  const methods = new Map<Method, MethodOrigins>();
  const homes = new Map<Declared, OriginSpan>();
  const unprinted = new Set<Method>();
  for (const claims of new Claims(tree, recorder).methods.values()) {
    const { method, body, home } = claims;
    if (method.hasBody) methods.set(method, addRanges(tree, names, claims));
    if (body.sources === null) continue;
    for (const declared of [body.method.definition, method.declaring]) {
      homes.set(declared, home);
      methodsIn(declared, unprinted);
    }
  }
  for (const [declared, { parent }] of tree.declarations) if (!(parent?.declared instanceof TypeDef)) methodsIn(declared, unprinted);
  for (const method of unprinted) {
    const span = methods.has(method) ? undefined : homeOf(method, tree, homes);
    const end = span ? codeSize(method) : 0;
    if (span === undefined || end === 0) continue;
    const range = { method, start: 0, end, isImplied: true };
    span.ranges.push(range);
    methods.set(method, { claims: null, runs: [{ range, span }] });
  }
  const spans = tree.root.ranges.length > 0 ? [tree.root, ...tree.all] : tree.all;
  return { spans: spans.sort((a, b) => a.start - b.start || b.end - a.end || a.depth - b.depth), methods };
}

export { type IlRange, type OriginSpan, Role };

// Says which IL each stretch of a text comes from. Every instruction of the printed code belongs to one span.
// Nodes keep their offsets through the rewrites (`claims.ts`), and the instructions that were erased follow them (`erased.ts`).

import { BadImageError } from '../../metadata/blob.ts';
import { Event, Method, Property } from '../../symbols/members.ts';
import { TypeDef } from '../../symbols/type-def.ts';
import { authorOf } from '../authors.ts';
import type { Declared } from '../describe.ts';
import { Claims, type MethodClaims } from './claims.ts';
import { countWhile } from './lines.ts';
import { Names } from './names.ts';
import { type Owned, Owners } from './owners.ts';
import type { Recorder } from './recorder.ts';
import { type IlRange, type OriginSpan, type Printed, Role, SpanTree } from './spans.ts';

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
  /** Instructions of those runs that also stand for a step which has none of its own. */
  readonly shared: readonly Run[];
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

/** May give an instruction another owner, before the runs are made. */
type Refinement = (instruction: Owned) => void;

function runsOf({ instructions, shared }: Owners, claims: MethodClaims, refine: Refinement): MethodOrigins {
  const { method } = claims;
  const runs: Run[] = [];
  let last: Run | null = null;
  for (let i = 0; i < instructions.length; i++) {
    const instruction = instructions[i];
    refine(instruction);
    const { end, isImplied } = instruction;
    const span = instruction.owner ?? claims.home;
    if (last !== null && last.span === span && last.range.isImplied === isImplied) last.range.end = end;
    else {
      last = { range: { method, start: instruction.offset, end, isImplied }, span };
      runs.push(last);
    }
  }
  const sharedRuns = shared.map(({ instruction: { offset, end }, span }) => ({
    range: { method, start: offset, end, isImplied: true },
    span,
  }));
  return { claims, runs, shared: sharedRuns };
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
export function originsOf(printed: Printed, recorder: Recorder): Origins {
  const tree = new SpanTree(printed, recorder.wordings, true);
  const names = new Names(tree);
  const methods = methodOrigins(tree, recorder, (instruction) => names.refine(instruction));
  const ranges = new Map<OriginSpan, IlRange[]>();
  for (const { runs, shared } of methods.values())
    for (const { range, span } of [...runs, ...shared]) if (!ranges.get(span)?.push(range)) ranges.set(span, [range]);
  for (const [span, own] of ranges) span.ranges = own;
  const spans = ranges.has(tree.root) ? [tree.root, ...tree.all] : tree.all;
  return { spans: spans.sort((a, b) => a.start - b.start || b.end - a.end || a.depth - b.depth), methods };
}

/** The part of the origins that leads from IL to the text. It leaves the spans without their ranges. */
export function methodOrigins(tree: SpanTree, recorder: Recorder, refine: Refinement): Map<Method, MethodOrigins> {
  const methods = new Map<Method, MethodOrigins>();
  const homes = new Map<Declared, OriginSpan>();
  const unprinted = new Set<Method>();
  for (const claims of new Claims(tree, recorder).methods.values()) {
    const { method, body, home } = claims;
    if (method.hasBody) methods.set(method, runsOf(new Owners(tree, claims, recorder.takeFlatCode(method)), claims, refine));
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
    methods.set(method, { claims: null, runs: [{ range: { method, start: 0, end, isImplied: true }, span }], shared: [] });
  }
  return methods;
}

export { type IlRange, type OriginSpan, Role };

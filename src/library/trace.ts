// Explains a stack trace: each frame that is in the inputs gets its author's name for it, and the C# around the place where it was.

import { authorOf, moveNextOf } from '../analysis/authors.ts';
import { describe, displayName } from '../analysis/describe.ts';
import type { CodeLine, FrameMember, TraceLine, TraceResult } from '../analysis/trace/answers.ts';
import { type PrintedFrame, readTrace } from '../analysis/trace/frames.ts';
import { FrameMethods, isSameBuild, runningMethod } from '../analysis/trace/methods.ts';
import { type Callee, callSites, throwSites } from '../analysis/trace/sites.ts';
import { isLambda, localFunctionName } from '../compiler/names/closures.ts';
import { rowOf } from '../metadata/schema.ts';
import { originalOf } from '../notes/overlay.ts';
import type { Method } from '../symbols/members.ts';
import type { Module } from '../symbols/module.ts';
import type { Decompiler } from './decompiler.ts';
import type { Engine } from './engine.ts';
import { OptionError, reasonOf } from './errors.ts';
import { modulesOf } from './explore.ts';
import { MemberCode } from './member-code.ts';

export const MAX_TRACE_LENGTH = 16 << 20;
const CONTEXT_LINES = 2;
const UNMARKED_LINES = 12;
/** An awaited task puts up to this many frames between a method and its caller. */
const FRAMES_KEPT = 8;
/** The frame below this one is that of an async method itself, and not of its state machine. */
const STARTS_MACHINE = /^System\.Runtime\.CompilerServices\.Async\w+(?:`1)?\.Start$/;
const EXCEPTION_NAME = /(?<![\w.])(?:\w+[.+])*(\w*Exception)(?:`\d+\S*)?(?=:| \(0x|\s*$|")/g;

type Finding = Pick<FrameMember, 'evidence'> & { readonly offsets: readonly number[] };

/** The statement or clause that an offset is in, if any. */
type StepAt = (offset: number) => object | null;

function titleOf(method: Method): string {
  const outer = method.declaring.declaring;
  const kickoff = outer?.methods.find((other) => moveNextOf(other)?.declaring === method.declaring) ?? method;
  const local = localFunctionName(kickoff);
  const name = displayName(authorOf(method) ?? method);
  return local !== null ? `${name}, in local function ${local}` : isLambda(kickoff) ? `${name}, in a lambda` : name;
}

/** The offsets of the statements that the input's PDB has on a line. */
function offsetsOnLine({ module, token }: Method, line: number): number[] {
  return (line > 0 && module.symbols.pdb?.lines(token).flatMap((point) => (point.line === line ? point.offset : []))) || [];
}

function excerpt(code: MemberCode, method: Method, marked: ReadonlySet<number>): CodeLine[] {
  const texts = code.origins.text.split('\n');
  const [first, last] = code.extentOf(method);
  const shown = new Set<number>();
  const show = (from: number, to: number): void => {
    for (let line = Math.max(from, 1); line <= Math.min(to, texts.length - 1); line++) shown.add(line);
  };
  if (marked.size === 0) show(first, Math.min(last, first + UNMARKED_LINES - 1));
  for (const line of marked) show(Math.max(line - CONTEXT_LINES, Math.min(line, code.firstLine)), line + CONTEXT_LINES);
  return [...shown].sort((a, b) => a - b).map((line) => ({ line, text: texts[line - 1], isMarked: marked.has(line) }));
}

class Tracer {
  readonly notes = new Set<string>();
  /** By the input as it was built. A trace has its names, and not those that notes have given since. */
  private readonly engines: ReadonlyMap<Module, Engine>;
  private readonly methods: FrameMethods;
  private readonly code = new Map<object, MemberCode>();
  /** A deep recursion repeats the same few frames. */
  private readonly explained = new Map<string, FrameMember[]>();
  /** The frames since the last that threw, nearest first. */
  private above: Callee[] = [];
  /** The names of the exceptions whose frames are still to end, innermost last. */
  private exceptions: string[] = [];
  private hasFrames = false;
  /** Between a separator and the next frame, which either awaited the frames above or caught their exception. */
  private separator = '';

  constructor(assemblies: readonly Decompiler[], frames: readonly PrintedFrame[]) {
    this.engines = new Map(assemblies.map(({ engine }) => [originalOf(engine.system.main), engine]));
    this.methods = new FrameMethods(modulesOf(assemblies).map(originalOf), frames);
  }

  /** Text that is no frame may name an exception, or end an inner one's frames. */
  passText(text: string): void {
    const names = [...text.slice(0, 10_000).matchAll(EXCEPTION_NAME)].map(([, name]) => name);
    if (names.length > 0) {
      this.exceptions = [...(this.hasFrames ? [] : this.exceptions), ...names];
      [this.above, this.hasFrames] = [[], false];
    } else if (/---\s.*\s---/.test(text.slice(0, 1000))) this.separator = text;
    else if (text.trim() === '') this.above = [];
  }

  explain(frame: PrintedFrame, text: string): FrameMember[] {
    // In any language, an inner exception's last frame is that of the method which caught it, and this usually threw the next.
    if (
      this.separator !== '' &&
      (/inner/i.test(this.separator) || (this.exceptions.length > 1 && this.above[0]?.frame.path === frame.path))
    ) {
      if (this.exceptions.length > 1) this.exceptions.pop();
      this.above = [];
    }
    const methods = this.methods.find(frame);
    const context = this.above.map(({ frame: { path, part, parameters } }) => [path, part, parameters?.map(({ type }) => type)]);
    const key = JSON.stringify([text.slice(frame.start), context, this.exceptions.at(-1)]);
    const members = this.explained.get(key) ?? methods.flatMap((method) => this.memberOf(method, frame));
    this.explained.set(key, members);
    this.above = [{ frame, methods }, ...this.above.slice(0, FRAMES_KEPT)];
    [this.hasFrames, this.separator] = [true, ''];
    const located = members.filter(({ evidence }) => evidence !== 'none');
    return located.length > 0 ? located : members;
  }

  private memberOf(printed: Method, frame: PrintedFrame): FrameMember[] {
    try {
      const isStarting = STARTS_MACHINE.test(this.above[0]?.frame.path ?? '');
      const running = isStarting ? printed : runningMethod(printed, frame.part);
      const engine = this.engines.get(running.module) as Engine;
      const method = engine.system.main.methodDef(rowOf(running.token));
      const isOtherBuild = !isSameBuild(frame, method.module) || (frame.token !== 0 && frame.token !== printed.token);
      if (isOtherBuild) this.notes.add(`the trace is of another build of ${method.module.name}, so its offsets and lines are not used`);
      const author = authorOf(method) ?? method;
      const known = this.code.get(author);
      const code = known?.origins.methods.has(method) ? known : MemberCode.around(engine, method);
      this.code.set(author, code);
      const { evidence, offsets } = this.locate(running, isOtherBuild ? { ...frame, offset: -1, line: 0 } : frame, (offset) =>
        code.stepAt(method, offset),
      );
      const byLine = new Map(offsets.toReversed().map((offset) => [code.lineAt(method, offset), { method: method.token, offset }]));
      byLine.delete(0);
      const sites = [...byLine].sort(([a], [b]) => a - b).map(([, site]) => site);
      const lines = excerpt(code, method, new Set(byLine.keys()));
      return [{ ...describe(author), title: titleOf(method), evidence: sites.length > 0 ? evidence : 'none', sites, code: lines }];
    } catch (error) {
      this.notes.add(`${frame.path} could not be decompiled: ${reasonOf(error)}`);
      return [];
    }
  }

  /** An offset or a line gives the statement, since optimised code reports where that starts. The frame above gives the call in it. */
  private locate(method: Method, frame: PrintedFrame, stepAt: StepAt): Finding {
    const hasOffset = frame.offset >= 0;
    const starts = (hasOffset ? [frame.offset] : offsetsOnLine(method, frame.line)).filter((offset) => stepAt(offset) !== null);
    const steps = new Set(starts.map((offset) => stepAt(offset)));
    const within = this.sitesIn(method, stepAt, (offset) => steps.has(stepAt(offset)));
    const evidence = hasOffset ? 'offset' : 'line';
    if (within.offsets.length > 0) return { evidence, offsets: within.offsets };
    const anywhere = this.sitesIn(method, stepAt, () => true);
    // A line may be from another build, and an offset in inlined or merged code may be some statements early.
    const isTrusted = starts.length > 0 && (anywhere.offsets.length === 0 || (hasOffset && anywhere.evidence === 'throw'));
    if (isTrusted) return { evidence, offsets: starts };
    const next = hasOffset ? anywhere.offsets.find((offset) => offset >= frame.offset) : undefined;
    return next === undefined ? anywhere : { evidence, offsets: [next] };
  }

  private sitesIn(method: Method, stepAt: StepAt, isPossible: (offset: number) => boolean): Finding {
    const calls = callSites(method, this.above, [...this.engines.keys()], isPossible);
    if (calls.length > 0 || (this.above.length > 0 && this.separator === '')) return { evidence: 'call', offsets: calls };
    const isThrow = (offset: number): boolean => isPossible(offset) && stepAt(offset) !== null;
    return { evidence: 'throw', offsets: throwSites(method, this.exceptions.at(this.above.length > 0 ? -2 : -1) ?? '', isThrow) };
  }
}

/** The text may be a log or JSON with any number of traces in it. Throws an `OptionError` if it is longer than 16 MB. */
export function trace(assemblies: readonly Decompiler[], text: string): TraceResult {
  if (text.length > MAX_TRACE_LENGTH) throw new OptionError('the text is longer than 16 MB; give only the part with the stack trace');
  const printed = readTrace(text);
  const tracer = new Tracer(
    assemblies,
    printed.flatMap(({ frame }) => frame ?? []),
  );
  const lines = printed.map(({ text: own, frame }): TraceLine => {
    if (frame === null || frame.start > 0) tracer.passText(frame ? own.slice(0, frame.start).trim() || '-' : own);
    if (frame === null) return { text: own, frame: null, members: [] };
    const members = tracer.explain(frame, own);
    if (own.includes('---', frame.end)) tracer.passText(own.slice(frame.end));
    return { text: own, frame: { start: frame.start, end: frame.end }, members };
  });
  if (!lines.some(({ frame }) => frame !== null)) tracer.notes.add('the text holds no stack frame');
  else if (!lines.some(({ members }) => members.length > 0)) tracer.notes.add('no frame of the trace is in these assemblies');
  return { lines, notes: [...tracer.notes] };
}

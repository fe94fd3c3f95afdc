import { documentInfoOf } from '../analysis/debugging/index.ts';
import { type Origins, originsOf } from '../analysis/origins/index.ts';
import { type FlatCode, Recorder } from '../analysis/origins/recorder.ts';
import { printWithSpans, type Span } from '../csharp/print/index.ts';
import type { Part } from '../csharp/print/parts.ts';
import { Kind, type Syntax, syntax } from '../csharp/syntax.ts';
import type { Unit } from '../emit/units.ts';
import type { DocumentInfo } from '../metadata/write/debug-info.ts';
import type { Engine } from './engine.ts';
import type { Work } from './tasks.ts';

export interface TextWithOrigins extends Origins {
  readonly text: string;
  /** Its keywords, names and literals. */
  readonly tokens: readonly Span[];
  readonly parts: readonly Part[];
  /** Null where the work has no C#. */
  readonly unit: Unit | null;
}

export interface OriginOptions {
  /** What to print before the text. */
  readonly heading?: readonly Syntax[];
}

function emitRecorded(engine: Engine, work: Work, recorder: Recorder): Unit | null {
  const { context } = engine;
  context.observer = recorder;
  try {
    return engine.emit(work);
  } finally {
    context.observer = null;
  }
}

/** The C# that `engine.run` gives for the work, with the IL that each stretch of it comes from. */
export function textWithOrigins(engine: Engine, work: Work, { heading = [] }: OriginOptions = {}): TextWithOrigins {
  const recorder = new Recorder(true);
  const unit = emitRecorded(engine, work, recorder);
  const printed = printWithSpans(syntax(Kind.File, [...heading, ...(unit?.syntax.kids ?? [])]), recorder.wordings);
  return { text: printed.text, tokens: printed.spans, parts: printed.parts, unit, ...originsOf(printed, recorder) };
}

/** The same C#, with what a PDB says of it. Null where the work has none. */
export function textWithDebugInfo(
  engine: Engine,
  work: Work,
  flatCode?: FlatCode,
): { text: string; unit: Unit; debugInfo: DocumentInfo } | null {
  const recorder = new Recorder(false, flatCode);
  const unit = emitRecorded(engine, work, recorder);
  if (unit === null) return null;
  const printed = printWithSpans(unit.syntax, recorder.wordings, false);
  return { text: printed.text, unit, debugInfo: documentInfoOf(unit.syntax, printed, recorder) };
}

import { Recorder } from '../analysis/origins/claims.ts';
import { type Origins, originsOf } from '../analysis/origins/index.ts';
import { printWithSpans, type Span } from '../csharp/print/index.ts';
import type { Part } from '../csharp/print/parts.ts';
import { Kind, type Syntax, syntax } from '../csharp/syntax.ts';
import type { Unit } from '../emit/units.ts';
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
  /** `false` gives no span to a name or a literal, which is quicker. */
  readonly names?: boolean;
}

/** The C# that `engine.run` gives for the work, with the IL that each stretch of it comes from. */
export function textWithOrigins(engine: Engine, work: Work, { heading = [], names = true }: OriginOptions = {}): TextWithOrigins {
  const { context } = engine;
  const recorder = new Recorder(names);
  let unit: Unit | null;
  context.observer = recorder;
  try {
    unit = engine.emit(work);
  } finally {
    context.observer = null;
  }
  const { text, spans: tokens, parts } = printWithSpans(syntax(Kind.File, [...heading, ...(unit?.syntax.kids ?? [])]), recorder);
  return { text, tokens, parts, unit, ...originsOf(text, tokens, parts, recorder) };
}

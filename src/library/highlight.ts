import { printWithSpans, SpanKind } from '../csharp/print/index.ts';
import type { Syntax } from '../csharp/syntax.ts';

/** What to put before and after each kind of token, such as a terminal's colour codes. */
export type Palette = Readonly<Record<'keyword' | 'type' | 'string' | 'number' | 'comment', readonly [before: string, after: string]>>;

const COLOURS: Readonly<Partial<Record<SpanKind, keyof Palette>>> = {
  [SpanKind.Keyword]: 'keyword',
  [SpanKind.Type]: 'type',
  [SpanKind.String]: 'string',
  [SpanKind.Number]: 'number',
  [SpanKind.Comment]: 'comment',
  [SpanKind.Directive]: 'comment',
};
const IL_TOKEN = /(\/\/.*)|("(?:[^"\\\n]|\\.)*")|'(?:[^'\\\n]|\\.)*'|(\bIL_[0-9a-f]+\b)|((?<=IL_\w+: +)[a-z][\w.]*|(?<=^ *)\.[a-z]+)/gm;

export function paintCSharp(syntax: Syntax, palette: Palette): string {
  const { text, spans } = printWithSpans(syntax);
  let painted = '';
  let done = 0;
  for (const { kind, start, end } of spans) {
    const colour = COLOURS[kind];
    if (colour === undefined || start < done) continue;
    painted += text.slice(done, start) + palette[colour][0] + text.slice(start, end) + palette[colour][1];
    done = end;
  }
  return painted + text.slice(done);
}

export function paintIl(text: string, palette: Palette): string {
  return text.replace(IL_TOKEN, (token, comment?: string, string?: string, label?: string, word?: string) => {
    const around = comment ? palette.comment : string ? palette.string : label ? palette.number : word ? palette.keyword : null;
    return around ? around[0] + token + around[1] : token;
  });
}

// Reads stack frames out of a text. Words such as "at" and "in" differ by language, so a frame is known by its shape alone.
//
//   .NET    at Acme.Repo`1.Rows(String[] keys)+MoveNext() in /src/Repo.cs:line 4
//           at Acme.Repo`1.Parse(String s) in Acme.dll:token 0x6000002+0x1a
//   Mono    at Acme.Repo`1+<Rows>d__0[T].MoveNext () [0x0002a] in <8f2c484307284b51944a1a13a14c0266>:0
//   Unity   Acme.Repo`1/<Rows>d__0:MoveNext () (at Assets/Repo.cs:4)

import { withoutKeyword } from '../query.ts';

export interface PrintedParameter {
  /** Without its namespace, type arguments and arity, in lower case, as in `int32[]` or `list`. */
  readonly type: string;
  /** Empty where it is not printed. */
  readonly name: string;
}

export interface PrintedFrame {
  /** Where its name and parameters are in the line. */
  readonly start: number;
  readonly end: number;
  /** The type and the method, joined by dots, without type arguments. */
  readonly path: string;
  /** How many type parameters the method is printed with. */
  readonly arity: number;
  /** Null where no list is printed. */
  readonly parameters: readonly PrintedParameter[] | null;
  /** The method of its state machine that was running, as in `+MoveNext()`; or empty. */
  readonly part: string;
  /** 0 where it is not printed. */
  readonly token: number;
  /** -1 where it is not printed. */
  readonly offset: number;
  /** In hex, the id of the module's build that Mono prints; or empty. */
  readonly build: string;
  /** 0 where it is not printed. */
  readonly line: number;
}

export interface PrintedLine {
  readonly text: string;
  readonly frame: PrintedFrame | null;
}

/** Crash reports give type arguments with their assemblies, and so with spaces. */
const QUALIFIED_ARGUMENTS = /(?<=\w)\[\[[^()\n]{0,2000}?\]\](?=[.+(,)&[]|\s)/g;
const NAME = String.raw`(?:[^\s("']|(?<=,) (?=\w))+`;
const FRAME = new RegExp(String.raw`(?<![^\s"'])(?<!, )(${NAME}) ?\(([^()]*)\)(?:\+([^\s(]+)\(\))?`, 'g');
/** What may follow a frame: nothing, a place in one of the runtimes' forms, or the next frame or a separator on the same line. */
const ENDING = /^\s*(?:$|["',]|\[0x|<0x|\(at |\+ ?0x|IL_|---|in |\S+ .{1,1000}:\S* ?\d|\S{1,12}\s+[^\s(]+ ?\()/;
/** One that is cut off matches too, so that no stretch is scanned twice. */
const JSON_STRING = /"[^"\\]*(?:\\.[^"\\]*)*"?/g;
const ESCAPED_BREAK = /(?:\\r)?\\n(?=\s|\\t|---)|(?:#015)?#012/g;
const ENTITIES: Readonly<Record<string, string>> = { '&lt;': '<', '&gt;': '>', '&amp;': '&' };

/** Takes the stack traces out of a line of JSON, or of a log that escapes its line breaks. */
function unescaped(line: string): string {
  const opened = line.replace(JSON_STRING, (literal) => {
    if (!/\\n|\\u00/.test(literal) || !literal.includes('(')) return literal;
    try {
      const text: string = JSON.parse(literal);
      // A logger may have put JSON into JSON.
      return text.includes('\n') ? `"${text}\n"` : `"${unescaped(text)}"`;
    } catch {
      return literal;
    }
  });
  return opened.replace(ESCAPED_BREAK, '\n').replace(/&(?:lt|gt|amp);/g, (entity) => ENTITIES[entity]);
}

/** Drops `[T]` and `<T>` after a name, and keeps the `<Rows>` that starts a generated one. */
export function withoutTypeArguments(name: string): string {
  let text = name;
  for (let depth = 0, previous = ''; previous !== text && depth < 20; depth++) {
    previous = text;
    text = text.replace(/(?<=[\p{L}\p{N}_])(?:<[^<>]+>|\[[^[\]]*[\p{L}\p{N}_][^[\]]*\])/gu, '');
  }
  return text;
}

/** The form of `PrintedParameter.type`. */
export function typeKey(name: string): string {
  const [, plain, suffix] = /^([^[*]*)(.*)$/s.exec(withoutTypeArguments(name).replace(/`\d+|[&@?]/g, '')) ?? ['', '', ''];
  const own = plain.slice(plain.search(/[^.+/]*$/)).toLowerCase();
  return withoutKeyword(own) + suffix;
}

function parametersIn(list: string): PrintedParameter[] {
  const plain = withoutTypeArguments(list.replace(QUALIFIED_ARGUMENTS, ''));
  if (plain.trim() === '') return [];
  return plain.split(/,(?!,*\])/).map((parameter) => {
    const [type = '', name = ''] = parameter.split(/\s+/).filter((word) => !/^(?:|ref|out|in|params|ByRef)$/.test(word));
    return { type: typeKey(type), name };
  });
}

function frameOf(name: string, list: string | undefined, rest: string): Omit<PrintedFrame, 'start' | 'end' | 'part'> {
  const [, token = '0', afterToken] = /token 0x([\da-f]+)\+0x([\da-f]+)/i.exec(rest) ?? [];
  const offset = afterToken ?? /(?:\[0x|\bIL_)([\da-f]+)/i.exec(rest)?.[1];
  const build = /<([\da-f]{32})[#>]/i.exec(rest)?.[1].toLowerCase() ?? '';
  // Unity's ahead-of-time builds print zeros for both.
  const isKnown = offset !== undefined && !(Number(`0x${offset}`) === 0 && /<0{32}>|<filename unknown>/.test(rest));
  return {
    path: withoutTypeArguments(name).replace(/::?|[+/]/g, '.'),
    arity: /[\p{L}\p{N}_][[<]([^[\]<>]+)[\]>]$/u.exec(name)?.[1].split(',').length ?? 0,
    parameters: list === undefined ? null : parametersIn(list),
    token: Number.parseInt(token, 16),
    offset: isKnown ? Number.parseInt(offset, 16) : -1,
    build: /[^0]/.test(build) ? build : '',
    line: afterToken === undefined ? Number(/\.\w+:(?:[^\s\d]+ ?)?(\d+)\W*$/.exec(rest.trimEnd().slice(-200))?.[1] ?? 0) : 0,
  };
}

/** A log may have joined the frames into one line. Each then gets a line of its own, with the word before it. */
function linesIn(text: string): PrintedLine[] {
  const blanked = text.replace(QUALIFIED_ARGUMENTS, (found) => `[${'T'.repeat(found.length - 2)}]`);
  const matches = [...blanked.matchAll(FRAME)].filter(
    ({ 0: whole, 1: name, index }) =>
      /[^.:][.:]/.test(name) && ENDING.test(blanked.slice(index + whole.length, index + whole.length + 1200)),
  );
  if (matches.length === 0) return [{ text, frame: null }];
  const starts = matches.map(({ index }, i) => {
    const from = i === 0 ? 0 : matches[i - 1].index + matches[i - 1][0].length;
    return i === 0 ? 0 : index - (/\s{1,8}\S{1,12}\s$/.exec(text.slice(Math.max(from, index - 21), index))?.[0].length ?? 0);
  });
  return matches.map(({ 0: whole, 1: name, 2: list, 3: part = '', index }, i) => {
    const own = text.slice(starts[i], starts[i + 1]);
    const [start, end] = [index - starts[i], index - starts[i] + whole.length];
    return { text: own, frame: { ...frameOf(name, list, own.slice(end)), start, end, part: withoutTypeArguments(part) } };
  });
}

export function readTrace(text: string): PrintedLine[] {
  const lines = text.replace(/^\uFEFF/, '').split(/\r\n?|\n/);
  if (lines.at(-1) === '') lines.pop();
  return lines.flatMap((line) => unescaped(line).split(/\r\n?|\n/)).flatMap(linesIn);
}

/** One frame that a user gives, which may also be a bare name before `IL_002a`. Null if the text is neither. */
export function readFrame(text: string): PrintedFrame | null {
  const [, name, rest] = /^\s*([^\s(]+)\s+(IL_[\da-f]+):?\s*$/i.exec(text) ?? [];
  if (name !== undefined) return { ...frameOf(name, undefined, rest), start: 0, end: name.length, part: '' };
  return readTrace(text).find(({ frame }) => frame !== null)?.frame ?? null;
}

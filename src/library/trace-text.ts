// An explained stack trace as lines of text, for the command, the page and agents.

import type { Site } from '../analysis/answers.ts';
import type { FrameMember, TraceResult } from '../analysis/trace/answers.ts';

export interface TraceRow {
  readonly text: string;
  /** `other` is what passes through. */
  readonly kind: 'other' | 'frame' | 'code' | 'marked';
  /** Where the row leads. */
  readonly member?: FrameMember;
  readonly site?: Site;
}

const MARGIN = '      ';

function doubtOf({ evidence, sites }: FrameMember): string {
  if (evidence === 'none') return 'nothing tells which line';
  return sites.length > 1 ? `one of ${sites.length} lines` : '';
}

function codeRows(member: FrameMember): TraceRow[] {
  const { code, sites } = member;
  const indent = code.reduce((least, { text }) => (text === '' ? least : Math.min(least, text.search(/\S/))), Number.MAX_VALUE);
  const width = `${code.at(-1)?.line}`.length;
  let marks = 0;
  return code.flatMap(({ line, text, isMarked }, i): TraceRow[] => {
    const site = sites[isMarked ? marks++ : Math.max(marks - 1, 0)];
    const own = `${MARGIN}${isMarked ? '>' : ' '} ${`${line}`.padStart(width)} | ${text.slice(indent)}`.trimEnd();
    const gap: TraceRow[] = i > 0 && code[i - 1].line + 1 < line ? [{ text: `${MARGIN}  ...`, kind: 'code', member, site }] : [];
    return [...gap, { text: own, kind: isMarked ? 'marked' : 'code', member, site }];
  });
}

/** A frame that repeats, as in a recursion, shows its code once. */
export function traceRows({ lines }: TraceResult): TraceRow[] {
  const shown = new Set<string>();
  const untabbed = (text: string): string => text.replaceAll('\t', '    ');
  return lines.flatMap(({ text, frame, members }): TraceRow[] => {
    if (frame === null || members.length === 0) return [{ text: untabbed(text), kind: 'other' }];
    return members.flatMap((member, i): TraceRow[] => {
      const key = JSON.stringify([member.path, member.token, member.title, member.sites]);
      const isRepeated = shown.has(key);
      shown.add(key);
      const choice = members.length > 1 && `candidate ${i + 1} of ${members.length}, in ${member.assembly}`;
      const remark = [doubtOf(member), choice, isRepeated && 'as above'].filter(Boolean).join('; ');
      const heading = `${text.slice(0, frame.start)}${member.title}${text.slice(frame.end).trimEnd()}${remark && `  [${remark}]`}`;
      return [{ text: untabbed(heading), kind: 'frame', member, site: member.sites[0] }, ...(isRepeated ? [] : codeRows(member))];
    });
  });
}

export function traceLines(result: TraceResult): string[] {
  return traceRows(result).map(({ text }) => text);
}

import { escapeInvisible } from '../csharp/print/literals.ts';
import { OptionError } from '../library/errors.ts';

export const PAGE_LINES = 200;
const PAGE_LENGTH = 12_000;
const MAX_LINE_LENGTH = 2000;

/** As many lines from `offset` as make a small answer. One that leaves something out ends by saying so. */
export function pageOf(lines: readonly string[], offset: number, footer?: string): string {
  if (offset > 0 && offset >= lines.length) throw new OptionError(`offset ${offset} is past the end: the answer has ${lines.length} lines`);
  const room = footer === undefined ? 0 : 1;
  let text = '';
  let end = offset;
  for (; end < lines.length && end < offset + PAGE_LINES - room; end++) {
    const whole = escapeInvisible(lines[end]);
    const excess = whole.length - MAX_LINE_LENGTH;
    const line = excess > 0 ? `${whole.slice(0, MAX_LINE_LENGTH)} [cut: ${excess} more characters]` : whole;
    if (text.length + line.length + (footer?.length ?? 0) > PAGE_LENGTH) break;
    text += `${line}\n`;
  }
  if (footer !== undefined) text += `${escapeInvisible(footer)}\n`;
  return end === lines.length ? text : `${text}[Cut after line ${end} of ${lines.length}. For more, call again with offset ${end}.]\n`;
}

// Answers as lines of text, for the command line and for agents. They are not yet escaped for a terminal.

import type { Capability, Change, DiffResult, SearchMatch, Usage, UsagesResult } from '../analysis/answers.ts';
import { stringLiteral } from '../csharp/print/literals.ts';

const LABEL_WIDTH = 16;
const MAX_SHOWN_LENGTH = 200;
const MAX_APIS_SHOWN = 6;

export function counted(count: number, noun: string, plural = `${noun}s`): string {
  return `${count} ${count === 1 ? noun : plural}`;
}

/** The first few, and how many more there are. */
export function someOf(items: readonly string[], limit = 3): string {
  return items.slice(0, limit).join(', ') + (items.length > limit ? ` and ${items.length - limit} more` : '');
}

/** The assembly is named only where there are several. */
export function entryLine(
  label: string,
  { name, assembly }: { readonly name: string; readonly assembly: string },
  isAmongMany: boolean,
): string {
  return `${label.padEnd(LABEL_WIDTH)}${isAmongMany ? `[${assembly}] ` : ''}${name}`;
}

function placeOf<T extends SearchMatch | Usage>(found: T): T {
  return found.resource === undefined ? found : { ...found, name: `resource ${found.resource}` };
}

/** A long text is cut down to the stretch around `focus`. */
function shortened(text: string, focus: RegExp): string {
  if (text.length <= MAX_SHOWN_LENGTH) return text;
  const start = Math.min(Math.max(text.search(focus) - MAX_SHOWN_LENGTH / 4, 0), text.length - MAX_SHOWN_LENGTH);
  const end = start + MAX_SHOWN_LENGTH;
  return `${start > 0 ? '...' : ''}${text.slice(start, end)}${end < text.length ? '...' : ''}`;
}

export function matchLine(found: SearchMatch, focus: RegExp, isAmongMany: boolean): string {
  const { match, text = '' } = found;
  if (match === 'name') return entryLine(found.kind, found, isAmongMany);
  const shown = shortened(text, focus);
  return `${entryLine(match, placeOf(found), isAmongMany)}: ${match === 'string' ? stringLiteral(shown) : shown}${found.encoding ? ` (${found.encoding})` : ''}`;
}

/** Each target, and under it its usages. Overloads that are not used are left out if others are. */
export function usagesLines({ targets, usages }: UsagesResult, isAmongMany: boolean): string[] {
  const lineOf = (usage: Usage): string =>
    `  ${entryLine(usage.usage, placeOf(usage), isAmongMany)}${usage.usage === 'binding' ? ' (possible)' : ''}${usage.sites.length > 1 ? ` (${usage.sites.length} times)` : ''}`;
  return [...new Map(targets.map((target) => [target.id, target])).values()].flatMap(({ id, name }) => {
    const own = usages.filter(({ target }) => target === id);
    return own.length === 0 && usages.length > 0 ? [] : [`${name}: ${counted(own.length, 'usage')}`, ...own.map(lineOf)];
  });
}

export function changeHeading({ change, kind, name, assembly, language, breaking }: Change, isAmongMany: boolean): string {
  const place = isAmongMany && kind !== 'assembly' ? `[${assembly}] ` : '';
  const remark = breaking.length > 0 ? ` (BREAKING: ${breaking.join('; ')})` : language === 'il' ? ' (not visible in C#)' : '';
  return `${change} ${kind} ${place}${name}${remark}`;
}

export function diffSummary({ changes, recompiled }: DiffResult, api: boolean): string {
  const count = (wanted: Change['change']): string => `${changes.filter(({ change }) => change === wanted).length} ${wanted}`;
  const breaking = api ? `; ${changes.filter((change) => change.breaking.length > 0).length} breaking` : '';
  const counts = changes.length === 0 ? 'No differences' : `${count('added')}, ${count('removed')}, ${count('changed')}${breaking}`;
  return counts + (recompiled > 0 ? `; ${counted(recompiled, 'member')} with other IL and the same C#, proven equivalent` : '');
}

/** A line for each kind of thing that a new version can reach and the old one could not. */
export function capabilityLines(capabilities: readonly Capability[]): string[] {
  return capabilities.map(({ kind, through }) => {
    const rest = through.length > MAX_APIS_SHOWN ? ` and ${through.length - MAX_APIS_SHOWN} more` : '';
    return `Newly reaches ${kind}: ${through.slice(0, MAX_APIS_SHOWN).join(', ')}${rest}`;
  });
}

// What `check` and `diff --used-by` found, as lines of text. They are not yet escaped for a terminal.

import type { CheckResult, LinkProblem, Place, ReachedChange, UpgradeBreak, UpgradeResult } from '../analysis/answers.ts';
import { capabilityLines, counted } from './answer-text.ts';

const MAX_PLACES = 4;
const MAX_LINE_NUMBERS = 6;
const MAX_DIRECT_CHANGES = 20;
const MAX_INDIRECT_TYPES = 20;
const MAX_NAMES_LENGTH = 70;
const HEADINGS: Readonly<Record<UpgradeBreak['when'], string>> = {
  run: 'Breaks the application as it is built',
  build: 'Breaks its next build',
  maybe: 'May break it, depending on how its source is written',
};

function limited<T>(items: readonly T[], limit: number, isAll: boolean): readonly T[] {
  return isAll ? items : items.slice(0, limit);
}

function placeText({ name, assembly, source, lines }: Place, isAmongMany: boolean): string {
  const numbers = lines.slice(0, MAX_LINE_NUMBERS).join(',') + (lines.length > MAX_LINE_NUMBERS ? ',...' : '');
  const position = source === null ? '' : ` at ${source.replace(/^.*[\\/]/s, '')}${numbers && `:${numbers}`}`;
  return `${isAmongMany ? `[${assembly}] ` : ''}${name}${position}`;
}

/** Where some are left out, each assembly's first place is kept before any second one. */
function placeLines(places: readonly Place[], isAmongMany: boolean, isAll: boolean): string[] {
  const firsts = new Set(new Map(places.toReversed().map((place) => [place.assembly, place])).values());
  const shown = limited(
    [...places.filter((place) => firsts.has(place)), ...places.filter((place) => !firsts.has(place))],
    MAX_PLACES,
    isAll,
  );
  const rest = places.length > shown.length ? [`and ${places.length - shown.length} more`] : [];
  return [...shown.map((place) => `in ${placeText(place, isAmongMany)}`), ...rest];
}

function problemLines({ problem, kind, name, assembly, reason, places }: LinkProblem, isAll: boolean): string[] {
  const home = kind === 'assembly' || assembly === '' ? '' : `[${assembly}] `;
  return [`${problem} ${kind} ${home}${name}: ${reason}`, ...placeLines(places, true, isAll).map((line) => `    ${line}`)];
}

/** `isComplete` is whether every input could be read. */
export function checkLines({ checked, frameworks, problems }: CheckResult, isAll: boolean, isComplete = true): string[] {
  const against = frameworks.length > 0 ? `, on ${frameworks.join(' and ')}` : '';
  const outcome = problems.length === 0 ? 'No problems' : counted(problems.length, 'problem');
  const caveat = isComplete ? '' : 'Incomplete, as some files cannot be read. ';
  return [
    ...problems.flatMap((problem) => problemLines(problem, isAll)),
    `${caveat}${outcome} in ${counted(checked.length, 'assembly', 'assemblies')}${against}`,
  ];
}

/** A line for each type, with the names of its members. */
function linesByType(changes: readonly ReachedChange[]): string[] {
  const types = new Map<string, Set<string>>();
  for (const { name } of changes) {
    const [, type = name, member = ''] = /^(.*?)\.([^.<(]+(?:<[^(]*>)?\(.*|[^.]+\.(?:get|set|add|remove)|\.cctor\(\))$/.exec(name) ?? [];
    types.set(type, (types.get(type) ?? new Set<string>()).add(member.replace(/[<(].*|\.\w+$/, '') || 'static constructor'));
  }
  const lines = [...types].slice(0, MAX_INDIRECT_TYPES).map(([type, members]) => {
    const shown: string[] = [];
    for (const member of members) if (shown.join(', ').length < MAX_NAMES_LENGTH) shown.push(member);
    return `${type}: ${shown.join(', ')}${members.size > shown.length ? ` and ${members.size - shown.length} more` : ''}`;
  });
  return types.size > lines.length ? [...lines, `and members of ${counted(types.size - lines.length, 'more type')}`] : lines;
}

function section(heading: string, count: number, lines: readonly string[]): string[] {
  return count === 0 ? [] : [`${heading} (${count}):`, ...lines.map((line) => `  ${line}`), ''];
}

/** `howToSeeAll` is null for the whole answer. Otherwise a long one is shortened, and ends with that. */
export function upgradeLines({ breaks, changed, newlyReaches }: UpgradeResult, api: boolean, howToSeeAll: string | null): string[] {
  const isAll = howToSeeAll === null;
  const isAmongMany = new Set([...breaks, ...changed].flatMap(({ places }) => places.map(({ assembly }) => assembly))).size > 1;
  const breakLines = ({ name, reason, places }: UpgradeBreak): string[] => [
    `${name}: ${reason}`,
    ...placeLines(places, isAmongMany, isAll).map((line) => `    ${line}`),
  ];
  const changeLine = ({ name, change, distance, places }: ReachedChange): string => {
    const shown = limited(places, 1, isAll).map((place) => placeText(place, isAmongMany));
    const from = shown.length === 0 ? '' : `, ${distance > 1 ? 'reached from' : 'in'} ${shown.join('; ')}`;
    return `${name}${change === 'changed' ? '' : ` (override ${change})`}${from}${places.length > shown.length ? ` and ${places.length - shown.length} more` : ''}`;
  };
  const direct = changed.filter(({ distance }) => distance === 1);
  const indirect = changed.filter(({ distance }) => distance > 1);
  const isListed = isAll || indirect.length <= MAX_INDIRECT_TYPES;
  const directLines = limited(direct, MAX_DIRECT_CHANGES, isAll).map(changeLine);
  const isCut = directLines.length < direct.length;
  const sure = breaks.filter(({ when }) => when !== 'maybe').length;
  const counts = [
    sure === 0 ? 'Nothing is known to break' : counted(sure, 'break'),
    ...(breaks.length > sure ? [`${breaks.length - sure} possible`] : []),
    ...(api ? [] : [`${counted(changed.length, 'reached member')} changed`]),
  ];
  return [
    ...Object.entries(HEADINGS).flatMap(([when, heading]) => {
      const own = breaks.filter((each) => each.when === when);
      return section(heading, own.length, own.flatMap(breakLines));
    }),
    ...section('Changed code that it calls', direct.length, [
      ...directLines,
      ...(isCut ? [`and ${direct.length - directLines.length} more`] : []),
    ]),
    ...section('Changed code that it reaches indirectly', indirect.length, isListed ? indirect.map(changeLine) : linesByType(indirect)),
    ...capabilityLines(newlyReaches),
    counts.join(', ') + (isCut || !isListed ? `; ${howToSeeAll}` : ''),
  ];
}

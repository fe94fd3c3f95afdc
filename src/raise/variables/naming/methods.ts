// What the name of a method says of its result.

import { localFunctionName } from '../../../compiler/names/closures.ts';
import type { Method } from '../../../symbols/members.ts';
import { camelCase, participle, remembered, wordSet } from './words.ts';

export enum Action {
  Other,
  /** It gets or makes what its noun names. */
  Yields,
  /** It reads or converts, so its noun may be only a format. */
  Reads,
  /** It gives its receiver again, or a part of it or another view. */
  Keeps,
  /** It gives one element of its receiver. */
  Picks,
  /** It gives its argument, changed. */
  Changes,
  /** Its name is a statement about its argument, such as `IsEmpty`. */
  Asks,
}

export interface MethodName {
  readonly action: Action;
  /** The whole name as a variable's. */
  readonly whole: string;
  /** It starts with `Try`. */
  readonly isAttempt: boolean;
  readonly verb: string;
  /** What follows the verb, up to any preposition. */
  readonly noun: string;
  /** What the verb leaves behind, if it is of those in `DONE` or `CHANGES`. */
  readonly done: string;
}

const YIELDS = wordSet(
  `get create find build make compute calculate calc resolve rent generate define declare open lookup acquire allocate alloc obtain fetch
  extract retrieve determine new begin start ensure prepare choose pick detect construct select load add`,
);
const READS = wordSet('read parse to as peek deserialize decode scan receive');
const KEEPS = wordSet(
  `toArray toCharArray toList toHashSet toImmutableArray toImmutable asSpan asMemory asEnumerable asReadOnly where orderBy orderByDescending thenBy
  distinct cast ofType skip take reverse toLower toLowerInvariant toUpper toUpperInvariant trim trimEnd trimStart getValueOrDefault asTask
  configureAwait getAwaiter getResult op_Implicit op_Explicit`,
);
const PICKS = wordSet('first firstOrDefault single singleOrDefault last lastOrDefault elementAt find pop peek dequeue');
const CHANGES = wordSet(
  `normalize escape unescape encode decode encrypt decrypt compress decompress serialize deserialize format convert trim sort filter merge
  combine wrap unwrap map transform translate expand sanitize round scale parse resolve quote strip pad adjust update evaluate reduce
  simplify visit replace`,
);
/** Verbs whose `bool` or number says whether, or how far, it was done. */
const DONE = wordSet(
  'add remove delete update copy move handle change cancel complete acquire insert replace match connect start stop process consume receive',
);
const ASKS = wordSet('is has can should are was needs must supports requires allows contains starts ends use uses');
const FORMAT =
  /(?:^|[a-z])(?:[sS]tring|[uU]?[iI]nt(?:\d+|eger)?|[lL]ong|[sS]hort|[dD]ouble|[sS]ingle|[dD]ecimal|[bB]ool(?:ean)?|[sS]?[bB]yte|[cC]har|[eE]ndian)$/;
const VAGUE_NOUN = /^(?:|value|object|lower|upper|all|new|next|async|default|or|range|array|list|dictionary)$/;

export function readMethodName(method: Method): MethodName {
  return parse(localFunctionName(method) ?? method.name);
}

const parse = remembered((name): MethodName => {
  // In `IsInternal` that word is no suffix.
  const stem = /^Is[A-Z]/.test(name)
    ? name.replace(/(?<!^Is)Async$/, '')
    : name.replace(/^.*\./, '').replace(/(?<=[a-z])(?:Async|Core|Internal|Impl|Unsafe|Slow)+$/, '');
  const isAttempt = /^Try[A-Z]/.test(stem);
  const whole = camelCase(isAttempt ? stem.slice(3) : stem);
  const [, verb = '', rest = ''] = /^([a-z]+)(?:(?:Or|And)[A-Z][a-z]+|As(?=[A-Z]))?([A-Z]\w*)?$/.exec(whole) ?? [];
  const action = actionOf(whole, verb);
  const noun = camelCase(rest.replace(/(?:^|(?<=[a-z\d]))(?:From|For|By|With|Without|Or|If|In|At|To|Of|On|Using)(?:[A-Z].*)?$/, ''));
  const isFormat = FORMAT.test(noun) && (action === Action.Reads || !/[A-Z]/.test(noun.replace(/^uInt|^sByte/, '')));
  const done = CHANGES.has(verb) || DONE.has(verb) ? participle(verb) : '';
  return { action, whole, isAttempt, verb, noun: isFormat || VAGUE_NOUN.test(noun) || /^.?\d*$/.test(noun) ? '' : noun, done };
});

function actionOf(whole: string, verb: string): Action {
  if (KEEPS.has(whole)) return Action.Keeps;
  if (PICKS.has(whole)) return Action.Picks;
  if (ASKS.has(verb)) return Action.Asks;
  if (READS.has(verb)) return Action.Reads;
  if (YIELDS.has(verb)) return Action.Yields;
  return CHANGES.has(verb) ? Action.Changes : Action.Other;
}

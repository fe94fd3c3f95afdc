// Names as words: their case, their number, and their parts.

export function wordSet(words: string): ReadonlySet<string> {
  return new Set(words.split(/\s+/));
}

/** Works out the answer for each name once, since the same few come up in every method. A very long one counts as empty. */
export function remembered<T>(compute: (name: string) => T): (name: string) => T {
  const answers = new Map<string, T>();
  return (given) => {
    const name = given.length > LONGEST_READ ? '' : given;
    let answer = answers.get(name);
    if (answer === undefined) {
      if (answers.size > MOST_REMEMBERED) answers.clear();
      answer = compute(name);
      answers.set(name, answer);
    }
    return answer;
  };
}

const MOST_REMEMBERED = 50_000;
const LONGEST_READ = 200;
const LONGEST_NAME = 40;
const LONGEST_JOINED = 25;
const NAME = /^[a-z]\w*$/;
const IRREGULAR = new Map([
  ['child', 'children'],
  ['index', 'indices'],
  ['vertex', 'vertices'],
  ['alias', 'aliases'],
  ['status', 'statuses'],
  ['cache', 'caches'],
  ['cookie', 'cookies'],
]);
const SINGULARS = new Map([...IRREGULAR].map(([one, many]) => [many, one]));
const COLLECTIVE = /(?<=[a-z])(?:List|Array|Collection|Set|Queue|Stack)$/;
const UNCOUNTABLE = /(?:[dD]ata|[^s]s|\d)$/;

function isCapital(code: number): boolean {
  return code >= 0x41 && code <= 0x5a;
}

function isSmall(code: number): boolean {
  return code >= 0x61 && code <= 0x7a;
}

export function endsInDigit(name: string): boolean {
  const code = name.charCodeAt(name.length - 1);
  return code >= 0x30 && code <= 0x39;
}

/**
 * Puts the first word in lower case. The last of several capitals starts the next word, so `URLPath` becomes `urlPath`. The result is
 * empty if it would not do for a variable.
 */
export function camelCase(name: string): string {
  let capitals = 0;
  while (isCapital(name.charCodeAt(capitals))) capitals++;
  if (capitals > 1 && isSmall(name.charCodeAt(capitals))) capitals--;
  const result = capitals === 0 ? name : name.slice(0, capitals).toLowerCase() + name.slice(capitals);
  return result.length <= LONGEST_NAME && NAME.test(result) ? result : '';
}

/** The name of a field, property or parameter as a variable would have it: `_items`, `m_items` and `Items` all give `items`. */
export const plainName = remembered((name) => {
  const bare = name.replace(/^<(\w+)>.*/, '$1').replace(/^.*\.|^[mst]_|^_+|_+$/g, '');
  const isShouted = bare.includes('_') && bare === bare.toUpperCase();
  return camelCase(isShouted ? bare.toLowerCase().replace(/_+(.)/g, (_, letter) => letter.toUpperCase()) : bare);
});

function lastWordStart(name: string): number {
  let start = name.length - 1;
  while (start > 0 && !isCapital(name.charCodeAt(start)) && name[start - 1] !== '_') start--;
  if (!isSmall(name.charCodeAt(start + 1))) while (start > 0 && isCapital(name.charCodeAt(start - 1))) start--;
  return start;
}

/** `reader` for `xmlTextReader`. */
export const lastWord = remembered((name) => camelCase(name.slice(lastWordStart(name))));

/** `xmlText` for `xmlTextReader`, and nothing for a single word. */
export function withoutLastWord(name: string): string {
  return name.slice(0, Math.max(lastWordStart(name), 0)).replace(/_+$/, '');
}

/** `textReader` for `xmlTextReader`. */
export function lastTwoWords(name: string): string {
  const start = withoutLastWord(name);
  return start === '' ? name : camelCase(name.slice(lastWordStart(start)));
}

/** `leftType` for `left` and `type`. Empty if either is, if they share a word, or if that would be long. */
export function joined(first: string, second: string): string {
  if (first === '' || second === '' || first.length + second.length > LONGEST_JOINED) return '';
  const capitalized = second[0].toUpperCase() + second.slice(1);
  return first === second || first.endsWith(capitalized) || startsWithWord(second, first) || lastWord(second) === first
    ? ''
    : first + capitalized;
}

export function startsWithWord(name: string, word: string): boolean {
  return name.startsWith(word) && isCapital(name.charCodeAt(word.length));
}

function withLastWord(name: string, word: string): string {
  const start = withoutLastWord(name);
  return start === '' ? word : start + word[0].toUpperCase() + word.slice(1);
}

/** What one of a collection is called: `entry` for `entries` or `entryList`. Empty if the name is not that of several things. */
export const singular = remembered((name): string => {
  const irregular = SINGULARS.get(lastWord(name));
  if (irregular !== undefined) return withLastWord(name, irregular);
  if (COLLECTIVE.test(name)) {
    const rest = name.replace(COLLECTIVE, '');
    return singular(rest) || (/(?:ed|Only|^new|^hash)$/.test(rest) ? '' : rest);
  }
  if (name.length < 4) return name === 'ids' ? 'id' : '';
  if (name.endsWith('ies')) return `${name.slice(0, -3)}y`;
  if (/(?:ss|x|ch|sh)es$/.test(name)) return name.slice(0, -2);
  if (/[^sui]s$/.test(name)) return name.slice(0, -1);
  // As in `filesToDelete`.
  return /^([a-z]{3,}[^sui])s(?:To|In|For|With|Of)[A-Z]/.exec(name) ? singular(name.replace(/[A-Z].*/, '')) : '';
});

export const plural = remembered((name) => {
  const irregular = IRREGULAR.get(lastWord(name));
  if (irregular !== undefined) return withLastWord(name, irregular);
  if (name.length < 2 || UNCOUNTABLE.test(name)) return '';
  return /[^aeiou]y$/.test(name) ? `${name.slice(0, -1)}ies` : /(?:s|x|ch|sh)$/.test(name) ? `${name}es` : `${name}s`;
});

/** `escaped` for `escape`. It is right for the verbs that `methods.ts` lists. */
export function participle(verb: string): string {
  if (/(?:trim|wrap|map|strip|pad|stop)$/.test(verb)) return `${verb}${verb.at(-1)}ed`;
  return verb.endsWith('e') ? `${verb}d` : /[^aeiou]y$/.test(verb) ? `${verb.slice(0, -1)}ied` : `${verb}ed`;
}

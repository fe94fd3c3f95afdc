// Where the user is, as the part of the address after `#`.

import { LanguageVersion } from '../../csharp/language.ts';
import { CONSTRUCTS } from '../../csharp/settings.ts';
import { ASSEMBLY_TOKEN, type Dialect, type Place } from '../model.ts';

export const VIEWS = { csharp: 'C#', lowered: 'Lowered C#', il: 'IL', flow: 'Control flow', tree: 'Expression tree' } as const;
export const PAGES = { code: 'Code', diff: 'Compare', trace: 'Trace', playground: 'Playground' } as const;
export type View = keyof typeof VIEWS;

/** The latest first. */
export const VERSIONS = Object.values(LanguageVersion)
  .flatMap((version) => (typeof version === 'number' ? `${version / 10}` : []))
  .reverse();
const NOTHING_LOWERED = 'none';

const DEFAULTS = {
  page: 'code',
  view: 'csharp',
  /** The view in the second pane, if there is one. */
  beside: '',
  version: '',
  /** The constructs that the lowered view is kept to, with dots between. */
  lowered: '',
  simplify: '',
  old: '',
  new: '',
  api: '',
  breaking: '',
  filter: '',
  /** The change that is chosen. */
  row: '',
  type: 'Func<int, int, bool>',
  variables: '',
  lambda: '(x, y) => x * x + y * y < 100 && Math.Abs(x - y) > 2',
  args: '3, 7',
};

export interface Route extends Omit<typeof DEFAULTS, 'page' | 'view' | 'beside'> {
  page: keyof typeof PAGES;
  view: View;
  beside: View | '';
  place: Place | null;
}

function oneOf<T extends object, D>(names: T, name: string | null, otherwise: D): keyof T | D {
  return name !== null && Object.hasOwn(names, name) ? (name as keyof T) : otherwise;
}

export function parseRoute(hash: string): Route {
  const given = new URLSearchParams(hash.slice(1));
  const assembly = given.get('in');
  return {
    ...DEFAULTS,
    ...Object.fromEntries([...given].filter(([name]) => Object.hasOwn(DEFAULTS, name))),
    page: oneOf(PAGES, given.get('page'), 'code' as const),
    view: oneOf(VIEWS, given.get('view'), 'csharp' as const),
    beside: oneOf(VIEWS, given.get('beside'), '' as const),
    place: assembly ? { assembly, token: Number.parseInt(given.get('at') ?? '', 16) || ASSEMBLY_TOKEN } : null,
  };
}

export function hashOf({ place, ...rest }: Route): string {
  const where = place ? Object.entries({ in: place.assembly, at: place.token.toString(16).padStart(8, '0') }) : [];
  return `#${new URLSearchParams([...where, ...Object.entries(rest).filter(([name, value]) => value !== Reflect.get(DEFAULTS, name))])}`;
}

export function dialectOf({ version, lowered, simplify }: Pick<Route, 'version' | 'lowered' | 'simplify'>): Dialect {
  const named = lowered.split('.');
  return {
    version: VERSIONS.includes(version) ? version : '',
    lowered: lowered === '' ? null : CONSTRUCTS.filter((construct) => named.includes(construct)),
    simplify: simplify !== '',
  };
}

export function loweredText(constructs: readonly string[]): string {
  return constructs.length === CONSTRUCTS.length ? '' : constructs.join('.') || NOTHING_LOWERED;
}

// A fixture is a .cs, .vb or .il file that says, in comments, what it must decompile to. See docs/testing.md.

import { readdirSync, readFileSync } from 'node:fs';
import { join, parse } from 'node:path';
import { type DecompileOptions, decompileCommand, rewriteArguments } from '../../src/cli/arguments.ts';
import type { StyleOptions } from '../../src/index.ts';
import { RUNTIME_ASYNC } from './net11.ts';
import { ROOT } from './paths.ts';

export const FIXTURES = join(ROOT, 'test', 'fixtures');

export type Mode = 'release' | 'debug';

export interface Mark {
  readonly isWanted: boolean;
  /** One build, the lowered view of the Release build, or else every build. */
  readonly scope: Mode | 'lowered' | null;
  readonly text: string;
  readonly line: number;
}

export interface Fixture {
  /** Its path under test/fixtures. */
  readonly id: string;
  readonly assemblyName: string;
  readonly source: string;
  readonly isIl: boolean;
  readonly isBasic: boolean;
  /** It is built and run with C# 15 and .NET 11. */
  readonly needsNet11: boolean;
  readonly modes: readonly Mode[];
  readonly marks: readonly Mark[];
  readonly style: StyleOptions;
  readonly compilerFlags: readonly string[];
  /** Names of members whose IL or declaration may come back changed; `*` for all. */
  readonly mayDiffer: readonly string[];
  /** Names of methods that may come back with other IL, but only if that is proven to do the same. */
  readonly proven: readonly string[];
  /** Names of the members and types that must be reported as failures. No other may be. */
  readonly failing: readonly string[];
}

function header(source: string, key: string): string[] {
  return [...source.matchAll(new RegExp(`^'?// ${key}: (.*)`, 'gm'))].flatMap((match) => match[1].trim().split(/[ \t]+/));
}

function marksOf(source: string): Mark[] {
  return source.split('\n').flatMap((line, index) => {
    const [, sign, scope, text] = /\/\/([=!])(release|debug|lowered)? (.*\S)/.exec(line) ?? [];
    return sign ? [{ isWanted: sign === '=', scope: (scope as Mark['scope']) ?? null, text, line: index + 1 }] : [];
  });
}

function styleOf(args: readonly string[]): StyleOptions {
  const command = decompileCommand().parse(rewriteArguments(['fixture', ...args]), { from: 'user' });
  const { languageversion, lowered, loweredOnly, simplify } = command.opts<DecompileOptions>();
  return { languageVersion: languageversion, lowered: lowered ?? loweredOnly, simplify };
}

export function readFixture(id: string, path = join(FIXTURES, id)): Fixture {
  const source = readFileSync(path, 'utf8');
  const isIl = id.endsWith('.il');
  const named = header(source, 'modes');
  const modes = (['release', 'debug'] as const).filter((mode) => (named.length > 0 ? named.includes(mode) : !isIl || mode === 'release'));
  if (modes.length < named.length) throw new Error(`${id}: modes takes release and debug`);
  return {
    id,
    assemblyName: parse(id).name,
    source,
    isIl,
    isBasic: id.endsWith('.vb'),
    needsNet11: header(source, 'needs').join(' ') === '.NET 11',
    modes,
    marks: marksOf(source),
    style: styleOf(header(source, 'unlower')),
    compilerFlags: [...(/ Main\(|\.entrypoint/.test(source) ? ['-t:exe'] : []), ...header(source, 'csc')],
    mayDiffer: header(source, 'differs'),
    proven: header(source, 'proves'),
    failing: header(source, 'fails'),
  };
}

/** The fixture, and its Release build under runtime async if it asks for that too. Its marks tell of state machines, and so are dropped there. */
export function formsOf(fixture: Fixture): Fixture[] {
  const { id, source, compilerFlags } = fixture;
  if (header(source, 'also').join(' ') !== 'runtime async') return [fixture];
  const other: Fixture = {
    ...fixture,
    id: id.replace(/cs$/, 'runtime-async.cs'),
    needsNet11: true,
    modes: ['release'],
    marks: [{ isWanted: false, scope: null, text: 'AsyncHelpers', line: 1 }],
    compilerFlags: [...compilerFlags, RUNTIME_ASYNC],
    mayDiffer: [],
  };
  return [fixture, other];
}

export function fixtureIds(): string[] {
  const paths = readdirSync(FIXTURES, { recursive: true, encoding: 'utf8' });
  return paths.flatMap((path) => (/\.(cs|vb|il)$/.test(path) ? path.replaceAll('\\', '/') : [])).sort();
}

import { readdirSync, readFileSync } from 'node:fs';
import { posix } from 'node:path';
import { expect, test } from 'vitest';

/** Each may import from itself and from those before it. */
const LAYERS = [
  'metadata',
  'symbols',
  'compiler',
  'csharp',
  'trees',
  'il',
  'xaml',
  'ir',
  'raise',
  'emit',
  'lambda',
  'analysis',
  'notes',
  'library',
  'index.ts',
  'node',
  'mcp',
  'web',
  'cli',
];

const files = readdirSync('src', { recursive: true, encoding: 'utf8' })
  .filter((path) => /\.tsx?$/.test(path))
  .map((path) => ({ path: path.replaceAll('\\', '/'), text: readFileSync(`src/${path}`, 'utf8') }));
const layerOf = (path: string) => LAYERS.indexOf(path.split('/')[0]);
const importsOf = (text: string) => [...text.matchAll(/(?:\bfrom |^import |\bimport\()'([^']+)'/gm)].map((match) => match[1]);

test('every source file is in a layer', () => {
  expect(files.length).toBeGreaterThan(0);
  expect(files.filter(({ path }) => layerOf(path) < 0).map(({ path }) => path)).toEqual([]);
});

test('a layer imports only from those above it', () => {
  const breaches = files.flatMap(({ path, text }) =>
    importsOf(text)
      .filter((target) => target.startsWith('.') && layerOf(posix.join(posix.dirname(path), target)) > layerOf(path))
      .map((target) => `${path} imports ${target}`),
  );
  expect(breaches).toEqual([]);
});

test('nothing above node/ uses Node', () => {
  const usesNode = (text: string) =>
    importsOf(text).some((target) => target.startsWith('node:')) || /(?<![\w.'"`])(process|Buffer|console)\.[a-z]|\brequire\('/.test(text);
  expect(files.filter(({ path, text }) => layerOf(path) < layerOf('node') && usesNode(text)).map(({ path }) => path)).toEqual([]);
});

test('emit/ takes nothing from raise/ but the pipeline, and only where it asks for a body', () => {
  const taken = files.flatMap(({ path, text }) =>
    importsOf(text)
      .filter((target) => path.startsWith('emit/') && target.includes('/raise/'))
      .map((target) => `${path} imports ${posix.join(posix.dirname(path), target)}`),
  );
  expect(taken.filter((line) => !/^emit\/declarations\/.* imports raise\/pipeline\.ts$/.test(line))).toEqual([]);
  expect(taken.length).toBeLessThanOrEqual(6);
});

/** Functions that recurse over one grammar, or one kind of value, call each other across files. None runs while its file loads. */
const RECURSIVE = [
  /^csharp\/print\//,
  /^csharp\/(?:best-type|betterness|calls|collections|conversions|function-conversions|inference|overloads)\.ts$/,
  /^lambda\/bind\//,
  /^lambda\/run\/(?:equality|host|tables)\.ts$/,
  /^metadata\/(?:assembly-file|containers\/(?:assembly-store|formats))\.ts$/,
];

test('no file imports itself at run time, through others', () => {
  const roomOf = (path: string) => String(RECURSIVE.find((room) => room.test(path)) ?? path);
  const imports = new Map<string, string[]>(files.map(({ path }) => [roomOf(path), []]));
  for (const { path, text } of files) {
    const targets = importsOf(text.replace(/^(?:import|export) type [^;=]*;/gm, '')).filter((target) => target.startsWith('.'));
    const rooms = targets.map((target) => roomOf(posix.join(posix.dirname(path), target)));
    imports.get(roomOf(path))?.push(...rooms.filter((room) => room !== roomOf(path)));
  }
  const cycles: string[] = [];
  const done = new Set<string>();
  const visit = (room: string, trail: string[]) => {
    if (trail.includes(room)) cycles.push([...trail.slice(trail.indexOf(room)), room].join(' > '));
    else if (!done.has(room)) {
      for (const next of imports.get(room) ?? []) visit(next, [...trail, room]);
      done.add(room);
    }
  };
  for (const room of imports.keys()) visit(room, []);
  expect(cycles).toEqual([]);
});

test('only compiler/ knows how generated names are spelled', () => {
  // What compares two builds keeps its own, so that it does not share the decompiler's mistakes.
  const mayKnow = /^(?:compiler\/|analysis\/(?:prover\/|stable-names|excerpts))/;
  const spelling = /['`/^]<>[\w(]|>[a-z]__|<Main>|<PrivateImplementationDetails|\$VB\$/;
  const withoutComments = (text: string) => text.replace(/^\s*(?:\/\/|\/?\*).*/gm, '');
  expect(files.filter(({ path, text }) => !mayKnow.test(path) && spelling.test(withoutComments(text))).map(({ path }) => path)).toEqual([]);
});

test('the prover shares no code with the decompiler', () => {
  const reached = new Set(['analysis/prover/prover.ts']);
  for (const path of reached) {
    const targets = importsOf(files.find((file) => file.path === path)?.text ?? '').filter((target) => target.startsWith('.'));
    for (const target of targets) reached.add(posix.join(posix.dirname(path), target));
  }
  expect([...reached].filter((path) => /^(?:compiler|ir|raise|emit)\//.test(path))).toEqual([]);
});

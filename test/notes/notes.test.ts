import { execFile } from 'node:child_process';
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import fc from 'fast-check';
import { expect, onTestFinished, test } from 'vitest';
import { commenting, renaming } from '../../src/library/notebook/edits.ts';
import { notesText, parseNotes, undoing } from '../../src/library/notebook/format.ts';
import { followNotes } from '../../src/library/notebook/notebook.ts';
import { findTarget } from '../../src/library/notebook/targets.ts';
import { diff, NotesError, openFile, Session, search, usages, withNotes } from '../../src/node/index.ts';
import { type Notes, withChanges } from '../../src/notes/model.ts';
import { COMMAND_ENV, scratchFolder, unlower } from '../support/command.ts';
import { compile, run } from '../support/compiler.ts';
import { describeWithSdk } from '../support/needs.ts';
import { COMMAND } from '../support/paths.ts';
import { requireSdk } from '../support/sdk.ts';
import { builtGallery } from '../xaml/gallery.ts';
import { scrambledNotes } from './scramble.ts';
import { builtPair, sourceOf } from './support.ts';

/** Renames and comments in memory. A part follows its member after a space. */
async function desk() {
  const { app, lib } = await builtPair();
  const inputs = [openFile(app), openFile(lib)];
  const state = { notes: new Map() as Notes };
  const current = () => followNotes(inputs, state.notes).assemblies;
  const edit = (make: typeof renaming) => (target: string, text: string) => {
    const [name, part] = target.split(' ');
    const assemblies = current();
    const { changes } = make(assemblies, state.notes, findTarget(assemblies, name, part), text);
    state.notes = withChanges(state.notes, changes);
  };
  const text = () =>
    current()
      .map((assembly) => assembly.decompile().text)
      .join('');
  return { state, current, text, rename: edit(renaming), comment: edit(commenting) };
}

test('any notes are written in one order, read back the same, and undone', () => {
  const text = fc.oneof(fc.string({ unit: 'binary', maxLength: 6 }), fc.constantFrom('__proto__', '1', '\u202e', '\ud800', '*/'));
  const change = fc.record({ assembly: text, subject: text, name: text, comment: text });
  const changes = fc.uniqueArray(change, { selector: ({ assembly, subject }) => JSON.stringify([assembly, subject]) });
  const written = (notes: Notes) => notesText({ notes, rest: {} });
  const holds = fc.property(changes, changes, (first, second) => {
    const notes = withChanges(new Map(), first);
    expect(written(withChanges(new Map(), first.toReversed()))).toBe(written(notes));
    expect(parseNotes(written(notes)).notes).toEqual(notes);
    expect(written(withChanges(withChanges(notes, second), undoing(notes, second)))).toBe(written(notes));
    expect(written(notes)).not.toContain('\u202e');
  });
  fc.assert(holds, { seed: 1 });
});

describeWithSdk('notes', () => {
  test('the sample of version 1 opens, as it is and as an editor on Windows saves it', async () => {
    const { app, lib } = await builtPair();
    const sample = sourceOf('version-1.json');
    expect(notesText(parseNotes(sample))).toBe(sample);
    const { assemblies, statuses } = withNotes([openFile(app), openFile(lib)], `\ufeff${sample.replaceAll('\n', '\r\n')}`);
    expect(statuses.filter(({ status }) => status !== 'applied')).toMatchObject([{ subject: 'T:App.Removed', status: 'not found' }]);
    const text = assemblies.map((assembly) => assembly.decompile().text).join('');
    expect(text).toMatch(
      /\/\/ Originally Sum\s+\/\/ Counts each twice.\s+\/\/ See the tests.\s+\/\/ numbers: Never null.\s+private static int SumOf/,
    );
    expect(text).toMatch(/\/\/ The public part.\s+namespace Geometry/);
    for (const part of [
      'return runningTotal;',
      'amount => amount +',
      'class Outer<TName>',
      'public TName Key',
      ': Figure,',
      'override double Surface()',
    ])
      expect(text).toContain(part);
  });

  test('a rename reaches overrides and implementations in other inputs, and every question', async () => {
    const { rename, text, current, state } = await desk();
    const before = text();
    rename('Square.Put', 'Store');
    rename('Hidden.Count', 'Total');
    rename('Square.Label', 'Title');
    rename('Mood', 'Temper');
    rename('MarkAttribute.Mood', 'Feeling');
    rename('Outer.Inner', 'Nested');
    rename('Program.Quote value', 'class');
    rename('Square.Square side', 'edge');
    rename('Point Y', 'Height');
    rename('Tally cell', 'each');
    rename('Bag.Create', 'Make');
    expect(() => rename('Tally.Tree row', 'line')).toThrow("no parameter or variable 'row'");
    for (const part of [
      'void Store(T item);',
      'void IStore<Square>.Store(Square item)',
      'store.Store("a")',
      'public int Total { get; private set; }',
      'int IStore<Square>.Total { get; } = 7;',
      'public virtual string Title',
      'typeof(Outer<Square>.Nested), Feeling = Temper.Angry, Extra = Temper.Calm',
      'int @class, [CallerArgumentExpression("class")]',
      'class Square(int edge)',
      'Double = each => each * 2;',
      'CollectionBuilder(typeof(Bag), "Make")',
      'record Point(int X, int Height)',
    ])
      expect(text()).toContain(part);
    expect(usages(current(), 'Shape.Title').usages.map(({ name }) => name)).toContain('App.Square.Title');
    expect(usages(current(), 'Nested').usages.map(({ name }) => name)).toContain('App.Square');
    for (const name of ['Title', 'Label']) expect(search(current(), name).matches.map((match) => match.name)).toContain('App.Square.Title');
    expect(current()[0].decompile({ member: 'Square.Put', il: true }).text).toContain(' Put');
    for (const name of [
      'Square.Store',
      'IStore.Total',
      'Shape.Title',
      'Temper',
      'MarkAttribute.Feeling',
      'Nested',
      'Program.Quote class',
      'Square edge',
      'Point.Height',
      'Tally each',
      'Bag.Make',
    ])
      rename(name, '');
    expect([state.notes.size, text()]).toEqual([0, before]);
  });

  test('a rename that would clash or bind otherwise is refused with its reason', async () => {
    const { rename, state, text } = await desk();
    const refusals = {
      'Shape.Show Describe': 'could bind to Lib.Parts.Shape.Describe(object)',
      'Shape.Area Corners': 'could bind to App.Square.Corners()',
      'Square.Corners size': 'clash with Lib.Parts.Shape.size',
      'Shape.Area Square': 'name of its type',
      'Shape.Dispose Close': 'System.IDisposable.Dispose()',
      'Shape.ToString Text': 'System.Object.ToString()',
      'Square Hidden': 'clash with App.Hidden',
      'Square Corners': 'no member may have',
      'Square a-b': 'not a C# identifier',
      'Square var': 'meaning of its own',
      'N:App App.Square.X': null,
      'N:Lib.Parts App.Square.X.Square': 'has that name',
      'Point.X Clone': 'no member of a record',
      'Program.Main Start': 'only at Main',
      'Square.Item Cell': 'indexer',
      'Shape.Repeat times gap': "already has something called 'gap'",
      'Program.Sum i values': 'already has a parameter, variable',
      'Program.Sum values i': 'already has a parameter, variable',
      'Shape.Repeat Show': null,
    };
    for (const [request, reason] of Object.entries(refusals)) {
      const [before, attempt] = [state.notes, () => rename(request.replace(/ \S+$/, ''), request.replace(/.* /, ''))];
      if (reason === null) attempt();
      else expect(attempt, request).toThrow(reason);
      expect(state.notes === before, request).toBe(reason !== null);
    }
    rename('App', 'Shop');
    expect(text()).toContain('namespace Shop');
    rename('Shape.Describe', 'Tell');
    rename('Shape.size', 'Describe');
    expect(() => rename('Shape.Tell', '')).toThrow(NotesError);
    expect(text()).toContain('public int Describe;');
  });

  test('renaming a variable leaves the others, and a comment stays a comment', async () => {
    const { rename, comment, current } = await desk();
    const sum = () => current()[0].decompile({ member: 'Program.Sum' }).text;
    const before = sum();
    const [, first] = /int (\w+) = 0;/.exec(before) ?? [];
    rename(`Program.Sum ${first}`, 'acc');
    expect(sum()).toBe(before.replaceAll(new RegExp(`\\b${first}\\b`, 'g'), 'acc'));
    comment('Program.Sum', 'one\u2028int x;\r#error two \x1b[2J');
    comment('Program.Sum i', 'The index.');
    expect(sum()).toContain('// one\\u2028int x;\n// #error two \\u001b[2J\n// i: The index.\n');
  });

  test('notes carry over to another build, and the others are kept and listed', async () => {
    const old = await builtPair();
    const next = await builtPair((source) =>
      source.replace('int total = 0;', 'int total = values[0];').replace('class Hidden', 'class Early { } class Hidden'),
    );
    writeFileSync(old.notes, sourceOf('version-1.json'));
    const listed = unlower(['notes', '--notes', old.notes, next.app]);
    expect(listed.stdout).toMatch(/^not found +App +.*variable slot0 +is runningTotal +\(its method has other code/m);
    expect([listed.status, listed.stdout.match(/^applied/gm)?.length]).toEqual([1, 7]);
    const sides = withNotes([openFile(old.app), openFile(next.app)], sourceOf('version-1.json')).assemblies;
    expect(
      diff([sides[0]], [sides[1]])
        .changes.map(({ name }) => name)
        .sort(),
    ).toEqual(['App.Early', 'App.Program.SumOfSquares(int[])']);
  });

  test('with everything renamed, both assemblies build and print the same', async () => {
    const { app, lib } = await builtPair();
    const inputs = [openFile(app), openFile(lib)];
    const notes = new Map(inputs.flatMap((input, i) => [...parseNotes(scrambledNotes(input, i)).notes]));
    const [appText, libText] = followNotes(inputs, notes).assemblies.map((assembly) => assembly.decompile().text);
    expect((appText + libText).replace(/\/\/ Originally.*|".*?"/g, '')).not.toMatch(
      /Square|Shape|IStore|Area|Twice|TItem|delay|Mood|Changed|_003C/,
    );
    const rebuilt = await compile(libText, { name: 'Lib' });
    expect(await run(await compile(appText, { name: 'App', flags: ['-t:exe', `-r:${rebuilt}`] }), [rebuilt])).toBe(await run(app, [lib]));
  });

  test('what XAML names keeps its name', { timeout: 300_000 }, () => {
    const gallery = openFile(builtGallery());
    const { assemblies, statuses } = withNotes([gallery], scrambledNotes(gallery, 1));
    const pages = gallery.resources().filter(({ name }) => name.endsWith('.baml'));
    expect(pages.length).toBeGreaterThan(1);
    for (const { name } of pages) expect(assemblies[0].xaml(name), name).toEqual(gallery.xaml(name));
    expect(statuses.map(({ status, reason }) => reason ?? status)).toEqual(
      expect.arrayContaining(['applied', 'XAML may refer to it by its name']),
    );
  });

  test('an export without the library keeps the names of the library', async () => {
    const { app, notes, folder } = await builtPair();
    writeFileSync(notes, sourceOf('version-1.json'));
    expect(unlower([app, '--notes', notes, '-t', 'Square']).stdout).toContain('Surface()');
    unlower([app, '--notes', notes, '-p', '-o', join(folder, 'out'), '-j', '2']);
    expect(readFileSync(join(folder, 'out/App/Square.cs'), 'utf8')).toContain('override double Area()');
    expect(readFileSync(join(folder, 'out/App/Program.cs'), 'utf8')).toContain('SumOfSquares');
  });

  test('Newtonsoft.Json with every symbol renamed at random builds, and verifies as before', { timeout: 300_000 }, async () => {
    const [path, notes] = [join(requireSdk().folder, 'Newtonsoft.Json.dll'), join(scratchFolder(), 'notes.json')];
    writeFileSync(notes, scrambledNotes(openFile(path), 7));
    const verdicts = (args: string[]) => {
      const { methods, declarations, errors } = JSON.parse(unlower(['verify', path, '--json', ...args]).stdout);
      return [methods.map(({ token, verdict }: { token: number; verdict: string }) => `${token} ${verdict}`), declarations.length, errors];
    };
    const statuses = await new Session().followNotes(notes, [path]);
    expect(statuses.filter(({ status }) => status === 'applied').length).toBeGreaterThan(9000);
    expect(verdicts(['--notes', notes])).toEqual(verdicts([]));
  });

  test('a file that cannot be understood is refused and never rewritten', async () => {
    const { app, notes } = await builtPair();
    const sample = sourceOf('version-1.json');
    const files = {
      'version 2': sample.replace('"version": 1', '"version": 2'),
      'not a notes file': '{ "name": "x" }',
      'merge conflict': `<<<<<<< ours\n${sample}`,
      'not JSON': sample.slice(0, 99),
    };
    for (const [reason, content] of Object.entries(files)) {
      writeFileSync(notes, content);
      const { status, stderr } = unlower(['notes', app, '--notes', notes, '--on', 'Square', '--name', 'Box']);
      expect([status, stderr, readFileSync(notes, 'utf8')]).toEqual([65, expect.stringContaining(reason), content]);
    }
    expect(unlower([app, '--notes', `${notes}x`]).status).toBe(65);
  });

  test('writers that run at once lose nothing, and fields that they do not know stay', async () => {
    const { app, notes, folder } = await builtPair();
    writeFileSync(
      notes,
      '{ "format": "unlower-notes", "version": 1, "case": 7, "assemblies": { "App": { "T:App.Step": { "by": "me" } } } }',
    );
    const types = ['Square', 'Hidden', 'Step', 'Program'];
    const write = (type: string) =>
      promisify(execFile)(process.execPath, [COMMAND, 'notes', app, '--notes', notes, '--on', type, '--comment', type], {
        env: COMMAND_ENV,
      });
    await Promise.all(types.map(write));
    const expected = Object.fromEntries(types.map((type) => [`T:App.${type}`, { comment: type }]));
    expect(JSON.parse(readFileSync(notes, 'utf8'))).toMatchObject({
      case: 7,
      assemblies: { App: { ...expected, 'T:App.Step': { comment: 'Step', by: 'me' } } },
    });
    expect(readdirSync(folder).sort()).toEqual(['App.dll', 'Lib.dll', 'notes.json']);
  });

  test('an agent renames and comments, and finds it all again after a restart', async () => {
    const { app, lib, notes } = await builtPair();
    const connect = async () => {
      const client = new Client({ name: 'test', version: '1' });
      const env = COMMAND_ENV as Record<string, string>;
      await client.connect(new StdioClientTransport({ command: process.execPath, args: [COMMAND, 'mcp', '--notes', notes], env }));
      onTestFinished(() => client.close());
      const call = async (name: string, args: Record<string, unknown>) => {
        const { content, isError } = await client.callTool({ name, arguments: { input: app, inputs: [app, lib], ...args } });
        return (isError ? 'ERROR ' : '') + content.map((part) => (part.type === 'text' ? part.text : '')).join('');
      };
      return { client, call };
    };
    const first = await connect();
    expect(await first.call('search', { query: 'Surface' })).toMatch(/^0 matches/);
    expect(await first.call('rename', { name: 'Shape.Area', newName: 'Surface' })).toContain('also App.Square.Area()');
    expect(await first.call('search', { query: 'Surface' })).toMatch(/^2 matches/);
    expect(await first.call('rename', { name: 'Program.Sum', variable: 'i', newName: 'at' })).toMatch(/^Renamed/);
    expect(await first.call('comment', { name: 'Square.Surface', text: 'In square metres.' })).toMatch(/^Saved/);
    expect(await first.call('rename', { name: 'Square', newName: 'Hidden' })).toMatch(/^ERROR .*clash/);
    await first.client.close();
    const { call } = await connect();
    expect(await call('show', { name: 'Square' })).toMatch(/In square metres.\s+public override double Surface\(\);/);
    expect(await call('show', { name: 'Program.Sum' })).toContain('values[at]');
    expect(await call('notes', {})).toMatch(/^3 notes/);
  });
});

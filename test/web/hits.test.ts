// Opens hits as the page does, without a browser: the engine's answers go straight to the code that lights lines.

import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, expect, test, vi } from 'vitest';
import { Service } from '../../src/web/engine/service.ts';
import type { Hit, Language, Query } from '../../src/web/model.ts';
import { focusAt, keysOfLine, litBy, positionOf } from '../../src/web/page/sheets.ts';
import { describeWithSdk } from '../support/needs.ts';
import { SAMPLE } from '../support/paths.ts';
import { requireSdk } from '../support/sdk.ts';

vi.mock('../../src/web/engine/download.ts', () => ({ downloadDotnetApi: () => readFileSync('data/dotnet-api.zip') }));

const dropOf = (files: Record<string, Uint8Array>) => ({
  key: 1,
  files: Object.entries(files).map(([name, bytes]) => [name, new Blob([bytes])] as const),
});

test('a file that is cut off anywhere spoils no other', async () => {
  const bytes = readFileSync(SAMPLE);
  for (let length = 0; length < bytes.length; length += 97) {
    const service = new Service();
    const [{ refusals }] = await service.openDrops([dropOf({ 'Cut.dll': bytes.subarray(0, length), 'Whole.dll': bytes })]);
    const paths = service.assemblies().map(({ path }) => path);
    expect([...refusals.map((refusal) => refusal.split(':')[0]), ...paths], `${length}`).toEqual(['Cut.dll', 'Whole.dll']);
    expect(service.children('')).toHaveLength(paths.length);
  }
});

test('documentation may come after its assembly, and symbols that fit none are refused by name', async () => {
  const service = new Service();
  const docs = '<doc><members><member name="T:Shop.Order"><summary>Bought.</summary></member></members></doc>';
  const later = { ...dropOf({ 'sample.XML': Buffer.from(docs), 'Other.pdb': Buffer.from('BSJB') }), key: 2 };
  const [, report] = await service.openDrops([dropOf({ 'Sample.dll': readFileSync(SAMPLE) }), later]);
  const [{ place }] = service.search({ text: 'Order', scope: 'names', limit: 1, regex: false, matchCase: true }).hits;
  expect(service.hover(place).docs).toEqual([['', 'Bought.']]);
  expect(report).toMatchObject({ isUsed: true, refusals: [expect.stringMatching(/^Other\.pdb belongs to no open assembly/)] });
  // An address may have only the assembly's name.
  expect(service.locate({ ...place, assembly: 'Sample' }).sheet).toEqual(place);
});

describeWithSdk('in Newtonsoft.Json', () => {
  const service = new Service();
  // A static constructor that only holds initializers is not printed.
  const search = (text: string, scope: Query['scope'], limit = 1000) =>
    service.search({ text, scope, limit, regex: false, matchCase: true }).hits.filter(({ label }) => label !== '.cctor()');
  let members: Hit[];

  /** The lines that light up, or else the one that the caret is put in. */
  function linesOf({ place, spot = {} }: Hit, language: Language = 'csharp'): string[] {
    const { sheet: at, anchors } = service.locate(place);
    const sheet = service.sheet(at, language);
    const keys = spot.line === undefined ? (spot.keys ?? []) : keysOfLine(service.sheet(at, 'csharp'), spot.line);
    const lit = litBy(sheet, { ...spot, keys, token: place.token, pane: null }, anchors, language === 'csharp');
    const position = positionOf(sheet, place.token, anchors);
    return (lit.length > 0 ? lit : [{ from: position, to: position }]).flatMap(({ from, to }) =>
      sheet.text.slice(sheet.text.lastIndexOf('\n', from) + 1, sheet.text.indexOf('\n', to)).split('\n'),
    );
  }

  /** The page keeps only a few sheets, so the hits are taken a type at a time. */
  function strays(hits: readonly (readonly [Hit, string])[], language?: Language): string[] {
    const ordered = hits
      .map(([hit, name]) => ({ hit, name, sheet: service.locate(hit.place).sheet.token }))
      .sort((a, b) => a.sheet - b.sheet);
    return ordered.flatMap(({ hit, name }) =>
      linesOf(hit, language).flatMap((line) => (line.includes(name) ? [] : `${name} in ${hit.detail}.${hit.label}: ${line.trim()}`)),
    );
  }

  const nameOf = ({ label }: Hit) => label.replace(/[(<].*/, '').replace(/.*\./, '');

  beforeAll(async () => {
    await service.openDrops([dropOf({ 'Newtonsoft.Json.dll': readFileSync(join(requireSdk().folder, 'Newtonsoft.Json.dll')) })]);
    const isPlain = ({ label, icon }: Hit) => /^\w+(\(|$)/.test(label) && ['method', 'property', 'field'].includes(icon);
    members = ['JsonReader', 'JsonWriter', 'JToken'].flatMap((type) =>
      search(`${type}.`, 'names')
        .filter((hit) => hit.detail.endsWith(`.${type}`) && isPlain(hit))
        .slice(0, 17),
    );
  });

  test('every usage of fifty members lights lines that hold the name, in C# and in IL', () => {
    const hits = members.flatMap((member) => service.related(member.place, 'usages').hits.map((hit) => [hit, nameOf(member)] as const));
    expect(members.length).toBeGreaterThanOrEqual(50);
    expect(hits.length).toBeGreaterThan(500);
    expect(strays(hits)).toEqual([]);
    expect(strays(hits, 'il')).toEqual([]);
  });

  test('each member is found by its name as that is shown, and every hit opens at the name', () => {
    const all = [...members, ...search('JContainer.', 'names'), ...search('JArray.', 'names')];
    const isFound = ({ detail, label, place }: Hit) => search(`${detail}.${label}`, 'names').some((hit) => hit.place.token === place.token);
    expect(all.filter((hit) => !isFound(hit)).map(({ label }) => label)).toEqual([]);
    expect(search('JArray.Parse(string)', 'names').map(({ label }) => label)).toEqual(['Parse(string)']);
    expect(strays(members.flatMap((member) => search(nameOf(member), 'names', 5).map((hit) => [hit, nameOf(hit)] as const)))).toEqual([]);
  });

  test('a use in a declaration lights a line of that declaration', () => {
    const hits = ['Formatting', 'JsonObjectAttribute', 'IJsonLineInfo'].flatMap((name) => {
      const uses = service.related(search(name, 'names')[0].place, 'usages').hits;
      return uses.filter(({ spot }) => spot?.keys?.length === 0).map((hit) => [hit, name] as const);
    });
    const isInside = ([{ place, spot }]: (typeof hits)[number]) => {
      const { sheet: at, anchors } = service.locate(place);
      const sheet = service.sheet(at, 'csharp');
      const lit = litBy(sheet, { ...spot, keys: [], token: place.token, pane: null }, anchors, true);
      return lit.every(({ from }) => anchors.slice(0, 2).includes(focusAt(sheet, from, 0).token));
    };
    const signatures = hits.filter(([{ group }]) => group === 'signature');
    expect(signatures.length).toBeGreaterThan(20);
    expect(strays(signatures)).toEqual([]);
    expect(hits.filter((hit) => !isInside(hit)).map(([{ detail, label, group }]) => `${group} ${detail}.${label}`)).toEqual([]);
  });

  test('literals and code lead to their own line', () => {
    const hitsOf = (text: string, scope: Query['scope']) => search(text, scope, 40).map((hit) => [hit, text] as const);
    const [literals, calls] = [hitsOf('Unexpected', 'literals'), hitsOf('ArgumentNotNull(', 'code')];
    expect([literals.length, calls.length]).toEqual([40, 40]);
    expect(strays([...literals, ...calls, ...hitsOf('Json.NET', 'literals')])).toEqual([]);
    expect(strays(literals, 'il')).toEqual([]);
    const lit = calls.filter(([{ label }]) => !label.startsWith('public')).map(([hit]) => linesOf(hit, 'il').join());
    expect(lit.filter((lines) => !lines.includes('::ArgumentNotNull'))).toEqual([]);
  });
});

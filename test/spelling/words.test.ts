import { expect, test } from 'vitest';
import { joined, lastWord, plainName, plural, singular } from '../../src/raise/variables/naming/words.ts';

test.each([
  ['_items', 'items'],
  ['m_maxOffset', 'maxOffset'],
  ['URLPath', 'urlPath'],
  ['MAX_DEPTH', 'maxDepth'],
  ['<Count>k__BackingField', 'count'],
  ['größe', ''],
  ['a b', ''],
  ['x'.repeat(100_000), ''],
])('a member gives a name that C# can spell, or none (%#)', (member, name) => {
  expect(plainName(member)).toBe(name);
});

test.each([
  ['entry', 'entries'],
  ['match', 'matches'],
  ['key', 'keys'],
  ['firstChild', 'firstChildren'],
  ['cache', 'caches'],
  ['index', 'indices'],
])('one %s, several %s', (one, several) => {
  expect([plural(one), singular(several)]).toEqual([several, one]);
});

test('only the name of several things has a singular', () => {
  expect(['status', 'address', 'axis', 'is', 'sortedList', 'nodeList', 'filesToDelete'].map(singular)).toEqual([
    '',
    '',
    '',
    '',
    '',
    'node',
    'file',
  ]);
});

test('names are split and joined at words', () => {
  expect(['xmlTextReader', 'baseURL', 'reader'].map(lastWord)).toEqual(['reader', 'url', 'reader']);
  expect([joined('left', 'type'), joined('leftType', 'type'), joined('', 'type')]).toEqual(['leftType', '', '']);
});

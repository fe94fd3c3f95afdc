// Each of these would take minutes or years if some step were done again for every level or arm.

import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { open, readDotnetApi } from '../../src/node/index.ts';
import { compile } from '../support/compiler.ts';
import { describeWithSdk } from '../support/needs.ts';

const ARMS = 200;
const DEPTH = 40;
const TABLE = 70_000;

const repeated = (count, write, separator = '') => Array.from({ length: count }, (_, i) => write(i)).join(separator);
const SOURCE = `
using System.Collections.Generic;
${repeated(ARMS, (i) => `class C${i} { public int V; } interface I${i} { int V { get; } }`)}
static class Classes { static int F(object o) { switch (o) { ${repeated(ARMS, (i) => `case C${i} c: return c.V + ${i};`)} } return -1; } }
static class Interfaces { static int F(object o) => o switch { ${repeated(ARMS, (i) => `I${i} c => c.V + ${i},`)} _ => -1 }; }
static class Bounds { static int F(double d) => d switch { ${repeated(ARMS, (i) => `< ${i}.5 => ${i},`)} _ => -1 }; }
static class Params
{
    static int G(params int[] items) => 0;
    static int G(int item) => 0;
    static int F(int x) => ${'G(new[] { '.repeat(DEPTH)}x${' })'.repeat(DEPTH)};
}
static class Sets { static object F(int x) => ${'new HashSet<object> { '.repeat(DEPTH)}x${' }'.repeat(DEPTH)}; }
static class Table { static byte[] F() => new byte[] { ${repeated(TABLE, (i) => i % 251, ',')} }; }`;

describeWithSdk('large expressions', () => {
  test('come back whole', async () => {
    const { text, failures } = open(readFileSync(await compile(SOURCE)), { dotnetApi: readDotnetApi }).decompile();
    const count = (pattern) => text.match(pattern)?.length;
    expect(failures).toEqual([]);
    expect([count(/case C\d+ /g), count(/I\d+ \w+ =>/g)]).toEqual([ARMS, ARMS]);
    expect(count(/< \d+\.5\b/g)).toBe(ARMS);
    expect([count(/\bG\(\s*(new|\[)/g), count(/new HashSet<object>/g)]).toEqual([DEPTH, DEPTH]);
    expect(text.replace(/\s/g, '')).toContain(`[${repeated(TABLE, (i) => i % 251, ',')}]`);
  });
});

import { readFileSync } from 'node:fs';
import { beforeAll, expect, test } from 'vitest';
import { compareIl } from '../../src/analysis/compare-il.ts';
import { diff, openFile } from '../../src/node/index.ts';
import { compile } from '../support/compiler.ts';
import { assemble } from '../support/ilasm.ts';
import { describeWithSdk } from '../support/needs.ts';

const SOURCE = readFileSync(new URL('woven.cs', import.meta.url), 'utf8');
const CALL = 'ldstr "woven" call void [System.Console]System.Console::WriteLine(string)\n';
const INITIALIZER = `.method private hidebysig specialname rtspecialname static void .cctor() { ${CALL} ret }\n`;

/** Each changes the first match of its pattern in the listing. */
const WEAVES: [title: string, pattern: RegExp, replacement: string][] = [
  ['the constructor of a closure', /(\.class[^{]*'<>c__DisplayClass[\s\S]*?\.ctor\(\)[\s\S]*?)IL_0000:/, `$1${CALL}IL_0000:`],
  ['the initializer of the lambda cache', /(\.class[^{]*'<>c'[\s\S]*?\.cctor\(\)[\s\S]*?)IL_0000:/, `$1${CALL}IL_0000:`],
  ['an initializer for a closure', /\.class[^{]*'<>c__DisplayClass[^{]*\{/, `$&${INITIALIZER}`],
  [
    "an iterator's Current",
    /(int32 '?System\.Collections\.Generic\.IEnumerator<System\.Int32>\.get_Current[\s\S]*?)(IL_\w+: ret)/,
    '$1neg $2',
  ],
  ["an anonymous type's ToString", /(\.class[^{]*AnonymousType[\s\S]*?string ToString\(\)[\s\S]*?)IL_0000:/, `$1${CALL}IL_0000:`],
  ["a record's clone", /('<Clone>\$'\(\) cil[\s\S]*?)IL_0000:/, `$1${CALL}IL_0000:`],
  ['a module initializer', /^\.class/m, `${INITIALIZER}$&`],
  ['a type with a generated name', /^\.class/m, `.class '<>x' extends [System.Runtime]System.Object { ${INITIALIZER} }\n$&`],
  ['an unused local function', /ldstr "unused"/, 'ldstr "other"'],
  ['an override', /string Other\(\)[^{]*\{/, '$& .override method instance string A::Name()'],
  ['locals that are not zeroed', /(int32 Sum\(\)[\s\S]*?\.locals) init/, '$1'],
  ['the data of an array', /(bytearray \(\s*)01/, '$109'],
  [
    'a cache that two lambdas share',
    /(ldsfld|stsfld)([^\n]*)'<>9__(\d+)_1'([\s\S]*?stsfld[^\n]*)'<>9__\d+_1'/,
    "$1$2'<>9__$3_0'$4'<>9__$3_0'",
  ],
  ['the entry point', /\.entrypoint/, ''],
  ['a backing field', /initonly (int32 '<X>k__BackingField')/, '$1'],
  ['a type from another assembly', /\[System\.Console\]/g, '[Other]'],
];

describeWithSdk('woven code', () => {
  let [listing, original] = ['', ''];
  beforeAll(async () => {
    listing = `.assembly extern Other {}\n${openFile(await compile(SOURCE, { flags: ['-t:exe'] })).decompile({ il: true }).text}`;
    original = await assemble(listing);
  });

  test.for(WEAVES)('%s is a difference', async ([, pattern, replacement]) => {
    expect(listing).toMatch(pattern);
    const [before, after] = [original, await assemble(listing.replace(pattern, replacement))].map((path) => openFile(path));
    const { methods, declarations } = compareIl(before.engine.system.main.file, after.engine.system.main.file);
    expect(methods.length + declarations.length).toBeGreaterThan(0);
    expect(diff([before], [after]).changes.flatMap((change) => change.diff)).not.toEqual([]);
  });
});

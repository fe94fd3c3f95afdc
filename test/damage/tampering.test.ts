// A state machine that is changed without adding a call must not come back as the method that it was made from.

import { beforeAll, expect, test } from 'vitest';
import { openFile } from '../../src/node/index.ts';
import { compile } from '../support/compiler.ts';
import { assemble } from '../support/ilasm.ts';
import { describeWithSdk } from '../support/needs.ts';

const USINGS = 'using System; using System.Collections.Generic; using System.Threading.Tasks;';
const ASYNC = 'static async Task<int> Run(int n) { int kept = n * 2; await Task.Yield(); return kept + n; }';
const ITERATOR = 'static IEnumerable<string> Run(string s) { try { yield return s; } finally { Console.WriteLine(s); } }';

const RESUMED = /IL_\w+: initobj [^\n]*YieldAwaiter\n/;
const field = (name: string) => (listing: string) => new RegExp(`(?:ld|st)fld ([^\\n]*::'?${name}'?)\\n`).exec(listing)?.[1];
type Change = (listing: string) => string;

const CHANGES: [title: string, method: string, change: Change][] = [
  ['a variable that is set on resuming', ASYNC, (il) => il.replace(RESUMED, `$& ldarg.0 ldc.i4.7 stfld ${field('<kept>5__2')(il)}\n`)],
  ['a parameter that is set on resuming', ASYNC, (il) => il.replace(RESUMED, `$& ldarg.0 ldc.i4.7 stfld ${field('n')(il)}\n`)],
  ['a call on resuming', ASYNC, (il) => il.replace(RESUMED, '$& call void [System.Console]System.Console::WriteLine()\n')],
  ['a result that is replaced', ASYNC, (il) => il.replace(/IL_\w+: ldloc\.1\n(?=[^\n]*SetResult)/, 'ldc.i4.7 stloc.1\n$&')],
  ['a handler for only some exceptions', ASYNC, (il) => il.replace(/(catch \S*System\.)Exception/, '$1FormatException')],
  ['a Dispose that skips the finally', ITERATOR, (il) => il.replace(/(Dispose'?\(\) cil[\s\S]*?)ldc\.i4\.1\n/, '$1ldc.i4.5\n')],
  ['a Dispose that starts again', ITERATOR, (il) => il.replace(/(Dispose'?\(\) cil[\s\S]*?)ldc\.i4\.s -2\n/, '$1ldc.i4.0\n')],
  [
    'a Dispose that clears an argument',
    ITERATOR,
    (il) => il.replace(/(Dispose'?\(\) cil[\s\S]*?)IL_0000:/, `$1ldarg.0 ldnull stfld ${field('<>3__s')(il)}\nIL_0000:`),
  ],
  [
    'an enumerator that is shared',
    ITERATOR,
    (il) => il.replace(/(GetEnumerator'?\(\) cil[\s\S]*?bne\.un\.s )IL_\w+([\s\S]*?bne\.un\.s IL_\w+\s+)(IL_\w+)/, '$1$3$2$3'),
  ],
];

describeWithSdk('a state machine that was tampered with', () => {
  let text = '';
  beforeAll(async () => {
    const methods = [['Sound', ASYNC], ['Intact', ITERATOR], ...CHANGES.map(([, method], i) => [`Case${i}`, method])];
    const source = USINGS + methods.map(([name, method]) => `class ${name} { ${method} }`).join('\n');
    const listing = openFile(await compile(source)).decompile({ il: true }).text;
    const changed = listing.replace(/^\.class [^\n]* Case(\d+)$[\s\S]*?^\}/gm, (il, index) => CHANGES[index][2](il));
    text = openFile(await assemble(changed)).decompile().text;
  });
  const textOf = (name: string) => new RegExp(`^internal class ${name}$[\\s\\S]*?^\\}`, 'm').exec(text)?.[0];

  test('is told from one that was not', () => expect(`${textOf('Sound')}${textOf('Intact')}`).toMatch(/^(?!.*MoveNext).*await.*yield/s));

  test.for(CHANGES.map(([title], i) => [title, i] as const))('stays lowered with %s', ([, i]) => {
    expect(textOf(`Case${i}`)).toContain('MoveNext');
  });
});

import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { decompile } from '../support/check-fixture.ts';
import { compile, run } from '../support/compiler.ts';
import { assemble } from '../support/ilasm.ts';
import { describeWithSdk } from '../support/needs.ts';
import { CACHE, ROOT } from '../support/paths.ts';
import { DECLARATIONS, OBJECT_ROWS } from './object-rows.ts';
import { COMPUTING_ROWS, type Row } from './rows.ts';

const ROWS = [...OBJECT_ROWS, ...COMPUTING_ROWS];
const TIMEOUT_MS = 120_000;

function methodOf({ parameters, result, code }: Row, index: number): string {
  return `.method public static ${result} Row${index}(${parameters.map((type, i) => `${type} p${i}`).join(', ')}) { ${code} }`;
}

const SOURCE = `
.assembly extern System.Runtime { .ver 10:0:0:0 .publickeytoken = (B0 3F 5F 7F 11 D5 0A 3A) }
.assembly Opcodes {
  .custom instance void [System.Runtime]System.Runtime.CompilerServices.RuntimeCompatibilityAttribute::.ctor() =
    { property bool WrapNonExceptionThrows = bool(true) }
}
${DECLARATIONS}
.class public abstract sealed Table extends [System.Runtime]System.Object {
${ROWS.map(methodOf).join('\n')}
}`;

const withIl = (text: string): string => text.replace(/(?:Table\.)?Row(\d+)/, (_, index) => methodOf(ROWS[index], index).slice(22));

describeWithSdk('the table of opcodes', () => {
  test('each row behaves the same as IL and as rebuilt C#, or else is marked', { timeout: TIMEOUT_MS }, async () => {
    const original = await assemble(SOURCE, { name: 'Opcodes' });
    const { text, failures, breaches } = decompile(original, {}, join(CACHE, 'fixtures', 'opcodes.cs'));
    expect.soft(breaches).toEqual([]);
    const marked = ROWS.flatMap(({ isMarked }, index) => (isMarked ? `Row${index}` : []));
    expect.soft(failures.map(({ member }) => withIl(member))).toEqual(marked.map(withIl));

    const rebuilt = await compile(text, { name: 'Opcodes' });
    const paths = `partial class Driver { const string Original = ${JSON.stringify(original)}, Rebuilt = ${JSON.stringify(rebuilt)}; }`;
    const driver = await compile(readFileSync(join(ROOT, 'test', 'opcodes', 'Driver.cs'), 'utf8') + paths, { flags: ['-t:exe'] });
    const lines = (await run(driver)).trim().split(/\r?\n/);
    expect(lines.filter((line) => !marked.includes(line.split(' ')[0])).map(withIl)).toEqual([`ran ${ROWS.length}`]);
  });
});

import { spawnSync } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import fc from 'fast-check';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { readTrace } from '../../src/analysis/trace/frames.ts';
import { type Decompiler, openFile, type TraceResult, trace } from '../../src/node/index.ts';
import { COMMAND_ENV, unlower } from '../support/command.ts';
import { describeWithSdk } from '../support/needs.ts';
import { COMMAND } from '../support/paths.ts';
import { copyInto, program, runInPlace } from './support.ts';

const TWICE = ['Check(value);', 'Check(value * 10);'];
const TOO_MUCH = 'throw new NotSupportedException("too much");';

function marked({ lines }: TraceResult): string[][] {
  return lines.flatMap(({ members }) => members).map(({ code }) => code.filter(({ isMarked }) => isMarked).map(({ text }) => text.trim()));
}

test('any text is read without loss, and a long line in linear time', () => {
  const piece = fc.constantFrom(' at ', 'A.B', '`1', '(', ')', '[[', ']]', '<', '>', ', ', '+', ':', ' ', '[0x1]', 'é', '---');
  const property = fc.property(fc.array(piece, { minLength: 1, maxLength: 40 }), (pieces) => {
    const lines = readTrace(pieces.join(''));
    expect(lines.map(({ text }) => text).join('')).toBe(pieces.join(''));
    for (const { text, frame } of lines) if (frame) expect(text[frame.end - 1]).toBe(')');
  });
  fc.assert(property, { seed: 1, numRuns: 2000 });
  for (const unit of ['a.', 'a, ', '[[', '"\\', 'a.b(', ' ', 'a<']) expect(readTrace(`${unit.repeat(100_000)}x`)).toHaveLength(1);
});

describeWithSdk('trace', () => {
  let folder: string;
  let assembly: string;
  let opened: Decompiler[];
  beforeAll(async () => {
    folder = mkdtempSync(join(tmpdir(), 'unlower-'));
    assembly = copyInto(folder, await program('Crashes'));
    opened = [openFile(assembly)];
  });
  afterAll(() => rmSync(folder, { recursive: true }));

  const expected = (twice: string[]) =>
    [
      ...[['int.Parse(text)'], ['=> Parse(text'], ['Local(x)'], ['.First()'], ['return Rows('], ['LoadAsync(1)'], ['action();']],
      ...[[TOO_MUCH], twice, ['Twice(1)'], ['action();']],
      ...[['"zero"'], ['shape.Area(0);'], ['"wrapped"'], ['Wrap(new'], ['action();']],
      ...[[TOO_MUCH], ['Check(text.Length'], ['await Inner('], ['Outer()'], ['action();']],
      ...[[TOO_MUCH], ['Check(99);'], ['try'], ['in Cleans()'], ['action();']],
      ...[[TOO_MUCH], ['side = Program.Check(1)'], ['new Square(1)'], ['action();']],
    ].map((lines) => lines.map((line) => expect.stringContaining(line)));

  test('without offsets, the frame above tells the line, and all lines that fit are marked', () => {
    const result = trace(opened, runInPlace(folder, assembly));
    expect(marked(result)).toEqual(expected(TWICE));
    expect(result.lines.flatMap(({ members }) => members.map(({ title }) => title)).slice(0, 5)).toEqual([
      'Acme.Repo<T>.Parse(string, out int)',
      'Acme.Repo<T>.Rows(Dictionary<string, int>, string[]), in local function Local',
      'Acme.Repo<T>.Rows(Dictionary<string, int>, string[]), in a lambda',
      'Acme.Repo<T>.Rows(Dictionary<string, int>, string[])',
      'Acme.Repo<T>.LoadAsync(int)',
    ]);
  });

  test('an IL offset, or a line of the PDB, tells two calls apart', async () => {
    expect(marked(trace(opened, runInPlace(folder, assembly, ['offsets'])))).toEqual(expected(TWICE.slice(1)));
    const withPdb = await program('Crashes');
    expect(marked(trace([openFile(withPdb)], runInPlace(folder, withPdb)))[8]).toEqual(TWICE.slice(1));
  });

  const frames = ['   at Acme.Program.Check(Int32 value)', '   at Acme.Program.Twice(Int32 value)'];
  const plain = ['System.NotSupportedException: too much', ...frames].join('\r\n');
  test.for([
    ['German', plain.replaceAll(' at ', ' bei ').replaceAll('value)', 'value) in C:\\Meine Quellen\\P.cs:Zeile 12.')],
    ['Japanese', plain.replaceAll(' at ', ' 場所 ').replaceAll('value)', 'value) 場所 C:\\src\\P.cs:行 12')],
    ['log lines', plain.replace(/^/gm, '2027-01-02 10:00:00.123 [ERR] web-1 | ')],
    ['JSON', JSON.stringify({ level: 'error', exception: plain, id: 4 })],
    ['JSON in JSON', JSON.stringify({ log: JSON.stringify({ exception: plain }) })],
    ['one line', plain.replaceAll('\r\n', '')],
    ['syslog', plain.replaceAll('\r\n', '#015#012')],
    ['a crash report', plain.replaceAll(' value', '')],
    ['Unity', 'NotSupportedException: too much\nAcme.Program.Check (System.Int32 value) (at Assets/P.cs:3)\nAcme.Program:Twice(Int32)'],
    ['IL2CPP', plain.replaceAll('(Int32 value)', ` (System.Int32 value) [0x00000] in <${'0'.repeat(32)}>:0 `)],
  ])('it reads a trace in %s', ([, text]) => {
    expect(marked(trace(opened, text))).toEqual([[TOO_MUCH], TWICE]);
  });

  test.for([
    ['.NET Framework', 'at Acme.Program.<Outer>d__4.MoveNext()', 'at Acme.Program.<Inner>d__5.MoveNext()'],
    ['Mono', 'at Acme.Program+<Outer>d__4.MoveNext ()', 'at Acme.Program+<Inner>d__5.MoveNext ()'],
    ['Unity', 'Acme.Program/<Outer>d__4:MoveNext ()', '<Inner>d__5:MoveNext()'],
  ])('it follows an await through the frames of %s', ([, outer, inner]) => {
    const between = [
      '--- End of stack trace from previous location where exception was thrown ---',
      'at System.Runtime.ExceptionServices.ExceptionDispatchInfo.Throw()',
      'at System.Runtime.CompilerServices.TaskAwaiter.HandleNonSuccessAndDebuggerNotification(Task task)',
    ];
    const text = [frames[0], inner, ...between, outer].join('\n');
    expect(marked(trace(opened, text)).slice(1)).toEqual([['Check(text.Length * 100);'], ['await Inner(text);']]);
  });

  test("another build's offsets are not used", () => {
    const result = trace(opened, plain.replaceAll('value)', `value) [0x00011] in <${'1'.repeat(32)}>:0`));
    expect(marked(result)[1]).toEqual(TWICE);
    expect(result.notes).toEqual([expect.stringContaining('another build of Crashes')]);
  });

  test('the command prints the code, passes other lines through, and takes UTF-16', () => {
    const run = (input: string | Buffer, ...args: string[]) =>
      spawnSync(process.execPath, [COMMAND, 'trace', assembly, ...args], { input, encoding: 'utf8', env: COMMAND_ENV });
    const text = `${plain}\r\n   at Other.Library.Run()\r\n`;
    const { status, stdout } = run(Buffer.from(`\uFEFF${text}`, 'utf16le'));
    expect(status).toBe(0);
    expect(stdout).toMatch(
      /^ {3}at Acme.Program.Twice\(int\) {2}\[one of 2 lines\]\n[\s\S]*> \d \| +Check\(value\);\n[\s\S]*\n {3}at Other.Library.Run\(\)\n$/m,
    );
    expect(JSON.parse(run(text, '--json').stdout)).toEqual(trace(opened, text));
    expect(run('nothing here')).toMatchObject({ status: 1, stdout: 'nothing here\n', stderr: expect.stringContaining('no stack frame') });
  });

  test('-m takes a frame, and an offset marks its line', () => {
    const shown = (member: string): string => opened[0].decompile({ member }).text;
    expect(shown('Acme.Repo`1.LoadAsync(Int32 id)')).toContain('async Task<int> LoadAsync(int id)');
    expect(shown('   at Acme.Repo`1.Parse(Int32 number, Int32& same) in /src/Repo.cs:line 9')).toMatch(
      /^private static int Parse\(int .*\n$/,
    );
    expect(shown('at Acme.Repo`1.<>c.<Rows>b__0_1(String x)')).toContain('IEnumerable<int> Rows(');
    expect(shown('Acme.Program.Twice(Int32 value) IL_0011')).toContain('Check(value * 10); // <-- IL_0011\n');
    expect(shown('Program.Twice IL_0000')).toContain('Check(value); // <-- IL_0000\n');
    expect(unlower([assembly, '-il', '-m', 'Program.Twice IL_0014']).stdout).toContain('mul // <-- IL_0014\n');
    expect(unlower([assembly, '-m', 'Program.Twice IL_0400'])).toMatchObject({ status: 65, stderr: expect.stringContaining('IL_0400') });
  });
});

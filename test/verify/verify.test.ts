import { copyFileSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { scratchFolder, unlower } from '../support/command.ts';
import { compile } from '../support/compiler.ts';
import { describeWithSdk } from '../support/needs.ts';
import { SAMPLE } from '../support/paths.ts';

const LIBRARY = 'public class Gone { public static int Value; } public interface IGone {} public class GoneAttribute : System.Attribute {}';

/** An assembly whose reference is not beside it, so that whatever names a `Gone` cannot compile. */
async function orphan(source: string, flags: string[] = []): Promise<string> {
  return compile(source, { flags: [`-r:${await compile(LIBRARY, { name: 'Gone' })}`, ...flags] });
}

function verdictsOf(args: string[]) {
  const { status, stdout } = unlower(['verify', '--json', ...args]);
  const report = JSON.parse(stdout);
  const verdicts = Object.fromEntries(report.methods.map(({ id, verdict }: Record<string, string>) => [id, verdict]));
  return { status, report, verdicts };
}

test('without an SDK it says how to get one', () => {
  const { status, stdout, stderr } = unlower(['verify', SAMPLE], { DOTNET_ROOT: scratchFolder() });
  expect({ status, stdout }).toEqual({ status: 69, stdout: '' });
  expect(stderr).toContain('https://dotnet.microsoft.com/download');
});

test.for([
  [['verify'], 64],
  [['verify', 'absent.dll'], 65],
  [['verify', 'package.json'], 65],
  [['verify', SAMPLE, '-m', 'Order.Absent'], 65],
] as const)('%j ends with status %i', ([args, status]) => {
  expect(unlower(args)).toMatchObject({ status, stdout: '' });
});

test('a file called verify is opened by its path', () => {
  const path = join(scratchFolder(), 'verify');
  copyFileSync(SAMPLE, path);
  expect(unlower([path, '-l', 'c']).stdout).toContain('Class Shop.Order');
});

describeWithSdk('verify', () => {
  test('proves the sample, and leaves no file behind', () => {
    const temporary = scratchFolder();
    const { status, stdout } = unlower(['verify', SAMPLE], { TMPDIR: temporary, TEMP: temporary });
    expect(stdout).toMatch(/^Sample: (\d+) methods: \1 same \(100%\), 0 different, 0 not compiling; 0 declarations changed\n$/);
    expect(status).toBe(0);
    expect(readdirSync(temporary)).toEqual([]);
  });

  test('what does not compile costs only itself', async () => {
    const input = await orphan(`
      public class Base { public Base(int n) {} }
      public class A : Base, IGone, System.IDisposable {
        static int count = Gone.Value;
        public A() : base(Gone.Value) {}
        public A(int n) : base(n) {}
        [Gone] public int Marked() => count;
        public int Body() { System.Func<int> f = () => Gone.Value; return f(); }
        public void Signature(Gone g) {}
        public int Arrow => Gone.Value;
        public int Half { get => 1; set => Gone.Value = value; }
        public void Dispose() {}
      }`);
    const { status, report, verdicts } = verdictsOf([input]);
    const having = (wanted: string) => Object.keys(verdicts).filter((id) => verdicts[id] === wanted);
    expect(having('not-compiling').sort()).toEqual(
      ['#cctor', '#ctor', 'Body', 'Signature(Gone)', 'get_Arrow', 'set_Half(System.Int32)'].map((name) => `M:A.${name}`),
    );
    expect(having('same')).toHaveLength(5);
    expect(report.methods.find(({ id }: { id: string }) => id === 'M:A.Body').errors[0]).toMatchObject({ file: 'A.cs', code: 'CS0103' });
    expect(report.declarations).toEqual([
      { id: 'T:A', change: 'changed', diff: ['-implements IGone'] },
      { id: 'M:A.Marked', change: 'changed', diff: ['-[GoneAttribute()]'] },
    ]);
    expect({ status, missing: report.missingReferences }).toEqual({ status: 1, missing: ['Gone'] });
  });

  test('top-level statements that do not compile leave the other methods', async () => {
    const input = await orphan('System.Console.WriteLine(Gone.Value); class B { int One() => 1; }', ['-t:exe']);
    expect(verdictsOf([input]).verdicts).toMatchObject({ 'M:Program.{Main}$(System.String[])': 'not-compiling', 'M:B.One': 'same' });
  });

  test('--against compares with a given build, and needs no SDK', async () => {
    const source = 'class C { int Turned(int n) { if (n < 3) return Plain(); return 2; } int Plain() => 1; int Changed() => Plain(); }';
    const turned = source.replace('if (n < 3) return Plain(); return 2;', 'if (n >= 3) return 2; return Plain();');
    const [input, alike, other] = await Promise.all(
      [source, turned, turned.replace('=> Plain()', '=> Plain() + 1')].map((text) => compile(text)),
    );
    const against = (...args: string[]) => unlower(['verify', input, '--against', ...args], { DOTNET_ROOT: scratchFolder() });
    expect(against(alike)).toMatchObject({
      status: 0,
      stdout: expect.stringMatching(/3 same \(75%\), 1 equivalent, 0 different.*\n.*: nothing\n$/),
    });
    const { status, stdout } = against(other);
    expect(stdout).toMatch(/^different +M:C\.Changed\n +the original has `return` at IL_0006.*\n\n.*\nLeft to review by hand: 1 method\n$/);
    expect(status).toBe(1);
    expect(against(other, '-m', 'C.Turned')).toMatchObject({
      status: 0,
      stdout: expect.stringMatching(/^equivalent +M:C\.Turned.*\n +@@/),
    });
    expect(against('absent.dll')).toMatchObject({ status: 65, stdout: '' });
  });

  test('reads -debug+ off the IL', async () => {
    const methods = ['A', 'B', 'C'].map((name) => `string ${name}(object o) { string s = o.ToString(); return s.Trim(); }`);
    const source = `class Kept { ${methods.join(' ')} }`;
    const plus = await compile(source, { flags: ['-debug+', '-debug:embedded'] });
    expect(verdictsOf([plus])).toMatchObject({ status: 0, report: { debugSymbols: true, summary: { equivalent: 0 } } });
    expect(verdictsOf([plus, '--no-debug-symbols'])).toMatchObject({
      status: 0,
      report: { debugSymbols: false, summary: { equivalent: 3 } },
    });
    expect(verdictsOf([await compile(source)])).toMatchObject({ status: 0, report: { suggestsDebugSymbols: false } });
  });
});

// The page docs/lowerings.md, made from real output.

import { readFileSync } from 'node:fs';
import { open, type Selection, type StyleOptions } from '../src/index.ts';
import { readDotnetApi } from '../src/node/files.ts';
import { compile } from '../test/support/compiler.ts';

export const PAGE = 'docs/lowerings.md';

interface Example {
  readonly title: string;
  readonly about: string;
  readonly source: string;
  /** Empty for one that has no switch of its own. */
  readonly construct: string;
  /** What to show of the class `Demo`, as C# and as IL. */
  readonly members: readonly string[];
  readonly listed: string;
}

const EXAMPLES: readonly Example[] = [
  {
    title: 'Expression trees',
    about:
      'A lambda that is converted to `Expression<T>` compiles to the factory calls that build its tree. They fold back only where lowering the\n' +
      'lambda again would give the same tree, so one that was built by hand stays as it is. `ldtoken(…)` stands for the instruction, which C# lacks.',
    source: 'public static Expression<Func<string, bool>> IsLong() => text => text.Length > 3;',
    construct: 'trees',
    members: ['IsLong'],
    listed: 'IsLong',
  },
  {
    title: 'Events',
    about:
      'A field-like event is a private field and two accessors that update it in a compare-and-swap loop. The `synchronized` accessors of C# 1 to 3\n' +
      'fold too. Any other accessor stays `add` and `remove`.',
    source: 'public event Action Changed;',
    construct: 'events',
    members: ['Changed'],
    listed: 'add_Changed',
  },
  {
    title: 'Operators',
    about:
      'An operator is a `specialname` method with a reserved name, and a use is a call. `checked` picks another method. A method that only has the\n' +
      'name stays a method.',
    source: [
      'public static Demo operator +(Demo a, Demo b) => a;',
      'public static Demo operator checked +(Demo a, Demo b) => b;',
      'public static Demo Sum(Demo a, Demo b, Demo c) => checked(a + b) + c;',
    ].join('\n\n'),
    construct: 'operators',
    members: ['op_Addition', 'op_CheckedAddition', 'Sum'],
    listed: 'Sum',
  },
  {
    title: 'Exception filters',
    about:
      'A filter is a region of its own that tests the type with `isinst` and ends in `endfilter`. It runs before inner `finally` blocks, and one\n' +
      'that throws counts as false, so catch, test and rethrow would behave differently. The lowered view therefore keeps `when`.',
    source: [
      'public static void Try(Action action)',
      '{',
      '    try { action(); }',
      '    catch (TimeoutException ex) when (ex.HResult == 2) { Console.WriteLine(); }',
      '}',
    ].join('\n'),
    construct: '',
    members: ['Try'],
    listed: 'Try',
  },
];

const INTRODUCTION = `# Lowerings

What the compiler makes of four constructs in a Release build, and what unlower prints. \`npm run lowerings\` writes this page from real
output, without the \`using\` lines, and a test holds it current. \`unlower --help\` lists the other constructs that \`--lowered\` takes.
`;

function fenced(caption: string, language: string, text: string): string {
  return `${caption}\n\n\`\`\`${language}\n${text.trim()}\n\`\`\`\n`;
}

async function section({ title, about, source, construct, members, listed }: Example): Promise<string> {
  const bytes = readFileSync(await compile(`using System; using System.Linq.Expressions; public class Demo { ${source} }`));
  const show = (selection: Selection, style: StyleOptions = {}): string =>
    open(bytes, { ...style, dotnetApi: readDotnetApi })
      .decompile({ type: 'Demo', ...selection })
      .text.replace(/^using .*\n+/gm, '');
  const csharp = (style?: StyleOptions): string => members.map((member) => show({ member }, style)).join('\n');
  return [
    `## ${title}\n\n${about}\n`,
    fenced('Source:', 'csharp', source),
    fenced('`unlower`:', 'csharp', csharp()),
    fenced(`\`unlower --lowered${construct && `=${construct}`}\`:`, 'csharp', csharp({ lowered: construct === '' || [construct] })),
    fenced(`\`unlower -il -m Demo.${listed}\`:`, 'il', show({ member: listed, il: true })),
  ].join('\n');
}

export async function loweringsPage(): Promise<string> {
  return [INTRODUCTION, ...(await Promise.all(EXAMPLES.map(section)))].join('\n');
}

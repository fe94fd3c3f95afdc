// The lambda rows of the benchmark. Both sides run warm, inside one process each.

import { execFileSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { LambdaParser } from '../src/node/lambda.ts';
import { cachedFolder } from '../test/support/compiler.ts';
import { requireSdk } from '../test/support/sdk.ts';

const PEER_VERSION = '2.19.6';
const PASSES = 300;
const CALLS = 50_000_000;

/** `#` becomes a new number in each pass, so that no cache of compiled code can answer. */
const TEXTS = [
  'n * 2 + # > 100 && n % 3 == 0',
  's.StartsWith("Os") && s.Length > n - #',
  '(n > # ? s.ToUpper() : s + n).Contains("O")',
  'Math.Max(n, #) / 4.0 < Math.Abs(n - 7) * 1.5',
  'xs.Where(x => x > n).Select(x => x * #).Sum() > 10',
];

const PEER_PROJECT = `<Project Sdk="Microsoft.NET.Sdk">
  <PropertyGroup>
    <OutputType>Exe</OutputType><TargetFramework>net10.0</TargetFramework><ImplicitUsings>enable</ImplicitUsings>
    <UseAppHost>false</UseAppHost><InvariantGlobalization>true</InvariantGlobalization><NuGetAudit>false</NuGetAudit>
  </PropertyGroup>
  <ItemGroup><PackageReference Include="DynamicExpresso.Core" Version="${PEER_VERSION}" /></ItemGroup>
</Project>`;

const PEER_PROGRAM = `using DynamicExpresso;
var interpreter = new Interpreter(InterpreterOptions.Default | InterpreterOptions.LambdaExpressions);
int passes = int.Parse(args[1]), number = 0;
for (int round = 0; round < int.Parse(args[0]); round++) {
  var watch = System.Diagnostics.Stopwatch.StartNew();
  int held = 0;
  for (int pass = 0; pass < passes; pass++, number++)
    foreach (var text in args[2..]) {
      var rule = interpreter.ParseAsDelegate<Func<int, string, int[], bool>>(text.Replace("#", number.ToString()), "n", "s", "xs");
      if (rule(3, "Oslo", [1, 5, 9])) held++;
    }
  Console.WriteLine($"{watch.Elapsed.TotalMilliseconds} {held}");
}`;

/** The time of a round, and how many of its calls gave true, which both sides must agree on. */
type Round = readonly [milliseconds: number, held: number];

export interface LambdaRace {
  readonly label: string;
  readonly unit: string;
  /** Our time and theirs, in each round. */
  run(rounds: number): Promise<[ours: number[], theirs: number[]]>;
}

/** Rounds that are run first and not counted. */
const WARM_UP = 4;

function timed(work: () => number): Round {
  const start = performance.now();
  const held = work();
  return [performance.now() - start, held];
}

function times(ours: readonly Round[], theirs: readonly Round[], scale: number): [number[], number[]] {
  if (ours.some(([, held], i) => held !== theirs[i][1])) throw new Error('the two sides of a lambda race disagree');
  const counted = (rounds: readonly Round[]): number[] => rounds.slice(WARM_UP).map(([milliseconds]) => milliseconds * scale);
  return [counted(ours), counted(theirs)];
}

async function peerRounds(count: number): Promise<Round[]> {
  const { dotnet } = requireSdk();
  const folder = await cachedFolder([PEER_PROJECT, PEER_PROGRAM], async (work) => {
    writeFileSync(join(work, 'Peer.csproj'), PEER_PROJECT);
    writeFileSync(join(work, 'Program.cs'), PEER_PROGRAM);
    execFileSync(dotnet, ['build', '-c', 'Release', '-o', 'out', '--disable-build-servers'], { cwd: work, stdio: ['ignore', 2, 2] });
  });
  const output = execFileSync(dotnet, [join(folder, 'out', 'Peer.dll'), String(count), String(PASSES), ...TEXTS], { encoding: 'utf8' });
  return [...output.matchAll(/(\S+) (\d+)/g)].map(([, milliseconds, held]) => [Number(milliseconds), Number(held)]);
}

async function compiling(rounds: number): Promise<[number[], number[]]> {
  const parser = new LambdaParser();
  let number = 0;
  const round = (): number => {
    let held = 0;
    for (let pass = 0; pass < PASSES; pass++, number++) {
      for (const text of TEXTS) {
        const rule = parser.parse('Func<int, string, int[], bool>', `(n, s, xs) => ${text.replace('#', String(number))}`).compile();
        // JavaScript compiles a function when it is first called.
        if (rule(3, 'Oslo', [1, 5, 9])) held++;
      }
    }
    return held;
  };
  const ours = Array.from({ length: WARM_UP + rounds }, () => timed(round));
  return times(ours, await peerRounds(WARM_UP + rounds), 1000 / (PASSES * TEXTS.length));
}

async function calling(rounds: number): Promise<[number[], number[]]> {
  const text = 'n => n % 3 == 0 && n * 2 + 1 > 100 || n / 7 == 5';
  const compiled = new LambdaParser().parse('Func<int, bool>', text).compile();
  const byHand = (n: number): boolean => (n % 3 === 0 && n * 2 + 1 > 100) || ((n / 7) | 0) === 5;
  // A loop for each, since a call site that has seen both functions is slower for both.
  const ours = (): number => {
    let held = 0;
    for (let n = 0; n < CALLS; n++) if (compiled(n)) held++;
    return held;
  };
  const theirs = (): number => {
    let held = 0;
    for (let n = 0; n < CALLS; n++) if (byHand(n)) held++;
    return held;
  };
  const all = (loop: () => number): Round[] => Array.from({ length: WARM_UP + rounds }, () => timed(loop));
  return times(all(ours), all(theirs), 1e6 / CALLS);
}

export const LAMBDA_RACES: readonly LambdaRace[] = [
  { label: 'lambda compile, beside DynamicExpresso', unit: ' µs', run: compiling },
  { label: 'lambda call, beside JavaScript by hand', unit: ' ns', run: calling },
];

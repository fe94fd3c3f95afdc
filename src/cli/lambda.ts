// `unlower lambda`: the expression tree of a C# lambda, and what calling it gives.

import { type Command, Option } from 'commander';
import { escapeInvisible } from '../csharp/print/literals.ts';
import { OptionError } from '../library/errors.ts';
import { jsonText } from '../library/json.ts';
import { styleOf } from '../library/style.ts';
import type { AssemblyFile } from '../metadata/assembly-file.ts';
import { readAssemblies } from '../node/files.ts';
import { DEFAULT_BUDGET, FORMS, type Form, LambdaError, LambdaParser, type Outcome as Result, UnsupportedError } from '../node/lambda.ts';
import { isNameOrProject, locate } from '../node/locate.ts';
import { opening } from './inputs.ts';
import { type Outcome, Status, Workload } from './outcome.ts';
import { stderr, stdout, tell } from './terminal.ts';

interface LambdaOptions {
  readonly type?: string;
  readonly with?: readonly string[];
  readonly call?: string;
  readonly maxSteps?: number;
  readonly maxElements?: number;
  readonly show?: Form;
  readonly json?: boolean;
  readonly referencepath?: readonly string[];
  readonly using?: readonly string[];
  readonly languageversion?: string;
}

const EPILOGUE = `
Examples:
  unlower lambda '(int n) => n / 4.0'
  unlower lambda 'n => n + k' --type 'Func<int, int>' --with 'int k = 2' --call 3
  unlower lambda '(Order o) => o.Total > 100' -r Shop.dll --using Shop --show factory

Exit status:
  0 fine, even if the call throws; 64 misuse; 65 the text has an error;
  70 the call needs a member that has no JavaScript implementation`;

function repeated(value: string, before: readonly string[] = []): string[] {
  return [...before, value];
}

function parseCount(text: string): number {
  if (!(Number(text) > 0)) throw new OptionError('--max-steps and --max-elements take a number above 0');
  return Number(text);
}

function readNamed(input: string): AssemblyFile[] {
  return isNameOrProject(input) ? locate(input).assemblies.flatMap(({ path }) => readAssemblies(path)) : readAssemblies(input);
}

export function define(command: Command): void {
  command
    .argument('<text>', 'a C# lambda, or an expression for a delegate with no parameters')
    .option('-t, --type <delegate>', "as in 'Func<int, int>' (default: inferred)")
    .option('--with <declaration>', "an outside variable, as in 'int a = 2'; repeatable", repeated)
    .option('--call <arguments>', 'run it on these C# arguments, which may be none')
    .option('--max-steps <count>', `how many steps the call may take (default: ${DEFAULT_BUDGET.steps})`, parseCount)
    .option('--max-elements <count>', `how many elements it may make (default: ${DEFAULT_BUDGET.elements})`, parseCount)
    .addOption(new Option('--show <form>', 'how to print the tree (default: text)').choices(FORMS))
    .option('--json', 'one object: tree, factory, and result or throws; or error')
    .option('-r, --referencepath <path>', 'an assembly, or a folder of them, whose types it may name; repeatable', repeated)
    .option('--using <namespace>', 'bring a namespace into scope; repeatable', repeated)
    .option('--languageversion <version>', 'keep to an older C#, as in 7.3')
    .addHelpText('after', EPILOGUE);
}

/** A string constant may hold anything, and a terminal would obey some of it. */
function printable(text: string): string {
  return `${stdout.isTerminal ? text.split('\n').map(escapeInvisible).join('\n') : text}\n`;
}

function answer(text: string, options: LambdaOptions): Status {
  const { languageversion: languageVersion, show, call, json } = options;
  styleOf({ languageVersion });
  const references = (options.referencepath ?? []).flatMap((path) => opening(path, readNamed));
  const parser = new LambdaParser({ references, usings: options.using, languageVersion });
  for (const declaration of options.with ?? []) parser.declare(declaration);
  const lambda = parser.parse(options.type, text);
  let outcome: Result | null = null;
  let refusal: string | undefined;
  try {
    if (call !== undefined) outcome = parser.call(lambda, call, { steps: options.maxSteps, elements: options.maxElements });
  } catch (error) {
    if (!(error instanceof UnsupportedError)) throw error;
    refusal = error.message;
    tell(refusal);
  }
  if (json) {
    const extra = show && show !== 'text' && { [show]: show === 'json' ? lambda.toJSON() : lambda.show(show) };
    stdout.write(jsonText({ tree: String(lambda), factory: lambda.show('factory'), ...extra, ...outcome, unsupported: refusal }));
  } else {
    stdout.write(printable(lambda.show(show ?? 'text')));
    if (outcome) stdout.write(printable('result' in outcome ? outcome.result : `throws ${outcome.throws}: ${outcome.message}`));
  }
  return refusal ? Status.Incomplete : Status.Fine;
}

export async function run(command: Command): Promise<Outcome> {
  const options = command.opts<LambdaOptions>();
  try {
    return { status: answer(command.args[0], options), workloads: Workload.Lambda };
  } catch (error) {
    if (!(error instanceof LambdaError)) throw error;
    const { code, message, line, column, excerpt } = error;
    if (options.json) stdout.write(jsonText({ error: { code, message, line, column } }));
    else {
      tell(`(${line},${column}): error ${code}: ${message}`);
      stderr.write(`${excerpt}\n`);
    }
    return { status: Status.BadInput, workloads: Workload.None };
  }
}

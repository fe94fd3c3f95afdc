// `unlower verify`: which methods come back from an export with the same IL.

import type { Command } from 'commander';
import type { CompileError, MethodVerdict, Verdict } from '../analysis/verdicts.ts';
import { escapeInvisible } from '../csharp/print/literals.ts';
import { counted } from '../library/answer-text.ts';
import { Session, type Verification, type VerifyOptions } from '../node/index.ts';
import { frameworkOption, jobsOption, referencePathOption } from './arguments.ts';
import { locateAll, opening } from './inputs.ts';
import { interruptibly } from './interrupts.ts';
import { jsonText } from './listings.ts';
import { type Outcome, Status, Workload } from './outcome.ts';
import { report, tell } from './terminal.ts';

interface Options extends VerifyOptions {
  readonly all?: boolean;
  readonly json?: boolean;
  readonly referencepath?: readonly string[];
  readonly framework?: string;
  readonly jobs?: number;
}

const LABEL_WIDTH = 15;
const MAX_ERRORS_SHOWN = 3;

const EPILOGUE = `
It needs the .NET SDK, and runs no code from the input.

Exit status:
  0 all is the same, 1 something is not, 64 misuse,
  65 bad input or name not found, 69 no .NET SDK`;

export function define(command: Command): void {
  command
    .argument('<assembly>', 'a .dll or .exe file; of a package, project or application, the first assembly')
    .option('-t, --type <name>', 'only this type, with a diff of the IL')
    .option('-m, --member <id>', 'only this member, with a diff of the IL')
    .option('--all', 'also list the methods that are the same')
    .option('--json', 'every method and declaration, as JSON')
    .option('--debug-symbols', 'optimise with -debug+, which keeps every variable')
    .addOption(referencePathOption())
    .addOption(frameworkOption())
    .addOption(jobsOption())
    .addHelpText('after', EPILOGUE);
}

function summaryOf({ methods, declarations, errors }: Verification) {
  const count = (wanted: Verdict): number => methods.filter(({ verdict }) => verdict === wanted).length;
  return {
    methods: methods.length,
    same: count('same'),
    different: count('different'),
    notCompiling: count('not-compiling'),
    changedDeclarations: declarations.length,
    otherErrors: errors.length,
  };
}

function summaryLine(result: Verification): string {
  const { methods, same, different, notCompiling, changedDeclarations, otherErrors } = summaryOf(result);
  // Rounded down, so that 100% means all.
  const share = methods === 0 ? '' : ` (${Math.floor((same * 10_000) / methods) / 100}%)`;
  return (
    `${result.assembly}: ${counted(methods, 'method')}: ${same} same${share}, ${different} different, ${notCompiling} not compiling; ` +
    `${counted(changedDeclarations, 'declaration')} changed${otherErrors > 0 ? `; ${counted(otherErrors, 'other error')}` : ''}`
  );
}

function errorText({ file, line, column, code, message }: CompileError): string {
  return `${file && `${file}(${line},${column}): `}${code}: ${message}`;
}

function entry(label: string, title: string, details: readonly string[] = []): string[] {
  return [label.padEnd(LABEL_WIDTH) + title, ...details.map((line) => `    ${line}`)];
}

function methodEntry({ id, verdict, errors = [], note, diff = [] }: MethodVerdict, isDetailed: boolean): string[] {
  const shown = isDetailed ? errors : errors.slice(0, MAX_ERRORS_SHOWN);
  const rest = errors.length > shown.length ? [`and ${errors.length - shown.length} more`] : [];
  return entry(verdict.replace('-', ' '), id, [...shown.map(errorText), ...rest, ...(note ? [note] : []), ...diff]);
}

function reportText(result: Verification, { type, member, all }: Options): string {
  const isDetailed = type !== undefined || member !== undefined;
  const lines = [
    ...result.methods.flatMap((method) => (all || isDetailed || method.verdict !== 'same' ? methodEntry(method, isDetailed) : [])),
    ...result.declarations.flatMap(({ id, change, diff }) => entry(change, id, diff)),
    ...result.errors.flatMap((error) => entry('error', errorText(error))),
  ];
  const remarks =
    result.suggestsDebugSymbols && !result.debugSymbols && lines.length > 0
      ? ['It seems to have been built with -debug+: try --debug-symbols.']
      : [];
  return [...lines, ...(lines.length > 0 ? [''] : []), ...remarks, summaryLine(result)]
    .map((line) => `${escapeInvisible(line)}\n`)
    .join('');
}

export async function run(command: Command): Promise<Outcome> {
  const options = command.opts<Options>();
  const {
    inputs: [first],
  } = locateAll(command.args, { framework: options.framework });
  if (first === undefined) return { status: Status.BadInput, workloads: Workload.None };
  const input = first.path;
  const session = new Session({ referencePaths: options.referencepath, framework: options.framework, jobs: options.jobs, tuneV8: true });
  session.adopt([first]);
  opening(input, (path) => session.open(path));
  const result = await interruptibly(session, () => session.verify(input, options));
  const { assembly, sdk, debugSymbols, suggestsDebugSymbols, missingReferences, ...verdicts } = result;
  if (missingReferences.length > 0)
    tell(`warning: references not found, so their users cannot compile (give their folder with -r): ${missingReferences.join(', ')}`);
  const summary = summaryOf(result);
  const json = { assembly, sdk, debugSymbols, suggestsDebugSymbols, summary, missingReferences, ...verdicts };
  report(options.json ? jsonText(json) : reportText(result, options));
  const isSame = summary.same === summary.methods && summary.changedDeclarations + summary.otherErrors === 0;
  return { status: isSame ? Status.Fine : Status.No, workloads: Workload.Verify };
}

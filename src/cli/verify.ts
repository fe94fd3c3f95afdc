// `unlower verify`: which methods come back from an export with the same IL, or with IL that is proven to do the same.

import type { Command } from 'commander';
import type { CompileError, MethodVerdict, Verdict } from '../analysis/verdicts.ts';
import { escapeInvisible } from '../csharp/print/literals.ts';
import { counted } from '../library/answer-text.ts';
import { jsonText } from '../library/json.ts';
import { adviceOnMissing } from '../library/missing-references.ts';
import { BadImageError } from '../metadata/blob.ts';
import { Session, type Verification, type VerifyOptions } from '../node/index.ts';
import { InputError, locateAll, opening } from './inputs.ts';
import { interruptibly } from './interrupts.ts';
import { frameworkOption, jobsOption, notesOption, referencePathOption } from './options.ts';
import { type Outcome, Status, Workload } from './outcome.ts';
import { report, tell } from './terminal.ts';

interface Options extends VerifyOptions {
  readonly notes?: string;
  readonly all?: boolean;
  readonly json?: boolean;
  readonly referencepath?: readonly string[];
  readonly framework?: string;
  readonly jobs?: number;
}

const LABEL_WIDTH = 15;
const MAX_ERRORS_SHOWN = 3;

const EPILOGUE = `
Without --against it needs the .NET SDK. It runs no code from the input.

Exit status:
  0 all is the same or equivalent, 1 something is not, 64 misuse,
  65 bad input or name not found, 69 no .NET SDK, or one too old`;

export function define(command: Command): void {
  command
    .argument('<assembly>', 'a .dll or .exe file; of a package, project or application, the first assembly')
    .option('-t, --type <name>', 'only this type, with a diff of the IL')
    .option('-m, --member <id>', 'only this member, with a diff of the IL')
    .option('--against <build>', 'compare with this build, and compile nothing')
    .option('--compiler <path>', "compile with this csc.dll (default: the SDK's, or a newer one from NuGet's cache)")
    .option('--all', 'also list the methods that are the same or equivalent')
    .option('--json', 'every method and declaration, as JSON')
    .option('--debug-symbols', 'compile with -debug+ (default: as the IL suggests)')
    .option('--no-debug-symbols', 'compile without it')
    .addOption(notesOption())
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
    equivalent: count('equivalent'),
    different: count('different'),
    compilerChanges: methods.filter(({ isCompilerChange }) => isCompilerChange).length,
    notCompiling: count('not-compiling'),
    changedDeclarations: declarations.length,
    otherErrors: errors.length,
  };
}

function isProven({ verdict }: MethodVerdict): boolean {
  return verdict === 'same' || verdict === 'equivalent';
}

/** Empty where nothing is. */
function leftToReview(result: Verification): string {
  const { different, notCompiling, changedDeclarations, otherErrors } = summaryOf(result);
  const parts = [
    [different + notCompiling, 'method'],
    [changedDeclarations, 'declaration'],
    [otherErrors, 'other error'],
  ] as const;
  return parts.flatMap(([count, noun]) => (count > 0 ? counted(count, noun) : [])).join(', ');
}

function summaryLines(result: Verification): string[] {
  const { methods, same, equivalent, different, compilerChanges, notCompiling, changedDeclarations } = summaryOf(result);
  // Rounded down, so that 100% means all.
  const share = methods === 0 ? '' : ` (${Math.floor((same * 10_000) / methods) / 100}%)`;
  const counts = [
    `${same} same${share}`,
    ...(equivalent > 0 ? [`${equivalent} equivalent`] : []),
    `${different} different${compilerChanges > 0 ? ` (${compilerChanges} by a change in the compiler)` : ''}`,
    `${notCompiling} not compiling`,
  ];
  const left = leftToReview(result);
  return [
    `${result.assembly}: ${counted(methods, 'method')}: ${counts.join(', ')}; ${counted(changedDeclarations, 'declaration')} changed`,
    ...(left || equivalent > 0 ? [`Left to review by hand: ${left || 'nothing'}`] : []),
  ];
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
    ...result.methods.flatMap((method) => (all || isDetailed || !isProven(method) ? methodEntry(method, isDetailed) : [])),
    ...result.declarations.flatMap(({ id, change, diff }) => entry(change, id, diff)),
    ...result.errors.flatMap((error) => entry('error', errorText(error))),
  ];
  return [...lines, ...(lines.length > 0 ? [''] : []), ...summaryLines(result)].map((line) => `${escapeInvisible(line)}\n`).join('');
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
  if (options.against !== undefined) opening(options.against, (path) => session.open(path));
  const inputs = options.against === undefined ? [input] : [input, options.against];
  if (options.notes !== undefined)
    await (await import('./follow-notes.ts')).followNotesIn(options.notes, session, inputs, { inputsOnly: true });
  const result = await interruptibly(session, () => session.verify(input, options)).catch((error) => {
    throw error instanceof BadImageError ? new InputError(`a damaged assembly cannot be compared: ${error.message}`) : error;
  });
  const { assembly, sdk, debugSymbols, suggestsDebugSymbols, missingReferences, missingTypes, ...verdicts } = result;
  for (const advice of adviceOnMissing(result, undefined, sdk ? 'their users cannot compile' : 'less can be proven'))
    tell(`warning: ${advice}`);
  const summary = summaryOf(result);
  const json = { assembly, sdk, debugSymbols, suggestsDebugSymbols, summary, missingReferences, missingTypes, ...verdicts };
  report(options.json ? jsonText(json) : reportText(result, options));
  return { status: leftToReview(result) ? Status.No : Status.Fine, workloads: Workload.Verify };
}

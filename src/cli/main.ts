import { CommanderError } from 'commander';
import { LookupError, NotesError, OptionError, reasonOf, SdkError } from '../library/errors.ts';
import { OutputError } from '../node/staging.ts';
import { baseCommand, DATA_OPTIONS, type DecompileOptions, decompileCommand, rewriteArguments } from './arguments.ts';
import { InputError } from './inputs.ts';
import { type Outcome, Status, Workload } from './outcome.ts';
import { SUBCOMMANDS, type Subcommand } from './subcommands.ts';
import { ClosedPipe, stderr, stdout, tell } from './terminal.ts';

function statusAfter(error: unknown): Status {
  if (error instanceof ClosedPipe) return Status.Fine;
  if (error instanceof CommanderError) return error.exitCode === 0 ? Status.Fine : Status.Misuse;
  tell(reasonOf(error));
  if (error instanceof OptionError) return Status.Misuse;
  if (error instanceof SdkError) return Status.Unavailable;
  if (error instanceof InputError || error instanceof NotesError || error instanceof LookupError) return Status.BadInput;
  return error instanceof OutputError ? Status.CannotWrite : Status.Incomplete;
}

async function runSubcommand({ name, summary, load }: Subcommand, args: readonly string[]): Promise<Outcome> {
  const { define, run } = await load();
  const command = baseCommand(`unlower ${name}`, `${summary[0].toUpperCase()}${summary.slice(1)}.`);
  define(command);
  return run(command.parse(rewriteArguments(args), { from: 'user' }));
}

async function dispatch(paths: readonly string[], options: DecompileOptions): Promise<Outcome> {
  if (DATA_OPTIONS.some((name) => options[name] !== undefined)) return (await import('./extract.ts')).extract(paths, options);
  if (options.json)
    throw new OptionError('--json goes with --list-resources, --resource, --dump-table, --dump-pdb or a command such as info');
  if (options.original) return (await import('./original.ts')).writeOriginals(paths, options);
  return (await import('./decompile.ts')).decompile(paths, options);
}

async function runMainCommand(args: readonly string[]): Promise<Outcome> {
  if (args.some((arg) => arg.startsWith('--generate-diagrammer')))
    throw new OptionError('--generate-diagrammer is not supported; unlower ui shows the hierarchy of a type');
  const command = decompileCommand().parse(rewriteArguments(args), { from: 'user' });
  let options = command.opts<DecompileOptions>();
  let paths = command.args;
  const { bundleEntry, decompilerSetting, ilspySettingsfile, deadCode, deadStores } = options;
  if (decompilerSetting || ilspySettingsfile !== undefined || !deadCode || !deadStores)
    options = (await import('./ilspy-settings.ts')).withIlspySettings(options);
  if (options.project && options.type !== undefined && !options.original) {
    tell('note: -t is ignored with -p, since a project needs all its types');
    options = { ...options, type: undefined };
  }
  if (bundleEntry !== undefined && !options.dumpPackage) paths = (await import('./bundle-entry.ts')).entriesNamed(paths, bundleEntry);
  const outcome = await dispatch(paths, options);
  return options.ignoreDecompilationErrors && outcome.status === Status.Incomplete ? { ...outcome, status: Status.Fine } : outcome;
}

export async function main(args: readonly string[]): Promise<Outcome> {
  try {
    if (args.length === 0) throw new OptionError('give an assembly to decompile; unlower --help shows how');
    const subcommand = SUBCOMMANDS.find(({ name }) => name === args[0]);
    if (subcommand) return await runSubcommand(subcommand, args.slice(1));
    return await runMainCommand(args);
  } catch (error) {
    return { status: statusAfter(error), workloads: Workload.None };
  } finally {
    await Promise.all([stdout.drain(), stderr.drain()]);
  }
}

import { CommanderError } from 'commander';
import { LookupError, NotesError, OptionError, reasonOf, SdkError } from '../library/errors.ts';
import { OutputError } from '../node/staging.ts';
import { baseCommand, type DecompileOptions, decompileCommand, rewriteArguments } from './arguments.ts';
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

export async function main(args: readonly string[]): Promise<Outcome> {
  try {
    if (args.length === 0) throw new OptionError('give an assembly to decompile; unlower --help shows how');
    const subcommand = SUBCOMMANDS.find(({ name }) => name === args[0]);
    if (subcommand) return await runSubcommand(subcommand, args.slice(1));
    const command = decompileCommand().parse(rewriteArguments(args), { from: 'user' });
    const options = command.opts<DecompileOptions>();
    if (options.dumpPackage || options.listResources || options.resource !== undefined || options.dumpTable !== undefined)
      return await (await import('./extract.ts')).extract(command.args, options);
    if (options.json) throw new OptionError('--json goes with --list-resources, --resource, --dump-table or a command such as info');
    const { decompile } = await import('./decompile.ts');
    return await decompile(command.args, options);
  } catch (error) {
    return { status: statusAfter(error), workloads: Workload.None };
  } finally {
    await Promise.all([stdout.drain(), stderr.drain()]);
  }
}

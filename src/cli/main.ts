import { CommanderError } from 'commander';
import { OptionError, reasonOf } from '../library/errors.ts';
import { OutputError } from '../node/staging.ts';
import { createCommand, type DecompileOptions, rewriteArguments } from './arguments.ts';
import { type Outcome, Status, Workload } from './outcome.ts';
import { ClosedPipe, stderr, stdout, tell } from './terminal.ts';

function statusAfter(error: unknown): Status {
  if (error instanceof ClosedPipe) return Status.Fine;
  if (error instanceof CommanderError) return error.exitCode === 0 ? Status.Fine : Status.Misuse;
  tell(reasonOf(error));
  if (error instanceof OptionError) return Status.Misuse;
  return error instanceof OutputError ? Status.CannotWrite : Status.Incomplete;
}

export async function main(args: readonly string[]): Promise<Outcome> {
  try {
    if (args.length === 0) throw new OptionError('give an assembly to decompile; unlower --help shows how');
    const command = createCommand().parse(rewriteArguments(args), { from: 'user' });
    const { decompile } = await import('./decompile.ts');
    return await decompile(command.args, command.opts<DecompileOptions>());
  } catch (error) {
    return { status: statusAfter(error), workloads: Workload.None };
  } finally {
    await Promise.all([stdout.drain(), stderr.drain()]);
  }
}

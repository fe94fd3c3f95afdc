// `unlower trace`: the C# behind each frame of a stack trace.

import type { Command } from 'commander';
import { OptionError } from '../library/errors.ts';
import { jsonText } from '../library/json.ts';
import { decodeText } from '../library/text.ts';
import { MAX_TRACE_LENGTH, trace } from '../library/trace.ts';
import { traceLines } from '../library/trace-text.ts';
import { addSharedOptions, Exploration, INPUTS, type SharedOptions, textOf } from './exploring.ts';
import { notesOption } from './options.ts';
import { type Outcome, Status, Workload } from './outcome.ts';
import { tell } from './terminal.ts';

export function define(command: Command): void {
  command.argument('<assembly...>', INPUTS).addOption(notesOption());
  addSharedOptions(command, '0 some frame is in the inputs, 1 none is');
  command.addHelpText('after', '\nExample:\n  unlower trace bin/Release/net8.0 < crash.log');
}

async function readInput(): Promise<string> {
  if (process.getBuiltinModule('node:tty').isatty(0))
    tell(`paste the stack trace, then press ${process.platform === 'win32' ? 'Ctrl+Z and Enter' : 'Ctrl+D'}`);
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of process.stdin) {
    size += chunk.length;
    if (size > MAX_TRACE_LENGTH) throw new OptionError('standard input is longer than 16 MB; give only the part with the stack trace');
    chunks.push(chunk);
  }
  return decodeText(Buffer.concat(chunks));
}

export async function run(command: Command): Promise<Outcome> {
  const options = command.opts<SharedOptions>();
  const exploration = new Exploration(options, Workload.Trace);
  const [assemblies] = await exploration.openNoted(command.args);
  if (assemblies.length === 0) return exploration.finish('', [], Status.BadInput);
  const result = trace(assemblies, await readInput());
  const text = options.json ? jsonText(result) : textOf(traceLines(result));
  return exploration.finish(text, result.notes, result.lines.some(({ members }) => members.length > 0) ? Status.Fine : Status.No);
}

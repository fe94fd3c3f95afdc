// `unlower mcp`: the Model Context Protocol on standard input and output.

import { createRequire } from 'node:module';
import { join } from 'node:path';
import type { Command } from 'commander';
import manifest from '../../package.json' with { type: 'json' };
import { Desk } from '../mcp/desk.ts';
import type * as Server from '../mcp/server.ts';
import { NotesFile } from '../node/notes-file.ts';
import { jobsOption, notesOption, referencePathOption } from './options.ts';
import { type Outcome, Status, Workload } from './outcome.ts';
import { tell } from './terminal.ts';

const EPILOGUE = `
An MCP client starts this command. Its tools are list, show, search, usages, diff and check.
They read any assembly that you can read, and write, run and download nothing.
With --notes there are also rename, comment and notes, which write to that file alone.`;

export function define(command: Command): void {
  command.addOption(referencePathOption()).addOption(notesOption()).addOption(jobsOption()).addHelpText('after', EPILOGUE);
}

export async function run(command: Command): Promise<Outcome> {
  const { referencepath, jobs, notes } = command.opts<{ referencepath?: string[]; jobs?: number; notes?: string }>();
  const file = notes === undefined ? undefined : new NotesFile(notes);
  file?.read();
  const desk = new Desk({ referencePaths: referencepath, jobs, notes: file?.path, tuneV8: true });
  const bundle = join(import.meta.dirname, 'mcp.cjs');
  const { serve }: typeof Server = createRequire(bundle)(bundle);
  if (process.stdin.isTTY) tell('waiting for an MCP client on standard input; Ctrl+C ends this');
  await serve(desk, manifest.version, (error) => tell(error.message));
  return { status: Status.Fine, workloads: Workload.None };
}

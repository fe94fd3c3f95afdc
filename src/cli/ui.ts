// `unlower ui`: the page, served to this machine alone.

import { once } from 'node:events';
import { join } from 'node:path';
import type { Command } from 'commander';
import { OptionError, reasonOf } from '../library/errors.ts';
import { readReference } from '../node/files.ts';
import { NotesFile } from '../node/notes-file.ts';
import { ReferenceFolders } from '../node/references.ts';
import { fromEachAssembly } from './inputs.ts';
import { openBrowser } from './open-browser.ts';
import { frameworkOption, notesOption, referencePathOption } from './options.ts';
import { type Outcome, Status, Workload } from './outcome.ts';
import { stdout, tell } from './terminal.ts';
import { HOST, Site, serve } from './ui-server.ts';

interface UiOptions {
  readonly port?: number;
  readonly open: boolean;
  readonly notes?: string;
  readonly framework?: string;
  readonly referencepath?: readonly string[];
}

/** The browser keeps dropped files, the theme and links by address, so the same port is tried each time. */
const USUAL_PORT = 41335;

function parsePort(text: string): number {
  if (!/^\d+$/.test(text) || Number(text) > 0xffff) throw new OptionError('--port takes a number from 0 to 65535');
  return Number(text);
}

export function define(command: Command): void {
  command
    .argument('[assembly...]', 'assemblies, packages, projects, single-file applications or folders; more can be dropped on the page')
    .option('--port <number>', `on ${HOST}; 0 takes a free one (default: ${USUAL_PORT} if it is free)`, parsePort)
    .option('--no-open', 'only print the address')
    .addOption(notesOption())
    .addOption(frameworkOption())
    .addOption(referencePathOption());
}

export async function run(command: Command): Promise<Outcome> {
  const { port, open, framework, referencepath, notes } = command.opts<UiOptions>();
  const notesFile = notes === undefined ? null : new NotesFile(notes);
  notesFile?.read();
  const { results: inputs, status } = fromEachAssembly(command.args, { framework }, ({ path, projectFolders }) =>
    Object.assign(readReference(path), { projectFolders }),
  );
  if (inputs.length === 0 && status !== Status.Fine) return { status, workloads: Workload.None };
  const site = new Site(join(import.meta.dirname, 'page'), inputs, new ReferenceFolders(referencepath), command.args);
  site.notes = notesFile;
  const { server, url } = await serve(site, port ?? USUAL_PORT).catch((error) => {
    if (port === undefined) return serve(site, 0);
    throw new OptionError(`port ${port} cannot be used: ${error.code === 'EADDRINUSE' ? 'another program has it' : reasonOf(error)}`);
  });
  const stopped = Promise.race([once(process, 'SIGINT'), once(process, 'SIGTERM'), once(process, 'SIGHUP')]);
  stdout.write(`${url}\n`);
  tell('serving the page until Ctrl+C');
  if (open) openBrowser(url);
  await stopped;
  server.close().closeAllConnections();
  return { status, workloads: Workload.None };
}

// `unlower NAME ...`. A subcommand's code is loaded only when it is named.

import type { Command } from 'commander';
import type { Outcome } from './outcome.ts';

export interface SubcommandModule {
  /** Adds its arguments, options and further help. */
  define(command: Command): void;
  /** Runs once the arguments are parsed. */
  run(command: Command): Promise<Outcome>;
}

export interface Subcommand {
  readonly name: string;
  /** One line of the main help. */
  readonly summary: string;
  load(): Promise<SubcommandModule>;
}

export const SUBCOMMANDS: readonly Subcommand[] = [
  { name: 'info', summary: 'tells what an assembly is, what it refers to and what it imports', load: () => import('./info.ts') },
  { name: 'lambda', summary: 'builds the expression tree of a C# lambda, and runs it', load: () => import('./lambda.ts') },
  { name: 'search', summary: 'finds types, members, literals or lines of code', load: () => import('./search.ts') },
  { name: 'usages', summary: 'lists what uses a type or member', load: () => import('./usages.ts') },
  { name: 'trace', summary: 'shows the C# behind each frame of a stack trace on standard input', load: () => import('./trace.ts') },
  { name: 'diff', summary: 'shows what changed between two versions, as C#', load: () => import('./diff.ts') },
  { name: 'check', summary: 'tells whether a deployed application links', load: () => import('./check.ts') },
  { name: 'notes', summary: 'renames and comments without changing the assembly, or lists such notes', load: () => import('./notes.ts') },
  { name: 'mcp', summary: 'lets a coding agent read assemblies, over the Model Context Protocol', load: () => import('./mcp.ts') },
  { name: 'verify', summary: 'rebuilds an export and tells which methods do the same', load: () => import('./verify.ts') },
  { name: 'ui', summary: 'opens a page for exploring assemblies in the browser', load: () => import('./ui.ts') },
];

#!/usr/bin/env node
import manifest from '../../package.json' with { type: 'json' };
import { loadProgram } from '../node/code-cache.ts';
import { Status } from './outcome.ts';
import type * as Program from './program.ts';

if (process.getBuiltinModule === undefined) {
  console.error(`unlower: Node ${process.versions.node} is not supported; it needs Node ${manifest.engines.node}`);
  process.exit(Status.Unavailable);
}

const args = process.argv.slice(2);
// A listing runs little of the code, and loading the rest would cost it time and memory. A wrong guess does no harm.
const isListing = args.includes('-il') || args.includes('--ilcode');
const program = loadProgram<typeof Program>(import.meta.dirname, require, isListing ? 'listing' : 'general');
program.exports.main(args).then(({ status, workloads }) => {
  program.remember(workloads);
  process.exit(status);
});

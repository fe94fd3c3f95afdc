#!/usr/bin/env node
import manifest from '../../package.json' with { type: 'json' };
import { loadProgram } from '../node/code-cache.ts';
import { Status } from './outcome.ts';
import type * as Program from './program.ts';

if (process.getBuiltinModule === undefined) {
  console.error(`unlower: Node ${process.versions.node} is not supported; it needs Node ${manifest.engines.node}`);
  process.exit(Status.Unavailable);
}

const program = loadProgram<typeof Program>(import.meta.dirname, require);
program.exports.main(process.argv.slice(2)).then(({ status, workloads }) => {
  program.remember(workloads);
  process.exit(status);
});

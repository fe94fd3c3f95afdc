#!/usr/bin/env node
import { loadProgram } from '../node/code-cache.ts';
import type * as Program from './program.ts';

const program = loadProgram<typeof Program>(import.meta.dirname, require);
program.exports.main(process.argv.slice(2)).then(({ status, workloads }) => {
  program.remember(workloads);
  process.exit(status);
});

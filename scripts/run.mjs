// node scripts/run.mjs FILE.ts [ARGUMENT]...   Bundles a TypeScript script and runs it, since Node 20 cannot.

import { rmSync } from 'node:fs';
import { resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { build } from 'esbuild';

const [entry] = process.argv.splice(2, 1);
const outfile = resolve(import.meta.dirname, `../.cache/script-${process.pid}.mjs`);
process.on('exit', () => rmSync(outfile, { force: true }));
await build({
  entryPoints: [entry],
  outfile,
  bundle: true,
  packages: 'external',
  platform: 'node',
  format: 'esm',
  logLevel: 'warning',
}).catch(() => process.exit(1));
await import(pathToFileURL(outfile));

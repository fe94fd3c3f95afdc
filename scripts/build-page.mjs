// Bundles the page into dist/page/, which any static host can serve.

import { copyFileSync, mkdirSync, writeFileSync } from 'node:fs';
import { basename } from 'node:path';
import { build } from 'esbuild';

const outdir = 'dist/page';
const shared = {
  outdir,
  bundle: true,
  format: 'esm',
  target: 'es2023',
  minify: true,
  legalComments: 'none',
  logLevel: 'warning',
  metafile: true,
  jsx: 'automatic',
};
const COPIED = ['src/web/index.html', 'src/web/icon.svg', 'samples/Sample.dll', 'data/dotnet-api.zip'];

/** Gives the paths of all that went into it. */
export async function buildPage() {
  mkdirSync(outdir, { recursive: true });
  for (const path of COPIED) copyFileSync(path, `${outdir}/${basename(path)}`);
  writeFileSync(`${outdir}/inputs.json`, '[]\n');
  writeFileSync(`${outdir}/served-notes.json`, 'null\n');
  const entries = {
    'src/web/page/main.tsx': 'page',
    'src/web/styles/index.css': 'page',
    'src/web/engine/worker.ts': 'engine',
    'src/web/engine/playground-worker.ts': 'playground',
  };
  const { metafile } = await build({ ...shared, entryPoints: Object.entries(entries).map(([path, out]) => ({ in: path, out })) });
  return Object.keys(metafile.inputs);
}

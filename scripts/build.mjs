import { buildSync } from 'esbuild';

buildSync({ entryPoints: ['src/node/references.ts'], bundle: true, platform: 'node', format: 'esm', outdir: 'dist', logLevel: 'warning' });

// Installs the tools in a fresh clone, so that any npm script works as the first command.

import { execSync } from 'node:child_process';
import { existsSync } from 'node:fs';

if (!existsSync('node_modules/esbuild') || !existsSync('node_modules/vitest')) {
  execSync('npm ci --include=dev --ignore-scripts --no-audit --no-fund', { stdio: ['ignore', process.stderr, process.stderr] });
}

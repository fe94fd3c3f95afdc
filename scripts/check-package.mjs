// Tries the committed tree as its users meet it: as a fresh clone, a packed tarball and a git dependency, with no .NET to be found.

import assert from 'node:assert/strict';
import { execSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { pathToFileURL } from 'node:url';

const root = resolve(import.meta.dirname, '..');
const sample = join(root, 'samples', 'Sample.dll');
const work = mkdtempSync(join(tmpdir(), 'unlower-package-'));
const env = { ...process.env, DOTNET_ROOT: work, NUGET_PACKAGES: work, XDG_CACHE_HOME: work };
const run = (command, cwd) => execSync(command, { cwd, env, encoding: 'utf8', stdio: ['ignore', 'pipe', 'inherit'] });
const DECOMPILED = /public class Order : IPriced/;

const CONSUMER = `
import { open, type TextResult } from 'unlower';
import { openFile, Session } from 'unlower/node';

const result: TextResult = openFile(${JSON.stringify(sample)}).decompile({ type: 'Order' });
let text = '';
await new Session({ jobs: 2 }).stream(${JSON.stringify(sample)}, (part) => { text += part; });
console.log(typeof open, result.failures.length, text);
`;

function checkInstall(name, source) {
  const folder = join(work, name);
  mkdirSync(folder);
  writeFileSync(join(folder, 'package.json'), '{ "private": true, "type": "module" }');
  writeFileSync(join(folder, 'use.ts'), CONSUMER);
  run(`npm install --no-audit --no-fund "${source}"`, folder);
  assert.match(run(`npx --no unlower "${sample}" --jobs 2`, folder), DECOMPILED);
  assert.ok(readdirSync(join(folder, 'node_modules', 'unlower', 'dist', 'page')).includes('index.html'));
  run(`"${join(root, 'node_modules', '.bin', 'tsc')}" --strict --module nodenext --target es2022 use.ts`, folder);
  assert.match(run('node use.js', folder), new RegExp(`^function 0 [^]*${DECOMPILED.source}`));
  console.log(`ok: installed from the ${name}`);
}

try {
  const clone = join(work, 'clone');
  run(`git clone --quiet "${root}" clone`, work);
  assert.match(run('npm start', clone), DECOMPILED);
  console.log('ok: npm start in a fresh clone');
  run('npm pack --silent', clone);
  const tarball = readdirSync(clone).find((name) => name.endsWith('.tgz'));
  checkInstall('tarball', join(clone, tarball));
  checkInstall('repository', `git+${pathToFileURL(clone)}`);
} finally {
  rmSync(work, { recursive: true, force: true });
}

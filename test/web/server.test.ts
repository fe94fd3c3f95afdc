import { copyFileSync, existsSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { request } from 'node:http';
import { dirname, join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { openBrowser } from '../../src/cli/open-browser.ts';
import { scratchFolder, unlower } from '../support/command.ts';
import { SAMPLE } from '../support/paths.ts';
import { startUi } from './browser.ts';

async function served() {
  const folder = scratchFolder();
  copyFileSync(SAMPLE, join(folder, 'Shop App.dll'));
  copyFileSync(SAMPLE, join(folder, 'Sample.dll'));
  writeFileSync(join(folder, 'Shop App.xml'), '<doc/>');
  writeFileSync(join(folder, 'notes.txt'), 'private');
  const { url, stop } = await startUi([join(folder, 'Shop App.dll')]);
  onTestFinished(stop);
  const { origin, searchParams } = new URL(url);
  return { url: `${origin}/`, printed: url, headers: { 'x-unlower-key': searchParams.get('key') ?? '' } };
}

function statusOf(url: string, options: object) {
  return new Promise((resolve, reject) =>
    request(url, options, (reply) => resolve(reply.resume().statusCode))
      .on('error', reject)
      .end(),
  );
}

test('it gives out the input and its documentation, and nothing else from its folder', async () => {
  const { url, printed, headers } = await served();
  expect(printed).toMatch(/^http:\/\/127\.0\.0\.1:\d+\/\?key=[\w-]{32}$/);
  const [{ id, files }] = await (await fetch(`${url}inputs.json`, { headers })).json();
  expect(files).toEqual(['Shop App.dll', 'Shop App.xml']);
  expect(Buffer.from(await (await fetch(`${url}file?id=${id}&name=Shop App.dll`, { headers })).arrayBuffer())).toEqual(
    readFileSync(SAMPLE),
  );
  for (const path of ['/file?id=0&name=notes.txt', '/file?id=0&name=Sample.dll', '/file?id=9&name=x', '/../program.js', '/..%2fprogram.js'])
    expect(await statusOf(url, { path, headers }), path).toBe(404);
  for (const query of ['input=0&name=Sample', 'input=0&name=../notes.txt', 'input=7&name=System.Runtime'])
    expect(await (await fetch(`${url}reference?${query}`, { headers })).json(), query).toBeNull();
});

test("nothing of the inputs is given without the run's own key", async () => {
  const [{ url, headers }, other] = await Promise.all([served(), served()]);
  for (const path of ['/inputs.json', '/file?id=0&name=Shop%20App.dll', '/reference?input=0&name=System.Runtime']) {
    expect(await statusOf(url, { path, headers }), path).toBe(200);
    for (const wrong of [{}, { 'x-unlower-key': '' }, other.headers]) expect(await statusOf(url, { path, headers: wrong }), path).toBe(403);
  }
  expect(await (await fetch(url)).text()).not.toContain(headers['x-unlower-key']);
});

test.skipIf(process.platform === 'win32').for([
  ['linux', 'xdg-open'],
  ['darwin', 'open'],
  ['win32', 'explorer.exe'],
] as const)('on %s, %s is given a private file in place of the address', async ([name, opener]) => {
  const folder = scratchFolder();
  const told = join(folder, 'told');
  writeFileSync(join(folder, opener), `#!/bin/sh\necho "$@" > "${told}"\n`, { mode: 0o755 });
  openBrowser('http://127.0.0.1:1/?key=secret', { name, env: { PATH: folder } });
  const page = await vi.waitUntil(() => existsSync(told) && readFileSync(told, 'utf8').trim(), { timeout: 20_000 });
  onTestFinished(() => rmSync(dirname(page), { recursive: true }));
  expect(page).not.toContain('secret');
  expect(statSync(page).mode & 0o077).toBe(0);
  expect(readFileSync(page, 'utf8')).toContain('url=http://127.0.0.1:1/?key=secret');
});

test('it answers only to its own host name, and only to reading', async () => {
  const { url, headers } = await served();
  const { port } = new URL(url);
  expect(await statusOf(url, { headers: { host: `localhost:${port}` } })).toBe(200);
  for (const host of [`other.test:${port}`, `127.0.0.1.other.test:${port}`, '127.0.0.1'])
    expect(await statusOf(`${url}inputs.json`, { headers: { ...headers, host } }), host).toBe(403);
  expect(await statusOf(url, { method: 'POST' })).toBe(405);
  expect(unlower(['ui', '--no-open', '--port', port])).toMatchObject({
    status: 64,
    stderr: expect.stringContaining('another program has it'),
  });
});

test('only the playground may compile functions', async () => {
  const { url } = await served();
  const policyOf = async (name: string) => (await fetch(url + name)).headers.get('content-security-policy');
  for (const name of ['', 'engine.js', 'inputs.json']) {
    expect(await policyOf(name)).toMatch(/^default-src 'none';.* frame-ancestors 'none'$/);
    expect(await policyOf(name)).not.toContain('unsafe');
  }
  expect(await policyOf('playground.js')).toContain("'unsafe-eval'");
  expect(await policyOf('')).not.toBe(await policyOf(''));
});

test('a bad input or port is refused', () => {
  expect(unlower(['ui', '--no-open', 'package.json'])).toMatchObject({
    status: 65,
    stdout: '',
    stderr: expect.stringContaining('package.json'),
  });
  expect(unlower(['ui', '--port', '70000']).status).toBe(64);
});

test('the notes file is changed only with the key, and by well-formed changes', async () => {
  const path = join(scratchFolder(), 'notes.json');
  const { url, stop } = await startUi(['--notes', path]);
  onTestFinished(stop);
  const { origin, searchParams } = new URL(url);
  const post = async (key: string, change: object) =>
    (await fetch(`${origin}/served-notes.json`, { method: 'POST', headers: { 'x-unlower-key': key }, body: JSON.stringify([change]) }))
      .status;
  const [key, change] = [searchParams.get('key'), { assembly: 'A', subject: 'T:B', name: 'C' }];
  expect([await post('guess', change), await post(key, { ...change, name: 1 }), existsSync(path)]).toEqual([403, 500, false]);
  expect(await post(key, change)).toBe(200);
  expect(JSON.parse(readFileSync(path, 'utf8')).assemblies).toEqual({ A: { 'T:B': { name: 'C' } } });
});

import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { filesUnder, scratchFolder, unlower } from '../support/command.ts';
import { compile } from '../support/compiler.ts';
import { describeWithSdk } from '../support/needs.ts';
import { COMMAND, ROOT, SAMPLE } from '../support/paths.ts';
import { requireSdk } from '../support/sdk.ts';

function withFault(fault: string) {
  const preload = JSON.stringify(join(ROOT, 'test', 'support', 'worker-fault.cjs'));
  return { NODE_OPTIONS: `--require ${preload}`, FAULT: fault, FAULT_MARKER: join(scratchFolder(), 'marker') };
}

test('a worker that dies costs one type, and is reported', () => {
  const [whole, damaged] = [scratchFolder(), scratchFolder()];
  unlower([SAMPLE, '-p', '-o', whole]);
  const { status, stderr } = unlower([SAMPLE, '-p', '-o', damaged, '--jobs', '2'], withFault('death'));
  expect(stderr).toContain('could not decompile Shop.Order: a worker thread died: out of luck');
  expect(filesUnder(damaged)).toEqual({
    ...filesUnder(whole),
    'Shop/Order.cs': expect.stringMatching(/^\/\/ Shop.Order could not be decompiled/),
  });
  expect(status).toBe(70);
});

test.skipIf(process.platform === 'win32')('an interrupt leaves nothing behind', () => {
  const folder = join(scratchFolder(), 'out');
  expect(unlower([SAMPLE, '-p', '-o', folder, '--jobs', '2'], withFault('interrupt')).status).toBe(130);
  expect(existsSync(folder)).toBe(false);
});

function stuck(fault: string) {
  return { NODE_OPTIONS: `--require ${JSON.stringify(join(ROOT, 'test', 'support', 'stuck.cjs'))}`, FAULT: fault };
}

test.skipIf(process.platform === 'win32').for([
  ['SIGINT', 130],
  ['SIGTERM', 143],
] as const)('%s ends an export that is stuck inside one type', ([signal, status]) => {
  const folder = join(scratchFolder(), 'out');
  expect(unlower([SAMPLE, '-p', '-o', folder, '--jobs', '1'], stuck(signal)).status).toBe(status);
  expect(existsSync(folder)).toBe(false);
});

test('a type that keeps the main thread too long is done by a worker', () => {
  expect(unlower([SAMPLE, '--jobs', '1'], stuck('slow'))).toEqual(unlower([SAMPLE]));
});

test('a type that never ends costs itself, and is reported', () => {
  const { status, stdout, stderr } = unlower([SAMPLE, '--jobs', '1'], stuck('endless'));
  expect(stderr).toMatch(/^unlower: could not decompile Shop\.Order: a worker thread died: it was stuck for 5 minutes\n$/);
  expect(stdout).toContain('struct Money');
  expect(status).toBe(70);
});

test.skipIf(process.platform === 'win32')('a full disk leaves no file, whole or half', () => {
  const folder = join(scratchFolder(), 'out');
  const limited = ['-c', 'trap "" XFSZ; ulimit -f 1; exec "$@"', 'sh', process.execPath, COMMAND, SAMPLE, '-p', '-o', folder];
  const { status, stderr } = spawnSync('sh', limited, { encoding: 'utf8', env: { ...process.env, XDG_CACHE_HOME: scratchFolder() } });
  expect({ status, stderr }).toEqual({ status: 73, stderr: expect.stringMatching(/^unlower: cannot write [^\n]*\n$/) });
  expect(existsSync(folder)).toBe(false);
});

describeWithSdk('the output is the same for any number of threads', () => {
  const inputs = () => [join(requireSdk().folder, 'Newtonsoft.Json.dll'), SAMPLE];

  test.for([[[]], [['-il']]])('text %j', ([args]) => {
    const [alone, shared] = ['1', '3'].map((jobs) => unlower([...inputs(), ...args, '--jobs', jobs]));
    expect(alone.stdout).toContain('JsonTextReader');
    expect(shared.stdout === alone.stdout).toBe(true);
    expect(shared.stderr).toBe(alone.stderr);
  });

  test('a method too deep for the main thread', async () => {
    const assembly = await compile(`class Deep { Deep Next() => this; Deep Chain() => this${'.Next()'.repeat(3000)}; }`);
    const { status, stdout } = unlower([assembly, '--jobs', '1']);
    expect(stdout.match(/Next\(\)/g)).toHaveLength(3001);
    expect(unlower([assembly, '--jobs', '2']).stdout).toBe(stdout);
    expect(status).toBe(0);
  });

  test('projects', () => {
    const [alone, shared] = ['1', '3'].map((jobs) => {
      const folder = join(scratchFolder(), 'all');
      unlower([...inputs(), '-p', '-o', folder, '--jobs', jobs]);
      return filesUnder(folder);
    });
    expect(Object.keys(alone).length).toBeGreaterThan(200);
    expect(Object.keys(shared)).toEqual(Object.keys(alone));
    expect(Object.keys(alone).filter((path) => alone[path] !== shared[path])).toEqual([]);
  });
});

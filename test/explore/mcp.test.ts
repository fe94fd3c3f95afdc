import { spawnSync } from 'node:child_process';
import { copyFileSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { expect, onTestFinished, test } from 'vitest';
import { flattened, IN_ORDER } from '../simplify/flattened.ts';
import { COMMAND_ENV, scratchFolder } from '../support/command.ts';
import { compile } from '../support/compiler.ts';
import { describeWithSdk } from '../support/needs.ts';
import { COMMAND } from '../support/paths.ts';
import { SHOP } from './shop.ts';

const NEXT_SHOP = SHOP.replace('public static long Big() => 10_000_000_000;', 'public static int Small() => 1;');

/** A server whose NuGet cache has two versions of Shop. */
async function connect() {
  const cache = scratchFolder();
  for (const [version, source] of Object.entries({ '1.0.0': SHOP, '1.10.0': NEXT_SHOP })) {
    const home = join(cache, 'shop', version);
    mkdirSync(join(home, 'lib/net10.0'), { recursive: true });
    writeFileSync(join(home, 'shop.nuspec'), '<package />');
    copyFileSync(await compile(source, { name: 'Shop' }), join(home, 'lib/net10.0/Shop.dll'));
  }
  const client = new Client({ name: 'test', version: '1' });
  const env = { ...COMMAND_ENV, NUGET_PACKAGES: cache } as Record<string, string>;
  await client.connect(new StdioClientTransport({ command: process.execPath, args: [COMMAND, 'mcp', '--jobs', '2'], env }));
  onTestFinished(() => client.close());
  const call = async (name: string, args: Record<string, unknown>) => {
    const { content, isError } = await client.callTool({ name, arguments: args });
    return (isError ? 'ERROR ' : '') + content.map((part) => (part.type === 'text' ? part.text : '')).join('');
  };
  return { client, call };
}

describeWithSdk('unlower mcp', () => {
  test('each tool answers about a package in the NuGet cache', async () => {
    const { client, call } = await connect();
    const { tools } = await client.listTools();
    expect(tools.map(({ name }) => name)).toEqual(['list', 'show', 'search', 'usages', 'trace', 'diff', 'check']);
    expect(tools.every(({ annotations, description }) => annotations?.readOnlyHint && description)).toBe(true);

    const input = 'Shop@1.0';
    expect(await call('list', { input })).toMatch(/^interface +Shop.IPriced<T>$/m);
    const outline = await call('show', { input, name: 'Cart' });
    expect(outline).toContain('public void Add(T item, int? times = 4242);');
    expect(await call('show', { input, name: 'Extras' })).toContain('public bool IsBlank { get; }');
    expect(outline).not.toContain('Count++');
    expect(await call('show', { input, name: 'Shop.Cart<T>.Add(T, int?)' })).toContain('Count++;');
    expect(await call('show', { input, name: 'Till.Async', view: 'lowered' })).toContain('AsyncTaskMethodBuilder');
    const tangle = { input: await flattened(), name: 'Tangle.Run' };
    expect(await call('show', tangle)).toMatch(/Note: .*flattened.*simplify: true/);
    expect(await call('show', { ...tangle, simplify: true })).toMatch(IN_ORDER);
    expect(await call('show', { input, name: 'Till.Big', view: 'il' })).toContain('ldc.i8');
    expect(await call('search', { inputs: [input], query: '/api' })).toContain('Shop.Cart<T>.Route: "/api/carts"');
    expect(await call('search', { inputs: [input], query: 'yield return', code: true })).toContain('Shop.Till.Iterator()');
    expect(await call('trace', { inputs: [input], trace: '   at Shop.GiftCart.Weigh()' })).toMatch(
      /at Shop.GiftCart.Weigh\(\).*\n +\d+ \| /,
    );
    expect(await call('usages', { inputs: [input], name: 'Basket.Weigh' })).toMatch(/override +Shop.GiftCart.Weigh/);
    const changes = await call('diff', { old: input, new: 'shop', api: true });
    expect(changes).toMatch(/^1 added, 1 removed, 0 changed; 1 breaking\nremoved method Shop.Till.Big\(\) \(BREAKING/);

    expect(await call('list', { input: 'Shop@2.0.0' })).toMatch(/^ERROR .*has versions 1.0.0, 1.10.0/);
    expect(await call('list', { input: 'Shoop' })).toMatch(/^ERROR .*did you mean shop/);
    expect(await call('list', { input: 'missing.dll' })).toMatch(/^ERROR .*missing\.dll: /);
    expect(await call('show', { input, name: 'Till.Bug' })).toMatch(/^ERROR .*did you mean M:Shop.Till.Big/);
    expect(await call('search', { inputs: [input], query: '(', regex: true })).toMatch(/^ERROR Invalid regular expression/);
  });

  test('a long answer comes in pages that add up to the whole, and a changed file is read again', async () => {
    const { call } = await connect();
    const input = join(scratchFolder(), 'Shop.dll');
    copyFileSync(await compile(SHOP, { name: 'Shop' }), input);
    const pages: string[] = [];
    for (let offset: string | undefined = '0'; offset !== undefined; ) {
      const page = await call('show', { input, name: 'Till', view: 'il', offset: Number(offset) });
      expect(page.length).toBeLessThan(12_200);
      offset = /\[Cut .* offset (\d+)\.\]\n$/.exec(page)?.[1];
      pages.push(page.replace(/\[Cut .*\n$/, ''));
    }
    expect(pages.length).toBeGreaterThan(2);
    const whole = spawnSync(process.execPath, [COMMAND, input, '-il', '-t', 'Till'], { encoding: 'utf8', env: COMMAND_ENV }).stdout;
    expect(pages.join('').trim()).toBe(`// Shop.Till in Shop\n${whole}`.trim());

    const small = { inputs: [input], query: 'Small', code: true };
    expect(await call('search', small)).toBe('0 matches\n');
    copyFileSync(await compile(NEXT_SHOP, { name: 'Shop' }), input);
    expect(await call('search', small)).toContain('Shop.Till.Small()');
  });

  test('it ends with its input, and the SDK is no part of the program that every run loads', () => {
    expect(spawnSync(process.execPath, [COMMAND, 'mcp'], { input: '', env: COMMAND_ENV, timeout: 60_000 }).status).toBe(0);
    expect(readFileSync(join(COMMAND, '../program.js'), 'utf8')).not.toContain('@modelcontextprotocol/server/');
  });
});

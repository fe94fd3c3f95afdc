import { copyFileSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { Exploration } from '../../src/cli/exploring.ts';
import { Workload } from '../../src/cli/outcome.ts';
import { scratchFolder, unlower } from '../support/command.ts';
import { compile } from '../support/compiler.ts';
import { assemble } from '../support/ilasm.ts';
import { describeWithSdk } from '../support/needs.ts';
import { APP, SHOP } from './shop.ts';

async function published(source = SHOP) {
  const folder = scratchFolder();
  copyFileSync(await compile(source, { name: 'Shop' }), join(folder, 'Shop.dll'));
  copyFileSync(await compile(APP, { name: 'App', flags: [`-r:${await compile(SHOP, { name: 'Shop' })}`] }), join(folder, 'App.dll'));
  return folder;
}

describeWithSdk('the exploring commands', () => {
  test('search', async () => {
    const folder = await published();
    expect(unlower(['search', 'App', folder, '-k', 'class']).stdout).toBe('class           [App] App\n');
    expect(JSON.parse(unlower(['search', 'money', folder, '--json']).stdout).matches).toMatchObject([
      { match: 'string', id: 'T:Shop.Cart`1', assembly: 'Shop', text: 'holds money' },
    ]);
    expect(unlower(['search', 'zebra', folder])).toMatchObject({ status: 1, stdout: '' });
    expect(unlower(['search', '-e', '(', folder]).status).toBe(64);
    const [alone, shared] = ['1', '2'].map((jobs) => unlower(['search', '--code', 'Ring(', folder, '-j', jobs]));
    expect(alone.stdout).toContain('[App] App.Weigh(): Till.Ring(9);');
    expect(shared).toEqual(alone);
    const cut = unlower(['search', '--code', 'Ring(', folder, '-j', '2', '-n', '2']);
    expect(cut).toMatchObject({
      status: 0,
      stdout: `${alone.stdout.split('\n').slice(0, 2).join('\n')}\n`,
      stderr: expect.stringContaining('more'),
    });
  });

  test('an assembly that was read to list those in its resources is not read again', async () => {
    const inner = readFileSync(await compile(SHOP, { name: 'Shop' }));
    const source = '.assembly Outer {} .mresource public Shop.dll {} .class interface public abstract IOuter {}';
    const path = await assemble(source, { name: 'Outer', resources: new Map([['Shop.dll', inner]]) });
    const exploration = new Exploration({ jobs: 1 }, Workload.None);
    const open = vi.spyOn(exploration.session, 'open');
    const [outer, shop] = exploration.open([path]);
    expect([outer.name, shop.name]).toEqual(['Outer', 'Shop']);
    expect(open.mock.calls).toEqual([[expect.objectContaining({ path: shop.path })]]);
    expect(outer.decompile().text).toContain('interface IOuter');
    await exploration.session.close();
  });

  test('usages', async () => {
    const folder = await published();
    expect(unlower(['usages', 'Till.Ring(int)', folder]).stdout).toMatch(
      /^Shop.Till.Ring\(int\): 8 usages\n {2}call +\[App\] App.Weigh\(\)\n/,
    );
    expect(unlower(['usages', 'Till.Big', folder, '--json'])).toMatchObject({ status: 1, stdout: expect.stringContaining('"usages": []') });
    expect(unlower(['usages', 'Till.Nothing', folder]).status).toBe(65);
  });

  test('diff', async () => {
    const [old, fresh] = [await published(), await published(SHOP.replace('"nobody"', '"\\u001b[2J"'))];
    expect(unlower(['diff', old, old])).toMatchObject({ status: 0, stdout: 'No differences\n' });
    expect(unlower(['diff', old, fresh, '--api']).status).toBe(0);
    const { status, stdout } = unlower(['diff', old, fresh, '-j', '2']);
    expect(status).toBe(1);
    expect(stdout).toMatch(
      /^changed property \[Shop\] Shop.Cart<T>.Owner\n@@.*\n-.*"nobody";\n\+.*\[2J";\n\n0 added, 0 removed, 1 changed\n$/,
    );
    expect(stdout).not.toContain('\x1b');
    writeFileSync(join(fresh, 'notes.txt'), 'text');
    expect(unlower(['diff', old, join(fresh, 'notes.txt')])).toMatchObject({ status: 65, stdout: '' });
  });
});

import { copyFileSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { scratchFolder } from '../../support/command.ts';
import { compile } from '../../support/compiler.ts';
import { SAMPLE } from '../../support/paths.ts';
import type { Visitor } from '../visitor.ts';
import { tills, writePackage, zoo } from './inputs.ts';
import { copied, hosted, LAST_CRUMB, NOTICE, ROOTS, served } from './steps.ts';

export async function nothingIsLost(user: Visitor) {
  const [folder, built, [oldTills, newTills]] = [scratchFolder(), await zoo(), await tills()];
  const host = await hosted(user);
  writeFileSync(join(folder, 'notes.dll'), 'hello');
  const bytes = readFileSync(SAMPLE);
  const cuts = [100, 1500, bytes.length >> 1].map((length) => `cut${length}.dll`);
  for (const name of cuts) writeFileSync(join(folder, name), bytes.subarray(0, Number(/\d+/.exec(name)[0])));
  const good = [copied(built, folder, 'Zoo.dll'), copied(oldTills, folder, 'Tills.dll')];
  await user.pick(...['notes.dll', ...cuts].map((name) => join(folder, name)), ...good);
  await user.sees(ROOTS).toBe('Zoo\nTills');
  for (const name of ['notes.dll', ...cuts]) await user.sees(NOTICE).toContain(`${name}: `);
  await user.click(`${NOTICE} .tool`);

  await user.pick(built.replace(/dll$/, 'pdb'));
  await user.sees('.cm-content').toContain('Symbols: ');
  await user.find('Feed');
  await user.sees('.cm-content').toContain('int portions');

  copyFileSync(newTills, good[1]);
  await user.comeBack();
  await user.sees(NOTICE).toContain('Changed on disk: Tills.dll');
  await user.find('Abs(19)', 'Code');
  await user.sees('.lit').toContain('Abs(19)');
  expect(await user.exported('Till.cs')).toContain('Abs(19)');
  const address = await user.tab.evaluate(() => location.hash);
  await user.pick(good[1]);
  await user.sees(ROOTS).toBe('Zoo\nTills\nTills');

  host.withheld.add('engine.js');
  await user.reload();
  await user.sees('main').toContain('engine.js could not be loaded');
  host.withheld.clear();
  await user.reload();
  await user.sees(ROOTS).toBe('Zoo\nTills\nTills');

  await user.click(ROOTS, 'Tills');
  await user.press('Delete');
  await user.sees(ROOTS).toBe('Zoo\nTills');
  await user.tab.evaluate((hash) => location.assign(hash), address);
  await user.sees('main [role=alert]').toContain('a build of Tills that is not open');

  // A browser tells of full storage by aborting the transaction, after the request has succeeded.
  await user.tab.evaluate(() => {
    const { put } = IDBObjectStore.prototype;
    IDBObjectStore.prototype.put = function (value) {
      const request = put.call(this, value);
      Object.defineProperty(this.transaction, 'error', { value: new DOMException('', 'QuotaExceededError') });
      request.addEventListener('success', () => this.transaction.abort());
      return request;
    };
  });
  await user.pick(SAMPLE);
  await user.sees(NOTICE).toContain('storage is full');
}

export async function packagesAreComparedWhole(user: Visitor) {
  const folder = scratchFolder();
  const packages = (await tills()).map((path, i) =>
    writePackage(join(folder, `Shop.${i}.nupkg`), { 'Sample.dll': SAMPLE, 'Tills.dll': path }),
  );
  await hosted(user, '#page=diff');
  await user.pick(...packages);
  await user.sees('output').toBe('0 added, 1 removed, 1 changed; 1 breaking');
  await user.sees('.item').toMatch(/^−Open\(\)Tillbreaking\n~Tax\(\)Till$/);
  await user.click('.item', 'Tax');
  await user.sees('.cm-merge-b .cm-changedText').toBe('21');
  await user.eventually(() => document.querySelector('.cm-merge-b .cm-changedText').getBoundingClientRect().right <= innerWidth).toBe(true);
  await user.click('.tool', 'New');
  await user.sees('.cm-content').toContain('Abs(21)');
  await user.back();
  await user.sees('.item[aria-selected=true]').toContain('Tax');
  await user.click('label', 'Breaking only');
  await user.sees('.item .label').toBe('Open()');
  await user.click('label', 'Breaking only');
  await user.fill('[aria-label=Filter]', 'tax');
  await user.sees('.item .label').toBe('Tax()');
}

export async function projectHoldsItsReferences(user: Visitor) {
  const [library] = await tills();
  const program = await compile('public class Clerk : Till { }', { name: 'Clerks', flags: [`-r:${library}`] });
  await hosted(user);
  await user.pick(program, writePackage(join(scratchFolder(), 'Shop.nupkg'), { 'Tills.dll': library }));
  await user.find('Clerk');
  await user.sees(LAST_CRUMB).toBe('Clerk');
  const [, hintPath] = /<HintPath>(.*Tills\.dll)</.exec(await user.exported('Clerks.csproj')) ?? [];
  await user.tab.evaluate(() => Reflect.deleteProperty(window, 'zip'));
  expect(await user.exported(hintPath.replaceAll('\\', '/'))).toMatch(/^MZ/);
}

export async function servedFiles(user: Visitor) {
  const [oldTills, newTills] = await tills();
  const path = copied(oldTills, scratchFolder(), 'Tills.dll');
  const ui = await served(user, path, await zoo());
  await user.sees(ROOTS).toBe('Tills\nZoo');
  copyFileSync(newTills, path);
  await user.find('Math.Abs(19', 'Code');
  expect(await user.exported('Till.cs')).toContain('Abs(19)');
  await user.comeBack();
  await user.click(`${NOTICE} .button`, 'Open the new build');
  await user.sees(ROOTS).toBe('Tills\nZoo\nTills');
  await user.chooseTab('Compare');
  await user.sees('output').toContain('1 removed, 1 changed');

  await user.find('Weigh(Dog)');
  await user.click('.link', 'Beep');
  await user.sees('.crumb').toBe('System.Console\nSystem\nConsole\nBeep()');
  await user.find('Console.s_syncObject');
  await user.sees(LAST_CRUMB).toBe('s_syncObject');
  await user.click('.tool', 'Usages');
  await user.sees('.panel .item').toContain('SetOut(TextWriter)');

  await user.search('Names', 'e');
  await user.sees('dialog .bar .detail').toMatch(/^100 of \d+$/);
  await user.click('.more');
  await user.sees('dialog .bar .detail').toMatch(/^500 of \d+$/);
  await user.press('Escape');

  ui.stop();
  await expect.poll(() => fetch(ui.url).catch(() => null)).toBeNull();
  await user.comeBack();
  await user.sees(NOTICE).toContain('If unlower ui was stopped');
  await user.search('Code', 'x');
  await user.sees('dialog [role=alert]').toContain('If unlower ui was stopped');
}

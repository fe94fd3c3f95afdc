// What users do with the page, written once for both browsers. Each journey passes many checks on few page loads.

import { copyFileSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished } from 'vitest';
import { scratchFolder } from '../support/command.ts';
import { SAMPLE } from '../support/paths.ts';
import { startStaticHost, startUi } from './browser.ts';
import { tills, writePackage, zoo } from './inputs.ts';
import { MAIN, SECOND, type Visitor } from './visitor.ts';

const ROOTS = '.sidebar [aria-level="1"] .label';
const ROW = '.sidebar [role=treeitem] .label';
const LAST_CRUMB = '.crumb:last-child';
const NOTICE = '.notices [role=alert]';
const RELATED = '.panel .item .label';

async function hosted(user: Visitor, hash = '') {
  const host = await startStaticHost();
  onTestFinished(host.stop);
  await user.tab.goto(host.url + hash);
  return host;
}

async function served(user: Visitor, ...args: string[]) {
  const ui = await startUi(args);
  onTestFinished(ui.stop);
  await user.tab.goto(ui.url);
  return ui;
}

function copied(from: string, folder: string, name: string) {
  copyFileSync(from, join(folder, name));
  return join(folder, name);
}

/** The text of the line that a pane's caret is in. */
function caretLine(user: Visitor, pane: string) {
  const read = (own: string) => {
    const top = document.querySelector(`${own} .cm-activeLineGutter`)?.getBoundingClientRect().top ?? 0;
    return [...document.querySelectorAll(`${own} .cm-line`)].find((line) => Math.abs(line.getBoundingClientRect().top - top) < 5)
      ?.textContent;
  };
  return user.eventually(read, pane);
}

async function nothingIsLost(user: Visitor) {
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

async function packagesAreComparedWhole(user: Visitor) {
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

async function movingAbout(user: Visitor) {
  await hosted(user);
  await user.pick(await zoo());
  await user.find('Keeper.Weigh(Dog, int)');
  await user.sees(LAST_CRUMB).toBe('Weigh(Dog, int)');
  await caretLine(user, MAIN).toContain('int collar');
  await user.press('ArrowUp');
  await caretLine(user, MAIN).not.toContain('int collar');
  await user.click(ROW, 'Feed(Dog)');
  await caretLine(user, MAIN).toContain('string Feed');
  await user.press('ArrowDown');
  await caretLine(user, MAIN).toMatch(/^ *\{$/);
  await user.press('Control+f');
  await user.sees('.cm-search').toContain('next');
  await user.press('Escape');

  await user.click('.token-variable', 'num');
  await user.sees('.same').toMatch(/^(num\n){3,}num$/);
  for (let steps = 0; steps < 5; steps++) await user.press('ArrowRight');
  await user.sees('.same').toBe('Weigh\nWeigh\nWeigh');
  await user.click('.link', 'Console', { count: 2 });
  await user.tab.evaluate(() => new Promise((resolve) => setTimeout(resolve, 400)));
  await user.sees(LAST_CRUMB).toBe('Feed(Dog)');

  await user.find('Weigh(Dog)');
  await user.sees(LAST_CRUMB).toBe('Weigh(Dog)');
  await user.click('.tool', 'Usages');
  await user.click('.panel .item', 'Feed');
  await user.sees('.lit').toContain('Weigh(dog)');
  await user.press('ArrowDown');
  await user.sees('.lit').toContain('Weigh(null)');
  await user.back();
  await user.sees('.lit').toContain('Weigh(dog)');
  await user.click('[title="Close usages"]');

  await user.click('.tool', 'Side by side');
  await user.chooseLine(MAIN, 'Feed(dog);');
  await user.sees(`${SECOND} .lit`).toContain('::Feed');
  await user.chooseLine(SECOND, '::WriteLine');
  for (const act of [
    () => user.reload(),
    () =>
      user
        .find('Puppy')
        .then(() => user.sees(LAST_CRUMB).toBe('Puppy'))
        .then(() => user.back()),
  ]) {
    await act();
    await caretLine(user, SECOND).toContain('::WriteLine');
    await caretLine(user, MAIN).toContain('Console.WriteLine');
  }

  await user.chooseTab('Control flow', SECOND);
  await user.click('.node .title', 'IL_0000');
  await user.sees(`${MAIN} .lit`).toMatch(/Weigh\(dog\)[\s\S]*return/);
  await user.click('[title="Close the second view"]');

  expect(await user.exported('Keeper.cs', { count: 2 })).toContain('class Keeper');

  await user.tab.resize(390);
  const isWhole = (selector: string) =>
    [...document.querySelectorAll(selector)].every((own) => {
      const { left, right } = own.getBoundingClientRect();
      return (
        own.scrollWidth <= own.clientWidth &&
        own.contains(document.elementFromPoint(left + 2, own.getBoundingClientRect().top + 8)) &&
        right <= innerWidth
      );
    });
  await user.eventually(isWhole, `header [role=tab], ${MAIN} [role=tab], ${LAST_CRUMB} .label`).toBe(true);
  await user.click('[title="Show the tree"]');
  await user.click(ROW, 'Dog');
  await user.sees(LAST_CRUMB).toBe('Dog');
  await user.eventually(() => document.querySelector('.sidebar').checkVisibility()).toBe(false);
}

async function hitsLand(user: Visitor) {
  await hosted(user);
  await user.pick(await zoo());
  await user.find('ZOO4019', 'Literals');
  await user.sees('.lit').toMatch(/^Closed = .*ZOO4019"$/);
  await user
    .eventually(() => document.querySelector('.cm-scroller').scrollWidth <= document.querySelector('.cm-scroller').clientWidth)
    .toBe(true);
  await user.sees('figcaption').toBe('Paw, 1 × 1');
  await user.click(ROW, 'logo');
  await user.sees('figcaption').toBe('logo, 1 × 1');
  await user.find('Menagerie', 'Literals');
  await user.sees('.lit').toBe('[assembly: AssemblyTitle("Menagerie")]');
  await user.find('Use the gate', 'Literals');
  await user.sees('.lit').toContain('[Obsolete("Use the gate")]');
  await user.chooseTab('IL');
  await user.find('Console.WriteLine', 'Code');
  await user.sees('.lit').toMatch(/^.*ldloc\.0\n.*::WriteLine.*$/);
  await user.chooseTab('Lowered C#');
  await user.find('$"fed', 'Code');
  await user.sees('.lit').toContain('AppendLiteral("fed ")');

  await user.click('[popovertarget]');
  await user.click('.menu label', 'interpolation');
  await user.sees('.cm-content').toMatch(/\$"fed [\s\S]*Expression\.Parameter/);
  await user.select('.menu select', '5');
  await user.press('Escape');
  await user.chooseTab('C#');
  await user.sees('.cm-content').toMatch(/AppendLiteral[\s\S]*age => age < 2/);
}

async function picturesLead(user: Visitor) {
  await hosted(user);
  await user.pick(await zoo(), SAMPLE);
  await user.find('Order.Changed');
  await user.click('.tool', 'Side by side');
  await user.chooseLine(MAIN, 'event EventHandler');
  await user.sees(`${SECOND} .lit`).toContain('Delegate::Combine');
  await user.chooseLine(MAIN, 'Money Total');
  await user.sees(`${SECOND} .lit`).toContain('<Total>k__BackingField');

  await user.find('Keeper.Count');
  await user.chooseLine(MAIN, 'age % 2');
  await user.chooseLine(SECOND, '::Modulo');
  await user.sees(`${MAIN} .part-lit`).toBe('age % 2');
  await user.chooseTab('Expression tree', SECOND);
  await user.sees('.node.lit .title').toBe('Modulo');
  await user.chooseLine(MAIN, 'age < 2');
  await user.sees('.node .title').toBe('Lambda\nLessThan\nParameter\nConstant');
  await user.click('.node .title', 'LessThan');
  await user.sees(`${MAIN} .part-lit`).toBe('age < 2');
  for (const [line, kind] of [
    ['IsOld', 'GreaterThanOrEqual'],
    ['IsNew', 'Equal'],
  ]) {
    await user.chooseLine(MAIN, line);
    await user.sees('.node .title').toBe(`Lambda\n${kind}\nParameter\nConstant`);
    await user.sees(`${SECOND} option`).toBe('1. Func<int, bool>');
  }
}

async function tabsAndTrees(user: Visitor) {
  await hosted(user);
  await user.pick(await zoo());
  await user.find('Weigh(Dog)');
  await user.find('Animal', 'Names', 'Control+Enter');
  await user.sees('.strip [role=tab]').toBe('Keeper.Weigh(Dog)\nAnimal');
  await user.click('.tool', 'Usages');
  await user.chooseTab('Derived types');
  await user.sees(RELATED).toBe('Dog');
  await user.click('.panel .twist');
  await user.sees(RELATED).toBe('Dog\nPuppy');
  await user.chooseTab('Base types');
  await user.sees(RELATED).toBe('Object\nIAnimal');
  await user.click(RELATED, 'IAnimal', { button: 'middle' });
  await user.sees('.strip [role=tab]').toBe('Keeper.Weigh(Dog)\nAnimal\nIAnimal');

  await user.reload();
  await user.chooseTab('Keeper.Weigh(Dog)');
  await user.sees(LAST_CRUMB).toBe('Weigh(Dog)');
  await user.click('.tool', 'Usages');
  await user.chooseTab('Called by');
  await user.sees(RELATED).toBe('Feed(Dog)');
  await user.click('.panel .twist');
  await user.click(RELATED, 'Round(Dog)');
  await user.sees('.lit').toContain('Feed(dog)');
  await user.chooseTab('Calls');
  await user.sees(RELATED).toBe('Beep()');
  await user.click('[title="Close Keeper.Round(Dog)"]');
  await user.sees(LAST_CRUMB).toBe('Animal');
}

async function servedFiles(user: Visitor) {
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

async function playground(user: Visitor) {
  const field = (label: string) => `.cm-content[aria-label="${label}"]`;
  await hosted(user, '#page=playground');
  await user.sees('output').toBe('True');
  await user.fill(field('Lambda'), '(x, y) => x + limit > y');
  await user.sees('.mistake').toBe('limit');
  await user.fill(field('Outside variables'), 'int limit = nothing');
  await user.sees(`${field('Outside variables')} .mistake`).toBe('nothing');
  await user.fill(field('Outside variables'), 'int limit = 2');
  await user.sees('output').toBe('False');
  await user.sees('.mistake').toBe('');

  await user.fill(
    field('Lambda'),
    '(x, y) => Enumerable.Range(0, int.MaxValue).Any(a => Enumerable.Range(0, int.MaxValue).Any(b => b < 0))',
  );
  await user.sees('.node .title').toContain('LessThan');
  await user.sees('output').toBe('Running…');
  await user.fill(field('Delegate type'), 'Func<int, int, object>');
  await user.fill(field('Lambda'), '(x, y) => new object[] { new[] { x, y }, null, "", new { x } }');
  await user.sees('output').toBe('[[3, 7], null, "", { x = 3 }]');
}

/** Those that are `isMain` run in Firefox too. */
export const JOURNEYS = [
  { name: 'bad files, late symbols, rebuilds, failed loads and full storage lose nothing', run: nothingIsLost, isMain: true },
  { name: 'two packages are compared whole, with what breaks marked, counted and filtered', run: packagesAreComparedWhole, isMain: true },
  { name: 'the keyboard, double clicks, Back, reload and a narrow window keep the place', run: movingAbout, isMain: true },
  { name: 'a hit lands on its line in resources, attributes and each view, and the dialect can be chosen', run: hitsLand, isMain: false },
  { name: 'events, properties and the parts of a tree light their IL, and the picture follows the caret', run: picturesLead, isMain: true },
  { name: 'tabs, call trees and hierarchies', run: tabsAndTrees, isMain: false },
  { name: 'a served file that is rebuilt, a followed assembly, and a server that stops', run: servedFiles, isMain: false },
  { name: 'the playground takes variables, marks errors, and shows a tree while a call runs', run: playground, isMain: true },
];

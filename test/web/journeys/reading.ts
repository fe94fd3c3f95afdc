import { expect } from 'vitest';
import { SAMPLE } from '../../support/paths.ts';
import { MAIN, SECOND, type Visitor } from '../visitor.ts';
import { zoo } from './inputs.ts';
import { caretLine, hosted, LAST_CRUMB, RELATED, ROW } from './steps.ts';

export async function movingAbout(user: Visitor) {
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
  await user.sees('.lit').toContain('Weigh(dog: null)');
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

export async function hitsLand(user: Visitor) {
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

  await user.click('[popovertarget][title*=version]');
  await user.click('.menu label', 'interpolation');
  await user.sees('.cm-content').toMatch(/\$"fed [\s\S]*Expression\.Parameter/);
  await user.select('.menu select', '5');
  await user.press('Escape');
  await user.chooseTab('C#');
  await user.sees('.cm-content').toMatch(/AppendLiteral[\s\S]*age => age < 2/);
}

export async function picturesLead(user: Visitor) {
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

export async function tabsAndTrees(user: Visitor) {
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

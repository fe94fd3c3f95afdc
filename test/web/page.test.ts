import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { strFromU8, unzipSync } from 'fflate';
import type { Browser, Page } from 'playwright-core';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { flattened, IN_ORDER } from '../simplify/flattened.ts';
import { scratchFolder } from '../support/command.ts';
import { compile } from '../support/compiler.ts';
import { describeIfPresent, describeWithSdk } from '../support/needs.ts';
import { SAMPLE } from '../support/paths.ts';
import { builtGallery } from '../xaml/gallery.ts';
import { CHROMIUM, launch, startStaticHost, startUi } from './browser.ts';
import { JOURNEYS } from './journeys/index.ts';
import { chromiumTab, TIMEOUT, Visitor } from './visitor.ts';

let browser: Browser;
let staticUrl: string;
let stopHost: () => void;

/** An error in the page, a breach of its policy or a request to another host fails the test. */
async function visit(url: string) {
  const context = await browser.newContext({ viewport: { width: 1400, height: 900 } });
  context.setDefaultTimeout(TIMEOUT);
  const page = await context.newPage();
  const faults: string[] = [];
  page.on('pageerror', (error) => faults.push(error.message));
  page.on('console', (message) => message.type() === 'error' && faults.push(message.text()));
  page.on('request', (request) => request.url().includes(new URL(url).origin) || faults.push(request.url()));
  onTestFinished(async () => {
    await context.close();
    expect(faults).toEqual([]);
  });
  await page.goto(url);
  return page;
}

async function served(...args: string[]) {
  const { url, stop } = await startUi(args);
  onTestFinished(stop);
  return visit(url);
}

async function drop(page: Page, name: string, bytes: Uint8Array) {
  await page.locator('main[aria-busy=false]').waitFor();
  const dataTransfer = await page.evaluateHandle(
    ([name, values]) => {
      const transfer = new DataTransfer();
      transfer.items.add(new File([new Uint8Array(values)], name));
      return transfer;
    },
    [name, [...bytes]] as const,
  );
  await page.dispatchEvent('main', 'drop', { dataTransfer });
}

const textOf = (page: Page, selector: string) =>
  expect.poll(async () => (await page.locator(selector).allTextContents()).join('\n'), { timeout: TIMEOUT });
const tab = (page: Page, name: string, within = '#app') => page.locator(within).getByRole('tab', { name, exact: true }).first().click();
const row = (page: Page, name: string) => page.getByRole('treeitem', { name, exact: true });
const MAIN = '[aria-label="Main view"]';
const SECOND = '[aria-label="Second view"]';

async function find(page: Page, query: string, expected: string) {
  await page.getByRole('tree').waitFor();
  await page.keyboard.press('Control+k');
  await page.getByLabel('Search for').fill(query);
  await page.locator('dialog [aria-busy=false]').getByRole('option').filter({ hasText: expected }).first().click();
}

/** By the line's number, since a click on a name would follow it. */
async function chooseLine(page: Page, pane: string, text: string) {
  const line = page.locator(`${pane} .cm-line`, { hasText: text }).first();
  await line.scrollIntoViewIfNeeded();
  const box = await line.boundingBox();
  const gutter = await page.locator(`${pane} .cm-lineNumbers`).boundingBox();
  await page.mouse.click(gutter.x + 20, box.y + 8);
}

describeIfPresent('Chromium', CHROMIUM !== undefined, 'the page', () => {
  beforeAll(async () => {
    browser = await launch();
    ({ url: staticUrl, stop: stopHost } = await startStaticHost());
  });
  afterAll(async () => {
    await browser?.close();
    stopHost?.();
  });

  test('the key leaves the address, and a link then works in that browser alone', async () => {
    const page = await served(SAMPLE);
    await row(page, 'Shop').waitFor();
    const link = page.url();
    expect(link).toMatch(/:\d+\/#in=/);
    const [second, stranger] = [await page.context().newPage(), await browser.newPage()];
    onTestFinished(() => stranger.close());
    await Promise.all([second.goto(link), stranger.goto(link)]);
    await row(second, 'Shop').waitFor();
    await textOf(stranger, '#app').toContain('open the whole address');
    expect(await row(stranger, 'Shop').count()).toBe(0);
  });

  test('on a static host: drop, walk the tree, switch views, follow a definition, go back, reload, export and close', async () => {
    const page = await visit(staticUrl);
    await drop(page, 'notes.dll', Buffer.from('hello'));
    await textOf(page, '[role=alert]').toContain('notes.dll: not a .NET assembly');
    await drop(page, 'Sample.dll', readFileSync(SAMPLE));
    await row(page, 'Shop').click();
    await row(page, 'Order').waitFor();
    await page.keyboard.type('ord');
    await page.keyboard.press('ArrowRight');
    await row(page, 'Above(long)').waitFor();
    await page.keyboard.press('Enter');
    await textOf(page, '.cm-content').toContain('public class Order : IPriced');

    await row(page, 'Above(long)').click();
    await tab(page, 'Lowered C#');
    await textOf(page, '.cm-content').toContain('new <Above>d__');
    await tab(page, 'IL');
    await textOf(page, '.same').toBe('Above');
    await tab(page, 'C#');
    await textOf(page, '.cm-content').toContain('yield return');

    await page.locator('.link', { hasText: 'Cents' }).hover();
    await textOf(page, '.card code').toBe('public long Money.Cents { get; }');
    await page.locator('.link', { hasText: 'Cents' }).click();
    await textOf(page, '.cm-content').toContain('readonly struct Money');
    await page.goBack();
    await page.locator('.link', { hasText: 'Count' }).click();
    await textOf(page, '.crumb').toBe('System.Collections\nSystem.Collections.Generic\nList<T>\nCount');
    await page.reload();
    await textOf(page, '[role=treeitem][aria-selected=true] .label').toBe('Count');
    await textOf(page, '.cm-content').toContain('public int Count');
    await textOf(page, '.notes').not.toContain('could not be decompiled');

    await page.goBack();
    await textOf(page, '.crumb').toContain('Order');
    const [download] = await Promise.all([page.waitForEvent('download'), page.getByRole('button', { name: 'Project' }).click()]);
    const project = unzipSync(readFileSync(await download.path()));
    expect(strFromU8(project['Shop/Order.cs'])).toContain('public class Order');
    expect(project).toHaveProperty(['Sample.csproj']);

    await row(page, 'Sample').click();
    await page.keyboard.press('Delete');
    await page.getByRole('button', { name: 'Open the sample' }).click();
    await textOf(page, '.cm-content').toContain('TargetFramework');
  });

  test('statements and IL light each other up; pictures, usages, folding and find', async () => {
    const page = await served(SAMPLE);
    await find(page, 'Order.Above', 'Above(long)');
    await page.getByRole('button', { name: 'Side by side' }).click();
    await chooseLine(page, MAIN, 'Changed?.Invoke');
    await textOf(page, `${SECOND} .lit`).toMatch(/^.*ldarg\.0\n.*::Changed\n[\s\S]*::Invoke/);
    await chooseLine(page, SECOND, 'op_CheckedAddition');
    await textOf(page, `${MAIN} .lit`).toMatch(/^ *Total \+?= .*;$/);
    await chooseLine(page, MAIN, 'yield return');
    await textOf(page, `${SECOND} .lit`).toMatch(/::get_Item[\s\S]*<>2__current/);

    await find(page, 'LoadAsync', 'LoadAsync(string)');
    await page.locator(SECOND).getByRole('tab', { name: 'Control flow' }).click();
    await textOf(page, '.region').toMatch(/try\n[\s\S]*filter\ncatch\ncatch Exception/);
    await chooseLine(page, MAIN, 'return await');
    await textOf(page, '.diagram .lit').toContain('File::ReadAllTextAsync');
    await chooseLine(page, MAIN, 'Urgent');
    await page.locator(SECOND).getByRole('tab', { name: 'Expression tree' }).click();
    await textOf(page, '.node .title').toMatch(/^Lambda\nAndAlso\nEqual\n[\s\S]*GreaterThan/);

    await page.locator(`${MAIN} .cm-content`).focus();
    await page.keyboard.press('Control+f');
    await page.keyboard.type('HResult');
    await textOf(page, '.cm-searchMatch').toBe('HResult');
    await page.locator('[title="Fold line"]:visible').first().click();
    await textOf(page, `${MAIN} .cm-content`).not.toContain('LoadAsync');

    await find(page, 'Cents', 'Cents');
    await textOf(page, '.crumb').toContain('Cents');
    await page.getByRole('button', { name: 'Usages', exact: true }).click();
    await page.getByRole('option').filter({ hasText: 'Above(long)' }).click();
    await textOf(page, `${MAIN} .lit`).toContain('.Cents > cents');

    await page.keyboard.press('Control+k');
    await tab(page, 'Code', 'dialog');
    await page.getByLabel('Search for').fill('when (');
    await page.getByRole('option').filter({ hasText: 'catch (IOException' }).click();
    await textOf(page, '.crumb').toContain('LoadAsync');

    const background = () => page.evaluate(() => getComputedStyle(document.body).backgroundColor);
    const before = await background();
    await page.getByRole('button', { name: 'Switch between light and dark' }).click();
    expect(await background()).not.toBe(before);
  });

  test('the playground shows a tree, factory calls, a result and an error', async () => {
    const page = await served();
    await tab(page, 'Playground');
    await textOf(page, 'output').toBe('True');
    await page.getByRole('textbox', { name: 'Lambda' }).fill('(x, y) => x / (y - 7) > 0');
    await textOf(page, 'output').toContain('DivideByZeroException');
    await textOf(page, '.node .title').toContain('Divide');
    await tab(page, 'Factory calls');
    await textOf(page, '[aria-label="Factory calls"]').toContain('Expression.Divide(');
    await page.getByRole('textbox', { name: 'Lambda' }).fill('(x, y) => z');
    await textOf(page, 'output').toContain('CS0103');
  });

  describeWithSdk('with compiled inputs', () => {
    test('BAML is listed under its table, and shown as XAML', async () => {
      const page = await served(builtGallery());
      await row(page, 'Resources').click();
      await row(page, 'Gallery.g.resources').dblclick();
      await row(page, 'views/card.baml').click();
      await textOf(page, '.cm-line').toContain('<UserControl x:Class="Gallery.Card"');
      await page.reload();
      await textOf(page, '.cm-line').toContain('<UserControl x:Class="Gallery.Card"');
    });

    test.for(JOURNEYS)('$name', async ({ run }) => {
      const context = await browser.newContext({ viewport: { width: 1280, height: 900 } });
      const page = await context.newPage();
      const faults: string[] = [];
      page.on('pageerror', (error) => faults.push(error.message));
      onTestFinished(() => context.close());
      await run(new Visitor(chromiumTab(page)));
      expect(faults).toEqual([]);
    });

    const shop = (body: string, more = '') => `public class Cart { public int Total(int n) { ${body} } ${more} }`;

    test('two versions are compared side by side', async () => {
      const paths = [await compile(shop('return n + 1;')), await compile(shop('return n + 2;', 'public void Clear() { }'))];
      const page = await visit(`${staticUrl}#page=diff`);
      for (const path of paths) await drop(page, 'Test.dll', readFileSync(path));
      await page.getByRole('option', { name: 'added Cart.Clear()' }).waitFor();
      await page.getByRole('option', { name: 'changed Cart.Total(int)' }).click();
      await textOf(page, '.cm-merge-a .cm-changedLine').toContain('n + 1');
      await textOf(page, '.cm-merge-b .cm-changedLine').toContain('n + 2');
    });

    test('flattened code is named, and simplified from the menu', async () => {
      const page = await visit(`${staticUrl}#in=Flattened&at=02000002`);
      await drop(page, 'Flattened.dll', readFileSync(await flattened()));
      await page.getByRole('treeitem', { name: 'Tangle' }).click();
      await textOf(page, '.notes').toContain('flattened');
      await page.locator('[popovertarget][title*=version]').click();
      await page.getByRole('checkbox', { name: 'Simplify' }).check();
      await textOf(page, '.cm-content').toMatch(IN_ORDER);
    });

    test('a definition in a served reference or the runtime has its code, and a lambda its own IL', async () => {
      const library = await compile('public class Till { public static int Tax(System.Func<int, int> rate) => rate(19); }', {
        name: 'Tills',
      });
      const source = 'public class App { public int Run(int k) { return Till.Tax(n => { System.Console.Beep(); return n * k; }); } }';
      const app = await compile(source, { flags: [`-r:${library}`] });
      const docs =
        '<member name="M:Till.Tax(System.Func{System.Int32,System.Int32})"><summary>Works out <see cref="T:Vat"/>.</summary></member>';
      const folder = scratchFolder();
      writeFileSync(join(folder, 'Tills.dll'), readFileSync(library));
      writeFileSync(join(folder, 'Tills.xml'), `<doc><members>${docs}</members></doc>`);
      const page = await served(app, '-r', folder);
      await find(page, 'Run', 'Run(int)');
      await page.getByRole('button', { name: 'Side by side' }).click();
      await chooseLine(page, MAIN, 'return n * k');
      await textOf(page, `${SECOND} .lit`).toMatch(/^.*ldarg\.1\n.*ldarg\.0\n.*::k\n.*mul\n.*ret$/);
      await page.locator(`${MAIN} .link`, { hasText: 'Tax' }).hover();
      await textOf(page, '.card p').toBe('Works out Vat.');
      await page.getByRole('button', { name: 'Definition' }).click();
      await textOf(page, `${MAIN} .cm-content`).toContain('rate(19)');
      await page.goBack();
      await page.locator(`${MAIN} .link`, { hasText: 'Beep' }).click();
      await textOf(page, '.crumb').toBe('System.Console\nSystem\nConsole\nBeep()');
      await page.reload();
      await textOf(page, `${MAIN} .cm-content`).toContain('ConsolePal.Beep()');
    });

    test('names and strings that look like HTML stay text', async () => {
      const tag = '<script>document.title=1</script>';
      const stand = 'X'.repeat(tag.length);
      const bytes = readFileSync(await compile(`public class ${stand} { public static string Get() => "<img src=x onerror=alert(1)>"; }`));
      bytes.write(tag, bytes.indexOf(stand));
      const page = await visit(staticUrl);
      await drop(page, '<b>.dll', bytes);
      await row(page, '(global)').click();
      await row(page, tag).dblclick();
      await textOf(page, '.crumb').toContain(tag);
      await textOf(page, '.cm-content').toContain('<img src=x onerror=alert(1)>');
      await tab(page, 'IL');
      await page.locator('.same', { hasText: tag }).first().hover();
      await textOf(page, '.card').toContain(tag);
      await row(page, 'Get()').click();
      await tab(page, 'Control flow');
      await textOf(page, '.diagram').toContain('<img src=x');
      expect(await page.locator('#app :is(script, img[src=x])').count()).toBe(0);
    });
  });
});

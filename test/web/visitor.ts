// A user of the page in either browser. Playwright drives Chromium and Puppeteer drives Firefox, so only what both can do is used.

import { strFromU8, unzipSync } from 'fflate';
import type { Page as ChromiumPage } from 'playwright-core';
import type { Page as FirefoxPage, KeyInput } from 'puppeteer-core';
import { expect } from 'vitest';

export const TIMEOUT = 20_000;
export const MAIN = '[aria-label="Main view"]';
export const SECOND = '[aria-label="Second view"]';

interface Clicking {
  readonly count?: number;
  readonly button?: 'left' | 'middle';
}

interface Tab {
  readonly keyboard: Pick<FirefoxPage['keyboard'], 'down' | 'up' | 'press' | 'type'>;
  evaluate<T, A>(run: (argument: A) => T, argument?: A): Promise<Awaited<T>>;
  goto(url: string): Promise<unknown>;
  reload(): Promise<unknown>;
  resize(width: number): Promise<void>;
  click(x: number, y: number, how: Clicking): Promise<void>;
  pick(paths: string[]): Promise<void>;
}

const PICKER = 'input[type=file]';

export function chromiumTab(page: ChromiumPage): Tab {
  return {
    keyboard: page.keyboard,
    evaluate: page.evaluate.bind(page) as Tab['evaluate'],
    goto: (url) => page.goto(url),
    reload: () => page.reload(),
    resize: (width) => page.setViewportSize({ width, height: 900 }),
    click: (x, y, { count, button }) => page.mouse.click(x, y, { clickCount: count, button }),
    pick: (paths) => page.setInputFiles(PICKER, paths),
  };
}

export function firefoxTab(page: FirefoxPage): Tab {
  return {
    keyboard: page.keyboard,
    evaluate: page.evaluate.bind(page) as Tab['evaluate'],
    goto: (url) => page.goto(url),
    reload: () => page.reload(),
    resize: (width) => page.setViewport({ width, height: 900 }),
    click: (x, y, how) => page.mouse.click(x, y, how),
    pick: async (paths) => (await page.$(PICKER))?.uploadFile(...paths),
  };
}

/** Where the element that best fits is, once it has stopped moving and nothing covers it. It runs in the page. */
async function pointOf([selector, text, inGutter]: readonly [string, string, boolean]) {
  const all = [...document.querySelectorAll(selector)].filter((own) => own.textContent?.includes(text));
  const found = all.find((own) => own.textContent?.trim() === text) ?? all[0];
  // An editor draws only the lines that are near its view, so one further down has to be scrolled to.
  if (!found && inGutter) document.querySelector(selector)?.closest('[aria-busy=false] .cm-scroller')?.scrollBy(0, 100);
  if (!found || found.closest('[aria-busy=true]')) return null;
  found.scrollIntoView({ block: 'nearest', inline: 'nearest' });
  const before = found.getBoundingClientRect();
  await new Promise(requestAnimationFrame);
  const { x, y, width, height } = found.getBoundingClientRect();
  if (x !== before.x || y !== before.y || height === 0) return null;
  const gutter = found.closest('.cm-editor')?.querySelector('.cm-lineNumbers')?.getBoundingClientRect();
  if (inGutter && gutter) return { x: gutter.x + gutter.width / 2, y: y + 8 };
  const point = { x: x + width / 2, y: y + height / 2 };
  return found.contains(document.elementFromPoint(point.x, point.y)) ? point : null;
}

export class Visitor {
  readonly tab: Tab;

  constructor(tab: Tab) {
    this.tab = tab;
  }

  eventually<T, A>(read: (argument: A) => T, argument?: A) {
    return expect.poll(() => this.tab.evaluate(read, argument), { timeout: TIMEOUT, interval: 25 });
  }

  /** The texts of all that match, a line each. */
  sees(selector: string) {
    return this.eventually((own: string) => [...document.querySelectorAll(own)].map(({ textContent }) => textContent).join('\n'), selector);
  }

  async click(selector: string, text = '', how: Clicking & { inGutter?: boolean } = {}) {
    let point: Awaited<ReturnType<typeof pointOf>> = null;
    const look = async () => {
      point = await this.tab.evaluate(pointOf, [selector, text, how.inGutter === true] as const);
      return point !== null;
    };
    await expect.poll(look, { timeout: TIMEOUT, interval: 25, message: `nothing to click in ${selector} that has "${text}"` }).toBe(true);
    await this.tab.click(point.x, point.y, { count: how.count, button: how.button });
  }

  /** By the line's number, since a click on a name would follow it. */
  chooseLine(pane: string, text: string) {
    return this.click(`${pane} .cm-line`, text, { inGutter: true });
  }

  chooseTab(name: string, within = '#app') {
    return this.click(`${within} [role=tab]`, name);
  }

  async press(chord: string) {
    const [key, ...modifiers] = chord.split('+').reverse() as KeyInput[];
    for (const modifier of modifiers) await this.tab.keyboard.down(modifier);
    await this.tab.keyboard.press(key);
    for (const modifier of modifiers) await this.tab.keyboard.up(modifier);
  }

  async fill(selector: string, text: string) {
    await this.click(selector);
    await this.press('Control+a');
    await this.press('Backspace');
    if (text !== '') await this.tab.evaluate((own) => document.execCommand('insertText', false, own), text);
  }

  async select(selector: string, value: string) {
    const choose = ([own, wanted]: string[]) => {
      const select = Object.assign(document.querySelector(own), { value: wanted });
      select.dispatchEvent(new Event('change', { bubbles: true }));
    };
    await this.tab.evaluate(choose, [selector, value]);
  }

  async pick(...paths: string[]) {
    await this.eventually(() => document.querySelector('main')?.ariaBusy).toBe('false');
    await this.tab.pick(paths);
  }

  async search(scope: string, query: string) {
    await this.eventually(() => document.querySelector('.finder:enabled') !== null).toBe(true);
    await this.press('Control+k');
    await this.chooseTab(scope, 'dialog');
    await this.fill('[aria-label="Search for"]', query);
  }

  /** Enter is pressed without waiting for the results. */
  async find(query: string, scope = 'Names', chord = 'Enter') {
    await this.search(scope, query);
    await this.press(chord);
    await this.eventually(() => document.querySelector('dialog').open).toBe(false);
  }

  /** The text of a file in the zip that Project saves. The zip is caught on its way to the download. */
  async exported(path: string, how: Clicking = {}) {
    await this.tab.evaluate(() => {
      HTMLAnchorElement.prototype.click = () => {};
      URL.createObjectURL = (zip: Blob) => {
        zip.arrayBuffer().then((bytes) => Reflect.set(window, 'zip', [...new Uint8Array(bytes)]));
        return '';
      };
    });
    await this.click('.tool', 'Project', how);
    await this.eventually(() => 'zip' in window).toBe(true);
    return strFromU8(unzipSync(Uint8Array.from(await this.tab.evaluate(() => Reflect.get(window, 'zip'))))[path]);
  }

  async back() {
    await this.tab.evaluate(() => history.back());
  }

  /** The page writes its address a moment after each move. */
  async reload() {
    await this.tab.evaluate(() => new Promise((resolve) => setTimeout(resolve, 200)));
    await this.tab.reload();
  }

  /** As when the user comes back from another window. */
  async comeBack() {
    await this.tab.evaluate(() => dispatchEvent(new Event('focus')));
  }
}

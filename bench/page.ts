// Times the page in Chromium, by its own clock, from an action to the frame that shows its result.

import { basename } from 'node:path';
import type { Page } from 'playwright-core';
import { CHROMIUM, launch, startUi } from '../test/web/browser.ts';

/** In `System`, and near its top, so that their rows are in view. */
const TYPES = [
  'AccessViolationException',
  'Activator',
  'AggregateException',
  'AppContext',
  'ArgumentException',
  'ArraySegment<T>',
  'BitConverter',
];
const QUERIES = ['StringBuilder', 'TryParse', 'Dictionary', 'Task.Run', 'span', 'GetHashCode', 'ReadAsync'];

export const PAGE_ROWS = ['page: tree after opening', 'page: type after a click', 'page: name search, warm'];

/** Seconds from the next such event to the first frame in which something matches the selector and holds the text. */
async function timed(page: Page, event: string, act: () => Promise<unknown>, selector: string, text: string): Promise<number> {
  const watch = await page.evaluateHandle(
    ([type, selector, text]) => ({
      done: new Promise<number>((resolve) => {
        const isShown = (): boolean => [...document.querySelectorAll(selector)].some((found) => found.textContent?.includes(text));
        const look = (start: number): unknown =>
          requestAnimationFrame(() => (isShown() ? resolve(performance.now() - start) : look(start)));
        addEventListener(type, () => look(performance.now()), { once: true, capture: true });
      }),
    }),
    [event, selector, text],
  );
  await act();
  return (await watch.evaluate(({ done }) => done)) / 1000;
}

/** For each of `PAGE_ROWS`, its times in seconds. */
export async function timePage(assembly: string, rounds: number): Promise<number[][]> {
  if (CHROMIUM === undefined) throw new Error('Chromium was not found; put it on PATH or name it in CHROMIUM');
  const times: number[][] = [[], [], []];
  const [ui, browser] = [await startUi([assembly]), await launch()];
  try {
    for (let round = 0; round < rounds; round++) {
      const page = await browser.newPage({ viewport: { width: 1400, height: 1000 } });
      const row = (name: string) => page.getByRole('treeitem', { name, exact: true });
      await page.goto(ui.url, { waitUntil: 'commit' });
      const shown = await page.waitForFunction(() => document.querySelector('[role=treeitem][aria-level="2"]') && performance.now());
      times[0].push(Number(await shown.jsonValue()) / 1000);
      await page
        .locator('.cm-line', { hasText: basename(assembly) })
        .first()
        .waitFor();
      await row('System').click();
      for (const name of TYPES) times[1].push(await timed(page, 'click', () => row(name).click(), '.same', name.replace(/<.*/, '')));
      await page.keyboard.press('Control+k');
      for (const query of ['warm', ...QUERIES]) {
        const type = (): Promise<void> => page.getByLabel('Search for').fill(query);
        times[2].push(await timed(page, 'input', type, 'dialog [aria-busy=false]', ''));
      }
      times[2].splice(-QUERIES.length - 1, 1);
      await page.close();
    }
  } finally {
    ui.stop();
    await browser.close();
  }
  return times;
}

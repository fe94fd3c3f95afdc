import puppeteer, { type Browser } from 'puppeteer-core';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { describeIfPresent, describeWithSdk } from '../support/needs.ts';
import { FIREFOX } from './browser.ts';
import { JOURNEYS } from './journeys/index.ts';
import { firefoxTab, Visitor } from './visitor.ts';

describeIfPresent('Firefox', FIREFOX !== undefined, 'the page in Firefox', () => {
  describeWithSdk('with compiled inputs', () => {
    let browser: Browser;
    beforeAll(async () => {
      const defaultViewport = { width: 1280, height: 900 };
      browser = await puppeteer.launch({ browser: 'firefox', executablePath: FIREFOX, defaultViewport, timeout: 120_000 });
    });
    afterAll(() => browser?.close());

    // Each journey has a port of its own, and so storage of its own.
    test.for(JOURNEYS.filter(({ isMain }) => isMain))('$name', async ({ run }) => {
      const page = await browser.newPage();
      const faults: string[] = [];
      page.on('pageerror', (error) => faults.push(String(error)));
      onTestFinished(() => page.close());
      await run(new Visitor(firefoxTab(page)));
      expect(faults).toEqual([]);
    });
  });
});

// What several journeys do, and what they look at.

import { copyFileSync } from 'node:fs';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { startStaticHost, startUi } from '../browser.ts';
import type { Visitor } from '../visitor.ts';

export const ROOTS = '.sidebar [aria-level="1"] .label';
export const ROW = '.sidebar [role=treeitem] .label';
export const LAST_CRUMB = '.crumb:last-child';
export const NOTICE = '.notices [role=alert]';
export const RELATED = '.panel .item .label';

export async function hosted(user: Visitor, hash = '') {
  const host = await startStaticHost();
  onTestFinished(host.stop);
  await user.tab.goto(host.url + hash);
  return host;
}

export async function served(user: Visitor, ...args: string[]) {
  const ui = await startUi(args);
  onTestFinished(ui.stop);
  await user.tab.goto(ui.url);
  return ui;
}

export function copied(from: string, folder: string, name: string) {
  copyFileSync(from, join(folder, name));
  return join(folder, name);
}

/** The text of the line that a pane's caret is in. */
export function caretLine(user: Visitor, pane: string) {
  const read = (own: string) => {
    const top = document.querySelector(`${own} .cm-activeLineGutter`)?.getBoundingClientRect().top ?? 0;
    return [...document.querySelectorAll(`${own} .cm-line`)].find((line) => Math.abs(line.getBoundingClientRect().top - top) < 5)
      ?.textContent;
  };
  return user.eventually(read, pane);
}

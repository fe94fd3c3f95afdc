import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { scratchFolder, unlower } from '../../support/command.ts';
import { SAMPLE } from '../../support/paths.ts';
import type { Visitor } from '../visitor.ts';
import { hosted, served } from './steps.ts';

const CODE = '.cm-content';

async function answer(user: Visitor, key: string, title: string, text: string) {
  await user.press(key);
  await user.sees('.prompt b').toBe(title);
  await user.fill('.prompt textarea', text);
  await user.press('Enter');
}

export async function notesLast(user: Visitor) {
  const path = join(scratchFolder(), 'notes.json');
  const first = await served(user, SAMPLE, '--notes', path);
  await user.find('Order.Above');
  await user.sees('.same').toBe('Above');
  await answer(user, 'F2', 'Rename Above', 'Total');
  await user.sees('.prompt [role=alert]').toContain('would clash with Shop.Order.Total');
  await user.fill('.prompt textarea', 'Dearer');
  await user.press('Enter');
  await user.sees('.same').toBe('Dearer');
  await user.sees('.sidebar [aria-selected=true] .label').toBe('Dearer(long)');
  await answer(user, ';', 'Comment on Dearer', '<b>Lazy</b>');
  await user.sees(CODE).toContain('// <b>Lazy</b>');
  await user.click('.cm-line span', 'cents');
  await answer(user, 'F2', 'Rename cents', 'limit');
  await user.sees(CODE).toContain('.Cents > limit');
  await user.press('Control+z');
  await user.sees(CODE).toContain('.Cents > cents');
  await user.press('Control+Shift+Z');
  await user.sees(CODE).toContain('.Cents > limit');
  await user.click('.sidebar [role=treeitem] .label', 'Shop');
  await answer(user, 'F2', 'Rename Shop', 'Market');
  await user.sees(CODE).toContain('namespace Market;');
  unlower(['notes', SAMPLE, '--notes', path, '--on', 'Money', '--name', 'Cash']);
  await user.comeBack();
  await user.sees(CODE).toContain('Cash Total');

  first.stop();
  await served(user, SAMPLE, '--notes', path);
  await user.find('Dearer');
  await user.sees(CODE).toMatch(/Lazy<\/b> +public IEnumerable<Line> Dearer\(long limit\)/);

  await hosted(user);
  await user.click('.button', 'Open the sample');
  await user.find('Order.Above');
  const text = readFileSync(path, 'utf8');
  await user.tab.evaluate((content) => {
    HTMLInputElement.prototype.click = function () {
      const transfer = new DataTransfer();
      transfer.items.add(new File([content], 'shared.json'));
      Object.assign(this, { files: transfer.files }).dispatchEvent(new Event('change'));
    };
  }, text);
  await user.click('.tool', 'Notes');
  await user.click('.notebook .button', 'Upload');
  await user.sees(CODE).toContain('Dearer(long limit)');
  await user.reload();
  await user.sees(CODE).toContain('Dearer(long limit)');
  expect(await user.exported('Market/Order.cs')).toContain('Dearer(long limit)');
  await user.tab.evaluate(() => Reflect.deleteProperty(window, 'zip'));
  await user.click('.tool', 'Notes');
  await user.click('.notebook .button', 'Download');
  await user.eventually(() => new TextDecoder().decode(Uint8Array.from(Reflect.get(window, 'zip') ?? []))).toBe(text);
}

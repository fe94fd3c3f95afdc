import { SAMPLE } from '../../support/paths.ts';
import { MAIN, type Visitor } from '../visitor.ts';
import { ROOTS, served } from './steps.ts';

export async function pastedTrace(user: Visitor) {
  await served(user, SAMPLE);
  await user.sees(ROOTS).toContain('Sample');
  const paste = (text: string) => {
    const clipboardData = new DataTransfer();
    clipboardData.setData('text/plain', text);
    document.body.dispatchEvent(new ClipboardEvent('paste', { clipboardData, bubbles: true }));
  };
  const frames = ['System.IO.File.ReadAllTextAsync(String path, CancellationToken token)', 'Shop.Storage.Orders.LoadAsync(String path)'];
  await user.tab.evaluate(paste, ['System.IO.IOException: <b>lost</b>', ...frames].join('\n   at '));
  await user.sees('.trace .other').toContain('<b>lost</b>');
  await user.sees('.trace .frame').toContain('at Shop.Storage.Orders.LoadAsync(string)');
  await user.click('.trace .marked', 'ReadAllTextAsync');
  await user.sees(`${MAIN} .lit`).toContain('ReadAllTextAsync');
  await user.back();
  await user.sees('.trace .marked').toContain('ReadAllTextAsync');
}

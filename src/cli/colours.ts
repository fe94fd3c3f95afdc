import picocolors from 'picocolors';
import type { Palette } from '../index.ts';
import { stdout } from './terminal.ts';

/** Only a terminal gets colour, and only one that wants it. */
export function terminalPalette(): Palette | undefined {
  if (!stdout.isTerminal || process.env.NO_COLOR || process.env.TERM === 'dumb') return undefined;
  const { blue, cyan, yellow, magenta, green } = picocolors.createColors(true);
  const codes = (paint: (text: string) => string): [string, string] => paint(' ').split(' ') as [string, string];
  return { keyword: codes(blue), type: codes(cyan), string: codes(yellow), number: codes(magenta), comment: codes(green) };
}

// Text for a terminal or a script, from values that came out of an assembly.

import { escapeInvisible } from '../csharp/print/literals.ts';

/** A longer cell pushes only its own line out. */
const MAX_COLUMN_WIDTH = 60;

export function alignedText(rows: readonly (readonly string[])[], indent = ''): string {
  const cells = rows.map((row) => row.map(escapeInvisible));
  const widths: number[] = [];
  for (const row of cells)
    for (const [i, cell] of row.entries()) widths[i] = Math.min(Math.max(widths[i] ?? 0, cell.length), MAX_COLUMN_WIDTH);
  return cells.map((row) => `${(indent + row.map((cell, i) => cell.padEnd(widths[i])).join('  ')).trimEnd()}\n`).join('');
}

/** A terminal would obey control characters. */
export function terminalText(text: string): string {
  return text
    .replaceAll('\r\n', '\n')
    .replace(/[^\t\n]+/g, escapeInvisible)
    .replace(/\n?$/, '\n');
}

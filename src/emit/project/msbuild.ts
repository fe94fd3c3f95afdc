// The text of MSBuild files.

import { isAscii } from '../../csharp/print/literals.ts';

/** Keeps text from an assembly literal, both to XML and to MSBuild, which would expand `$(…)` and split at `;`. */
export function escapeValue(text: string): string {
  const hex = (char: string): string => `%${char.charCodeAt(0).toString(16).toUpperCase().padStart(2, '0')}`;
  const escaped = text.replace(/[%$@;'"?*<>&]|[^ -~\u0080-\uFFFF]/g, hex);
  if (isAscii(escaped)) return escaped;
  return escaped
    .replace(/[\uFFFE\uFFFF\p{Cs}]/gu, '\uFFFD')
    .replace(/[\p{Cc}\p{Bidi_Control}\p{Zl}\p{Zp}]/gu, (char) => `&#${char.charCodeAt(0)};`);
}

export function group(tag: string, lines: readonly string[]): string {
  return lines.length === 0 ? '' : `  <${tag}>\n${lines.map((line) => `    ${line}\n`).join('')}  </${tag}>\n`;
}

/** Changes to the compiler's inputs, made just before it runs. */
export function beforeCompile(name: string, reason: string, items: readonly string[]): string {
  const lines = items.map((item) => `      ${item}\n`).join('');
  return `  <!-- ${reason} -->\n  <Target Name="${name}" BeforeTargets="CoreCompile">\n    <ItemGroup>\n${lines}    </ItemGroup>\n  </Target>\n`;
}

/** A property of a project. */
export type Setting = readonly [name: string, value: string];

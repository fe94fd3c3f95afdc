// A `.resources` file as the `.resx` that compiles to it.

import { readResourceTable } from '../../metadata/resources.ts';
import { NOT_IN_XML } from '../../xaml/text.ts';
import { Need, pictureExtension, type ResxValue, resxValueOf } from './resx-values.ts';

const FILE_REFERENCE = 'System.Resources.ResXFileRef, System.Windows.Forms';

const HEADERS = {
  resmimetype: 'text/microsoft-resx',
  version: '2.0',
  reader: 'System.Resources.ResXResourceReader, System.Windows.Forms, Version=4.0.0.0, Culture=neutral, PublicKeyToken=b77a5c561934e089',
  writer: 'System.Resources.ResXResourceWriter, System.Windows.Forms, Version=4.0.0.0, Culture=neutral, PublicKeyToken=b77a5c561934e089',
};

/** Takes a binary entry, and gives its path from the `.resx`. */
type SaveBeside = (name: string, content: Uint8Array) => string;

export interface Resx {
  readonly need: Need;
  /** Whether the program did without System.Resources.Extensions, and would need it after a build. */
  readonly changesReader: boolean;
  text(saveBeside: SaveBeside): string;
}

function escapeXml(text: string, special: RegExp): string {
  return text.replace(special, (char) => ({ '<': '&lt;', '>': '&gt;', '&': '&amp;', '"': '&quot;' })[char] ?? `&#${char.charCodeAt(0)};`);
}

/** XML cannot hold every character, and BAML is WPF's own to compile. */
function isWritable(name: string, { type = '', content }: ResxValue): boolean {
  return (
    name !== '' && !NOT_IN_XML.test(name + type) && (typeof content === 'string' ? !NOT_IN_XML.test(content) : !name.endsWith('.baml'))
  );
}

function dataElement(name: string, { type, mimeType, content }: ResxValue, saveBeside: SaveBeside): string {
  const isText = typeof content === 'string';
  const extension = isText ? '' : pictureExtension(content);
  const text = isText ? content : `${saveBeside(name.toLowerCase().endsWith(extension) ? name : name + extension, content)};${type}`;
  const keepsSpace = type === undefined ? mimeType === undefined : mimeType === undefined && text !== text.trim();
  const attributes = { name, type: isText ? type : FILE_REFERENCE, mimetype: mimeType, 'xml:space': keepsSpace ? 'preserve' : undefined };
  const written = Object.entries(attributes).map(([key, value]) => (value ? ` ${key}="${escapeXml(value, /[<>&"\t\n\r]/g)}"` : ''));
  return `  <data${written.join('')}>\n    <value>${escapeXml(text, /[<>&\r]/g)}</value>\n  </data>\n`;
}

/** Null where the bytes must stay as they are. */
export function resxOf(bytes: Uint8Array): Resx | null {
  const table = readResourceTable(bytes);
  if (table === null) return null;
  const entries: [name: string, value: ResxValue][] = [];
  for (const entry of table.values) {
    const value = resxValueOf(entry, table);
    if (value === null || !isWritable(entry.name, value)) return null;
    entries.push([entry.name, value]);
  }
  const need = entries.reduce((most, [, value]) => Math.max(most, value.need), Need.Nothing);
  const headers = Object.entries(HEADERS).map(
    ([name, value]) => `  <resheader name="${name}">\n    <value>${value}</value>\n  </resheader>\n`,
  );
  return {
    need,
    changesReader: need === Need.Reader && !table.isPreserialized,
    text(saveBeside) {
      const items = entries.map(([name, value]) => dataElement(name, value, saveBeside));
      return `<?xml version="1.0" encoding="utf-8"?>\n<root>\n${headers.join('')}${items.join('')}</root>\n`;
    },
  };
}

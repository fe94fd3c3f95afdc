// A `.resources` file as the `.resx` that compiles to it. A plain build takes only strings, byte arrays and streams from a `.resx`:
// for any other value it writes another format, which the program could not read without one more package.

import { readResourceValues } from '../../metadata/resources.ts';

const UTF8 = new TextDecoder('utf-8', { ignoreBOM: true });
const NOT_IN_XML = /[^\t\n\r\u0020-\uD7FF\uE000-\uFFFD\u{10000}-\u{10FFFF}]/u;

/** The build knows these types only with a version. */
const MSCORLIB = 'mscorlib, Version=4.0.0.0, Culture=neutral, PublicKeyToken=b77a5c561934e089';
const FILE_TYPES = new Map([
  ['ByteArray', `System.Byte[], ${MSCORLIB}`],
  ['Stream', `System.IO.MemoryStream, ${MSCORLIB}`],
]);

interface Entry {
  readonly name: string;
  readonly type: string;
  readonly value: string | Uint8Array;
}

const HEADERS = {
  resmimetype: 'text/microsoft-resx',
  version: '2.0',
  reader: 'System.Resources.ResXResourceReader, System.Windows.Forms, Version=4.0.0.0, Culture=neutral, PublicKeyToken=b77a5c561934e089',
  writer: 'System.Resources.ResXResourceWriter, System.Windows.Forms, Version=4.0.0.0, Culture=neutral, PublicKeyToken=b77a5c561934e089',
};

function escapeXml(text: string, special: RegExp): string {
  return text.replace(special, (char) => ({ '<': '&lt;', '>': '&gt;', '&': '&amp;', '"': '&quot;' })[char] ?? `&#${char.charCodeAt(0)};`);
}

/** XML cannot hold every character, and BAML is WPF's own to compile. */
function isWritable({ name, type, value }: Entry): boolean {
  return (
    name !== '' &&
    !NOT_IN_XML.test(name) &&
    (typeof value === 'string' ? !NOT_IN_XML.test(value) : FILE_TYPES.has(type) && !name.endsWith('.baml'))
  );
}

/** Null where the bytes must stay as they are. `saveBeside` takes each binary entry, and gives its path from the `.resx`. */
export function resxOf(bytes: Uint8Array, saveBeside: (name: string, content: Uint8Array) => string): string | null {
  const entries = readResourceValues(bytes)?.map(
    ({ name, type, bytes: content }): Entry => ({ name, type, value: type === 'String' ? UTF8.decode(content) : content }),
  );
  if (!entries?.every(isWritable)) return null;
  const headers = Object.entries(HEADERS).map(
    ([name, value]) => `  <resheader name="${name}">\n    <value>${value}</value>\n  </resheader>\n`,
  );
  const items = entries.map(({ name, type, value }) => {
    const isText = typeof value === 'string';
    const kind = isText ? 'xml:space="preserve"' : 'type="System.Resources.ResXFileRef, System.Windows.Forms"';
    const text = isText ? value : `${saveBeside(name, value)};${FILE_TYPES.get(type)}`;
    return `  <data name="${escapeXml(name, /[<>&"\t\n\r]/g)}" ${kind}>\n    <value>${escapeXml(text, /[<>&\r]/g)}</value>\n  </data>\n`;
  });
  return `<?xml version="1.0" encoding="utf-8"?>\n<root>\n${headers.join('')}${items.join('')}</root>\n`;
}

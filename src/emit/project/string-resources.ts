// A `.resources` file that holds only strings, as the `.resx` that compiles to it.

import { BadImageError, BlobReader, decodeUtf16 } from '../../metadata/blob.ts';

const MAGIC = 0xbeefcace;
const STRING_TYPE_CODE = 1;
const NOT_IN_XML = /[^\t\n\r\u0020-\uD7FF\uE000-\uFFFD\u{10000}-\u{10FFFF}]/u;

const HEADERS = {
  resmimetype: 'text/microsoft-resx',
  version: '2.0',
  reader: 'System.Resources.ResXResourceReader, System.Windows.Forms, Version=4.0.0.0, Culture=neutral, PublicKeyToken=b77a5c561934e089',
  writer: 'System.Resources.ResXResourceWriter, System.Windows.Forms, Version=4.0.0.0, Culture=neutral, PublicKeyToken=b77a5c561934e089',
};

/** A length as `BinaryWriter` writes it, seven bits to a byte. */
function readLength(reader: BlobReader): number {
  let length = 0;
  for (let shift = 0; shift < 32; shift += 7) {
    const byte = reader.u8();
    length |= (byte & 0x7f) << shift;
    if (byte < 0x80) break;
  }
  return length;
}

function readStrings(bytes: Uint8Array): [name: string, value: string][] | null {
  const reader = new BlobReader(bytes);
  if (reader.u32() !== MAGIC) return null;
  reader.skip(4);
  reader.skip(reader.i32());
  const [version, count, typeCount] = [reader.i32(), reader.i32(), reader.i32()];
  if (version !== 2 || typeCount !== 0) return null;
  reader.skip(-reader.position & 7);
  // The hash and the position of each name; the names themselves follow one another.
  reader.skip(count * 8);
  const dataStart = reader.i32();
  const strings: [string, string][] = [];
  let size = 0;
  while (strings.length < count) {
    const name = decodeUtf16(bytes, reader.skip(readLength(reader)), reader.position);
    const data = new BlobReader(bytes, dataStart + reader.i32());
    if (data.u8() !== STRING_TYPE_CODE) return null;
    const value = data.utf8(readLength(data));
    size += value.length;
    // No writer lets entries share their data.
    if (size > bytes.length) return null;
    strings.push([name, value]);
  }
  return strings;
}

function escapeXml(text: string, special: RegExp): string {
  return text.replace(special, (char) => ({ '<': '&lt;', '>': '&gt;', '&': '&amp;', '"': '&quot;' })[char] ?? `&#${char.charCodeAt(0)};`);
}

/** Null where the bytes are anything else, or hold text that XML cannot. */
export function resxOf(bytes: Uint8Array): string | null {
  let strings: [string, string][] | null;
  try {
    strings = readStrings(bytes);
  } catch (error) {
    if (error instanceof BadImageError) return null;
    throw error;
  }
  if (!strings || strings.some(([name, value]) => name === '' || NOT_IN_XML.test(name) || NOT_IN_XML.test(value))) return null;
  const headers = Object.entries(HEADERS).map(
    ([name, value]) => `  <resheader name="${name}">\n    <value>${value}</value>\n  </resheader>\n`,
  );
  const entries = strings.map(
    ([name, value]) =>
      `  <data name="${escapeXml(name, /[<>&"\t\n\r]/g)}" xml:space="preserve">\n    <value>${escapeXml(value, /[<>&\r]/g)}</value>\n  </data>\n`,
  );
  return `<?xml version="1.0" encoding="utf-8"?>\n<root>\n${headers.join('')}${entries.join('')}</root>\n`;
}

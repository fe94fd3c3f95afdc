// A `.resources` file as the `.resx` that compiles to it. A plain build takes only strings, byte arrays and streams from a `.resx`:
// for any other value it writes another format, which the program could not read without one more package.

import { BadImageError, BlobReader, decodeUtf16 } from '../../metadata/blob.ts';

const MAGIC = 0xbeefcace;
const NOT_IN_XML = /[^\t\n\r\u0020-\uD7FF\uE000-\uFFFD\u{10000}-\u{10FFFF}]/u;

enum TypeCode {
  String = 0x01,
  Bytes = 0x20,
  Stream = 0x21,
}

/** The build knows these types only with a version. */
const MSCORLIB = 'mscorlib, Version=4.0.0.0, Culture=neutral, PublicKeyToken=b77a5c561934e089';
const FILE_TYPES = new Map([
  [TypeCode.Bytes, `System.Byte[], ${MSCORLIB}`],
  [TypeCode.Stream, `System.IO.MemoryStream, ${MSCORLIB}`],
]);

interface Entry {
  readonly name: string;
  readonly code: TypeCode;
  readonly value: string | Uint8Array;
}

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

function readEntries(bytes: Uint8Array): Entry[] | null {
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
  const entries: Entry[] = [];
  let size = 0;
  while (entries.length < count) {
    const name = decodeUtf16(bytes, reader.skip(readLength(reader)), reader.position);
    const data = new BlobReader(bytes, dataStart + reader.i32());
    const code = data.u8();
    if (code !== TypeCode.String && !FILE_TYPES.has(code)) return null;
    const value = code === TypeCode.String ? data.utf8(readLength(data)) : data.take(data.u32());
    size += value.length;
    // No writer lets entries share their data.
    if (size > bytes.length) return null;
    entries.push({ name, code, value });
  }
  return entries;
}

function escapeXml(text: string, special: RegExp): string {
  return text.replace(special, (char) => ({ '<': '&lt;', '>': '&gt;', '&': '&amp;', '"': '&quot;' })[char] ?? `&#${char.charCodeAt(0)};`);
}

/** XML cannot hold every character, and BAML is WPF's own to compile. */
function isWritable({ name, value }: Entry): boolean {
  return name !== '' && !NOT_IN_XML.test(name) && (typeof value === 'string' ? !NOT_IN_XML.test(value) : !name.endsWith('.baml'));
}

/** Null where the bytes must stay as they are. `saveBeside` takes each binary entry, and gives its path from the `.resx`. */
export function resxOf(bytes: Uint8Array, saveBeside: (name: string, content: Uint8Array) => string): string | null {
  let entries: Entry[] | null;
  try {
    entries = readEntries(bytes);
  } catch (error) {
    if (error instanceof BadImageError) return null;
    throw error;
  }
  if (!entries?.every(isWritable)) return null;
  const headers = Object.entries(HEADERS).map(
    ([name, value]) => `  <resheader name="${name}">\n    <value>${value}</value>\n  </resheader>\n`,
  );
  const items = entries.map(({ name, code, value }) => {
    const isText = typeof value === 'string';
    const kind = isText ? 'xml:space="preserve"' : 'type="System.Resources.ResXFileRef, System.Windows.Forms"';
    const text = isText ? value : `${saveBeside(name, value)};${FILE_TYPES.get(code)}`;
    return `  <data name="${escapeXml(name, /[<>&"\t\n\r]/g)}" ${kind}>\n    <value>${escapeXml(text, /[<>&\r]/g)}</value>\n  </data>\n`;
  });
  return `<?xml version="1.0" encoding="utf-8"?>\n<root>\n${headers.join('')}${items.join('')}</root>\n`;
}

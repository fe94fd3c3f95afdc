import { escapeInvisible, stringLiteral } from '../../csharp/print/literals.ts';
import { hexBytes } from '../../il/literals.ts';
import type { AssemblyFile } from '../../metadata/assembly-file.ts';
import { type ResourceValue, readResourceValues } from '../../metadata/resources.ts';
import { makeToken, rowOf, Table } from '../../metadata/schema.ts';
import type { NamedBytes, Sheet } from '../model.ts';
import type { SheetBuilder } from './sheet-builder.ts';

const MAX_TEXT_BYTES = 1 << 23;
const MAX_DUMP_BYTES = 1 << 16;
const BYTES_PER_LINE = 16;

/** How PNG, JPEG, GIF, WebP, bitmap and icon files start. */
const IMAGE = /\x89PNG\r\n|\xff\xd8\xff|GIF8[79]a|RIFF.{4}WEBP|BM.{4}\0{4}|\0\0\cA\0[^\0]\0..(?:.\0)(?:[\0\cA]\0)/s;
/** A serialised `Bitmap` or `Icon` has the file's bytes after a header that names its type. */
const SERIALISED_IMAGE = /^System\.Drawing\.(Bitmap|Image|Icon)$/;
const MAX_HEADER_BYTES = 1024;

/** The picture that a value is, if any. */
function imagesIn({ name, type, bytes }: ResourceValue): NamedBytes[] {
  const start = String.fromCharCode(...bytes.subarray(0, MAX_HEADER_BYTES)).search(IMAGE);
  const isImage = start === 0 ? type !== 'String' : start > 0 && SERIALISED_IMAGE.test(type);
  return isImage ? [{ name: escapeInvisible(name), bytes: bytes.slice(start) }] : [];
}

/** In the order of the sheet's lines. Null for a resource that is no table. */
function entriesOf(bytes: Uint8Array | null): ResourceValue[] | null {
  return (bytes && readResourceValues(bytes))?.sort((a, b) => (a.name < b.name ? -1 : 1)) ?? null;
}

/** The token of each table, and the line of each of its entries, by `TABLE/NAME`. */
export function entryPlaces(file: AssemblyFile): Map<string, { token: number; line: number }> {
  return new Map(
    file.resources().flatMap(({ name: table, bytes }, i) => {
      const token = makeToken(Table.ManifestResource, i + 1);
      return (entriesOf(bytes) ?? []).map(({ name }, index) => [`${table}/${name}`, { token, line: index + 1 }] as const);
    }),
  );
}

function textOf(bytes: Uint8Array): string | null {
  if (bytes.length > MAX_TEXT_BYTES) return null;
  const encoding = bytes[0] === 0xff && bytes[1] === 0xfe ? 'utf-16le' : 'utf-8';
  try {
    const text = new TextDecoder(encoding, { fatal: true }).decode(bytes);
    return text.includes('\0') ? null : text;
  } catch {
    return null;
  }
}

function dumpOf(bytes: Uint8Array): string {
  let text = '';
  for (let at = 0; at < bytes.length; at += BYTES_PER_LINE) {
    const row = bytes.subarray(at, at + BYTES_PER_LINE);
    const letters = String.fromCharCode(...row).replace(/[^ -~]/g, '.');
    text += `${at.toString(16).padStart(8, '0')}  ${hexBytes(row).padEnd(BYTES_PER_LINE * 3)} ${letters}\n`;
  }
  return text;
}

function entriesText(sheet: SheetBuilder, values: readonly ResourceValue[]): string {
  let text = '';
  for (const { name, type, bytes: value } of values) {
    const key = escapeInvisible(name);
    const shown = type === 'String' ? stringLiteral(new TextDecoder().decode(value)) : `${escapeInvisible(type)}, ${value.length} bytes`;
    sheet.colour(text.length, text.length + key.length, 'member');
    text += `${key} = `;
    sheet.colour(text.length, text.length + shown.length, type === 'String' ? 'string' : 'comment');
    text += `${shown}\n`;
  }
  return text;
}

export function resourceSheet(sheet: SheetBuilder): Sheet {
  const { name, bytes } = sheet.assembly.module.file.resource(rowOf(sheet.token));
  if (bytes === null) return sheet.finish('csharp', 'This resource is in another file.\n');
  const file = { name, bytes: bytes.slice() };
  const entries = entriesOf(bytes);
  if (entries) return { ...sheet.finish('csharp', entriesText(sheet, entries)), file, images: entries.flatMap(imagesIn), wraps: true };
  const text = textOf(bytes);
  const images = text === null ? imagesIn({ name, type: 'Stream', bytes }) : [];
  if (images.length > 0) return { ...sheet.finish('csharp', ''), file, images };
  if (text === null && bytes.length > MAX_DUMP_BYTES) sheet.notes.push(`the first ${MAX_DUMP_BYTES} of ${bytes.length} bytes are shown`);
  return { ...sheet.finish('csharp', text ?? dumpOf(bytes.subarray(0, MAX_DUMP_BYTES))), file };
}

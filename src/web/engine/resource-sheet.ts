import { escapeInvisible, stringLiteral } from '../../csharp/print/literals.ts';
import { hexBytes } from '../../il/literals.ts';
import { readResourceValues } from '../../metadata/resources.ts';
import { rowOf } from '../../metadata/schema.ts';
import type { Sheet } from '../model.ts';
import type { SheetBuilder } from './sheet-builder.ts';

const MAX_TEXT_BYTES = 1 << 23;
const MAX_DUMP_BYTES = 1 << 16;
const BYTES_PER_LINE = 16;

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

function entriesText(sheet: SheetBuilder, bytes: Uint8Array): string | null {
  const values = readResourceValues(bytes);
  if (!values) return null;
  let text = '';
  for (const { name, type, bytes: value } of values.sort((a, b) => (a.name < b.name ? -1 : 1))) {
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
  const { name, bytes } = sheet.assembly.file.resource(rowOf(sheet.token));
  if (bytes === null) return sheet.finish('csharp', 'This resource is in another file.\n');
  const text = entriesText(sheet, bytes) ?? textOf(bytes);
  if (text === null && bytes.length > MAX_DUMP_BYTES) sheet.notes.push(`the first ${MAX_DUMP_BYTES} of ${bytes.length} bytes are shown`);
  return { ...sheet.finish('csharp', text ?? dumpOf(bytes.subarray(0, MAX_DUMP_BYTES))), file: { name, bytes: bytes.slice() } };
}

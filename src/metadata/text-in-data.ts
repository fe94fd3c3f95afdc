// Text in bytes that do not say whether they hold any.

import { decodeUtf8, decodeUtf16 } from './blob.ts';

const MIN_LENGTH = 4;
/** Random bytes have short runs of printable characters all over. */
const MIN_RUN_LENGTH = 6;
const PRINTABLE = /^(?:[^\p{C}\ufffd]|[\t\r\n])+$/u;
const ASCII_RUN = new RegExp(`[ -~\\t\\r\\n]{${MIN_RUN_LENGTH},}`, 'g');
const BASE64 = /^[A-Za-z\d+/]{6,}={0,2}$|^[\w-]{6,}={0,2}$/;

/** Whether it reads as words, and not as a table of numbers or a list of separators. */
export function isText(text: string): boolean {
  if (text.length < MIN_LENGTH || !PRINTABLE.test(text)) return false;
  return text.replace(/[^\p{L}\p{N}]/gu, '').length * 2 >= text.length && /\p{L}/u.test(text) && new Set(text).size > 2;
}

/** All of the bytes as UTF-8, or as UTF-16 that is mostly Latin, without any zeros at the end. Null if they are neither. */
export function asText(bytes: Uint8Array): string | null {
  let highZeros = 0;
  for (let i = 1; i < bytes.length; i += 2) if (bytes[i] === 0) highZeros++;
  const isWide = bytes.length % 2 === 0 && highZeros * 4 > bytes.length;
  const text = (isWide ? decodeUtf16 : decodeUtf8)(bytes, 0, bytes.length).replace(/^\ufeff/, '');
  let end = text.length;
  while (text[end - 1] === '\0') end--;
  return isText(text.slice(0, end)) ? text.slice(0, end) : null;
}

/** The whole if it is text, and otherwise each stretch of ASCII, in one byte or two to a character. */
export function textsIn(bytes: Uint8Array): string[] {
  const whole = asText(bytes);
  if (whole !== null) return [whole];
  const readings = [decodeUtf8(bytes, 0, bytes.length), decodeUtf16(bytes, 0, bytes.length), decodeUtf16(bytes, 1, bytes.length)];
  return readings.flatMap((reading) => reading.match(ASCII_RUN) ?? []);
}

/** Also the alphabet for URLs, and text that is broken into lines. Null if it is not base64. */
export function decodeBase64(text: string): Uint8Array | null {
  const joined = text.replace(/[\r\n]/g, '');
  if (!BASE64.test(joined)) return null;
  try {
    const binary = atob(joined.replaceAll('-', '+').replaceAll('_', '/'));
    const bytes = new Uint8Array(binary.length);
    for (let i = 0; i < bytes.length; i++) bytes[i] = binary.charCodeAt(i);
    return bytes;
  } catch {
    return null;
  }
}

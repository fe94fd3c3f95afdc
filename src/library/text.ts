/** UTF-8, or the UTF-16 with a byte order mark that Windows tools write. The mark is dropped. */
export function decodeText(bytes: Uint8Array): string {
  return new TextDecoder(bytes[0] === 0xff ? 'utf-16le' : 'utf-8').decode(bytes);
}

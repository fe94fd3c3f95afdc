import type { AssemblyName } from '../metadata/assembly-file.ts';
import { hexOf } from '../metadata/tables.ts';

const TOKEN_BYTES = 8;
const ROUND_CONSTANTS = [0x5a827999, 0x6ed9eba1, 0x8f1bbcdc, 0xca62c1d6];

function rotate(word: number, bits: number): number {
  return (word << bits) | (word >>> (32 - bits));
}

/** Browsers offer it only asynchronously, and only on secure pages. */
function sha1(data: Uint8Array): Uint8Array {
  const padded = new Uint8Array((data.length + 72) & ~63);
  padded.set(data);
  padded[data.length] = 0x80;
  const view = new DataView(padded.buffer);
  view.setUint32(padded.length - 4, data.length * 8);
  let state = [0x67452301, 0xefcdab89, 0x98badcfe, 0x10325476, 0xc3d2e1f0];
  const words = new Int32Array(80);
  for (let block = 0; block < padded.length; block += 64) {
    let [a, b, c, d, e] = state;
    for (let i = 0; i < 80; i++) {
      words[i] = i < 16 ? view.getInt32(block + i * 4) : rotate(words[i - 3] ^ words[i - 8] ^ words[i - 14] ^ words[i - 16], 1);
      const round = Math.floor(i / 20);
      const mixed = round === 0 ? (b & c) | (~b & d) : round === 2 ? (b & c) | (b & d) | (c & d) : b ^ c ^ d;
      [a, b, c, d, e] = [(rotate(a, 5) + mixed + e + ROUND_CONSTANTS[round] + words[i]) | 0, a, rotate(b, 30), c, d];
    }
    state = state.map((word, i) => (word + [a, b, c, d, e][i]) | 0);
  }
  for (const [i, word] of state.entries()) view.setInt32(i * 4, word);
  return padded.subarray(0, 20);
}

/** The end of the key's hash, reversed. A reference usually holds the token itself. */
export function publicKeyToken({ publicKey }: AssemblyName): string | null {
  if (publicKey.length === 0) return null;
  return hexOf(publicKey.length === TOKEN_BYTES ? publicKey : sha1(publicKey).subarray(-TOKEN_BYTES).toReversed());
}

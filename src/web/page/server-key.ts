// The secret that `unlower ui` asks for. It moves from the address to storage, which unlike a cookie no other port can read,
// so links work in this browser and give nothing away when they are shared.

import { KEY_PARAMETER } from '../served.ts';

const STORED = 'unlower-key';

/** Empty on a static host. */
export function serverKey(): string {
  const given = new URLSearchParams(location.search).get(KEY_PARAMETER)?.replace(/[^\w-]/g, '');
  try {
    if (given) {
      localStorage.setItem(STORED, given);
      history.replaceState(history.state, '', location.pathname + location.hash);
    }
    return localStorage.getItem(STORED) ?? '';
  } catch {
    // Without storage it stays in the address.
    return given ?? '';
  }
}

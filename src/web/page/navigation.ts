import { reasonOf } from '../../library/errors.ts';
import type { Place } from '../model.ts';
import { engine } from './engine.ts';
import { hashOf, parseRoute, type Route } from './route.ts';
import { current, type Focus, update } from './store.ts';

/** Browsers refuse a flood of changes to the history, as a held arrow key would make. */
const ADDRESS_DELAY_MS = 120;
let pendingAddress: ReturnType<typeof setTimeout> | undefined;
let caret: number | undefined;
let latest = 0;
let isJumping = false;

function writeAddress(): void {
  clearTimeout(pendingAddress);
  history.replaceState({ caret }, '', hashOf(current().route));
}

/** The location and the focus change together, so that no pane looks for a member in the wrong text. */
async function arrive(focus: Focus | null): Promise<void> {
  const asked = current().route.place;
  const turn = ++latest;
  isJumping = focus !== null;
  const place = asked && focus ? await engine.implementationOf(asked).catch(() => asked) : asked;
  const location = place && (await engine.locate(place).catch(reasonOf));
  if (turn !== latest) return;
  isJumping = false;
  if (place?.assembly !== asked?.assembly) adjust({ place });
  update(focus ? { location, focus: { ...focus, token: place?.token ?? 0 } } : { location });
}

/** Changes the route without a new step in the history. */
export function adjust(changes: Partial<Route>): void {
  update({ route: { ...current().route, ...changes } });
  if ('view' in changes) caret = undefined;
  clearTimeout(pendingAddress);
  pendingAddress = setTimeout(writeAddress, ADDRESS_DELAY_MS);
}

export function step(changes: Partial<Route>): void {
  writeAddress();
  const route = { ...current().route, ...changes };
  if (hashOf(route) !== window.location.hash) history.pushState(null, '', hashOf(route));
  update({ route });
}

export function goTo(place: Place | null, spot: Partial<Pick<Focus, 'keys' | 'line'>> = {}): void {
  step({ page: 'code', place });
  caret = undefined;
  arrive({ token: place?.token ?? 0, keys: [], pane: null, ...spot });
}

/** The user moved to another statement or member in a text. One that is about to be replaced does not count. */
export function follow(sheet: Place, focus: Focus, position?: number): void {
  const { route, location } = current();
  const shown = typeof location === 'object' ? location?.sheet : undefined;
  if (isJumping || shown?.assembly !== sheet.assembly || shown.token !== sheet.token) return;
  if (focus.pane === 0) caret = position;
  update({ focus });
  adjust({ place: { assembly: sheet.assembly, token: focus.token } });
  if (focus.token !== route.place?.token) arrive(null);
}

/** Shows what the address names: at the start, and after going back or forward. */
export function obeyAddress(): Promise<void> {
  clearTimeout(pendingAddress);
  const route = parseRoute(window.location.hash);
  caret = history.state?.caret;
  update({ route });
  return arrive({ token: route.place?.token ?? 0, keys: [], pane: null, caret });
}

import { reasonOf } from '../../library/errors.ts';
import type { Location, Place, Spot } from '../model.ts';
import { SERVER_GONE, WRONG_KEY } from '../served.ts';
import { engine } from './engine.ts';
import { hashOf, parseRoute, type Route } from './route.ts';
import { keysOfLine } from './sheets.ts';
import { current, type Focus, notify, update } from './store.ts';
import { newTabId, saveTabs, withTab } from './tabs.ts';

/** What a step of the history holds beside its address. */
interface Memory {
  readonly focus: Focus;
  readonly tab: number;
}

interface Journey {
  readonly spot?: Spot & Pick<Focus, 'caret'>;
  readonly inNewTab?: boolean;
  /** An open tab to go to. */
  readonly tab?: number;
  /** Whether the keyboard goes to the code. */
  readonly takesKeys?: boolean;
}

/** Browsers refuse a flood of changes to the history, as a held arrow key would make. */
const ADDRESS_DELAY_MS = 120;
let pendingAddress: ReturnType<typeof setTimeout> | undefined;
let latest = 0;
/** Where a jump that is under way will end. */
let destination: Focus | null = null;

function focusNow(): Focus {
  return { ...(destination ?? current().focus), pane: null, takesKeys: false };
}

function writeAddress(): void {
  clearTimeout(pendingAddress);
  history.replaceState({ focus: focusNow(), tab: current().tab } satisfies Memory, '', hashOf(current().route));
  saveTabs(current());
}

function writeAddressSoon(): void {
  clearTimeout(pendingAddress);
  pendingAddress = setTimeout(writeAddress, ADDRESS_DELAY_MS);
}

/** A line holds for one text alone, and its instructions for all the views. */
async function withKeys(focus: Focus, location: Location | string | null): Promise<Focus> {
  if (focus.line === undefined || typeof location !== 'object' || !location?.anchors.length) return focus;
  const sheet = await engine.sheet(location.sheet, 'csharp').catch(() => null);
  return sheet ? { ...focus, keys: keysOfLine(sheet, focus.line) } : focus;
}

/** Where the runtime cannot be had, the reference assembly is shown, and a notice says why. */
function implementationOf(place: Place): Promise<Place> {
  return engine.implementationOf(place).catch((error) => {
    if ([SERVER_GONE, WRONG_KEY].includes(reasonOf(error))) notify(error);
    return place;
  });
}

/** The location and the focus change together, so that no pane looks for a member in the wrong text. */
async function arrive(wanted: Focus | null): Promise<void> {
  const asked = current().route.place;
  const turn = ++latest;
  destination = wanted;
  const place = asked && wanted ? await implementationOf(asked) : asked;
  const location = place && (await engine.locate(place).catch(reasonOf));
  const reached = wanted && (await withKeys({ ...wanted, token: place?.token ?? 0 }, location));
  if (turn !== latest) return;
  destination = null;
  if (place?.assembly !== asked?.assembly) adjust({ place });
  update({ location, focus: reached ?? current().focus });
  noteTab();
}

function noteTab(): void {
  update({ tabs: withTab(current(), focusNow()) });
  writeAddressSoon();
}

/** Changes the route without a new step in the history. */
export function adjust(changes: Partial<Route>): void {
  update({ route: { ...current().route, ...changes } });
  writeAddressSoon();
}

export function step(changes: Partial<Route>, isElsewhere = false): void {
  writeAddress();
  const route = { ...current().route, ...changes };
  if (isElsewhere || hashOf(route) !== window.location.hash) history.pushState(null, '', hashOf(route));
  update({ route });
}

export function goTo(place: Place | null, { spot, inNewTab, takesKeys, ...journey }: Journey = {}): void {
  const focus: Focus = { keys: [], ...spot, token: place?.token ?? 0, pane: null, takesKeys };
  const tab = inNewTab ? newTabId(current()) : (journey.tab ?? current().tab);
  const spotOf = ({ keys, line, words, caret }: Focus): string => JSON.stringify([line ?? keys, words, caret]);
  step({ page: 'code', place }, tab !== current().tab || spotOf(focus) !== spotOf(focusNow()));
  update({ tab });
  arrive(focus);
}

export function showTab(id: number): void {
  const tab = current().tabs.find((other) => other.id === id);
  if (tab) goTo(tab.place, { spot: tab.focus, tab: id, takesKeys: true });
}

export function closeTab(id: number): void {
  const { tabs, tab } = current();
  const index = tabs.findIndex((other) => other.id === id);
  if (id === tab) showTab((tabs[index + 1] ?? tabs[index - 1]).id);
  update({ tabs: tabs.toSpliced(index, 1) });
  saveTabs(current());
}

/** The user moved to another statement or member in a text. One that is about to be replaced does not count. */
export function follow(sheet: Place, focus: Focus): void {
  const { route, location } = current();
  const shown = typeof location === 'object' ? location?.sheet : undefined;
  if (destination || shown?.assembly !== sheet.assembly || shown.token !== sheet.token) return;
  update({ focus });
  adjust({ place: { assembly: sheet.assembly, token: focus.token } });
  if (focus.token !== route.place?.token) arrive(null);
  else noteTab();
}

/** Shows what the address names: at the start, and after going back or forward. */
export function obeyAddress(): Promise<void> {
  clearTimeout(pendingAddress);
  const route = parseRoute(window.location.hash);
  const { focus, tab }: Partial<Memory> = history.state ?? {};
  update({ route, tab: current().tabs.find(({ id }) => id === tab)?.id ?? current().tab });
  return arrive({ keys: [], ...focus, token: route.place?.token ?? 0, pane: null });
}

// The members that are open side by side. The route is that of the current tab, and the others wait here.

import type { Icon, Place } from '../model.ts';
import { remembering } from './remembering.ts';
import type { Focus, State } from './store.ts';

export interface Tab {
  readonly id: number;
  readonly label: string;
  readonly icon: Icon;
  readonly place: Place;
  readonly focus: Focus;
}

type Tabs = Pick<State, 'tabs' | 'tab'>;

const KEY = 'unlower-tabs';

/** They last as long as the browser's own tab. */
export function savedTabs(): Tabs {
  return remembering(() => JSON.parse(sessionStorage.getItem(KEY) ?? 'null')) ?? { tabs: [], tab: 0 };
}

export function saveTabs({ tabs, tab }: Tabs): void {
  remembering(() => sessionStorage.setItem(KEY, JSON.stringify({ tabs, tab })));
}

export function newTabId({ tabs, tab }: Tabs): number {
  return Math.max(tab, ...tabs.map(({ id }) => id)) + 1;
}

/** The tabs, with the current one brought up to date. */
export function withTab({ tabs, tab: id, route: { place }, location }: State, focus: Focus): readonly Tab[] {
  const crumbs = typeof location === 'object' ? location?.crumbs : undefined;
  if (!crumbs || !place) return tabs;
  const { label, icon } = crumbs[crumbs.length - 1];
  // The assembly and the namespace come first.
  const owner = crumbs.length > 3 && icon !== 'resource' ? `${crumbs[crumbs.length - 2].label}.` : '';
  const own = { id, label: owner + label, icon, place, focus };
  return tabs.some((tab) => tab.id === id) ? tabs.map((tab) => (tab.id === id ? own : tab)) : [...tabs, own];
}

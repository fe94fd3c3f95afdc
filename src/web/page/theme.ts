// The theme follows the system until the user chooses one.

import { remembering } from './remembering.ts';

const KEY = 'unlower-theme';
const root = document.documentElement;

export function restoreTheme(): void {
  root.style.colorScheme = remembering(() => localStorage.getItem(KEY)) ?? '';
}

export function switchTheme(): void {
  const isDark = root.style.colorScheme ? root.style.colorScheme === 'dark' : matchMedia('(prefers-color-scheme: dark)').matches;
  root.style.colorScheme = isDark ? 'light' : 'dark';
  remembering(() => localStorage.setItem(KEY, root.style.colorScheme));
}

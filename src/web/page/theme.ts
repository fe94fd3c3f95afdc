// The theme follows the system until the user chooses one.

const KEY = 'unlower-theme';
const root = document.documentElement;

function remembering<T>(use: (storage: Storage) => T): T | null {
  try {
    return use(localStorage);
  } catch {
    // The browser's settings deny this page any storage.
    return null;
  }
}

export function restoreTheme(): void {
  root.style.colorScheme = remembering((storage) => storage.getItem(KEY)) ?? '';
}

export function switchTheme(): void {
  const isDark = root.style.colorScheme ? root.style.colorScheme === 'dark' : matchMedia('(prefers-color-scheme: dark)').matches;
  root.style.colorScheme = isDark ? 'light' : 'dark';
  remembering((storage) => storage.setItem(KEY, root.style.colorScheme));
}

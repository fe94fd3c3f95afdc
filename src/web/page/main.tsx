import { createRoot } from 'react-dom/client';
import { App } from './app.tsx';
import { start } from './files.ts';
import { obeyAddress } from './navigation.ts';
import { lookForNewNotes } from './notes.ts';
import { lookForNewBuilds } from './picking.ts';
import { update } from './store.ts';
import { restoreTheme } from './theme.ts';
import { NARROW } from './widgets.tsx';

restoreTheme();
start().then(lookForNewBuilds);
addEventListener('focus', lookForNewBuilds);
addEventListener('focus', lookForNewNotes);
NARROW.addEventListener('change', () => update({ isTreeShown: !NARROW.matches }));
addEventListener('popstate', obeyAddress);
createRoot(document.getElementById('app') as HTMLElement).render(<App />);

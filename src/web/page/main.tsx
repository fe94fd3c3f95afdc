import { createRoot } from 'react-dom/client';
import { App } from './app.tsx';
import { start } from './files.ts';
import { obeyAddress } from './navigation.ts';
import { notify } from './store.ts';
import { restoreTheme } from './theme.ts';

restoreTheme();
start().catch(notify);
addEventListener('popstate', obeyAddress);
createRoot(document.getElementById('app') as HTMLElement).render(<App />);

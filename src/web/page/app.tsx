import { type ReactElement, useEffect, useRef, useState } from 'react';
import { CodePage } from './code-page.tsx';
import { DiffPage } from './diff-page.tsx';
import { named, openDropped, openFiles, openSample } from './files.ts';
import { SearchDialog } from './hits.tsx';
import { step } from './navigation.ts';
import { PlaygroundPage } from './playground-page.tsx';
import { PAGES } from './route.ts';
import { current, notify, update, useStore } from './store.ts';
import { switchTheme } from './theme.ts';
import { Glyph, Tabs, Tool } from './widgets.tsx';

const COMMAND_KEY = /Mac|iP/.test(navigator.platform) ? '⌘' : 'Ctrl+';

function Welcome({ onPick }: { onPick: () => void }): ReactElement {
  return (
    <div className="welcome">
      <img src="icon.svg" alt="" />
      <h1>Read any .NET assembly as C#</h1>
      <div className="drop-zone">
        <strong>Drop files or a folder here</strong>
        <span>Assemblies, NuGet packages and single-file applications, with their PDBs and XML documentation</span>
        <div>
          <button type="button" className="button primary" onClick={onPick}>
            Choose files
          </button>
          <button type="button" className="button" onClick={() => openSample().catch(notify)}>
            Open the sample
          </button>
        </div>
      </div>
      <p>The decompiler runs in this tab. Your files never leave this machine, and are never run.</p>
    </div>
  );
}

function Notices(): ReactElement {
  const notices = useStore('notices');
  return (
    <div className="notices">
      {notices.map((notice) => (
        <div role="alert" key={notice.id}>
          <span>{notice.text}</span>
          <Tool glyph="close" title="Dismiss" onClick={() => update({ notices: notices.filter((other) => other !== notice) })} />
        </div>
      ))}
    </div>
  );
}

/** Whether files are being held over the page. */
function useFileDrop(): boolean {
  const [depth, setDepth] = useState(0);
  useEffect(() => {
    const controller = new AbortController();
    const on = (type: 'dragenter' | 'dragleave' | 'dragover' | 'drop', handle?: (transfer: DataTransfer) => void): void => {
      const listener = (event: DragEvent): void => {
        if (!event.dataTransfer?.types.includes('Files')) return;
        event.preventDefault();
        event.stopPropagation();
        handle?.(event.dataTransfer);
      };
      addEventListener(type, listener, { capture: true, signal: controller.signal });
    };
    on('dragover');
    on('dragenter', () => setDepth((before) => before + 1));
    on('dragleave', () => setDepth((before) => Math.max(before - 1, 0)));
    on('drop', (transfer) => {
      setDepth(0);
      openDropped(transfer).catch(notify);
    });
    return () => controller.abort();
  }, []);
  return depth > 0;
}

export function App(): ReactElement {
  const assemblies = useStore('assemblies');
  const location = useStore('location');
  const { page } = useStore('route');
  const picker = useRef<HTMLInputElement>(null);
  const isDragging = useFileDrop();
  const pick = (): void => picker.current?.click();

  useEffect(() => {
    const onKeyDown = (event: KeyboardEvent): void => {
      if (!(event.ctrlKey || event.metaKey) || event.shiftKey || event.altKey) return;
      if (event.key === 'o') picker.current?.click();
      else if ((event.key === 'k' || event.key === 'p') && current().assemblies?.length) update({ isSearching: true });
      else return;
      event.preventDefault();
    };
    addEventListener('keydown', onKeyDown);
    return () => removeEventListener('keydown', onKeyDown);
  }, []);

  const subject = page !== 'code' ? PAGES[page] : typeof location === 'object' && location?.crumbs.at(-1)?.label;
  useEffect(() => {
    document.title = subject ? `${subject} · unlower` : 'unlower';
  }, [subject]);

  return (
    <>
      <header className="bar">
        <img src="icon.svg" alt="" />
        <b>unlower</b>
        <Tabs label="Page" names={PAGES} chosen={page} onChoose={(chosen) => step({ page: chosen })} />
        <span className="spacer" />
        <Tool glyph="back" title="Back" onClick={() => history.back()} />
        <Tool glyph="forward" title="Forward" onClick={() => history.forward()} />
        <button type="button" className="finder" disabled={!assemblies?.length} onClick={() => update({ isSearching: true })}>
          <Glyph name="search" /> Search <kbd>{COMMAND_KEY}K</kbd>
        </button>
        <span className="spacer" />
        <Tool glyph="open" title={`Open files (${COMMAND_KEY}O)`} onClick={pick}>
          Open
        </Tool>
        <Tool glyph="theme" title="Switch between light and dark" onClick={switchTheme} />
        <input
          type="file"
          multiple
          hidden
          ref={picker}
          onChange={({ target }) => {
            if (target.files?.length) openFiles(named(target.files)).catch(notify);
            target.value = '';
          }}
        />
      </header>
      <main className="view" aria-busy={assemblies === null}>
        {page === 'playground' && <PlaygroundPage />}
        {page === 'diff' && assemblies && <DiffPage assemblies={assemblies} />}
        {page === 'code' && assemblies && (assemblies.length > 0 ? <CodePage assemblies={assemblies} /> : <Welcome onPick={pick} />)}
      </main>
      <SearchDialog />
      <Notices />
      {isDragging && <div className="drop-veil">Drop to open</div>}
    </>
  );
}

import { openSearchPanel } from '@codemirror/search';
import { type ReactElement, useEffect, useState } from 'react';
import { CodePage } from './code-page.tsx';
import { editorIn } from './code-view.tsx';
import { DiffPage } from './diff-page.tsx';
import { openSample } from './files.ts';
import { step } from './navigation.ts';
import { openChosen, openDropped, pickFiles } from './picking.ts';
import { PlaygroundPage } from './playground-page.tsx';
import { PAGES } from './route.ts';
import { SearchDialog } from './search-dialog.tsx';
import { current, notify, update, useStore } from './store.ts';
import { switchTheme } from './theme.ts';
import { TracePage, usePastedTraces } from './trace-page.tsx';
import { Glyph, Message, Tabs, Tool } from './widgets.tsx';

const COMMAND_KEY = /Mac|iP/.test(navigator.platform) ? '⌘' : 'Ctrl+';

function Breakdown({ reason }: { reason: string }): ReactElement {
  return (
    <div className="welcome">
      <Message isError>{reason}</Message>
      <p>The files that you opened are still kept.</p>
      <button type="button" className="button" onClick={() => location.reload()}>
        Try again
      </button>
    </div>
  );
}

function Welcome(): ReactElement {
  return (
    <div className="welcome">
      <img src="icon.svg" alt="" />
      <h1>Read any .NET assembly as C#</h1>
      <div className="drop-zone">
        <strong>Drop files or a folder here</strong>
        <span>Assemblies, NuGet packages and single-file applications, with their PDBs and XML documentation</span>
        <div>
          <button type="button" className="button primary" onClick={pickFiles}>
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
      {notices.map(({ id, text, action }) => {
        const dismiss = (): void => update({ notices: notices.filter((other) => other.id !== id) });
        const act = (): void => {
          dismiss();
          action?.run();
        };
        return (
          <div role="alert" key={id} className={action && 'offer'}>
            <span>{text}</span>
            {action && (
              <button type="button" className="button" onClick={act}>
                {action.label}
              </button>
            )}
            <Tool glyph="close" title="Dismiss" onClick={dismiss} />
          </div>
        );
      })}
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

function isInCode(): boolean {
  return current().route.page === 'code' && !current().isSearching;
}

export function App(): ReactElement {
  const assemblies = useStore('assemblies');
  const location = useStore('location');
  const { page } = useStore('route');
  const breakdown = useStore('breakdown');
  const isDragging = useFileDrop();
  usePastedTraces();

  useEffect(() => {
    const onKeyDown = (event: KeyboardEvent): void => {
      if (!(event.ctrlKey || event.metaKey) || event.shiftKey || event.altKey) return;
      const code = editorIn(document.querySelector('main'));
      if (event.key === 'o') pickFiles();
      else if (event.key === 'f' && code && !event.defaultPrevented && isInCode()) openSearchPanel(code);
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
        <span className="steps wide">
          <Tool glyph="back" title="Back" onClick={() => history.back()} />
          <Tool glyph="forward" title="Forward" onClick={() => history.forward()} />
        </span>
        <button type="button" className="finder" disabled={!assemblies?.length} onClick={() => update({ isSearching: true })}>
          <Glyph name="search" /> <span className="caption">Search</span> <kbd>{COMMAND_KEY}K</kbd>
        </button>
        <span className="spacer" />
        <Tool glyph="open" title={`Open files (${COMMAND_KEY}O)`} onClick={pickFiles}>
          Open
        </Tool>
        <Tool glyph="theme" title="Switch between light and dark" onClick={switchTheme} />
        <input
          type="file"
          multiple
          hidden
          onChange={({ target }) => {
            if (target.files?.length) openChosen(target.files).catch(notify);
            target.value = '';
          }}
        />
      </header>
      <main className="view" aria-busy={assemblies === null && breakdown === null}>
        {page !== 'playground' && breakdown && <Breakdown reason={breakdown} />}
        {page === 'playground' && <PlaygroundPage />}
        {page === 'diff' && assemblies && <DiffPage assemblies={assemblies} />}
        {page === 'trace' && assemblies && <TracePage assemblies={assemblies} />}
        {page === 'code' && assemblies && (assemblies.length > 0 ? <CodePage assemblies={assemblies} /> : <Welcome />)}
      </main>
      <SearchDialog />
      <Notices />
      {isDragging && <div className="drop-veil">Drop to open</div>}
    </>
  );
}

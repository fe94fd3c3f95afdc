import { type ReactElement, useRef } from 'react';
import type { Location, OpenAssembly } from '../model.ts';
import { CodeView, keepPlace } from './code-view.tsx';
import { DialectMenu } from './dialect-menu.tsx';
import { ExportButton } from './export-button.tsx';
import { adjust, goTo } from './navigation.ts';
import { NotesMenu } from './notes-menu.tsx';
import { PictureView } from './picture-view.tsx';
import { RelationsPanel } from './relations-panel.tsx';
import { VIEWS, type View } from './route.ts';
import { current, inquire, update, useStore } from './store.ts';
import { TabStrip } from './tab-strip.tsx';
import { Tree } from './tree.tsx';
import { Badge, Message, Split, Tabs, Tool } from './widgets.tsx';

function Pane({ location, view, pane }: { location: Location; view: View; pane: number }): ReactElement {
  const { beside } = useStore('route');
  const element = useRef<HTMLElement>(null);
  const show = (changes: { view: View } | { beside: View | '' }): void => {
    keepPlace(element.current);
    adjust(changes);
  };
  return (
    <section className="pane" ref={element} aria-label={pane === 0 ? 'Main view' : 'Second view'}>
      <div className="bar">
        <Tabs label="View" names={VIEWS} chosen={view} onChoose={(chosen) => show(pane === 0 ? { view: chosen } : { beside: chosen })} />
        <span className="spacer" />
        {pane === 1 && <Tool glyph="close" title="Close the second view" onClick={() => show({ beside: '' })} />}
        {beside === '' && (
          <Tool
            glyph="split"
            title="Show a second view beside this one"
            onClick={() => show({ beside: view === 'csharp' ? 'il' : 'csharp' })}
          >
            Side by side
          </Tool>
        )}
      </div>
      {view === 'flow' || view === 'tree' ? (
        <PictureView location={location} kind={view} pane={pane} />
      ) : (
        <CodeView location={location} language={view} pane={pane} />
      )}
    </section>
  );
}

function TreeSwitch(): ReactElement {
  const isShown = useStore('isTreeShown');
  return <Tool glyph="sidebar" title={isShown ? 'Hide the tree' : 'Show the tree'} onClick={() => update({ isTreeShown: !isShown })} />;
}

function Panes({ location }: { location: Location }): ReactElement {
  const { view, beside, place } = useStore('route');
  return (
    <>
      <div className="bar place">
        <TreeSwitch />
        <nav className="crumbs" aria-label="Place">
          <div>
            {location.crumbs.map(({ id, icon, label, place: target }) => (
              <button type="button" className="crumb" key={id} disabled={!target} onClick={() => goTo(target)}>
                <Badge icon={icon} />
                <span className="label">{label}</span>
              </button>
            ))}
          </div>
        </nav>
        <Tool glyph="tab" title="Open this in another tab too" onClick={() => goTo(place, { spot: current().focus, inNewTab: true })} />
        <Tool
          glyph="usages"
          title="Usages, call tree and hierarchy (Shift+F12)"
          disabled={location.anchors.length === 0}
          onClick={() => place && inquire(place, current().inquiry?.relation)}
        >
          Usages
        </Tool>
        <NotesMenu />
        <DialectMenu />
        <ExportButton assembly={location.sheet.assembly} name={location.crumbs[0].label} />
      </div>
      {location.crumbs.at(-1)?.icon === 'resource' ? (
        <CodeView location={location} language="csharp" pane={0} />
      ) : (
        <Split
          direction="row"
          share={50}
          narrowShare={50}
          first={<Pane location={location} view={view} pane={0} />}
          second={beside && <Pane location={location} view={beside} pane={1} />}
        />
      )}
    </>
  );
}

export function CodePage({ assemblies }: { assemblies: readonly OpenAssembly[] }): ReactElement {
  const location = useStore('location');
  const inquiry = useStore('inquiry');
  const isTreeShown = useStore('isTreeShown');
  const failure = typeof location === 'string' && (
    <>
      <div className="bar">
        <TreeSwitch />
      </div>
      <Message isError>{location}</Message>
    </>
  );
  const content = (
    <>
      <TabStrip />
      {typeof location === 'object' ? location && <Panes location={location} /> : failure}
    </>
  );
  const tree = (
    <aside className="view sidebar">
      <Tree assemblies={assemblies} />
    </aside>
  );
  return (
    <div className={isTreeShown ? 'view code' : 'view code folded'}>
      <Split
        direction="row"
        share={22}
        first={tree}
        second={<Split direction="column" share={68} first={content} second={inquiry && <RelationsPanel inquiry={inquiry} />} />}
      />
      <button type="button" className="shade" aria-label="Back to the code" onClick={() => update({ isTreeShown: false })} />
    </div>
  );
}

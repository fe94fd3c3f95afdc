import { type ReactElement, useRef } from 'react';
import type { Location, OpenAssembly } from '../model.ts';
import { CodeView, keepPlace } from './code-view.tsx';
import { ExportButton } from './export-button.tsx';
import { UsagesPanel } from './hits.tsx';
import { adjust, goTo } from './navigation.ts';
import { PictureView } from './picture-view.tsx';
import { VIEWS, type View } from './route.ts';
import { current, update, useStore } from './store.ts';
import { Tree } from './tree.tsx';
import { Badge, Message, Split, Tabs, Tool } from './widgets.tsx';

function Pane({ location, view, pane }: { location: Location; view: View; pane: number }): ReactElement {
  const { beside } = useStore('route');
  const element = useRef<HTMLElement>(null);
  const show = (changes: { view: View } | { beside: View | '' }): void => {
    keepPlace(element.current);
    update({ focus: { ...current().focus, caret: undefined } });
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

function Panes({ location }: { location: Location }): ReactElement {
  const { view, beside, place } = useStore('route');
  return (
    <>
      <nav className="bar crumbs" aria-label="Place">
        {location.crumbs.map(({ id, icon, label, place: target }) => (
          <button type="button" className="crumb" key={id} disabled={!target} onClick={() => goTo(target)}>
            <Badge icon={icon} />
            <span className="label">{label}</span>
          </button>
        ))}
        <span className="spacer" />
        <Tool
          glyph="usages"
          title="Find usages (Shift+F12)"
          disabled={location.anchors.length === 0}
          onClick={() => update({ usagesOf: place })}
        >
          Usages
        </Tool>
        <ExportButton assembly={location.sheet.assembly} name={location.crumbs[0].label} />
      </nav>
      {location.crumbs.at(-1)?.icon === 'resource' ? (
        <CodeView location={location} language="csharp" pane={0} />
      ) : (
        <Split
          direction="row"
          share={50}
          first={<Pane location={location} view={view} pane={0} />}
          second={beside && <Pane location={location} view={beside} pane={1} />}
        />
      )}
    </>
  );
}

export function CodePage({ assemblies }: { assemblies: readonly OpenAssembly[] }): ReactElement {
  const location = useStore('location');
  const usagesOf = useStore('usagesOf');
  const content = typeof location === 'string' ? <Message isError>{location}</Message> : location && <Panes location={location} />;
  return (
    <Split
      direction="row"
      share={22}
      first={<Tree assemblies={assemblies} />}
      second={<Split direction="column" share={68} first={content} second={usagesOf && <UsagesPanel place={usagesOf} />} />}
    />
  );
}

import type { ReactElement } from 'react';
import { MIDDLE_BUTTON } from './list.tsx';
import { closeTab, showTab } from './navigation.ts';
import { useStore } from './store.ts';
import { Badge, Tool } from './widgets.tsx';

/** It is not there while only one member is open. */
export function TabStrip(): ReactElement | null {
  const tabs = useStore('tabs');
  const chosen = useStore('tab');
  if (tabs.length < 2) return null;
  return (
    <div className="bar strip" role="tablist" aria-label="Open members">
      {tabs.map(({ id, icon, label }) => (
        <div key={id}>
          <button
            type="button"
            role="tab"
            title={label}
            aria-selected={id === chosen}
            ref={id === chosen ? scrollIntoView : undefined}
            onClick={() => showTab(id)}
            onAuxClick={({ button }) => button === MIDDLE_BUTTON && closeTab(id)}
          >
            <Badge icon={icon} />
            <span className="label">{label}</span>
          </button>
          <Tool glyph="close" title={`Close ${label}`} onClick={() => closeTab(id)} />
        </div>
      ))}
    </div>
  );
}

function scrollIntoView(tab: HTMLElement | null): void {
  tab?.parentElement?.scrollIntoView({ block: 'nearest', inline: 'nearest' });
}

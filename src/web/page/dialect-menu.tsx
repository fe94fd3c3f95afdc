// The choice of a C# version, of whether to simplify, and of the constructs that the lowered view leaves lowered.

import { type ReactElement, useId } from 'react';
import { CONSTRUCTS } from '../../csharp/settings.ts';
import { adjust } from './navigation.ts';
import { dialectOf, loweredText, VERSIONS } from './route.ts';
import { current, update, useStore } from './store.ts';
import { Glyph } from './widgets.tsx';

export function DialectMenu(): ReactElement {
  const route = useStore('route');
  const { version, lowered, simplify } = dialectOf(route);
  const chosen: readonly string[] = lowered ?? CONSTRUCTS;
  const id = useId();
  const change = (changes: Parameters<typeof adjust>[0]): void => {
    // Positions hold only in the text that they were taken from.
    update({ focus: { ...current().focus, caret: undefined } });
    adjust(changes);
  };
  const lower = (constructs: readonly string[]): void => {
    const isShown = route.view === 'lowered' || route.beside === 'lowered';
    change({ lowered: loweredText(constructs), ...(!isShown && { view: 'lowered' }) });
  };
  return (
    <>
      <button type="button" className="tool" title="Choose the C# version, whether to simplify, and what is lowered" popoverTarget={id}>
        <Glyph name="options" />
        <span className="caption">{`C# ${version}`.trim() + (simplify ? ', simplified' : '')}</span>
      </button>
      <div className="menu" id={id} popover="auto">
        <label>
          <b>C# version</b>
          <select value={version} onChange={({ target }) => change({ version: target.value })}>
            <option value="">That of the assembly</option>
            {VERSIONS.map((own) => (
              <option key={own} value={own}>
                {own}
              </option>
            ))}
          </select>
        </label>
        <header>
          <label>
            <input type="checkbox" name="simplify" checked={simplify} onChange={() => change({ simplify: simplify ? '' : '1' })} />
            <b>Simplify</b> obfuscated code: the same behaviour, but other IL
          </label>
        </header>
        <header>
          <b>Lowered C# takes apart</b>
          <button type="button" className="tool" onClick={() => lower(CONSTRUCTS)}>
            All
          </button>
          <button type="button" className="tool" onClick={() => lower([])}>
            None
          </button>
        </header>
        <div className="constructs">
          {CONSTRUCTS.map((construct) => (
            <label key={construct}>
              <input
                type="checkbox"
                checked={chosen.includes(construct)}
                onChange={() => lower(CONSTRUCTS.filter((other) => chosen.includes(other) !== (other === construct)))}
              />
              {construct}
            </label>
          ))}
        </div>
      </div>
    </>
  );
}

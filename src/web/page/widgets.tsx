import { type MouseEvent, type PointerEvent, type ReactElement, type ReactNode, useState, useSyncExternalStore } from 'react';
import type { Icon } from '../model.ts';

/** Too narrow for two things side by side. The style sheets use the same width. */
export const NARROW = matchMedia('(max-width: 760px)');

function onResize(listener: () => void): () => void {
  NARROW.addEventListener('change', listener);
  return () => NARROW.removeEventListener('change', listener);
}

export function useIsNarrow(): boolean {
  return useSyncExternalStore(onResize, () => NARROW.matches);
}

const GLYPHS = {
  sidebar: 'M2 3h12v10H2Zm4 0v10',
  tab: 'M1.500 13.500h13M3 13.500v-10h10v10M8 6v5M5.500 8.500h5',
  options:
    'M2 5h6m3 0h3M2 11h3m3 0h6M9.500 3.500a1.500 1.500 0 1 0 0 3 1.500 1.500 0 0 0 0-3Zm-3 6a1.500 1.500 0 1 0 0 3 1.500 1.500 0 0 0 0-3Z',
  back: 'M10 3 5 8l5 5',
  forward: 'm6 3 5 5-5 5',
  search: 'M7 2.5a4.5 4.5 0 1 0 0 9 4.5 4.5 0 0 0 0-9Zm3.3 7.8L14 14',
  open: 'M1.5 3.5h4.5l1.500 1.500h7v8h-13Z',
  save: 'M8 2v8M4.500 7 8 10.500 11.500 7M2.500 13.500h11',
  close: 'm4 4 8 8m0-8-8 8',
  split: 'M2 3h12v10H2Zm6 0v10',
  theme: 'M13.500 9.500A6 6 0 1 1 6.500 2.500a5 5 0 0 0 7 7Z',
  notes: 'M2.500 13.500l1-3.500 7.500-7.500 2.500 2.500-7.500 7.500Zm7-9.500 2.500 2.500',
  usages: 'M2 4h3m2 0h7M2 8h3m2 0h7M2 12h3m2 0h7',
  plus: 'M3 8h10M8 3v10',
  minus: 'M3 8h10',
  fit: 'M2.500 6V2.500H6m4 0h3.500V6m0 4v3.500H10m-4 0H2.500V10',
  swap: 'M3 5h10l-3-3m3 9H3l3 3',
  assembly: 'm8 1.500 6 3v7l-6 3-6-3v-7Zm-6 3 6 3 6-3M8 7.500v7',
  resource: 'M3.500 1.500h6l3 3v10h-9Zm6 0v3h3',
} as const;

type GlyphName = keyof typeof GLYPHS;

export function Glyph({ name }: { name: GlyphName }): ReactElement {
  return (
    <svg className="glyph" viewBox="0 0 16 16" aria-hidden="true">
      <path d={GLYPHS[name]} />
    </svg>
  );
}

/** The style sheet gives each kind its letter and colour. */
export function Badge({ icon }: { icon: Icon }): ReactElement {
  const glyph = icon === 'folder' ? 'open' : icon === 'assembly' || icon === 'resource' ? icon : null;
  return (
    <span className={`badge ${icon}`} title={icon} aria-hidden="true">
      {glyph && <Glyph name={glyph} />}
    </span>
  );
}

interface ToolProps {
  readonly glyph: GlyphName;
  readonly title: string;
  readonly onClick: (event: MouseEvent) => void;
  readonly children?: ReactNode;
  readonly disabled?: boolean;
}

export function Tool({ glyph, title, onClick, children, disabled }: ToolProps): ReactElement {
  return (
    <button type="button" className="tool" title={title} aria-label={children ? undefined : title} onClick={onClick} disabled={disabled}>
      <Glyph name={glyph} />
      {children && <span className="caption">{children}</span>}
    </button>
  );
}

interface TabsProps<K extends string> {
  readonly label: string;
  readonly names: Readonly<Partial<Record<K, string>>>;
  readonly chosen: K;
  readonly onChoose: (key: K) => void;
}

export function Tabs<K extends string>({ label, names, chosen, onChoose }: TabsProps<K>): ReactElement {
  return (
    <div className="tabs" role="tablist" aria-label={label}>
      {(Object.keys(names) as K[]).map((key) => (
        <button type="button" role="tab" key={key} aria-selected={key === chosen} onClick={() => onChoose(key)}>
          {names[key]}
        </button>
      ))}
    </div>
  );
}

export function Message({ children, isError = false }: { children: ReactNode; isError?: boolean }): ReactElement {
  return (
    <p className={isError ? 'message error' : 'message'} role={isError ? 'alert' : undefined}>
      {children}
    </p>
  );
}

export function Notes({ notes = [] }: { notes?: readonly string[] }): ReactElement | null {
  return notes.length > 0 ? <div className="notes">{notes.join('\n')}</div> : null;
}

interface SplitProps {
  readonly direction: 'row' | 'column';
  /** The first part's, in percent. */
  readonly share: number;
  /** With it, a narrow window has the parts one above the other, and this is the first one's share. */
  readonly narrowShare?: number;
  readonly first: ReactNode;
  /** Without it, the first part has all the room. */
  readonly second: ReactNode;
}

export function Split({ first, second, narrowShare, ...wide }: SplitProps): ReactElement {
  const isStacked = useIsNarrow() && narrowShare !== undefined;
  const direction = isStacked ? 'column' : wide.direction;
  const [dragged, setDragged] = useState<Partial<Record<SplitProps['direction'], number>>>({});
  const share = dragged[direction] ?? (isStacked ? narrowShare : wide.share);
  const drag = ({ currentTarget, pointerId, clientX, clientY }: PointerEvent): void => {
    const box = currentTarget.parentElement?.getBoundingClientRect();
    if (!box || !currentTarget.hasPointerCapture(pointerId)) return;
    const fraction = direction === 'row' ? (clientX - box.left) / box.width : (clientY - box.top) / box.height;
    setDragged({ ...dragged, [direction]: Math.min(Math.max(100 * fraction, 10), 90) });
  };
  return (
    <div className={`split ${direction}`}>
      <div className="part" style={{ flex: second ? `0 0 ${share}%` : 1 }}>
        {first}
      </div>
      {second && (
        <div className="sash" onPointerDown={(event) => event.currentTarget.setPointerCapture(event.pointerId)} onPointerMove={drag} />
      )}
      {second && <div className="part">{second}</div>}
    </div>
  );
}

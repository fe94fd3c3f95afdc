import { type HTMLAttributes, type KeyboardEvent, type ReactElement, useCallback, useEffect, useMemo, useRef, useState } from 'react';
import { ASSEMBLY_TOKEN, type OpenAssembly, type TreeItem } from '../model.ts';
import { engine } from './engine.ts';
import { closeDrop } from './files.ts';
import { List } from './list.tsx';
import { goTo } from './navigation.ts';
import { notify, update, useStore } from './store.ts';
import { Badge, Glyph, Tool } from './widgets.tsx';

interface Row {
  readonly item: TreeItem;
  readonly depth: number;
  readonly parent: number;
}

/** The children of each item that is open. */
type Branches = ReadonlyMap<string, readonly TreeItem[]>;

const ROOT = '';
const INDENT = 14;
const TYPING_PAUSE_MS = 700;

function rowsOf(branches: Branches): Row[] {
  const rows: Row[] = [];
  const add = (id: string, depth: number, parent: number): void => {
    for (const item of branches.get(id) ?? []) add(item.id, depth + 1, rows.push({ item, depth, parent }) - 1);
  };
  add(ROOT, 0, -1);
  return rows;
}

export function Tree({ assemblies }: { assemblies: readonly OpenAssembly[] }): ReactElement {
  const location = useStore('location');
  const [branches, setBranches] = useState<Branches>(new Map());
  const [cursorId, setCursorId] = useState('');
  const typed = useRef({ text: '', at: 0 });
  const shown = useRef({ branches, assemblies });
  shown.current.branches = branches;
  const rows = useMemo(() => rowsOf(branches), [branches]);
  const cursor = rows.findIndex(({ item }) => item.id === cursorId);

  const expand = useCallback(async (ids: readonly string[]): Promise<void> => {
    const lists = await Promise.all(ids.map(async (id) => [id, await engine.children(id)] as const));
    setBranches((before) => new Map([...before, ...lists]));
  }, []);

  useEffect(() => {
    const crumbs = typeof location === 'object' ? (location?.crumbs ?? []) : [];
    const isStale = shown.current.assemblies !== assemblies;
    shown.current.assemblies = assemblies;
    if (isStale) setBranches(new Map());
    // Following a definition may have added its assembly to the roots.
    const hasRoot = !isStale && shown.current.branches.get(ROOT)?.some(({ id }) => id === crumbs[0]?.id);
    const path = crumbs.slice(0, Math.max(crumbs.length - 1, 1)).map(({ id }) => id);
    const closed = [...(hasRoot ? [] : [ROOT]), ...path.filter((id) => isStale || !shown.current.branches.has(id))];
    if (closed.length > 0) expand(closed).catch(notify);
    setCursorId(crumbs.at(-1)?.id ?? '');
  }, [location, assemblies, expand]);

  const toggle = ({ id, hasChildren }: TreeItem): void => {
    if (branches.has(id)) setBranches(new Map([...branches].filter(([other]) => other !== id)));
    else if (hasChildren) expand([id]).catch(notify);
  };
  const onMove = (index: number): void => setCursorId(rows[index].item.id);
  const onChoose = (index: number): void => {
    const { item } = rows[index];
    onMove(index);
    if (item.place) goTo(item.place);
    else toggle(item);
  };
  const inputOf = ({ item, depth }: Row): OpenAssembly | undefined =>
    depth === 0 ? assemblies.find(({ id }) => id === item.place?.assembly) : undefined;
  const close = (row: Row): void => {
    const drop = inputOf(row)?.drop;
    if (drop) closeDrop(drop).catch(notify);
  };

  const typeAhead = (letter: string, now: number): void => {
    const text = (now - typed.current.at < TYPING_PAUSE_MS ? typed.current.text : '') + letter.toLowerCase();
    typed.current = { text, at: now };
    const fits = ({ item }: Row): boolean => item.label.toLowerCase().startsWith(text);
    const from = text.length === 1 ? cursor + 1 : cursor;
    const found = [rows.findIndex((row, i) => i >= from && fits(row)), rows.findIndex(fits)].find((index) => index >= 0);
    if (found !== undefined) onMove(found);
  };

  const onKeyDown = (event: KeyboardEvent): void => {
    const { key } = event;
    const row = rows[Math.max(cursor, 0)];
    if (!row || event.ctrlKey || event.metaKey || event.altKey) return;
    const { item, parent } = row;
    const isOpen = branches.has(item.id);
    if (key === ' ' || key === (isOpen ? 'ArrowLeft' : 'ArrowRight')) toggle(item);
    else if (key === 'ArrowRight') onMove(Math.min(cursor + 1, rows.length - 1));
    else if (key === 'ArrowLeft') onMove(parent < 0 ? rows.indexOf(row) : parent);
    else if (key === 'Delete') close(row);
    else if (key === 'F12' && event.shiftKey && item.place?.token !== ASSEMBLY_TOKEN) update({ usagesOf: item.place });
    else if (key.length === 1) typeAhead(key, event.timeStamp);
    else return;
    event.preventDefault();
  };

  const row = (index: number): HTMLAttributes<HTMLDivElement> => {
    const { item, depth } = rows[index];
    const input = inputOf(rows[index]);
    const isControl = (target: EventTarget): boolean => target instanceof Element && target.closest('.twist, .tool') !== null;
    return {
      className: item.isFaint ? 'faint' : '',
      style: { paddingLeft: 4 + depth * INDENT },
      title: input?.path ?? item.label,
      'aria-label': item.label,
      'aria-level': depth + 1,
      'aria-expanded': item.hasChildren ? branches.has(item.id) : undefined,
      onClick: ({ target }) => isControl(target) || onChoose(index),
      onDoubleClick: ({ target }) => isControl(target) || (item.place && toggle(item)),
      children: (
        <>
          <span className="twist" onPointerDown={() => toggle(item)}>
            {item.hasChildren && <Glyph name="forward" />}
          </span>
          <Badge icon={item.icon} />
          <span className="label">{item.label}</span>
          <span className="detail">{item.detail}</span>
          {input?.drop && <Tool glyph="close" title="Close, with the files opened with it" onClick={() => close(rows[index])} />}
        </>
      ),
    };
  };

  return <List role="tree" label="Assemblies" count={rows.length} {...{ cursor, row, onMove, onChoose, onKeyDown }} />;
}

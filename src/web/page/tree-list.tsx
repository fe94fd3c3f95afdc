// A list whose rows unfold, level by level.

import { type HTMLAttributes, type KeyboardEvent, type ReactElement, useRef } from 'react';
import { type Choosing, List } from './list.tsx';
import { Glyph } from './widgets.tsx';

interface Item {
  readonly id: string;
  readonly label: string;
  readonly hasChildren: boolean;
}

export interface Row<T> {
  readonly item: T;
  readonly depth: number;
  readonly parent: number;
  readonly isOpen: boolean;
}

/** The children of each item that is open. */
export type Branches<T> = ReadonlyMap<string, readonly T[]>;

export const ROOT = '';
const INDENT = 14;
const TYPING_PAUSE_MS = 700;

export function rowsOf<T extends Item>(branches: Branches<T>): Row<T>[] {
  const rows: Row<T>[] = [];
  const add = (id: string, depth: number, parent: number): void => {
    for (const item of branches.get(id) ?? [])
      add(item.id, depth + 1, rows.push({ item, depth, parent, isOpen: branches.has(item.id) }) - 1);
  };
  add(ROOT, 0, -1);
  return rows;
}

export function folded<T>(branches: Branches<T>, id: string): Branches<T> {
  return new Map([...branches].filter(([other]) => other !== id));
}

interface TreeListProps<T> {
  readonly label: string;
  readonly rows: readonly Row<T>[];
  readonly cursorId: string;
  readonly row: (row: Row<T>) => HTMLAttributes<HTMLDivElement>;
  readonly onMove: (item: T) => void;
  readonly onChoose: (row: Row<T>, how: Choosing) => void;
  readonly onToggle: (row: Row<T>) => void;
  /** True if it took the key. */
  readonly onKey?: (event: KeyboardEvent, row: Row<T>) => boolean;
}

export function TreeList<T extends Item>(props: TreeListProps<T>): ReactElement {
  const { label, rows, cursorId, onToggle, onKey } = props;
  const typed = useRef({ text: '', at: 0 });
  const cursor = rows.findIndex(({ item }) => item.id === cursorId);
  const onMove = (index: number): void => props.onMove(rows[index].item);
  const toggle = (row: Row<T>): unknown => row.item.hasChildren && onToggle(row);

  const typeAhead = (letter: string, now: number): void => {
    const text = (now - typed.current.at < TYPING_PAUSE_MS ? typed.current.text : '') + letter.toLowerCase();
    typed.current = { text, at: now };
    const fits = ({ item }: Row<T>): boolean => item.label.toLowerCase().startsWith(text);
    const from = text.length === 1 ? cursor + 1 : cursor;
    const found = [rows.findIndex((row, i) => i >= from && fits(row)), rows.findIndex(fits)].find((index) => index >= 0);
    if (found !== undefined) onMove(found);
  };

  const onKeyDown = (event: KeyboardEvent): void => {
    const { key } = event;
    const row = rows[Math.max(cursor, 0)];
    if (!row || event.ctrlKey || event.metaKey || event.altKey) return;
    if (key === ' ' || key === (row.isOpen ? 'ArrowLeft' : 'ArrowRight')) toggle(row);
    else if (key === 'ArrowRight') onMove(Math.min(cursor + 1, rows.length - 1));
    else if (key === 'ArrowLeft') onMove(row.parent < 0 ? rows.indexOf(row) : row.parent);
    else if (key.length === 1) typeAhead(key, event.timeStamp);
    else if (!onKey?.(event, row)) return;
    event.preventDefault();
  };

  const row = (index: number): HTMLAttributes<HTMLDivElement> => {
    const { item, depth, isOpen } = rows[index];
    const { children, ...rest } = props.row(rows[index]);
    return {
      style: { paddingLeft: 4 + depth * INDENT },
      'aria-label': item.label,
      'aria-level': depth + 1,
      'aria-expanded': item.hasChildren ? isOpen : undefined,
      ...rest,
      children: (
        <>
          <span className="twist" onPointerDown={() => toggle(rows[index])}>
            {item.hasChildren && <Glyph name="forward" />}
          </span>
          {children}
        </>
      ),
    };
  };

  const onChoose = (index: number, how: Choosing): void => props.onChoose(rows[index], how);
  return <List role="tree" count={rows.length} {...{ label, cursor, row, onMove, onChoose, onKeyDown }} />;
}

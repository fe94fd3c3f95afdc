import { useVirtualizer } from '@tanstack/react-virtual';
import { type HTMLAttributes, type KeyboardEvent, type MouseEvent, type ReactElement, useEffect, useId, useRef } from 'react';

const ROW_HEIGHT = 24;
const ROWS_PER_PAGE = 20;
const MOVES = new Map([
  ['ArrowUp', -1],
  ['ArrowDown', 1],
  ['PageUp', -ROWS_PER_PAGE],
  ['PageDown', ROWS_PER_PAGE],
  ['Home', Number.NEGATIVE_INFINITY],
  ['End', Number.POSITIVE_INFINITY],
]);

export const MIDDLE_BUTTON = 1;

export interface Choosing {
  readonly inNewTab: boolean;
}

export function choosingBy(event: KeyboardEvent | MouseEvent): Choosing {
  return { inNewTab: event.ctrlKey || event.metaKey || ('button' in event && event.button === MIDDLE_BUTTON) };
}

/** Whether it is on a part of a row that does something else than choose the row. */
export function isOnControl({ target }: MouseEvent): boolean {
  return target instanceof Element && target.closest('.twist, .tool') !== null;
}

interface ListProps {
  readonly label: string;
  readonly role?: 'tree' | 'listbox';
  readonly count: number;
  readonly cursor: number;
  readonly row: (index: number) => HTMLAttributes<HTMLDivElement>;
  readonly onMove: (index: number) => void;
  readonly onChoose: (index: number, how: Choosing) => void;
  readonly onKeyDown?: (event: KeyboardEvent) => void;
}

/** Moves or chooses for a key; false if it is not a list's. */
export function steer(event: KeyboardEvent, list: Pick<ListProps, 'count' | 'cursor' | 'onMove' | 'onChoose'>): boolean {
  const move = MOVES.get(event.key);
  if (list.count === 0 || (move === undefined && event.key !== 'Enter')) return false;
  event.preventDefault();
  if (move !== undefined) list.onMove(Math.min(Math.max(list.cursor + move, 0), list.count - 1));
  else if (list.cursor >= 0) list.onChoose(list.cursor, choosingBy(event));
  return true;
}

/** Rows of one height, of which only those in view exist. */
export function List(props: ListProps): ReactElement {
  const { label, role = 'listbox', count, cursor, row, onChoose, onKeyDown } = props;
  const scroller = useRef<HTMLDivElement>(null);
  const id = useId();
  const virtual = useVirtualizer({ count, getScrollElement: () => scroller.current, estimateSize: () => ROW_HEIGHT, overscan: 10 });
  useEffect(() => {
    const { startIndex = 0, endIndex = 0 } = virtual.range ?? {};
    const isFar = cursor < startIndex - 1 || cursor > endIndex + 1;
    if (cursor >= 0) virtual.scrollToIndex(cursor, { align: isFar ? 'center' : 'auto' });
  }, [cursor, virtual]);
  const container: HTMLAttributes<HTMLDivElement> = {
    role,
    tabIndex: 0,
    'aria-label': label,
    'aria-activedescendant': cursor >= 0 ? `${id}-${cursor}` : undefined,
    onKeyDown: (event) => steer(event, props) || onKeyDown?.(event),
  };
  const common = (index: number): HTMLAttributes<HTMLDivElement> => ({
    id: `${id}-${index}`,
    role: role === 'tree' ? 'treeitem' : 'option',
    'aria-selected': index === cursor,
    // The second click of two would undo the first.
    onClick: (event) => event.detail > 1 || isOnControl(event) || onChoose(index, choosingBy(event)),
    onAuxClick: (event) => event.button === MIDDLE_BUTTON && onChoose(index, choosingBy(event)),
    // The browser would start to scroll.
    onMouseDown: (event) => event.button === MIDDLE_BUTTON && event.preventDefault(),
  });
  return (
    <div ref={scroller} className="list" {...container}>
      <div style={{ height: virtual.getTotalSize() }}>
        {virtual.getVirtualItems().map(({ index, start }) => {
          const { style, className = '', ...rest } = row(index);
          return <div key={index} className={`item ${className}`} style={{ ...style, top: start }} {...common(index)} {...rest} />;
        })}
      </div>
    </div>
  );
}

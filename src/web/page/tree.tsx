import { type HTMLAttributes, type KeyboardEvent, type ReactElement, useCallback, useEffect, useMemo, useRef, useState } from 'react';
import { ASSEMBLY_TOKEN, type OpenAssembly, type TreeItem } from '../model.ts';
import { engine } from './engine.ts';
import { closeAssemblies } from './files.ts';
import { type Choosing, isOnControl } from './list.tsx';
import { goTo } from './navigation.ts';
import { promptFor } from './notes.ts';
import { inquire, notify, update, useStore } from './store.ts';
import { type Branches, folded, ROOT, type Row, rowsOf, TreeList } from './tree-list.tsx';
import { Badge, NARROW, Tool } from './widgets.tsx';

export function Tree({ assemblies }: { assemblies: readonly OpenAssembly[] }): ReactElement {
  const location = useStore('location');
  const [branches, setBranches] = useState<Branches<TreeItem>>(new Map());
  const [cursorId, setCursorId] = useState('');
  const shown = useRef({ branches, assemblies });
  shown.current.branches = branches;
  const rows = useMemo(() => rowsOf(branches), [branches]);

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
    const closed = path.filter((id) => isStale || !shown.current.branches.has(id));
    // The roots go last, since asking for the others is what lists a followed assembly again.
    if (closed.length > 0 || !hasRoot) expand(hasRoot ? closed : [...closed, ROOT]).catch(notify);
    setCursorId(crumbs.at(-1)?.id ?? '');
  }, [location, assemblies, expand]);

  const onToggle = ({ item: { id, hasChildren }, isOpen }: Row<TreeItem>): void => {
    if (isOpen) setBranches(folded(branches, id));
    else if (hasChildren) expand([id]).catch(notify);
  };
  const onMove = ({ id }: TreeItem): void => setCursorId(id);
  const onChoose = (row: Row<TreeItem>, { inNewTab }: Choosing): void => {
    onMove(row.item);
    if (!row.item.place) onToggle(row);
    else {
      // An assembly is chosen to be unfolded or closed more often than to be read.
      const isForReading = row.depth > 0;
      goTo(row.item.place, { inNewTab, takesKeys: isForReading });
      if (isForReading && NARROW.matches) update({ isTreeShown: false });
    }
  };
  const inputOf = ({ item, depth }: Row<TreeItem>): OpenAssembly | undefined =>
    depth === 0 ? assemblies.find(({ id }) => id === item.place?.assembly) : undefined;
  const close = (row: Row<TreeItem>, withFellows: boolean): void => {
    const input = inputOf(row);
    if (input?.drop) closeAssemblies(withFellows ? assemblies.filter(({ drop }) => drop?.key === input.drop?.key) : [input]).catch(notify);
  };

  const onKey = ({ key, shiftKey }: KeyboardEvent, row: Row<TreeItem>): boolean => {
    const { place, icon, id } = row.item;
    const subject = icon === 'namespace' ? { namespace: id.slice(id.indexOf(' :') + 2) } : place && { place };
    if (key === 'Delete') close(row, shiftKey);
    else if (key === 'F2' && subject) promptFor(shiftKey ? 'comment' : 'name', subject, true);
    else if (key === 'F12' && shiftKey && place && place.token !== ASSEMBLY_TOKEN && row.item.icon !== 'resource') inquire(place);
    else return false;
    return true;
  };

  const attributesOf = (row: Row<TreeItem>): HTMLAttributes<HTMLDivElement> => {
    const { item } = row;
    const input = inputOf(row);
    return {
      className: item.isFaint ? 'faint' : '',
      title: input?.path ?? item.label,
      onDoubleClick: (event) => isOnControl(event) || (item.place && onToggle(row)),
      children: (
        <>
          <Badge icon={item.icon} />
          <span className="label">{item.label}</span>
          <span className="detail">{item.detail}</span>
          {input?.drop && (
            <Tool glyph="close" title="Close; with Shift, also what was opened with it" onClick={({ shiftKey }) => close(row, shiftKey)} />
          )}
        </>
      ),
    };
  };

  return <TreeList label="Assemblies" row={attributesOf} {...{ rows, cursorId, onMove, onChoose, onToggle, onKey }} />;
}

// Usages, and the call trees and hierarchies that unfold from a type or member.

import { type ReactElement, useCallback, useMemo, useState } from 'react';
import { Table, tableOf } from '../../metadata/schema.ts';
import type { Hit, Hits, Relation } from '../model.ts';
import { engine } from './engine.ts';
import { hitRow } from './hit-row.tsx';
import { type Choosing, List } from './list.tsx';
import { goTo } from './navigation.ts';
import { type Inquiry, inquire, notify, update } from './store.ts';
import { type Branches, folded, ROOT, type Row, rowsOf, TreeList } from './tree-list.tsx';
import { useAnswer } from './use-answer.ts';
import { Message, Notes, Tabs, Tool } from './widgets.tsx';

type Names = Readonly<Partial<Record<Relation, string>>>;

const OF_TYPES: Names = { usages: 'Usages', bases: 'Base types', derived: 'Derived types' };
const OF_FIELDS: Names = { usages: 'Usages', callers: 'Used by' };
const OF_METHODS: Names = { usages: 'Usages', callers: 'Called by', callees: 'Calls', bases: 'Overrides', derived: 'Overridden by' };

interface Twig extends Hit {
  /** The way to it from the root, since a member may be in the tree many times. */
  readonly id: string;
  readonly hasChildren: boolean;
}

function twigsOf({ hits }: Hits, parent: string): Twig[] {
  return hits.map((hit, i) => ({ ...hit, id: `${parent}/${i}`, hasChildren: hit.icon !== 'resource' && hit.icon !== 'assembly' }));
}

function Unfolding({ label, first, relation }: { label: string; first: Hits; relation: Relation }): ReactElement {
  const [branches, setBranches] = useState<Branches<Twig>>(() => new Map([[ROOT, twigsOf(first, ROOT)]]));
  const [cursorId, setCursorId] = useState('');
  const rows = useMemo(() => rowsOf(branches), [branches]);
  const onToggle = ({ item: { id, place }, isOpen }: Row<Twig>): void => {
    if (isOpen) setBranches(folded(branches, id));
    else engine.related(place, relation).then((found) => setBranches((before) => new Map([...before, [id, twigsOf(found, id)]])), notify);
  };
  const onChoose = ({ item: { id, place, spot } }: Row<Twig>, { inNewTab }: Choosing): void => {
    setCursorId(id);
    goTo(place, { spot, inNewTab });
  };
  const row = ({ item }: Row<Twig>): ReturnType<typeof hitRow> => ({
    ...hitRow(item),
    className: branches.get(item.id)?.length === 0 ? 'leaf' : '',
  });
  return <TreeList onMove={({ id }) => setCursorId(id)} {...{ label, rows, cursorId, row, onChoose, onToggle }} />;
}

function Usages({ hits }: { hits: readonly Hit[] }): ReactElement {
  const [cursor, setCursor] = useState(-1);
  const open = (index: number, how?: Choosing): void => {
    setCursor(index);
    goTo(hits[index].place, { spot: hits[index].spot, inNewTab: how?.inNewTab });
  };
  return <List label="Usages" count={hits.length} cursor={cursor} row={(i) => hitRow(hits[i])} onMove={open} onChoose={open} />;
}

export function RelationsPanel({ inquiry: { place, relation: wanted } }: { inquiry: Inquiry }): ReactElement {
  const table = tableOf(place.token);
  const names = table === Table.TypeDef ? OF_TYPES : table === Table.Field ? OF_FIELDS : OF_METHODS;
  const relation = wanted in names ? wanted : 'usages';
  const { value, error, isPending } = useAnswer(useCallback(() => engine.related(place, relation), [place, relation]));
  const found = isPending ? null : value;
  return (
    <section className="view panel" aria-label="Usages" aria-busy={isPending}>
      <div className="bar">
        <h2>{value?.subject}</h2>
        <Tabs label="Relation" names={names} chosen={relation} onChoose={(chosen) => inquire(place, chosen)} />
        <span className="spacer" />
        <span className="detail wide">{found && `${found.total} found`}</span>
        <Tool glyph="close" title="Close usages" onClick={() => update({ inquiry: null })} />
      </div>
      {error && <Message isError>{error}</Message>}
      <Notes notes={found?.notes} />
      {found?.total === 0 && <Message>None in the open assemblies.</Message>}
      {found &&
        found.total > 0 &&
        (relation === 'usages' ? (
          <Usages hits={found.hits} />
        ) : (
          <Unfolding label={names[relation] ?? ''} first={found} relation={relation} />
        ))}
    </section>
  );
}

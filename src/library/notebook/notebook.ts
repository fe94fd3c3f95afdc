// Notes together with the assemblies that they are about.

import { Group } from '../../notes/group.ts';
import type { Naming, Notes } from '../../notes/model.ts';
import { entryIn } from '../../notes/model.ts';
import { type NoteStatus, settle } from '../../notes/settle.ts';
import { counted } from '../answer-text.ts';
import type { Decompiler } from '../decompiler.ts';
import { originalsOf } from '../explore.ts';
import { parseNotes } from './format.ts';

export interface NotedAssemblies {
  /** In the order in which they were given. */
  readonly assemblies: Decompiler[];
  /** What became of each note. */
  readonly statuses: readonly NoteStatus[];
}

export interface NotesOptions {
  /** Leaves the references as they are, which an export needs. Otherwise those that have notes are shown with them. */
  readonly inputsOnly?: boolean;
}

/** Several builds of one assembly may be open. The first of each name go together, then the second, and so on. */
export function groupsOf(assemblies: readonly Decompiler[]): Decompiler[][] {
  const counts = new Map<string, number>();
  const groups = new Map<number, Decompiler[]>();
  for (const assembly of assemblies) {
    const count = counts.get(assembly.name.toLowerCase()) ?? 0;
    counts.set(assembly.name.toLowerCase(), count + 1);
    entryIn(groups, count, () => []).push(assembly);
  }
  return [...groups.values()];
}

export function followNotes(assemblies: readonly Decompiler[], notes: Notes, { inputsOnly = false }: NotesOptions = {}): NotedAssemblies {
  const namings = new Map<Decompiler, Naming>();
  const [first = [], ...others] = groupsOf(assemblies).map((members) => {
    const settlement = settle(notes, new Group(originalsOf(members), new Set(notes.keys()), !inputsOnly));
    if (settlement.notes.size > 0) for (const member of members) namings.set(member, { notes: settlement.notes });
    return settlement.statuses;
  });
  // Each list has the notes in the same order. One that some build has a use for is not lost.
  const statuses = first.map((status, i) =>
    status.status === 'applied' ? status : (others.find((list) => list[i].status === 'applied')?.[i] ?? status),
  );
  const follow = (assembly: Decompiler): Decompiler => {
    const naming = namings.get(assembly) ?? (assembly.engine.style.naming && { notes: new Map() });
    return naming ? assembly.withNaming(naming) : assembly;
  };
  return { assemblies: assemblies.map(follow), statuses };
}

/**
 * The same assemblies with the names and comments of a notes file, given as its text or bytes.
 * Throws a `NotesError` if that is not a notes file, or is of a later version.
 */
export function withNotes(assemblies: readonly Decompiler[], file: string | Uint8Array, options?: NotesOptions): NotedAssemblies {
  return followNotes(assemblies, parseNotes(file).notes, options);
}

export function statusLine({ assembly, subject, name, comment, status, reason }: NoteStatus): string {
  const said = [
    ...(name === undefined ? [] : [`is ${name}`]),
    ...(comment === undefined ? [] : [`// ${comment.replace(/\s*\n\s*/g, ' ')}`]),
  ];
  return `${status.padEnd(9)}  ${assembly}  ${subject}  ${said.join('  ')}${reason ? `  (${reason})` : ''}`;
}

const MAX_REFUSALS_TOLD = 10;

/** Sentences about the notes that have no effect. `lister` says how to see them all. */
export function warningsOn(statuses: readonly NoteStatus[], lister: string): string[] {
  const refused = statuses.filter(({ status }) => status === 'refused');
  const lost = statuses.filter(({ status }) => status === 'not found').length;
  const untold = refused.length - MAX_REFUSALS_TOLD;
  return [
    ...refused.slice(0, MAX_REFUSALS_TOLD).map(({ subject, name, reason }) => `${subject} is not renamed to '${name}': ${reason}`),
    ...(untold > 0 ? [`${counted(untold, 'more rename')} refused; ${lister}`] : []),
    ...(lost > 0 ? [`${counted(lost, 'note')} kept but not used, for lack of a subject in this build; ${lister}`] : []),
  ];
}

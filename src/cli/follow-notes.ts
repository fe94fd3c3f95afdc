// `--notes`, for the commands that only read the file. They tell of each note that has no effect.

import type { Decompiler } from '../library/decompiler.ts';
import { followNotes, type NotesOptions, warningsOn } from '../library/notebook/notebook.ts';
import { NotesFile } from '../node/notes-file.ts';
import type { Session } from '../node/session.ts';
import type { NoteStatus } from '../notes/settle.ts';
import { tell } from './terminal.ts';

function tellOf(statuses: readonly NoteStatus[]): void {
  for (const warning of warningsOn(statuses, 'unlower notes lists them')) tell(`warning: ${warning}`);
}

/** Each side is one build, as in a diff. */
export function withNotesIn(path: string, sides: readonly (readonly Decompiler[])[]): Decompiler[][] {
  const { assemblies, statuses } = followNotes(sides.flat(), new NotesFile(path).read(false).notes);
  tellOf(statuses);
  return sides.map(({ length }) => assemblies.splice(0, length));
}

/** From now on the session shows these inputs with the notes. */
export async function followNotesIn(path: string, session: Session, inputs: readonly string[], options?: NotesOptions): Promise<void> {
  tellOf(await session.followNotes(path, inputs, options));
}

// The notes of `unlower mcp --notes`. The file is read for each call, so what the page or another agent wrote shows at once.

import { counted } from '../library/answer-text.ts';
import type { Decompiler } from '../library/decompiler.ts';
import { commenting, type Edit, renaming } from '../library/notebook/edits.ts';
import { notesText } from '../library/notebook/format.ts';
import { followNotes, type NotedAssemblies, statusLine, warningsOn } from '../library/notebook/notebook.ts';
import { findTarget } from '../library/notebook/targets.ts';
import { NotesFile } from '../node/notes-file.ts';
import { updateNotes } from '../node/notes-writer.ts';
import type { Notes } from '../notes/model.ts';
import type { Requests } from './server.ts';

export class Notebook {
  private readonly file: NotesFile;
  private readonly onChange: () => void;
  private notes: Notes = new Map();
  private text = '';
  /** By the first of the assemblies, which is another object once they are read again, and the paths of all. */
  private followed = new WeakMap<Decompiler, Map<string, NotedAssemblies>>();

  constructor(path: string, onChange: () => void) {
    this.onChange = onChange;
    this.file = new NotesFile(path);
  }

  /** Throws a `NotesError` if the file cannot be read. */
  refresh(): void {
    const document = this.file.read();
    const text = notesText(document);
    if (text === this.text) return;
    [this.notes, this.text, this.followed] = [document.notes, text, new WeakMap()];
    this.onChange();
  }

  follow(assemblies: readonly Decompiler[]): NotedAssemblies {
    const known = this.followed.get(assemblies[0]) ?? new Map<string, NotedAssemblies>();
    const key = JSON.stringify(assemblies.map(({ path }) => path));
    const noted = known.get(key) ?? followNotes(assemblies, this.notes);
    this.followed.set(assemblies[0], known.set(key, noted));
    return noted;
  }

  warnings(assemblies: readonly Decompiler[]): string[] {
    return warningsOn(this.follow(assemblies).statuses, 'the notes tool lists them');
  }

  list(assemblies: readonly Decompiler[]): string[] {
    const { statuses } = this.follow(assemblies);
    return [`${counted(statuses.length, 'note')} in ${this.file.path}`, ...statuses.map(statusLine)];
  }

  async rename(inputs: readonly Decompiler[], { name, variable, newName }: Requests['rename']): Promise<string[]> {
    const { carried } = await this.store(inputs, (all) => renaming(all, this.notes, findTarget(all, name, variable), newName));
    const subject = variable === undefined ? name : `${variable} in ${name}`;
    const head = newName.trim() === '' ? `${subject} has its original name again` : `Renamed ${subject} to ${newName}`;
    return [head, ...carried.map((member) => `also ${member}`)];
  }

  async comment(inputs: readonly Decompiler[], { name, variable, text }: Requests['comment']): Promise<string[]> {
    await this.store(inputs, (all) => commenting(all, this.notes, findTarget(all, name, variable), text));
    return [`${text.trim() === '' ? 'Removed' : 'Saved'} the comment on ${variable === undefined ? name : `${variable} in ${name}`}`];
  }

  private async store(inputs: readonly Decompiler[], editOf: (assemblies: readonly Decompiler[]) => Edit): Promise<Edit> {
    let edit: Edit = { changes: [], carried: [] };
    await updateNotes(this.file, () => {
      this.refresh();
      edit = editOf(this.follow(inputs).assemblies);
      return edit.changes;
    });
    return edit;
  }
}

// Renames and comments, as the page asks for them. The page stores the changes, and then gives every worker the new text.

import { symbolAt } from '../../analysis/describe.ts';
import { sourceName } from '../../compiler/names/types.ts';
import { LookupError, NotesError } from '../../library/errors.ts';
import { commenting, commentOn, renaming } from '../../library/notebook/edits.ts';
import { namegiverOf, type Target } from '../../library/notebook/targets.ts';
import type { NoteChange } from '../../notes/model.ts';
import { TypeDef } from '../../symbols/type-def.ts';
import type { NoteField, NoteSubject } from '../model.ts';
import type { Workspace } from './workspace.ts';

const NOT_OPEN = 'Only what an open assembly declares can be renamed or commented on.';

/** A member's body may use the type parameters of the types around it, and the parameters of a primary constructor. */
function withTarget<T>(workspace: Workspace, subject: NoteSubject, use: (target: Target) => T): T {
  if ('namespace' in subject) return use(subject);
  const home = workspace.peek(subject.place.assembly);
  let symbol = symbolAt(home.module, subject.place.token);
  if (symbol === null || !workspace.roots.includes(home)) throw new NotesError(NOT_OPEN);
  let firstError: unknown;
  for (; symbol !== null; symbol = symbol.declaring) {
    try {
      return use({ assembly: home.decompiler, token: symbol.token, part: subject.part });
    } catch (error) {
      if (!(error instanceof LookupError)) throw error;
      firstError ??= error;
    }
  }
  throw firstError;
}

/** Throws if the subject can have no notes. */
export function presentNote(workspace: Workspace, subject: NoteSubject): Record<NoteField, string> {
  const inputs = workspace.roots.map(({ decompiler }) => decompiler);
  const comment = withTarget(workspace, subject, (target) => commentOn(inputs, workspace.notes, target));
  if ('namespace' in subject) return { name: subject.namespace, comment };
  const named = namegiverOf(workspace.peek(subject.place.assembly).symbol(subject.place.token));
  return { name: subject.part ?? (named instanceof TypeDef ? sourceName(named) : named.name), comment };
}

export function noteChanges(workspace: Workspace, subject: NoteSubject, field: NoteField, text: string): readonly NoteChange[] {
  const inputs = workspace.roots.map(({ decompiler }) => decompiler);
  const edit = field === 'name' ? renaming : commenting;
  return withTarget(workspace, subject, (target) => edit(inputs, workspace.notes, target, text).changes);
}

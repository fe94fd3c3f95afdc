// Renames and comments as changes to notes. Nothing is stored here.

import { type Declared, displayName, typeOf } from '../../analysis/describe.ts';
import { presentName } from '../../notes/clashes.ts';
import { Group } from '../../notes/group.ts';
import { type NoteChange, type Notes, withChanges } from '../../notes/model.ts';
import { entityOf } from '../../notes/module-names.ts';
import { type NoteStatus, settle } from '../../notes/settle.ts';
import { codeHash, declarationId, moduleOf, type Subject, subjectId } from '../../notes/subjects.ts';
import { Method } from '../../symbols/members.ts';
import type { Decompiler } from '../decompiler.ts';
import { NotesError } from '../errors.ts';
import { originalsOf } from '../explore.ts';
import { groupsOf } from './notebook.ts';
import { namegiverOf, subjectsOf, type Target, variablesOf } from './targets.ts';

export interface Edit {
  readonly changes: readonly NoteChange[];
  /** The declarations that take the new name along with the target, by the names that they had before. */
  readonly carried: readonly string[];
}

const MAX_COMMENT_LENGTH = 10_000;

/** The assemblies must follow `notes`. */
class Editor {
  private readonly notes: Notes;
  private readonly target: Target;
  private readonly group: Group;
  private readonly subjects: readonly Subject[];

  constructor(assemblies: readonly Decompiler[], notes: Notes, target: Target) {
    const members = groupsOf(assemblies).find((each) => 'namespace' in target || each.includes(target.assembly)) ?? [];
    if (members.length === 0) throw new NotesError('only what the inputs declare can have notes');
    this.notes = notes;
    this.target = target;
    this.group = new Group(originalsOf(members), new Set([...notes.keys(), ...members.map(({ name }) => name)]), true);
    this.subjects = subjectsOf(target, members, ({ name }) => this.group.moduleNamed(name));
    if (this.subjects.length === 0) throw new NotesError('only what the inputs declare can have notes');
  }

  comment(text: string): Edit {
    const comment = text.replace(/\r\n?/g, '\n').trim() || null;
    if (text.length > MAX_COMMENT_LENGTH) throw new NotesError(`a comment has at most ${MAX_COMMENT_LENGTH} characters`);
    // The comment is shown after the variable's name, which must therefore stay.
    const kept = 'part' in this.target && comment !== null ? this.target.part?.replace(/^@/, '') : undefined;
    const changes = this.subjects.map((subject) => this.change(subject, { comment, name: subject.kind === 'variable' ? kept : undefined }));
    return { changes, carried: [] };
  }

  get presentComment(): string {
    const { assembly, subject } = this.change(this.subjects[0], {});
    return this.notes.get(assembly)?.get(subject)?.comment ?? '';
  }

  rename(text: string): Edit {
    const name = text.trim().replace(/^@/, '') || null;
    const [first] = this.subjects;
    const edit = first.kind === 'declaration' ? this.renameFamily(namegiverOf(first.symbol), name) : this.renameParts(name);
    const [before, after] = [this.notes, withChanges(this.notes, edit.changes)].map((notes) => settle(notes, this.group));
    const keyOf = ({ assembly, subject }: NoteChange | NoteStatus): string => `${assembly}\0${subject}`;
    const own = new Set(edit.changes.map(keyOf));
    const refusedBefore = new Set(before.statuses.filter(({ status }) => status === 'refused').map(keyOf));
    const refused = after.statuses.filter((each) => each.status === 'refused' && (own.has(keyOf(each)) || !refusedBefore.has(keyOf(each))));
    const refusal = refused.find((each) => own.has(keyOf(each))) ?? refused[0];
    if (refusal)
      throw new NotesError(
        own.has(keyOf(refusal)) ? refusal.reason : `${refusal.subject} could then not be '${refusal.name}': ${refusal.reason}`,
      );
    if (name !== null) this.checkVariables(name, before.notes, after.notes);
    return edit;
  }

  private change(subject: Subject, fields: Pick<NoteChange, 'name' | 'comment'>): NoteChange {
    const code = subject.kind === 'variable' ? codeHash(subject.symbol) : undefined;
    return { assembly: moduleOf(subject).name, subject: subjectId(subject), ...fields, code };
  }

  private renameParts(name: string | null): Edit {
    const isOriginal = (subject: Subject): boolean => (subject.kind === 'namespace' ? subject.name : entityOf(subject)?.name) === name;
    return { changes: this.subjects.map((subject) => this.change(subject, { name: isOriginal(subject) ? null : name })), carried: [] };
  }

  /** The name is stored once, with the member that the others override or implement. */
  private renameFamily(symbol: Declared, name: string | null): Edit {
    const { modules, families } = this.group;
    if (symbol.isMissing || !modules.includes(symbol.module))
      throw new NotesError(`it must have the name of ${displayName(symbol)}, which is not among the inputs`);
    const family = families.of(symbol).filter(({ module }) => modules.includes(module));
    const isRoot = (member: Declared): boolean =>
      ('accessor' in member ? member.accessor : member instanceof Method ? member : null)?.overridden === null;
    const root = family.find((member) => typeOf(member).isInterface) ?? family.find(isRoot) ?? symbol;
    const change = (member: Declared, text: string | null): NoteChange =>
      this.change({ kind: 'declaration', symbol: member }, { name: text });
    const cleared = family.flatMap((member) => (member === root ? [] : change(member, null)));
    const nameOf = (each: Declared): string =>
      this.notes.get(each.module.name)?.get(declarationId(each))?.name ?? this.group.overlay.newName(each) ?? each.name;
    const stale = cleared.filter(({ assembly, subject }) => this.notes.get(assembly)?.get(subject)?.name !== undefined);
    return {
      changes: [...stale, change(root, name === root.name ? null : name)],
      carried: family.filter((member) => member !== symbol).map((member) => presentName(member, nameOf)),
    };
  }

  /** Only decompiling tells which variables a method has, and whether their scopes meet. */
  private checkVariables(name: string, before: Notes, after: Notes): void {
    const { target, subjects } = this;
    for (const subject of subjects) {
      if ('namespace' in target || subject.kind === 'namespace' || subject.kind === 'declaration' || !(subject.symbol instanceof Method))
        continue;
      const { token } = subject.symbol;
      const [old, fresh] = [before, after].map((notes) => variablesOf(target.assembly.withNaming({ notes }), token));
      const isRenamed = (key: string): boolean => subjects.some((each) => each.kind === 'variable' && each.key === key);
      const isUpset = fresh.some(({ key, local }, i) =>
        isRenamed(key) ? local.name !== name : old[i]?.local.name === name && local.name !== name,
      );
      if (isUpset) throw new NotesError(`the method already has a parameter, variable or local function called '${name}'`);
    }
  }
}

/** An empty name restores the original. Throws a `NotesError` that gives the reason if the rename is refused. */
export function renaming(assemblies: readonly Decompiler[], notes: Notes, target: Target, name: string): Edit {
  return new Editor(assemblies, notes, target).rename(name);
}

/** An empty text removes the comment. */
export function commenting(assemblies: readonly Decompiler[], notes: Notes, target: Target, text: string): Edit {
  return new Editor(assemblies, notes, target).comment(text);
}

export function commentOn(assemblies: readonly Decompiler[], notes: Notes, target: Target): string {
  return new Editor(assemblies, notes, target).presentComment;
}

// Decides what a file's notes do to a group of assemblies. A file may be edited by hand, merged, or made for another build,
// so every rename is checked each time, by the same rules as when it was made.

import { accessorsOf } from '../analysis/member-usages.ts';
import { accessorPrefix } from '../compiler/names/members.ts';
import { escapeInvisible } from '../csharp/print/literals.ts';
import { BadImageError } from '../metadata/blob.ts';
import { Event, Method, Property } from '../symbols/members.ts';
import type { Module } from '../symbols/module.ts';
import { Clashes, type NewNames, presentName } from './clashes.ts';
import { faultInName, whyFixed } from './fixed-names.ts';
import type { Group } from './group.ts';
import { entryIn, type Note, type NoteChange, type Notes, withChanges } from './model.ts';
import { entityOf, type Named, renamedNamespace } from './module-names.ts';
import { codeHash, moduleOf, type Subject, SubjectIndex, subjectId } from './subjects.ts';

export interface NoteStatus extends Note {
  readonly assembly: string;
  readonly subject: string;
  /** A refused note loses its name, and keeps its comment. `elsewhere` is for one on an assembly that is not among the inputs. */
  readonly status: 'applied' | 'refused' | 'not found' | 'elsewhere';
  readonly reason?: string;
}

export interface Settlement {
  /** For `Naming`. */
  readonly notes: Notes;
  readonly statuses: readonly NoteStatus[];
}

interface Rename {
  /** Into the statuses. Of two renames that clash, the later gives way. */
  readonly index: number;
  readonly name: string;
  /** The note's own subject, and all that must have the same name. */
  readonly subjects: readonly Subject[];
}

class Settler implements NewNames {
  private readonly statuses: NoteStatus[] = [];
  private readonly group: Group;
  private readonly comments: NoteChange[] = [];
  private readonly renames = new Set<Rename>();
  private readonly byEntity = new Map<Named, Rename>();
  private readonly namespaces = new Map<Module, Map<string, string>>();

  constructor(group: Group) {
    this.group = group;
  }

  of(entity: Named): string {
    const made = entity.isMissing ? undefined : this.group.overlay.madeIn(entity.module).names.get(entity.token);
    return this.byEntity.get(entity)?.name ?? made ?? entity.name;
  }

  namespace(module: Module, original: string): string {
    const noted = entryIn(this.namespaces, module, () => new Map());
    return renamedNamespace(original, noted, this.group.overlay.madeIn(module).namespaces);
  }

  add(assembly: string, id: string, note: Note): void {
    const { name, comment, code } = note;
    const module = this.group.moduleNamed(assembly);
    const index = this.statuses.push({ assembly, subject: id, name, comment, status: module ? 'applied' : 'elsewhere' }) - 1;
    try {
      const subject = module && SubjectIndex.of(module).find(id);
      if (subject === null) this.mark(index, 'not found', 'this build has no such subject');
      else if (subject?.kind === 'variable' && code !== undefined && code !== codeHash(subject.symbol))
        this.mark(index, 'not found', 'its method has other code in this build');
      else if (subject) {
        this.comments.push({ assembly, subject: id, comment });
        const refusal = name === undefined ? null : this.propose(subject, name, index);
        if (refusal) this.mark(index, 'refused', refusal);
      }
    } catch (error) {
      if (!(error instanceof BadImageError)) throw error;
      this.mark(index, 'refused', `the assembly is damaged: ${error.message}`);
    }
  }

  /** A refused rename leaves its subject with the old name, which another rename may have taken, so this takes rounds. */
  finish(): Settlement {
    for (let count = Number.POSITIVE_INFINITY; this.renames.size > 0 && this.renames.size < count; ) {
      count = this.renames.size;
      const clashes = new Clashes(this.group.modules, this);
      const refused = [...this.renames].flatMap((rename) => {
        const reason = this.clashOf(rename, clashes);
        return reason === undefined ? [] : { rename, reason };
      });
      // A namespace's clashes come with all that it holds, so only the latest rename gives way before the next look.
      const isWide = refused.some(({ rename }) => rename.subjects[0].kind === 'namespace');
      for (const { rename, reason } of isWide ? refused.slice(-1) : refused) this.withdraw(rename, reason);
    }
    return {
      notes: withChanges(new Map(), [...this.comments, ...[...this.renames].flatMap((rename) => this.changesOf(rename))]),
      statuses: this.statuses,
    };
  }

  private clashOf(rename: Rename, clashes: Clashes): string | undefined {
    try {
      const isEarlier = (other: Named | null): boolean => ((other && this.byEntity.get(other)?.index) ?? -1) <= rename.index;
      return rename.subjects.flatMap((subject) => clashes.of(subject)).find(({ other }) => isEarlier(other))?.reason;
    } catch (error) {
      if (!(error instanceof BadImageError)) throw error;
      return `the assembly is damaged: ${error.message}`;
    }
  }

  private mark(index: number, status: NoteStatus['status'], reason: string): void {
    this.statuses[index] = { ...this.statuses[index], status, reason: escapeInvisible(reason) };
  }

  /** Gives the reason if it is refused whatever else is renamed. */
  private propose(subject: Subject, name: string, index: number): string | null {
    const { modules, families } = this.group;
    const fault = faultInName(subject, name) ?? whyFixed(subject, modules);
    if (fault) return fault;
    const family = subject.kind === 'declaration' ? families.of(subject.symbol).filter((symbol) => symbol !== subject.symbol) : [];
    const subjects = [subject];
    for (const symbol of family) {
      const label = presentName(symbol, (each) => this.of(each));
      if (!modules.includes(symbol.module)) return `it must have the name of ${label}, and ${symbol.module.name} is not among the inputs`;
      const reason = whyFixed({ kind: 'declaration', symbol }, modules);
      if (reason) return `${label} would be renamed with it, and ${reason}`;
      subjects.push({ kind: 'declaration', symbol });
    }
    const entities = subjects.flatMap((each) => entityOf(each) ?? []);
    const rival = entities.length > 0 ? this.byEntity.get(entities[0]) : undefined;
    if (rival)
      return rival.name === name ? null : `it must have the name of ${this.statuses[rival.index].subject}, which is '${rival.name}'`;
    const rename = { index, name, subjects };
    this.renames.add(rename);
    for (const entity of entities) this.byEntity.set(entity, rename);
    if (subject.kind === 'namespace') entryIn(this.namespaces, subject.module, () => new Map()).set(subject.name, name);
    return null;
  }

  private withdraw(rename: Rename, reason: string): void {
    this.renames.delete(rename);
    this.mark(rename.index, 'refused', reason);
    for (const subject of rename.subjects) {
      const entity = entityOf(subject);
      if (entity) this.byEntity.delete(entity);
      if (subject.kind === 'namespace') this.namespaces.get(subject.module)?.delete(subject.name);
    }
  }

  private changesOf({ name, subjects }: Rename): NoteChange[] {
    const change = (subject: Subject, text: string): NoteChange => ({
      assembly: moduleOf(subject).name,
      subject: subjectId(subject),
      name: text,
    });
    const [first] = subjects;
    const holder = first.kind === 'declaration' ? first.symbol : null;
    // An obfuscator may have removed the property whose accessor an override was.
    const bare = (holder instanceof Property || holder instanceof Event ? accessorsOf(holder) : []).flatMap((accessor) =>
      this.group.families
        .of(accessor)
        .filter((symbol) => symbol instanceof Method && symbol.association === null)
        .map((symbol) => change({ kind: 'declaration', symbol }, accessorPrefix(accessor) + name)),
    );
    return [...subjects.map((subject) => change(subject, name)), ...bare];
  }
}

export function settle(notes: Notes, group: Group): Settlement {
  const settler = new Settler(group);
  for (const [assembly, own] of notes) for (const [id, note] of own) settler.add(assembly, id, note);
  return settler.finish();
}

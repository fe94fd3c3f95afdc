// Notes as plain data, which any thread can be sent. docs/notes.md describes them as they are stored.

export interface Note {
  /** Without a namespace, arity or `@`. A namespace's is its whole name. */
  readonly name?: string;
  readonly comment?: string;
  /** On a variable: a hash of its method's instructions. In a method with other code, the same slot may be another variable. */
  readonly code?: string;
}

/** By the id of their subject. */
export type AssemblyNotes = ReadonlyMap<string, Note>;

/** By the name of their assembly. */
export type Notes = ReadonlyMap<string, AssemblyNotes>;

/** What an engine lays over its input and the input's references. */
export interface Naming {
  /** As `settle` gives them: each rename is allowed, and is there for every override and implementation. */
  readonly notes: Notes;
  /** By assembly and id, the made-up names of another build. They are kept here, and given to nothing else. */
  readonly madeNames?: ReadonlyMap<string, ReadonlyMap<string, string>>;
}

/** Sets the fields that are not undefined. Null removes one. */
export interface NoteChange {
  readonly assembly: string;
  readonly subject: string;
  readonly name?: string | null;
  readonly comment?: string | null;
  readonly code?: string;
}

/** `Map.get`, which first adds a missing entry. */
export function entryIn<K, V>(map: Map<K, V>, key: K, make: () => NoInfer<V>): V {
  if (!map.has(key)) map.set(key, make());
  return map.get(key) as V;
}

export function withChanges(notes: Notes, changes: readonly NoteChange[]): Notes {
  const result = new Map([...notes].map(([assembly, own]) => [assembly, new Map(own)]));
  for (const { assembly, subject, ...fields } of changes) {
    const own = entryIn(result, assembly, () => new Map());
    const given = Object.entries(fields).filter(([, value]) => value !== undefined);
    const merged = Object.entries({ ...own.get(subject), ...Object.fromEntries(given) }).filter(([, value]) => value !== null);
    // A changed note goes last, so that it is the one to give way in a clash.
    own.delete(subject);
    if (merged.some(([field]) => field !== 'code')) own.set(subject, Object.fromEntries(merged));
    result.delete(assembly);
    if (own.size > 0) result.set(assembly, own);
  }
  return result;
}

// Notes that give everything in an assembly a random name.

import { membersOf } from '../../src/analysis/describe.ts';
import type { Decompiler } from '../../src/library/decompiler.ts';
import { notesText } from '../../src/library/notebook/format.ts';
import { variablesOf } from '../../src/library/notebook/targets.ts';
import { Families } from '../../src/notes/families.ts';
import { withChanges } from '../../src/notes/model.ts';
import { ownTypeParameters, type Subject, SubjectIndex, subjectId } from '../../src/notes/subjects.ts';
import { Method } from '../../src/symbols/members.ts';
import { TypeDef } from '../../src/symbols/type-def.ts';

/** The text of the file. Each override shares a note with what it overrides. Constructors share their variables, which keep their names. */
export function scrambledNotes(assembly: Decompiler, seed: number): string {
  const module = assembly.engine.system.main;
  const named = assembly.withNaming({ notes: new Map() });
  const families = new Families([module]);
  const subjects: Subject[] = [...SubjectIndex.of(module).namespaces].map((name) => ({ kind: 'namespace', module, name }));
  for (const symbol of module.allTypes.flatMap((def) => [def, ...membersOf(def)])) {
    if (families.of(symbol).find((member) => member.module === module) === symbol) subjects.push({ kind: 'declaration', symbol });
    if (!(symbol instanceof Method || symbol instanceof TypeDef)) continue;
    for (const index of ownTypeParameters(symbol).keys()) subjects.push({ kind: 'type parameter', symbol, index });
    if (symbol instanceof TypeDef) continue;
    const isTwin =
      (symbol.association && symbol.association.accessor !== symbol) || (symbol.declaring.isDelegate && symbol.name !== 'Invoke');
    for (const { index } of isTwin ? [] : symbol.parameters) subjects.push({ kind: 'parameter', symbol, index });
    if (symbol.hasBody && !symbol.isConstructor)
      for (const { key } of variablesOf(named, symbol.token)) subjects.push({ kind: 'variable', symbol, key });
  }
  let state = seed;
  const changes = subjects.map((subject, i) => {
    state = (Math.imul(state, 1103515245) + 12345) >>> 0;
    return { assembly: module.name, subject: subjectId(subject), name: `${'aZ_é'[state >>> 30]}${state.toString(36)}n${i}` };
  });
  return notesText({ notes: withChanges(new Map(), changes), rest: {} });
}

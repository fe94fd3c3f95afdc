// The list of an input's types, and a type or member in each view.

import { isWritten } from '../analysis/authors.ts';
import { type Declared, displayName, kindOf } from '../analysis/describe.ts';
import { isVisible, outline } from '../analysis/outline.ts';
import { print } from '../csharp/print/index.ts';
import { Layout } from '../emit/units.ts';
import { counted, entryLine } from '../library/answer-text.ts';
import type { Decompiler } from '../library/decompiler.ts';
import type { Engine } from '../library/engine.ts';
import { modulesOf, ownAmong } from '../library/explore.ts';
import { findAmong } from '../library/lookup-among.ts';
import { adviceOnMissing } from '../library/missing-references.ts';
import { flatteningNote, notesOn } from '../library/notes.ts';
import type { Work } from '../library/tasks.ts';
import { twinOf } from '../library/twins.ts';
import type { Module } from '../symbols/module.ts';
import { TypeDef } from '../symbols/type-def.ts';
import { PAGE_LINES } from './paging.ts';
import type { Requests } from './server.ts';

function headOf({ name, file, targetFramework }: Module): string {
  return `${name} ${file.identity.version.join('.')} ${targetFramework ?? ''}`.trim();
}

export function typeList(assemblies: readonly Decompiler[], { namespace, includeInternal }: Requests['list']): string[] {
  const modules = modulesOf(assemblies);
  const written = modules.flatMap((module) => module.allTypes.slice(1).filter(isWritten));
  const visible = written.filter(isVisible);
  // An application may have nothing public.
  const all = includeInternal || visible.length === 0 ? written : visible;
  const types = all.filter((def) => namespace === undefined || def.namespace.toLowerCase() === namespace.toLowerCase());
  const hidden = all.length < written.length ? `; ${written.length - all.length} more in all with includeInternal` : '';
  const heads = modules.map(headOf);
  if (types.length > 0 && (namespace !== undefined || types.length < PAGE_LINES)) {
    const entries = types
      .map((def) => ({ def, name: displayName(def), assembly: def.module.name }))
      .sort((a, b) => (a.name < b.name ? -1 : 1));
    const lines = entries.map((entry) => entryLine(kindOf(entry.def), entry, modules.length > 1));
    return [...(namespace === undefined ? heads : []), counted(types.length, 'type') + hidden, ...lines];
  }
  const counts = new Map<string, number>();
  for (const def of all) counts.set(def.namespace, (counts.get(def.namespace) ?? 0) + 1);
  const lead = namespace === undefined ? counted(all.length, 'type') + hidden : `No type is in '${namespace}'`;
  return [
    ...heads,
    `${lead}. Call again with a namespace:`,
    ...[...counts.keys()].sort().map((name) => `${name || '""'} (${counts.get(name)})`),
  ];
}

/** A project's own types, and the names by which its dependencies can be listed. A namespace is looked for in all. */
export function projectList(assemblies: readonly Decompiler[], request: Requests['list']): string[] {
  if (request.namespace !== undefined) return typeList(assemblies, request);
  const dependencies = modulesOf(assemblies.filter(({ isDependency }) => isDependency));
  return [
    ...typeList(ownAmong(assemblies), request),
    'Its dependencies. To list one, give its name as the input and this as the project:',
    ...dependencies.map(headOf),
  ];
}

function viewOf(engine: Engine, symbol: Declared, request: Requests['show'], hints: Set<string>): string {
  const { token } = symbol;
  const { view = symbol instanceof TypeDef ? 'outline' : 'csharp', includeInternal = false, documentation = false } = request;
  const work: Work = symbol instanceof TypeDef ? { kind: 'types', tokens: [token], layout: Layout.Alone } : { kind: 'member', token };
  if (view === 'il') return engine.run({ kind: 'il', token }).text;
  if (view !== 'outline') {
    const { text, looksFlattened } = twinOf(engine, view === 'lowered', request.simplify === true).run(work);
    if (looksFlattened) hints.add(flatteningNote('simplify: true'));
    return text;
  }
  const unit = engine.emit(work);
  const text = unit ? print(outline(unit.syntax, { bodies: false, documentation, api: !includeInternal && isVisible(symbol) })) : '';
  return text.replace(/\n\n+/g, '\n');
}

export function symbolViews(assemblies: readonly Decompiler[], request: Requests['show']): string[] {
  const symbols = findAmong(modulesOf(assemblies), request.name);
  const lines = assemblies.flatMap(({ engine, name }) => {
    const { main } = engine.system;
    const own = symbols.filter(({ module }) => module === main);
    const hints = new Set<string>();
    const texts = own.map((symbol) => `// ${displayName(symbol)} in ${name}\n${viewOf(engine, symbol, request, hints)}`);
    const { missing } = engine.system;
    const notes =
      own.length === 0 ? [] : [...notesOn(main), ...hints, ...adviceOnMissing(missing, 'start the server with -r and their folder')];
    return [...notes.map((note) => `// Note: ${note}`), ...texts.flatMap((text) => text.split('\n'))];
  });
  return lines.slice(0, -1);
}

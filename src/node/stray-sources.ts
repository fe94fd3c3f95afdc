// A project builds every source file under its folder, so a type that an earlier export left there would be built in.

import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, extname, join } from 'node:path';
import { foldCase } from '../emit/project/files.ts';
import { escapeValue, group } from '../emit/project/msbuild.ts';
import { entriesOf, realPathOf, statOf } from './files.ts';

/** The items that the SDK makes of files by their extension alone. */
const ITEMS: Readonly<Record<string, readonly string[]>> = {
  '.cs': ['Compile'],
  '.resx': ['EmbeddedResource'],
  '.cshtml': ['Content'],
  '.razor': ['Content'],
  '.xaml': ['Page', 'ApplicationDefinition'],
};

const itemsOf = (path: string): readonly string[] => ITEMS[extname(path).toLowerCase()] ?? [];

/** As the SDK looks for them: through links, and not in `bin`, `obj` or a folder whose name starts with a dot. */
function sourcesUnder(root: string, folder = '', visited = new Set<string>()): string[] {
  const real = realPathOf(join(root, folder));
  if (visited.has(real)) return [];
  visited.add(real);
  return entriesOf(join(root, folder)).flatMap((name) => {
    const path = folder + name;
    if (!statOf(join(root, path))?.isDirectory()) return itemsOf(name).length > 0 ? path : [];
    return name.startsWith('.') || path === 'bin' || path === 'obj' ? [] : sourcesUnder(root, `${path}/`, visited);
  });
}

/** The sources under `destination` that `staged` does not replace. The file system itself says whether two names are one. */
export function straySources(destination: string, staged: string): string[] {
  return sourcesUnder(destination).filter((path) => !existsSync(join(staged, path)));
}

/** Rewrites a project file so that it leaves these files out. */
export function excludeFromProject(projectFile: string, strays: readonly string[]): void {
  const edits = (verb: string, path: string): string[] => itemsOf(path).map((item) => `<${item} ${verb}="${escapeValue(path)}" />`);
  // MSBuild may ignore letter case where the file system does not, so a source of the export that differs only by it is put back.
  const folded = new Set(strays.map(foldCase));
  const twins = sourcesUnder(dirname(projectFile)).filter((path) => path.endsWith('.cs') && folded.has(foldCase(path)));
  const lines = [
    '<!-- These were in the folder already, and are no part of the assembly. -->',
    ...[...strays, ...twins].flatMap((path) => edits('Remove', path)),
    ...twins.flatMap((path) => edits('Include', path)),
  ];
  const text = readFileSync(projectFile, 'utf8');
  const end = text.lastIndexOf('</Project>');
  writeFileSync(projectFile, text.slice(0, end) + group('ItemGroup', lines) + text.slice(end));
}

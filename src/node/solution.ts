import { projectGraph } from '../emit/project/frameworks.ts';
import { projectFileName } from '../emit/project/project-file.ts';
import type { AssemblyFile } from '../metadata/assembly-file.ts';
import { Col, Table } from '../metadata/schema.ts';
import type { Module } from '../symbols/module.ts';
import { isolatedModule } from '../symbols/type-system.ts';
import { readAssemblies, readReference } from './files.ts';
import type { ExportOptions } from './session.ts';

/** Metadata is enough, unless there may be XAML to name other assemblies. */
function readWithXaml(input: string): AssemblyFile {
  const file = readReference(input);
  const { metadata: md } = file;
  for (let row = md.rowCount(Table.ManifestResource); row > 0; row--)
    if (md.string(Col.ManifestResourceName, row).endsWith('.g.resources')) return readAssemblies(input)[0];
  return file;
}

/** For each input that is an assembly, the folder of its project and the other projects that it refers to. */
export function planSolution(inputs: readonly string[], folderFor: (input: string) => string): Map<string, ExportOptions> {
  const folders = new Map<Module, string>();
  for (const input of inputs) {
    try {
      folders.set(isolatedModule(readWithXaml(input)), folderFor(input));
    } catch {
      // Exporting it will tell why it cannot be read.
    }
  }
  const pathOf = (module: Module): [string, string] => [module.name, `../${folders.get(module)}/${projectFileName(module)}`];
  const graph = [...projectGraph([...folders.keys()])];
  return new Map(graph.map(([user, used]) => [user.file.path, { subfolder: folders.get(user), projects: new Map(used.map(pathOf)) }]));
}

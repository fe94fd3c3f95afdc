// Which of several inputs become projects, and how those are tied together.

import { basename, dirname, join, resolve, sep } from 'node:path';
import { projectGraph } from '../emit/project/frameworks.ts';
import { projectFileName } from '../emit/project/project-file.ts';
import { assemblyNameAt, type Dependencies, type Package, WEB_FRAMEWORK } from '../emit/project/references.ts';
import { BuildRecord } from '../library/published/deps-json.ts';
import { PublishedFolder } from '../library/published/folder.ts';
import type { Share } from '../library/published/publication.ts';
import type { AssemblyFile } from '../metadata/assembly-file.ts';
import { fileNameOf } from '../metadata/containers/archive.ts';
import type { Module } from '../symbols/module.ts';
import { targetOf } from '../symbols/target.ts';
import { isolatedModule } from '../symbols/type-system.ts';
import { readReference } from './files.ts';
import { dependenciesFor } from './nuget-cache.ts';
import type { ExportOptions } from './session.ts';

export interface Solution {
  /** By the paths of the inputs that become projects, in their order. */
  readonly projects: ReadonlyMap<string, ExportOptions>;
  readonly notes: readonly string[];
}

/** A program, and the inputs in its folder. */
interface Application {
  readonly module: Module;
  readonly record: BuildRecord;
  readonly dependencies: Dependencies;
}

const homeOf = ({ file }: Module): string => resolve(dirname(file.path));

function holds({ files }: Package, { file }: Module): boolean {
  return files.some((path) => fileNameOf(path).toLowerCase() === basename(file.path).toLowerCase());
}

function moduleAt(input: string): Module | null {
  try {
    return isolatedModule(readReference(input));
  } catch {
    // Exporting it will tell why it cannot be read.
    return null;
  }
}

/** Whether the user gave the whole folder that an assembly, or its single-file application, is in. */
export function isWithinGiven({ entry, path }: AssemblyFile, named: readonly string[]): boolean {
  const folder = join(resolve(dirname((entry && new PublishedFolder(entry).bundle?.path) ?? path)), sep);
  return named.some((given) => folder.startsWith(join(resolve(given), sep)));
}

/** In each folder, the program that is given the content: a site before any other. */
function shareOf(module: Module, applications: readonly Application[], named: readonly string[]): Share {
  const rivals = applications.filter((other) => homeOf(other.module) === homeOf(module));
  const owner = rivals.find(({ dependencies }) => dependencies.frameworks.includes(WEB_FRAMEWORK)) ?? rivals[0];
  if (owner?.module !== module) return 'own';
  return isWithinGiven(module.file, named) ? 'all' : 'known';
}

/** `named` has what the user gave, of which `inputs` are the assemblies. `folderFor` is asked only where there are several projects. */
export function planSolution(inputs: readonly string[], named: readonly string[], folderFor: (input: string) => string): Solution {
  const given = named.map((path) => resolve(path));
  const modules = new Map(inputs.map((input) => [input, moduleAt(input)]));
  const all = [...modules.values()].filter((module) => module !== null);
  const isNamed = (module: Module): boolean => given.includes(resolve(module.file.path));
  const notes: string[] = [];
  const applications = all
    .filter(({ file }) => file.cli.entryPoint !== 0)
    .map((module): Application => {
      const { packages, ...rest } = dependenciesFor(module.file, targetOf(module));
      const chosen = all.filter((other) => homeOf(other) === homeOf(module) && isNamed(other));
      const marked = packages.map((used) => ({ ...used, isReplaced: used.isReplaced || chosen.some((other) => holds(used, other)) }));
      for (const { id, version, isReplaced } of packages)
        if (isReplaced) notes.push(`${id} differs from version ${version} in NuGet's cache, so the published file is used`);
      return { module, record: new BuildRecord(module.file.entry), dependencies: { ...rest, packages: marked } };
    });
  const beside = (module: Module): Application[] => applications.filter((other) => homeOf(other.module) === homeOf(module));
  const isRestored = (module: Module): boolean =>
    !isNamed(module) &&
    beside(module).some(
      ({ record, dependencies }) =>
        record.isOfRuntimePack(basename(module.file.path)) || dependencies.packages.some((used) => !used.isReplaced && holds(used, module)),
    );

  const kept = [...modules].filter(([, module]) => module === null || !isRestored(module));
  const restored = all.filter(isRestored).map(({ name }) => name);
  if (restored.length > 0) notes.push(`taken from NuGet, and decompiled only when named as inputs: ${restored.join(', ')}`);
  const folders = new Map(kept.flatMap(([input, module]) => (module ? [[module, kept.length > 1 ? folderFor(input) : undefined]] : [])));
  const recorded = (user: Module): string[] =>
    applications.flatMap(({ module, record, dependencies }) => {
      const replaced = dependencies.packages.flatMap(({ isReplaced, files }) => (isReplaced ? files.map(assemblyNameAt) : []));
      return module === user ? [...record.builtAssemblies, ...replaced] : [];
    });
  const graph = projectGraph([...folders.keys()], recorded);

  const optionsFor = (module: Module): ExportOptions => {
    const used = new Set(graph.get(module));
    for (const other of used) for (const next of graph.get(other) ?? []) used.add(next);
    const share = shareOf(module, applications, named);
    const apart = [...folders.keys()].filter((other) => other !== module && homeOf(other) === homeOf(module) && !used.has(other));
    if (share === 'all' && apart.length > 0)
      notes.push(`${module.name} does not refer to these projects, so publish them beside it: ${apart.map(({ name }) => name).join(', ')}`);
    const fileName = basename(module.file.path);
    const own = applications.find((other) => other.module === module);
    // A library has no `.deps.json` of its own where it is published.
    const host = beside(module).find(({ record }) => record.versionOf(fileName) !== undefined);
    const hosted = host?.record.dependencies(fileName);
    const marked = (listed: Package): Package => ({
      ...listed,
      isReplaced: host?.dependencies.packages.find(({ id }) => id === listed.id)?.isReplaced,
    });
    return {
      subfolder: folders.get(module),
      projects: new Map([...used].map((other) => [other.name, `../${folders.get(other)}/${projectFileName(other)}`])),
      planned: {
        dependencies: own?.dependencies ?? (hosted && { ...hosted, packages: hosted.packages.map(marked) }),
        version: host?.record.versionOf(fileName),
        share,
        fellows: [...folders.keys()].flatMap((other) => (other === module ? [] : other.name)),
      },
    };
  };
  return { projects: new Map(kept.map(([input, module]) => [input, module ? optionsFor(module) : {}])), notes };
}

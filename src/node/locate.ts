// From what a user calls an input to the paths of its assemblies: a file or folder, a project or solution, or a package by name.

import { existsSync } from 'node:fs';
import { basename, dirname, join, parse, relative, sep } from 'node:path';
import { reasonOf } from '../library/errors.ts';
import { ASSEMBLY_FILE, type InputOptions } from '../library/inputs.ts';
import { parseMoniker } from '../library/monikers.ts';
import { BadImageError } from '../metadata/blob.ts';
import { isFrameworkAssembly } from '../metadata/framework.ts';
import { cachedPackage, runtimeAssembly } from './cached-packages.ts';
import { assemblyPaths, entriesOf, type ListingOptions, readReference } from './files.ts';
import { nugetPackages } from './installed.ts';
import { Project } from './projects/project.ts';
import { buildFilesAround, buildFilesAt, foldersAround, projectFilesOf } from './projects/project-files.ts';

export interface LocateOptions extends ListingOptions {
  /** The project or solution whose versions and target framework a package's name means. The default is the one around the working folder. */
  readonly project?: string;
  /** A built application's folder. A bare name means its copy of that assembly, if it has one. */
  readonly applicationFolder?: string;
  /** Which build to take from a package that has one for it, where neither `framework` nor a project tells. */
  readonly preferredFramework?: string;
}

export interface LocatedAssembly {
  readonly path: string;
  /** Whether a project only uses it, and did not build it. */
  readonly isDependency: boolean;
  /** The folders of its project's packages, in the versions that were restored. */
  readonly projectFolders: readonly string[];
}

export interface Located {
  /** An application's or a project's own come first. */
  readonly assemblies: readonly LocatedAssembly[];
  /** For each project or package, the version and framework that were read. A plain path tells that by itself. */
  readonly origins: readonly string[];
  readonly notes: readonly string[];
}

const PACKAGE_NAME = /^(\w[\w.-]*?)(?:[@ ](\d[\w.+-]*))?$/;
/** From `runtimes/win/lib/net8.0` up to the package's own folder. */
const MAX_PACKAGE_DEPTH = 5;
const FILE_NAME = /\.(nupkg|zip|apk|(cs|fs|vb)proj|slnx?)$/i;

function plain(paths: readonly string[], origins: string[] = [], projectFolders: readonly string[] = []): Located {
  return { assemblies: paths.map((path) => ({ path, isDependency: false, projectFolders })), origins, notes: [] };
}

/** Of a project that does not name all its references as packages, those that the build copied beside its assembly. */
function copiedReferences(assembly: string, known: ReadonlySet<string>): string[] {
  const files = entriesOf(dirname(assembly)).filter((name) => ASSEMBLY_FILE.test(name));
  const unknown = files.filter((name) => !known.has(parse(name).name.toLowerCase()) && !isFrameworkAssembly(parse(name).name));
  if (unknown.length === 0) return [];
  const references = readReference(assembly).references();
  const wanted = new Set(references.map(({ name }) => name.toLowerCase()));
  return unknown.filter((name) => wanted.has(parse(name).name.toLowerCase())).map((name) => join(dirname(assembly), name));
}

/** With the projects that they refer to. One that cannot be read is passed to `onSkipped`, unless none can. */
function readProjects<T>(buildFiles: readonly string[], { framework, onSkipped }: InputOptions, use: (project: Project) => T): T[] {
  const pending = new Map(projectFilesOf(buildFiles).map((path) => [path, framework]));
  const results: T[] = [];
  const errors: unknown[] = [];
  for (const [path, wanted] of pending) {
    try {
      const project = new Project(path, wanted);
      results.push(use(project));
      for (const other of project.target?.projects ?? []) if (!pending.has(other)) pending.set(other, project.target?.framework);
    } catch (error) {
      errors.push(error);
    }
  }
  if (results.length === 0) throw errors[0] ?? new BadImageError('lists no C#, F# or Visual Basic project');
  for (const error of errors) onSkipped?.(reasonOf(error));
  return results;
}

function locateProjects(buildFiles: readonly string[], options: InputOptions): Located {
  const built = readProjects(buildFiles, options, (project) => ({ project, path: project.assembly, packages: project.packageFiles }));
  const known = new Set(built.flatMap(({ path, packages }) => [path, ...packages]).map((path) => parse(path).name.toLowerCase()));
  const outputs = built.map(({ path }) => dirname(path));
  const found = new Map<string, LocatedAssembly>();
  for (const isDependency of [false, true]) {
    for (const { project, path: own, packages } of built) {
      const projectFolders = [...new Set([...project.packageFolders, dirname(own), ...outputs])];
      for (const path of isDependency ? [...packages, ...copiedReferences(own, known)] : [own])
        if (!found.has(path)) found.set(path, { path, isDependency, projectFolders });
    }
  }
  const originOf = ({ project, path }: (typeof built)[number]): string =>
    `${basename(project.path)} (${project.target ? `${project.target.alias}, ` : ''}${relative(dirname(project.path), path)})`;
  return {
    assemblies: [...found.values()],
    origins: built.map(originOf),
    notes: built.flatMap(({ project }) => project.notes),
  };
}

/** The projects that give a package's name its meaning. */
function contextOf({ project, framework }: LocateOptions): Project[] {
  const buildFiles = project === undefined ? buildFilesAround('') : buildFilesAt(project);
  if (project !== undefined && buildFiles.length === 0) throw new BadImageError(`${project} is not a project or a solution`);
  for (const wanted of buildFiles.length === 0 ? [] : new Set([framework, undefined])) {
    try {
      return readProjects(buildFiles, { framework: wanted }, (found) => found);
    } catch (error) {
      // The framework is meant for the package, so the project need not have it. A project that was not named need not be sound.
      if (wanted === undefined && project !== undefined) throw error;
    }
  }
  return [];
}

function packageOrigin(id: string, folder: string, paths: readonly string[]): string {
  const framework = relative(folder, dirname(paths[0]))
    .split(sep)
    .find((part) => parseMoniker(part));
  return `${id} ${basename(folder)}${framework ? ` (${framework})` : ''}`;
}

/** The version that the projects resolved, if they use a package or an assembly of this name. */
function locateInProjects(id: string, projects: readonly Project[], options: LocateOptions): Located | undefined {
  const isMeant = (name: string): boolean => name.toLowerCase() === id.toLowerCase();
  const all = projects.flatMap((project) => (project.target?.packages ?? []).map((used) => ({ project, ...used })));
  const named = all.filter((used) => isMeant(used.id) && used.files.length > 0);
  const holders = all.map((used) => ({ ...used, files: used.files.filter((file) => isMeant(parse(file).name)) }));
  const uses = named.length > 0 ? named : holders.filter(({ files }) => files.length > 0);
  if (uses.length === 0) return undefined;
  const versions = new Set(uses.map((used) => `${used.id}@${used.version}`));
  if (versions.size > 1) throw new BadImageError(`the projects use several versions; choose from ${[...versions].join(', ')}`);
  const [{ project, folder = '', files, id: properId }] = uses;
  const { packageFolders } = project;
  const paths = options.framework === undefined ? files.map((file) => join(folder, file)) : assemblyPaths(folder, options);
  return plain(paths, [`${packageOrigin(properId, folder, paths)}, as ${basename(project.path)} has it`], packageFolders);
}

/** A package in the cache, in the build that suits the project if there is one. */
function locateInCache(id: string, version: string | undefined, projects: readonly Project[], options: LocateOptions): Located {
  const used = projects.flatMap(({ target }) => target?.packages ?? []);
  const caches = new Set([...used.flatMap(({ folder }) => (folder ? dirname(dirname(folder)) : [])), ...nugetPackages()]);
  const folder = cachedPackage(id, version, [...caches]);
  const user = projects.find(({ target }) => target?.packages.some((other) => other.id.toLowerCase() === id.toLowerCase())) ?? projects[0];
  const preferred = options.preferredFramework ?? user?.target?.framework;
  const notes: string[] = [];
  let paths: string[];
  try {
    paths = assemblyPaths(folder, { ...options, framework: options.framework ?? preferred });
  } catch (error) {
    if (options.framework !== undefined || preferred === undefined) throw error;
    paths = assemblyPaths(folder, options);
    notes.push(`${id} ${basename(folder)} ${reasonOf(error)}`);
  }
  const choice = version === undefined ? `, the newest in the cache${user ? `; ${basename(user.path)} does not use it` : ''}` : '';
  return { ...plain(paths, [packageOrigin(id, folder, paths) + choice]), notes };
}

function locateByName(id: string, version: string | undefined, projects: readonly Project[], options: LocateOptions): Located {
  if (version !== undefined) return locateInCache(id, version, projects, options);
  const { applicationFolder: folder } = options;
  const copy = folder && entriesOf(folder).find((name) => name.toLowerCase() === `${id.toLowerCase()}.dll`);
  if (folder && copy)
    return plain([join(folder, copy)], [`${id} ${readReference(join(folder, copy)).identity.version.join('.')}, the application's copy`]);
  const own = projects.find(({ path }) => parse(path).name.toLowerCase() === id.toLowerCase());
  const used = own ? locateProjects([own.path], options) : locateInProjects(id, projects, options);
  if (used) return used;
  const platform = parseMoniker(options.framework ?? options.preferredFramework ?? projects[0]?.target?.framework ?? '');
  const installed = runtimeAssembly(id, platform?.family === 'core' ? platform.version : undefined);
  if (installed) return plain([installed], [`${parse(installed).name} of .NET ${basename(dirname(installed))}`]);
  // Its version is not known yet, and the newest in the cache may well be another.
  const unrestored = projects.find(({ target, isBuilt }) => target === null && !isBuilt);
  if (unrestored && projects.every(({ target }) => target === null))
    throw unrestored.needs('restore', 'is not restored, so the version that it uses is not known');
  return locateInCache(id, undefined, projects, options);
}

/** The first of some inputs that is a project or a solution. It gives the others their versions. */
export function projectAmong(inputs: readonly string[]): string | undefined {
  return inputs.find((input) => buildFilesAt(input).length > 0);
}

/** The package and version that an input names, if it is not a path. */
function packageNamedBy(input: string): { id: string; version: string | undefined } | null {
  const [, id, version] = PACKAGE_NAME.exec(input.trim()) ?? [];
  return id === undefined || ASSEMBLY_FILE.test(input) || FILE_NAME.test(input) || existsSync(input) ? null : { id, version };
}

/** A project's dependency is left out where it is also named, or where an earlier project has it. */
export function withoutRepeats<T extends Pick<LocatedAssembly, 'path' | 'isDependency'>>(assemblies: readonly T[]): T[] {
  const seen = new Set(assemblies.flatMap(({ path, isDependency }) => (isDependency ? [] : path)));
  return assemblies.filter(({ path, isDependency }) => !isDependency || (!seen.has(path) && seen.add(path)));
}

export function isNameOrProject(input: string): boolean {
  return packageNamedBy(input) !== null || buildFilesAt(input).length > 0;
}

/** The file that a package's name stands for, or else the input as it is. */
export function packageFileOf(input: string): string {
  if (packageNamedBy(input) === null) return input;
  const folders = foldersAround(dirname(locate(input).assemblies[0].path)).slice(0, MAX_PACKAGE_DEPTH);
  const files = folders.flatMap((folder) => entriesOf(folder).flatMap((name) => (/\.nupkg$/i.test(name) ? join(folder, name) : [])));
  return files[0] ?? input;
}

/** Never empty. Throws an error that tells why the input gives no assembly, and what to run if a command would mend that. */
export function locate(input: string, options: LocateOptions = {}): Located {
  const buildFiles = buildFilesAt(input);
  if (buildFiles.length > 0) return locateProjects(buildFiles, options);
  const named = packageNamedBy(input);
  if (named === null) return plain(assemblyPaths(input, options));
  return locateByName(named.id, named.version, contextOf(options), options);
}

// Finds what a project built without running MSBuild. Each build leaves its assembly in an intermediate folder, as in
// `obj/Debug/net10.0`, beside a list of all the files that it wrote.

import { existsSync } from 'node:fs';
import { basename, dirname, join, posix, relative, sep } from 'node:path';
import { DiskFolder, statOf } from '../files.ts';
import { pathFrom, readText } from './project-files.ts';
import { intermediateFolder } from './restore.ts';

export interface Build {
  readonly assembly: string;
  /** The names of its intermediate folders, as in Debug and net10.0. */
  readonly variant: readonly string[];
  readonly time: number;
}

/** Deep enough for `x64/Debug/net10.0/win-x64`. */
const MAX_VARIANT_DEPTH = 4;
const FILE_LIST = '.filelistabsolute.txt';

function withSlashes(path: string): string {
  return path.replaceAll('\\', '/');
}

/** The copy in the output folder, which has its dependencies and configuration beside it. */
function outputOf(project: string, builtAs: string, list: string): string | undefined {
  const folder = dirname(list);
  const written = readText(list).split(/\r?\n/).map(withSlashes);
  const intermediate = `${withSlashes(folder).replace(/^.*(?=\/obj\/)/, '')}/`;
  const compiled = written.find((path) => /\.(dll|exe)$/i.test(path) && `${posix.dirname(path)}/`.endsWith(intermediate));
  if (compiled === undefined) return undefined;
  const name = posix.basename(compiled);
  const copies = written.filter((path) => path.endsWith(`/${name}`) && !path.includes(intermediate) && !path.endsWith(`/ref/${name}`));
  const moved = copies.map((path) => pathFrom(dirname(project), posix.relative(`/${posix.dirname(withSlashes(builtAs))}`, `/${path}`)));
  // If the project was moved and then restored, nothing tells where it was built.
  const usual = join(dirname(project), 'bin', relative(intermediateFolder(project), folder), name);
  const isInside = (path: string): boolean => path.startsWith(dirname(project) + sep);
  return [...moved.filter(isInside), usual, ...moved].find(existsSync);
}

/** Newest first. `builtAs` is the path that the project had when it was built. */
export function buildsOf(project: string, builtAs: string): Build[] {
  const intermediate = new DiskFolder(intermediateFolder(project), MAX_VARIANT_DEPTH);
  const lists = intermediate.names.filter((name) => basename(name).toLowerCase() === basename(project).toLowerCase() + FILE_LIST);
  const builds = lists.flatMap((list): Build[] => {
    const assembly = outputOf(project, builtAs, intermediate.pathOf(list));
    const variant = posix.dirname(list).split(/[/_]/);
    return assembly === undefined ? [] : [{ assembly, variant, time: statOf(assembly)?.mtimeMs ?? 0 }];
  });
  return builds.sort((a, b) => b.time - a.time);
}

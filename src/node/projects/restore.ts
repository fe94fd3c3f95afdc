// What a restore wrote about a project, in `project.assets.json`: the packages that it resolved for each target framework.

import { existsSync } from 'node:fs';
import { dirname, join, parse } from 'node:path';
import { ASSEMBLY_FILE } from '../../library/inputs.ts';
import { fieldsOf, parseJson } from '../../library/json.ts';
import { readInput } from '../files.ts';
import { nugetPackages } from '../installed.ts';
import { foldersAround, pathFrom } from './project-files.ts';

export interface ResolvedPackage {
  readonly id: string;
  readonly version: string;
  /** Undefined if it has left the cache since. */
  readonly folder: string | undefined;
  /** The assemblies that run, within the folder. A package that is only compiled against gives those. */
  readonly files: readonly string[];
}

export interface RestoredTarget {
  /** As the project writes it, which is also the name of its output folder. */
  readonly alias: string;
  readonly framework: string;
  readonly packages: readonly ResolvedPackage[];
  /** The project files that it refers to, directly or not. */
  readonly projects: readonly string[];
}

export interface Restore {
  /** Where the project was then. It may have been moved or copied since. */
  readonly projectPath: string;
  readonly targets: readonly RestoredTarget[];
}

export const ASSETS_FILE = 'project.assets.json';
const LONG_FAMILIES: Readonly<Record<string, string>> = { '.NETCoreApp': 'netcoreapp', '.NETStandard': 'netstandard' };

/** `obj` beside the project, or its folder under `artifacts/obj` where the build puts all output in one place. */
export function intermediateFolder(project: string): string {
  const { dir, name } = parse(project);
  const candidates = [join(dir, 'obj'), ...foldersAround(dir).map((folder) => join(folder, 'artifacts', 'obj', name))];
  return candidates.find((folder) => existsSync(join(folder, ASSETS_FILE))) ?? candidates[0];
}

/** Older frameworks are written in full, as in `.NETFramework,Version=v4.7.2`. */
function shortName(target: string): string {
  const [, family, version] = /^(\.NET\w+),Version=v([\d.]+)/.exec(target) ?? [];
  if (family === undefined) return target;
  return family === '.NETFramework' ? `net${version.replaceAll('.', '')}` : (LONG_FAMILIES[family] ?? 'net') + version;
}

/** Null if there is no such file, as for a project that uses `packages.config`. */
export function readRestore(project: string): Restore | null {
  const path = join(intermediateFolder(project), ASSETS_FILE);
  if (!existsSync(path)) return null;
  const assets = parseJson(readInput(path));
  const restore = fieldsOf(fieldsOf(assets.project).restore);
  const caches = [...Object.keys(fieldsOf(assets.packageFolders)), ...nugetPackages()];
  const declared = Object.entries(fieldsOf(restore.frameworks));

  const targetOf = (name: string, entries: [string, unknown][]): RestoredTarget => {
    const [key = shortName(name), details] = declared.find(([other]) => other === shortName(name)) ?? [];
    const { targetAlias = key, framework = key } = fieldsOf(details);
    const packages: ResolvedPackage[] = [];
    const projects: string[] = [];
    for (const [library, entry] of entries) {
      const { type, runtime, compile } = fieldsOf(entry);
      const { path: home = library.toLowerCase(), msbuildProject } = fieldsOf(fieldsOf(assets.libraries)[library]);
      if (typeof msbuildProject === 'string') projects.push(pathFrom(dirname(project), msbuildProject));
      if (type !== 'package') continue;
      const [id, version] = library.split('/');
      const [running, compiled] = [runtime, compile].map((group) =>
        Object.keys(fieldsOf(group)).filter((file) => ASSEMBLY_FILE.test(file)),
      );
      const folder = caches.map((cache) => join(cache, String(home))).find(existsSync);
      packages.push({ id, version, folder, files: running.length > 0 ? running : compiled });
    }
    return { alias: String(targetAlias), framework: String(framework), packages, projects };
  };
  // Each framework is listed again for each runtime identifier, after a slash.
  const targets = Object.entries(fieldsOf(assets.targets)).filter(([name]) => !name.includes('/'));
  return {
    projectPath: String(restore.projectPath ?? project),
    targets: targets.map(([name, target]) => targetOf(name, Object.entries(fieldsOf(target)))),
  };
}

// Which framework a project targets, and which of several projects may refer to which.

import type { Module } from '../../symbols/module.ts';
import { compareVersions, FIRST_UNIFIED_VERSION, projectTarget, type Target } from '../../symbols/target.ts';
import { assembliesInXaml } from '../../xaml/resources.ts';

export function moniker({ family, version }: Target, isForWindows: boolean): string {
  if (family === 'framework') return `net${version.join('')}`;
  if (family === 'standard') return `netstandard${version.join('.')}`;
  return version[0] < FIRST_UNIFIED_VERSION ? `netcoreapp${version.join('.')}` : `net${version.join('.')}${isForWindows ? '-windows' : ''}`;
}

function mayUse(user: Target, used: Target): boolean {
  if (user.family === used.family) return compareVersions(used.version, user.version) <= 0;
  if (used.family !== 'standard') return false;
  const isAtLeast = (...version: number[]): boolean => compareVersions(user.version, version) >= 0;
  if (compareVersions(used.version, [2, 0]) > 0) return user.family === 'core' && isAtLeast(3);
  return user.family === 'core' ? isAtLeast(2) : isAtLeast(4, 6, 1);
}

/** For each assembly, the others that its project refers to. MSBuild refuses a cycle or a newer framework, so those are left out. */
export function projectGraph(modules: readonly Module[]): Map<Module, Module[]> {
  const graph = new Map(modules.map((module): [Module, Module[]] => [module, []]));
  const reaches = (from: Module, to: Module): boolean => {
    const seen = new Set([from]);
    for (const module of seen) for (const next of graph.get(module) ?? []) seen.add(next);
    return seen.has(to);
  };
  for (const [user, edges] of graph) {
    const names = [...user.file.references().map(({ name }) => name), ...assembliesInXaml(user)];
    for (const name of new Set(names.map((other) => other.toLowerCase()))) {
      const used = modules.find((other) => other.name.toLowerCase() === name && mayUse(projectTarget(user), projectTarget(other)));
      if (used && !reaches(used, user)) edges.push(used);
    }
  }
  return graph;
}

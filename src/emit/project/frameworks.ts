// Which framework a project targets, and which of several projects may refer to which.

import type { Module } from '../../symbols/module.ts';
import { compareVersions, FIRST_UNIFIED_VERSION, projectTarget, type Target } from '../../symbols/target.ts';
import { assembliesInXaml } from '../../xaml/resources.ts';

/** The systems that the SDK has a target for. */
const PLATFORM = /^(windows|android|ios|maccatalyst|macos|tvos|browser)((?:\d+\.){1,3}\d+)?$/i;
/** What the SDK adds by itself to a project for one of them. */
export const PLATFORM_ASSEMBLY =
  /^(Microsoft\.Windows\.(SDK\.NET|UI\.Xaml)|WinRT\.Runtime|Mono\.Android(\..+)?|Java\.Interop|Microsoft\.(iOS|MacCatalyst|macOS|tvOS))$/;

/** As a moniker ends, as in `windows10.0.19041.0`; empty for an assembly that runs anywhere. */
export function platformOf({ assembly }: Module): string {
  const declared = assembly.attribute('System.Runtime.Versioning.TargetPlatformAttribute')?.firstString ?? '';
  return PLATFORM.test(declared) ? declared.toLowerCase().replace(/^(windows)7\.0$|^(browser).*/, '$1$2') : '';
}

export function usesWindowsForms({ file }: Module): boolean {
  return file.references().some(({ name }) => name === 'System.Windows.Forms');
}

export function moniker({ family, version }: Target, platform: string): string {
  if (family === 'framework') return `net${version.join('')}`;
  if (family === 'standard') return `netstandard${version.join('.')}`;
  return version[0] < FIRST_UNIFIED_VERSION ? `netcoreapp${version.join('.')}` : `net${version.join('.')}${platform && `-${platform}`}`;
}

function mayUse(user: Target, used: Target): boolean {
  if (user.family === used.family) return compareVersions(used.version, user.version) <= 0;
  if (used.family !== 'standard') return false;
  const isAtLeast = (...version: number[]): boolean => compareVersions(user.version, version) >= 0;
  if (compareVersions(used.version, [2, 0]) > 0) return user.family === 'core' && isAtLeast(3);
  return user.family === 'core' ? isAtLeast(2) : isAtLeast(4, 6, 1);
}

/** For each assembly, the others that its project refers to. MSBuild refuses a cycle or a newer framework, so those are left out. */
export function projectGraph(modules: readonly Module[], alsoUsedBy: (user: Module) => readonly string[]): Map<Module, Module[]> {
  const graph = new Map(modules.map((module): [Module, Module[]] => [module, []]));
  const reaches = (from: Module, to: Module): boolean => {
    const seen = new Set([from]);
    for (const module of seen) for (const next of graph.get(module) ?? []) seen.add(next);
    return seen.has(to);
  };
  for (const [user, edges] of graph) {
    const names = [...user.file.references().map(({ name }) => name), ...assembliesInXaml(user), ...alsoUsedBy(user)];
    for (const name of new Set(names.map((other) => other.toLowerCase()))) {
      const used = modules.find((other) => other.name.toLowerCase() === name && mayUse(projectTarget(user), projectTarget(other)));
      if (used && !reaches(used, user)) edges.push(used);
    }
  }
  return graph;
}

import type { Module } from './module.ts';

/** The family and version of framework that an assembly was built for. */
export interface Target {
  readonly family: 'core' | 'standard' | 'framework';
  readonly version: readonly number[];
  /** Otherwise the version is that of the core library that it refers to, which several releases may share. */
  readonly isDeclared: boolean;
}

export const FIRST_UNIFIED_VERSION = 5;

const FAMILIES = new Map<string, Target['family']>([
  ['.NETCoreApp', 'core'],
  ['.NETStandard', 'standard'],
  ['.NETFramework', 'framework'],
]);

export function parseVersion(text: string): number[] {
  return /\d+(\.\d+)*/.exec(text)?.[0].split('.').map(Number) ?? [];
}

export function compareVersions(a: readonly number[], b: readonly number[]): number {
  for (let i = 0; i < Math.max(a.length, b.length); i++) if ((a[i] ?? 0) !== (b[i] ?? 0)) return (a[i] ?? 0) - (b[i] ?? 0);
  return 0;
}

/** By its `TargetFramework` attribute, or else by the core library that it refers to or is. Loads no reference. */
export function targetOf(module: Module): Target {
  const declared = module.targetFramework ?? '';
  const [family, version] = [FAMILIES.get(declared.split(',')[0]), parseVersion(declared)];
  if (family && version.length > 1) return { family, version, isDeclared: true };
  const names = [...module.file.references(), module.file.identity];
  const versionOf = (name: string): number[] | undefined => names.find((other) => other.name === name)?.version.slice(0, 2);
  const [core, standard] = [versionOf('System.Runtime') ?? versionOf('System.Private.CoreLib'), versionOf('netstandard')];
  if (core) return { family: 'core', version: core, isDeclared: false };
  if (standard) return { family: 'standard', version: standard, isDeclared: false };
  return { family: 'framework', version: versionOf('mscorlib') ?? [4], isDeclared: false };
}

/** Where the assembly does not say, the latest release that its core library's version allows. */
export function projectTarget(module: Module): Target {
  const target = targetOf(module);
  if (target.isDeclared) return target;
  if (target.family === 'framework') return { ...target, version: [4, 8] };
  return target.family === 'core' && target.version[0] < FIRST_UNIFIED_VERSION
    ? { ...target, family: 'standard', version: [2, 0] }
    : target;
}

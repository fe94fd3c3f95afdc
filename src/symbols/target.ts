import type { AssemblyFile } from '../metadata/assembly-file.ts';
import { EARLIER_TARGETS, type EarlierTarget, type FrameworkApi, isFormerPackage } from '../metadata/framework.ts';
import type { Module } from './module.ts';

/** The family and version of framework that an assembly was built for. */
export interface Target {
  readonly family: 'core' | 'standard' | 'framework';
  readonly version: readonly number[];
  /** Otherwise the version is that of the core library that it refers to, which several releases may share. */
  readonly isDeclared: boolean;
}

export const FIRST_UNIFIED_VERSION = 5;

const targets = new WeakMap<Module, Target>();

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
  let target = targets.get(module);
  if (target === undefined) {
    target = readTarget(module);
    targets.set(module, target);
  }
  return target;
}

function readTarget(module: Module): Target {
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

/**
 * Whether its project may use what came with .NET Core 2.1 and .NET Standard 2.1. The references at hand do not tell, as a later
 * framework often stands in for an earlier one.
 */
export function isAtLeastStandard21(module: Module): boolean {
  const { family, version } = projectTarget(module);
  return family !== 'framework' && compareVersions(version, [2, 1]) >= 0;
}

/** The earliest that has all of a target's API. Null for the newest .NET, and where the target is only a guess. */
export function earlierTarget({ family, version: [major, minor = 0], isDeclared }: Target): EarlierTarget | null {
  if (family === 'framework') return isDeclared ? 'net48' : null;
  if (family === 'standard') return major === 2 && minor > 0 ? 'netstandard2.1' : 'netstandard2.0';
  if (major < FIRST_UNIFIED_VERSION) return 'netcoreapp3.1';
  return EARLIER_TARGETS.find((moniker) => moniker === `net${major}.0`) ?? null;
}

/** The built-in description as it stands in for an input's framework. */
export function describedFor(api: FrameworkApi, input: Module): (assemblyName: string) => AssemblyFile | null {
  const target = targetOf(input);
  return (name) =>
    hasFormerPackage(input, name)
      ? api.findFormerPackage(name)
      : api.find(name, usesLaterRelease(input, name) ? null : earlierTarget(target));
}

/** Whether an assembly that is a package for earlier targets is part of the input's framework. */
export function hasFormerPackage(input: Module, assemblyName: string): boolean {
  if (!isFormerPackage(assemblyName)) return false;
  const target = targetOf(input);
  return target.family === 'core' && earlierTarget(target) === null && !usesLaterRelease(input, assemblyName);
}

/** An application may have a later release of one of the framework's assemblies, from its package. */
export function usesLaterRelease(input: Module, assemblyName: string): boolean {
  const major = input.file.references().find(({ name }) => name === assemblyName)?.version[0] ?? 0;
  const { family, version } = targetOf(input);
  return major >= FIRST_UNIFIED_VERSION && (family !== 'core' || major > version[0]);
}

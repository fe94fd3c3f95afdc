// Where an application's assemblies come from when it runs.

import type { Binding } from '../../analysis/linking/linker.ts';
import { AssemblyFile, type AssemblyName } from '../../metadata/assembly-file.ts';
import { Entry } from '../../metadata/containers/archive.ts';
import type { Target } from '../../symbols/target.ts';
import type { AssemblyFolder } from '../inputs.ts';
import { publicKeyToken } from '../public-key-token.ts';

export interface InstalledFramework {
  /** As in `Microsoft.NETCore.App 10.0.1`. */
  readonly label: string;
  readonly version: readonly number[];
  /** Whether it only resembles what was asked for, as Mono does .NET Framework. */
  readonly isStandIn: boolean;
  find(reference: AssemblyName): AssemblyFile | null;
}

/** What is installed where the check runs. */
export interface Machine {
  /** As .NET names runtime identifiers, the most specific first. */
  readonly runtimeIds: readonly string[];
  /** The release that is closest to `version`. */
  sharedFramework(name: string, version: readonly number[]): InstalledFramework | null;
  netFramework(version: readonly number[]): InstalledFramework | null;
}

/** A folder, on disk or in a container, and the assembly in it that is started. */
export interface Site {
  readonly main: AssemblyFile;
  readonly entry: Entry;
  readonly target: Target;
  readonly folder: AssemblyFolder;
  readonly machine: Machine;
  /** Finds a reference as the decompiler does, in any place and version. */
  lookAnywhere(reference: AssemblyName): AssemblyFile | null;
}

export interface Deployment extends Binding {
  readonly frameworks: readonly string[];
  readonly notes: readonly string[];
  /** The names of the assemblies that the application says it has, besides .NET's own. */
  readonly declared: readonly string[];
  resolve(reference: AssemblyName): AssemblyFile | null;
  /** Whether a file that `resolve` gave is the application's to get right. */
  isOwn(file: AssemblyFile): boolean;
}

export const NO_MACHINE: Machine = { runtimeIds: [], sharedFramework: () => null, netFramework: () => null };

const FRAMEWORK_KEYS = ['b77a5c561934e089', 'b03f5f7f11d50a3a', '31bf3856ad364e35'];
const CORE_KEYS = ['cc7b13ffcd2ddd51', 'adb9793829ddae60', '7cec85d7bea7798e'];
/** .NET Framework has these since 4.7.1, though they are signed as .NET's are. */
const FRAMEWORK_FACADES = ['netstandard', 'System.ValueTuple'];

/** Whether it is signed as the assemblies of that family of .NET are. */
export function mayBeOfFramework(name: AssemblyName, family: Target['family']): boolean {
  const token = publicKeyToken(name)?.toLowerCase() ?? '';
  return FRAMEWORK_KEYS.includes(token) || FRAMEWORK_FACADES.includes(name.name) || (family !== 'framework' && CORE_KEYS.includes(token));
}

/** By a path that a configuration file gives, which may not leave the folder. Null if there is no such assembly. */
export function assemblyUnder({ entry }: Pick<Site, 'entry'>, path: string): AssemblyFile | null {
  const name = path.replaceAll('\\', '/');
  if (/^\/|:|(^|\/)\.\.(\/|$)/.test(name)) return null;
  try {
    return AssemblyFile.at(entry.sibling(name) ?? new Entry(entry.archive, entry.folder + name));
  } catch {
    return null;
  }
}

export function versionText({ version }: AssemblyName): string {
  return version.join('.');
}

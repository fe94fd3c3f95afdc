// The frameworks that are installed here, for checking an application against.

import { basename, join } from 'node:path';
import type { CheckResult } from '../analysis/answers.ts';
import type { Decompiler } from '../library/decompiler.ts';
import { checkModules } from '../library/deployment/check.ts';
import type { InstalledFramework, Machine } from '../library/deployment/deployment.ts';
import { originalsOf, ownAmong } from '../library/explore.ts';
import { AssemblyFolder } from '../library/inputs.ts';
import type { AssemblyFile } from '../metadata/assembly-file.ts';
import { parseVersion } from '../symbols/target.ts';
import { DiskFolder, readReference } from './files.ts';
import { closestVersion, dotnetRoots, frameworkFolders, gacFolders } from './installed.ts';
import { THIS_PLATFORM } from './platform.ts';

const SYSTEMS: Partial<Record<NodeJS.Platform, string>> = { win32: 'win', darwin: 'osx' };
const FRAMEWORK_NAME = /^\w+(\.\w+)*$/;

function folderAt(path: string): AssemblyFolder {
  return new AssemblyFolder(new DiskFolder(path), '', readReference);
}

function firstIn(folders: readonly AssemblyFolder[], name: string): AssemblyFile | null {
  return folders.reduce<AssemblyFile | null>((found, folder) => found ?? folder.find(name), null);
}

function sharedFramework(name: string, version: readonly number[]): InstalledFramework | null {
  const [path] = FRAMEWORK_NAME.test(name)
    ? closestVersion(
        dotnetRoots().map((root) => join(root, 'shared', name)),
        version.slice(0, 2),
      )
    : [];
  if (path === undefined) return null;
  const [folder, release] = [folderAt(path), basename(path)];
  return {
    label: `${name} ${release}`,
    version: parseVersion(release),
    isStandIn: false,
    find: (reference) => folder.find(reference.name),
  };
}

function netFramework(version: readonly number[]): InstalledFramework | null {
  const folders = frameworkFolders(THIS_PLATFORM, version).map(folderAt);
  const core = firstIn(folders, 'mscorlib');
  if (core === null) return null;
  const isMono = /[\\/]mono[\\/]/i.test(core.path);
  return {
    label: isMono ? 'Mono' : '.NET Framework',
    version,
    isStandIn: isMono,
    find: ({ name, version: wanted }) => firstIn(folders, name) ?? (isMono ? null : firstIn(gacFolders(name, wanted).map(folderAt), name)),
  };
}

function thisMachine(): Machine {
  const system = SYSTEMS[process.platform] ?? process.platform;
  const runtimeIds = [system, ...(system === 'win' ? [] : ['unix'])].flatMap((name) => [`${name}-${process.arch}`, name]);
  return { runtimeIds: [...runtimeIds, 'any'], sharedFramework, netFramework };
}

export function checkHere(assemblies: readonly Decompiler[]): CheckResult {
  return checkModules(originalsOf(ownAmong(assemblies)), thisMachine());
}

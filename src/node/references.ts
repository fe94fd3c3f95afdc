import { dirname, resolve } from 'node:path';
import { isBuiltFor, sharedFrameworkAt } from '../emit/project/references.ts';
import { EmbeddedFiles } from '../library/embedded.ts';
import { AssemblyFolder, EmbeddedReferences, isTrimmed } from '../library/inputs.ts';
import { type OperatingSystem, parseSystem } from '../library/monikers.ts';
import type { AssemblyFile, AssemblyName } from '../metadata/assembly-file.ts';
import { FrameworkApi } from '../metadata/framework.ts';
import type { Module } from '../symbols/module.ts';
import { compareVersions, describedFor, projectTarget, type Target, targetOf } from '../symbols/target.ts';
import { isolatedModule, type ReferenceResolver, TypeSystem } from '../symbols/type-system.ts';
import { DiskFolder, readAssemblies, readDotnetApi, readReference, realPathOf } from './files.ts';
import { gacFolders, installedFolders } from './installed.ts';
import { dependencyFolders, nuspecFolders, packageFolders } from './nuget-cache.ts';

const FRAMEWORK_NAME = /^(system|microsoft\.(csharp|visualbasic|win32)|mscorlib|netstandard|windowsbase)(\.|$)/i;
const CORE_LIBRARIES = { core: 'System.Runtime', standard: 'netstandard', framework: 'mscorlib' };

function operatingSystemOf({ assembly }: Module): OperatingSystem | undefined {
  return parseSystem(assembly.attribute('System.Runtime.Versioning.TargetPlatformAttribute')?.firstString ?? '');
}

/** The installed folders, less those of ASP.NET Core and the Windows desktop where the input is not built for them. */
function fittingFolders(installed: readonly string[], module: Module): string[] {
  return installed.filter((folder) => {
    const shared = sharedFrameworkAt(folder);
    return shared === undefined || (targetOf(module).family === 'core' && isBuiltFor(module, shared));
  });
}

function isOlder({ identity: { version } }: AssemblyFile, target: Target): boolean {
  return version[0] < target.version[0];
}

/** Finds references on disk. What it has read is kept, so that one serves many inputs. */
export class ReferenceFolders {
  private readonly referencePaths: readonly string[];
  private readonly folders = new Map<string, AssemblyFolder>();
  private readonly api = new FrameworkApi(readDotnetApi);

  constructor(referencePaths: readonly string[] = []) {
    this.referencePaths = referencePaths;
  }

  /** docs/inputs.md lists the places in their order. */
  resolverFor(input: AssemblyFile): ReferenceResolver {
    const module = isolatedModule(input);
    const target = targetOf(module);
    const described = describedFor(this.api, module);
    const prefersApi = isTrimmed(input);
    const embedded = new EmbeddedReferences(input);
    const framework = new Set<AssemblyFile>();
    let near: readonly AssemblyFolder[] | undefined;
    let dependencies: readonly string[] | undefined;
    let installed: readonly string[] | undefined;
    let fitting: readonly string[] | undefined;
    let listed: readonly string[] | undefined;

    const asFramework = (file: AssemblyFile | null): AssemblyFile | null => {
      if (file && FRAMEWORK_NAME.test(file.identity.name)) framework.add(file);
      return file;
    };
    const nearby = (name: string): AssemblyFile | null => {
      near ??= [...[...this.referencePaths, ...input.projectFolders].map((path) => this.folderAt(path)), ...this.homesOf(input)];
      const folder = near.find((candidate) => candidate.find(name));
      const file = folder?.find(name) ?? embedded.find(name, FRAMEWORK_NAME.test(name));
      return FRAMEWORK_NAME.test(name) && folder?.find(CORE_LIBRARIES[target.family]) ? asFramework(file) : file;
    };
    const elsewhere = (reference: AssemblyName): AssemblyFile | null => {
      const { name, version } = reference;
      const user = { ...target, system: operatingSystemOf(module) };
      dependencies ??= dependencyFolders(input);
      installed ??= installedFolders(target);
      fitting ??= fittingFolders(installed, module);
      const inGac = (): AssemblyFile | null => this.firstIn(gacFolders(name, version), name);
      const inListed = (): AssemblyFile | null => {
        listed ??= nuspecFolders(input, user);
        return this.firstIn(listed, name);
      };
      const inPackage = (): AssemblyFile | null => inListed() ?? this.firstIn(packageFolders(reference, user), name);
      // The GAC has assemblies of the same names as .NET's, which suit only .NET Framework.
      const standIn = (): AssemblyFile | null => (target.family === 'framework' ? inGac() : null) ?? described(name) ?? inGac();
      const isCore = target.family === 'core';
      // A portable library passes for .NET, but the packages that it lists are only the parts of its framework.
      const own = (): AssemblyFile | null => {
        const file = projectTarget(module).family === 'core' ? inListed() : null;
        // A build takes the framework's assembly where a package has an older one.
        return file && compareVersions(file.identity.version, version) >= 0 ? file : null;
      };
      const found = this.firstIn(dependencies, name) ?? own() ?? asFramework(this.firstIn(fitting, name));
      // An older .NET than the input's lacks some of what it uses.
      const isOutdated = isCore && found !== null && framework.has(found) && isOlder(found, target) && version[0] === target.version[0];
      if (found) return (isOutdated ? asFramework(described(name)) : null) ?? found;
      const foreign = this.firstIn(installed, name);
      if (!foreign) return asFramework(standIn()) ?? inPackage();
      // Another framework's copy of a package is built for that framework's own version of .NET.
      return isCore && foreign.identity.version[0] === version[0] ? asFramework(foreign) : (inPackage() ?? asFramework(foreign));
    };
    return {
      resolve: (reference) => asFramework(prefersApi ? described(reference.name) : null) ?? nearby(reference.name) ?? elsewhere(reference),
      isFramework: (file) => framework.has(file),
    };
  }

  /** The folder that holds the input, and for one in a container also the folder that holds the container. */
  private homesOf({ entry, path }: AssemblyFile): AssemblyFolder[] {
    if (entry === null || entry.archive instanceof DiskFolder) return this.foldersOf(path);
    const key = entry.archive.pathOf(entry.folder);
    const folder = this.folders.get(key) ?? new AssemblyFolder(entry.archive, entry.folder);
    this.folders.set(key, folder);
    const { archive } = entry;
    return [folder, ...(archive instanceof EmbeddedFiles ? this.homesOf(archive.host) : this.foldersOf(archive.path))];
  }

  /** The folder that holds a file, and for a link also the one that holds its target. */
  private foldersOf(file: string): AssemblyFolder[] {
    const [own, target] = [dirname(file), dirname(realPathOf(file))];
    return (target === realPathOf(own) ? [own] : [own, target]).map((folder) => this.folderAt(folder));
  }

  private folderAt(path: string): AssemblyFolder {
    const folder = this.folders.get(path) ?? new AssemblyFolder(new DiskFolder(resolve(path)), '', readReference);
    this.folders.set(path, folder);
    return folder;
  }

  private firstIn(paths: readonly string[], name: string): AssemblyFile | null {
    for (const path of paths) {
      const found = this.folderAt(path).find(name);
      if (found) return found;
    }
    return null;
  }
}

/** Opens an assembly on disk, with its references found as the command line finds them. */
export function openTypeSystem(path: string, referencePaths: readonly string[] = []): TypeSystem {
  const [file] = readAssemblies(path);
  return new TypeSystem(file, new ReferenceFolders(referencePaths).resolverFor(file));
}

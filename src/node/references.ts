import { dirname, join, resolve } from 'node:path';
import { AssemblyFile, type AssemblyName } from '../metadata/assembly-file.ts';
import { targetOf } from '../symbols/target.ts';
import { type ReferenceResolver, TypeSystem } from '../symbols/type-system.ts';
import { entriesOf, readInput, readReference } from './files.ts';
import { gacFolders, installedFolders } from './installed.ts';

const EXTENSIONS = ['.dll', '.exe', '.winmd'];
const FRAMEWORK_FILE = /^(system|microsoft\.(csharp|visualbasic|win32)|mscorlib|netstandard|windowsbase)(\..+)?\.dll$/;
const CORE_LIBRARIES = { core: 'system.runtime.dll', standard: 'netstandard.dll', framework: 'mscorlib.dll' };

/** The assemblies in one folder, by name in any letter case. */
class Folder {
  private readonly path: string;
  private readonly entries = new Map<string, string>();
  private readonly files = new Map<string, AssemblyFile | null>();

  constructor(path: string) {
    this.path = path;
    for (const entry of entriesOf(path)) this.entries.set(entry.toLowerCase(), entry);
  }

  has(lowerFileName: string): boolean {
    return this.entries.has(lowerFileName);
  }

  frameworkNames(): string[] {
    return [...this.entries.keys()].filter((name) => FRAMEWORK_FILE.test(name)).map((name) => name.slice(0, -'.dll'.length));
  }

  find(lowerName: string): AssemblyFile | null {
    for (const extension of EXTENSIONS) {
      const entry = this.entries.get(lowerName + extension);
      const file = entry === undefined ? null : this.read(entry);
      if (file?.identity.name.toLowerCase() === lowerName) return file;
    }
    return null;
  }

  private read(entry: string): AssemblyFile | null {
    let file = this.files.get(entry);
    if (file === undefined) {
      try {
        file = readReference(join(this.path, entry));
      } catch {
        // A native or damaged file of the right name: the search goes on, and a miss is reported.
        file = null;
      }
      this.files.set(entry, file);
    }
    return file;
  }
}

/** Finds references on disk. What it has read is kept, so that one serves many inputs. */
export class ReferenceFolders {
  private readonly referencePaths: readonly string[];
  private readonly folders = new Map<string, Folder>();

  constructor(referencePaths: readonly string[] = []) {
    this.referencePaths = referencePaths;
  }

  /** Looks in the reference paths, then in the input's folder, then in what is installed for its target. */
  resolverFor(input: AssemblyFile): ReferenceResolver {
    const given = [...this.referencePaths, dirname(input.path)];
    const target = targetOf(new TypeSystem(input, { resolve: () => null }).main);
    let installed: readonly string[] | undefined;
    let framework: readonly AssemblyFile[] | undefined;

    const search = <T>(look: (folder: Folder) => T | null): T | null => {
      const near = this.firstIn(given, look);
      if (near !== null) return near;
      installed ??= installedFolders(target);
      return this.firstIn(installed, look);
    };
    const listFramework = (): AssemblyFile[] => {
      const core = CORE_LIBRARIES[target.family];
      const names = search((folder) => (folder.has(core) ? folder.frameworkNames() : null)) ?? [];
      // Each goes through the search, so that a name means one file whichever way it is reached first.
      return names.flatMap((name) => (name === input.identity.name.toLowerCase() ? [] : (search((folder) => folder.find(name)) ?? [])));
    };
    return {
      resolve: ({ name, version }: AssemblyName) => {
        const look = (folder: Folder): AssemblyFile | null => folder.find(name.toLowerCase());
        return search(look) ?? this.firstIn(gacFolders(name, version), look);
      },
      framework: () => {
        framework ??= listFramework();
        return framework;
      },
    };
  }

  private firstIn<T>(paths: readonly string[], look: (folder: Folder) => T | null): T | null {
    for (const path of paths) {
      let folder = this.folders.get(path);
      if (!folder) {
        folder = new Folder(resolve(path));
        this.folders.set(path, folder);
      }
      const found = look(folder);
      if (found !== null) return found;
    }
    return null;
  }
}

/** Opens an assembly on disk, with its references found as the command line finds them. */
export function openTypeSystem(path: string, referencePaths: readonly string[] = []): TypeSystem {
  const file = AssemblyFile.fromPe(readInput(path), path);
  return new TypeSystem(file, new ReferenceFolders(referencePaths).resolverFor(file));
}

import { dirname, join, resolve } from 'node:path';
import { AssemblyFile, type AssemblyName } from '../metadata/assembly-file.ts';
import { FrameworkApi } from '../metadata/framework.ts';
import { targetOf } from '../symbols/target.ts';
import { type ReferenceResolver, TypeSystem } from '../symbols/type-system.ts';
import { entriesOf, readDotnetApi, readInput, readReference } from './files.ts';
import { gacFolders, installedFolders } from './installed.ts';

const EXTENSIONS = ['.dll', '.exe', '.winmd'];
const FRAMEWORK_NAME = /^(system|microsoft\.(csharp|visualbasic|win32)|mscorlib|netstandard|windowsbase)(\.|$)/i;
const CORE_LIBRARIES = { core: 'System.Runtime', standard: 'netstandard', framework: 'mscorlib' };

/** The assemblies in one folder, by name in any letter case. */
class Folder {
  private readonly path: string;
  private readonly entries = new Map<string, string>();
  private readonly files = new Map<string, AssemblyFile | null>();

  constructor(path: string) {
    this.path = path;
    for (const entry of entriesOf(path)) this.entries.set(entry.toLowerCase(), entry);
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
  private readonly api = new FrameworkApi(readDotnetApi);

  constructor(referencePaths: readonly string[] = []) {
    this.referencePaths = referencePaths;
  }

  /** Looks in the reference paths, the input's folder, what is installed for its target, and our own description of .NET. */
  resolverFor(input: AssemblyFile): ReferenceResolver {
    const given = [...this.referencePaths, dirname(input.path)];
    const target = targetOf(new TypeSystem(input, { resolve: () => null }).main);
    const framework = new Set<AssemblyFile>();
    let installed: readonly string[] | undefined;
    const resolve = ({ name, version }: AssemblyName): AssemblyFile | null => {
      const near = this.firstIn(given, name);
      installed ??= near ? undefined : installedFolders(target);
      const file = near ?? this.firstIn(installed ?? [], name) ?? this.firstIn(gacFolders(name, version), name) ?? this.api.find(name);
      if (file && FRAMEWORK_NAME.test(name) && (!near || this.firstIn([dirname(near.path)], CORE_LIBRARIES[target.family]))) framework.add(file);
      return file;
    };
    return { resolve, framework: () => [...framework], isFramework: (file) => framework.has(file) };
  }

  private firstIn(paths: readonly string[], name: string): AssemblyFile | null {
    for (const path of paths) {
      let folder = this.folders.get(path);
      if (!folder) {
        folder = new Folder(resolve(path));
        this.folders.set(path, folder);
      }
      const found = folder.find(name.toLowerCase());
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

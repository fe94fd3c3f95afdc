// A project as its last restore and build left it.

import { existsSync } from 'node:fs';
import { dirname, join, parse, relative } from 'node:path';
import { reasonOf } from '../../library/errors.ts';
import { bestMoniker, parseMoniker } from '../../library/monikers.ts';
import { BadImageError } from '../../metadata/blob.ts';
import { isFrameworkAssembly } from '../../metadata/framework.ts';
import { dependenciesOf } from '../deps-json.ts';
import { statOf } from '../files.ts';
import { type Build, buildsOf } from './builds.ts';
import { ASSETS_FILE, intermediateFolder, type Restore, type RestoredTarget, readRestore } from './restore.ts';

/** Copying a folder gives its files times a little apart. */
const CLOCK_SLACK_MS = 2000;

/** A path as it is typed into any shell. */
export function shellWord(path: string): string {
  return /^[\w./\\:@+-]+$/.test(path) ? path : `"${path}"`;
}

/** A build takes .NET's own copy of an assembly over that of an older package. The restore lists that package, and `.deps.json` does not. */
function withoutSuperseded(target: RestoredTarget, { assembly }: Build): RestoredTarget {
  const isOfDotnet = (file: string): boolean => isFrameworkAssembly(parse(file).name);
  const hasList = existsSync(assembly.replace(/\.\w+$/, '.deps.json'));
  if (!hasList || !target.packages.some(({ files }) => files.some(isOfDotnet))) return target;
  const kept = new Set(dependenciesOf(assembly).packages.flatMap(({ files }) => files));
  const packages = target.packages.map((used) => ({ ...used, files: used.files.filter((file) => !isOfDotnet(file) || kept.has(file)) }));
  return { ...target, packages };
}

export class Project {
  readonly path: string;
  /** Null if it was not restored, which an old-style project need not be. */
  readonly target: RestoredTarget | null;
  private readonly build: Build | undefined;

  /** Takes the target that is nearest to `framework`, or else the most modern of those that are built. */
  constructor(path: string, framework: string | undefined) {
    this.path = path;
    if (!existsSync(path)) throw new BadImageError(`${this.shownPath} does not exist`);
    const restore = this.readRestore();
    const builds = buildsOf(path, restore?.projectPath ?? path);
    const targets = restore?.targets ?? [];
    const mentions = ({ variant }: Build, { alias }: RestoredTarget): boolean => variant.includes(alias.toLowerCase());
    // With one target, the framework need not be part of the folder's name.
    const isUnnamed = ({ variant }: Build): boolean => targets.length <= 1 && !variant.some((part) => parseMoniker(part));
    const buildFor = (target: RestoredTarget): Build | undefined => builds.find((build) => mentions(build, target) || isUnnamed(build));
    const built = targets.filter(buildFor);
    const target = targets.length === 0 ? null : this.choose(framework === undefined && built.length > 0 ? built : targets, framework);
    this.build = target ? buildFor(target) : builds.find(isUnnamed);
    this.target = target && this.build ? withoutSuperseded(target, this.build) : target;
  }

  get shownPath(): string {
    const near = relative('', this.path);
    return near.startsWith('..') ? this.path : near;
  }

  get isBuilt(): boolean {
    return this.build !== undefined;
  }

  /** Throws if it is not built. */
  get assembly(): string {
    if (this.build === undefined) throw this.needs('build', this.target ? 'is not built' : 'is not restored or built');
    return this.build.assembly;
  }

  /** The assemblies of all its packages. Throws if one has left the cache. */
  get packageFiles(): string[] {
    return (this.target?.packages ?? []).flatMap(({ id, version, folder, files }) => {
      if (folder === undefined && files.length > 0) throw this.needs('restore', `uses ${id} ${version}, which is not in the NuGet cache`);
      return files.map((file) => join(folder ?? '', file));
    });
  }

  get packageFolders(): string[] {
    return [...new Set(this.packageFiles.map((file) => dirname(file)))];
  }

  get notes(): string[] {
    const [edited, restored] = [this.path, join(intermediateFolder(this.path), ASSETS_FILE)].map((file) => statOf(file)?.mtimeMs ?? 0);
    const isStale = Math.max(edited, restored) > (this.build?.time ?? 0) + CLOCK_SLACK_MS;
    return isStale ? [this.needs('build', 'was edited or restored after it was last built').message] : [];
  }

  needs(command: 'restore' | 'build', state: string): BadImageError {
    return new BadImageError(`${this.shownPath} ${state}; run: dotnet ${command} ${shellWord(this.shownPath)}`);
  }

  private readRestore(): Restore | null {
    try {
      return readRestore(this.path);
    } catch (error) {
      throw this.needs('restore', `has an ${ASSETS_FILE} that cannot be read (${reasonOf(error)})`);
    }
  }

  private choose(targets: readonly RestoredTarget[], wanted: string | undefined): RestoredTarget {
    const frameworks = targets.map(({ framework }) => framework);
    const user = wanted === undefined ? null : parseMoniker(wanted);
    const best = wanted === undefined || user ? bestMoniker(frameworks, user) : undefined;
    const target = targets.find(({ alias }) => alias === wanted?.toLowerCase()) ?? targets.find(({ framework }) => framework === best);
    if (target) return target;
    throw new BadImageError(`${this.shownPath} has no build for ${wanted}; it has ${targets.map(({ alias }) => alias).join(', ')}`);
  }
}

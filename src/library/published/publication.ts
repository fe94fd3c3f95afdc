// Sorts the files beside an assembly into those that its build makes again, those that its project must carry, and those left out.

import type { Asset } from '../../emit/project/assets.ts';
import type { Setting } from '../../emit/project/msbuild.ts';
import type { Publication } from '../../emit/project/project-file.ts';
import { isFrameworkFile, reachedModules } from '../../emit/referenced.ts';
import type { AssemblyFile } from '../../metadata/assembly-file.ts';
import { BadImageError } from '../../metadata/blob.ts';
import { type Entry, MAX_INPUT_BYTES } from '../../metadata/containers/archive.ts';
import { projectTarget } from '../../symbols/target.ts';
import type { TypeSystem } from '../../symbols/type-system.ts';
import { someOf } from '../answer-text.ts';
import { ASSEMBLY_FILE } from '../inputs.ts';
import { fieldsOf } from '../json.ts';
import { BuildRecord } from './deps-json.ts';
import { PublishedFolder } from './folder.ts';

/** What a build puts after an assembly's name. The launcher has nothing there on Linux and macOS. */
const BUILT_SUFFIX = /(\.(dll|exe|pdb|xml|(dll|exe)\.config|deps\.json|runtimeconfig(\.dev)?\.json|staticwebassets\.\w+\.json))?$/i;
/** What .NET's hosts look for by name, and so is the application's own in any folder. */
const WELL_KNOWN = /^(appsettings(\..+)?\.json|web\.config|wwwroot\/)$/i;
const BLAZOR_SCRIPT = /^wwwroot\/_framework\/blazor\.(web|server)\.js$/;
const FIRST_WITH_BLAZOR_SCRIPTS = 10;
const MAX_DEPTH = 32;
const MAX_NAMED = 20;

/**
 * How much of the folder belongs to the assembly: all that no build made, what .NET's hosts look for by name,
 * or only what is named after it.
 */
export type Share = 'all' | 'known' | 'own';

export interface Surroundings {
  /** By default `known` for a program, and `own` for a library. */
  readonly share?: Share;
  /** The names of the other assemblies that are exported with it. */
  readonly fellows?: readonly string[];
  /** The ids of the packages that the project does not take from NuGet. */
  readonly replaced?: readonly string[];
  /** The version that the application's build recorded for this library of it. */
  readonly version?: string;
  /** Whether a subfolder, by its full path, is where the export goes. */
  readonly isOutput?: (path: string) => boolean;
}

export class PublishedFiles implements Publication {
  readonly satellites: AssemblyFile[] = [];
  readonly content: Asset[] = [];
  configuration: Uint8Array | null = null;
  readonly settings: Setting[] = [];
  readonly runtimeSettings = new Map<string, string>();
  readonly record: BuildRecord;
  /** The contents of the copied files that other users of the machine cannot read. */
  readonly privateContents = new Set<Asset['content']>();
  private readonly system: TypeSystem;
  private readonly folder: PublishedFolder;
  private readonly surroundings: Surroundings;
  private readonly entry: Entry;
  /** Paths, by the reason. */
  private readonly leftOut = new Map<string, string[]>();
  private readonly copied: string[] = [];
  private bytesLeft = MAX_INPUT_BYTES;

  constructor(system: TypeSystem, entry: Entry, surroundings: Surroundings) {
    const { main } = system;
    const folder = new PublishedFolder(entry);
    this.system = system;
    this.entry = entry;
    this.folder = folder;
    this.surroundings = surroundings;
    this.record = new BuildRecord(entry);
    const version = surroundings.version ?? this.record.versionOf(entry.fileName);
    if (version !== undefined && version !== '1.0.0') this.settings.push(['Version', version]);
    const isPublished = main.file.cli.entryPoint !== 0 || surroundings.version !== undefined;
    if (isPublished && folder.find(`${entry.stem}.xml`)) this.settings.push(['GenerateDocumentationFile', 'true']);
    for (const path of folder.satellitePaths(main.name)) this.attempt(path, () => this.satellites.push(folder.satelliteAt(path)));
    const configuration = folder.find(`${entry.fileName}.config`);
    if (configuration) this.configuration = this.copy(configuration);
    if (main.file.cli.entryPoint === 0) return;
    this.readRuntimeOptions();
    this.takeContent(surroundings.share ?? 'known');
  }

  get companions(): string[] {
    return this.system.main.file.cli.entryPoint === 0 ? [] : this.record.builtAssemblies;
  }

  get notes(): string[] {
    const counts = new Map<string, number>();
    for (const top of this.copied.map((path) => path.replace(/\/.*/s, '/'))) counts.set(top, (counts.get(top) ?? 0) + 1);
    const copied = [...counts].map(([top, count]) => (top.endsWith('/') ? `${top} (${count} file${count === 1 ? '' : 's'})` : top));
    const { name } = this.system.main;
    return [
      ...(copied.length > 0 ? [`copied into ${name}, with any secrets that they hold: ${someOf(copied, MAX_NAMED)}`] : []),
      ...[...this.leftOut].map(([reason, paths]) => `left out of ${name} (${reason}): ${someOf(paths, MAX_NAMED)}`),
    ];
  }

  private readRuntimeOptions(): void {
    const { folder, record, settings } = this;
    const { configProperties, ...options } = record.runtimeOptions;
    for (const [name, value] of Object.entries(fieldsOf(configProperties))) {
      if (typeof value !== 'object' && name !== '') this.runtimeSettings.set(name, `${value}`);
      else this.leaveOut(name, 'no project can make this setting of its runtimeconfig.json');
    }
    for (const [name, value] of Object.entries(options)) {
      if (name === 'rollForward' && typeof value === 'string') settings.push(['RollForward', value]);
      else if (!/^(tfm|frameworks?|includedFrameworks)$/.test(name))
        this.leaveOut(name, 'no project can make this setting of its runtimeconfig.json');
    }
    if (record.runtime !== undefined)
      settings.push(['PublishRuntimeIdentifier', record.runtime], ['PublishSelfContained', `${record.isSelfContained}`]);
    if (folder.bundle) settings.push(['PublishSingleFile', 'true']);
  }

  private takeContent(share: Share): void {
    if (share === 'own') return;
    const { folder } = this;
    const isBuilt = this.builtFiles();
    const isHosted = Object.keys(this.record.runtimeOptions).length > 0;
    for (const path of folder.list()) {
      if (share === 'all' || (isHosted && WELL_KNOWN.test(path))) this.take(path, isBuilt, 0);
      else if ((isHosted || this.configuration) && !ASSEMBLY_FILE.test(path) && this.holdsContent(path, isBuilt, 0))
        this.leaveOut(path, 'give the whole folder as the input to copy them');
    }
  }

  private holdsContent(path: string, isBuilt: (path: string) => boolean, depth: number): boolean {
    if (!path.endsWith('/')) return !isBuilt(path);
    if (this.isOutput(path)) return false;
    return depth > MAX_DEPTH || this.folder.list(path).some((inner) => this.holdsContent(inner, isBuilt, depth + 1));
  }

  private take(path: string, isBuilt: (path: string) => boolean, depth: number): void {
    const { folder } = this;
    if (!path.endsWith('/')) {
      const isScript = BLAZOR_SCRIPT.test(path) && projectTarget(this.system.main).version[0] >= FIRST_WITH_BLAZOR_SCRIPTS;
      if (isScript && path.endsWith('web.js')) this.settings.push(['RequiresAspNetWebAssets', 'true']);
      const content = isScript || isBuilt(path) ? null : this.copy(path);
      if (content) this.content.push({ path, content });
    } else if (this.isOutput(path)) return;
    else if (depth === 0 && path.startsWith('.')) this.leaveOut(path, 'a hidden folder');
    else if (depth >= MAX_DEPTH) this.leaveOut(path, `more than ${MAX_DEPTH} folders deep`);
    else if (folder.find(this.entry.fileName, path)) this.leaveOut(path, 'another build of the application');
    else for (const inner of folder.list(path)) this.take(inner, isBuilt, depth + 1);
  }

  private isOutput(path: string): boolean {
    return this.surroundings.isOutput?.(this.folder.fullPath(path)) === true;
  }

  /** Tells the files that a build and its packages bring again. */
  private builtFiles(): (path: string) => boolean {
    const { system, folder, record, entry } = this;
    const lowered = (names: readonly string[]): Set<string> => new Set(names.map((name) => name.toLowerCase()));
    const references = reachedModules(system, ({ file }) => !isFrameworkFile(system, file)).map(({ name }) => name);
    const assemblies = lowered([system.main.name, entry.stem, ...references, ...this.companions, ...(this.surroundings.fellows ?? [])]);
    const restored = lowered([
      ...record.restoredFiles(this.surroundings.replaced ?? []),
      ...(folder.bundle ? [folder.bundle.fileName] : []),
    ]);
    const compresses = folder.find(`${entry.stem}.staticwebassets.endpoints.json`) !== undefined;
    return (path) => {
      const lower = path.toLowerCase();
      if (lower.startsWith('wwwroot/')) return compresses && /\.(gz|br)$/.test(path) && folder.has(path.slice(0, -'.gz'.length));
      return restored.has(lower) || assemblies.has(/^[^/]+\/([^/]+)\.resources\.dll$/.exec(lower)?.[1] ?? lower.replace(BUILT_SUFFIX, ''));
    };
  }

  private copy(path: string): Uint8Array | null {
    return this.attempt(path, () => {
      const bytes = this.bytesLeft < 0 ? null : this.folder.read(path);
      this.bytesLeft -= bytes?.length ?? 0;
      if (bytes === null || this.bytesLeft < 0) throw new BadImageError('content is copied up to 1 GiB');
      this.copied.push(path);
      if (this.folder.isPrivate(path)) this.privateContents.add(bytes);
      return bytes;
    });
  }

  private attempt<T>(path: string, action: () => T): T | null {
    try {
      return action();
    } catch (error) {
      if (!(error instanceof BadImageError)) throw error;
      this.leaveOut(path, error.message);
      return null;
    }
  }

  private leaveOut(path: string, reason: string): void {
    if (!this.leftOut.get(reason)?.push(path)) this.leftOut.set(reason, [path]);
  }
}

/** The paths that an export may read, for one that runs where the folder is not. `isWhole` adds all that a program could take. */
export function exportablePaths({ entry, identity, cli }: AssemblyFile, isWhole: boolean): string[] {
  if (entry === null) return [];
  const folder = new PublishedFolder(entry);
  const named = ['.deps.json', '.runtimeconfig.json', '.staticwebassets.endpoints.json'].map((suffix) => entry.stem + suffix);
  const own = [...named, `${entry.fileName}.config`].flatMap((name) => folder.find(name) ?? []);
  const under = (path: string, depth: number): string[] =>
    path.endsWith('/') ? (depth < MAX_DEPTH ? folder.list(path).flatMap((inner) => under(inner, depth + 1)) : []) : [path];
  const isTaken = (path: string): boolean =>
    isWhole ? !/^\..*\/$/.test(path) && path !== folder.bundle?.fileName : WELL_KNOWN.test(path) && folder.find(named[1]) !== undefined;
  const content = cli.entryPoint === 0 ? [] : folder.list().filter(isTaken);
  return [...new Set([...own, ...folder.satellitePaths(identity.name), ...content.flatMap((path) => under(path, 0))])];
}

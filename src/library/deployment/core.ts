// How .NET's host finds assemblies. Where there is a `.deps.json`, only what it lists is loaded from the application's folder.
// Of two copies, there and in a shared framework, the newer is taken, and it must be no older than each reference to it.

import { DESKTOP_FRAMEWORK, WEB_FRAMEWORK } from '../../emit/project/references.ts';
import type { AssemblyFile, AssemblyName } from '../../metadata/assembly-file.ts';
import { BadImageError } from '../../metadata/blob.ts';
import type { Entry } from '../../metadata/containers/archive.ts';
import { fileNameOf } from '../../metadata/containers/archive.ts';
import { compareVersions, parseVersion } from '../../symbols/target.ts';
import { reasonOf } from '../errors.ts';
import { type Fields, fieldsOf, parseJson } from '../json.ts';
import { assemblyUnder, type Deployment, type InstalledFramework, mayBeOfFramework, type Site, versionText } from './deployment.ts';

interface Listed {
  readonly name: string;
  /** Within the application's folder. */
  readonly path: string;
  readonly source: 'package' | 'project' | 'runtime';
}

interface Requested {
  readonly name: string;
  readonly version: readonly number[];
}

const BASE_FRAMEWORK = 'Microsoft.NETCore.App';
const DESKTOP_ASSEMBLY = /^(Presentation|System\.Windows\.Forms|System\.Xaml|WindowsBase)/;
const NEWEST = [Number.POSITIVE_INFINITY];

function readJson(entry: Entry): Fields {
  try {
    return parseJson(entry.read());
  } catch (error) {
    throw new BadImageError(`${entry.fileName} cannot be read, so the application does not start: ${reasonOf(error)}`);
  }
}

/** A library's builds for this system take the place of its general one. One that has builds only for others is taken to run there. */
function filesOf({ runtime, runtimeTargets }: Fields, runtimeIds: readonly string[]): string[] {
  const specific = Object.entries(fieldsOf(runtimeTargets)).filter(([, asset]) => fieldsOf(asset).assetType === 'runtime');
  const filesFor = (id: unknown): string[] => specific.flatMap(([path, asset]) => (fieldsOf(asset).rid === id ? path : []));
  const general = Object.keys(fieldsOf(runtime)).map(fileNameOf);
  return [...runtimeIds.map(filesFor), general, filesFor(fieldsOf(specific[0]?.[1]).rid)].find((files) => files.length > 0) ?? [];
}

/** By the assembly's name in lower case. */
function listedIn(deps: Fields, runtimeIds: readonly string[]): Map<string, Listed> {
  const targets = fieldsOf(deps.targets);
  const target = fieldsOf(targets[String(fieldsOf(deps.runtimeTarget).name)] ?? Object.values(targets)[0]);
  const listed = new Map<string, Listed>();
  for (const [key, library] of Object.entries(target)) {
    const isPackage = fieldsOf(fieldsOf(deps.libraries)[key]).type === 'package';
    const source = key.startsWith('runtimepack.') ? 'runtime' : isPackage ? 'package' : 'project';
    for (const path of filesOf(fieldsOf(library), runtimeIds)) {
      const name = /([^/]+)\.(dll|exe)$/i.exec(path)?.[1];
      if (name !== undefined) listed.set(name.toLowerCase(), { name, path, source });
    }
  }
  return listed;
}

export class CoreDeployment implements Deployment {
  readonly notes: string[] = [];
  private readonly site: Site;
  private readonly depsName: string;
  private readonly listed: ReadonlyMap<string, Listed> | null;
  private readonly installed: InstalledFramework[] = [];
  private readonly own = new Set<AssemblyFile>();
  private readonly unlisted = new Set<AssemblyFile>();
  private readonly shared = new Set<AssemblyFile>();
  private readonly isApplication: boolean;
  /** A class library's build leaves its packages in NuGet's cache. */
  private readonly usesCache: boolean;
  /** The release that it runs on, where a later one stands in for that. */
  private release: readonly number[] | null = null;
  private isFrameworkAbsent = false;

  constructor(site: Site) {
    const { entry, folder, machine } = site;
    const [deps, config] = ['deps', 'runtimeconfig'].map((kind) => entry.sibling(`${entry.stem}.${kind}.json`) ?? onlyOne(entry, kind));
    const options = config ? fieldsOf(readJson(config).runtimeOptions) : null;
    this.site = site;
    this.isApplication = options !== null;
    this.depsName = deps?.fileName ?? '';
    this.listed = deps && listedIn(readJson(deps), machine.runtimeIds);
    const packages = [...(this.listed?.values() ?? [])].filter(({ source }) => source === 'package');
    this.usesCache = !this.isApplication && packages.length > 0 && !packages.some(({ name }) => folder.find(name));
    if (this.usesCache) this.notes.push(`${site.main.identity.name} is a class library, so its packages were taken from the NuGet cache`);
    for (const requested of folder.find('System.Private.CoreLib') ? [] : this.requestedBy(options)) this.install(requested, options);
  }

  get frameworks(): string[] {
    return this.installed.map(({ label }) => label);
  }

  get declared(): string[] {
    return [...(this.listed?.values() ?? [])].flatMap(({ name, source }) => (source === 'runtime' ? [] : name));
  }

  resolve(reference: AssemblyName): AssemblyFile | null {
    const { site } = this;
    const listed = this.listed?.get(reference.name.toLowerCase());
    const beside = listed?.path.includes('/') ? assemblyUnder(site, listed.path) : site.folder.find(reference.name);
    const local = beside ?? (listed && this.usesCache ? (site.lookAnywhere(reference)?.whole() ?? null) : null);
    const isLoaded = listed !== undefined || this.listed === null || !this.isApplication;
    const shared = this.installed.reduce<AssemblyFile | null>((found, framework) => found ?? framework.find(reference), null);
    if (shared && !(local && isLoaded && compareVersions(local.identity.version, shared.identity.version) > 0)) {
      this.shared.add(shared);
      return shared;
    }
    if (local === null) return !listed && this.isUnknown(reference, null) ? site.lookAnywhere(reference) : null;
    if (listed?.source === 'runtime') this.shared.add(local);
    else this.own.add(local);
    if (!isLoaded) this.unlisted.add(local);
    return local;
  }

  isOwn(file: AssemblyFile): boolean {
    return this.own.has(file);
  }

  isUnknown(name: AssemblyName, found: AssemblyFile | null): boolean {
    if (!this.isFrameworkAbsent) return false;
    return found ? !this.own.has(found) : mayBeOfFramework(name, 'core') && !this.listed?.has(name.name.toLowerCase());
  }

  refusal(reference: AssemblyName, from: AssemblyFile, found: AssemblyFile | null): string | null {
    const listed = this.listed?.get(reference.name.toLowerCase());
    if (found === null && this.site.entry.sibling(listed?.path ?? `${reference.name}.dll`))
      return 'its file is damaged, or is another assembly';
    if (found === null)
      return listed ? `${this.depsName} lists ${listed.path}, which is not there` : 'it is not in the folder or in a framework';
    // What is not listed itself is a plug-in, and whatever loads that also finds what is beside it.
    if (this.unlisted.has(found) && !this.unlisted.has(from)) return `it is in the folder, but ${this.depsName} does not list it`;
    if (this.isUnknown(reference, found)) return null;
    if (compareVersions(found.identity.version, reference.version) < 0) return `only version ${versionText(found.identity)} is there`;
    const isTooNew =
      this.release !== null && reference.name === 'System.Runtime' && compareVersions(reference.version.slice(0, 2), this.release) > 0;
    return isTooNew && this.own.has(from) ? `the application runs on .NET ${this.release?.join('.')}` : null;
  }

  /** The desktop framework goes first, since it has whole assemblies where the base one has facades. A library may be used with any. */
  private requestedBy(options: Fields | null): Requested[] {
    const { main, target, machine } = this.site;
    const named = [options?.framework, options?.frameworks].flat().map(fieldsOf);
    const requested = named.flatMap(({ name, version }) =>
      typeof name === 'string' ? { name, version: parseVersion(String(version)) } : [],
    );
    const version = requested[0]?.version ?? (target.family === 'core' ? target.version : NEWEST);
    if (requested.length === 0) {
      const refersTo = (pattern: RegExp): boolean => main.references().some(({ name }) => pattern.test(name));
      if (refersTo(DESKTOP_ASSEMBLY)) requested.push({ name: DESKTOP_FRAMEWORK, version });
      if (refersTo(/^Microsoft\.AspNetCore/) || machine.sharedFramework(WEB_FRAMEWORK, version))
        requested.push({ name: WEB_FRAMEWORK, version });
    }
    return [...requested.filter(({ name }) => name !== BASE_FRAMEWORK), { name: BASE_FRAMEWORK, version }];
  }

  private install({ name, version }: Requested, options: Fields | null): void {
    const found = this.site.machine.sharedFramework(name, version);
    const release = version.slice(0, 2);
    const order = found && version !== NEWEST ? compareVersions(found.version.slice(0, 2), release) : 0;
    const wanted = version === NEWEST ? name : `${name} ${release.join('.')}`;
    if (found) this.installed.push(found);
    if (found === null || order < 0) {
      this.isFrameworkAbsent = true;
      this.notes.push(`${wanted} is not installed here`);
    } else if (order > 0 && options !== null && !/major$/i.test(String(options.rollForward))) {
      this.release = release;
      this.notes.push(`${wanted} is not installed here, so ${found.label} stood in for it`);
    }
  }
}

/** A shared framework's files are named after the framework, and not after one of its assemblies. */
function onlyOne({ archive, folder }: Entry, kind: string): Entry | null {
  const name = archive.names.find(
    (each) => each.startsWith(folder) && new RegExp(`^Microsoft\\.\\w+\\.App\\.${kind}\\.json$`).test(each.slice(folder.length)),
  );
  return name === undefined ? null : archive.find(name);
}

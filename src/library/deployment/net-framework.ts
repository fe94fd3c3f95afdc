// How .NET Framework finds assemblies. One with a strong name must be of exactly the version that is asked for, once the
// configuration's binding redirects are applied. The framework's own assemblies serve for any version.

import type { AssemblyFile, AssemblyName } from '../../metadata/assembly-file.ts';
import { BadImageError } from '../../metadata/blob.ts';
import { Entry } from '../../metadata/containers/archive.ts';
import { compareVersions, parseVersion } from '../../symbols/target.ts';
import { reasonOf } from '../errors.ts';
import { publicKeyToken } from '../public-key-token.ts';
import { decodeText } from '../text.ts';
import { elementsNamed, type XmlElement, xmlRoot } from '../xml.ts';
import { assemblyUnder, type Deployment, type InstalledFramework, mayBeOfFramework, type Site, versionText } from './deployment.ts';

function bytesOf(entry: Entry | null): Uint8Array | null {
  try {
    return entry?.read().slice() ?? null;
  } catch {
    return null;
  }
}

/** That of a program is beside it, and that of a web site is beside its `bin`. */
function configurationOf({ entry }: Site): { name: string; root: XmlElement | null } | null {
  const above = ['web.config', 'Web.config'].map(
    (name) => entry.archive.find(entry.folder.replace(/[^/]*\/$/, '') + name) ?? new Entry(entry.archive, `../${name}`),
  );
  const isWebSite = /(^|[\\/])bin[\\/][^\\/]*$/i.test(entry.path);
  for (const candidate of [...(isWebSite ? above : []), entry.sibling(`${entry.fileName}.config`)]) {
    const bytes = bytesOf(candidate);
    if (!candidate || !bytes?.length) continue;
    try {
      return { name: candidate.fileName, root: xmlRoot(decodeText(bytes)) };
    } catch (error) {
      throw new BadImageError(`${candidate.fileName} cannot be read, so the application does not start: ${reasonOf(error).split('\n')[0]}`);
    }
  }
  return null;
}

export class NetFrameworkDeployment implements Deployment {
  readonly notes: string[] = [];
  readonly declared = [];
  private readonly site: Site;
  private readonly installed: InstalledFramework | null;
  private readonly configuration: XmlElement | null;
  private readonly configurationName: string;
  /** Not where the host's configuration is not at hand, or the folder has a runtime of its own, as a Unity game's does. */
  private readonly comparesVersions: boolean;
  private readonly hasOwnRuntime: boolean;
  private readonly own = new Set<AssemblyFile>();

  constructor(site: Site) {
    const configuration = configurationOf(site);
    const { main, entry, folder, machine, target } = site;
    this.site = site;
    this.hasOwnRuntime = folder.find('mscorlib') !== null;
    this.installed = this.hasOwnRuntime ? null : machine.netFramework(target.version);
    this.configuration = configuration?.root ?? null;
    this.configurationName = configuration?.name ?? `${entry.fileName}.config`;
    this.comparesVersions = !this.hasOwnRuntime && (configuration !== null || main.cli.entryPoint !== 0);
    if (!this.hasOwnRuntime && this.installed?.isStandIn !== false) this.notes.push('.NET Framework is not installed here');
    if (!this.hasOwnRuntime && !this.comparesVersions)
      this.notes.push("there is no program or configuration file here, so versions were not compared: the host's binding redirects decide");
  }

  get frameworks(): string[] {
    return this.installed ? [this.installed.label] : [];
  }

  resolve(reference: AssemblyName): AssemblyFile | null {
    const local = this.probe(reference);
    const shared = this.inFramework(reference);
    if (shared && !(local && compareVersions(local.identity.version, shared.identity.version) > 0)) return shared;
    if (local === null) return this.isUnknown(reference, null) ? this.site.lookAnywhere(reference) : null;
    this.own.add(local);
    return local;
  }

  isOwn(file: AssemblyFile): boolean {
    return this.own.has(file);
  }

  isUnknown(name: AssemblyName, found: AssemblyFile | null): boolean {
    if (this.hasOwnRuntime || this.installed?.isStandIn === false) return false;
    return found ? !this.own.has(found) : mayBeOfFramework(name, 'framework');
  }

  refusal(reference: AssemblyName, _: AssemblyFile, found: AssemblyFile | null): string | null {
    if (found === null) return 'it is not in the folder or in the framework';
    const token = publicKeyToken(reference);
    if (token === null || !this.comparesVersions || !this.own.has(found)) return null;
    if (publicKeyToken(found.identity) !== token) return `the one that is there does not have the public key token ${token}`;
    const redirected = this.redirect(reference);
    if (compareVersions(redirected ?? reference.version, found.identity.version) === 0) return null;
    if (redirected)
      return `${this.configurationName} redirects it to ${redirected.join('.')}, and version ${versionText(found.identity)} is there`;
    return this.inFramework(reference)
      ? null
      : `version ${versionText(found.identity)} is there, and ${this.configurationName} has no binding redirect for it`;
  }

  /** Mono also has some of the assemblies that .NET Framework gets only from packages. */
  private inFramework(reference: AssemblyName): AssemblyFile | null {
    const found = this.installed?.find(reference) ?? null;
    return found && this.installed?.isStandIn && !mayBeOfFramework(found.identity, 'framework') ? null : found;
  }

  /** The elements of this name that the configuration has for an assembly. */
  private settingsFor(reference: AssemblyName, name: string): Record<string, string>[] {
    const isMeant = ({ attributes }: XmlElement): boolean =>
      attributes.name?.toLowerCase() === reference.name.toLowerCase() &&
      (attributes.publicKeyToken ?? 'null').toLowerCase() === String(publicKeyToken(reference)).toLowerCase();
    const entries = elementsNamed(this.configuration, 'dependentAssembly').filter((entry) =>
      elementsNamed(entry, 'assemblyIdentity').some(isMeant),
    );
    return entries.flatMap((entry) => elementsNamed(entry, name)).map(({ attributes }) => attributes);
  }

  private redirect(reference: AssemblyName): number[] | undefined {
    const applies = ({ oldVersion = '' }: Record<string, string>): boolean => {
      const [low, high = low] = oldVersion.split('-').map(parseVersion);
      return compareVersions(low, reference.version) <= 0 && compareVersions(reference.version, high) <= 0;
    };
    const found = this.settingsFor(reference, 'bindingRedirect').find(applies);
    return found && parseVersion(found.newVersion ?? '');
  }

  private probe(reference: AssemblyName): AssemblyFile | null {
    const { site } = this;
    const { name } = reference;
    const wanted = this.redirect(reference) ?? reference.version;
    const codeBase = this.settingsFor(reference, 'codeBase').find(
      ({ version }) => !version || compareVersions(parseVersion(version), wanted) === 0,
    );
    const paths = elementsNamed(this.configuration, 'probing').flatMap(({ attributes }) => attributes.privatePath?.split(';') ?? []);
    const folders = [name, ...paths.flatMap((path) => [path.trim(), `${path.trim()}/${name}`])];
    let found = codeBase ? assemblyUnder(site, codeBase.href ?? '') : site.folder.find(name);
    for (const folder of folders) found ??= assemblyUnder(site, `${folder}/${name}.dll`) ?? assemblyUnder(site, `${folder}/${name}.exe`);
    return found;
  }
}

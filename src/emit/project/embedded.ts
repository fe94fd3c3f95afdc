// The resources of an assembly and of its satellites, as files of the project.

import type { AssemblyFile, ManifestResource } from '../../metadata/assembly-file.ts';
import type { Module } from '../../symbols/module.ts';
import { compareVersions, projectTarget } from '../../symbols/target.ts';
import { type Asset, RESOURCE_FOLDER } from './assets.ts';
import { type PathClaims, type ProjectFile, safeFileName, withInertName } from './files.ts';
import { usesWindowsForms } from './frameworks.ts';
import { escapeValue } from './msbuild.ts';
import { type Resx, resxOf } from './resx.ts';
import { Need } from './resx-values.ts';

const TABLE = '.resources';
/** The first of each family that can use the package System.Resources.Extensions. */
const FIRST_WITH_EXTENSIONS = { core: [3], standard: [2], framework: [4, 6, 2] };

export interface EmbeddedFile {
  readonly path: string;
  /** Its name in the assembly. */
  readonly logicalName: string;
  readonly isPrivate: boolean;
  /** Empty for the assembly's own. */
  readonly culture: string;
}

export class EmbeddedResources {
  readonly assets: Asset[] = [];
  readonly files: EmbeddedFile[] = [];
  /** The most that any `.resx` needs. */
  need = Need.Nothing;
  /** Whether a `.resx` holds objects that the original's build serialized. */
  changesReader = false;
  private readonly module: Module;
  private readonly isBare: boolean;
  private readonly claims: PathClaims;
  /** The paths of the types' files without `.cs`, by the types' names. */
  private readonly homes = new Map<string, string>();

  /** Where `isBare`, no package can be had, and no table goes beside its type. */
  constructor(module: Module, { sources, claims, isBare }: { sources: readonly ProjectFile[]; claims: PathClaims; isBare: boolean }) {
    this.isBare = isBare;
    this.module = module;
    this.claims = claims;
    for (const { path, types, designed } of isBare ? [] : sources)
      if (!designed && types.length === 1) this.homes.set(types[0].fullName, path.replace(/(\.xaml)?\.cs$/, ''));
  }

  get items(): string[] {
    return this.files.map(({ path, logicalName, isPrivate, culture }) => {
      // Without these the build would guess a name, and a culture, from the file's.
      const language = culture === '' ? 'WithCulture="false"' : `Culture="${escapeValue(culture)}"`;
      return `<EmbeddedResource Include="${escapeValue(path)}" LogicalName="${escapeValue(logicalName)}" ${language}${isPrivate ? ' Access="Private"' : ''} />`;
    });
  }

  /** Those of the assembly or of a satellite. `rebuilt` names one that the build makes from other files. */
  add(file: AssemblyFile, rebuilt?: string): void {
    const culture = file === this.module.file ? '' : file.identity.culture;
    for (const resource of file.resources()) {
      if (resource.bytes === null || resource.name === rebuilt) continue;
      const resx = resource.name.endsWith(TABLE) ? resxOf(resource.bytes) : null;
      const path =
        resx && this.canBuild(resx) ? this.addResx(resource, resx, culture) : this.save(RESOURCE_FOLDER, resource.name, resource.bytes);
      this.files.push({ path, logicalName: resource.name, isPrivate: !resource.isPublic, culture });
    }
  }

  /** A library for .NET Framework cannot bring the binding redirect that another reader would need. */
  private canBuild({ need, changesReader }: Resx): boolean {
    if (need === Need.Nothing) return true;
    const { family, version } = projectTarget(this.module);
    if (this.isBare || compareVersions(version, FIRST_WITH_EXTENSIONS[family]) < 0) return false;
    return !changesReader || (usesWindowsForms(this.module) && (family === 'core' || this.module.file.cli.entryPoint !== 0));
  }

  /** A table that is named after a type goes beside it, where the designer looks. */
  private addResx({ name }: ManifestResource, resx: Resx, culture: string): string {
    const suffix = culture === '' ? '' : `.${culture}`;
    const stem = name.slice(0, -TABLE.length);
    const neutral = stem.toLowerCase().endsWith(suffix.toLowerCase()) ? stem.slice(0, stem.length - suffix.length) : stem;
    const wanted = `${this.homes.get(neutral) ?? `${RESOURCE_FOLDER}/${safeFileName(neutral)}`}${culture && `.${safeFileName(culture)}`}`;
    const path = this.claims.takeNear(`${wanted}.resx`);
    const slash = path.lastIndexOf('/');
    const saveBeside = (entry: string, bytes: Uint8Array): string =>
      this.save(path.slice(0, Math.max(slash, 0)), `${path.slice(slash + 1, -'.resx'.length)}.${entry}`, bytes).slice(slash + 1);
    this.assets.push({ path, content: resx.text(saveBeside) });
    this.need = Math.max(this.need, resx.need);
    this.changesReader ||= resx.changesReader;
    return path;
  }

  private save(folder: string, name: string, content: Uint8Array): string {
    const path = this.claims.takeNear(`${folder && `${folder}/`}${withInertName(safeFileName(name))}`);
    this.assets.push({ path, content });
    return path;
  }
}

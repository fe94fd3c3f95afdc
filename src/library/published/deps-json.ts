// What a build wrote beside an assembly about its dependencies: `NAME.deps.json` and `NAME.runtimeconfig.json`.

import { assemblyNameAt, type Dependencies, type Package } from '../../emit/project/references.ts';
import type { Entry } from '../../metadata/containers/archive.ts';
import { fileNameOf } from '../../metadata/containers/archive.ts';
import { type Fields, fieldsOf, parseJson } from '../json.ts';

/** As NuGet allows them, which also makes them safe as folder names. */
const PACKAGE_KEY = /^(\w+(?:[.-]\w+)*)\/(\d[\w.+-]*)$/;
const RUNTIME_PACK = /^runtimepack\.(.+?\.App)\.Runtime\./;
const ASSET_KINDS = ['runtime', 'native', 'runtimeTargets', 'dependencies'];

/** These files are hints, so one that is absent or damaged says nothing. */
function readBeside(input: Entry | null, suffix: string): Fields {
  try {
    const bytes = input?.sibling(input.stem + suffix)?.read();
    return bytes ? parseJson(bytes) : {};
  } catch {
    return {};
  }
}

export class BuildRecord {
  /** Empty for a library. */
  readonly runtimeOptions: Fields;
  /** The runtime that it was published for, as in `linux-x64`. */
  readonly runtime: string | undefined;
  private readonly target: Fields;
  private readonly libraries: Fields;
  /** Each is a name, a slash and a version. */
  private readonly keys: readonly string[];

  constructor(input: Entry | null) {
    const { runtimeTarget, targets, libraries } = readBeside(input, '.deps.json');
    const name = String(fieldsOf(runtimeTarget).name);
    this.runtimeOptions = fieldsOf(readBeside(input, '.runtimeconfig.json').runtimeOptions);
    this.runtime = name.split('/')[1] || undefined;
    this.target = fieldsOf(fieldsOf(targets)[name]);
    this.libraries = fieldsOf(libraries);
    this.keys = Object.keys(this.target).sort((a, b) => (a.toLowerCase() < b.toLowerCase() ? -1 : 1));
  }

  get isSelfContained(): boolean {
    return this.keys.some((key) => RUNTIME_PACK.test(key));
  }

  /** The paths, in the published folder, of the files that came from packages and from .NET. Of a replaced package, only the assemblies. */
  restoredFiles(replaced: readonly string[]): string[] {
    return this.keys
      .filter((key) => this.isPackage(key) || key.startsWith('runtimepack.'))
      .flatMap((key) => {
        const satellites = this.namesIn(key, 'resources').map((path) => path.split('/').slice(-2).join('/'));
        const assemblies = [...this.namesIn(key, 'runtime').map(fileNameOf), ...satellites];
        if (replaced.includes(key.split('/')[0])) return assemblies;
        return [...assemblies, ...this.namesIn(key, 'native').map(fileNameOf), ...this.namesIn(key, 'runtimeTargets')];
      });
  }

  /** The names of the assemblies that came from projects, or from files that a project named. */
  get builtAssemblies(): string[] {
    return this.keys.flatMap((key) =>
      this.isPackage(key) || key.startsWith('runtimepack.') ? [] : this.namesIn(key, 'runtime').map(assemblyNameAt),
    );
  }

  /** Whether the SDK brings this file by itself, as it does the projections of the Windows SDK. */
  isOfRuntimePack(fileName: string): boolean {
    return this.keyOf(fileName)?.startsWith('runtimepack.') === true;
  }

  /** Of the project or package that holds this file. */
  versionOf(fileName: string): string | undefined {
    return PACKAGE_KEY.exec(this.keyOf(fileName) ?? '')?.[2];
  }

  /** Those of one of the application's files, or else its own. A package's files are under `ID/VERSION/` in NuGet's cache. */
  dependencies(fileName?: string): Dependencies {
    const { keys } = this;
    // The application's own entry is the project that nothing depends on.
    const used = new Set(keys.flatMap((key) => this.namesIn(key, 'dependencies')));
    const isOwn = (key: string): boolean =>
      fileName === undefined ? !this.isPackage(key) && !used.has(key.split('/')[0]) : this.holds(key, fileName);
    const direct = new Set(keys.filter(isOwn).flatMap((key) => this.namesIn(key, 'dependencies')));
    const askers = new Map<string, string[]>();
    for (const key of keys.filter((other) => !isOwn(other) && !this.isPackage(other))) {
      const assemblies = this.namesIn(key, 'runtime').map(assemblyNameAt);
      for (const id of this.namesIn(key, 'dependencies')) if (!askers.get(id)?.push(...assemblies)) askers.set(id, [...assemblies]);
    }
    const packages = keys.flatMap((key): Package[] => {
      const [, id, version] = PACKAGE_KEY.exec(key) ?? [];
      if (id === undefined || !this.isPackage(key)) return [];
      const isUsed = ASSET_KINDS.some((kind) => this.namesIn(key, kind).length > 0);
      const files = this.namesIn(key, 'runtime').filter((path) => !/(^|[\\/])\.\.([\\/]|$)/.test(path));
      const askedBy = isUsed && fileName === undefined ? askers.get(id) : undefined;
      return [{ id, version, files, dependencies: this.namesIn(key, 'dependencies'), isDirect: isUsed && direct.has(id), askedBy }];
    });
    const { framework, frameworks, includedFrameworks } = fileName === undefined ? this.runtimeOptions : fieldsOf(null);
    const configured = [framework, frameworks, includedFrameworks].flat().map((entry) => fieldsOf(entry).name);
    const named = configured.filter((name) => typeof name === 'string');
    if (!this.isSelfContained) return { packages, frameworks: named };
    const included = new Map<string, string>();
    for (const key of keys) {
      const pack = RUNTIME_PACK.exec(key)?.[1];
      if (pack === undefined) continue;
      if (fileName === undefined) named.push(pack);
      for (const path of this.namesIn(key, 'runtime')) included.set(assemblyNameAt(path), pack);
    }
    return { packages, frameworks: named, included };
  }

  private keyOf(fileName: string): string | undefined {
    return this.keys.find((key) => this.holds(key, fileName));
  }

  private holds(key: string, fileName: string): boolean {
    return this.namesIn(key, 'runtime').some((path) => fileNameOf(path).toLowerCase() === fileName.toLowerCase());
  }

  private isPackage(key: string): boolean {
    return fieldsOf(this.libraries[key]).type === 'package';
  }

  private namesIn(key: string, part: string): string[] {
    return Object.keys(fieldsOf(fieldsOf(this.target[key])[part]));
  }
}

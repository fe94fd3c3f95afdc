// How a project reaches each assembly that it needs: another project, a package, a framework or a file.

import type { AssemblyFile, AssemblyName } from '../../metadata/assembly-file.ts';
import { fileNameOf } from '../../metadata/containers/archive.ts';
import { isFrameworkAssembly } from '../../metadata/framework.ts';
import type { Module } from '../../symbols/module.ts';
import type { Target } from '../../symbols/target.ts';
import type { TypeSystem } from '../../symbols/type-system.ts';
import { isWpfAssembly } from '../../xaml/wpf.ts';
import { externAliases, isCoreLibrary, isFrameworkFile, reachedModules } from '../referenced.ts';
import { PLATFORM_ASSEMBLY, platformOf } from './frameworks.ts';
import { beforeCompile, escapeValue } from './msbuild.ts';

export interface Package {
  readonly id: string;
  readonly version: string;
  /** Its assemblies, as in `lib/net8.0/Name.dll`. */
  readonly files: readonly string[];
  /** The ids of the packages that it brings with it. */
  readonly dependencies: readonly string[];
  /** Whether the original project asked for it by name, and needs it to run. */
  readonly isDirect: boolean;
  /** The assemblies of the application's other projects that asked for it. */
  readonly askedBy?: readonly string[];
  /** Whether the published assemblies, or their projects, take its place. */
  readonly isReplaced?: boolean;
}

/** What the original build recorded. */
export interface Dependencies {
  readonly packages: readonly Package[];
  /** Shared frameworks, as in `Microsoft.AspNetCore.App`. */
  readonly frameworks: readonly string[];
  /** For a self-contained application, the framework that each of .NET's assemblies came from. */
  readonly included?: ReadonlyMap<string, string>;
}

export interface ReferenceOptions {
  /** Where the project will find a reference. */
  hintPath(file: AssemblyFile): string;
  /** The paths of the other projects that it refers to, by assembly name. */
  readonly projects?: ReadonlyMap<string, string>;
  readonly dependencies?: Dependencies;
  /** Assemblies that its code need not name: those in its XAML, and those that it was published with. */
  readonly alsoNeeded?: readonly AssemblyName[];
  readonly isWpf?: boolean;
}

export const DESKTOP_FRAMEWORK = 'Microsoft.WindowsDesktop.App';
export const WEB_FRAMEWORK = 'Microsoft.AspNetCore.App';
const SHARED_FRAMEWORKS = [WEB_FRAMEWORK, DESKTOP_FRAMEWORK];
const DESKTOP_ASSEMBLY = /^(PresentationCore|PresentationFramework|System\.Xaml|System\.Windows\.Forms(\.Primitives)?)$/;
/** The SDK adds these by itself. */
const IMPLICIT_PACKAGE = /^(NETStandard\.Library|Microsoft\.NETCore\.App|Microsoft\.NETFramework\.ReferenceAssemblies(\..+)?)$/i;
/** What a package's build logic, generators or source files added is already among the sources. */
const PACKAGE_ASSETS = 'IncludeAssets="compile;runtime;native"';

/** The name of the assembly that a package or a `.deps.json` has at this path. */
export function assemblyNameAt(path: string): string {
  return fileNameOf(path).replace(/\.\w+$/, '');
}

/** The shared framework, besides the base one, that a path is part of. */
export function sharedFrameworkAt(path: string): string | undefined {
  const folders = path.toLowerCase().split(/[\\/]/);
  return SHARED_FRAMEWORKS.find((name) => folders.includes(name.toLowerCase()) || folders.includes(`${name.toLowerCase()}.ref`));
}

/** Whether it shows signs of being built for that shared framework, many of whose assemblies are also packages. */
export function isBuiltFor(module: Module, framework: string): boolean {
  const names = module.file.references().map(({ name }) => name);
  if (framework === WEB_FRAMEWORK) return names.some((name) => name.startsWith('Microsoft.AspNetCore'));
  return platformOf(module).startsWith('windows') || names.some((name) => DESKTOP_ASSEMBLY.test(name));
}

/** Sorts the references of one assembly into the items of its project. */
export class ProjectReferences {
  readonly frameworks: Set<string>;
  private readonly system: TypeSystem;
  private readonly target: Target;
  private readonly options: ReferenceOptions;
  private readonly packages: readonly Package[];
  private readonly packagesById: ReadonlyMap<string, Package>;
  private readonly ownItems: string[] = [];
  /** For references that have no item of their own to carry an alias. */
  private readonly aliasItems: string[] = [];
  private readonly neededPackages: Set<Package>;

  constructor(system: TypeSystem, target: Target, options: ReferenceOptions) {
    this.system = system;
    this.target = target;
    this.options = options;
    const isProject = (path: string): boolean => options.projects?.has(assemblyNameAt(path)) === true;
    this.packages = (options.dependencies?.packages ?? [])
      .filter(({ id }) => !IMPLICIT_PACKAGE.test(id))
      .map((used) => (used.files.some(isProject) ? { ...used, isReplaced: true } : used));
    // A library that is referred to as a file does not bring its packages, and a program needs them to run.
    const isForFile = (name: string): boolean => system.main.file.cli.entryPoint !== 0 && !options.projects?.has(name);
    this.neededPackages = new Set(this.packages.filter(({ isDirect, askedBy }) => isDirect || askedBy?.some(isForFile)));
    this.packagesById = new Map(this.packages.map((used) => [used.id, used]));
    for (const used of this.neededPackages)
      if (used.isReplaced) for (const other of this.dependenciesOf(used)) this.neededPackages.add(other);
    this.frameworks = new Set(options.dependencies?.frameworks.filter((name) => SHARED_FRAMEWORKS.includes(name)));

    const aliases = new Map([...externAliases(system)].map(([{ name }, alias]) => [name, alias]));
    const isOwnFile = ({ file }: { file: AssemblyFile }): boolean => !isFrameworkFile(system, file) && !this.sharedFrameworkOf(file);
    const direct = system.main.file.references().map((name, i) => ({ name, file: system.main.reference(i + 1)?.file ?? null }));
    for (const name of options.alsoNeeded ?? []) direct.push({ name, file: system.load(name, system.main)?.file ?? null });
    const indirect = reachedModules(system, isOwnFile).filter((module) => isOwnFile(module) || aliases.has(module.name));
    const seen = new Set<string>();
    for (const { name, file } of [...direct, ...indirect.map(({ file }) => ({ name: file.identity, file }))]) {
      if (seen.has(name.name.toLowerCase())) continue;
      seen.add(name.name.toLowerCase());
      const alias = aliases.has(name.name) ? ` Aliases="global,${aliases.get(name.name)}"` : '';
      const item = this.itemFor(name, file, alias);
      if (item !== null) this.ownItems.push(item);
      else if (alias !== '') this.aliasItems.push(`<ReferenceAlias Include="${escapeValue(name.name)}"${alias} />`);
    }
  }

  get items(): string[] {
    const packages = [...this.neededPackages].flatMap(({ id, version, isReplaced }) => (isReplaced ? [] : packageItem(id, version)));
    // A project of a package's name takes its place by itself.
    for (const { id, version, isReplaced } of this.brought())
      if (isReplaced && !this.options.projects?.has(id)) packages.push(packageItem(id, version, 'ExcludeAssets="all"'));
    const frameworks = [...this.frameworks].map((name) => `<FrameworkReference Include="${name}" />`);
    return [...frameworks, ...packages, ...this.ownItems, ...this.aliasItems];
  }

  /** Whether any package is among them, or may come through another project. */
  get mayHavePackages(): boolean {
    return this.items.some((item) => /^<(Package|Project)Reference/.test(item));
  }

  has(packageId: string): boolean {
    return [...this.brought()].some(({ id }) => id === packageId) || this.ownItems.some((item) => item.includes(` Include="${packageId}"`));
  }

  /** One that the build needs for something other than the code. `assets` are the item's further attributes. */
  addPackage(id: string, version: string, assets: string): void {
    this.ownItems.push(packageItem(id, version, assets));
  }

  get targets(): string[] {
    if (this.aliasItems.length === 0) return [];
    return [
      beforeCompile('ApplyReferenceAliases', 'Two assemblies define a type of one name.', [
        '<AliasedReference Include="@(ReferencePathWithRefAssemblies)" Wanted="%(ReferenceAlias.Identity)" Aliases="%(ReferenceAlias.Aliases)" />',
        `<ReferencePathWithRefAssemblies Include="@(AliasedReference)" Condition="'%(AliasedReference.FileName)' == '%(AliasedReference.Wanted)'" />`,
      ]),
    ];
  }

  /** Null where a package or a framework supplies it. */
  private itemFor({ name, version }: AssemblyName, file: AssemblyFile | null, alias: string): string | null {
    const { system, target, options } = this;
    if (isCoreLibrary(name)) return null;
    const project = options.projects?.get(name);
    if (project !== undefined) return `<ProjectReference Include="${escapeValue(project)}"${alias} />`;
    if (this.takeFromPackage(name) || (PLATFORM_ASSEMBLY.test(name) && platformOf(system.main) !== '')) return null;
    const shared = file ? this.sharedFrameworkOf(file) : target.family === 'core' && DESKTOP_ASSEMBLY.test(name) && DESKTOP_FRAMEWORK;
    if (shared && target.family === 'core') {
      // The desktop's copy of a package only stood in for it, and must not tie the project to Windows.
      if (shared === DESKTOP_FRAMEWORK && !this.frameworks.has(shared) && !isBuiltFor(system.main, shared) && name.startsWith('System.'))
        return isFrameworkAssembly(name) ? null : packageItem(name, `${version[0]}.*`);
      this.frameworks.add(shared);
      return null;
    }
    const start = `<Reference Include="${escapeValue(name)}"${alias}`;
    if (file && !shared && !isFrameworkFile(system, file))
      return `${start}>\n      <HintPath>${escapeValue(options.hintPath(file))}</HintPath>\n    </Reference>`;
    if (!file || target.family === 'framework') return `${start} />`;
    // All that .NET Standard has is in `netstandard`. What else was found in the installed .NET came from the package of its name.
    const isPackage = target.family === 'standard' && system.main.file.references().some((other) => other.name === 'netstandard');
    return isPackage ? packageItem(name, `${version[0]}.*`) : null;
  }

  /** A self-contained application has its own copy of a framework, which the project brings again. */
  private sharedFrameworkOf({ path, identity: { name } }: AssemblyFile): string | undefined {
    const { isWpf, dependencies } = this.options;
    if (isWpf && this.target.family === 'core' && isWpfAssembly(name)) return DESKTOP_FRAMEWORK;
    return SHARED_FRAMEWORKS.find((framework) => framework === dependencies?.included?.get(name)) ?? sharedFrameworkAt(path);
  }

  private takeFromPackage(assembly: string): boolean {
    const fileName = `/${assembly.toLowerCase()}.dll`;
    const home = this.packages.find(({ files }) => files.some((path) => `/${path.toLowerCase()}`.endsWith(fileName)));
    if (!home || home.isReplaced) return false;
    if (!this.brought().has(home)) this.neededPackages.add(home);
    return true;
  }

  private dependenciesOf({ dependencies }: Package): Package[] {
    return dependencies.flatMap((id) => this.packagesById.get(id) ?? []);
  }

  /** The packages that the project names, and all that those bring with them. */
  private brought(): Set<Package> {
    const all = new Set([...this.neededPackages].filter(({ isReplaced }) => !isReplaced));
    for (const used of all) if (!used.isReplaced) for (const other of this.dependenciesOf(used)) all.add(other);
    return all;
  }
}

export function packageItem(id: string, version: string, assets = PACKAGE_ASSETS): string {
  return `<PackageReference Include="${escapeValue(id)}" Version="${version.split('*').map(escapeValue).join('*')}" ${assets} />`;
}

// How a project reaches each assembly that it needs: another project, a package, a framework or a file.

import type { AssemblyFile, AssemblyName } from '../../metadata/assembly-file.ts';
import type { Target } from '../../symbols/target.ts';
import type { TypeSystem } from '../../symbols/type-system.ts';
import { isWpfAssembly } from '../../xaml/wpf.ts';
import { externAliases, isCoreLibrary, isFrameworkFile, reachedModules } from '../referenced.ts';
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
}

/** What the original build recorded. */
export interface Dependencies {
  readonly packages: readonly Package[];
  /** Shared frameworks, as in `Microsoft.AspNetCore.App`. */
  readonly frameworks: readonly string[];
}

export interface ReferenceOptions {
  /** Where the project will find a reference. */
  hintPath(file: AssemblyFile): string;
  /** The paths of the other projects that it refers to, by assembly name. */
  readonly projects?: ReadonlyMap<string, string>;
  readonly dependencies?: Dependencies;
  /** Given for a WPF project: the assemblies that only its XAML may name. */
  readonly namedInXaml?: readonly AssemblyName[];
}

export const DESKTOP_FRAMEWORK = 'Microsoft.WindowsDesktop.App';
const SHARED_FRAMEWORKS = ['Microsoft.AspNetCore.App', DESKTOP_FRAMEWORK];
const DESKTOP_ASSEMBLY = /^(PresentationCore|PresentationFramework|System\.Xaml|System\.Windows\.Forms(\.Primitives)?)$/;
/** The SDK adds these by itself. */
const IMPLICIT_PACKAGE = /^(NETStandard\.Library|Microsoft\.NETCore\.App|Microsoft\.NETFramework\.ReferenceAssemblies(\..+)?)$/i;
/** What a package's build logic, generators or source files added is already among the sources. */
const PACKAGE_ASSETS = 'IncludeAssets="compile;runtime;native"';

/** Sorts the references of one assembly into the items of its project. */
export class ProjectReferences {
  readonly frameworks: Set<string>;
  private readonly system: TypeSystem;
  private readonly target: Target;
  private readonly options: ReferenceOptions;
  private readonly packages: readonly Package[];
  private readonly ownItems: string[] = [];
  /** For references that have no item of their own to carry an alias. */
  private readonly aliasItems: string[] = [];
  private readonly neededPackages: Set<Package>;

  constructor(system: TypeSystem, target: Target, options: ReferenceOptions) {
    this.system = system;
    this.target = target;
    this.options = options;
    this.packages = options.dependencies?.packages.filter(({ id }) => !IMPLICIT_PACKAGE.test(id)) ?? [];
    this.neededPackages = new Set(this.packages.filter(({ isDirect }) => isDirect));
    this.frameworks = new Set(options.dependencies?.frameworks.filter((name) => SHARED_FRAMEWORKS.includes(name)));

    const aliases = new Map([...externAliases(system)].map(([{ name }, alias]) => [name, alias]));
    const isOwnFile = ({ file }: { file: AssemblyFile }): boolean => !isFrameworkFile(system, file) && !this.sharedFrameworkOf(file);
    const direct = system.main.file.references().map((name, i) => ({ name, file: system.main.reference(i + 1)?.file ?? null }));
    for (const name of options.namedInXaml ?? []) direct.push({ name, file: system.load(name, system.main)?.file ?? null });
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
    const packages = [...this.neededPackages].map(({ id, version }) => packageItem(id, version));
    const frameworks = [...this.frameworks].map((name) => `<FrameworkReference Include="${name}" />`);
    return [...frameworks, ...packages, ...this.ownItems, ...this.aliasItems];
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
    if (this.takeFromPackage(name)) return null;
    const shared = file ? this.sharedFrameworkOf(file) : target.family === 'core' && DESKTOP_ASSEMBLY.test(name) && DESKTOP_FRAMEWORK;
    if (shared && target.family === 'core') {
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

  private sharedFrameworkOf({ path, identity }: AssemblyFile): string | undefined {
    // A self-contained application has its own copy of WPF, which `UseWPF` brings again.
    if (this.options.namedInXaml && this.target.family === 'core' && isWpfAssembly(identity.name)) return DESKTOP_FRAMEWORK;
    const folders = path.toLowerCase().split(/[\\/]/);
    return SHARED_FRAMEWORKS.find((name) => folders.includes(name.toLowerCase()) || folders.includes(`${name.toLowerCase()}.ref`));
  }

  private takeFromPackage(assembly: string): boolean {
    const fileName = `/${assembly.toLowerCase()}.dll`;
    const home = this.packages.find(({ files }) => files.some((path) => `/${path.toLowerCase()}`.endsWith(fileName)));
    if (!home) return false;
    const brought = new Set(this.neededPackages);
    for (const { dependencies } of brought) for (const other of this.packages) if (dependencies.includes(other.id)) brought.add(other);
    if (!brought.has(home)) this.neededPackages.add(home);
    return true;
  }
}

function packageItem(id: string, version: string): string {
  return `<PackageReference Include="${escapeValue(id)}" Version="${version.split('*').map(escapeValue).join('*')}" ${PACKAGE_ASSETS} />`;
}

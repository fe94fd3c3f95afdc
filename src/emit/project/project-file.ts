// The SDK-style project that builds an export.

import { featuresOf } from '../../compiler/features.ts';
import { TOP_LEVEL_MAIN } from '../../compiler/names/members.ts';
import { usesRuntimeAsync } from '../../compiler/runtime-async.ts';
import { identifier } from '../../csharp/identifiers.ts';
import { COMPILER_PACKAGE, compilerFor, defaultVersionFor, LanguageVersion, languageVersionText } from '../../csharp/language.ts';
import type { Context } from '../../ir/context.ts';
import type { AssemblyFile, AssemblyName } from '../../metadata/assembly-file.ts';
import { rowOf, Table, tableOf } from '../../metadata/schema.ts';
import type { Method } from '../../symbols/members.ts';
import type { Module } from '../../symbols/module.ts';
import { projectTarget, type Target } from '../../symbols/target.ts';
import { assemblyNamed } from '../../xaml/vocabulary.ts';
import { isForLackOfUnsafe } from '../body/unsafe-calls.ts';
import type { Failure } from '../declarations/failures.ts';
import { usesNullableAnnotations } from '../declarations/nullable-context.ts';
import { type Asset, imageAssets } from './assets.ts';
import { contentOf } from './content.ts';
import { EmbeddedResources } from './embedded.ts';
import { experimentalIds, formatterIds } from './experimental.ts';
import { type PathClaims, type ProjectFile, safeFileName } from './files.ts';
import { moniker, platformOf, usesWindowsForms } from './frameworks.ts';
import type { Generators } from './generators.ts';
import { beforeCompile, escapeValue, group, type Setting } from './msbuild.ts';
import { assemblyNameAt, DESKTOP_FRAMEWORK, ProjectReferences, packageItem, type ReferenceOptions, WEB_FRAMEWORK } from './references.ts';
import { Need } from './resx-values.ts';
import { runtimeSettings } from './runtime-settings.ts';
import type { WpfProject } from './wpf.ts';

/** How the types are spread over files. */
export interface ProjectPlan {
  readonly sources: readonly ProjectFile[];
  readonly claims: PathClaims;
  readonly generators: Generators;
  readonly wpf: WpfProject | null;
  /** Whether it is for the compiler alone, which has no packages. */
  readonly isBare: boolean;
}

/** What the assembly was published with. */
export interface Publication {
  readonly satellites: readonly AssemblyFile[];
  readonly content: readonly Asset[];
  /** Its `NAME.dll.config` or `NAME.exe.config`. */
  readonly configuration: Uint8Array | null;
  /** Their values are plain text. */
  readonly settings: readonly Setting[];
  readonly runtimeSettings: ReadonlyMap<string, string>;
  /** The names of the assemblies of other projects. */
  readonly companions: readonly string[];
}

const WINDOWS_GUI = 2;
const PROCESSORS = new Map([
  [0x8664, 'x64'],
  [0xaa64, 'ARM64'],
  [0x1c4, 'ARM'],
]);
const OF_WPF =
  /^(Presentation|UIAutomation|WindowsBase$|WindowsFormsIntegration$|ReachFramework$|System\.(Xaml|Printing|Windows\.(Controls|Input|Presentation)))/;
const RESOURCE_PACKAGE = { id: 'System.Resources.Extensions', version: '8.0.0' };
/** The last version that still runs on .NET Standard 1.0 and .NET Framework 4.5. */
const UNSAFE_PACKAGE = { id: 'System.Runtime.CompilerServices.Unsafe', version: '5.0.0' };
const APPLICATION_PARTS = 'Microsoft.AspNetCore.Mvc.ApplicationParts';
const REQUIRES_32_BITS = 0x2;
const PREFERS_32_BITS = 0x20000;

const NO_NAMESAKE = beforeCompile('RemoveOwnReference', 'A framework may hold an assembly of this very name.', [
  `<ReferencePathWithRefAssemblies Remove="@(ReferencePathWithRefAssemblies)" Condition="'%(FileName)' == '$(AssemblyName)'" />`,
]);

/** The name of the assembly that a rebuild makes. It is also a file's name. */
export function buildableName(module: Module): string {
  return module.name.replace(/[\\/:"]|[^ -~\u00a0-\uffff]|^\.+/g, '-');
}

export function projectFileName(module: Module): string {
  return `${safeFileName(module.name)}.csproj`;
}

export function entryPointOf(module: Module): Method | null {
  const { entryPoint } = module.file.cli;
  return tableOf(entryPoint) === Table.MethodDef ? module.methodDef(rowOf(entryPoint)) : null;
}

/** The type whose `Main` starts the program. Top-level statements need none. */
export function startupObjectOf(entry: Method | null): string | null {
  if (!entry || entry.name === TOP_LEVEL_MAIN || entry.declaring.methodsNamed('Main').length === 0) return null;
  return entry.declaring.fullName.split(/[.+]/).map(identifier).join('.').replaceAll('@', '');
}

function properties(context: Context, targetFramework: string, isDocumented: boolean): Setting[] {
  const { main } = context.system;
  const entry = entryPointOf(main);
  const startupObject = startupObjectOf(entry);
  const list: Setting[] = [
    ['AssemblyName', escapeValue(buildableName(main))],
    ['TargetFramework', targetFramework],
  ];
  if (entry) list.push(['OutputType', main.file.image.headers.subsystem === WINDOWS_GUI ? 'WinExe' : 'Exe']);
  if (startupObject) list.push(['StartupObject', startupObject]);
  const bitness = main.file.cli.flags & (REQUIRES_32_BITS | PREFERS_32_BITS);
  // A precompiled image names a processor although its IL runs on any.
  const processor = main.file.cli.nativeHeader.size === 0 ? PROCESSORS.get(main.file.image.headers.machine) : undefined;
  if (processor) list.push(['PlatformTarget', processor]);
  else if (bitness === REQUIRES_32_BITS) list.push(['PlatformTarget', 'x86']);
  else if (entry && bitness !== 0) list.push(['Prefer32Bit', 'true']);
  list.push(['LangVersion', languageVersionText(context.settings.version)]);
  const features = featuresOf(main);
  if (features.length > 0) list.push(['Features', `$(Features);${features.join(';')}`]);
  // The annotations are exact, but the `!` that silenced the compiler's analysis leaves no trace.
  const silenced = [
    ...(usesNullableAnnotations(context) ? ['nullable'] : []),
    ...(isDocumented ? ['CS1591'] : []),
    ...experimentalIds(context.system),
    // Before 2.0 a framework was made of packages, and the SDK asks for later ones than a library of that time names.
    ...(projectTarget(main).version[0] < 2 && projectTarget(main).family !== 'framework' ? ['NU1605'] : []),
    ...formatterIds(context.system.main),
  ];
  if (usesNullableAnnotations(context)) list.push(['Nullable', 'enable']);
  if (silenced.length > 0) list.push(['NoWarn', `$(NoWarn);${silenced.join(';')}`]);
  list.push(
    ['AllowUnsafeBlocks', 'true'],
    ['Optimize', `${!context.compiler.isDebugBuild}`],
    // `true`, which the Debug configuration would give, makes the optimiser keep every variable.
    ['DebugSymbols', `${context.compiler.isDebugBuild || context.compiler.keepsVariables}`],
    ['GenerateAssemblyInfo', 'false'],
    ['GenerateTargetFrameworkAttribute', 'false'],
    // Some analyzers' findings are errors, and what silenced those in the source leaves no trace.
    ['RunAnalyzersDuringBuild', 'false'],
  );
  return list;
}

/** The C# whose compiler can build the export. Runtime async came with that of C# 15, for any version of the language. */
export function compilerVersionOf({ settings, system }: Context): LanguageVersion {
  return usesRuntimeAsync(system.main) ? Math.max(settings.version, LanguageVersion.CSharp15) : settings.version;
}

/** An SDK that can build for the target may still be too old for the language. */
function compilerItems(context: Context, target: Target): string[] {
  const version = compilerVersionOf(context);
  const needed = version > defaultVersionFor(target) ? compilerFor(version) : null;
  if (needed === null) return [];
  const isTooOld = `$([MSBuild]::VersionLessThan('$(NETCoreSdkVersion)', '${needed.sdk}.0'))`;
  return [`<PackageReference Include="${COMPILER_PACKAGE}" Version="${needed.release}" PrivateAssets="all" Condition="${isTooOld}" />`];
}

/** Takes the desktop framework out of `frameworks` where these settings bring all of it that is needed. */
function desktopSettings(main: Module, frameworks: Set<string>, wpf: WpfProject | null): Setting[] {
  const usesForms = frameworks.has(DESKTOP_FRAMEWORK) && (wpf?.usesWindowsForms ?? usesWindowsForms(main));
  if (wpf || (usesForms && !main.file.references().some(({ name }) => OF_WPF.test(name)))) frameworks.delete(DESKTOP_FRAMEWORK);
  return [...(usesForms ? [['UseWindowsForms', 'true'] as const] : []), ...(wpf?.settings ?? [])];
}

/** The Web SDK always records its choice of collector, which tells it from a plain project that uses ASP.NET Core. */
function isSite(main: Module, frameworks: ReadonlySet<string>, published: Publication | null): boolean {
  const recorded = published?.runtimeSettings;
  return frameworks.has(WEB_FRAMEWORK) && main.file.cli.entryPoint !== 0 && (!recorded?.size || recorded.has('System.GC.Server'));
}

/** The Web SDK would add these attributes, which are among the sources. */
function webSettings({ assembly }: Module): Setting[] {
  const settings: Setting[] = [];
  if (assembly.hasAttribute(`${APPLICATION_PARTS}.ApplicationPartAttribute`))
    settings.push(['GenerateMvcApplicationPartsAssemblyAttributes', 'false']);
  if (assembly.hasAttribute(`${APPLICATION_PARTS}.ProvideApplicationPartFactoryAttribute`))
    settings.push(['GenerateRazorAssemblyInfo', 'false']);
  return settings;
}

/** `assets` are the other files that it names, to be written beside it. `text` is asked for last, once the sources' failures are known. */
export function projectFile(
  context: Context,
  plan: ProjectPlan,
  options: ReferenceOptions,
  published: Publication | null,
): { path: string; text: (failures: readonly Failure[]) => string; assets: Asset[]; notes: string[] } {
  const { system } = context;
  const { main } = system;
  const { wpf, claims } = plan;
  const target = projectTarget(main);
  const replaced = options.dependencies?.packages.flatMap(({ isReplaced, files }) => (isReplaced ? files : [])) ?? [];
  const companions = [...(published?.companions ?? []), ...replaced.map(assemblyNameAt)].map(assemblyNamed);
  const isAtHand = (name: AssemblyName): boolean => name.name !== main.name && system.resolver.resolve(name, main.file) !== null;
  const references = new ProjectReferences(system, target, {
    ...options,
    isWpf: wpf !== null,
    alsoNeeded: [...(wpf?.references ?? []), ...companions.filter(isAtHand)],
  });
  const isDesktop = references.frameworks.has(DESKTOP_FRAMEWORK) || wpf !== null;
  const isWeb = isSite(main, references.frameworks, published);
  if (isWeb) references.frameworks.delete(WEB_FRAMEWORK);

  const own = [
    ...imageAssets(main.file),
    ...(published?.configuration ? [{ path: 'App.config', content: published.configuration, property: '' }] : []),
  ];
  for (const { path } of own) claims.take(path);
  const resources = new EmbeddedResources(main, plan);
  resources.add(main.file, wpf?.tableName);
  for (const satellite of published?.satellites ?? []) resources.add(satellite);
  const content = contentOf(published?.content ?? [], claims, isWeb);
  const runtime = runtimeSettings(published?.runtimeSettings ?? new Map(), isWeb);

  const platform = platformOf(main) || (isDesktop ? 'windows' : '');
  const recorded = [...(published?.settings ?? []), ...runtime.settings].filter(([name]) => !(wpf && name === 'Version'));
  const isDocumented = recorded.some(([name]) => name === 'GenerateDocumentationFile');
  const settings = [
    ...properties(context, moniker(target, platform), isDocumented),
    ...desktopSettings(main, references.frameworks, wpf),
    ...(isWeb ? webSettings(main) : []),
    ...content.settings,
    ...recorded.map(([name, value]): Setting => [name, escapeValue(value)]),
  ];
  if (isDesktop || platform.startsWith('windows1')) settings.push(['EnableWindowsTargeting', 'true']);
  if (main.file.identity.publicKey.length > 0) settings.push(['SignAssembly', 'true'], ['PublicSign', 'true']);
  for (const { property, path } of own) if (property) settings.push([property, path]);
  if (resources.files.length > 0) settings.push(['EnableDefaultEmbeddedResourceItems', 'false']);
  if (published?.satellites.length) settings.push(['RespectAlreadyAssignedItemCulture', 'true']);

  const lacksPackage = resources.need !== Need.Nothing && !(isDesktop && target.family === 'core') && !references.has(RESOURCE_PACKAGE.id);
  const assetsUsed = resources.need === Need.Writer ? 'IncludeAssets="compile" PrivateAssets="all"' : 'IncludeAssets="all"';
  if (lacksPackage) references.addPackage(RESOURCE_PACKAGE.id, RESOURCE_PACKAGE.version, assetsUsed);
  if (resources.need !== Need.Nothing && target.family !== 'core') settings.push(['GenerateResourceUsePreserializedResources', 'true']);
  const unpublished = isWeb ? resources.assets.filter(({ path }) => /\.(json|config)$/i.test(path)) : [];
  const unsafePackage = (failures: readonly Failure[]): string[] =>
    failures.some(isForLackOfUnsafe) && !references.has(UNSAFE_PACKAGE.id) ? [packageItem(UNSAFE_PACKAGE.id, UNSAFE_PACKAGE.version)] : [];
  const groups = (failures: readonly Failure[]): string[] => [
    group(
      'PropertyGroup',
      settings.map(([name, value]) => `<${name}>${value}</${name}>`),
    ),
    group('ItemGroup', [...references.items, ...unsafePackage(failures), ...compilerItems(context, target)]),
    group('ItemGroup', [...resources.items, ...unpublished.map(({ path }) => `<Content Remove="${escapeValue(path)}" />`)]),
    group('ItemGroup', wpf?.items ?? []),
    group('ItemGroup', [...content.items, ...runtime.items]),
    ...references.targets,
    ...(wpf?.targets ?? []),
    ...(/^(System|Microsoft)\b/.test(main.name) ? [NO_NAMESAKE] : []),
    ...plan.generators.targets(references.mayHavePackages, isWeb || references.frameworks.has(WEB_FRAMEWORK)),
  ];
  return {
    path: projectFileName(main),
    text: (failures) => `<Project Sdk="Microsoft.NET.Sdk${isWeb ? '.Web' : ''}">\n${groups(failures).join('')}</Project>\n`,
    assets: [...own, ...resources.assets, ...(wpf?.assets ?? []), ...content.assets],
    notes:
      lacksPackage && resources.changesReader
        ? [`${main.name} needs the package ${RESOURCE_PACKAGE.id} to build and read the objects in its .resx files`]
        : [],
  };
}

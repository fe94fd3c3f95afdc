// The SDK-style project that builds an export.

import { languageVersionText } from '../../csharp/language.ts';
import { rowOf, Table, tableOf } from '../../metadata/schema.ts';
import type { Context } from '../../raise/context.ts';
import type { Method } from '../../symbols/members.ts';
import type { Module } from '../../symbols/module.ts';
import { projectTarget } from '../../symbols/target.ts';
import { usesNullableAnnotations } from '../declarations/nullable-context.ts';
import { identifier } from '../identifiers.ts';
import { type Asset, assetsOf } from './assets.ts';
import { experimentalIds } from './experimental.ts';
import { safeFileName } from './files.ts';
import { moniker } from './frameworks.ts';
import { keepsVariables } from './kept-variables.ts';
import { beforeCompile, escapeValue, group } from './msbuild.ts';
import { DESKTOP_FRAMEWORK, ProjectReferences, type ReferenceOptions } from './references.ts';
import type { WpfProject } from './wpf.ts';

const WINDOWS_GUI = 2;
const AMD64 = 0x8664;
const REQUIRES_32_BITS = 0x2;
const PREFERS_32_BITS = 0x20000;

const NO_GENERATORS = beforeCompile('RemoveSourceGenerators', 'What source generators wrote is already among the sources.', [
  '<Analyzer Remove="@(Analyzer)" />',
]);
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
  if (!entry || entry.name === '<Main>$' || entry.declaring.methodsNamed('Main').length === 0) return null;
  return entry.declaring.fullName.split(/[.+]/).map(identifier).join('.').replaceAll('@', '');
}

function properties(context: Context, targetFramework: string): [name: string, value: string][] {
  const { main } = context.system;
  const entry = entryPointOf(main);
  const startupObject = startupObjectOf(entry);
  const list: [string, string][] = [
    ['AssemblyName', escapeValue(buildableName(main))],
    ['TargetFramework', targetFramework],
  ];
  if (entry) list.push(['OutputType', main.file.image.headers.subsystem === WINDOWS_GUI ? 'WinExe' : 'Exe']);
  if (startupObject) list.push(['StartupObject', startupObject]);
  const bitness = main.file.cli.flags & (REQUIRES_32_BITS | PREFERS_32_BITS);
  // A precompiled image names a processor although its IL runs on any.
  if (main.file.image.headers.machine === AMD64 && main.file.cli.nativeHeader.size === 0) list.push(['PlatformTarget', 'x64']);
  else if (bitness === REQUIRES_32_BITS) list.push(['PlatformTarget', 'x86']);
  else if (entry && bitness !== 0) list.push(['Prefer32Bit', 'true']);
  list.push(['LangVersion', languageVersionText(context.settings.version)]);
  // The annotations are exact, but the `!` that silenced the compiler's analysis leaves no trace.
  const silenced = [...(usesNullableAnnotations(context) ? ['nullable'] : []), ...experimentalIds(context.system)];
  if (usesNullableAnnotations(context)) list.push(['Nullable', 'enable']);
  if (silenced.length > 0) list.push(['NoWarn', `$(NoWarn);${silenced.join(';')}`]);
  list.push(
    ['AllowUnsafeBlocks', 'true'],
    ['Optimize', `${!context.isDebugBuild}`],
    // `true`, which the Debug configuration would give, makes the optimiser keep every variable.
    ['DebugSymbols', `${context.isDebugBuild || keepsVariables(main)}`],
    ['GenerateAssemblyInfo', 'false'],
    ['GenerateTargetFrameworkAttribute', 'false'],
  );
  return list;
}

function resourceItem({ path, logicalName, isPrivate }: Asset): string {
  // Without these the build would guess a name, and a culture, from the file's.
  return `<EmbeddedResource Include="${escapeValue(path)}" LogicalName="${escapeValue(logicalName ?? '')}" WithCulture="false"${isPrivate ? ' Access="Private"' : ''} />`;
}

/** `assets` are the other files that it names, to be written beside it. */
export function projectFile(
  context: Context,
  options: ReferenceOptions,
  wpf: WpfProject | null = null,
): { path: string; text: string; assets: Asset[] } {
  const { main } = context.system;
  const target = projectTarget(main);
  const references = new ProjectReferences(context.system, target, { ...options, namedInXaml: wpf?.references });
  const platform = main.assembly.attribute('System.Runtime.Versioning.TargetPlatformAttribute')?.firstString ?? '';
  const isDesktop = references.frameworks.has(DESKTOP_FRAMEWORK) || wpf !== null;
  if (wpf?.usesWindowsForms === false) references.frameworks.delete(DESKTOP_FRAMEWORK);
  const assets = [...assetsOf(main.file, wpf?.tableName), ...(wpf?.assets ?? [])];
  const resources = assets.filter(({ logicalName }) => logicalName !== undefined);
  const settings = properties(context, moniker(target, isDesktop || /^windows/i.test(platform)));
  if (wpf) settings.push(...wpf.settings);
  if (isDesktop) settings.push(['EnableWindowsTargeting', 'true']);
  if (main.file.identity.publicKey.length > 0) settings.push(['SignAssembly', 'true'], ['PublicSign', 'true']);
  for (const { property, path } of assets) if (property) settings.push([property, path]);
  if (resources.length > 0) settings.push(['EnableDefaultEmbeddedResourceItems', 'false']);
  const groups = [
    group(
      'PropertyGroup',
      settings.map(([name, value]) => `<${name}>${value}</${name}>`),
    ),
    group('ItemGroup', references.items),
    group('ItemGroup', resources.map(resourceItem)),
    group('ItemGroup', wpf?.items ?? []),
    ...references.targets,
    ...(wpf?.targets ?? []),
    ...(/^(System|Microsoft)\b/.test(main.name) ? [NO_NAMESAKE] : []),
    NO_GENERATORS,
  ];
  return { path: projectFileName(main), text: `<Project Sdk="Microsoft.NET.Sdk">\n${groups.join('')}</Project>\n`, assets };
}

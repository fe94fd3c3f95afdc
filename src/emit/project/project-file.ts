// The SDK-style project that builds an export.

import { languageVersionText } from '../../csharp/language.ts';
import type { AssemblyFile } from '../../metadata/assembly-file.ts';
import { rowOf, Table, tableOf } from '../../metadata/schema.ts';
import type { Context } from '../../raise/context.ts';
import type { Module } from '../../symbols/module.ts';
import { usesNullableAnnotations } from '../declarations/nullable-context.ts';
import { identifier } from '../identifiers.ts';
import { type Asset, assetsOf } from './assets.ts';
import { safeFileName } from './files.ts';

export interface ProjectOptions {
  /** Where the project will find a reference. */
  hintPath(file: AssemblyFile): string;
}

const WINDOWS_GUI = 2;
const SHARED_FRAMEWORKS = ['Microsoft.AspNetCore.App', 'Microsoft.WindowsDesktop.App'];

const NO_GENERATORS = `  <!-- What source generators wrote is already among the sources. -->
  <Target Name="RemoveSourceGenerators" BeforeTargets="CoreCompile">
    <ItemGroup>
      <Analyzer Remove="@(Analyzer)" />
    </ItemGroup>
  </Target>
`;

/** Keeps text from an assembly literal, both to XML and to MSBuild, which would expand `$(…)` and split at `;`. */
function escapeValue(text: string): string {
  const hex = (char: string): string => `%${char.charCodeAt(0).toString(16).toUpperCase().padStart(2, '0')}`;
  return text.replace(/[%$@;'"?*<>&]|(?=\p{ASCII})\p{Cc}/gu, hex).replace(/[\uFFFE\uFFFF\p{Cs}]/gu, '\uFFFD');
}

function targetFrameworkOf(module: Module): string {
  const [, family, major, rest] = /^\.NET(CoreApp|Standard|Framework),Version=v(\d+)((?:\.\d+)+)/.exec(module.targetFramework ?? '') ?? [];
  if (family === 'Framework') return `net${major}${rest.replaceAll('.', '')}`;
  if (family === 'Standard') return `netstandard${major}${rest}`;
  if (family === 'CoreApp') return `${Number(major) >= 5 ? 'net' : 'netcoreapp'}${major}${rest}`;
  const references = [...module.file.references(), module.file.identity];
  const versionOf = (name: string): readonly number[] | undefined => references.find((other) => other.name === name)?.version;
  const [core, standard] = [versionOf('System.Runtime') ?? versionOf('System.Private.CoreLib'), versionOf('netstandard')];
  if (standard) return `netstandard${standard[0]}.${standard[1]}`;
  if (core) return core[0] >= 5 ? `net${core[0]}.0` : 'netstandard2.0';
  return 'net48';
}

function properties(context: Context, targetFramework: string): [name: string, value: string][] {
  const { main } = context.system;
  const { entryPoint } = main.file.cli;
  const entry = tableOf(entryPoint) === Table.MethodDef ? main.methodDef(rowOf(entryPoint)) : null;
  const list: [string, string][] = [
    ['AssemblyName', escapeValue(main.name.replace(/[\\/:]|^\.+/g, '-'))],
    ['TargetFramework', targetFramework],
  ];
  if (entry) list.push(['OutputType', main.file.image.headers.subsystem === WINDOWS_GUI ? 'WinExe' : 'Exe']);
  if (entry && entry.name !== '<Main>$' && entry.declaring.methodsNamed('Main').length > 0) {
    list.push(['StartupObject', entry.declaring.fullName.split(/[.+]/).map(identifier).join('.').replaceAll('@', '')]);
  }
  list.push(['LangVersion', languageVersionText(context.settings.version)]);
  // The annotations are exact, but the `!` that silenced the compiler's analysis leaves no trace.
  if (usesNullableAnnotations(context)) list.push(['Nullable', 'enable'], ['NoWarn', '$(NoWarn);nullable']);
  list.push(
    ['AllowUnsafeBlocks', 'true'],
    ['Optimize', `${!context.isDebugBuild}`],
    ['GenerateAssemblyInfo', 'false'],
    ['GenerateTargetFrameworkAttribute', 'false'],
  );
  return list;
}

function references({ system }: Context, targetFramework: string, options: ProjectOptions): string[] {
  const isNetFramework = /^net\d+$/.test(targetFramework);
  const framework = new Set(system.resolver.framework?.().map((file) => file.identity.name));
  const items = system.main.file.references().flatMap(({ name }, i) => {
    const file = system.main.reference(i + 1)?.file;
    const include = `Include="${escapeValue(name)}"`;
    if (name === 'mscorlib' || name === 'netstandard' || name === 'System.Private.CoreLib') return [];
    if (framework.has(name)) return isNetFramework ? [`<Reference ${include} />`] : [];
    if (!file) return [`<Reference ${include} />`];
    const shared = SHARED_FRAMEWORKS.find((folder) => file.path.includes(folder));
    if (shared) return [`<FrameworkReference Include="${shared}" />`];
    return [`<Reference ${include}>\n      <HintPath>${escapeValue(options.hintPath(file))}</HintPath>\n    </Reference>`];
  });
  return [...new Set(items)];
}

function group(tag: string, lines: readonly string[]): string {
  return lines.length === 0 ? '' : `  <${tag}>\n${lines.map((line) => `    ${line}\n`).join('')}  </${tag}>\n`;
}

function resourceItem({ path, logicalName }: Asset): string {
  // Without these the build would guess a name, and a culture, from the file's.
  return `<EmbeddedResource Include="${escapeValue(path)}" LogicalName="${escapeValue(logicalName)}" WithCulture="false" />`;
}

/** `assets` are the other files that it names, to be written beside it. */
export function projectFile(context: Context, options: ProjectOptions): { path: string; text: string; assets: Asset[] } {
  const { main } = context.system;
  const targetFramework = targetFrameworkOf(main);
  const assets = assetsOf(main.file);
  const resources = assets.filter(({ property }) => property === '');
  const settings = properties(context, targetFramework);
  if (main.file.identity.publicKey.length > 0) settings.push(['SignAssembly', 'true'], ['PublicSign', 'true']);
  for (const { property, path } of assets) if (property !== '') settings.push([property, path]);
  if (resources.length > 0) settings.push(['EnableDefaultEmbeddedResourceItems', 'false']);
  const groups = [
    group(
      'PropertyGroup',
      settings.map(([name, value]) => `<${name}>${value}</${name}>`),
    ),
    group('ItemGroup', references(context, targetFramework, options)),
    group('ItemGroup', resources.map(resourceItem)),
    NO_GENERATORS,
  ];
  return { path: `${safeFileName(main.name)}.csproj`, text: `<Project Sdk="Microsoft.NET.Sdk">\n${groups.join('')}</Project>\n`, assets };
}

// The table `NAME.g.resources` as the pages and resources that a WPF project compiles to it. A page becomes XAML only if building
// that gives its code-behind again too. Otherwise its BAML stays a binary resource, and its class keeps all of its code.

import { isFileLocal } from '../../compiler/names/types.ts';
import type { AssemblyName } from '../../metadata/assembly-file.ts';
import { BadImageError } from '../../metadata/blob.ts';
import { type ResourceValue, readResourceValues } from '../../metadata/resources.ts';
import { rowOf, Table, tableOf } from '../../metadata/schema.ts';
import type { Module } from '../../symbols/module.ts';
import { projectTarget } from '../../symbols/target.ts';
import type { TypeDef } from '../../symbols/type-def.ts';
import { type CodeBehind, type ComponentUri, isFromXamlCompiler, loadsXaml } from '../../xaml/code-behind.ts';
import { XamlDocument } from '../../xaml/document.ts';
import { isUsualTypeHelper, TYPE_HELPER } from '../../xaml/type-helper.ts';
import { assemblyNamed, isPlatformAssembly } from '../../xaml/vocabulary.ts';
import type { Failure } from '../units.ts';
import type { Asset } from './assets.ts';
import { type ProjectFile, safeFileName } from './files.ts';
import { beforeCompile, escapeValue } from './msbuild.ts';
import { isResourceName, WpfPaths } from './wpf-paths.ts';

const FIRST_CORE_WITH_WPF = 3;
const OF_WINDOWS_FORMS =
  /^(System\.Windows\.Forms|WindowsFormsIntegration|System\.Drawing\.(Common|Design)|System\.Design|Microsoft\.VisualBasic\.Forms)/;
const NO_TYPE_HELPER = beforeCompile('RemoveGeneratedTypeHelper', 'The helper that WPF generates is already among the sources.', [
  `<Compile Remove="@(Compile)" Condition="'%(FileName)' == '${TYPE_HELPER.name}.g'" />`,
]);

/** An attribute's value that ends as a file's name does. */
const PATH_IN_XAML = /="([^"{]*\.[a-zA-Z]\w\w+)"/g;

/** What is kept of a document, whose tree is large. */
interface Page {
  /** Its entry's name, without `.baml`. */
  readonly stem: string;
  readonly text: string;
  readonly code: CodeBehind | null;
  readonly assemblies: readonly string[];
  /** The assemblies that its XML namespaces covered when it was compiled. */
  readonly covered: readonly string[];
  readonly paths: readonly string[];
}

function pageOf(stem: string, { text, code, assemblies, root }: XamlDocument): Page {
  const paths = Array.from(text.matchAll(PATH_IN_XAML), ([, path]) => path);
  return { stem, text, code, assemblies, covered: root.namespaces.flatMap((namespace) => namespace.assemblies), paths };
}

export class WpfProject {
  /** The resource that the build will make again. */
  readonly tableName: string;
  /** The C# files, with each code-behind beside its XAML. */
  readonly sources: ProjectFile[];
  readonly assets: Asset[] = [];
  readonly settings: [name: string, value: string][] = [
    ['UseWPF', 'true'],
    ['EnableDefaultPageItems', 'false'],
    ['EnableDefaultApplicationDefinition', 'false'],
  ];
  readonly items: string[] = [];
  readonly targets: string[] = [];
  /** Those that the XAML names, to which the code need not refer. */
  readonly references: AssemblyName[];
  /** Whether it needs more of the desktop framework than `UseWPF` brings. */
  readonly usesWindowsForms: boolean;
  readonly failures: Failure[] = [];
  readonly notes: string[] = [];
  private readonly module: Module;
  private readonly paths: WpfPaths;
  /** All pages share the project's version and token, so the first one decides them. */
  private firstUri: ComponentUri | null = null;
  private hasApplication = false;

  /** Null if the assembly has no table that WPF's build could have made. */
  static of(module: Module, sources: readonly ProjectFile[]): WpfProject | null {
    const tableName = `${module.name}.g.resources`;
    const table = module.file.resources().find(({ name }) => name === tableName);
    const entries = table?.bytes && table.isPublic ? readResourceValues(table.bytes) : null;
    if (!entries?.length || !entries.every(({ name, type }) => type === 'Stream' && isResourceName(name))) return null;
    const { family, version } = projectTarget(module);
    const hasWpf = family === 'framework' || (family === 'core' && version[0] >= FIRST_CORE_WITH_WPF);
    if (!hasWpf || !/^[\p{L}\p{N}_][\p{L}\p{N}_. -]*$/u.test(module.name)) return null;
    try {
      return new WpfProject(module, tableName, entries, sources);
    } catch (error) {
      // The damage is in a class, and is reported when that is decompiled.
      if (error instanceof BadImageError) return null;
      throw error;
    }
  }

  private constructor(module: Module, tableName: string, entries: ResourceValue[], sources: readonly ProjectFile[]) {
    this.module = module;
    this.tableName = tableName;
    this.sources = sources.map((file) => ({ ...file, types: [...file.types] }));
    this.paths = new WpfPaths([...sources.map(({ path }) => path), 'app.ico', 'Properties/AssemblyInfo.cs']);
    entries.sort((a, b) => (a.name < b.name ? -1 : 1));
    const pages = new Map(entries.map((entry) => [entry, entry.name.endsWith('.baml') ? this.readPage(entry) : null]));
    const all = [...[...pages.values()].filter((page) => page !== null), ...this.applicationWithoutBaml(entries)];
    this.learnSpellings(all);
    for (const page of all) this.addPage(page);
    const splashScreen = all.find(({ code }) => code?.splashScreen)?.code?.splashScreen;
    for (const [{ name, bytes }, page] of pages) if (!page) this.addFile(name === splashScreen ? 'SplashScreen' : 'Resource', name, bytes);
    this.settleTypeHelper(
      all.length > 0,
      entries.every((entry) => pages.get(entry) || !entry.name.endsWith('.baml')),
    );

    // It would be the project's name, which the XAML compiler refuses unless it could be a namespace.
    const usable = safeFileName(module.name)
      .split('.')
      .map((part) => part.replace(/[^\p{L}\p{Nd}_]|^(?=\p{Nd})|^$/gu, '_'))
      .join('.');
    if (usable !== safeFileName(module.name)) this.settings.push(['RootNamespace', usable]);
    if (this.firstUri?.version) this.settings.push(['AssemblyVersion', this.firstUri.version]);
    if (this.firstUri?.token) this.settings.push(['AssemblyPublicKeyToken', this.firstUri.token]);
    const named = new Map(all.flatMap(({ assemblies }) => assemblies.map(assemblyNamed)).map((name) => [name.name, name]));
    this.references = [...named.values()].filter(
      ({ name }) => name !== module.name && (!isPlatformAssembly(name) || projectTarget(module).family === 'framework'),
    );
    const listed = all.flatMap(({ covered }) => covered);
    this.usesWindowsForms = [...listed, ...named.keys(), ...module.file.references().map(({ name }) => name)].some((name) =>
      OF_WINDOWS_FORMS.test(name),
    );
  }

  private readPage({ name, bytes }: ResourceValue): Page | null {
    const stem = name.slice(0, -'.baml'.length);
    try {
      const document = XamlDocument.read(this.module, bytes);
      const page = pageOf(stem, document);
      const objection = document.objection ?? this.objectionTo(page);
      if (objection === null) return page;
      this.notes.push(`${name} stays binary, as its XAML would not build to the same program: ${objection}`);
    } catch (error) {
      if (!(error instanceof BadImageError)) throw error;
      this.failures.push({ member: `${this.tableName}/${name}`, token: 0, reason: `${error.message}; it stays binary` });
    }
    return null;
  }

  private objectionTo({ code, stem }: Page): string | null {
    if (!code) return null;
    const { uri, hasMain } = code;
    if (uri?.stem !== stem || uri.assembly !== this.module.name) return 'its class loads another resource';
    if (hasMain && (this.hasApplication || this.module.file.cli.entryPoint === 0)) return 'only one page of a program can have a Main';
    this.hasApplication ||= hasMain;
    this.firstUri ??= uri;
    return uri.version === this.firstUri.version && uri.token === this.firstUri.token
      ? null
      : 'its class names another version of the assembly';
  }

  private entryType(): TypeDef | null {
    const { entryPoint } = this.module.file.cli;
    const main = tableOf(entryPoint) === Table.MethodDef ? this.module.methodDef(rowOf(entryPoint)) : null;
    return main && isFromXamlCompiler(main) ? main.declaring : null;
  }

  private applicationWithoutBaml(entries: readonly ResourceValue[]): Page[] {
    const def = this.entryType();
    if (!def || this.hasApplication || loadsXaml(def) || def.baseType?.def?.fullName !== 'System.Windows.Application') return [];
    const document = XamlDocument.ofApplication(def);
    const stem = encodeURI(def.name).toLowerCase();
    const isFree = !entries.some(({ name }) => name === `${stem}.baml`);
    return document.objection === null && isFree ? [pageOf(stem, document)] : [];
  }

  /** From the names of the classes, then from the paths in the XAML, and last from any type or namespace. */
  private learnSpellings(pages: readonly Page[]): void {
    const { paths } = this;
    for (const { code } of pages) paths.learn(code?.def.fullName.split('.') ?? []);
    for (const page of pages) paths.learn(page.paths.flatMap((path) => path.split(/[\\/]/)));
    for (const { namespace, name } of this.module.topLevelTypes) paths.learn([...namespace.split('.'), name]);
    paths.learn(['Themes', 'Generic']);
  }

  private addFile(item: string, name: string, content: string | Uint8Array): string {
    const { path, logicalName } = this.paths.place(name);
    this.assets.push({ path, content });
    this.items.push(`<${item} Include="${escapeValue(path)}"${logicalName ? ` LogicalName="${escapeValue(logicalName)}"` : ''} />`);
    return path;
  }

  private addPage({ stem, code, text }: Page): void {
    const path = this.addFile(code?.hasMain ? 'ApplicationDefinition' : 'Page', `${stem}.xaml`, text);
    const file = code && this.sources.find(({ types }) => types.includes(code.def));
    if (!code || !file) return;
    // A `file` type ties its users to one file.
    if (file.types.some(isFileLocal)) file.elsewhere = [...(file.elsewhere ?? []), ...code.tokens];
    else {
      this.remove(code.def);
      this.sources.push({ path: `${path}.cs`, types: [code.def], elsewhere: code.tokens });
    }
  }

  /** The build generates the helper again only for the XAML that it sees. */
  private settleTypeHelper(hasPages: boolean, isAllXaml: boolean): void {
    const helper = this.module.findType(TYPE_HELPER.namespace, TYPE_HELPER.name);
    if (!helper || !hasPages) return;
    if (isAllXaml && isUsualTypeHelper(helper)) this.remove(helper);
    else this.targets.push(NO_TYPE_HELPER);
  }

  private remove(def: TypeDef): void {
    const index = this.sources.findIndex(({ types }) => types.includes(def));
    const types = this.sources[index]?.types ?? [];
    types.splice(types.indexOf(def), 1);
    if (index >= 0 && types.length === 0) this.sources.splice(index, 1);
  }
}

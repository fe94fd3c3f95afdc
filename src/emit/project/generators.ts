// Source generators. One whose output is among the sources must not run again, unless that output is left out for it to write.

import { backedPropertyName } from '../../compiler/names/members.ts';
import { unlessDamaged } from '../../compiler/shapes/words.ts';
import { Col, makeToken, Table } from '../../metadata/schema.ts';
import type { Entity } from '../../symbols/entity.ts';
import { type Member, Method, Property } from '../../symbols/members.ts';
import type { Module } from '../../symbols/module.ts';
import { projectTarget } from '../../symbols/target.ts';
import type { TypeDef } from '../../symbols/type-def.ts';
import type { ProjectFile } from './files.ts';
import { beforeCompile } from './msbuild.ts';

const REGEX = 'System.Text.RegularExpressions.Generator';
const LOGGING = 'Microsoft.Extensions.Logging.Generators';
const IMPORTS = 'Microsoft.Interop.LibraryImportGenerator';
const JSON_CONTEXTS = 'System.Text.Json.SourceGeneration';
const VALIDATION = 'Microsoft.Extensions.Validation.ValidationsGenerator';
const FIRST_WITH_VALIDATION = 10;
const REGENERABLE = [REGEX, LOGGING, IMPORTS, JSON_CONTEXTS];
const FIRST_WITH_ALL_FOUR = 7;

/** The generators that come with the SDK, by the attribute that sets each to work. */
const BY_ATTRIBUTE = new Map([
  ['System.Text.RegularExpressions.GeneratedRegexAttribute', REGEX],
  ['Microsoft.Extensions.Logging.LoggerMessageAttribute', LOGGING],
  ['System.Runtime.InteropServices.LibraryImportAttribute', IMPORTS],
  ['System.Text.Json.Serialization.JsonSerializableAttribute', JSON_CONTEXTS],
  ['System.Runtime.InteropServices.Marshalling.GeneratedComInterfaceAttribute', 'Microsoft.Interop.ComInterfaceGenerator'],
  ['System.Runtime.InteropServices.Marshalling.GeneratedComClassAttribute', 'Microsoft.Interop.ComInterfaceGenerator'],
  ['System.Runtime.InteropServices.JavaScript.JSImportAttribute', 'Microsoft.Interop.JavaScript.JSImportGenerator'],
  ['System.Runtime.InteropServices.JavaScript.JSExportAttribute', 'Microsoft.Interop.JavaScript.JSImportGenerator'],
  ['Microsoft.Extensions.Options.OptionsValidatorAttribute', 'Microsoft.Extensions.Options.SourceGeneration'],
]);
/** Those that need no attribute, by a namespace or type that they add. */
const BY_OUTPUT = new Map([
  ['ApplicationConfiguration', 'System.Windows.Forms.Analyzers.CSharp'],
  ['Microsoft.Extensions.Validation.Embedded', VALIDATION],
  ['Microsoft.Extensions.Validation.Generated', VALIDATION],
  ['Microsoft.CodeAnalysis.EmbeddedAttribute', VALIDATION],
]);
/** Of a JSON context, besides those that are named after the types that it serializes. */
const CONTEXT_MEMBER =
  /^(s_defaultOptions|InstanceMemberBindingFlags|(get_)?(Default|GeneratedSerializerOptions)|PropName_.+|EncodedPropName_.+|TryGetTypeInfoForRuntimeCustomConverter|GetRuntimeConverterForType|GetConverterForNullableProperty|ExpandConverter|(.+\.IJsonTypeInfoResolver\.)?GetTypeInfo)$/;

function toolOf(entity: Entity): string | undefined {
  return entity.attribute('System.CodeDom.Compiler.GeneratedCodeAttribute')?.firstString ?? undefined;
}

function generatorFor(entity: Entity): string | undefined {
  return entity.attributes.map(({ typeName }) => BY_ATTRIBUTE.get(typeName)).find((name) => name !== undefined);
}

/** By the attribute classes that it names or defines, without reading any attribute. */
function generatorsOf(module: Module): Set<string> {
  const { metadata } = module;
  const found = new Set<string | undefined>();
  for (let row = metadata.rowCount(Table.TypeRef); row > 0; row--) {
    const name = metadata.string(Col.TypeRefName, row);
    if (name.endsWith('Attribute')) found.add(BY_ATTRIBUTE.get(`${metadata.string(Col.TypeRefNamespace, row)}.${name}`));
  }
  for (const { namespace, name, fullName } of module.topLevelTypes)
    found.add(BY_ATTRIBUTE.get(fullName)).add(BY_OUTPUT.get(namespace) ?? BY_OUTPUT.get(fullName) ?? BY_OUTPUT.get(name));
  if (module.file.references().some(({ name }) => name === 'WinRT.Runtime')) found.add('WinRT.SourceGenerator');
  return new Set([...found].filter((name) => name !== undefined));
}

/** The generator marks the class alone, so its members are known by their names. */
function contextMembers(def: TypeDef): Member[] {
  const infos = def.properties.filter(({ name, type }) => type.def?.name === 'JsonTypeInfo' && def.fieldNamed(`_${name}`));
  const stems = new Set(infos.map(({ name }) => name));
  const isForType = (name: string): boolean =>
    stems.has(name) ||
    stems.has(name.replace(/^(get_|_|Create_)/, '')) ||
    stems.has(name.replace(/(PropInit|SerializeHandler|CtorParamInit)$/, ''));
  const isUsualConstructor = (member: Member): boolean =>
    member instanceof Method &&
    member.isConstructor &&
    ['', 'JsonSerializerOptions'].includes(member.parameterTypes.map((type) => type.def?.name).join());
  const members = [...def.fields, ...def.methods, ...def.properties];
  return members.filter(
    (member) => CONTEXT_MEMBER.test(backedPropertyName(member.name) ?? member.name) || isForType(member.name) || isUsualConstructor(member),
  );
}

export class Generators {
  /** Those whose output is left out. */
  readonly regenerated = new Set<string>();
  private readonly module: Module;
  private readonly used: Set<string>;

  constructor(module: Module, regenerate: boolean) {
    this.module = module;
    this.used = generatorsOf(module);
    const { family, version } = projectTarget(module);
    if (!regenerate || family !== 'core' || version[0] < FIRST_WITH_ALL_FOUR) return;
    for (const name of REGENERABLE) if (this.used.has(name) && unlessDamaged(() => this.wroteAll(name))) this.regenerated.add(name);
  }

  /** Whether a generator will write this whole type or member again. */
  isOutput(entity: Entity): boolean {
    return this.regenerated.size > 0 && this.regenerated.has(toolOf(entity) ?? '') && generatorFor(entity) === undefined;
  }

  /** The file without what the generators will write. */
  trimmed(file: ProjectFile): ProjectFile {
    if (this.regenerated.size === 0) return file;
    const elsewhere: number[] = [];
    const regenerated: number[] = [];
    const visit = (def: TypeDef): void => {
      if (this.regenerated.has(generatorFor(def) ?? '')) {
        regenerated.push(def.token);
        elsewhere.push(...contextMembers(def).map(({ token }) => token), ...this.resolverRows(def));
      }
      for (const member of [...def.fields, ...def.methods, ...def.properties, ...def.nestedTypes]) {
        const isDeclared = (member instanceof Method || member instanceof Property) && this.regenerated.has(generatorFor(member) ?? '');
        if (isDeclared) regenerated.push(member.token);
        else if (this.isOutput(member)) elsewhere.push(member.token);
      }
      def.nestedTypes.forEach(visit);
    };
    file.types.forEach(visit);
    return regenerated.length === 0 ? file : { ...file, elsewhere: [...(file.elsewhere ?? []), ...elsewhere], regenerated };
  }

  /** The SDK runs a package's generators whatever its reference says, and those ran for the original too. */
  targets(hasPackages: boolean, hasWebFramework: boolean): string[] {
    // This one adds types to every project that it runs in.
    const unasked = hasWebFramework && projectTarget(this.module).version[0] >= FIRST_WITH_VALIDATION ? [VALIDATION] : [];
    const off = [...new Set([...this.used, ...unasked])].filter((name) => !this.regenerated.has(name)).sort();
    const isOfPackage = [`'%(Analyzer.NuGetPackageId)' != ''`, `!$([System.String]::Copy('%(Analyzer.NuGetPackageId)').EndsWith('.Ref'))`];
    const conditions = off.map((name) => `'%(Analyzer.FileName)' == '${name}'`);
    if (hasPackages)
      conditions.push([...isOfPackage, ...[...this.regenerated].map((name) => `'%(Analyzer.FileName)' != '${name}'`)].join(' and '));
    const items = conditions.map((condition) => `<Analyzer Remove="@(Analyzer)" Condition="${condition}" />`);
    return items.length === 0
      ? []
      : [beforeCompile('RemoveSourceGenerators', 'What these generators wrote is already among the sources.', items)];
  }

  /** A generator answers every use of its attribute, so it cannot run where another tool, or a person, wrote the code for one. */
  private wroteAll(generator: string): boolean {
    const isForwarded = (user: Entity): boolean => generator === IMPORTS && user instanceof Method && !user.hasBody;
    return this.module.allTypes
      .flatMap((def): Entity[] => [def, ...def.methods, ...def.properties])
      .every((user) => generatorFor(user) !== generator || toolOf(user) === generator || isForwarded(user));
  }

  private resolverRows(def: TypeDef): number[] {
    const { metadata } = this.module;
    return metadata
      .rowsWhere(Col.InterfaceImplClass, def.token)
      .filter((row) => this.module.rawType(metadata.token(Col.InterfaceImplInterface, row)).def?.name === 'IJsonTypeInfoResolver')
      .map((row) => makeToken(Table.InterfaceImpl, row));
  }
}

// Rebuilds data/wpf.json, which src/xaml/wpf.ts reads. The numbering of what BAML knows comes from the SDK's XAML compiler, and
// the classes from the folder that is named: `ref/net10.0` of the package Microsoft.WindowsDesktop.App.Ref.

import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { AssemblyFile } from '../src/metadata/assembly-file.ts';
import { Access } from '../src/metadata/flags.ts';
import { InstructionReader } from '../src/metadata/method-body.ts';
import { Opcode } from '../src/metadata/opcodes.ts';
import { TypeCategory, type TypeDef } from '../src/symbols/type-def.ts';
import { isolatedModule, TypeSystem } from '../src/symbols/type-system.ts';
import { attachedNames, declaredNames, takesWhiteSpace } from '../src/xaml/declared.ts';
import { abbreviated, type WpfDescription } from '../src/xaml/wpf.ts';
import { requireSdk } from '../test/support/sdk.ts';

const WPF_ASSEMBLY =
  /^(Presentation.*|WindowsBase|WindowsFormsIntegration|System\.Xaml|System\.Windows\.(Controls\.Ribbon|Presentation|Input\.Manipulations)|System\.Printing|ReachFramework|UIAutomation.*)$/;
const RESOURCE_OWNERS = ['SystemColors', 'SystemFonts', 'SystemParameters', 'GridView', 'MenuItem', 'StatusBar', 'ToolBar'];

const open = (path: string): AssemblyFile => AssemblyFile.fromPe(readFileSync(path), path);
const filesIn = (folder: string): AssemblyFile[] =>
  readdirSync(folder)
    .filter((name) => name.endsWith('.dll'))
    .sort()
    .map((name) => open(join(folder, name)));

const { compiler, referencePack } = requireSdk();
const tasks = isolatedModule(
  open(join(dirname(compiler), '../../Sdks/Microsoft.NET.Sdk.WindowsDesktop/tools/net10.0/PresentationBuildTasks.dll')),
);
const desktop = filesIn(process.argv[2]);
const byName = new Map([...filesIn(referencePack), ...desktop].map((file) => [file.identity.name, file]));
const system = new TypeSystem(byName.get('PresentationFramework') as AssemblyFile, { resolve: ({ name }) => byName.get(name) ?? null });
const modules = desktop.filter(({ identity }) => WPF_ASSEMBLY.test(identity.name)).map((file) => system.moduleOf(file));
const types = modules.flatMap((module) => module.topLevelTypes.filter((def) => def.access === Access.Public));

const compilerType = (name: string): TypeDef => tasks.findType('MS.Internal.Markup', name) as TypeDef;
const constantsOf = (name: string) => compilerType(name).fields.filter((field) => field.isConst);
const namesOf = (name: string): string[] => constantsOf(name).map((field) => field.name);

/** The compiler names each known type by a string or a token. Its own copies stand for types of System.Windows.Markup. */
function knownTypeNames(): Map<string, string> {
  const names: string[] = [];
  for (const il = new InstructionReader(compilerType('TypeIndexer').methodsNamed('InitializeOneType')[0].readBody().code); il.next(); ) {
    if (il.opcode === Opcode.Ldstr) names.push(tasks.metadata.userString(il.operand));
    if (il.opcode === Opcode.Ldtoken) names.push(tasks.typeNameAt(il.operand).replace('MS.Internal.Markup', 'System.Windows.Markup'));
  }
  return new Map(names.map((name) => [name.slice(name.lastIndexOf('.') + 1), name]));
}

function systemResource(name: string): string {
  for (const owner of RESOURCE_OWNERS) {
    const def = types.find((type) => type.name === owner) as TypeDef;
    const member = [name, name.replace(owner, '')].find((stem) => def.membersNamed(`${stem}Key`).length > 0);
    if (member) return `${abbreviated(def.fullName)}.${member}`;
  }
  return '-';
}

function entryOf(def: TypeDef): string {
  const bases: TypeDef[] = [];
  for (let base = def.baseType?.def; base; base = base.baseType?.def) bases.push(base);
  const inherited = new Set(bases.flatMap(declaredNames));
  const own = new Set(declaredNames(def));
  const attached = attachedNames(def);
  const fields = [
    def.metadataName,
    types.includes(bases[0]) && isWanted(bases[0]) ? abbreviated(bases[0].fullName) : '',
    attached.filter((name) => !def.properties.some((property) => property.name === name)).join(),
    attached.filter((name) => def.properties.some((property) => property.name === name)).join(),
    [...own].filter((name) => inherited.has(name)).join(),
    { true: 'y', false: 'n', null: '' }[`${takesWhiteSpace(def)}`],
  ];
  return fields.join('|').replace(/\|+$/, '|');
}

const fullNames = knownTypeNames();
const colours = new Map(
  constantsOf('KnownColor')
    .toReversed()
    .map(({ name, constant }) => [Number(constant) >>> 0, name]),
);
const description: WpfDescription = {
  assemblies: modules.map(({ name }) => name).join(' '),
  knownTypes: namesOf('KnownElements')
    .map((name) => abbreviated(fullNames.get(name) ?? '-'))
    .join(' '),
  knownProperties: namesOf('KnownProperties')
    .map((name) => (name.includes('_') ? name : '-'))
    .join(' '),
  systemResources: namesOf('SystemResourceKeyID').map(systemResource).join(' '),
  colours: [...colours].flatMap(([value, name]) => (name === 'UnknownColor' ? [] : `${value.toString(16)}=${name}`)).join(' '),
  xmlNamespaces: {},
  types: {},
};
for (const { typeName, args } of modules.flatMap(({ assembly }) => assembly.attributes)) {
  if (typeName !== 'System.Windows.Markup.XmlnsDefinitionAttribute') continue;
  const [uri, namespace] = args.map(({ value }) => `${value}`);
  const listed = description.xmlNamespaces[uri]?.split(' ') ?? [];
  description.xmlNamespaces[uri] = [...new Set([...listed, abbreviated(namespace)])].join(' ');
}
const mapped = new Set(Object.values(description.xmlNamespaces).flatMap((list) => list.split(' ')));
// What no XML namespace reaches is described only if it may stand in a tree of elements.
const isWanted = (def: TypeDef): boolean =>
  def.category === TypeCategory.Class &&
  !/(EventArgs|Exception|EventManager|Peer)$/.test(def.name) &&
  (mapped.has(abbreviated(def.namespace)) ||
    def.type.baseInstance(system.findType('System.Windows', 'DependencyObject') as TypeDef) !== null);
// The themes repeat one another's classes.
for (const def of new Map(types.filter(isWanted).map((type) => [type.fullName, type])).values())
  description.types[def.namespace] = `${description.types[def.namespace] ?? ' '}${entryOf(def)} `;

writeFileSync('data/wpf.json', `${JSON.stringify(description, null, 1)}\n`);

// The jobs that ilspycmd can do too.

import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { openFile } from '../src/node/index.ts';
import { compile } from '../test/support/compiler.ts';
import type { Sdk } from '../test/support/sdk.ts';
import { desktopAssembly, WITH_BAML } from './desktop.ts';
import { GIANTS } from './giants.ts';
import { OUTPUT } from './process.ts';

const TUNED = [
  'Newtonsoft.Json',
  'System.CommandLine',
  'NuGet.Protocol',
  'Spectre.Console',
  'Microsoft.Build',
  'System.Linq',
  'System.Text.Json',
  'System.Linq.Expressions',
];
/** Never profiled. Replace one that has been. */
const UNTUNED = ['NuGet.Versioning', 'System.Net.Http', 'System.Private.Xml'];
const LARGE = ['System.Private.CoreLib', 'Microsoft.CodeAnalysis.CSharp'];
const AERO_PAGE = 'PresentationFramework.Aero2.g.resources/themes/aero2.normalcolor.baml';

/** An export as a program that uses the library would do it, with V8 as it comes. */
const THROUGH_THE_LIBRARY = `
  const { Session } = require(${JSON.stringify(resolve('dist/node.js'))});
  const [, , pack, , sdk, , , output, input] = process.argv;
  const session = new Session({ referencePaths: [pack, sdk], tuneV8: true });
  session.writeTo(output, (folder) => session.exportProject(input, folder)).then(() => session.close());`;

/** From this many pages on, ilspycmd is quicker to export an assembly than to start once for each page. */
const PAGES_WORTH_AN_EXPORT = 20;

type Args = readonly string[];

export interface Race {
  readonly label: string;
  /** A function first makes or fetches inputs that do not ship with the SDK. */
  readonly args: Args | (() => Args | Promise<Args>);
  /** In place of the command. */
  readonly ours?: Args;
  /** The arguments of each of ilspycmd's runs, where it does the job in another way. Their times are added up. */
  readonly theirRuns?: () => Args[];
  /** The rows of a group are next to each other, and their total and geometric mean follow them. */
  readonly group?: string;
}

/** ilspycmd has no command for all the pages alone. */
function quickestWayToXaml(input: string): Args[] {
  const pages = openFile(input)
    .resources()
    .filter(({ name }) => name.endsWith('.baml'));
  if (pages.length >= PAGES_WORTH_AN_EXPORT) return [['-p', '-o', OUTPUT, input]];
  return pages.map(({ name }) => ['--resource', name, '-o', OUTPUT, input]);
}

export function racesOn({ folder, runtime }: Sdk, withLarge: boolean): Race[] {
  const locate = (name: string): string => join(existsSync(join(runtime, `${name}.dll`)) ? runtime : folder, `${name}.dll`);
  const exporting = (name: string, how = 'export'): Race => ({ label: `${how} ${name}`, args: ['-p', '-o', OUTPUT, locate(name)] });
  return [
    ...TUNED.map((name) => ({ ...exporting(name), group: 'tuned exports' })),
    ...UNTUNED.map((name) => exporting(name, 'export, untuned:')),
    ...(withLarge ? LARGE : []).map((name) => exporting(name)),
    { ...exporting('Newtonsoft.Json', 'library: export'), ours: [process.execPath, '--eval', THROUGH_THE_LIBRARY, '--'] },
    ...TUNED.map((name) => ({ label: `-genpdb ${name}`, args: ['-genpdb', '-o', OUTPUT, locate(name)], group: '-genpdb' })),
    { label: 'text of Newtonsoft.Json', args: [locate('Newtonsoft.Json')] },
    { label: 'one type', args: ['-t', 'Newtonsoft.Json.JsonTextReader', locate('Newtonsoft.Json')] },
    { label: 'one small type', args: ['-t', 'System.Version', locate('System.Private.CoreLib')] },
    { label: 'IL of Microsoft.Build', args: ['-il', locate('Microsoft.Build')] },
    { label: 'list of System.Private.CoreLib', args: ['-l', 'cisde', locate('System.Private.CoreLib')] },
    {
      label: 'XAML: all pages of the desktop runtime',
      args: () => ['--resource', '*.baml', '-o', OUTPUT, ...WITH_BAML.map(desktopAssembly)],
      theirRuns: () => WITH_BAML.map(desktopAssembly).flatMap(quickestWayToXaml),
    },
    { label: 'XAML: export of the assemblies with pages', args: () => ['-p', '-o', OUTPUT, ...WITH_BAML.map(desktopAssembly)] },
    { label: 'XAML: export of the Fluent theme', args: () => ['-p', '-o', OUTPUT, desktopAssembly('PresentationFramework.Fluent')] },
    { label: 'XAML: one resource', args: () => ['--resource', AERO_PAGE, desktopAssembly('PresentationFramework.Aero2')] },
    ...Object.entries(GIANTS).map(([name, source]) => ({
      label: `giant method: ${name}`,
      args: async () => [await compile(source(withLarge ? 10 : 1))],
    })),
  ];
}

// The jobs that ilspycmd can do too.

import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { compile } from '../test/support/compiler.ts';
import type { Sdk } from '../test/support/sdk.ts';
import { desktopAssembly } from './desktop.ts';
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

/** An export as a program that uses the library would do it, with V8 as it comes. */
const THROUGH_THE_LIBRARY = `
  const { Session } = require(${JSON.stringify(resolve('dist/node.js'))});
  const [, , pack, , sdk, , , output, input] = process.argv;
  const session = new Session({ referencePaths: [pack, sdk], tuneV8: true });
  session.writeTo(output, (folder) => session.exportProject(input, folder)).then(() => session.close());`;

export interface Race {
  readonly label: string;
  readonly args: readonly string[];
  /** In place of the command. */
  readonly ours?: readonly string[];
  /** Makes an input that does not ship with the SDK. */
  readonly build?: () => Promise<string>;
  readonly isInMean?: boolean;
}

export function racesOn({ folder, runtime }: Sdk, withLarge: boolean): Race[] {
  const locate = (name: string): string => join(existsSync(join(runtime, `${name}.dll`)) ? runtime : folder, `${name}.dll`);
  const exporting = (name: string, how = 'export'): Race => ({ label: `${how} ${name}`, args: ['-p', '-o', OUTPUT, locate(name)] });
  return [
    ...TUNED.map((name) => ({ ...exporting(name), isInMean: true })),
    ...UNTUNED.map((name) => exporting(name, 'export, untuned:')),
    ...(withLarge ? LARGE : []).map((name) => exporting(name)),
    { ...exporting('Newtonsoft.Json', 'library: export'), ours: [process.execPath, '--eval', THROUGH_THE_LIBRARY, '--'] },
    ...TUNED.map((name) => ({ label: `-genpdb ${name}`, args: ['-genpdb', '-o', OUTPUT, locate(name)] })),
    { label: 'text of Newtonsoft.Json', args: [locate('Newtonsoft.Json')] },
    { label: 'one type', args: ['-t', 'Newtonsoft.Json.JsonTextReader', locate('Newtonsoft.Json')] },
    { label: 'one small type', args: ['-t', 'System.Version', locate('System.Private.CoreLib')] },
    { label: 'IL of Microsoft.Build', args: ['-il', locate('Microsoft.Build')] },
    { label: 'list of System.Private.CoreLib', args: ['-l', 'cisde', locate('System.Private.CoreLib')] },
    {
      label: 'XAML: export of the Fluent theme',
      args: ['-p', '-o', OUTPUT],
      build: async () => desktopAssembly('PresentationFramework.Fluent'),
    },
    {
      label: 'XAML: one resource',
      args: ['--resource', 'PresentationFramework.Aero2.g.resources/themes/aero2.normalcolor.baml'],
      build: async () => desktopAssembly('PresentationFramework.Aero2'),
    },
    ...Object.entries(GIANTS).map(([name, source]) => ({
      label: `giant method: ${name}`,
      args: [],
      build: () => compile(source(withLarge ? 10 : 1)),
    })),
  ];
}

// Rebuilds data/ from the reference packs on NuGet. src/metadata/framework.ts reads both files.

import { readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { type Zippable, zipSync } from 'fflate';
import { receiverKey } from '../src/csharp/extension-lookup.ts';
import { Access } from '../src/metadata/flags.ts';
import type { FrameworkIndex } from '../src/metadata/framework.ts';
import { requireSdk } from '../test/support/sdk.ts';
import { History, openPack } from './dotnet-history.ts';

const { dotnet } = requireSdk();
const pack = await openPack('Microsoft.NETCore.App.Ref', '11.0.0', 'ref/net11.0');
const { core } = pack;
const history = await History.upTo(pack);
const licence = readFileSync(join(dirname(dotnet), 'LICENSE.txt'));

const index: FrameworkIndex = {
  version: core.identity.version[0],
  assemblies: '',
  facades: '',
  formerPackages: '',
  types: {},
  extensions: {},
  laterConstants: {},
};
const entries: Zippable = { LICENSE: licence };

function addWord(table: Record<string, Record<string, string>>, outer: string, inner: string, word: string): void {
  table[outer] ??= {};
  const words = table[outer][inner] ?? ' ';
  if (!words.includes(` ${word} `)) table[outer][inner] = `${words}${word} `;
}

for (const module of pack.modules) {
  const { file } = module;
  const { name } = file.identity;
  const { rva, size } = file.cli.metadata;
  // Every run needs the core library, so it is stored ready to read.
  entries[`${name}.metadata`] = [file.image.at(rva, size).take(size), { level: file === core ? 0 : 9 }];
  if (name.startsWith('Microsoft.Extensions.')) {
    index.formerPackages = `${index.formerPackages} ${name}`.trim();
    continue;
  }
  const types = module.topLevelTypes.filter((def) => def.access === Access.Public);
  const later = history.laterRows(module);
  if (later.size > 0) entries[`${name}.later`] = [new Uint8Array(new Uint32Array([...later].flat()).buffer), { level: 9 }];
  for (const def of module.allTypes.filter(({ isEnum }) => isEnum))
    for (const { token, name: member } of def.fields)
      if (later.has(token)) addWord(index.laterConstants, def.fullName, `${later.get(token)}`, member);
  const list = types.length > 0 ? 'assemblies' : 'facades';
  index[list] = `${index[list]} ${name}`.trim();
  for (const def of types) {
    addWord(index.types, def.namespace, name, def.metadataName);
    for (const { name: method, parameterTypes } of def.methods.filter(({ isExtension }) => isExtension)) {
      index.extensions[def.namespace] ??= {};
      addWord(index.extensions[def.namespace], def.metadataName, receiverKey(parameterTypes[0]), method);
    }
  }
}

writeFileSync('data/dotnet-api.zip', zipSync(entries, { mtime: new Date(2000, 0, 1) }));
writeFileSync('data/dotnet-index.json', `${JSON.stringify(index, null, 1)}\n`);
writeFileSync(
  'data/LICENSE',
  `The files in this folder describe the public API of .NET ${index.version} and of WPF. They are made by scripts/build-dotnet-api.ts\n` +
    'and scripts/build-wpf-description.ts from the packages Microsoft.NETCore.App.Ref and Microsoft.WindowsDesktop.App.Ref\n' +
    `and from the SDK's XAML compiler. They hold no code, and come under the licence of those:\n\n${licence}`,
);

// Rebuilds data/ from the installed reference pack. src/metadata/framework.ts reads both files.

import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { type Zippable, zipSync } from 'fflate';
import { receiverKey } from '../src/csharp/extension-lookup.ts';
import { AssemblyFile } from '../src/metadata/assembly-file.ts';
import { Access } from '../src/metadata/flags.ts';
import type { FrameworkIndex } from '../src/metadata/framework.ts';
import { TypeSystem } from '../src/symbols/type-system.ts';
import { requireSdk } from '../test/support/sdk.ts';

const { referencePack, dotnet } = requireSdk();
const files = readdirSync(referencePack)
  .filter((name) => name.endsWith('.dll'))
  .sort()
  .map((name) => AssemblyFile.fromPe(readFileSync(join(referencePack, name)), name));
const byName = new Map(files.map((file) => [file.identity.name, file]));
const core = byName.get('System.Runtime') as AssemblyFile;
const system = new TypeSystem(core, { resolve: ({ name }) => byName.get(name) ?? null });
const licence = readFileSync(join(dirname(dotnet), 'LICENSE.txt'));

const index: FrameworkIndex = { version: core.identity.version[0], assemblies: '', facades: '', types: {}, extensions: {} };
const entries: Zippable = { LICENSE: licence };

function addWord(table: Record<string, Record<string, string>>, outer: string, inner: string, word: string): void {
  table[outer] ??= {};
  const words = table[outer][inner] ?? ' ';
  if (!words.includes(` ${word} `)) table[outer][inner] = `${words}${word} `;
}

for (const file of files) {
  const { name } = file.identity;
  const { rva, size } = file.cli.metadata;
  // Every run needs the core library, so it is stored ready to read.
  entries[`${name}.metadata`] = [file.image.at(rva, size).take(size), { level: file === core ? 0 : 9 }];
  const types = system.moduleOf(file).topLevelTypes.filter((def) => def.access === Access.Public);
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
  `The files in this folder describe the public API of .NET ${index.version}. They are made from the package\n` +
    `Microsoft.NETCore.App.Ref by scripts/build-dotnet-api.ts, hold no code, and come under its licence:\n\n${licence}`,
);

// Rebuilds data/later-enum-members.json from the reference packs on NuGet: the members that .NET's enums have gained over time,
// each with the last release that lacks it. 2.0 and 2.1 are those of .NET Standard. src/emit/enum-members.ts reads the file.

import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { AssemblyFile } from '../src/metadata/assembly-file.ts';
import { Access } from '../src/metadata/flags.ts';
import { isolatedModule } from '../src/symbols/type-system.ts';
import { restorePackages } from '../test/support/packages.ts';
import { requireSdk } from '../test/support/sdk.ts';

const CACHE = join('.cache', 'reference-packs');
const CORE = 'microsoft.netcore.app.ref';
const PACKS: readonly (readonly [release: number, name: string, version: string, folder: string])[] = [
  [2.0, 'netstandard.library', '2.0.3', 'build/netstandard2.0/ref'],
  [2.1, 'netstandard.library.ref', '2.1.0', 'ref/netstandard2.1'],
  [3.1, CORE, '3.1.0', 'ref/netcoreapp3.1'],
  ...[5, 6, 7, 8, 9].map((release) => [release, CORE, `${release}.0.0`, `ref/net${release}.0`] as const),
];

/** The names of the members of each public enum. */
function enumsIn(folder: string): Map<string, string[]> {
  const enums = new Map<string, string[]>();
  for (const file of readdirSync(folder)
    .filter((name) => name.endsWith('.dll'))
    .sort()) {
    const module = isolatedModule(AssemblyFile.fromPe(readFileSync(join(folder, file)), file));
    for (const def of module.topLevelTypes.flatMap((outer) => [outer, ...outer.nestedTypes]))
      if (def.access === Access.Public && def.fieldNamed('value__'))
        enums.set(
          def.fullName,
          def.fields.map(({ name }) => name),
        );
  }
  return enums;
}

const latest = enumsIn(requireSdk().referencePack);
const later: Record<string, Record<string, number>> = {};
mkdirSync(CACHE, { recursive: true });
for (const [release, name, version, folder] of PACKS) {
  await restorePackages({ [name]: version }, CACHE);
  for (const [type, members] of enumsIn(join(CACHE, 'packages', name, version, folder)))
    for (const member of latest.get(type) ?? []) if (!members.includes(member)) later[type] = { ...later[type], [member]: release };
}
writeFileSync('data/later-enum-members.json', `${JSON.stringify(later, null, 1)}\n`);

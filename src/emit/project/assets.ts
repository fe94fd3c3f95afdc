// The files of a project that are not C#: resources, the public key, the icon and the manifest.

import type { AssemblyFile } from '../../metadata/assembly-file.ts';
import { foldCase, safeFileName } from './files.ts';
import { iconOf, manifestOf } from './native-resources.ts';
import { resxOf } from './resx.ts';

export interface Asset {
  readonly path: string;
  readonly content: string | Uint8Array;
  /** The project's property that names the file. */
  readonly property?: string;
  /** An embedded resource's name in the assembly. */
  readonly logicalName?: string;
  readonly isPrivate?: boolean;
}

export const KEY_FILE = 'PublicKey.snk';
/** No namespace's folder can have this name. */
export const RESOURCE_FOLDER = 'Embedded resources';
/** What the build would compile, convert or import if it kept its name. */
const ACTIVE_EXTENSION = /\.(cs|resx|restext|csproj|props|targets)$/i;

/** `rebuilt` names a resource that the build makes from other files. */
export function assetsOf(file: AssemblyFile, rebuilt?: string): Asset[] {
  const assets: Asset[] = [];
  const taken = new Set<string>();
  const unusedName = (wanted: string): string => {
    let name = wanted;
    for (let n = 2; taken.has(foldCase(name)); n++) name = `${n}.${wanted}`;
    taken.add(foldCase(name));
    return name;
  };
  const inertName = (name: string): string => unusedName(safeFileName(name).replace(ACTIVE_EXTENSION, '$&.bin'));
  for (const { name, bytes, isPublic } of file.resources()) {
    if (!bytes || name === rebuilt) continue;
    const stem = name.slice(0, -'.resources'.length);
    const saveBeside = (entry: string, content: Uint8Array): string => {
      const fileName = inertName(`${stem}.${entry}`);
      assets.push({ path: `${RESOURCE_FOLDER}/${fileName}`, content });
      return fileName;
    };
    const resx = name.endsWith('.resources') ? resxOf(bytes, saveBeside) : null;
    const fileName = resx === null ? inertName(name) : unusedName(`${safeFileName(stem)}.resx`);
    assets.push({ path: `${RESOURCE_FOLDER}/${fileName}`, content: resx ?? bytes, logicalName: name, isPrivate: !isPublic });
  }
  const add = (property: string, path: string, content: Uint8Array | null): void => {
    if (content && content.length > 0) assets.push({ path, content, property });
  };
  add('AssemblyOriginatorKeyFile', KEY_FILE, file.identity.publicKey);
  add('ApplicationIcon', 'app.ico', iconOf(file.image));
  if (file.cli.entryPoint !== 0) add('ApplicationManifest', 'app.manifest', manifestOf(file.image));
  return assets;
}

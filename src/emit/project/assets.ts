// The files of a project that are not C#: resources, the public key, the icon and the manifest.

import type { AssemblyFile } from '../../metadata/assembly-file.ts';
import { foldCase, safeFileName } from './files.ts';
import { iconOf, manifestOf } from './native-resources.ts';
import { resxOf } from './string-resources.ts';

export interface Asset {
  readonly path: string;
  readonly content: string | Uint8Array;
  /** The project's property that names the file; empty for an embedded resource. */
  readonly property: string;
  /** A resource's name in the assembly. */
  readonly logicalName: string;
}

export const KEY_FILE = 'PublicKey.snk';
/** No namespace's folder can have this name. */
const RESOURCE_FOLDER = 'Embedded resources';
/** What the build would compile, convert or import if it kept its name. */
const ACTIVE_EXTENSION = /\.(cs|resx|restext|csproj|props|targets)$/i;

export function assetsOf(file: AssemblyFile): Asset[] {
  const assets: Asset[] = [];
  const taken = new Set<string>();
  for (const { name, bytes } of file.resources()) {
    if (!bytes) continue;
    const resx = name.endsWith('.resources') ? resxOf(bytes) : null;
    const safe = safeFileName(resx === null ? name : name.slice(0, -'.resources'.length));
    const fileName = resx !== null ? `${safe}.resx` : ACTIVE_EXTENSION.test(safe) ? `${safe}.bin` : safe;
    let path = `${RESOURCE_FOLDER}/${fileName}`;
    for (let n = 2; taken.has(foldCase(path)); n++) path = `${RESOURCE_FOLDER}/${n}.${fileName}`;
    taken.add(foldCase(path));
    assets.push({ path, content: resx ?? bytes, property: '', logicalName: name });
  }
  const add = (property: string, path: string, content: Uint8Array | null): void => {
    if (content && content.length > 0) assets.push({ path, content, property, logicalName: '' });
  };
  add('AssemblyOriginatorKeyFile', KEY_FILE, file.identity.publicKey);
  add('ApplicationIcon', 'app.ico', iconOf(file.image));
  if (file.cli.entryPoint !== 0) add('ApplicationManifest', 'app.manifest', manifestOf(file.image));
  return assets;
}

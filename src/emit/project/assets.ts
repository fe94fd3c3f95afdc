// The files of a project that are not C#. Those here come from the image itself: the public key, the icon and the manifest.

import type { AssemblyFile } from '../../metadata/assembly-file.ts';
import { iconOf, manifestOf } from './native-resources.ts';

export interface Asset {
  readonly path: string;
  readonly content: string | Uint8Array;
}

export const KEY_FILE = 'PublicKey.snk';
/** No namespace's folder can have this name. */
export const RESOURCE_FOLDER = 'Embedded resources';

/** Each has the project's property that names it. */
export function imageAssets(file: AssemblyFile): (Asset & { readonly property: string })[] {
  const candidates = [
    { property: 'AssemblyOriginatorKeyFile', path: KEY_FILE, content: file.identity.publicKey },
    { property: 'ApplicationIcon', path: 'app.ico', content: iconOf(file.image) },
    { property: 'ApplicationManifest', path: 'app.manifest', content: file.cli.entryPoint === 0 ? null : manifestOf(file.image) },
  ];
  return candidates.flatMap(({ content, ...rest }) => (content?.length ? { ...rest, content } : []));
}

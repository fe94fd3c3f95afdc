// The engine asks for a reference in the middle of its work, so these wait for the answer, as only a worker may.

import { AssemblyFile } from '../../metadata/assembly-file.ts';
import { BadImageError } from '../../metadata/blob.ts';
import { Archive, Entry } from '../../metadata/containers/archive.ts';
import { FILE_URL, KEY_HEADER, SERVER_GONE, type ServedAssembly, WRONG_KEY } from '../served.ts';

let outage: Error | null = null;

/** Why the server was lost since the last call, if it was. The engine would take that for a missing reference and go on. */
export function takeOutage(): Error | null {
  const taken = outage;
  outage = null;
  return taken;
}

function lose(reason: string): never {
  outage = new Error(reason);
  throw outage;
}

function download(url: string, type: 'arraybuffer' | 'json'): unknown {
  const request = new XMLHttpRequest();
  request.open('GET', url, false);
  // The page gives the secret as the worker's name.
  if (self.name) request.setRequestHeader(KEY_HEADER, self.name);
  request.responseType = type;
  try {
    request.send();
  } catch {
    lose(SERVER_GONE);
  }
  if (request.status === 403) lose(WRONG_KEY);
  if (request.status !== 200) throw new Error(`the server answered ${request.status} for ${url}`);
  return request.response;
}

function downloadBytes(url: string): Uint8Array {
  return new Uint8Array(download(url, 'arraybuffer') as ArrayBuffer);
}

export function downloadJson<T>(url: string): T {
  return download(url, 'json') as T;
}

let dotnetApi: Uint8Array | undefined;

export function downloadDotnetApi(): Uint8Array {
  dotnetApi ??= downloadBytes('dotnet-api.zip');
  return dotnetApi;
}

class ServedFolder extends Archive {
  readonly names: readonly string[];
  private readonly id: number;

  constructor({ id, path, files, published }: ServedAssembly) {
    super(path.slice(0, -files[0].length - 1));
    this.id = id;
    this.names = [...files, ...published];
  }

  read(name: string): Uint8Array {
    return downloadBytes(`${FILE_URL}?${new URLSearchParams({ id: `${this.id}`, name })}`);
  }

  override readInside(name: string): Uint8Array {
    try {
      return this.read(name);
    } catch (error) {
      throw error === outage ? error : new BadImageError('a link that is not followed, or a file that cannot be read');
    }
  }
}

export function downloadAssembly(served: ServedAssembly): AssemblyFile {
  const file = AssemblyFile.at(new Entry(new ServedFolder(served), served.files[0], served.path));
  if (file === null) throw new BadImageError(`${served.path} is no longer a .NET assembly`);
  return file;
}

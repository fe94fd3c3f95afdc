// Serves the page, the inputs and what they refer to. No part of a request is ever used as a path.

import { randomBytes, timingSafeEqual } from 'node:crypto';
import { existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { createServer, type IncomingMessage, type Server } from 'node:http';
import type { AddressInfo } from 'node:net';
import { basename, dirname, extname, join, resolve } from 'node:path';
import { reasonOf } from '../library/errors.ts';
import { PublishedFolder } from '../library/published/folder.ts';
import { exportablePaths } from '../library/published/publication.ts';
import type { AssemblyFile } from '../metadata/assembly-file.ts';
import { readAssemblies } from '../node/files.ts';
import { runtimeFolders } from '../node/installed.ts';
import type { NotesFile } from '../node/notes-file.ts';
import { ReferenceFolders } from '../node/references.ts';
import { isWithinGiven } from '../node/solution.ts';
import { targetOf } from '../symbols/target.ts';
import { isolatedModule, type ReferenceResolver } from '../symbols/type-system.ts';
import {
  FILE_URL,
  INPUTS_URL,
  KEY_HEADER,
  KEY_PARAMETER,
  NOTES_URL,
  REBUILT_URL,
  REFERENCE_URL,
  type RebuiltAssembly,
  type ServedAssembly,
} from '../web/served.ts';
import { answerForNotes } from './ui-notes.ts';

export const HOST = '127.0.0.1';

const TYPES: Readonly<Record<string, string>> = {
  '.html': 'text/html; charset=utf-8',
  '.js': 'text/javascript; charset=utf-8',
  '.css': 'text/css; charset=utf-8',
  '.svg': 'image/svg+xml',
  '.json': 'application/json',
  '.txt': 'text/plain; charset=utf-8',
};
const WORKER_POLICIES: Readonly<Record<string, string>> = {
  'engine.js': "default-src 'none'; script-src 'self'; connect-src 'self'",
  'playground.js': "default-src 'none'; script-src 'self' 'unsafe-eval'; connect-src 'self'",
};

interface Reply {
  readonly status?: number;
  /** Its extension gives the content's type. */
  readonly name: string;
  readonly content: string | Uint8Array;
  readonly policy?: string;
}

function refusal(status: number, content: string): Reply {
  return { status, name: 'refusal.txt', content };
}

function json(value: unknown): Reply {
  return { name: 'answer.json', content: JSON.stringify(value) };
}

/** What an input refers to, directly or not. It is followed only as far as a question needs. */
class Reach {
  readonly resolver: ReferenceResolver;
  private readonly found = new Map<string, AssemblyFile | null>();
  private readonly unread: AssemblyFile[];

  constructor(input: AssemblyFile, resolver: ReferenceResolver) {
    this.resolver = resolver;
    this.unread = [input];
  }

  find(name: string): AssemblyFile | null {
    while (!this.found.has(name.toLowerCase()) && this.unread.length > 0) {
      const from = this.unread.shift() as AssemblyFile;
      for (const reference of from.references()) {
        if (this.found.has(reference.name.toLowerCase())) continue;
        const file = this.resolver.resolve(reference, from);
        this.found.set(reference.name.toLowerCase(), file);
        if (file) this.unread.push(file);
      }
    }
    return this.found.get(name.toLowerCase()) ?? null;
  }
}

/** When the file last changed, or the package that it is in. */
function stampOf(path: string): string {
  if (!existsSync(path)) return stampOf(dirname(path));
  const { mtimeMs, size } = statSync(path);
  return `${mtimeMs} ${size}`;
}

/** An assembly with its symbols and documentation. Each of the page's workers asks anew, and all must get the same build. */
class Offer {
  readonly served: ServedAssembly;
  private readonly readers: ReadonlyMap<string, () => Uint8Array>;
  private readonly published: ReadonlySet<string>;
  private readonly home: PublishedFolder | null;
  private kept: { readonly stamp: string; readonly contents: ReadonlyMap<string, Uint8Array> } | null = null;

  /** `isWhole` says that the user gave all of its folder. */
  constructor(id: number, file: AssemblyFile, isFramework: boolean, isWhole: boolean) {
    const { path, entry, identity } = file;
    const readers = new Map([[basename(path), () => readAssemblies(path)[0].image.bytes]]);
    for (const name of [entry?.stem, identity.name].flatMap((stem) => [`${stem}.pdb`, `${stem}.xml`])) {
      const beside = entry?.sibling(name);
      if (beside) readers.set(beside.fileName, () => beside.read());
    }
    this.readers = readers;
    const published = isFramework ? [] : exportablePaths(file, isWhole).filter((name) => !readers.has(name));
    this.published = new Set(published);
    this.home = entry && new PublishedFolder(entry);
    this.served = { id, path, files: [...readers.keys()], published, isFramework };
  }

  read(name: string, isFresh: boolean): Uint8Array | undefined {
    if (this.published.has(name)) return this.home?.read(name);
    // .NET is large, and is not rebuilt.
    if (isFresh || this.served.isFramework) return this.readers.get(name)?.();
    this.kept ??= { stamp: stampOf(this.served.path), contents: new Map([...this.readers].map(([own, read]) => [own, read()])) };
    return this.kept.contents.get(name);
  }

  /** Null while the disk has the bytes that were given out, or no assembly, as in the middle of a build. */
  rebuilt(): RebuiltAssembly | null {
    const { path, files } = this.served;
    try {
      const stamp = stampOf(path);
      if (this.kept === null || stamp === this.kept.stamp) return null;
      const [was, is] = [false, true].map((isFresh) => this.read(files[0], isFresh) as Uint8Array);
      return Buffer.compare(was, is) === 0 ? null : { ...this.served, stamp };
    } catch {
      return null;
    }
  }
}

function runtimeFor(input: AssemblyFile): ReferenceFolders {
  const { family, version } = targetOf(isolatedModule(input));
  return new ReferenceFolders(family === 'framework' ? [] : runtimeFolders(family === 'core' ? version : undefined));
}

/** Another site's name may have been made to point here. */
function isForThisHost({ headers, socket }: IncomingMessage): boolean {
  return [HOST, 'localhost'].some((name) => headers.host === new URL(`http://${name}:${socket.localPort}`).host);
}

export class Site {
  /** The only file that a request can change. */
  notes: NotesFile | null = null;
  /** Any user of this machine can reach the port, so all but the page's own files need this secret. */
  readonly key = randomBytes(24).toString('base64url');
  private readonly folder: string;
  private readonly pageFiles: readonly string[];
  private readonly inputs: readonly ServedAssembly[];
  private readonly files: readonly AssemblyFile[];
  private readonly references: ReferenceFolders;
  private readonly reaches = new Map<string, Reach>();
  private readonly offered: Offer[] = [];

  /** `folder` holds the built page. `named` has what the user gave, of which `inputs` are the assemblies. */
  constructor(folder: string, inputs: readonly AssemblyFile[], references: ReferenceFolders, named: readonly string[]) {
    this.folder = folder;
    this.pageFiles = readdirSync(folder);
    this.references = references;
    this.files = [...new Map(inputs.map((file) => [resolve(file.path), file])).values()];
    this.inputs = this.files.map((file) => this.offer(file, false, isWithinGiven(file, named)));
  }

  async answerAny(request: IncomingMessage): Promise<Reply> {
    const { notes } = this;
    if (notes === null || new URL(request.url ?? '', `http://${HOST}`).pathname !== `/${NOTES_URL}`) return this.answer(request);
    if (!isForThisHost(request)) return refusal(403, 'wrong host');
    return this.isKey(request.headers[KEY_HEADER]) ? json(await answerForNotes(notes, request)) : refusal(403, 'wrong key');
  }

  answer(request: IncomingMessage): Reply {
    const { method, url = '', headers } = request;
    if (!isForThisHost(request)) return refusal(403, 'wrong host');
    if (method !== 'GET' && method !== 'HEAD') return refusal(405, 'only GET is served');
    const { pathname, searchParams } = new URL(url, `http://${HOST}`);
    const name = pathname.slice(1) || 'index.html';
    const asked = (key: string): string => searchParams.get(key) ?? '';
    if ([INPUTS_URL, REFERENCE_URL, FILE_URL, REBUILT_URL].includes(name) && !this.isKey(headers[KEY_HEADER]))
      return refusal(403, 'wrong key');
    if (name === INPUTS_URL) return json(this.inputs);
    if (name === REBUILT_URL) return json(this.inputs.flatMap(({ id }) => this.offered[id].rebuilt() ?? []));
    if (name === REFERENCE_URL) return json(this.reference(Number(asked('input')), asked('name'), asked('runtime') === 'true'));
    const content = name === FILE_URL && this.offered[Number(asked('id'))]?.read(asked('name'), asked('fresh') === 'true');
    if (content) return { name, content };
    return this.pageFiles.includes(name) ? this.pageFile(name) : refusal(404, 'not found');
  }

  private isKey(given: string | string[] = ''): boolean {
    const [theirs, ours] = [Buffer.from(String(given)), Buffer.from(this.key)];
    return theirs.length === ours.length && timingSafeEqual(theirs, ours);
  }

  private pageFile(name: string): Reply {
    const bytes = readFileSync(join(this.folder, name));
    if (name !== 'index.html') return { name, content: bytes, policy: WORKER_POLICIES[name] };
    // The page states its own policy, for hosts that set none.
    const content = bytes.toString().replaceAll('STYLENONCE', randomBytes(16).toString('hex'));
    return { name, content, policy: /content="(default-src[^"]*)"/.exec(content)?.[1] };
  }

  /** Null also for the built-in description of .NET, which the page has itself. */
  private reference(index: number, name: string, prefersRuntime: boolean): ServedAssembly | null {
    const input: AssemblyFile | undefined = this.files[index];
    if (!input) return null;
    const key = `${index} ${prefersRuntime}`;
    const reach = this.reaches.get(key) ?? new Reach(input, (prefersRuntime ? runtimeFor(input) : this.references).resolverFor(input));
    this.reaches.set(key, reach);
    const file = reach.find(name);
    return file?.entry ? this.offer(file, reach.resolver.isFramework?.(file) === true) : null;
  }

  private offer(file: AssemblyFile, isFramework: boolean, isWhole = false): ServedAssembly {
    const earlier = this.offered.find(({ served }) => resolve(served.path) === resolve(file.path));
    if (earlier) return earlier.served;
    const offer = new Offer(this.offered.length, file, isFramework, isWhole);
    this.offered.push(offer);
    return offer.served;
  }
}

export function serve(site: Site, port: number): Promise<{ server: Server; url: string }> {
  const server = createServer(async (request, response) => {
    const reply = await site.answerAny(request).catch((error) => refusal(500, reasonOf(error)));
    response.writeHead(reply.status ?? 200, {
      'Content-Type': TYPES[extname(reply.name)] ?? 'application/octet-stream',
      'Content-Length': Buffer.byteLength(reply.content),
      'Content-Security-Policy': `${reply.policy ?? "default-src 'none'"}; frame-ancestors 'none'`,
      'Cross-Origin-Resource-Policy': 'same-origin',
      'X-Content-Type-Options': 'nosniff',
      'Referrer-Policy': 'no-referrer',
      'Cache-Control': 'no-store',
    });
    response.end(reply.content);
  });
  return new Promise((done, fail) => {
    server.once('error', fail);
    server.listen(port, HOST, () =>
      done({ server, url: `http://${HOST}:${(server.address() as AddressInfo).port}/?${KEY_PARAMETER}=${site.key}` }),
    );
  });
}

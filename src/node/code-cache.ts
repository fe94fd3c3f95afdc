// Loads the bundled program through V8's code cache, which spares each run the compiling of thousands of functions.
// The cache is saved after real work, since only then does it hold the functions that V8 compiles lazily.

import { mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { Script } from 'node:vm';
import { crc32 } from 'node:zlib';
import { pause } from './pause.ts';
import { cacheFolder, THIS_PLATFORM } from './platform.ts';

const CHECKSUM_BYTES = 4;
const HEADER_BYTES = 24;
const BUILD_ID_LENGTH = 20;
const PAUSE = { milliseconds: 10, mostCount: 50, idleMicroseconds: 2000 };

export interface LoadedProgram<T> {
  readonly exports: T;
  /** Saves the cache unless it has already seen the kinds of work whose bits are given. */
  remember(workloads: number): void;
}

/** V8 does not check a cache's content, and crashes on a damaged one. So the file starts with a checksum of the rest. */
function intact(stored: Buffer): Buffer | undefined {
  const content = stored.subarray(CHECKSUM_BYTES);
  return content.length > HEADER_BYTES && stored.readUInt32LE() === crc32(content) ? content : undefined;
}

function withChecksum(content: Buffer): Buffer {
  const checksum = Buffer.alloc(CHECKSUM_BYTES);
  checksum.writeUInt32LE(crc32(content));
  return Buffer.concat([checksum, content]);
}

/** The cache only saves time, so a file that cannot be read or written is no error. */
function attempt<T>(action: () => T): T | undefined {
  try {
    return action();
  } catch {
    return undefined;
  }
}

/**
 * From Node 24 on, V8 compiles a loaded cache's functions in the background. Those that it has not finished are saved as being under
 * way, and every later run would leave them to the interpreter.
 */
function waitForBackgroundWork(): void {
  for (let count = 0, used = Number.POSITIVE_INFINITY; count < PAUSE.mostCount && used > PAUSE.idleMicroseconds; count++) {
    const before = process.cpuUsage();
    pause(PAUSE.milliseconds);
    const { user, system } = process.cpuUsage(before);
    used = user + system;
  }
}

/**
 * The build writes the program in ASCII, wraps it in a function of `module`, `require` and `__dirname`, and ends it with its hash.
 * Each `use` has a cache of its own.
 */
export function loadProgram<T>(folder: string, require: NodeJS.Require, use: 'general' | 'listing' = 'general'): LoadedProgram<T> {
  const filename = join(folder, 'program.js');
  const source = readFileSync(filename, 'latin1');
  const buildId = source.slice(-BUILD_ID_LENGTH);
  const caches = cacheFolder(THIS_PLATFORM);
  const cachePath = caches && join(caches, [folder.replace(/\W+/g, '-').slice(-150), process.version, process.arch, use].join('-'));
  const stored = cachePath ? attempt(() => intact(readFileSync(cachePath))) : undefined;
  const cache = stored?.toString('latin1', 0, BUILD_ID_LENGTH) === buildId ? stored : undefined;
  const script = new Script(source, { filename, cachedData: cache?.subarray(HEADER_BYTES) });
  const seen = cache && script.cachedDataRejected === false ? cache.readInt32LE(BUILD_ID_LENGTH) : 0;
  const module = { exports: {} as T };
  script.runInThisContext()(module, require, folder);

  const remember = (workloads: number): void => {
    if (!cachePath || (workloads & ~seen) === 0) return;
    const temporary = `${cachePath}.${process.pid}`;
    attempt(() => {
      const header = Buffer.alloc(HEADER_BYTES, buildId, 'latin1');
      header.writeInt32LE(seen | workloads, BUILD_ID_LENGTH);
      mkdirSync(dirname(cachePath), { recursive: true, mode: 0o700 });
      waitForBackgroundWork();
      writeFileSync(temporary, withChecksum(Buffer.concat([header, script.createCachedData()])));
      renameSync(temporary, cachePath);
    });
    attempt(() => rmSync(temporary, { force: true }));
  };
  return { exports: module.exports, remember };
}

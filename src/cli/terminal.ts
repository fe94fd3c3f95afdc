// Standard output and error. Node's own streams are slow to load and buffer without limit, so only a terminal gets them.

import { fstatSync, writeSync } from 'node:fs';
import { escapeInvisible } from '../csharp/print/literals.ts';
import { pause } from '../node/pause.ts';
import { writing } from '../node/staging.ts';

const STDOUT = 1;
const STDERR = 2;
const CHUNK_LENGTH = 1 << 16;
const encoder = new TextEncoder();
const encoded = new Uint8Array(4 * CHUNK_LENGTH);

/** The reader has gone, as after `| head`. */
export class ClosedPipe extends Error {}

class Channel {
  private readonly descriptor: typeof STDOUT | typeof STDERR;
  private cachedIsTerminal: boolean | undefined;

  constructor(descriptor: typeof STDOUT | typeof STDERR) {
    this.descriptor = descriptor;
  }

  get isTerminal(): boolean {
    this.cachedIsTerminal ??= fstatSync(this.descriptor).isCharacterDevice() && this.stream.isTTY === true;
    return this.cachedIsTerminal;
  }

  get isFile(): boolean {
    return fstatSync(this.descriptor).isFile();
  }

  get stream(): NodeJS.WriteStream {
    return this.descriptor === STDOUT ? process.stdout : process.stderr;
  }

  write(text: string): void {
    if (this.isTerminal) this.stream.write(text);
    else {
      for (let rest = text; rest !== ''; ) {
        const { read, written } = encoder.encodeInto(rest, encoded);
        this.writeRaw(encoded.subarray(0, written));
        rest = rest.slice(read);
      }
    }
  }

  /** Not for a terminal. */
  writeRaw(bytes: Uint8Array): void {
    writing('the output', () => this.writeBytes(bytes));
  }

  /** A Windows console is written to in the background. */
  async drain(): Promise<void> {
    if (this.cachedIsTerminal) await new Promise((resolve) => this.stream.write('', resolve));
  }

  private writeBytes(bytes: Uint8Array): void {
    for (let done = 0; done < bytes.length; ) {
      try {
        done += writeSync(this.descriptor, bytes, done);
      } catch (error) {
        const { code } = error as NodeJS.ErrnoException;
        if (code === 'EPIPE' || code === 'EOF' || code === 'ECONNRESET') throw new ClosedPipe();
        if (code !== 'EAGAIN') throw error;
        pause(1);
      }
    }
  }
}

export const stdout = new Channel(STDOUT);
export const stderr = new Channel(STDERR);

/** For a report whose answer is the exit status, whether or not it is read to its end. */
export function report(text: string): void {
  try {
    stdout.write(text);
  } catch (error) {
    if (!(error instanceof ClosedPipe)) throw error;
  }
}

/** One line on standard error. If that cannot be written, there is nowhere left to say so. */
export function tell(message: string): void {
  try {
    stderr.write(`unlower: ${escapeInvisible(message)}\n`);
  } catch {}
}

/** Gathers small texts into few writes. */
export class Chunks {
  private readonly sink: (text: string) => void;
  private pending = '';

  constructor(sink: (text: string) => void) {
    this.sink = sink;
  }

  readonly write = (text: string): void => {
    this.pending += text;
    if (this.pending.length >= CHUNK_LENGTH) this.flush();
  };

  flush(): void {
    const text = this.pending;
    this.pending = '';
    this.sink(text);
  }
}

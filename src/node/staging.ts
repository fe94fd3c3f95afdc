import { lstatSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, renameSync, rmdirSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join, resolve, sep } from 'node:path';

const NAMED_CONFLICTS = 3;

/** The output could not be written, and nothing was changed. The message is fit to show to a user. */
export class OutputError extends Error {}

/** What the system said, without the code and the path that Node puts around it. */
export function systemReason(error: unknown): string | null {
  return error instanceof Error && 'syscall' in error ? (/^\w+: ([^,]+)/.exec(error.message)?.[1] ?? error.message) : null;
}

export function writing<T>(path: string, action: () => T): T {
  try {
    return action();
  } catch (error) {
    const reason = systemReason(error);
    throw reason === null ? error : new OutputError(`cannot write ${path}: ${reason}`);
  }
}

/** Writes files under one folder, making the folders between. */
export class FolderWriter {
  private readonly root: string;
  private readonly made = new Set<string>();

  constructor(root: string) {
    this.root = resolve(root);
  }

  write(path: string, content: string | Uint8Array, flag = 'w'): void {
    const target = join(this.root, path);
    if (!target.startsWith(this.root + sep)) throw new OutputError(`cannot write ${path}: it is outside the output folder`);
    const folder = dirname(target);
    writing(path, () => {
      if (!this.made.has(folder)) mkdirSync(folder, { recursive: true });
      this.made.add(folder);
      writeFileSync(target, content, { flag });
    });
  }
}

/** What is written goes to a temporary folder inside the output folder, and moves out all together or not at all. */
export class OutputFolder {
  readonly destination: string;
  /** @internal */
  readonly staged: string;
  private readonly writer: FolderWriter;
  /** The outermost folder that had to be made for it. */
  private readonly created: string | undefined;

  constructor(destination: string) {
    this.destination = destination;
    this.created = writing(destination, () => mkdirSync(resolve(destination), { recursive: true }));
    this.staged = writing(destination, () => mkdtempSync(join(destination, '.unlower-')));
    this.writer = new FolderWriter(this.staged);
  }

  /** Adds to the end of a file of this output. */
  append(path: string, content: string | Uint8Array): void {
    this.writer.write(path, content, 'a');
  }

  /** @internal Refuses, before it moves anything, to replace a file whose content differs, unless forced. */
  commit(force: boolean): void {
    writing(this.destination, () => {
      const moves: string[] = [];
      const conflicts: string[] = [];
      this.plan('', moves, conflicts);
      if (conflicts.length > 0 && !force) {
        const rest = conflicts.length > NAMED_CONFLICTS ? ` and ${conflicts.length - NAMED_CONFLICTS} more` : '';
        const names = conflicts.slice(0, NAMED_CONFLICTS).map((path) => join(this.destination, path));
        throw new OutputError(`nothing was written: other content is already in ${names.join(', ')}${rest}; use --force to overwrite`);
      }
      for (const path of [...moves, ...conflicts]) renameSync(join(this.staged, path), join(this.destination, path));
    });
  }

  /** @internal Removes the temporary folder, and the folders made for it if nothing else is in them. */
  discard(): void {
    rmSync(this.staged, { recursive: true, force: true, maxRetries: 3 });
    for (let folder = resolve(this.destination); this.created && folder.length >= this.created.length; folder = dirname(folder)) {
      if (readdirSync(folder).length > 0) break;
      rmdirSync(folder);
    }
  }

  private plan(folder: string, moves: string[], conflicts: string[]): void {
    for (const entry of readdirSync(join(this.staged, folder), { withFileTypes: true })) {
      const path = join(folder, entry.name);
      const target = join(this.destination, path);
      // A link is never followed: it could lead out of the output folder.
      const existing = lstatSync(target, { throwIfNoEntry: false });
      if (!existing) moves.push(path);
      else if (entry.isDirectory() !== existing.isDirectory()) {
        throw new OutputError(`nothing was written: ${target} is in the way of a ${entry.isDirectory() ? 'folder' : 'file'}`);
      } else if (entry.isDirectory()) this.plan(path, moves, conflicts);
      else if (!existing.isFile() || !readFileSync(target).equals(readFileSync(join(this.staged, path)))) conflicts.push(path);
    }
  }
}

import { existsSync, lstatSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, rmdirSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join, resolve, sep } from 'node:path';
import { someOf } from '../library/answer-text.ts';
import { systemReason } from './files.ts';
import { type Move, moveAll } from './moves.ts';
import { type Platform, THIS_PLATFORM } from './platform.ts';
import { excludeFromProject, straySources } from './stray-sources.ts';

const OWNER_ONLY = 0o600;

/** The output could not be written, and nothing was changed. The message is fit to show to a user. */
export class OutputError extends Error {}

/** The outermost folder on the way to a path that does not exist. `mkdirSync` tells it too, but on Windows in another form. */
function firstMissing(path: string): string | undefined {
  return existsSync(path) || dirname(path) === path ? undefined : (firstMissing(dirname(path)) ?? path);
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

  write(path: string, content: string | Uint8Array, flag = 'w', isPrivate = false): void {
    const target = join(this.root, path);
    if (!target.startsWith(this.root + sep)) throw new OutputError(`cannot write ${path}: it is outside the output folder`);
    const folder = dirname(target);
    writing(path, () => {
      if (!this.made.has(folder)) mkdirSync(folder, { recursive: true });
      this.made.add(folder);
      writeFileSync(target, content, { flag, mode: isPrivate ? OWNER_ONLY : undefined });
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
  private readonly platform: Platform;
  private readonly projects: string[] = [];

  constructor(destination: string, platform: Platform = THIS_PLATFORM) {
    this.destination = destination;
    this.platform = platform;
    this.created = firstMissing(resolve(destination));
    writing(destination, () => mkdirSync(resolve(destination), { recursive: true }));
    this.staged = writing(destination, () => mkdtempSync(join(destination, '.unlower-')));
    this.writer = new FolderWriter(this.staged);
  }

  /** Adds to the end of a file of this output. Only its owner can read a file that is begun as private. */
  append(path: string, content: string | Uint8Array, isPrivate = false): void {
    this.writer.write(path, content, 'a', isPrivate);
  }

  /** @internal Says that a file of this output is a project, which will build all the sources under its folder. */
  noteProject(path: string): void {
    this.projects.push(path);
  }

  /**
   * @internal Unless forced, refuses to replace a file whose content differs, or to put a project among other sources.
   * Gives the paths of the sources that the projects were made to leave out.
   */
  commit(force: boolean): string[] {
    return writing(this.destination, () => {
      const strays = this.projects.flatMap((project) => this.excludeStrays(project));
      const additions: string[] = [];
      const conflicts: string[] = [];
      this.plan('', additions, conflicts);
      if (!force)
        this.refuse(
          conflicts.map((path) => join(this.destination, path)),
          strays,
        );
      // What is replaced is first moved aside, so that it can be put back.
      const aside = conflicts.length > 0 ? mkdtempSync(join(this.staged, '.replaced-')) : '';
      const moves: Move[] = [
        ...conflicts.map((path, i) => ({ from: join(this.destination, path), to: join(aside, `${i}`), path })),
        ...[...additions, ...conflicts].map((path) => ({ from: join(this.staged, path), to: join(this.destination, path), path })),
      ];
      const failure = moveAll(moves, this.platform);
      if (failure === null) return strays;
      const state = failure.isUndone ? 'nothing was written' : 'only some files were written';
      throw new OutputError(`${state}: cannot write ${join(this.destination, failure.move.path)}: ${failure.reason}`);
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

  private excludeStrays(project: string): string[] {
    const folder = join(this.destination, dirname(project));
    const strays = straySources(folder, join(this.staged, dirname(project)));
    if (strays.length > 0) excludeFromProject(join(this.staged, project), strays);
    return strays.map((path) => join(folder, path));
  }

  private refuse(conflicts: readonly string[], strays: readonly string[]): void {
    const reasons = [
      ...(strays.length > 0 ? [`the folder holds sources that this export does not write: ${someOf(strays)}`] : []),
      ...(conflicts.length > 0 ? [`other content is already in ${someOf(conflicts)}`] : []),
    ];
    const remedy = strays.length > 0 ? 'overwrite files and keep the other sources out of the build' : 'overwrite';
    if (reasons.length > 0) throw new OutputError(`nothing was written: ${reasons.join('; ')}; use --force to ${remedy}`);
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

// Keeps inputs open between calls, for as long as nothing that they were read from has changed.

import { statSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import type { Decompiler } from '../library/decompiler.ts';
import { reasonOf } from '../library/errors.ts';
import { entriesOf, systemReason } from '../node/files.ts';
import { isNameOrProject, type Located, type LocateOptions } from '../node/locate.ts';
import { Session, type SessionOptions } from '../node/session.ts';

const MAX_INPUTS = 16;
const MAX_ANSWERS = 8;
/** What an assembly's references, symbols and documentation are read from. */
const COMPANION = /\.(dll|exe|winmd|netmodule|wasm|pdb|xml|json|config)$/i;

export interface Opened {
  readonly assemblies: readonly Decompiler[];
  /** The versions that were read. */
  readonly origins: readonly string[];
  /** Among them, why a file among several gave no assembly. */
  readonly notes: readonly string[];
}

interface Held extends Opened {
  readonly files: readonly string[];
  readonly folders: readonly string[];
  readonly stamp: string;
}

function statOf(path: string): string {
  try {
    const { mtimeMs, ctimeMs, size } = statSync(path);
    return `${path} ${mtimeMs} ${ctimeMs} ${size}`;
  } catch {
    // A path that goes on into a container is told by the container.
    return dirname(path) === path ? '' : statOf(dirname(path));
  }
}

function stampOf(files: readonly string[], folders: readonly string[]): string {
  const companions = folders.flatMap((folder) => entriesOf(folder).flatMap((name) => (COMPANION.test(name) ? join(folder, name) : [])));
  return [...files, ...companions].map(statOf).join('\n');
}

export class Shelf {
  session: Session;
  private readonly options: SessionOptions;
  private readonly held = new Map<string, Held>();
  private readonly answers = new Map<string, unknown>();

  constructor(options: SessionOptions) {
    this.options = options;
    this.session = new Session(options);
  }

  /** Inputs share references, here and in the threads, so a change to any file empties the whole shelf. */
  async refresh(): Promise<void> {
    if (this.held.size <= MAX_INPUTS && [...this.held.values()].every(({ files, folders, stamp }) => stampOf(files, folders) === stamp))
      return;
    await this.session.close();
    this.session = new Session(this.options);
    this.held.clear();
    this.answers.clear();
  }

  /** A name or a project is looked up each time, since a restore or a build can change what it means. */
  open(input: string, options: LocateOptions): Opened {
    const path = isNameOrProject(input) ? null : resolve(input);
    try {
      const skipped: string[] = [];
      const find = (): Located => this.session.locate(path ?? input, { ...options, onSkipped: (message) => skipped.push(message) });
      const found = path === null ? find() : undefined;
      const key = JSON.stringify(found?.assemblies ?? [path, options.framework]);
      const held = this.held.get(key) ?? this.read(path, found ?? find(), skipped);
      this.held.set(key, held);
      return found ? { ...held, origins: found.origins, notes: [...found.notes, ...skipped] } : held;
    } catch (error) {
      throw new Error(`${path ?? input}: ${systemReason(error) ?? reasonOf(error)}`);
    }
  }

  forgetAnswers(): void {
    this.answers.clear();
  }

  /** Spares each further page of an answer the work of the first. */
  async remembered<T>(question: unknown, answer: () => Promise<T>): Promise<T> {
    const key = JSON.stringify(question);
    if (!this.answers.has(key)) this.answers.set(key, await answer());
    const [oldest] = this.answers.keys();
    const value = this.answers.get(key) as T;
    if (this.answers.size > MAX_ANSWERS) this.answers.delete(oldest);
    return value;
  }

  private read(path: string | null, { assemblies, origins }: Located, notes: readonly string[]): Held {
    // A package in the cache does not change, and a project may have hundreds.
    const folders = [...new Set(assemblies.flatMap((found) => (found.isDependency ? [] : dirname(found.path))))];
    const files = path === null ? [] : [path];
    return {
      files,
      folders,
      stamp: stampOf(files, folders),
      origins,
      notes,
      assemblies: assemblies.map((found) => this.session.open(found)),
    };
  }
}

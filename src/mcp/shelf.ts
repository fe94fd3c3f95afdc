// Keeps inputs open between calls, for as long as nothing that they were read from has changed.

import { statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { Decompiler } from '../library/decompiler.ts';
import { reasonOf } from '../library/errors.ts';
import { assemblyPaths, entriesOf, systemReason } from '../node/files.ts';
import { Session, type SessionOptions } from '../node/session.ts';
import { locate } from './locate.ts';

const MAX_INPUTS = 16;
const MAX_ANSWERS = 8;
/** What an assembly's references, symbols and documentation are read from. */
const COMPANION = /\.(dll|exe|winmd|netmodule|wasm|pdb|xml|deps\.json)$/i;

export interface Opened {
  readonly assemblies: readonly Decompiler[];
  /** Why a file among several gave no assembly. */
  readonly skipped: readonly string[];
}

interface Held extends Opened {
  readonly path: string;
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

function stampOf(path: string, folders: readonly string[]): string {
  const companions = folders.flatMap((folder) => entriesOf(folder).flatMap((name) => (COMPANION.test(name) ? join(folder, name) : [])));
  return [path, ...companions].map(statOf).join('\n');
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
    if (this.held.size <= MAX_INPUTS && [...this.held.values()].every(({ path, folders, stamp }) => stampOf(path, folders) === stamp))
      return;
    await this.session.close();
    this.session = new Session(this.options);
    this.held.clear();
    this.answers.clear();
  }

  open(input: string, framework: string | undefined): Opened {
    const path = locate(input);
    const key = `${framework} ${path}`;
    const held = this.held.get(key) ?? this.read(path, framework);
    this.held.set(key, held);
    return held;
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

  private read(path: string, framework: string | undefined): Held {
    try {
      const skipped: string[] = [];
      const paths = assemblyPaths(path, { framework, onSkipped: (message) => skipped.push(message) });
      const folders = [...new Set(paths.map((found) => dirname(found)))];
      const stamp = stampOf(path, folders);
      return { path, folders, stamp, skipped, assemblies: paths.map((found) => this.session.open(found)) };
    } catch (error) {
      throw new Error(`${path}: ${systemReason(error) ?? reasonOf(error)}`);
    }
  }
}

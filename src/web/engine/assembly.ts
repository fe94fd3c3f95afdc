// One assembly that the page can show, and how its id is made.

import { type Declared, symbolAt } from '../../analysis/describe.ts';
import { Decompiler } from '../../library/decompiler.ts';
import { Engine } from '../../library/engine.ts';
import { type StyleOptions, styleOf } from '../../library/style.ts';
import type { AssemblyFile } from '../../metadata/assembly-file.ts';
import { BadImageError } from '../../metadata/blob.ts';
import type { Naming } from '../../notes/model.ts';
import type { Module } from '../../symbols/module.ts';
import type { ReferenceResolver } from '../../symbols/type-system.ts';

const STYLES_KEPT = 2;
const BUILD = /-[\da-f]{8}(-\d+)?$/;
const builds = new WeakMap<AssemblyFile, string>();

/** The module's own id will not do, since patchers and obfuscators keep it. */
function checksumOf(bytes: Uint8Array): string {
  const words = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  let sum = bytes.length;
  for (let at = 0; at + 4 <= bytes.length; at += 4) sum = Math.imul(((sum << 5) | (sum >>> 27)) ^ words.getInt32(at), 0x9e3779b1);
  return (sum >>> 0).toString(16).padStart(8, '0');
}

/** The assembly's name and a checksum of its bytes. Tokens hold for one build, so an address must not lead to another. */
export function buildOf(file: AssemblyFile): string {
  const build = builds.get(file) ?? `${encodeURIComponent(file.identity.name)}-${checksumOf(file.image.bytes)}`;
  builds.set(file, build);
  return build;
}

export function nameIn(build: string): string {
  return decodeURIComponent(build.replace(BUILD, ''));
}

/** An address that was written by hand may have only the name. */
export function isBuildOf(build: string, file: AssemblyFile): boolean {
  return BUILD.test(build) ? build.startsWith(buildOf(file)) : nameIn(build) === file.identity.name;
}

export class Assembly {
  readonly id: string;
  readonly file: AssemblyFile;
  /** The input that it was reached from, or itself. */
  readonly root: Assembly;
  readonly resolver: ReferenceResolver;
  /** Only a root's counts. */
  private naming: Naming | undefined;
  private cachedDecompiler: Decompiler | null = null;
  private styled: (readonly [style: string, engine: Engine])[] = [];

  constructor(id: string, file: AssemblyFile, resolver: ReferenceResolver, root?: Assembly) {
    this.id = id;
    this.file = file;
    this.resolver = resolver;
    this.root = root ?? this;
  }

  /** Call it before any reference is followed from here. */
  takeNames(noted: Decompiler): void {
    this.naming = noted.engine.style.naming;
    this.cachedDecompiler = noted;
  }

  get decompiler(): Decompiler {
    this.cachedDecompiler ??= new Decompiler(new Engine(this.file, this.resolver, { ...styleOf({}), naming: this.root.naming }));
    return this.cachedDecompiler;
  }

  /** The release's, since many keep one assembly version across releases. */
  get version(): string {
    return /^\d[\w.-]*/.exec(this.release)?.[0] ?? this.file.identity.version.join('.');
  }

  get module(): Module {
    return this.decompiler.engine.system.main;
  }

  private get release(): string {
    try {
      return this.module.assembly.attribute('System.Reflection.AssemblyInformationalVersionAttribute')?.firstString ?? '';
    } catch (error) {
      if (error instanceof BadImageError) return '';
      throw error;
    }
  }

  engineFor(options: StyleOptions): Engine {
    const style = styleOf(options);
    const key = JSON.stringify(style);
    if (key === JSON.stringify(styleOf({}))) return this.decompiler.engine;
    const engine =
      this.styled.find(([other]) => other === key)?.[1] ?? new Engine(this.file, this.resolver, { ...style, naming: this.root.naming });
    this.styled = [[key, engine] as const, ...this.styled.filter(([other]) => other !== key)].slice(0, STYLES_KEPT);
    return engine;
  }

  symbol(token: number): Declared {
    const symbol = symbolAt(this.module, token);
    if (symbol === null) throw new Error(`${this.module.name} has no type or member with the token 0x${token.toString(16)}`);
    return symbol;
  }
}

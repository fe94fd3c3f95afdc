// The open assemblies, and the references that were followed from them. An id stays the same across a reload.

import { type Declared, symbolAt } from '../../analysis/describe.ts';
import { Decompiler } from '../../library/decompiler.ts';
import { Engine } from '../../library/engine.ts';
import { openAll } from '../../library/open.ts';
import { styleOf } from '../../library/style.ts';
import type { AssemblyFile, AssemblyName } from '../../metadata/assembly-file.ts';
import { checkSize } from '../../metadata/containers/archive.ts';
import { FrameworkApi, isFrameworkAssembly } from '../../metadata/framework.ts';
import type { Module } from '../../symbols/module.ts';
import type { ReferenceResolver } from '../../symbols/type-system.ts';
import type { Drop, OpenAssembly, Place } from '../model.ts';
import { INPUTS_URL, REFERENCE_URL, type ServedAssembly } from '../served.ts';
import { downloadAssembly, downloadDotnetApi, downloadJson } from './download.ts';

interface Input {
  readonly file: AssemblyFile;
  readonly resolver: ReferenceResolver;
  readonly drop: number | null;
}

export class Assembly {
  readonly id: string;
  readonly file: AssemblyFile;
  /** The input that it was reached from, or itself. */
  readonly root: Assembly;
  readonly resolver: ReferenceResolver;
  private cachedDecompiler: Decompiler | null = null;
  private cachedLowered: Engine | null = null;

  constructor(id: string, file: AssemblyFile, resolver: ReferenceResolver, root?: Assembly) {
    this.id = id;
    this.file = file;
    this.resolver = resolver;
    this.root = root ?? this;
  }

  get decompiler(): Decompiler {
    this.cachedDecompiler ??= new Decompiler(new Engine(this.file, this.resolver, styleOf({})));
    return this.cachedDecompiler;
  }

  get lowered(): Engine {
    this.cachedLowered ??= new Engine(this.file, this.resolver, styleOf({ lowered: true }));
    return this.cachedLowered;
  }

  get module(): Module {
    return this.decompiler.engine.system.main;
  }

  symbol(token: number): Declared {
    const symbol = symbolAt(this.module, token);
    if (symbol === null) throw new Error(`${this.module.name} has no type or member with the token 0x${token.toString(16)}`);
    return symbol;
  }
}

export class Workspace {
  /** Inputs first. */
  private readonly assemblies = new Map<string, Assembly>();
  private inputs: readonly Input[] = [];
  private readonly api = new FrameworkApi(downloadDotnetApi);
  private readonly served = new Map<number, AssemblyFile>();

  get all(): Assembly[] {
    return [...this.assemblies.values()];
  }

  get roots(): Assembly[] {
    return this.all.slice(0, this.inputs.length);
  }

  list(): OpenAssembly[] {
    return this.roots.map(({ id, file: { identity, path } }, i) => ({
      id,
      name: identity.name,
      version: identity.version.join('.'),
      path,
      drop: this.inputs[i].drop,
    }));
  }

  openServed(): void {
    const served = downloadJson<ServedAssembly[]>(INPUTS_URL);
    this.reset(served.map((input) => ({ file: this.servedFile(input), resolver: this.servedResolver(input.id), drop: null })));
  }

  /** Gives a message for each file that was skipped. */
  async openDrop({ key, files }: Drop): Promise<string[]> {
    for (const [name, { size }] of files) checkSize(size, name);
    const folder = this.freeFolder(files.map(([name]) => name));
    const read = await Promise.all(files.map(async ([name, blob]) => [folder + name, new Uint8Array(await blob.arrayBuffer())] as const));
    const skipped: string[] = [];
    const opened = openAll(read, { dotnetApi: downloadDotnetApi, onSkipped: (message) => skipped.push(message) });
    this.reset([
      ...this.inputs,
      ...opened.map(({ engine: { system } }) => ({ file: system.main.file, resolver: system.resolver, drop: key })),
    ]);
    return skipped;
  }

  closeDrop(key: number): void {
    this.reset(this.inputs.filter(({ drop }) => drop !== key));
  }

  get(id: string): Assembly {
    const [rootId, name] = id.split('/');
    const root = this.assemblies.get(rootId);
    const found = this.assemblies.get(id) ?? (root && name ? this.reference(root, nameOnly(decodeURIComponent(name))) : null);
    if (!found) throw new Error(`${decodeURIComponent(name ?? rootId)} is not open`);
    return found;
  }

  reference(from: Assembly, name: AssemblyName): Assembly | null {
    const file = from.resolver.resolve(name, from.file);
    return file && (this.assemblies.get(this.idOf(file, from)) ?? this.add(file, from));
  }

  /** Null for a stand-in. */
  placeOf({ module, token }: Declared, from: Assembly): Place | null {
    return token === 0 ? null : { assembly: module.file === from.file ? from.id : this.idOf(module.file, from), token };
  }

  idOf(file: AssemblyFile, from: Assembly): string {
    const index = this.inputs.findIndex((input) => input.file.path === file.path && input.file.entry?.archive === file.entry?.archive);
    return index >= 0 ? this.roots[index].id : `${from.root.id}/${encodeURIComponent(file.identity.name)}`;
  }

  /** Answers name an assembly by its path, so a second file of one name goes into a folder. */
  private freeFolder(names: readonly string[]): string {
    const isTaken = (folder: string): boolean => this.inputs.some(({ file }) => names.some((name) => file.path.startsWith(folder + name)));
    let folder = '';
    for (let count = 2; isTaken(folder); count++) folder = `${count}/`;
    return folder;
  }

  private add(file: AssemblyFile, from: Assembly): Assembly {
    const assembly = new Assembly(this.idOf(file, from), file, from.resolver, from.root);
    this.assemblies.set(assembly.id, assembly);
    return assembly;
  }

  /** Symbols are made afresh, since a new input may be a reference that an earlier one lacked. */
  private reset(inputs: readonly Input[]): void {
    this.inputs = inputs;
    this.assemblies.clear();
    const fellow = (name: string): AssemblyFile | null =>
      inputs.find(({ file }) => file.identity.name.toLowerCase() === name.toLowerCase())?.file ?? null;
    for (const { file, resolver } of inputs) {
      const name = encodeURIComponent(file.identity.name);
      let id = name;
      for (let count = 2; this.assemblies.has(id); count++) id = `${name}@${count}`;
      const resolve: ReferenceResolver['resolve'] = (wanted, from) => resolver.resolve(wanted, from) ?? fellow(wanted.name);
      this.assemblies.set(id, new Assembly(id, file, { ...resolver, resolve }));
    }
  }

  private servedFile(served: ServedAssembly): AssemblyFile {
    const file = this.served.get(served.id) ?? downloadAssembly(served);
    this.served.set(served.id, file);
    return file;
  }

  private servedResolver(input: number): ReferenceResolver {
    const answers = new Map<string, ServedAssembly | null>();
    const ask = (name: string): ServedAssembly | null => {
      if (!answers.has(name)) answers.set(name, downloadJson(`${REFERENCE_URL}?${new URLSearchParams({ input: `${input}`, name })}`));
      return answers.get(name) ?? null;
    };
    return {
      resolve: ({ name }) => {
        const served = ask(name);
        return served ? this.servedFile(served) : this.api.find(name);
      },
      isFramework: ({ identity: { name } }) => ask(name)?.isFramework ?? isFrameworkAssembly(name),
    };
  }
}

function nameOnly(name: string): AssemblyName {
  return { name, version: [0, 0, 0, 0], culture: '', flags: 0, publicKey: new Uint8Array() };
}

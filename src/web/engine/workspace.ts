// The open assemblies, and the references that were followed from them. An id stays the same across a reload.

import { type Declared, membersOf, symbolAt, typeOf } from '../../analysis/describe.ts';
import { Decompiler } from '../../library/decompiler.ts';
import { Engine } from '../../library/engine.ts';
import { codeKindOf } from '../../library/notes.ts';
import { openAll } from '../../library/open.ts';
import { styleOf } from '../../library/style.ts';
import type { AssemblyFile, AssemblyName } from '../../metadata/assembly-file.ts';
import { checkSize } from '../../metadata/containers/archive.ts';
import { FrameworkApi, isFrameworkAssembly } from '../../metadata/framework.ts';
import { documentationId } from '../../symbols/doc-ids.ts';
import type { Module } from '../../symbols/module.ts';
import type { TypeDef } from '../../symbols/type-def.ts';
import type { ReferenceResolver } from '../../symbols/type-system.ts';
import type { Drop, OpenAssembly, Place } from '../model.ts';
import { INPUTS_URL, REFERENCE_URL, type ServedAssembly } from '../served.ts';
import { downloadAssembly, downloadDotnetApi, downloadJson } from './download.ts';

interface Input {
  readonly file: AssemblyFile;
  readonly resolver: ReferenceResolver;
  /** Gives the installed runtime's assemblies in place of reference assemblies. */
  readonly runtime?: ReferenceResolver;
  readonly drop: number | null;
}

/** After an input's id: the same input, with the runtime as its references. */
const ON_RUNTIME = '+';

export class Assembly {
  readonly id: string;
  readonly file: AssemblyFile;
  /** The input that it was reached from, or itself. */
  readonly root: Assembly;
  readonly resolver: ReferenceResolver;
  private cachedDecompiler: Decompiler | null = null;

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

  /** The release's, since many keep one assembly version across releases. */
  get version(): string {
    const release = this.module.assembly.attribute('System.Reflection.AssemblyInformationalVersionAttribute')?.firstString;
    return /^\d[\w.-]*/.exec(release ?? '')?.[0] ?? this.file.identity.version.join('.');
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
  private readonly references = new Map<string, Assembly>();
  private readonly runtimeRoots = new Map<string, Assembly>();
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
    return this.roots.map(({ id, version, file: { identity, path } }, i) => ({
      id,
      name: identity.name,
      version,
      path,
      drop: this.inputs[i].drop,
    }));
  }

  openServed(): void {
    const served = downloadJson<ServedAssembly[]>(INPUTS_URL);
    this.reset(
      served.map((input) => ({
        file: this.servedFile(input),
        resolver: this.servedResolver(input.id, false),
        runtime: this.servedResolver(input.id, true),
        drop: null,
      })),
    );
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

  /** A reference is listed among the assemblies from now on. */
  get(id: string): Assembly {
    const assembly = this.peek(id);
    this.assemblies.set(assembly.id, assembly);
    return assembly;
  }

  peek(id: string): Assembly {
    const known = this.assemblies.get(id) ?? this.references.get(id);
    if (known) return known;
    const [rootId, name] = id.split('/');
    const root = this.assemblies.get(rootId) ?? this.runtimeRoots.get(rootId);
    const file = root && name ? root.resolver.resolve(nameOnly(decodeURIComponent(name)), root.file) : null;
    if (!root || !file) throw new Error(`${decodeURIComponent(name ?? rootId)} is not open`);
    const ownId = this.idOf(file, root);
    const assembly = this.assemblies.get(ownId) ?? new Assembly(ownId, file, root.resolver, root);
    this.references.set(id, assembly);
    return assembly;
  }

  /** For a place in a reference assembly, the same in the installed runtime, where it has code. Otherwise the place itself. */
  implementationOf(place: Place): Place {
    const onRuntime = this.runtimeRoots.get(place.assembly.split('/')[0] + ON_RUNTIME);
    if (!onRuntime || !place.assembly.includes('/')) return place;
    const home = this.peek(place.assembly);
    const symbol = codeKindOf(home.module) === 'reference assembly' ? symbolAt(home.module, place.token) : null;
    if (!symbol) return place;
    const { system } = onRuntime.module;
    const counterpart = (def: TypeDef): TypeDef | null | undefined =>
      def.declaring
        ? counterpart(def.declaring)?.nestedTypes.find(({ metadataName }) => metadataName === def.metadataName)
        : system.load(home.file.identity, system.main)?.findType(def.namespace, def.metadataName);
    const def = counterpart(typeOf(symbol));
    const id = documentationId(symbol);
    const found = def && [def, ...membersOf(def)].find((other) => documentationId(other) === id);
    return (found && codeKindOf(found.module) !== 'reference assembly' && this.placeOf(found, onRuntime)) || place;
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

  /** Symbols are made afresh, since a new input may be a reference that an earlier one lacked. */
  private reset(inputs: readonly Input[]): void {
    this.inputs = inputs;
    this.assemblies.clear();
    this.references.clear();
    this.runtimeRoots.clear();
    const fellow = (name: string): AssemblyFile | null =>
      inputs.find(({ file }) => file.identity.name.toLowerCase() === name.toLowerCase())?.file ?? null;
    for (const { file, resolver, runtime } of inputs) {
      const name = encodeURIComponent(file.identity.name);
      let id = name;
      for (let count = 2; this.assemblies.has(id); count++) id = `${name}@${count}`;
      const resolve: ReferenceResolver['resolve'] = (wanted, from) => resolver.resolve(wanted, from) ?? fellow(wanted.name);
      this.assemblies.set(id, new Assembly(id, file, { ...resolver, resolve }));
      if (runtime) this.runtimeRoots.set(id + ON_RUNTIME, new Assembly(id + ON_RUNTIME, file, runtime));
    }
  }

  private servedFile(served: ServedAssembly): AssemblyFile {
    const file = this.served.get(served.id) ?? downloadAssembly(served);
    this.served.set(served.id, file);
    return file;
  }

  private servedResolver(input: number, runtime: boolean): ReferenceResolver {
    const answers = new Map<string, ServedAssembly | null>();
    const ask = (name: string): ServedAssembly | null => {
      if (!answers.has(name))
        answers.set(name, downloadJson(`${REFERENCE_URL}?${new URLSearchParams({ input: `${input}`, name, runtime: `${runtime}` })}`));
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

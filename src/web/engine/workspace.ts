// The open assemblies, and the references that were followed from them. An id stays the same across a reload.

import { type Declared, membersOf, symbolAt, typeOf } from '../../analysis/describe.ts';
import { followNotes } from '../../library/notebook/notebook.ts';
import { codeKindOf } from '../../library/notes.ts';
import type { AssemblyFile, AssemblyName } from '../../metadata/assembly-file.ts';
import { FrameworkApi, isFrameworkAssembly } from '../../metadata/framework.ts';
import type { Notes } from '../../notes/model.ts';
import type { NoteStatus } from '../../notes/settle.ts';
import { documentationId } from '../../symbols/doc-ids.ts';
import { describedFor } from '../../symbols/target.ts';
import type { TypeDef } from '../../symbols/type-def.ts';
import type { ReferenceResolver } from '../../symbols/type-system.ts';
import { isolatedModule } from '../../symbols/type-system.ts';
import type { Drop, DropReport, OpenAssembly, Place } from '../model.ts';
import { INPUTS_URL, REFERENCE_URL, type ServedAssembly } from '../served.ts';
import { Assembly, buildOf, isBuildOf, nameIn } from './assembly.ts';
import { downloadAssembly, downloadDotnetApi, downloadJson } from './download.ts';
import { adopt, type ReadDrop, readDrop } from './drops.ts';

interface Input {
  readonly file: AssemblyFile;
  readonly resolver: ReferenceResolver;
  /** Gives the installed runtime's assemblies in place of reference assemblies. */
  readonly runtime?: ReferenceResolver;
  readonly drop: OpenAssembly['drop'];
}

/** After an input's id: the same input, with the runtime as its references. */
const ON_RUNTIME = '+';

export class Workspace {
  notes: Notes = new Map();
  statuses: readonly NoteStatus[] = [];
  /** Inputs first. */
  private readonly assemblies = new Map<string, Assembly>();
  private readonly references = new Map<string, Assembly>();
  private readonly runtimeRoots = new Map<string, Assembly>();
  private inputs: readonly Input[] = [];
  private servedInputs: readonly Input[] = [];
  private drops: readonly ReadDrop[] = [];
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
    this.servedInputs = served.map((input) => ({
      file: this.servedFile(input),
      resolver: this.servedResolver(input.id, false),
      runtime: this.servedResolver(input.id, true),
      drop: null,
    }));
    this.reset(this.servedInputs);
  }

  /** From now on, just these are open beside what the server gave. */
  async openDrops(drops: readonly Drop[]): Promise<DropReport[]> {
    const read: ReadDrop[] = [];
    for (const drop of drops) {
      const known = this.drops.find((other) => other.drop.key === drop.key && other.drop.files.length === drop.files.length);
      const taken = [
        ...this.servedInputs,
        ...[...this.drops, ...read].flatMap((other) => (other.drop.key === drop.key ? [] : other.assemblies)),
      ];
      read.push(known ? { ...known, drop } : await readDrop(drop, freeFolder(drop, taken)));
    }
    this.drops = read;
    const dropped = read.flatMap(({ drop: { key, closed }, assemblies }) =>
      assemblies.flatMap(({ file, resolver, entry }) => (closed?.includes(entry) ? [] : { file, resolver, drop: { key, entry } })),
    );
    this.reset([...this.servedInputs, ...dropped]);
    const files = this.inputs.map(({ file }) => file);
    return read.map(({ drop: { key }, strays, refusals }) => {
      const outcomes = strays.map((stray) => adopt(stray, files));
      const isUsed = outcomes.includes(null) || dropped.some(({ drop }) => drop.key === key);
      return { key, isUsed, refusals: [...refusals, ...outcomes.filter((outcome) => outcome !== null)] };
    });
  }

  followNotes(notes: Notes): void {
    this.notes = notes;
    this.reset(this.inputs);
  }

  /** Drops all that was worked out, which may rest on a download that failed. */
  forget(): void {
    this.reset(this.inputs);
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
    const [rootId, build] = id.split('/');
    const root = this.rootOf(rootId);
    if (!build) return root;
    const file = root.resolver.resolve(nameOnly(nameIn(build)), root.file);
    if (!file || !isBuildOf(build, file)) throw notOpen(build, file !== null);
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
    return token === 0 ? null : { assembly: module.file.unrenamed === from.file ? from.id : this.idOf(module.file, from), token };
  }

  idOf(file: AssemblyFile, from: Assembly): string {
    const index = this.inputs.findIndex((input) => input.file.path === file.path && input.file.entry?.archive === file.entry?.archive);
    return index >= 0 ? this.roots[index].id : `${from.root.id}/${buildOf(file)}`;
  }

  private rootOf(id: string): Assembly {
    const root = this.assemblies.get(id) ?? this.runtimeRoots.get(id) ?? this.roots.find(({ file }) => isBuildOf(id, file));
    if (root) return root;
    const build = id.replace(ON_RUNTIME, '');
    const hasOtherBuild = this.roots.some(({ file }) => file.identity.name === nameIn(build));
    throw notOpen(build, hasOtherBuild);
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
      let id = buildOf(file);
      for (let count = 2; this.assemblies.has(id); count++) id = `${buildOf(file)}-${count}`;
      // Another build of a served input has the same references.
      const twin = this.servedInputs.find((other) => other.file.identity.name === file.identity.name)?.resolver;
      const resolve: ReferenceResolver['resolve'] = (wanted, from) =>
        resolver.resolve(wanted, from) ?? twin?.resolve(wanted, from) ?? fellow(wanted.name);
      this.assemblies.set(id, new Assembly(id, file, { ...resolver, resolve }));
      if (runtime) this.runtimeRoots.set(id + ON_RUNTIME, new Assembly(id + ON_RUNTIME, file, runtime));
    }
    const noted = followNotes(this.notes.size === 0 ? [] : this.roots.map(({ decompiler }) => decompiler), this.notes);
    for (const [i, decompiler] of noted.assemblies.entries()) this.roots[i].takeNames(decompiler);
    this.statuses = noted.statuses;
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
    let described: ReturnType<typeof describedFor> | undefined;
    return {
      // The input is the first to ask.
      resolve: ({ name }, from) => {
        described ??= describedFor(this.api, isolatedModule(from));
        const served = ask(name);
        return served ? this.servedFile(served) : described(name);
      },
      isFramework: ({ identity: { name } }) => ask(name)?.isFramework ?? isFrameworkAssembly(name),
    };
  }
}

/** Answers name an assembly by its path, so a second file of one name goes into a folder. */
function freeFolder({ files }: Drop, taken: readonly { readonly file: AssemblyFile }[]): string {
  const isTaken = (prefix: string): boolean => taken.some(({ file }) => files.some(([name]) => file.path.startsWith(prefix + name)));
  let folder = '';
  for (let count = 2; isTaken(folder && `${folder}/`); count++) folder = `${count}`;
  return folder;
}

function notOpen(build: string, hasOtherBuild: boolean): Error {
  return new Error(hasOtherBuild ? `This address is in a build of ${nameIn(build)} that is not open.` : `${nameIn(build)} is not open.`);
}

function nameOnly(name: string): AssemblyName {
  return { name, version: [0, 0, 0, 0], culture: '', flags: 0, publicKey: new Uint8Array() };
}

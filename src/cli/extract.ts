// The options that take data out of an input and decompile nothing: --dump-package, --list-resources, --resource, --dump-table
// and --dump-pdb.

import { escapeInvisible } from '../csharp/print/literals.ts';
import { keptFileName, PathClaims, safeFileName } from '../emit/project/files.ts';
import type { Decompiler } from '../library/decompiler.ts';
import { OptionError } from '../library/errors.ts';
import { jsonText } from '../library/json.ts';
import { type Resource, resourcesOf } from '../library/resources.ts';
import type { AssemblyFile } from '../metadata/assembly-file.ts';
import { decodeUtf8 } from '../metadata/blob.ts';
import { fileNameOf } from '../metadata/containers/archive.ts';
import { Table } from '../metadata/schema.ts';
import { columnNames, TABLES, tableNamed, tableRows } from '../metadata/tables.ts';
import { readArchive, readAssemblies } from '../node/files.ts';
import { type OutputFolder, Session } from '../node/index.ts';
import { packageFileOf } from '../node/locate.ts';
import { Mode, Tuning } from '../node/tuning.ts';
import type { DecompileOptions } from './arguments.ts';
import { fromEachAssembly, InputError, opening, pdbOf } from './inputs.ts';
import { interruptibly } from './interrupts.ts';
import { alignedText, terminalText } from './listings.ts';
import { type Outcome, Status, Workload } from './outcome.ts';
import { tableAsJson } from './table-json.ts';
import { stdout, tell } from './terminal.ts';

const MAX_UNPACKED_BYTES = 2 ** 32;
/** A longer name is cut to one file's name, since a file system may refuse it as a path. */
const MAX_NESTED_NAME = 200;

interface Found {
  /** That of its assembly. */
  readonly path: string;
  readonly resource: Resource;
}

class Extraction {
  status = Status.Fine;
  private readonly paths: readonly string[];
  private readonly options: DecompileOptions;
  private readonly output: OutputFolder | null;
  private unpackedBytes = 0;
  private session: Session | null = null;
  /** The assembly whose BAML was read last. */
  private opened: { readonly path: string; readonly assembly: Decompiler } | null = null;

  constructor(paths: readonly string[], options: DecompileOptions, output: OutputFolder | null) {
    this.paths = paths;
    this.options = options;
    this.output = output;
  }

  async run(): Promise<Status> {
    const { resource, dumpTable, dumpPdb, listResources } = this.options;
    if (resource !== undefined) {
      const tuning = new Tuning();
      // Writing XAML, like listing IL, runs little code on one thread.
      tuning.change(Mode.Listing);
      await this.resource(resource).finally(() => tuning.change(Mode.Default));
    } else if (dumpTable !== undefined) this.table(dumpTable);
    else if (dumpPdb) await this.symbols();
    else if (listResources) this.resourceList();
    else await this.unpack();
    return this.status;
  }

  private each<T>(read: (file: AssemblyFile) => T): T[] {
    const { results, status } = fromEachAssembly(this.paths, { framework: this.options.framework, embedded: false }, ({ path }) =>
      read(readAssemblies(path)[0]),
    );
    this.status = status;
    return results;
  }

  /** Each of `json` is a document of its own. */
  private print(name: string, json: readonly unknown[], texts: readonly (readonly [path: string, text: string])[]): void {
    const titled = texts.map(([path, text]) => (texts.length > 1 ? `${escapeInvisible(path)}:\n${text}` : text));
    const text = this.options.json ? json.map(jsonText).join('') : titled.join('\n');
    if (this.output) this.output.append(`${name}.${this.options.json ? 'json' : 'txt'}`, text);
    else stdout.write(text);
  }

  private resourceList(): void {
    const lists = this.each((file) => ({ path: file.path, resources: resourcesOf(file) }));
    this.print(
      'resources',
      [lists.flatMap(({ path, resources }) => resources.map((resource) => factsOf(path, resource)))],
      lists.map(({ path, resources }) => [path, alignedText(resources.flatMap(({ name, isTable }) => (isTable ? [] : [[name]])))]),
    );
  }

  /** `*` at the start of the name stands for any text, and the match is then all resources that fit. */
  private async resource(wanted: string): Promise<void> {
    const all = this.each((file) => resourcesOf(file).map((resource) => ({ path: file.path, resource }))).flat();
    const exact = all.filter(({ resource }) => resource.name === wanted || escapeInvisible(resource.name) === wanted);
    const alike = all.filter(({ resource }) => resource.name.toLowerCase() === wanted.toLowerCase());
    const endingIn = (end: string): Found[] => all.filter(({ resource }) => resource.name.toLowerCase().endsWith(end.toLowerCase()));
    const inTable = (name: string): Found[] => endingIn(`.resources/${name}`);
    const asBaml = wanted.replace(/\.xaml$/i, '.baml');
    const matches = [exact, alike, inTable(wanted)].find((found) => found.length > 0) ?? inTable(asBaml);
    if (matches.length === 0 && wanted.startsWith('*')) {
      const fitting = [...new Set([...endingIn(wanted.slice(1)), ...endingIn(asBaml.slice(1))])];
      const files = fitting.filter(({ resource }) => !resource.isTable && resource.bytes !== null);
      if (files.length > 0) return this.manyResources(files);
    }
    if (matches.length === 0 && this.status !== Status.Fine) return;
    if (matches.length === 0) throw new InputError(`no resource is named ${wanted}; --list-resources shows the names`);
    if (matches.length > 1)
      throw new InputError(`several resources are named ${wanted}, in: ${[...new Set(matches.map(({ path }) => path))].join(', ')}`);
    this.oneResource(matches[0]);
  }

  private oneResource(found: Found): void {
    const { name, type } = found.resource;
    const { bytes, xaml, outputName } = this.contentOf(found);
    if (this.options.json) {
      const text = type === 'String' ? decodeUtf8(bytes, 0, bytes.length) : xaml;
      const facts = { ...factsOf(found.path, found.resource), text, base64: Buffer.from(bytes).toString('base64') };
      this.print(safeFileName(fileNameOf(name)), [facts], []);
      return;
    }
    const content = xaml === undefined ? bytes : Buffer.from(xaml);
    if (this.output) this.output.append(safeFileName(fileNameOf(outputName)), content);
    else if (!stdout.isTerminal) stdout.writeRaw(content);
    else if (content.includes(0)) throw new OptionError('the resource is binary: add -o DIR, or send the output to a file');
    else stdout.write(terminalText(new TextDecoder().decode(Uint8Array.from(content))));
  }

  /** Each assembly gets a folder, in which the resources' names are paths. */
  private async manyResources(all: readonly Found[]): Promise<void> {
    if (this.output === null || this.options.json)
      throw new OptionError('--resource with * writes a file for each resource: it needs -o DIR, and does not take --json');
    const claims = new PathClaims([]);
    for (const found of all) {
      const { bytes, xaml, outputName } = this.contentOf(found);
      const folder = safeFileName(fileNameOf(found.path).replace(/\.(dll|exe)$/i, ''));
      const nested = [folder, ...outputName.split('/').map(safeFileName)].join('/');
      const isFree = outputName.length <= MAX_NESTED_NAME && claims.take(nested);
      await this.addFile(found.path, isFree ? nested : claims.takeNear(`${folder}/${safeFileName(outputName)}`), xaml ?? bytes);
    }
  }

  /** BAML that cannot be read stays as it is. */
  private contentOf({ path, resource: { name, bytes } }: Found): { bytes: Uint8Array; xaml?: string; outputName: string } {
    if (bytes === null) throw new InputError(`${name} is linked: it lives in another file`);
    if (!/\.baml$/i.test(name)) return { bytes, outputName: name };
    this.session ??= new Session({ referencePaths: this.options.referencepath });
    if (this.opened?.path !== path) this.opened = { path, assembly: this.session.open(path) };
    const xaml = this.opened.assembly.xaml(name);
    if (xaml?.failure) {
      tell(`could not decompile ${name}: ${xaml.failure}; it stays binary`);
      if (this.status === Status.Fine) this.status = Status.Incomplete;
    }
    return xaml?.text ? { bytes, xaml: xaml.text, outputName: name.replace(/baml$/i, 'xaml') } : { bytes, outputName: name };
  }

  private async addFile(input: string, target: string, content: string | Uint8Array): Promise<void> {
    this.unpackedBytes += content.length;
    if (this.unpackedBytes > MAX_UNPACKED_BYTES) throw new InputError(`${input}: it unpacks to more than the limit of 4 GiB`);
    this.output?.append(target, content);
    // Lets an interrupt be seen.
    await new Promise(setImmediate);
  }

  private table(name: string): void {
    const table = tableNamed(name);
    if (table === undefined)
      throw new OptionError(`there is no table ${name}; the tables are ${TABLES.map((other) => Table[other]).join(', ')}`);
    const dumps = this.each((file) => {
      const pdb = table >= Table.Document ? pdbOf(file, this.options.pdbFile) : null;
      const metadata = (pdb ?? file).metadata;
      if (!metadata) throw new InputError(`${Table[table]} is a table of portable PDBs; --dump-pdb shows this Windows PDB`);
      const path = pdb?.path ?? file.path;
      if (this.options.json) return { path, json: tableAsJson(path, metadata, table), text: '' };
      const rows = tableRows(metadata, table).map((row) => row.map((cell) => `${cell ?? '-'}`));
      return { path, json: null, text: alignedText([columnNames(table), ...rows]) };
    });
    this.print(
      Table[table],
      dumps.map(({ json }) => json),
      dumps.map(({ path, text }) => [path, text]),
    );
  }

  private async symbols(): Promise<void> {
    const [{ dumpOf }, { dumpText }] = await Promise.all([import('../library/pdb-dump.ts'), import('./pdb-text.ts')]);
    const dumps = this.each((file) => dumpOf(file, pdbOf(file, this.options.pdbFile)));
    this.print('pdb', dumps, this.options.json ? [] : dumps.map((dump) => [dump.assembly, dumpText(dump)]));
  }

  private async unpack(): Promise<void> {
    const [path] = this.paths;
    const archive = opening(path, () => readArchive(packageFileOf(path)));
    const taken = new Set<string>();
    for (const name of archive.names) {
      const bytes = opening(path, () => archive.read(name));
      const safe = name.split('/').map(keptFileName);
      let target = safe.join('/');
      for (let count = 2; taken.has(target.toLowerCase()); count++) target = `${safe.join('/')}.${count}`;
      taken.add(target.toLowerCase());
      await this.addFile(path, target, bytes);
    }
  }
}

function factsOf(assembly: string, { name, type, bytes }: Resource): object {
  return { assembly, name, type, size: bytes?.length ?? null };
}

export async function extract(paths: readonly string[], options: DecompileOptions): Promise<Outcome> {
  const { outputdir, force, dumpPackage } = options;
  if (dumpPackage && outputdir === undefined) throw new OptionError('-d needs an output folder: add -o DIR');
  if (dumpPackage && paths.length > 1) throw new OptionError('-d unpacks one file at a time');
  if (outputdir === '') throw new OptionError('the output folder has an empty name');
  const workloads = /\.[bx]aml$/i.test(options.resource ?? '') ? Workload.Xaml : Workload.None;
  if (outputdir === undefined) return { status: await new Extraction(paths, options, null).run(), workloads };
  const session = new Session();
  const write = (): Promise<Status> => session.writeTo(outputdir, (output) => new Extraction(paths, options, output).run(), { force });
  return { status: await interruptibly(session, write), workloads };
}

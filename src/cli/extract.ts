// The options that take data out of an input and decompile nothing: --dump-package, --list-resources, --resource, --dump-table
// and --dump-pdb.

import { escapeInvisible } from '../csharp/print/literals.ts';
import { keptFileName, safeFileName } from '../emit/project/files.ts';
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
import { Tuning } from '../node/tuning.ts';
import type { DecompileOptions } from './arguments.ts';
import { fromEachAssembly, InputError, opening, pdbOf } from './inputs.ts';
import { interruptibly } from './interrupts.ts';
import { alignedText, terminalText } from './listings.ts';
import { type Outcome, Status, Workload } from './outcome.ts';
import { tableAsJson } from './table-json.ts';
import { stdout, tell } from './terminal.ts';

const MAX_UNPACKED_BYTES = 2 ** 32;

class Extraction {
  status = Status.Fine;
  private readonly paths: readonly string[];
  private readonly options: DecompileOptions;
  private readonly output: OutputFolder | null;

  constructor(paths: readonly string[], options: DecompileOptions, output: OutputFolder | null) {
    this.paths = paths;
    this.options = options;
    this.output = output;
  }

  async run(): Promise<Status> {
    const { resource, dumpTable, dumpPdb, listResources } = this.options;
    if (resource !== undefined) this.resource(resource);
    else if (dumpTable !== undefined) this.table(dumpTable);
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

  private resource(wanted: string): void {
    const all = this.each((file) => resourcesOf(file).map((resource) => ({ path: file.path, resource }))).flat();
    const exact = all.filter(({ resource }) => resource.name === wanted || escapeInvisible(resource.name) === wanted);
    const alike = all.filter(({ resource }) => resource.name.toLowerCase() === wanted.toLowerCase());
    const inTable = (name: string): typeof all =>
      all.filter(({ resource }) => resource.name.toLowerCase().endsWith(`.resources/${name.toLowerCase()}`));
    const matches = [exact, alike, inTable(wanted)].find((found) => found.length > 0) ?? inTable(wanted.replace(/\.xaml$/i, '.baml'));
    if (matches.length === 0 && this.status !== Status.Fine) return;
    if (matches.length === 0) throw new InputError(`no resource is named ${wanted}; --list-resources shows the names`);
    if (matches.length > 1)
      throw new InputError(`several resources are named ${wanted}, in: ${[...new Set(matches.map(({ path }) => path))].join(', ')}`);
    const [{ path, resource }] = matches;
    const { name, type, bytes } = resource;
    if (bytes === null) throw new InputError(`${name} is linked: it lives in another file`);
    const fileName = safeFileName(fileNameOf(name));
    const xaml = /\.baml$/i.test(name) ? this.xamlOf(path, name) : undefined;
    if (this.options.json) {
      const text = type === 'String' ? decodeUtf8(bytes, 0, bytes.length) : xaml;
      this.print(fileName, [{ ...factsOf(path, resource), text, base64: Buffer.from(bytes).toString('base64') }], []);
      return;
    }
    const content = xaml === undefined ? bytes : Buffer.from(xaml);
    if (this.output) this.output.append(xaml === undefined ? fileName : fileName.replace(/baml$/i, 'xaml'), content);
    else if (!stdout.isTerminal) stdout.writeRaw(content);
    else if (content.includes(0)) throw new OptionError('the resource is binary: add -o DIR, or send the output to a file');
    else stdout.write(terminalText(new TextDecoder().decode(Uint8Array.from(content))));
  }

  /** BAML that cannot be read stays as it is. */
  private xamlOf(path: string, name: string): string | undefined {
    const tuning = new Tuning();
    tuning.beginJob(false);
    const xaml = new Session({ referencePaths: this.options.referencepath }).open(path).xaml(name);
    tuning.endJob();
    if (xaml?.failure) {
      tell(`could not decompile ${name}: ${xaml.failure}; it stays binary`);
      if (this.status === Status.Fine) this.status = Status.Incomplete;
    }
    return xaml?.text ?? undefined;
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
    let total = 0;
    for (const name of archive.names) {
      const bytes = opening(path, () => archive.read(name));
      total += bytes.length;
      if (total > MAX_UNPACKED_BYTES) throw new InputError(`${path}: it unpacks to more than the limit of 4 GiB`);
      const safe = name.split('/').map(keptFileName);
      let target = safe.join('/');
      for (let count = 2; taken.has(target.toLowerCase()); count++) target = `${safe.join('/')}.${count}`;
      taken.add(target.toLowerCase());
      this.output?.append(target, bytes);
      // Lets an interrupt be seen.
      await new Promise(setImmediate);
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
  const workloads = /\.baml$/i.test(options.resource ?? '') ? Workload.Xaml : Workload.None;
  if (outputdir === undefined) return { status: await new Extraction(paths, options, null).run(), workloads };
  const session = new Session();
  const write = (): Promise<Status> => session.writeTo(outputdir, (output) => new Extraction(paths, options, output).run(), { force });
  return { status: await interruptibly(session, write), workloads };
}

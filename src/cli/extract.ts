// The options that take data out of an input and decompile nothing: --dump-package, --list-resources, --resource and --dump-table.

import { escapeInvisible } from '../csharp/print/literals.ts';
import { keptFileName, safeFileName } from '../emit/project/files.ts';
import { OptionError } from '../library/errors.ts';
import { jsonText } from '../library/json.ts';
import { type Resource, resourcesOf } from '../library/resources.ts';
import type { AssemblyFile } from '../metadata/assembly-file.ts';
import { decodeUtf8 } from '../metadata/blob.ts';
import { findPdb } from '../metadata/pdb.ts';
import { Table } from '../metadata/schema.ts';
import { columnNames, TABLES, tableNamed, tableRows } from '../metadata/tables.ts';
import { entryAt, readArchive, readAssemblies } from '../node/files.ts';
import { type OutputFolder, Session } from '../node/index.ts';
import { packageFileOf } from '../node/locate.ts';
import { Tuning } from '../node/tuning.ts';
import type { DecompileOptions } from './arguments.ts';
import { fromEachAssembly, InputError, opening } from './inputs.ts';
import { interruptibly } from './interrupts.ts';
import { alignedText } from './listings.ts';
import { type Outcome, Status, Workload } from './outcome.ts';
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
    const { resource, dumpTable, listResources } = this.options;
    if (resource !== undefined) this.resource(resource);
    else if (dumpTable !== undefined) this.table(dumpTable);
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

  private print(name: string, json: unknown, texts: readonly (readonly [path: string, text: string])[]): void {
    const titled = texts.map(([path, text]) => (texts.length > 1 ? `${escapeInvisible(path)}:\n${text}` : text));
    const text = this.options.json ? jsonText(json) : titled.join('\n');
    if (this.output) this.output.append(`${name}.${this.options.json ? 'json' : 'txt'}`, text);
    else stdout.write(text);
  }

  private resourceList(): void {
    const lists = this.each((file) => ({ path: file.path, resources: resourcesOf(file) }));
    this.print(
      'resources',
      lists.flatMap(({ path, resources }) => resources.map((resource) => factsOf(path, resource))),
      lists.map(({ path, resources }) => [path, alignedText(resources.map(({ name }) => [name]))]),
    );
  }

  private resource(wanted: string): void {
    const all = this.each((file) => resourcesOf(file).map((resource) => ({ path: file.path, resource }))).flat();
    const exact = all.filter(({ resource }) => resource.name === wanted || escapeInvisible(resource.name) === wanted);
    const alike = all.filter(({ resource }) => resource.name.toLowerCase() === wanted.toLowerCase());
    const inTable = all.filter(({ resource }) => resource.name.toLowerCase().endsWith(`.resources/${wanted.toLowerCase()}`));
    const matches = [exact, alike].find((found) => found.length > 0) ?? inTable;
    if (matches.length === 0 && this.status !== Status.Fine) return;
    if (matches.length === 0) throw new InputError(`no resource is named ${wanted}; --list-resources shows the names`);
    if (matches.length > 1)
      throw new InputError(`several resources are named ${wanted}, in: ${[...new Set(matches.map(({ path }) => path))].join(', ')}`);
    const [{ path, resource }] = matches;
    const { name, type, bytes } = resource;
    if (bytes === null) throw new InputError(`${name} is linked: it lives in another file`);
    const fileName = safeFileName(name.slice(name.lastIndexOf('/') + 1));
    const xaml = /\.baml$/i.test(name) ? this.xamlOf(path, name) : undefined;
    if (this.options.json) {
      const text = type === 'String' ? decodeUtf8(bytes, 0, bytes.length) : xaml;
      this.print(fileName, { ...factsOf(path, resource), text, base64: Buffer.from(bytes).toString('base64') }, []);
      return;
    }
    const content = xaml === undefined ? bytes : Buffer.from(xaml);
    if (this.output) this.output.append(xaml === undefined ? fileName : fileName.replace(/baml$/i, 'xaml'), content);
    else if (stdout.isTerminal) stdout.write(terminalText(content));
    else stdout.writeRaw(content);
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
    const columns = columnNames(table);
    const dumps = this.each((file) => {
      file.givenPdb = this.options.pdbFile === undefined ? null : entryAt(this.options.pdbFile);
      const { pdb, refusal } = table >= Table.Document ? findPdb(file) : { pdb: file, refusal: null };
      if (!pdb) throw new InputError(refusal ?? `${Table[table]} is a table of the PDB, and none was found`);
      return { path: file.path, rows: tableRows(pdb.metadata, table) };
    });
    const objectOf = (row: readonly unknown[]): object => Object.fromEntries(columns.map((column, i) => [column, row[i]]));
    this.print(
      Table[table],
      dumps.map(({ path, rows }) => ({ assembly: path, table: Table[table], rows: rows.map(objectOf) })),
      dumps.map(({ path, rows }) => [path, alignedText([columns, ...rows.map((row) => row.map((cell) => `${cell ?? '-'}`))])]),
    );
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

/** A terminal would obey control characters. */
function terminalText(bytes: Uint8Array): string {
  if (bytes.includes(0)) throw new OptionError('the resource is binary: add -o DIR, or send the output to a file');
  const text = new TextDecoder().decode(Uint8Array.from(bytes)).replaceAll('\r\n', '\n');
  return text.replace(/[^\t\n]+/g, escapeInvisible).replace(/\n?$/, '\n');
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

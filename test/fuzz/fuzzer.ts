// A seed names one damaged input and one thing to ask of it. Damage may be refused or marked in place, and nothing else.

import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Script } from 'node:vm';
import { parseXml } from '@rgrove/parse-xml';
import { dumpText } from '../../src/cli/pdb-text.ts';
import { BadImageError, type Decompiler, LookupError, type OutputPart, type Report } from '../../src/index.ts';
import { Decompiler as DecompilerOfEngine } from '../../src/library/decompiler.ts';
import { Engine } from '../../src/library/engine.ts';
import { assembliesAmong } from '../../src/library/inputs.ts';
import { originalSources } from '../../src/library/original-sources.ts';
import { dumpOf } from '../../src/library/pdb-dump.ts';
import { resourcesOf } from '../../src/library/resources.ts';
import { styleOf } from '../../src/library/style.ts';
import { AssemblyFile } from '../../src/metadata/assembly-file.ts';
import { MemoryArchive } from '../../src/metadata/containers/archive.ts';
import { FrameworkApi } from '../../src/metadata/framework.ts';
import { DirectoryIndex } from '../../src/metadata/pe.ts';
import { PortablePdb } from '../../src/metadata/portable-pdb.ts';
import { readDotnetApi } from '../../src/node/files.ts';
import { Random } from '../generated/random.ts';
import { obfuscated } from '../notes/obfuscate.ts';
import { sourceOf } from '../notes/support.ts';
import { compile } from '../support/compiler.ts';
import { fixtureIds, readFixture } from '../support/fixture.ts';
import { net11 } from '../support/net11.ts';
import { CONTAINERS } from './containers.ts';
import { mutateBytes, mutateCell, mutateCode, mutateText } from './mutations.ts';
import { heapOf, Specimen } from './specimen.ts';
import { asWindowsPdb } from './windows-pdb.ts';

/** Hundreds of times what any input here needs. */
const HANG_MS = 20_000;
/** Within the CLI header. */
const ENTRY_POINT_OFFSET = 20;
const SMALL_BYTES = 6 * 1024;
const OBEYED_BY_TERMINALS = /(?![\t\n])[\p{Cc}\p{Bidi_Control}\u2028\u2029]/u;
const ESCAPING_PATH = /^\/|^$|(^|\/)\.\.?(\/|$)|[\\:\p{Cc}]/u;

export interface Input {
  readonly description: string;
  readonly files: readonly (readonly [string, Uint8Array])[];
  /** Gives the output, or throws. */
  readonly ask: (decompiler: Decompiler) => { readonly parts: readonly OutputPart[]; readonly report?: Report };
  readonly isLowered?: boolean;
  readonly simplify?: boolean;
}

export type Verdict = 'read' | 'marked' | 'refused';

const api = new FrameworkApi(readDotnetApi);
const guarded = new Script('attempt()');
const sandbox = { attempt: (): Verdict => 'read' };

/** The C# fixtures whose path matches, in both builds, with their symbols, and one obfuscated program. */
export async function loadSpecimens(pattern = /./): Promise<Specimen[]> {
  const specimens: Specimen[] = [];
  for (const { id, isIl, isBasic, needsNet11, source, assemblyName: name, compilerFlags } of fixtureIds().map((id) => readFixture(id))) {
    if (isIl || isBasic || !pattern.test(id)) continue;
    const toolchain = needsNet11 ? await net11() : undefined;
    // A build with symbols is a Debug one here, so each fixture is compiled only once more than its own test does.
    for (const [optimize, flags] of [
      [true, []],
      [false, ['-debug:portable']],
    ] as const) {
      const path = await compile(source, { name, optimize, flags: [...compilerFlags, ...flags], toolchain });
      const pdb = path.replace(/dll$/, 'pdb');
      specimens.push(new Specimen(name, readFileSync(path), existsSync(pdb) ? readFileSync(pdb) : null));
    }
  }
  const shapes = await compile(sourceOf('Shapes.cs'), { name: 'Shapes', optimize: true, flags: ['-t:exe', '-unsafe'] });
  const renamed = await obfuscated(AssemblyFile.fromPe(readFileSync(shapes), shapes), { names: 'letters', strips: true });
  specimens.push(new Specimen('Shapes', readFileSync(renamed), null));
  return specimens.filter(({ codes }) => codes.length > 0);
}

function text(selection: Parameters<Decompiler['decompile']>[0]): Input['ask'] {
  return (decompiler) => {
    const report = decompiler.decompile(selection);
    return { parts: [{ path: 'text', content: report.text }], report };
  };
}

function member(token: number): Input['ask'] {
  return text({ member: `0x${token.toString(16).padStart(8, '0')}` });
}

const project: Input['ask'] = (decompiler) => {
  const report = decompiler.project();
  return { parts: report.files, report };
};

const facts: Input['ask'] = (decompiler) => {
  decompiler.types();
  decompiler.info();
  decompiler.resources();
  return { parts: [] };
};

const symbols: Input['ask'] = (decompiler) => {
  decompiler.info();
  const { file, symbols: found } = decompiler.engine.system.main;
  if (found.pdb === null) return { parts: [] };
  const sources = originalSources(found.pdb, null).sources.map(({ safePath, read }) => ({ path: safePath, content: read() }));
  return { parts: [...sources, { path: 'text', content: dumpText(dumpOf(file, found.pdb)) }] };
};

/** Throws for XAML that is not well-formed. */
const xaml: Input['ask'] = (decompiler) => {
  const results = decompiler.resources().flatMap(({ name }) => decompiler.xaml(name) ?? []);
  for (const { text } of results) if (text !== null) parseXml(text);
  const failures = results.flatMap(({ failure }) => (failure === null ? [] : [{ member: '', token: 0, reason: failure }]));
  return {
    parts: results.map(({ text }) => ({ path: 'text', content: text ?? '' })),
    report: { failures, missingReferences: [], missingTypes: [], notes: [] },
  };
};

export class Fuzzer {
  private readonly specimens: readonly Specimen[];
  /** Those that are quick to decompile whole. */
  private readonly small: readonly Specimen[];
  private readonly withSymbols: readonly Specimen[];
  readonly containers: readonly Uint8Array[];

  constructor(specimens: readonly Specimen[]) {
    this.specimens = specimens;
    const bySize = specimens.toSorted((a, b) => a.bytes.length - b.bytes.length);
    this.small = bySize.filter(({ bytes }, index) => index === 0 || bytes.length <= SMALL_BYTES);
    this.withSymbols = specimens.filter(({ pdb }) => pdb !== null);
    this.containers = CONTAINERS.map((wrap) => new Uint8Array(wrap(bySize[0].bytes)));
  }

  input(seed: number): Input {
    const random = new Random(seed);
    const share = random.below(100);
    if (share < 60) return this.damagedBody(random);
    if (share < 82) return this.damagedMetadata(random);
    return share < 88 ? this.damagedSymbols(random) : this.damagedContainer(random);
  }

  private damagedBody(random: Random): Input {
    const { name, bytes: sound, codes } = random.pick(this.specimens);
    const bytes = sound.slice();
    const [first, second] = [random.pick(codes), random.pick(codes)];
    const code = first.instructions.length > second.instructions.length ? first : second;
    for (let left = random.pick([1, 1, 1, 2, 3]); left > 0; left--) mutateCode(random, bytes, code);
    const description = `a body of ${name}, shown by 0x${code.shownBy.toString(16)}`;
    return { description, files: [['A.dll', bytes]], ask: member(code.shownBy), isLowered: random.oneIn(16), simplify: random.oneIn(4) };
  }

  private damagedMetadata(random: Random): Input {
    const isWhole = random.oneIn(3);
    const { name, bytes: sound, tables, metadata, codes } = random.pick(isWhole && !random.oneIn(12) ? this.small : this.specimens);
    const bytes = sound.slice();
    const mutations = [
      () => mutateCell(random, bytes, random.pick(tables)),
      () => mutateCell(random, bytes, random.pick(tables)),
      () => mutateBytes(random, bytes, heapOf(metadata, random.pick(['#Blob', '#Blob', '#US']))),
      () => mutateText(random, bytes, heapOf(metadata, '#Strings')),
    ];
    for (let left = 1 + random.below(isWhole ? 4 : 24); left > 0; left--) random.pick(mutations)();
    const ask = isWhole ? random.pick([text({}), text({ il: true }), project, facts]) : member(random.pick(codes).shownBy);
    return { description: `the metadata of ${name}`, files: [['A.dll', bytes]], ask };
  }

  private damagedSymbols(random: Random): Input {
    const { name, bytes, pdb: sound, codes } = random.pick(this.withSymbols);
    const portable = sound?.slice() ?? new Uint8Array();
    const isWindows = random.oneIn(2);
    const pdb = isWindows ? asWindowsPdb(AssemblyFile.fromPe(bytes, name), new PortablePdb(portable, null)) : portable;
    for (let left = 1 + random.below(isWindows ? 10 : 40); left > 0; left--)
      mutateBytes(random, pdb, { start: random.oneIn(isWindows ? 2 : 20) ? 0 : 200, end: pdb.length });
    return {
      description: `the symbols of ${name}`,
      files: [
        ['A.dll', bytes],
        ['A.pdb', pdb],
      ],
      ask: random.oneIn(4) ? symbols : member(random.pick(codes).shownBy),
    };
  }

  /** A PE file's own headers count as a container. What describes a container is at its start or its end. */
  private damagedContainer(random: Random): Input {
    const specimen = random.pick(this.small);
    const isPlain = random.oneIn(3);
    const bytes = (isPlain ? specimen.bytes : random.pick(this.containers)).slice();
    const root = specimen.tables[0].start;
    const spans = isPlain
      ? [
          { start: 0, end: 600 },
          { start: root - 200, end: root },
        ]
      : [{ start: 0, end: 100 }, { start: bytes.length - 150, end: bytes.length }, undefined];
    for (let left = 1 + random.below(3); left > 0; left--) mutateBytes(random, bytes, random.pick(spans));
    const kept = random.oneIn(10) ? bytes.subarray(0, random.below(bytes.length)) : bytes;
    return { description: 'a container', files: [['A.dll', kept]], ask: random.pick([facts, facts, member(0x06000001)]) };
  }
}

/** The WPF application with damage to its BAML, or to the code that goes with it. */
export function damagedXaml(seed: number, { bytes: sound, codes, tables }: Specimen): Input {
  const random = new Random(seed);
  const bytes = sound.slice();
  const pages = resourcesOf(AssemblyFile.fromPe(bytes, 'A.dll')).flatMap(
    (resource) => (resource.name.endsWith('.baml') && resource.bytes) || [],
  );
  const page = random.pick(pages);
  const mutations = [
    () => mutateBytes(random, page),
    () => mutateBytes(random, page),
    () => mutateBytes(random, page),
    () => mutateCode(random, bytes, random.pick(codes)),
    () => mutateCell(random, bytes, random.pick(tables)),
  ];
  for (let left = random.pick([1, 1, 2, 4]); left > 0; left--) random.pick(mutations)();
  return { description: 'the XAML of Gallery', files: [['A.dll', bytes]], ask: random.oneIn(12) ? project : xaml };
}

/** The published Ledger with damage to its resources, a satellite, its JSON or the `.nuspec` of a package around it. */
export function damagedPublication(seed: number, folder: string): Input {
  const random = new Random(seed);
  const read = (path: string): Uint8Array => new Uint8Array(readFileSync(join(folder, path)));
  const [library, satellite] = [read('Books.dll'), read('de/Books.resources.dll')];
  const [deps, settings] = [read('Site.deps.json'), read('Site.runtimeconfig.json')];
  const nuspec = new TextEncoder().encode(
    '<package><dependencies><group targetFramework="net8.0"><dependency id="B" version="[1.0, 2.0)" /></group></dependencies></package>',
  );
  const file = AssemblyFile.fromPe(library, 'A.dll');
  const table = file.resources()[0].bytes as Uint8Array;
  for (let left = random.pick([1, 2, 4]); left > 0; left--) {
    const text = random.pick([deps, settings, nuspec]);
    if (random.oneIn(3)) mutateText(random, text, { start: 0, end: text.length });
    else mutateBytes(random, random.pick([table, table, table, satellite]));
  }
  // With an entry point it is a program, which has settings and content.
  if (random.oneIn(2))
    new DataView(library.buffer).setUint32(
      file.image.at(file.image.directory(DirectoryIndex.Cli)?.rva ?? 0).position + ENTRY_POINT_OFFSET,
      0x06000001,
      true,
    );
  const home = random.pick(['', 'lib/net8.0/']);
  const content = `wwwroot/${random.pick(['../../up', 'C:\\x', 'a\u0007', '/', 'con', 'a/b'])}`;
  const files = {
    'A.dll': library,
    'de/Books.resources.dll': satellite,
    [home ? 'other.json' : 'A.deps.json']: deps,
    'A.runtimeconfig.json': settings,
    [content]: settings,
  };
  const ask: Input['ask'] = (decompiler) => {
    const result = project(decompiler);
    for (const { path, content } of result.parts) if (/\.(resx|csproj)$/.test(path)) parseXml(content as string);
    return result;
  };
  const placed = Object.entries(files).map(([path, bytes]) => [home + path, bytes] as const);
  return { description: 'the files of Ledger', files: [...placed, ['A.nuspec', nuspec]], ask };
}

function attempt({ files, ask, isLowered, simplify }: Input): Verdict {
  try {
    const [file] = assembliesAmong(new MemoryArchive(files), [files[0][0]], {}, 0).found;
    if (file === undefined) return 'refused';
    const engine = new Engine(file, { resolve: ({ name }) => api.find(name) }, styleOf({ lowered: isLowered, simplify }));
    const { parts, report } = ask(new DecompilerOfEngine(engine));
    for (const { path, content } of parts) {
      if (ESCAPING_PATH.test(path)) throw new Error(`the path ${JSON.stringify(path)} is not safe`);
      const raw = typeof content === 'string' && /^text$|\.cs$/.test(path) ? OBEYED_BY_TERMINALS.exec(content) : null;
      if (raw)
        throw new Error(`a control character is printed: ${JSON.stringify(raw.input.slice(Math.max(0, raw.index - 40), raw.index + 9))}`);
    }
    return report !== undefined && report.failures.length > 0 ? 'marked' : 'read';
  } catch (error) {
    if (error instanceof BadImageError || error instanceof LookupError) return 'refused';
    throw error;
  }
}

/** Throws for a crash, a hang, or output that escapes. */
export function judge(input: Input, timeout = HANG_MS): Verdict {
  sandbox.attempt = () => attempt(input);
  return guarded.runInNewContext(sandbox, { timeout });
}

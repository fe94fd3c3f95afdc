// `unlower info`: what an assembly is, and what it needs.

import type { Command } from 'commander';
import type { Findings } from '../analysis/findings.ts';
import { escapeString } from '../csharp/print/literals.ts';
import { findings } from '../library/explore.ts';
import type { AssemblyInfo, Identity, ReferenceInfo } from '../library/info.ts';
import { jsonText } from '../library/json.ts';
import { Session } from '../node/index.ts';
import { fromEachAssembly } from './inputs.ts';
import { alignedText } from './listings.ts';
import { frameworkOption, notesOption, referencePathOption } from './options.ts';
import { type Outcome, Workload } from './outcome.ts';
import { stdout, tell } from './terminal.ts';

interface InfoOptions {
  readonly notes?: string;
  readonly json?: boolean;
  readonly framework?: string;
  readonly referencepath?: readonly string[];
}

const MAX_OF_A_KIND = 100;
const MAX_PLACES = 3;
const MAX_TEXT_LENGTH = 200;

export function define(command: Command): void {
  command
    .argument('<assembly...>', 'assemblies, packages, projects, single-file applications or folders')
    .option('--json', 'an array with an object for each assembly')
    .addOption(notesOption())
    .addOption(frameworkOption())
    .addOption(referencePathOption());
}

function fullName({ name, version, culture, publicKeyToken }: Identity): string {
  return `${name}, Version=${version}, Culture=${culture ?? 'neutral'}, PublicKeyToken=${publicKeyToken}`;
}

function referenceRow({ name, version, resolved, resolvedVersion }: ReferenceInfo): string[] {
  return [name, version, resolved === null ? 'not found' : resolvedVersion === version ? resolved : `${resolved} (${resolvedVersion})`];
}

function section(title: string, rows: readonly string[][]): string {
  return rows.length === 0 ? '' : `\n${title}\n${alignedText(rows, '  ')}`;
}

/** Each entry, and under it its places. */
function placesSection(title: string, entries: readonly (readonly [kind: string, text: string, places: readonly string[]])[]): string {
  const counts = new Map<string, number>();
  const rows = entries.flatMap(([kind, text, places]) => {
    const count = (counts.get(kind) ?? 0) + 1;
    counts.set(kind, count);
    if (count > MAX_OF_A_KIND) return [];
    const more = places.length > MAX_PLACES ? [`and ${places.length - MAX_PLACES} more`] : [];
    return [[kind, text], ...[...places.slice(0, MAX_PLACES).map((place) => `in ${place}`), ...more].map((line) => ['', `  ${line}`])];
  });
  const cut = [...counts].flatMap(([kind, count]) =>
    count > MAX_OF_A_KIND ? [[kind, `${count - MAX_OF_A_KIND} more, which --json lists`]] : [],
  );
  return section(title, [...rows, ...cut]);
}

function findingsText({ strings, reaches }: Findings): string {
  const quoted = (text: string): string => `"${escapeString(text.slice(0, MAX_TEXT_LENGTH))}"${text.length > MAX_TEXT_LENGTH ? '...' : ''}`;
  return (
    placesSection(
      'Reaches',
      reaches.map(({ kind, through, places }) => [kind, through, places]),
    ) +
    placesSection(
      'Strings',
      strings.map(({ kind, text, encoding, places }) => [kind, quoted(text) + (encoding ? ` (${encoding})` : ''), places]),
    )
  );
}

function infoText(info: AssemblyInfo & Findings): string {
  const { types, methods, resources } = info.counts;
  const { sources } = info;
  const facts = {
    File: info.path,
    Assembly: fullName(info),
    Version: info.informationalVersion,
    Kind: [info.kind, info.code, info.platform, info.configuration].join(', '),
    Target: info.targetFramework ?? `runtime ${info.runtimeVersion}`,
    'Entry point': info.entryPoint,
    MVID: info.mvid,
    Symbols: info.symbols,
    Sources: sources?.embedded
      ? `${sources.embedded} of ${sources.documents} files are embedded${sources.isDecompiled ? ', made by -genpdb' : '; --original gives them'}`
      : null,
    'Source Link': sources?.sourceLink.join(', ') || null,
    Documentation: info.documentation,
    Types: `${types}`,
    Methods: `${methods}`,
    Resources: `${resources}`,
  };
  return (
    alignedText(Object.entries(facts).flatMap(([label, value]) => (value === null ? [] : [[label, value]]))) +
    section('References', info.references.map(referenceRow)) +
    section(
      'P/Invoke imports',
      info.nativeImports.map((entry) => [entry.library, entry.function, entry.method]),
    ) +
    findingsText(info)
  );
}

export async function run(command: Command): Promise<Outcome> {
  const { json, framework, referencepath, notes } = command.opts<InfoOptions>();
  const session = new Session({ referencePaths: referencepath });
  const follow = notes === undefined ? null : (await import('./follow-notes.ts')).withNotesIn;
  const { results, status } = fromEachAssembly(command.args, { framework }, (input) => {
    const opened = session.open(input);
    const assembly = notes === undefined || follow === null ? opened : follow(notes, [[opened]])[0][0];
    const { refusal } = assembly.engine.system.main.symbols;
    if (refusal) tell(`note: ${refusal}`);
    return { ...assembly.info(), ...findings(assembly) };
  });
  stdout.write(json ? jsonText(results) : results.map(infoText).join('\n'));
  return { status, workloads: Workload.Info };
}

// `unlower info`: what an assembly is, and what it needs.

import type { Command } from 'commander';
import type { AssemblyInfo, Identity, ReferenceInfo } from '../library/info.ts';
import { Session } from '../node/index.ts';
import { fromEachAssembly } from './inputs.ts';
import { alignedText, jsonText } from './listings.ts';
import { frameworkOption, referencePathOption } from './options.ts';
import { type Outcome, Workload } from './outcome.ts';
import { stdout, tell } from './terminal.ts';

interface InfoOptions {
  readonly json?: boolean;
  readonly framework?: string;
  readonly referencepath?: readonly string[];
}

export function define(command: Command): void {
  command
    .argument('<assembly...>', 'assemblies, packages, projects, single-file applications or folders')
    .option('--json', 'an array with an object for each assembly')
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

function infoText(info: AssemblyInfo): string {
  const { types, methods, resources } = info.counts;
  const facts = {
    File: info.path,
    Assembly: fullName(info),
    Version: info.informationalVersion,
    Kind: [info.kind, info.code, info.platform, info.configuration].join(', '),
    Target: info.targetFramework ?? `runtime ${info.runtimeVersion}`,
    'Entry point': info.entryPoint,
    MVID: info.mvid,
    Symbols: info.symbols,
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
    )
  );
}

export async function run(command: Command): Promise<Outcome> {
  const { json, framework, referencepath } = command.opts<InfoOptions>();
  const session = new Session({ referencePaths: referencepath });
  const { results, status } = fromEachAssembly(command.args, { framework }, (input) => {
    const assembly = session.open(input);
    const { refusal } = assembly.engine.system.main.symbols;
    if (refusal) tell(`note: ${refusal}`);
    return assembly.info();
  });
  stdout.write(json ? jsonText(results) : results.map(infoText).join('\n'));
  return { status, workloads: Workload.Info };
}

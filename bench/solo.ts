// The jobs that ilspycmd does not have, through the command, the library and the MCP server.

import { readdirSync } from 'node:fs';
import { basename, join } from 'node:path';
import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { openFile, search } from '../src/node/index.ts';
import { COMMAND } from '../test/support/paths.ts';
import type { Sdk } from '../test/support/sdk.ts';
import { buildImporter, IMPORTER, IMPORTER_OUTPUT } from './importer.ts';
import { runProcess } from './process.ts';

export interface Solo {
  readonly label: string;
  /** Milliseconds, once or more for each round. A run that fails has no time. */
  run(rounds: number): Promise<number[]>;
}

type Call = readonly [tool: string, request: Record<string, unknown>];

const QUERIES = ['StringBuilder', 'TryParse', 'Dictionary', 'Task.Run', 'span', 'GetHashCode', 'ReadAsync'];
const TYPES = ['Activator', 'AggregateException', 'BitConverter', 'Guid', 'StringReader', 'Version', 'CancellationTokenSource'];
const MEMBERS = ['String.IsNullOrEmpty', 'Stream.Length', 'IDisposable.Dispose', 'Guid.Parse', 'Task.FromResult'];

const TRACE = `Newtonsoft.Json.JsonReaderException: Unexpected character encountered while parsing value: o.
   at Newtonsoft.Json.JsonTextReader.ReadNumberValue(ReadType readType)
   at Newtonsoft.Json.JsonTextReader.ReadAsInt32()
   at Newtonsoft.Json.JsonReader.ReadForType(JsonContract contract, Boolean hasConverter)
   at Newtonsoft.Json.Serialization.JsonSerializerInternalReader.Deserialize(JsonReader reader, Type objectType, Boolean checkAdditionalContent)
   at Newtonsoft.Json.JsonSerializer.DeserializeInternal(JsonReader reader, Type objectType)
   at Newtonsoft.Json.JsonConvert.DeserializeObject(String value, Type type, JsonSerializerSettings settings)
   at Newtonsoft.Json.JsonConvert.DeserializeObject[T](String value, JsonSerializerSettings settings)
   at Program.Main(String[] args)
`;

async function timed(work: () => boolean | Promise<boolean>): Promise<number> {
  const start = performance.now();
  return (await work()) ? performance.now() - start : Number.NaN;
}

async function repeated(rounds: number, round: () => Promise<number[]>): Promise<number[]> {
  const times: number[] = [];
  for (let i = 0; i < rounds; i++) times.push(...(await round()));
  return times;
}

function command(label: string, args: readonly string[], status = 0, input = ''): Solo {
  const round = async (): Promise<number[]> => [1000 * runProcess([process.execPath, COMMAND, ...args], status, input).seconds];
  return { label, run: (rounds) => repeated(rounds, round) };
}

/** Each round has a new server. A cold row is its start and first answer; a warm one is each answer after those. */
function server(label: string, [first, ...rest]: readonly Call[]): Solo {
  const round = async (): Promise<number[]> => {
    const client = new Client({ name: 'bench', version: '1' });
    const succeeds = async ([name, request]: Call): Promise<boolean> => !(await client.callTool({ name, arguments: request })).isError;
    const transport = new StdioClientTransport({
      command: process.execPath,
      args: [COMMAND, 'mcp'],
      env: process.env as Record<string, string>,
    });
    const cold = await timed(() => client.connect(transport).then(() => succeeds(first)));
    const warm: number[] = [];
    for (const call of rest) warm.push(await timed(() => succeeds(call)));
    await client.close();
    return rest.length === 0 ? [cold] : warm;
  };
  return { label, run: (rounds) => repeated(rounds, round) };
}

async function warmSearches(path: string): Promise<number[]> {
  const assemblies = [openFile(path)];
  const times: number[] = [];
  for (const query of ['warm', ...QUERIES]) times.push(await timed(() => search(assemblies, query, { limit: 200 }).total > 0));
  return times.slice(1);
}

export function soloRows({ dotnet, folder, runtime }: Sdk): Solo[] {
  const input = join(runtime, 'System.Private.CoreLib.dll');
  const json = join(folder, 'Newtonsoft.Json.dll');
  // The SDK has it built for .NET Framework too.
  const [old, fresh] = [join(folder, 'Sdks/Microsoft.NET.Sdk/tools/net472/Newtonsoft.Json.dll'), json];
  const inputs = [input];
  const libraries = readdirSync(folder).filter((name) => name.endsWith('.dll') && name !== 'Newtonsoft.Json.dll');
  const managed = [
    ...libraries.map((name) => join(folder, name)),
    ...readdirSync(runtime).flatMap((name) => (/^System\..*(?<!Native)\.dll$/.test(name) ? join(runtime, name) : [])),
  ];
  const application = [json, ...managed.slice(0, 99)];
  const small = managed.filter((path) => basename(path).startsWith('Microsoft.Extensions.') || basename(path).startsWith('System.IO.'));
  const onImporter = ({ label, run }: Solo): Solo => ({
    label,
    run: (rounds) => {
      buildImporter(dotnet);
      return run(rounds);
    },
  });
  return [
    command('start: --version', ['--version']),
    command('info: CoreLib', ['info', input]),
    command('lambda: the command', ['lambda', '(int n) => n * 2', '--call', '21']),
    command('verify: Newtonsoft.Json', ['verify', json], 1),
    command('verify --against: CoreLib and itself', ['verify', '--against', input, input]),
    command('search: CoreLib', ['search', 'TryParse', input]),
    command('search: the whole runtime', ['search', 'TryParse', runtime]),
    command('search --code: Newtonsoft.Json', ['search', '--code', 'lock (', json]),
    command(`search --code: ${small.length} small assemblies`, ['search', '--code', 'lock (', ...small]),
    { label: 'search: CoreLib, library, warm', run: (rounds) => repeated(rounds, () => warmSearches(input)) },
    command('usages: a method in CoreLib', ['usages', 'String.IsNullOrEmpty', input]),
    command('usages: a type in CoreLib', ['usages', 'StringBuilder', input]),
    command('diff: two builds of Newtonsoft.Json', ['diff', old, fresh], 1),
    command('diff --api: the same', ['diff', '--api', old, fresh], 1),
    onImporter(command('diff --used-by: CsvHelper 15 to 33', ['diff', 'CsvHelper@15.0.5', 'CsvHelper@33.1.0', '--used-by', IMPORTER], 1)),
    onImporter(command('check: a small application', ['check', IMPORTER_OUTPUT])),
    command('check: the whole runtime', ['check', runtime]),
    command(`trace: an application of ${application.length} assemblies`, ['trace', ...application], 0, TRACE),
    server('mcp: start and list CoreLib', [['list', { input }]]),
    server(
      'mcp: outline, warm',
      TYPES.map((name) => ['show', { input, name }]),
    ),
    server(
      'mcp: member, warm',
      MEMBERS.map((name) => ['show', { input, name }]),
    ),
    server(
      'mcp: search, warm',
      QUERIES.map((query) => ['search', { inputs, query }]),
    ),
    server(
      'mcp: usages, warm',
      MEMBERS.map((name) => ['usages', { inputs, name }]),
    ),
    server('mcp: start and diff', [['diff', { old, new: fresh }]]),
  ];
}

// All that a PDB says, as plain data. The names and forms are those that scripts for ilspycmd's --dump-pdb read.

import type { AssemblyFile } from '../metadata/assembly-file.ts';
import { BlobReader } from '../metadata/blob.ts';
import { type DebugConstant, type DebugScope, HIDDEN_LINE, type Pdb } from '../metadata/debug-symbols.ts';
import { readMethodBody } from '../metadata/method-body.ts';
import { type DebugRecord, MODULE_TOKEN, PortablePdb, RecordKind, recordKindName } from '../metadata/portable-pdb.ts';
import { Col, makeToken, Table } from '../metadata/schema.ts';
import { ElementType } from '../metadata/signatures.ts';
import { type Import, importsOf } from '../metadata/source-lines.ts';
import { hexNumber, hexOf } from '../metadata/tables.ts';
import { FullNames } from './full-names.ts';

export interface RecordDump {
  readonly kind: string;
  readonly identifier: string;
  readonly description: string;
}

export interface ScopeDump {
  readonly start: string;
  readonly end: string;
  readonly variables: readonly { readonly index: number; readonly name: string; readonly debuggerHidden: boolean }[];
  readonly constants: readonly { readonly name: string; readonly type: string; readonly value: string }[];
  readonly imports: readonly string[];
  readonly scopes: ScopeDump[];
}

export interface PointDump {
  readonly offset: number;
  readonly hidden: boolean;
  readonly startLine: number;
  readonly startColumn: number;
  readonly endLine: number;
  readonly endColumn: number;
  readonly document: string;
}

export interface MethodDump {
  readonly token: string;
  readonly name: string;
  readonly fullName: string;
  readonly kickoffToken?: string;
  readonly kickoffMethod?: string;
  readonly sequencePoints: readonly PointDump[];
  readonly scope?: ScopeDump;
  readonly customDebugInformation: readonly RecordDump[];
}

export interface DocumentDump {
  readonly url: string;
  readonly language: string;
  readonly hashAlgorithm: string;
  readonly hash: string;
  readonly embeddedSourceLength: number;
}

export interface PdbDump {
  readonly assembly: string;
  readonly symbolReader: string;
  readonly moduleCustomDebugInformation: readonly RecordDump[];
  readonly documents: readonly DocumentDump[];
  readonly methods: readonly MethodDump[];
}

const LANGUAGES: Readonly<Record<string, string>> = {
  '3f5162f8-07c6-11d3-9053-00c04fa302a1': 'CSharp',
  '3a12d0b8-c26c-11d0-b442-00a0244a1dd2': 'Basic',
  'ab4f38c9-b6e6-43ba-be3b-58080b2ccce3': 'FSharp',
};
const HASH_ALGORITHMS: Readonly<Record<string, string>> = {
  '406ea660-64cf-4c82-b6f0-42d48172a799': 'MD5',
  'ff1816ec-aa5e-4d10-87f7-6f4963833460': 'SHA1',
  '8829d00f-11b8-4213-878b-770e8597ac16': 'SHA256',
};
/** By the number of an import's kind. */
const IMPORT_KINDS = [
  '',
  'ImportNamespace',
  'ImportNamespaceInAssembly',
  'ImportType',
  'ImportXmlNamespaceWithAlias',
  'ImportAlias',
  'DefineAssemblyAlias',
  'DefineNamespaceAlias',
  'DefineNamespaceInAssemblyAlias',
  'DefineTypeAlias',
];
const MAX_DEPTH = 200;

function constantText({ code, value }: DebugConstant): string {
  if (typeof value === 'boolean') return value ? 'True' : 'False';
  if (code === ElementType.Char) return String.fromCharCode(Number(value));
  return code === ElementType.String && value !== null ? `"${value}"` : `${value}`;
}

export function offsetText(offset: number): string {
  return `IL_${hexNumber(offset, 4).slice(2)}`;
}

function rangeText(start: number, end: number, codeSize: number): [string, string] {
  return [offsetText(start), end >= codeSize ? 'end' : offsetText(end)];
}

function recordDump({ kind: identifier, value }: DebugRecord, codeSize = 0): RecordDump {
  const described = (kind: string, text: string): RecordDump => ({ kind, identifier, description: `${kind} ${text}` });
  if (identifier === RecordKind.SourceLink) return described('SourceLink', value.utf8(value.remaining));
  if (identifier === RecordKind.AsyncMethodSteppingInformation) {
    const handler = value.u32() - 1;
    let count = 0;
    for (; value.remaining > 0; count++) {
      value.skip(8);
      value.compressed();
    }
    return described('AsyncMethodBody', `catch handler ${handler < 0 ? 'none' : offsetText(handler)}, ${count} resume point(s)`);
  }
  if (identifier === RecordKind.StateMachineHoistedLocalScopes) {
    const ranges = Array.from({ length: value.remaining >> 3 }, () => {
      const start = value.u32();
      return rangeText(start, start + value.u32(), codeSize).join('..');
    });
    return described('StateMachineScope', ranges.join(', '));
  }
  const name = recordKindName(identifier) ?? identifier;
  return { kind: 'Binary', identifier, description: `${name} (${value.remaining} bytes)` };
}

class Dumper {
  private readonly file: AssemblyFile;
  private readonly pdb: Pdb;
  private readonly names: FullNames;

  constructor(file: AssemblyFile, pdb: Pdb) {
    this.file = file;
    this.pdb = pdb;
    this.names = new FullNames(file.metadata);
  }

  /** Empty for a method of which the PDB says nothing. */
  method(row: number): MethodDump[] {
    const { pdb, names, file } = this;
    const token = makeToken(Table.MethodDef, row);
    const [points, scopes] = [pdb.sequencePoints(token), pdb.scopes(token)];
    const records = pdb instanceof PortablePdb ? pdb.records(token) : [];
    if (points.length + scopes.length + records.length === 0) return [];
    const rva = file.metadata.get(Col.MethodDefRva, row);
    const codeSize = rva === 0 ? 0 : readMethodBody(file.image, rva).code.length;
    const machine = pdb.metadata?.rowWhere(Col.StateMachineMethodMoveNext, token);
    const kickoff = machine && pdb.metadata?.token(Col.StateMachineMethodKickoff, machine);
    const imports = pdb.metadata ? importsOf(pdb.metadata, token).map((entry) => this.importText(entry)) : [];
    return [
      {
        token: hexNumber(token),
        name: file.metadata.string(Col.MethodDefName, row),
        fullName: names.method(token),
        kickoffToken: kickoff ? hexNumber(kickoff) : undefined,
        kickoffMethod: kickoff ? names.method(kickoff) : undefined,
        sequencePoints: points.map(({ offset, line, column, endLine, endColumn, document }) => ({
          offset,
          hidden: line === HIDDEN_LINE,
          startLine: line,
          startColumn: column,
          endLine,
          endColumn,
          document: pdb.pathOf(document),
        })),
        scope: this.scopeTree(scopes.length > 0 ? scopes : [{ start: 0, end: codeSize, variables: [], constants: [] }], imports, codeSize),
        customDebugInformation: records.map((record) => recordDump(record, codeSize)),
      },
    ];
  }

  private importText({ kind, alias, namespace, type }: Import): string {
    const target = type === 0 ? namespace : this.names.type(type);
    return `${IMPORT_KINDS[kind] ?? kind} ${[alias, target].filter((part) => part !== null).join(' = ')}`;
  }

  /** The first scope holds all the others. */
  private scopeTree(scopes: readonly DebugScope[], imports: readonly string[], codeSize: number): ScopeDump | undefined {
    const open: { end: number; dump: ScopeDump }[] = [];
    for (const scope of scopes) {
      const [start, end] = rangeText(scope.start, scope.end, codeSize);
      const variables = scope.variables.map(({ slot, name, isHidden }) => ({ index: slot, name, debuggerHidden: isHidden }));
      const constants = scope.constants.map((constant) => {
        const { name, code, typeToken } = constant;
        const type = code > ElementType.String && typeToken !== 0 ? this.names.type(typeToken) : `System.${ElementType[code]}`;
        return { name, type, value: constantText(constant) };
      });
      const dump = { start, end, variables, constants, imports, scopes: [] };
      while (open.length > MAX_DEPTH || (open.length > 1 && scope.end > open[open.length - 1].end)) open.pop();
      open.at(-1)?.dump.scopes.push(dump);
      open.push({ end: scope.end, dump });
    }
    return open[0]?.dump;
  }
}

/** Throws a `BadImageError` if either file is damaged. */
export function dumpOf(file: AssemblyFile, pdb: Pdb): PdbDump {
  const dumper = new Dumper(file, pdb);
  const isPortable = pdb instanceof PortablePdb;
  const documents = isPortable ? pdb.documents() : pdb.documents().toSorted((a, b) => (a.path < b.path ? -1 : 1));
  return {
    assembly: file.path,
    symbolReader: !isPortable ? 'NativePdbReader' : pdb.path === null ? 'EmbeddedPortablePdbReader' : 'PortablePdbReader',
    moduleCustomDebugInformation: isPortable ? pdb.records(MODULE_TOKEN).map((record) => recordDump(record)) : [],
    documents: documents.map(({ path, language, hashAlgorithm, hash, packed }) => ({
      url: path,
      language: LANGUAGES[language] ?? 'Other',
      hashAlgorithm: HASH_ALGORITHMS[hashAlgorithm] ?? 'None',
      hash: hexOf(hash),
      embeddedSourceLength: packed === null ? 0 : new BlobReader(packed).u32() || packed.length - 4,
    })),
    methods: Array.from({ length: file.metadata.rowCount(Table.MethodDef) }, (_, i) => dumper.method(i + 1)).flat(),
  };
}

// A portable PDB: metadata tables that are read in place.

import { BlobReader, decodeUtf16 } from './blob.ts';
import {
  DECOMPILED_OPTION,
  type DebugConstant,
  type DebugScope,
  type DebugVariable,
  decimalText,
  Pdb,
  type SourceDocument,
  type SourcePoint,
  unlessDamaged,
} from './debug-symbols.ts';
import { EMPTY } from './lists.ts';
import { Metadata } from './metadata.ts';
import { Col, makeToken, Table } from './schema.ts';
import { ElementType, readConstant, readTypeToken } from './signatures.ts';
import { documentPath, sequencePointsOf } from './source-lines.ts';
import { guidText } from './tables.ts';

/** The kinds of custom debug information. */
export const RecordKind = {
  AsyncMethodSteppingInformation: '54fd2ac5-e925-401a-9c2a-f94f171072f8',
  CompilationMetadataReferences: '7e4d4708-096e-4c5c-aeda-cb10ba6a740d',
  CompilationOptions: 'b5feec05-8cd0-4a83-96da-466284bb4bd8',
  DefaultNamespace: '58b2eab6-209f-4e4e-a22c-b2d0f910c782',
  DynamicLocalVariables: '83c563c4-b4f3-47d5-b824-ba5441477ea8',
  EditAndContinueLambdaAndClosureMap: 'a643004c-0240-496f-a783-30d64f4979de',
  EditAndContinueLocalSlotMap: '755f52a8-91c5-45be-b4b8-209571e552bd',
  EditAndContinueStateMachineStateMap: '8b78cd68-2ede-420b-980b-e15884b8aaa3',
  EmbeddedSource: '0e8a571b-6926-466e-b4ad-8ab04611f5fe',
  PrimaryConstructorInformation: '9d40ace1-c703-4d0e-bf41-7243060a8fb5',
  SourceLink: 'cc110556-a091-4d38-9fec-25ab9a351a6a',
  StateMachineHoistedLocalScopes: '6da9a61e-f8c7-4874-be62-68bc5630df71',
  TupleElementNames: 'ed9fdf71-8879-4747-8ed3-fe5ede3ce710',
  TypeDefinitionDocuments: '932e74bc-dba9-4478-8d46-0f32a7bab3d3',
} as const;

/** As in `Source Link`. */
export function recordKindName(kind: string): string | undefined {
  return Object.entries(RecordKind)
    .find(([, guid]) => guid === kind)?.[0]
    .replace(/(?<=[a-z])(?=[A-Z])/g, ' ');
}

export interface DebugRecord {
  readonly kind: string;
  readonly value: BlobReader;
}

export const MODULE_TOKEN = makeToken(Table.Module, 1);
const DEBUGGER_HIDDEN = 1;
const DECIMAL_BYTES = 13;

/** The words of a blob in which a zero ends each. */
function wordsOf(blob: BlobReader | null): string[] | null {
  return blob?.utf8(blob.remaining).split('\0').slice(0, -1) ?? null;
}

function readLocalConstant(name: string, reader: BlobReader): DebugConstant {
  let code: ElementType = reader.u8();
  for (; code === ElementType.RequiredModifier || code === ElementType.OptionalModifier; code = reader.u8()) reader.compressed();
  if (code === ElementType.String) {
    const isNull = reader.remaining === 1;
    return { name, code, typeToken: 0, value: isNull ? null : decodeUtf16(reader.bytes, reader.position, reader.end) };
  }
  const value = code <= ElementType.Double ? readConstant(reader, code) : null;
  const typeToken = reader.remaining > 0 ? readTypeToken(reader) : 0;
  if (code !== ElementType.ValueType || reader.remaining !== DECIMAL_BYTES) return { name, code, typeToken, value };
  const head = reader.u8();
  return { name, code, typeToken, value: decimalText(head >= 0x80, head & 0x7f, reader.u64() | (BigInt(reader.u32()) << 64n)) };
}

export class PortablePdb extends Pdb {
  readonly metadata: Metadata;
  readonly isDecompiled: boolean;
  private cachedDocuments: SourceDocument[] | null = null;
  /** By their indexes in the heap. */
  private readonly kinds = new Map<number, string>();

  constructor(bytes: Uint8Array, path: string | null) {
    super(path);
    this.metadata = new Metadata(new BlobReader(bytes));
    this.isDecompiled = this.compilationOptions().has(DECOMPILED_OPTION);
  }

  guid(): Uint8Array {
    return this.metadata.stream('#Pdb')?.take(16) ?? new Uint8Array();
  }

  documents(): readonly SourceDocument[] {
    const md = this.metadata;
    this.cachedDocuments ??= Array.from({ length: md.rowCount(Table.Document) }, (_, i) => {
      const packed = this.record(makeToken(Table.Document, i + 1), RecordKind.EmbeddedSource);
      return {
        path: documentPath(md, i + 1),
        language: guidText(md.guid(Col.DocumentLanguage, i + 1)),
        hashAlgorithm: guidText(md.guid(Col.DocumentHashAlgorithm, i + 1)),
        hash: md.blobBytes(Col.DocumentHash, i + 1),
        packed: packed?.take(packed.remaining) ?? null,
      };
    });
    return this.cachedDocuments;
  }

  sourceLink(): string | null {
    const blob = this.record(MODULE_TOKEN, RecordKind.SourceLink);
    return blob?.utf8(blob.remaining) ?? null;
  }

  sequencePoints(method: number): readonly SourcePoint[] {
    return sequencePointsOf(this.metadata, method);
  }

  scopes(method: number): readonly DebugScope[] {
    const md = this.metadata;
    return md.rowsWhere(Col.LocalScopeMethod, method).map((scope) => {
      const start = md.get(Col.LocalScopeStartOffset, scope);
      return {
        start,
        end: start + md.get(Col.LocalScopeLength, scope),
        variables: md.list(Col.LocalScopeVariableList, scope).map((row) => this.variable(row)),
        constants: md
          .list(Col.LocalScopeConstantList, scope)
          .map((row) => readLocalConstant(md.string(Col.LocalConstantName, row), md.blob(Col.LocalConstantSignature, row))),
      };
    });
  }

  override constants(method: number): readonly DebugConstant[] {
    const md = this.metadata;
    const hasAny = (): boolean =>
      md.rowsWhere(Col.LocalScopeMethod, method).some((row) => md.list(Col.LocalScopeConstantList, row).length > 0);
    return unlessDamaged(hasAny, false) ? super.constants(method) : EMPTY;
  }

  override compilationOptions(): Map<string, string> {
    const words = unlessDamaged(() => wordsOf(this.record(MODULE_TOKEN, RecordKind.CompilationOptions)), null) ?? [];
    const options = new Map<string, string>();
    for (let i = 0; i + 1 < words.length; i += 2) options.set(words[i], words[i + 1]);
    return options;
  }

  /** The custom debug information of a row of the assembly or of the PDB. */
  records(parent: number): DebugRecord[] {
    const md = this.metadata;
    return md.rowsWhere(Col.CustomDebugInformationParent, parent).map((row) => {
      const index = md.get(Col.CustomDebugInformationKind, row);
      const kind = this.kinds.get(index) ?? guidText(md.guid(Col.CustomDebugInformationKind, row));
      this.kinds.set(index, kind);
      return { kind, value: md.blob(Col.CustomDebugInformationValue, row) };
    });
  }

  record(parent: number, kind: string): BlobReader | null {
    return this.records(parent).find((record) => record.kind === kind)?.value ?? null;
  }

  private variable(row: number): DebugVariable {
    const md = this.metadata;
    const token = makeToken(Table.LocalVariable, row);
    const bits = this.record(token, RecordKind.DynamicLocalVariables);
    return {
      slot: md.get(Col.LocalVariableIndex, row),
      name: md.string(Col.LocalVariableName, row),
      isHidden: (md.get(Col.LocalVariableAttributes, row) & DEBUGGER_HIDDEN) !== 0,
      tupleNames: wordsOf(this.record(token, RecordKind.TupleElementNames))?.map((name) => name || null) ?? null,
      dynamicFlags:
        bits && Array.from({ length: bits.remaining * 8 }, (_, i) => ((bits.bytes[bits.position + (i >> 3)] >> (i & 7)) & 1) === 1),
    };
  }
}

// What a portable PDB tells of a method's source: its file and lines, and the namespaces that it imports.

import { BadImageError, decodeUtf8 } from './blob.ts';
import { HIDDEN_LINE, type SourcePoint } from './debug-symbols.ts';
import type { Metadata } from './metadata.ts';
import { Col, rowOf, Table } from './schema.ts';
import { readTypeToken } from './signatures.ts';

export interface Import {
  readonly kind: number;
  readonly alias: string | null;
  /** An AssemblyRef row, or 0. */
  readonly assembly: number;
  readonly namespace: string | null;
  /** A token, or 0. */
  readonly type: number;
}

const IMPORT_NAMESPACE = 1;
/** By the kind of an import, what follows it. */
const IMPORT_PARTS = [
  '',
  'namespace',
  'assembly namespace',
  'type',
  'alias namespace',
  'alias',
  'alias assembly',
  'alias namespace',
  'alias assembly namespace',
  'alias type',
];
const MAX_PATH_LENGTH = 32767;

function textAt(pdb: Metadata, blob: number): string {
  const { bytes, position, end } = pdb.blobAt(blob);
  return decodeUtf8(bytes, position, end);
}

export function documentPath(pdb: Metadata, document: number): string {
  const reader = pdb.blob(Col.DocumentName, document);
  const separator = reader.u8();
  const parts: string[] = [];
  for (let length = 0; reader.remaining > 0; ) {
    const part = textAt(pdb, reader.compressed());
    length += part.length + 1;
    if (length > MAX_PATH_LENGTH) throw new BadImageError('the path of a document is too long');
    parts.push(part);
  }
  return parts.join(separator === 0 ? '' : String.fromCharCode(separator));
}

export function sequencePointsOf(pdb: Metadata, method: number): SourcePoint[] {
  const row = rowOf(method);
  const points: SourcePoint[] = [];
  if (row > pdb.rowCount(Table.MethodDebugInformation)) return points;
  const reader = pdb.blob(Col.MethodDebugInformationSequencePoints, row);
  if (reader.remaining === 0) return points;
  // The signature of its locals.
  reader.compressed();
  let document = pdb.get(Col.MethodDebugInformationDocument, row) || reader.compressed();
  let [offset, line, column, isFirstVisible] = [0, 0, 0, true];
  while (reader.remaining > 0) {
    const step = reader.compressed();
    if (step === 0 && points.length > 0) {
      document = reader.compressed();
      continue;
    }
    offset += step;
    const height = reader.compressed();
    const width = height === 0 ? reader.compressed() : reader.compressedSigned();
    if (height === 0 && width === 0) {
      points.push({ offset, document, line: HIDDEN_LINE, column: 0, endLine: HIDDEN_LINE, endColumn: 0 });
      continue;
    }
    line += isFirstVisible ? reader.compressed() : reader.compressedSigned();
    column += isFirstVisible ? reader.compressed() : reader.compressedSigned();
    isFirstVisible = false;
    points.push({ offset, document, line, column, endLine: line + height, endColumn: column + width });
  }
  return points;
}

/** The `using` directives that a method is under, the innermost first. */
export function importsOf(pdb: Metadata, method: number): Import[] {
  const outermost = pdb.rowWhere(Col.LocalScopeMethod, method);
  const scopes = new Set(outermost === 0 ? [] : [pdb.get(Col.LocalScopeImportScope, outermost)]);
  const imports: Import[] = [];
  for (const scope of scopes) {
    if (scope === 0) break;
    for (const reader = pdb.blob(Col.ImportScopeImports, scope); reader.remaining > 0; ) {
      const kind = reader.compressed();
      const has = (part: string): boolean => IMPORT_PARTS[kind]?.includes(part) === true;
      const alias = has('alias') ? textAt(pdb, reader.compressed()) : null;
      const assembly = has('assembly') ? reader.compressed() : 0;
      const namespace = has('namespace') ? textAt(pdb, reader.compressed()) : null;
      imports.push({ kind, alias, assembly, namespace, type: has('type') ? readTypeToken(reader) : 0 });
    }
    scopes.add(pdb.get(Col.ImportScopeParent, scope));
  }
  return imports;
}

/** The namespaces of the plain `using` directives that a method is under. */
export function importedNamespaces(pdb: Metadata, method: number): string[] {
  return importsOf(pdb, method).flatMap(({ kind, namespace }) => (kind === IMPORT_NAMESPACE ? (namespace ?? []) : []));
}

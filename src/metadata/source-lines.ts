// What a portable PDB tells of a method's source: its file and lines, and the namespaces that it imports.

import { decodeUtf8 } from './blob.ts';
import type { Metadata } from './metadata.ts';
import { Col, rowOf, Table } from './schema.ts';

export interface SourceLine {
  /** Of the first instruction of a statement. */
  readonly offset: number;
  /** Its row in the Document table. */
  readonly document: number;
  readonly line: number;
}

const IMPORT_NAMESPACE = 1;
/** By the kind of an import, how many numbers follow it. */
const IMPORT_FIELDS = [0, 1, 2, 1, 2, 1, 2, 2, 3, 2];

function textAt(pdb: Metadata, blob: number): string {
  const { bytes, position, end } = pdb.blobAt(blob);
  return decodeUtf8(bytes, position, end);
}

export function documentPath(pdb: Metadata, document: number): string {
  const reader = pdb.blob(Col.DocumentName, document);
  const separator = reader.u8();
  const parts: string[] = [];
  while (reader.remaining > 0) parts.push(textAt(pdb, reader.compressed()));
  return parts.join(separator === 0 ? '' : String.fromCharCode(separator));
}

/** A method's sequence points in order, without the hidden ones. */
export function sourceLinesOf(pdb: Metadata, method: number): SourceLine[] {
  const row = rowOf(method);
  const lines: SourceLine[] = [];
  if (row > pdb.rowCount(Table.MethodDebugInformation)) return lines;
  const reader = pdb.blob(Col.MethodDebugInformationSequencePoints, row);
  if (reader.remaining === 0) return lines;
  // The signature of its locals.
  reader.compressed();
  let document = pdb.get(Col.MethodDebugInformationDocument, row) || reader.compressed();
  let [offset, line] = [0, 0];
  for (let isFirst = true; reader.remaining > 0; isFirst = false) {
    const step = reader.compressed();
    if (step === 0 && !isFirst) {
      document = reader.compressed();
      continue;
    }
    offset += step;
    const height = reader.compressed();
    const width = reader.compressed();
    if (height === 0 && width === 0) continue;
    line += lines.length === 0 ? reader.compressed() : reader.compressedSigned();
    // The column.
    reader.compressed();
    lines.push({ offset, document, line });
  }
  return lines;
}

/** The namespaces of the `using` directives that a method is under. */
export function importedNamespaces(pdb: Metadata, method: number): string[] {
  const outermost = pdb.rowWhere(Col.LocalScopeMethod, method);
  const scopes = new Set(outermost === 0 ? [] : [pdb.get(Col.LocalScopeImportScope, outermost)]);
  const namespaces: string[] = [];
  for (const scope of scopes) {
    if (scope === 0) break;
    for (const reader = pdb.blob(Col.ImportScopeImports, scope); reader.remaining > 0; ) {
      const kind = reader.compressed();
      const fields = Array.from({ length: IMPORT_FIELDS[kind] ?? 0 }, () => reader.compressed());
      if (kind === IMPORT_NAMESPACE) namespaces.push(textAt(pdb, fields[0]));
    }
    scopes.add(pdb.get(Col.ImportScopeParent, scope));
  }
  return namespaces;
}

// What a PDB says of the methods in one source file. It is plain data, so any thread can make it.

import type { BlobWriter } from './blob-writer.ts';

export interface OffsetRange {
  readonly start: number;
  readonly end: number;
}

/** Lines and columns count from 1, and the end is exclusive. */
export interface SourceRange {
  readonly line: number;
  readonly column: number;
  readonly endLine: number;
  readonly endColumn: number;
}

export interface SequencePoint {
  readonly offset: number;
  /** Null for a hidden one, which a debugger steps over. */
  readonly source: SourceRange | null;
}

export interface LocalScope extends OffsetRange {
  readonly variables: { readonly slot: number; readonly name: string }[];
}

export interface MachineInfo {
  /** The token of the method that starts the machine. */
  readonly kickoff: number;
  /** By the number in each hoisted variable's field name, less one. */
  readonly hoistedScopes: readonly OffsetRange[];
  /** Null for an iterator that is not async. */
  readonly awaits: readonly { readonly yieldsAt: number; readonly resumesAt: number }[] | null;
  /** Where an exception that nobody can await is caught, or -1. */
  readonly catchHandler: number;
}

export interface MethodInfo {
  readonly token: number;
  /** Where its blob is in the document's `sequencePoints`. */
  readonly sequencePoints: OffsetRange;
  /** Nested or apart, by their starts and outer ones first. The first covers the whole method. */
  readonly scopes: readonly LocalScope[];
  /** Of a `MoveNext`. */
  readonly machine: MachineInfo | null;
}

export interface DocumentInfo {
  /** The namespaces of its `using` directives. */
  readonly imports: readonly string[];
  readonly methods: readonly MethodInfo[];
  /** The blobs of all its methods. An array for each would be slow to make and to send. */
  readonly sequencePoints: Uint8Array;
}

/** Adds the blob of a method whose points are all in one document, and in order of their offsets. Returns where it is. */
export function writeSequencePoints(out: BlobWriter, localsRow: number, points: readonly SequencePoint[]): OffsetRange {
  const start = out.length;
  out.compressed(localsRow);
  let lastOffset = 0;
  let last: SourceRange | null = null;
  for (let i = 0; i < points.length; i++) {
    const { offset, source } = points[i];
    out.compressed(offset - lastOffset);
    lastOffset = offset;
    if (source === null) {
      out.u16(0);
      continue;
    }
    const { line, column, endLine, endColumn } = source;
    out.compressed(endLine - line);
    if (endLine === line) out.compressed(endColumn - column);
    else out.compressedSigned(endColumn - column);
    if (last === null) out.compressed(line).compressed(column);
    else out.compressedSigned(line - last.line).compressedSigned(column - last.column);
    last = source;
  }
  return { start, end: out.length };
}

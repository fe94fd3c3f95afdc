// What a PDB says, in either of its formats. Methods are named by their tokens.

import { BadImageError, BlobReader } from './blob.ts';
import { inflate } from './containers/compression.ts';
import type { Metadata } from './metadata.ts';
import type { ConstantValue, ElementType } from './signatures.ts';

export interface SourceDocument {
  readonly path: string;
  /** A GUID, as is the algorithm. */
  readonly language: string;
  readonly hashAlgorithm: string;
  readonly hash: Uint8Array;
  /** The file itself, for `embeddedSource` to unpack. */
  readonly packed: Uint8Array | null;
}

/** The line of a sequence point that a debugger steps over. */
export const HIDDEN_LINE = 0xfeefee;

export interface SourcePoint {
  readonly offset: number;
  /** Counts from 1. */
  readonly document: number;
  readonly line: number;
  readonly column: number;
  readonly endLine: number;
  readonly endColumn: number;
}

export interface DebugVariable {
  readonly slot: number;
  readonly name: string;
  readonly isHidden: boolean;
  /** As `TupleElementNamesAttribute` would list them. */
  tupleNames: readonly (string | null)[] | null;
  /** As `DynamicAttribute` would list them, but those that are false at the end may be missing. */
  dynamicFlags: readonly boolean[] | null;
}

export interface DebugConstant {
  readonly name: string;
  /** For an enum, its underlying type. */
  readonly code: ElementType;
  /** The token of its type if that is an enum, a class or a struct, and otherwise 0. */
  readonly typeToken: number;
  /** A `char` is its number and a `decimal` its digits. Null also stands for a value that is not read. */
  readonly value: ConstantValue;
}

export interface DebugScope {
  readonly start: number;
  readonly end: number;
  readonly variables: DebugVariable[];
  readonly constants: DebugConstant[];
}

/** The one compilation option of a PDB that unlower makes. */
export const DECOMPILED_OPTION = 'decompiled-by';
const GENERATED_NAME = /[$<@]/;

/** Damaged symbols cost only what they would have told. */
export function unlessDamaged<T>(read: () => T, otherwise: T): T {
  try {
    return read();
  } catch (error) {
    if (error instanceof BadImageError) return otherwise;
    throw error;
  }
}

/** The abstract members throw a `BadImageError` where the file is damaged. */
export abstract class Pdb {
  /** Null if it is embedded. */
  readonly path: string | null;
  /** Only a portable PDB has tables. */
  abstract readonly metadata: Metadata | undefined;
  /** Whether unlower made it. Its names are then no evidence of what the author wrote. */
  abstract readonly isDecompiled: boolean;

  constructor(path: string | null) {
    this.path = path;
  }

  /** The GUID by which an assembly knows it. */
  abstract guid(): Uint8Array;
  abstract documents(): readonly SourceDocument[];
  /** The JSON that maps the documents' paths to addresses. */
  abstract sourceLink(): string | null;
  /** In order of their offsets. */
  abstract sequencePoints(method: number): readonly SourcePoint[];
  /** By their starts, and outer ones first. */
  abstract scopes(method: number): readonly DebugScope[];

  /** What Roslyn was told, as in `language-version` and `optimization`. It is empty before Roslyn 3.7, and where it is damaged. */
  compilationOptions(): Map<string, string> {
    return new Map();
  }

  /** A method's sequence points without the hidden ones. It has none where the file is damaged. */
  lines(method: number): SourcePoint[] {
    return unlessDamaged(() => this.sequencePoints(method), []).filter(({ line }) => line !== HIDDEN_LINE);
  }

  /** Of the document that a sequence point names. Empty where the file is damaged. */
  pathOf(document: number): string {
    return unlessDamaged(() => this.documents()[document - 1]?.path, '') ?? '';
  }

  constants(method: number): readonly DebugConstant[] {
    return unlessDamaged(() => this.scopes(method), []).flatMap(({ constants }) => constants);
  }

  /** By slot, the variables that the author declared. Null stands for a slot that serves several which differ. */
  locals(method: number): Map<number, DebugVariable | null> {
    const locals = new Map<number, DebugVariable | null>();
    if (this.isDecompiled) return locals;
    for (const { variables } of unlessDamaged(() => this.scopes(method), [])) {
      for (const variable of variables) {
        if (variable.isHidden || GENERATED_NAME.test(variable.name)) continue;
        const other = locals.get(variable.slot);
        locals.set(variable.slot, other === undefined ? variable : other && merged(other, variable));
      }
    }
    return locals;
  }
}

function merged(a: DebugVariable, b: DebugVariable): DebugVariable | null {
  if (a.name !== b.name) return null;
  const isSameType = `${a.tupleNames} ${a.dynamicFlags}` === `${b.tupleNames} ${b.dynamicFlags}`;
  return isSameType ? a : { ...a, tupleNames: null, dynamicFlags: null };
}

/** The bytes of a source file, from the form in which both formats embed it. */
export function embeddedSource(packed: Uint8Array, what: string): Uint8Array {
  const reader = new BlobReader(packed);
  const size = reader.u32();
  const rest = reader.take(reader.remaining);
  // Deflate expands by little more than a thousand.
  if (size > rest.length * 1100) throw new BadImageError(`${what} claims more bytes than it can hold`);
  return size === 0 ? rest : inflate(rest, size, what);
}

/** The digits of a `decimal`, from its parts. */
export function decimalText(isNegative: boolean, scale: number, magnitude: bigint): string {
  const digits = `${magnitude}`.padStart(scale + 1, '0');
  return (isNegative ? '-' : '') + (scale === 0 ? digits : `${digits.slice(0, -scale)}.${digits.slice(-scale)}`);
}

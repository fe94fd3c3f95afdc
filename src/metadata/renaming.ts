// The one place at which new names enter. Everything that reads a renamed file sees them as if they had been compiled in.

import type { AssemblyFile } from './assembly-file.ts';
import type { BlobReader } from './blob.ts';
import { Metadata } from './metadata.ts';
import type { Col } from './schema.ts';

/** New names and comments for a file. Its bytes and tokens stay as they are. `notes/overlay.ts` implements this. */
export interface Renaming {
  readonly original: AssemblyFile;
  /** Undefined where the cell keeps its text. */
  string(column: Col, row: number): string | undefined;
  /** For a parameter that has no row, as is common after obfuscation. */
  parameterName(methodToken: number, index: number): string | undefined;
  /** An attribute holds a type's name as text. The path is the outermost type's full name, and then the nested types' names. */
  typePath(path: string[], assembly: string | null): string[];
  /** The field or property that a named argument of a CustomAttribute row sets. */
  argumentName(attributeRow: number, name: string): string;
  /** An attribute's string argument, which may be the name of a parameter or member. */
  argumentText(attributeRow: number, text: string): string;
  /** The documentation id that a type or member has in the original. */
  originalId(token: number): string;
  /** Whether the compiler generated it, although an obfuscator may have taken away its name and its mark. */
  isRestored(token: number): boolean;
  /** The lines to show above a declaration. */
  remarks(token: number): string[];
  namespaceRemarks(namespace: string): string[];
  /** The notes on a method's variables, by the keys of `raise/variables/noted-names.ts`. */
  variables(methodToken: number): ReadonlyMap<string, { readonly name?: string }> | undefined;
}

/** The rest of a renaming that changes only cells. */
export const NO_RENAMING: Omit<Renaming, 'original' | 'string'> = {
  parameterName: () => undefined,
  typePath: (path) => path,
  argumentName: (_, name) => name,
  argumentText: (_, text) => text,
  originalId: () => '',
  isRestored: () => false,
  remarks: () => [],
  namespaceRemarks: () => [],
  variables: () => undefined,
};

export class RenamedMetadata extends Metadata {
  private readonly renaming: Renaming;

  constructor(root: BlobReader, trustsOrder: boolean, renaming: Renaming) {
    super(root, trustsOrder);
    this.renaming = renaming;
    this.hasOriginalNames = false;
  }

  override string(column: Col, row: number): string {
    return this.renaming.string(column, row) ?? super.string(column, row);
  }

  override initial(column: Col, row: number): string {
    return this.string(column, row).charAt(0);
  }

  override passingString(column: Col, row: number): string {
    return this.renaming.string(column, row) ?? super.passingString(column, row);
  }
}

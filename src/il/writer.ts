import type { AssemblyFile } from '../metadata/assembly-file.ts';
import { BadImageError } from '../metadata/blob.ts';
import type { Pdb } from '../metadata/debug-symbols.ts';
import type { Metadata } from '../metadata/metadata.ts';
import { Col } from '../metadata/schema.ts';
import { hexNumber } from '../metadata/tables.ts';
import type { FieldData } from './field-data.ts';
import { SECURITY_ACTIONS } from './keywords.ts';
import type { Output } from './output.ts';
import type { References } from './references.ts';

/** A declaration too damaged to list. A comment stands in the text where it stops. */
export interface ListingFailure {
  readonly token: number;
  readonly reason: string;
}

/** What lasts from one piece of an assembly's listing to the next. */
export interface ListingState {
  readonly file: AssemblyFile;
  readonly pdb: Pdb | null;
  readonly references: References;
  readonly fieldData: FieldData;
  readonly failures: ListingFailure[];
}

/** What every kind of declaration may carry: custom attributes, permissions, and damage. */
export class Writer {
  protected readonly state: ListingState;
  protected readonly md: Metadata;
  protected readonly references: References;
  protected readonly out: Output;

  constructor(state: ListingState, out: Output) {
    this.state = state;
    this.md = state.file.metadata;
    this.references = state.references;
    this.out = out;
  }

  /** Keeps damage in one declaration from costing the rest. */
  guarded(token: number, write: (token: number) => void): void {
    const { out } = this;
    const depth = out.depth;
    try {
      write(token);
    } catch (error) {
      if (!(error instanceof BadImageError)) throw error;
      this.state.failures.push({ token, reason: error.message });
      out.line(`// Could not list ${hexNumber(token)}: ${error.message}`);
      while (out.depth > depth) out.close();
    }
  }

  protected attributeRows(token: number): readonly number[] {
    return this.md.rowsWhere(Col.CustomAttributeParent, token);
  }

  protected attributes(token: number): void {
    const rows = this.attributeRows(token);
    for (let i = 0; i < rows.length; i++) this.attribute(rows[i]);
  }

  protected attribute(row: number, directive = '.custom '): void {
    const ctor = this.md.token(Col.CustomAttributeType, row);
    const value = this.md.blobBytes(Col.CustomAttributeValue, row);
    this.out.tokenLine(
      'reference',
      ctor,
      directive,
      this.references.text(ctor),
      value.length > 0 ? ` = ${this.out.bytes(value, true)}` : '',
    );
  }

  protected permissions(token: number): void {
    for (const row of this.md.rowsWhere(Col.DeclSecurityParent, token)) {
      const action: string | undefined = SECURITY_ACTIONS[this.md.get(Col.DeclSecurityAction, row) - 1];
      if (!action) throw new BadImageError('unknown security action');
      this.out.line(`.permissionset ${action} = ${this.out.bytes(this.md.blobBytes(Col.DeclSecurityPermissionSet, row), true)}`);
    }
  }
}

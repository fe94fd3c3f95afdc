import type { AssemblyFile } from '../metadata/assembly-file.ts';
import type { Pdb } from '../metadata/debug-symbols.ts';
import { Col, makeToken, rowOf, Table, tableOf } from '../metadata/schema.ts';
import type { Method } from '../symbols/members.ts';
import { FieldData } from './field-data.ts';
import { ManifestWriter } from './manifest.ts';
import { type ListingSpan, Output } from './output.ts';
import { References } from './references.ts';
import { TypeWriter } from './types.ts';
import type { ListingFailure, ListingState } from './writer.ts';

export type { ListingFailure, ListingSpan };

/**
 * An assembly in ILAsm syntax, from its metadata alone. The whole text is `header()` and then the `declaration` of each of
 * `topLevelTypes()`. No piece depends on which others were asked for. Pass an array as `spans` to have it filled.
 */
export class Listing {
  /** Grows as damaged declarations are met. */
  readonly failures: ListingFailure[] = [];
  private readonly state: ListingState;

  /** The IL is listed as it is, without the names that notes give. With `pdb`, bodies show its sequence points. */
  constructor({ unrenamed: file }: AssemblyFile, pdb: Pdb | null = null) {
    this.state = { file, pdb, references: new References(file.metadata), fieldData: new FieldData(file), failures: this.failures };
  }

  /** TypeDef tokens in metadata order, so `<Module>` comes first. */
  topLevelTypes(): number[] {
    const md = this.state.file.metadata;
    const tokens: number[] = [];
    for (let row = 1; row <= md.rowCount(Table.TypeDef); row++) if (md.enclosingType(row) === 0) tokens.push(makeToken(Table.TypeDef, row));
    return tokens;
  }

  header(spans: ListingSpan[] | null = null): string {
    const out = new Output(spans);
    new ManifestWriter(this.state, out).write();
    return out.text;
  }

  /** A type, field or method, or a property or event with its accessors, and then a blank line. Empty for an empty `<Module>`. */
  declaration(token: number, spans: ListingSpan[] | null = null): string {
    const md = this.state.file.metadata;
    const out = new Output(spans);
    const writer = new TypeWriter(this.state, out);
    writer.guarded(token, () => {
      if (tableOf(token) === Table.TypeDef) return writer.type(token);
      this.state.references.enter(this.declaringType(token));
      writer.member(token);
      for (const row of md.rowsWhere(Col.MethodSemanticsAssociation, token)) {
        out.blankLine();
        writer.guarded(md.token(Col.MethodSemanticsMethod, row), writer.member);
      }
    });
    if (out.length > 0) out.blankLine();
    return out.text;
  }

  /** What stands between a method's braces, without its attributes. */
  body(method: number, spans: ListingSpan[] | null = null): string {
    const out = new Output(spans);
    const writer = new TypeWriter(this.state, out);
    writer.guarded(method, () => {
      this.state.references.enter(this.declaringType(method));
      writer.bodyAlone(method);
    });
    return out.text;
  }

  private declaringType(member: number): number {
    const md = this.state.file.metadata;
    const row = rowOf(member);
    if (tableOf(member) === Table.Property) return md.token(Col.PropertyMapParent, md.listOwner(Col.PropertyMapPropertyList, row));
    if (tableOf(member) === Table.Event) return md.token(Col.EventMapParent, md.listOwner(Col.EventMapEventList, row));
    return this.state.references.declaringType(member);
  }
}

const listings = new WeakMap<AssemblyFile, Listing>();

/** A body's lines, safe to put in a line or block comment. A damaged body is listed as far as it goes. */
export function methodBodyListing(method: Method): string {
  const { file } = method.module;
  const listing = listings.get(file) ?? new Listing(file);
  listings.set(file, listing);
  return listing.body(method.token).trimEnd();
}

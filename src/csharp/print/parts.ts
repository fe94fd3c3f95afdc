import type { Syntax } from '../syntax.ts';

export enum PartKind {
  /** What stands directly in a file, namespace, type or property. */
  Member,
  Attributes,
  /** A block, or `=> value;`. */
  Body,
  /** `= value`. */
  Initializer,
  /** A base list, a constructor's initializer or a constraint. */
  Trailer,
  Base,
  /** A statement, clause or expression that the caller asked to have marked. */
  Marked,
}

/** Where a piece of syntax is in the printed text. */
export interface Part {
  readonly kind: PartKind;
  readonly node: Syntax;
  readonly start: number;
  readonly end: number;
}

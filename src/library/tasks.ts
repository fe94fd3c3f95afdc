// The pieces that a job is cut into. All are plain data, so that any thread can take any task.

import type { Excerpt, ExcerptWork } from '../analysis/excerpts.ts';
import { type ClassPart, isWholeClass } from '../emit/declarations/types.ts';
import type { Failure, Layout } from '../emit/units.ts';
import type { DocumentInfo } from '../metadata/write/debug-info.ts';
import type { Missing } from '../symbols/type-system.ts';

export type Work =
  | { readonly kind: 'types'; readonly tokens: readonly number[]; readonly layout: Layout; readonly part?: ClassPart }
  | { readonly kind: 'helpers'; readonly tokens: readonly number[]; readonly layout: Layout }
  | { readonly kind: 'header'; readonly imports: readonly string[]; readonly layout: Layout }
  | { readonly kind: 'member'; readonly token: number }
  /** The C# of other work, with what a PDB says of it. */
  | { readonly kind: 'debug'; readonly of: Work }
  /** The text of other work, with a comment that points at one line. */
  | { readonly kind: 'marked'; readonly of: Work; readonly line: number; readonly remark: string }
  | { readonly kind: 'il'; readonly token: number }
  | { readonly kind: 'il-header' }
  | ExcerptWork;

export interface Task {
  readonly work: Work;
  /** The project file that its text is, or empty where the job is one text. */
  readonly path: string;
  /** A rough measure of its cost. */
  readonly weight: number;
}

/** The tokens of the types that the work writes with all their members. */
export function wholeTypesOf(work: Work): readonly number[] {
  if (work.kind === 'debug') return wholeTypesOf(work.of);
  if (work.kind === 'lines') return [work.token];
  return work.kind === 'types' && isWholeClass(work.part) ? work.tokens : [];
}

export interface Piece {
  readonly text: string;
  readonly failures: readonly Failure[];
  /** Tokens of the generated top-level types and members that the text refers to. */
  readonly helpers: readonly number[];
  /** Namespaces that the text needs and has no place to import. */
  readonly imports: readonly string[];
  /** What was first missed while this piece was made. */
  readonly missing: Missing;
  /** Whether simplifying is likely to undo a dispatcher in it. */
  readonly looksFlattened?: boolean;
  /** What a search or a diff takes in place of the text. */
  readonly excerpts?: readonly Excerpt[];
  readonly debugInfo?: DocumentInfo;
}

export interface OutputPart {
  /** Relative, with `/` between folders; empty for a stretch of a single text. */
  readonly path: string;
  readonly content: string | Uint8Array;
  /** It is a copy of a file that other users of the machine cannot read. */
  readonly isPrivate?: boolean;
}

/** What a run has to say besides its output. */
export interface Report extends Missing {
  /** What could not be decompiled. Each is marked where it stands in the output. */
  readonly failures: readonly Failure[];
  /** Sentences about the input: that it has no bodies, that it looks flattened, or why its PDB was not used. */
  readonly notes: readonly string[];
}

// What `trace` gives. All of it is plain data.

import type { Site, SymbolInfo } from '../answers.ts';

export interface CodeLine {
  /** In the text that `-m` prints for the member, from 1. */
  readonly line: number;
  readonly text: string;
  readonly isMarked: boolean;
}

/** A member that a frame may mean. */
export interface FrameMember extends SymbolInfo {
  /** As its author would name the frame, as in `Shop.Cart.Total(), in a lambda`. */
  readonly title: string;
  /**
   * What the marks go by: the frame's IL offset, its line in the input's PDB, a call of the frame above, or a `throw` of the exception.
   * With `none`, nothing is marked and the code is the member's start.
   */
  readonly evidence: 'offset' | 'line' | 'call' | 'throw' | 'none';
  /** The instruction behind each marked line. */
  readonly sites: readonly Site[];
  /** The marked lines, and those around them. */
  readonly code: readonly CodeLine[];
}

export interface TraceLine {
  /** As it was given, once a JSON string has been unescaped. */
  readonly text: string;
  /** Where a frame's name and parameters are in `text`. Null for any other line. */
  readonly frame: { readonly start: number; readonly end: number } | null;
  /** Empty for a frame outside the inputs. There are several where the frame does not tell overloads apart. */
  readonly members: readonly FrameMember[];
}

export interface TraceResult {
  readonly lines: readonly TraceLine[];
  readonly notes: readonly string[];
}

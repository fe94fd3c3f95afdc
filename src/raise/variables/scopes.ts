// What the declaring of variables finds out about them, and hands on to their naming.

import type { Body, Local } from '../../ir/body.ts';
import type { Node } from '../../ir/node.ts';

/** A block, or a construct whose header may declare variables. */
export interface Scope {
  readonly node: Node;
  readonly parent: Scope | null;
  readonly body: Body;
  readonly depth: number;
  /** Which of the parent's statements it is in. */
  readonly index: number;
  /** The statement being visited. */
  current: number;
  /** The names that are declared anywhere within it. The value is true for those that it declares itself. */
  names: Map<string, boolean> | null;
}

/** A mention of a variable. */
export interface Use {
  /** The kid of `user` that stands for the variable: the mention itself, or its address, conversion or increment. */
  readonly operand: Node;
  readonly user: Node;
  readonly scope: Scope;
}

export interface Variable {
  readonly local: Local;
  readonly scope: Scope;
  /** The first of the scope's statements that mentions it. */
  readonly first: number;
  readonly mention: Node;
  /** The node around its first mention. */
  readonly user: Node;
  /** Where a pattern declares it: the value that `is` tests, or the member or positional pattern around it. Otherwise `NOP`. */
  readonly subject: Node;
  /** Its first few mentions, in order. A variable that has a name already has none. */
  readonly uses: readonly Use[];
}

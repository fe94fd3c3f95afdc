// Where a variable is mentioned, gathered as `declare.ts` walks a body.

import type { Local } from '../../ir/body.ts';
import { NOP, type Node, type NodeOf, type Op } from '../../ir/node.ts';
import type { Scope, Use, Variable } from './scopes.ts';

/** Later uses seldom tell more of what a variable is for. */
const USES_KEPT = 12;

/** A Scope statement. */
export interface Marker {
  readonly scope: Scope;
  readonly index: number;
  readonly locals: readonly Local[];
}

export class Extent implements Variable {
  readonly local: Local;
  /** The innermost scope that holds every mention, and the first and last of its statements that do. */
  scope: Scope;
  first: number;
  last: number;
  /** The first mention, its parent node, and the parent's scope if the variable could be declared there. */
  readonly mention: Node;
  readonly user: Node;
  readonly site: Scope | null;
  subject = NOP;
  readonly uses: Use[] = [];
  /** Where its closure was allocated. It must be declared there to be instantiated as often as the closure was. */
  marker: Marker | null = null;

  constructor(mention: NodeOf<Op.Local>, user: Node, scope: Scope, canDeclare: boolean) {
    this.local = mention.operand;
    this.scope = scope;
    this.first = this.last = scope.current;
    this.mention = mention;
    this.user = user;
    this.site = canDeclare ? scope : null;
  }

  noteUse(operand: Node, user: Node, scope: Scope): void {
    const { uses } = this;
    if (uses.length < USES_KEPT && this.local.name === '') uses.push({ operand, user, scope });
  }

  widenTo(other: Scope, index: number): void {
    let scope = other;
    let at = index;
    while (scope !== this.scope) {
      if (this.scope.depth >= scope.depth) this.widen();
      else {
        at = scope.index;
        scope = scope.parent ?? this.scope;
      }
    }
    if (at > this.last) this.last = at;
  }

  widen(): void {
    this.first = this.last = this.scope.index;
    this.scope = this.scope.parent ?? this.scope;
  }
}

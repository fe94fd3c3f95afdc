// The operand of a query expression.

import type { Method } from '../symbols/members.ts';
import type { Local } from './body.ts';

export interface Clause {
  readonly word: 'from' | 'let' | 'where' | 'join' | 'orderby' | 'select' | 'group';
  /** The method that it calls; a `select` may share that of the clause before. */
  readonly method: Method;
  /** The range variables that it declares: for a `join`, its own and any after `into`. */
  readonly declared: Local[];
  /** How many of the query's kids are its own. They are lambdas, but for the first of a `join`. */
  readonly size: number;
}

/** The operand of `Op.Query`, whose kids are the source and then those of each clause. Each lambda has all range variables as its parameters. */
export interface Query {
  readonly first: Local;
  readonly clauses: readonly Clause[];
}

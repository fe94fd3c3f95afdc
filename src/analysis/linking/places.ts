// From tokens and offsets to the members that the author wrote, and to their lines where there is a PDB.

import { BadImageError } from '../../metadata/blob.ts';
import type { SourcePoint } from '../../metadata/debug-symbols.ts';
import { Method } from '../../symbols/members.ts';
import type { Place } from '../answers.ts';
import { authorOf } from '../authors.ts';
import { type Declared, describe, holderOf, typeOf } from '../describe.ts';
import type { Spot } from './uses.ts';

interface Position {
  readonly source: string | null;
  readonly line?: number;
}

const NOWHERE: Position = { source: null };

/** A declaration that has no code is placed in the file of its type's first method. */
function positionOf(symbol: Declared, offset: number): Position {
  const { pdb } = symbol.module.symbols;
  if (pdb === null) return NOWHERE;
  const linesOf = ({ token }: Method): SourcePoint[] => pdb.lines(token);
  try {
    const own = symbol instanceof Method ? linesOf(symbol) : [];
    const exact = own.findLast((point) => point.offset <= offset) ?? own[0];
    if (exact) return { source: pdb.pathOf(exact.document), line: exact.line };
    const sibling = typeOf(symbol).methods.find((method) => linesOf(method).length > 0);
    return sibling ? { source: pdb.pathOf(linesOf(sibling)[0].document) } : NOWHERE;
  } catch (error) {
    if (!(error instanceof BadImageError)) throw error;
    return NOWHERE;
  }
}

/** One for each member. Its instructions tell its lines; its signature or locals do so only where there are none. */
export function placesOf(spots: readonly Spot[]): Place[] {
  const users = new Map<Declared, { symbol: Declared; offset: number }[]>();
  for (const { module, holder, offset } of spots) {
    const symbol = holderOf(module, holder) ?? module.typeDef(1);
    const user = authorOf(symbol) ?? authorOf(typeOf(symbol).outermost) ?? symbol;
    if (!users.get(user)?.push({ symbol, offset })) users.set(user, [{ symbol, offset }]);
  }
  return [...users].map(([user, all]) => {
    const inCode = all.filter(({ offset }) => offset >= 0);
    const positions = (inCode.length > 0 ? inCode : all).map(({ symbol, offset }) => positionOf(symbol, offset));
    const { source } = positions.find((position) => position.source !== null) ?? NOWHERE;
    const lines = new Set(positions.flatMap((position) => (position.source === source ? (position.line ?? []) : [])));
    return { ...describe(user), source, lines: [...lines].sort((a, b) => a - b) };
  });
}

// An instruction that names a member should lead to the line that has the name. Its span may start lines above, as in a chain of
// calls, or be a whole `switch` whose patterns read the member. The name then gets a span of its own.

import { Op } from '../../ir/node.ts';
import { Field, Method } from '../../symbols/members.ts';
import { Type } from '../../symbols/type.ts';
import { ownerOfStorage } from '../authors.ts';
import type { Item } from './items.ts';
import { countWhile } from './lines.ts';
import type { Owned } from './owners.ts';
import { type Mention, type OriginSpan, Role, type SpanTree } from './spans.ts';

/** What the text names in place of a symbol: the property for its accessor or field, and the type for its constructor. */
function writtenAs(symbol: unknown): unknown {
  if (symbol instanceof Method) return symbol.isConstructor ? symbol.declaring : (symbol.definition.association ?? symbol.definition);
  if (symbol instanceof Field) return ownerOfStorage(symbol.definition) ?? symbol.definition;
  return symbol instanceof Type ? symbol.def : symbol;
}

function namedBy(item: Item): unknown {
  if (item.op === Op.AddressOf) return item.firstKid && namedBy(item.firstKid);
  return item.op === Op.Local ? null : writtenAs(item.op === Op.Cast ? item.type : item.operand);
}

export class Names {
  private readonly tree: SpanTree;
  /** Each list is in the order of the text. */
  private readonly bySymbol = new Map<unknown, Mention[]>();
  private readonly taken = new Set<Mention>();
  private readonly spans = new Map<Mention, OriginSpan>();

  constructor(tree: SpanTree) {
    this.tree = tree;
    for (const mention of tree.mentions) {
      const symbol = writtenAs(mention.token.symbol);
      if (symbol !== null && !this.bySymbol.get(symbol)?.push(mention)) this.bySymbol.set(symbol, [mention]);
    }
  }

  /** Moves an instruction to its name, if its span has that name but not on its first line. */
  refine(instruction: Owned): void {
    const { item, owner } = instruction;
    const mentions = item && this.bySymbol.get(namedBy(item));
    if (!mentions || owner === null || owner.role <= Role.Block) return;
    const isInitializer = owner.parent?.declared === namedBy(item) && owner.role === Role.Clause;
    const mention = this.mentionIn(isInitializer ? (owner.parent as OriginSpan) : owner, mentions);
    if (mention === null) return;
    this.taken.add(mention);
    const { start, end } = mention.token;
    if (start >= owner.start && start < this.tree.lineEnd(owner.start)) return;
    const span = this.spans.get(mention) ?? this.tree.add(Role.Expression, start, end, mention.span);
    this.spans.set(mention, span);
    instruction.owner = span;
  }

  /** The span's own mention is best. Next is one in its expressions and clauses that no other instruction has taken. */
  private mentionIn(owner: OriginSpan, mentions: readonly Mention[]): Mention | null {
    const first = countWhile(mentions, ({ token }) => token.start < owner.start);
    let best: Mention | null = null;
    let bestRank = 0;
    for (let i = first; i < Math.min(mentions.length, first + MAX_CANDIDATES) && mentions[i].token.start < owner.end; i++) {
      const { span } = mentions[i];
      const { step } = span;
      if (step !== owner.step && !(step.role === Role.Clause && owner.holds(step) && step.parent?.step === owner.step)) continue;
      const rank = (span === owner ? 3 : 1) + (this.taken.has(mentions[i]) ? 0 : 1);
      if (rank > bestRank) [best, bestRank] = [mentions[i], rank];
    }
    return best;
  }
}

/** Keeps the search linear in an expression that names one member thousands of times. */
const MAX_CANDIDATES = 200;

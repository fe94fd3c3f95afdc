// C# 15 can name the loop that a `break` or `continue` is for. Both compile to the jump that a `goto` does.
//
//   for (…) { for (…) { goto next; goto done; } next:; } done:    =>    outer: for (…) { for (…) { continue outer; break outer; } }

import { jump, Kind, name, type Syntax, syntax } from '../../csharp/syntax.ts';
import type { Label } from '../../ir/body.ts';
import { NOP, type Node, Op } from '../../ir/node.ts';
import { DoWhile, For, Foreach, While } from '../../ir/parts.ts';

const LOOP_BODIES = new Map<Op, number>([
  [Op.While, While.Body],
  [Op.DoWhile, DoWhile.Body],
  [Op.For, For.Body],
  [Op.Foreach, Foreach.Body],
]);

interface Exit {
  /** The loop or switch. */
  readonly statement: Node;
  readonly word: 'break' | 'continue';
  /** Whether the walk is within the statement. */
  isOpen: boolean;
}

/** The labels of one method, with its lambdas and local functions, that only end a loop or switch around all their jumps. */
export class LabelledJumps {
  private readonly exits = new Map<Label, Exit>();
  private readonly names = new Map<Node, string>();

  constructor(root: Node) {
    const reachedFromOutside = new Set<Label>();
    const pending: (readonly [node: Node, next: Node] | Exit)[] = [[root, NOP]];
    for (let item = pending.pop(); item !== undefined; item = pending.pop()) {
      if ('word' in item) {
        item.isOpen = false;
        continue;
      }
      const [node, next] = item;
      if (node.op === Op.Goto && !this.exits.get(node.operand)?.isOpen) reachedFromOutside.add(node.operand);
      const content = LOOP_BODIES.get(node.op);
      if (content !== undefined || node.op === Op.Switch) pending.push(...this.open(next, node, 'break'));
      if (content !== undefined) pending.push(...this.open(node.kids[content].kids.at(-1) ?? NOP, node, 'continue'));
      for (let i = node.kids.length - 1; i >= 0; i--) pending.push([node.kids[i], node.op === Op.Block ? (node.kids[i + 1] ?? NOP) : NOP]);
    }
    for (const label of reachedFromOutside) this.exits.delete(label);
  }

  /** Whether no `goto` names it. */
  replaces(label: Label): boolean {
    return this.exits.has(label);
  }

  /** Null where the jump must stay a `goto`. */
  jumpTo(label: Label): Syntax | null {
    const exit = this.exits.get(label);
    if (exit === undefined) return null;
    const text = this.names.get(exit.statement) ?? `outer${this.names.size === 0 ? '' : this.names.size + 1}`;
    this.names.set(exit.statement, text);
    return jump(exit.word, name(text));
  }

  /** Labels a statement that has just been written, as the last of `out`, if a jump within it named it. */
  addLabel(statement: Node, out: Syntax[]): void {
    const text = this.names.get(statement);
    if (text !== undefined) out.splice(-1, 0, syntax(Kind.Label, [], text));
  }

  /** A label at the end of a loop's body may also follow an inner loop. It stays with the outer one, which has all the same jumps. */
  private open(place: Node, statement: Node, word: Exit['word']): Exit[] {
    if (place.op !== Op.Label || this.exits.has(place.operand)) return [];
    const exit = { statement, word, isOpen: true };
    this.exits.set(place.operand, exit);
    return [exit];
  }
}

import { Kind, type Syntax } from '../../csharp/syntax.ts';
import type { Body } from '../../ir/body.ts';
import type { Observer } from '../../ir/context.ts';
import { importBody } from '../../ir/import/index.ts';
import { type Node, Op } from '../../ir/node.ts';
import type { Method } from '../../symbols/members.ts';
import { type Statement, statementsOf } from './items.ts';
import type { Spelling, Wording } from './spans.ts';

export type FlatCode = Map<Method, readonly Statement[]>;

/** Notes what each method was imported as, and which syntax the emitter writes for which node. */
export class Recorder implements Observer {
  readonly wordings = new Map<Syntax, Wording>();
  readonly lastSpellings = new Map<Node, Spelling>();
  /** Whether each name and literal gets a span. A PDB needs none, and they are most of the work. */
  readonly notesNames: boolean;
  private readonly flatCode: FlatCode;

  /** Texts whose methods are raised together share their `flatCode`. */
  constructor(notesNames: boolean, flatCode: FlatCode = new Map()) {
    this.notesNames = notesNames;
    this.flatCode = flatCode;
  }

  imported({ method, root }: Body): void {
    this.flatCode.set(method.definition, statementsOf(root));
  }

  /** The caller may change it. Code that was simplified, or raised before the recording began, is imported now. */
  takeFlatCode(method: Method): readonly Statement[] {
    const recorded = this.flatCode.get(method);
    this.flatCode.delete(method);
    return recorded ?? statementsOf(importBody(method).root);
  }

  written(syntax: Syntax, node: Node, body: Body): void {
    const { kind } = syntax;
    if (kind <= Kind.Literal && (kind === Kind.None || (!this.notesNames && node.op < Op.Block && node.op !== Op.Assign))) return;
    const earlierOfNode = this.lastSpellings.get(node) ?? null;
    if (earlierOfNode !== null && earlierOfNode.wording.syntax === syntax) return;
    let wording = this.wordings.get(syntax);
    if (wording === undefined) {
      wording = { syntax, last: null, places: null };
      this.wordings.set(syntax, wording);
    }
    wording.last = { wording, node, body, earlierOfNode, earlierOfSyntax: wording.last, isVisited: false };
    this.lastSpellings.set(node, wording.last);
  }

  replaced(original: Syntax, syntax: Syntax): void {
    const spellings: Spelling[] = [];
    for (let spelling = this.wordings.get(original)?.last; spelling; spelling = spelling.earlierOfSyntax) spellings.push(spelling);
    for (const { node, body } of spellings.reverse()) this.written(syntax, node, body);
  }
}

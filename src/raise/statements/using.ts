//   r = value; try { body } finally { if (r != null) r.Dispose(); }    =>    using (T r = value) { body }

import { LanguageVersion } from '../../csharp/language.ts';
import { type Body, Feature, Inlining, type Local } from '../../ir/body.ts';
import { statement } from '../../ir/build.ts';
import { isFromOutside } from '../../ir/closures.ts';
import type { Context } from '../../ir/context.ts';
import { recount, release } from '../../ir/counts.ts';
import { variableOf } from '../../ir/expect.ts';
import { storedLocal } from '../../ir/match.ts';
import { Flag, NOP, Node, Op } from '../../ir/node.ts';
import { FixedFlag } from '../../ir/op-flags.ts';
import { Guarded } from '../../ir/parts.ts';
import { isUnnamed } from '../../ir/temporaries.ts';
import { contains, holdsBlocks } from '../../ir/walk.ts';
import { Clue } from '../clues.ts';
import type { Pass, StatementRule } from '../pass.ts';
import { Disposal, disposalOf, finallyStatements, isTryFinally } from './disposal.ts';
import { isConfinedTo, staysUnchanged } from './own-variables.ts';

export const usingStatement: StatementRule<Op.Assign> = {
  name: 'using',
  needs: Feature.Finally,
  construct: 'using',
  on: [Op.Assign],
  given: Clue.Structured | Clue.Variable | Clue.BeforeTry,
  apply(cursor) {
    const guarded = cursor.next;
    if (!isTryFinally(guarded)) return false;
    const start = cursor.current;
    const resource = storedLocal(start);
    const disposal = resource ? disposalOf(finallyStatements(guarded), resource, cursor) : Disposal.None;
    if (resource === null || disposal === Disposal.None || disposal === Disposal.Tested) return false;
    const isNewer = disposal === Disposal.Async || resource.type.def?.isByRefLike;
    if (isNewer && cursor.context.settings.version < LanguageVersion.CSharp8) return false;
    const [content, handler] = guarded.kids;
    if (isFromOutside(resource, cursor.body) || !isConfinedTo(guarded, resource, 1) || !staysUnchanged(content, resource)) return false;
    release(handler);
    const raised = statement(Op.Using, [start, content], null).at(start);
    cursor.replace(2, raised.with(disposal === Disposal.Async ? Flag.Async : 0));
    return true;
  },
};

/** Drops a variable that nothing reads, and makes a declaration of a `using` that ends its block. */
export const usingForms: Pass = {
  name: 'using forms',
  needs: Feature.Finally,
  construct: 'using',
  run(body, context) {
    const usings: Node[] = [];
    findUsings(body.root, NOP, usings, context);
    if (usings.length === 0) return;
    recount(body);
    const dropped = new Map<Local, Node>();
    for (const node of usings) {
      const [place, value] = node.kids[Guarded.Resource].kids;
      const local = variableOf(place);
      if (local.uses > 0 || !isUnnamed(local) || !(context.compiler.isDebugBuild || keepsItsSlot(local, node, body, dropped))) continue;
      if (node.has(Flag.UsingDeclaration) && pins(node.kids[Guarded.Body], false)) continue;
      dropped.set(local.whole, node);
      // `using (x = F())` would be printed as a declaration of `x`, so the assignment is wrapped.
      node.kids[Guarded.Resource] = value.op === Op.Assign ? new Node(Op.Convert, local.type, null, [value]).with(Flag.Implied) : value;
      node.operand = local.type;
      node.flags &= ~Flag.UsingDeclaration;
    }
    for (const node of usings) stackInner(node);
  },
};

/** Where a `using` is the whole body of another, keeps it a statement, so that the two are printed one under the other. */
function stackInner(node: Node): void {
  const inner = node.kids[Guarded.Body].kids;
  if (node.has(Flag.UsingDeclaration) || inner.length !== 1 || inner[0].op !== Op.Using) return;
  inner[0].flags &= ~Flag.UsingDeclaration;
}

function pins(content: Node, isGuarded: boolean): boolean {
  if (content.op === Op.Fixed && content.has(FixedFlag.Guarded) === isGuarded) return true;
  return holdsBlocks(content) && content.op !== Op.Try && content.kids.some((kid) => pins(kid, isGuarded));
}

function findUsings(node: Node, parent: Node, usings: Node[], context: Context): void {
  const { kids } = node;
  if (node.op === Op.Using && storedLocal(kids[Guarded.Resource]) !== null) usings.push(node);
  else if (node.op === Op.Block && parent.op !== Op.Section && context.settings.version >= LanguageVersion.CSharp8) markDeclaration(kids);
  for (let i = 0; i < kids.length; i++) if (holdsBlocks(kids[i])) findUsings(kids[i], node, usings, context);
}

function markDeclaration(statements: readonly Node[]): void {
  const last = statements.at(-1) ?? NOP;
  const resource = last.op === Op.Using ? storedLocal(last.kids[Guarded.Resource]) : null;
  if (resource === null || resource.isCaptured || statements.some((node) => node.op === Op.Label)) return;
  // The compiler refuses a `goto` from before a declaration to after it, even where it leaves the block.
  if (statements.some((node) => node !== last && contains(node, ({ op }) => op === Op.Goto))) return;
  const content = last.kids[Guarded.Body];
  if (content.kids.length === 0 || content.kids.some((node) => node.op === Op.Label)) return;
  if (pins(content, true)) return;
  // Keep the braces if a variable inside is captured. Without them, its closure would be merged with that of the outer block.
  if (!contains(content, (node) => node.op === Op.Local && node.operand.isCaptured && !node.operand.isParameter))
    last.with(Flag.UsingDeclaration);
}

/**
 * Whether dropping the variable leaves the slots as they are. The temporary that replaces it would reuse the slot of any earlier
 * temporary of its type.
 */
function keepsItsSlot(local: Local, node: Node, body: Body, dropped: ReadonlyMap<Local, Node>): boolean {
  if (local.inlining !== Inlining.ByRule || local.whole.parts > 1) return true;
  return body.locals.every((other) => {
    if (other.inlining !== Inlining.ByRule || other.type !== local.type || other.whole === local.whole) return true;
    const holder = dropped.get(other.whole);
    return holder ? contains(holder, (inner) => inner === node) : other.stores + other.uses > 0;
  });
}

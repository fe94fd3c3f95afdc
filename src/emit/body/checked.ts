// `checked(…)` cannot stand as a statement, and several in a row read better as one `checked { }` block.

import { Operator } from '../../csharp/operators.ts';
import { Kind, type Syntax, syntax } from '../../csharp/syntax.ts';
import { asCompound, coreOf } from '../../ir/compound.ts';
import { Flag, type Node, type NodeOf, Op } from '../../ir/node.ts';
import { Assign, ConditionalAccess, For, Unary } from '../../ir/parts.ts';
import { StackKind, stackKind } from '../../ir/typing.ts';
import { contains, holdsBlocks } from '../../ir/walk.ts';
import type { BodyEmitter } from './emitter.ts';

function isCheckedOperation(node: Node): boolean {
  return node.op === Op.Call
    ? node.operand.name.startsWith('op_Checked')
    : node.has(Flag.Checked) && !(node.op === Op.Convert && node.has(Flag.Implied));
}

function isUncheckedOperation(node: Node): boolean {
  if (node.op === Op.Call)
    return (
      node.operand.name.startsWith('op_') && node.operand.declaring.methodsNamed(node.operand.name.replace('op_', 'op_Checked')).length > 0
    );
  return !node.has(Flag.Checked) && (node.op === Op.Binary || node.op === Op.Unary) && canOverflow(node);
}

/** Whether the operation of a compound assignment must be checked (true) or unchecked (false); null if it is the same either way. */
export function checkingOf(operation: Node): boolean | null {
  const core = coreOf(operation);
  const outer = operation.op === Op.Lifted ? operation.kids[Unary.Operand] : operation;
  if (isCheckedOperation(outer) || isCheckedOperation(core)) return true;
  return isUncheckedOperation(core) || outer.op === Op.Convert ? false : null;
}

/**
 * Whether a statement needs a `checked` block (true) or an `unchecked` one (false). Null if it needs neither, or can say so inside an
 * expression.
 */
function demandOf(em: BodyEmitter, node: Node): boolean | null {
  if (node.op === Op.For) return node.kids[For.Steps].kids.map((step) => demandOf(em, step)).find((demand) => demand !== null) ?? null;
  if (node.op === Op.ConditionalAccess) return demandOf(em, node.kids[ConditionalAccess.Access]);
  if (node.op === Op.Call) return node.operand.name.startsWith('op_') && !node.operand.isStatic ? checkingOf(node) : null;
  const compound = node.op === Op.Assign ? asCompound(node, em.context) : node;
  return compound?.op === Op.CompoundAssign ? checkingOf(compound.kids[Assign.Value]) : null;
}

/** Whether it can join a block without needing `unchecked` inside, or taking a declaration out of scope. */
function fitsCheckedBlock(node: Node): boolean {
  const isSimple = node.op < Op.Block || node.op === Op.Return;
  return (
    isSimple && contains(node, isCheckedOperation) && !contains(node, (inner) => isUncheckedOperation(inner) || inner.has(Flag.Declares))
  );
}

/** How many statements in a tree have such an operation outside the statements that they hold. */
function statementsWith(node: Node, test: (node: Node) => boolean): number {
  if (!holdsBlocks(node)) return Number(contains(node, test));
  return node.kids.reduce((count, kid) => count + statementsWith(kid, test), 0);
}

/** Where all arithmetic is checked as a matter of course, one block holds the rest of the method. This is where it starts, or -1. */
function checkedRest(em: BodyEmitter, nodes: readonly Node[]): number {
  const { root } = em.body;
  if (!em.context.compiler.checksByDefault || em.isChecked || nodes !== root.kids) return -1;
  const exceptions = statementsWith(root, (node) => isUncheckedOperation(node) || isNarrowing(node));
  if (statementsWith(root, isCheckedOperation) <= 1 + exceptions) return -1;
  return nodes.some(({ op }) => op === Op.Label) ? 0 : nodes.findIndex((node) => contains(node, isCheckedOperation));
}

function isNarrowing(node: Node): boolean {
  return node.op === Op.Convert && !node.has(Flag.Checked | Flag.Implied) && stackKind(node.type) === StackKind.Int32;
}

export function addCheckedRuns(em: BodyEmitter, nodes: readonly Node[], out: Syntax[]): void {
  const rest = checkedRest(em, nodes);
  for (let start = 0; start < nodes.length; ) {
    if (start === rest) {
      out.push(
        syntax(
          Kind.Block,
          em.withChecking(true, () => em.statements(nodes.slice(rest))),
          'checked',
        ),
      );
      return;
    }
    const demand = demandOf(em, nodes[start]);
    let end = start;
    while (!em.isChecked && end < nodes.length && demandOf(em, nodes[end]) !== false && fitsCheckedBlock(nodes[end])) end++;
    const isRun = end - start > 1;
    if (!isRun && (demand === null || demand === em.isChecked)) {
      em.statement(nodes[start++], out);
      continue;
    }
    const inner: Syntax[] = [];
    em.withChecking(!em.isChecked, () => {
      do em.statement(nodes[start++], inner);
      while (start < end);
    });
    out.push(syntax(Kind.Block, inner, em.isChecked ? 'unchecked' : 'checked'));
  }
}

/** Whether text that was written for a checked place might mean something else inside `unchecked`. */
export function reliesOnChecking({ kind, text, operator, kids }: Syntax): boolean {
  if (kind === Kind.KeywordCall && text.endsWith('checked')) return false;
  if (kind === Kind.Binary && operator !== null && operator <= Operator.Divide) return true;
  if (kind === Kind.Cast && kids[0].text !== 'string' && kids[0].text !== 'object' && kids[1].kind !== Kind.Literal) return true;
  const isStep = kind === Kind.Prefix || kind === Kind.Postfix || kind === Kind.Assign;
  return (isStep && /^(-|\+\+|--|[-+*/]=)$/.test(text) && kids[0].kind !== Kind.Literal) || kids.some(reliesOnChecking);
}

/** Whether the operation would throw on overflow inside `checked`. */
export function canOverflow(node: NodeOf<Op.Binary | Op.Unary>): boolean {
  const operator = node.operand;
  const isSensitive = node.op === Op.Unary ? operator === Operator.Negate : operator <= Operator.Multiply;
  return isSensitive && stackKind(node.type) <= StackKind.Native;
}

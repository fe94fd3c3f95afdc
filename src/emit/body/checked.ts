// `checked(…)` cannot stand as a statement, and several in a row read better as one `checked { }` block.

import { Kind, type Syntax, syntax } from '../../csharp/syntax.ts';
import { Flag, type Node, Op } from '../../ir/node.ts';
import { contains } from '../../ir/walk.ts';
import { canOverflow } from './arithmetic.ts';
import type { BodyEmitter } from './emitter.ts';

function isCheckedOperation(node: Node): boolean {
  return node.op === Op.Call
    ? node.method.name.startsWith('op_Checked')
    : node.has(Flag.Checked) && !(node.op === Op.Convert && node.has(Flag.Implied));
}

function isUncheckedOperation(node: Node): boolean {
  if (node.op === Op.Call)
    return (
      node.method.name.startsWith('op_') && node.method.declaring.methodsNamed(node.method.name.replace('op_', 'op_Checked')).length > 0
    );
  return !node.has(Flag.Checked) && (node.op === Op.Binary || node.op === Op.Unary) && canOverflow(node);
}

/** Whether overflow must be checked (true) or unchecked (false) around the whole statement; null if it can say so within. */
function demandOf(node: Node): boolean | null {
  if (node.op === Op.For) return node.kids[3].kids.map(demandOf).find((demand) => demand !== null) ?? null;
  const isInPlace = node.op === Op.Call && node.method.name.startsWith('op_') && !node.method.isStatic;
  let operation = isInPlace ? node : node.op === Op.CompoundAssign ? node.kids[1] : null;
  while (operation !== null && operation.kids.length > 0) {
    if (isCheckedOperation(operation)) return true;
    if (isUncheckedOperation(operation)) return false;
    operation = operation.op === Op.Call ? null : operation.kids[0];
  }
  return null;
}

/** Whether it can join a block without needing `unchecked` inside, or taking a declaration out of scope. */
function fitsCheckedBlock(node: Node): boolean {
  const isSimple = node.op < Op.Block || node.op === Op.Return;
  return (
    isSimple && contains(node, isCheckedOperation) && !contains(node, (inner) => isUncheckedOperation(inner) || inner.has(Flag.Declares))
  );
}

export function addCheckedRuns(em: BodyEmitter, nodes: readonly Node[], out: Syntax[]): void {
  for (let start = 0; start < nodes.length; ) {
    const demand = demandOf(nodes[start]);
    let end = start;
    while (!em.isChecked && end < nodes.length && demandOf(nodes[end]) !== false && fitsCheckedBlock(nodes[end])) end++;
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

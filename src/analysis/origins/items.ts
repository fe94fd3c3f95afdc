// A copy of what origins need of a method's flat code, which the passes then rewrite in place.

import { Role as FieldRole, roleOf } from '../../compiler/names/machines.ts';
import { type Local, LocalKind } from '../../ir/body.ts';
import { isThis } from '../../ir/match.ts';
import { type Node, type NodeOf, Op } from '../../ir/node.ts';
import { Instance } from '../../ir/parts.ts';
import type { Field } from '../../symbols/members.ts';
import type { Type } from '../../symbols/type.ts';
import { isGeneratedType } from '../authors.ts';
import type { OriginSpan } from './spans.ts';

export type Variable = Local | Field;

interface ItemBase {
  readonly type: Type;
  readonly offset: number;
  readonly parent: Item | null;
  /** The place of an assignment or address, or the receiver of a call. */
  firstKid: Item | null;
  readonly variable: Variable | null;
  readonly isOnStack: boolean;
  owner: OriginSpan | null;
  /** What its operands say by the first rule of `erased.ts`, and by the second. */
  byOperands: OriginSpan | null;
  byVariables: OriginSpan | null;
}

/** A node of the code as it was imported. */
export type Item = { [One in Op]: ItemBase & Readonly<Pick<NodeOf<One>, 'op' | 'operand'>> }[Op];

/** Its nodes level by level, so the root comes first and then its kids. */
export type Statement = readonly Item[];

/** The fields of generated types count too, such as a machine's variables or a cached call site, but for those that all the code shares. */
function variableInField({ operand: field, kids }: NodeOf<Op.Field>): Field | null {
  if (!isGeneratedType(field.declaring) || (kids.length > 0 && !isThis(kids[Instance.Receiver]))) return null;
  const role = roleOf(field);
  return role === FieldRole.State || role === FieldRole.Builder ? null : field.definition;
}

function itemOf(node: Node, parent: Item | null): Item {
  const { op, operand, type, offset } = node;
  let variable: Variable | null = null;
  let isOnStack = false;
  if (op === Op.Local) {
    if (operand.kind > LocalKind.Parameter) variable = operand;
    isOnStack = operand.kind === LocalKind.Stack;
  } else if (op === Op.Field) variable = variableInField(node);
  return {
    op,
    operand,
    type,
    offset,
    parent,
    firstKid: null,
    variable,
    isOnStack,
    owner: null,
    byOperands: null,
    byVariables: null,
  } as Item;
}

function statementOf(root: Node): Statement {
  const items = [itemOf(root, null)];
  if (root.kids.length === 0) return items;
  const nodes = [root];
  for (let i = 0; i < nodes.length; i++) {
    const { kids } = nodes[i];
    const parent = items[i];
    for (let k = 0; k < kids.length; k++) {
      const item = itemOf(kids[k], parent);
      if (k === 0) parent.firstKid = item;
      items.push(item);
      nodes.push(kids[k]);
    }
  }
  return items;
}

export function statementsOf({ kids }: Node, statements: Statement[] = []): Statement[] {
  for (let i = 0; i < kids.length; i++) {
    const { op } = kids[i];
    if (op === Op.Block || (op >= Op.Try && op <= Op.Fault)) statementsOf(kids[i], statements);
    else if (op !== Op.Nop && op !== Op.Label) statements.push(statementOf(kids[i]));
  }
  return statements;
}

/** A closure serves a whole scope, and not one construct. */
export function holdsClosure({ variable, type }: Item): boolean {
  const def = variable === null ? null : type.withoutRef.def;
  return def !== null && def.declaring !== null && isGeneratedType(def);
}

/** The place that a statement stores to. */
export function placeOf(statement: Statement): Item | null {
  const root = statement[0];
  return root.op === Op.Assign ? root.firstKid : null;
}

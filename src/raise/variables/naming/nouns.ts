// The one word or name by which people would refer to an expression.

import { LocalKind } from '../../../ir/body.ts';
import { type Node, type NodeOf, Op } from '../../../ir/node.ts';
import { ConditionalAccess, Element } from '../../../ir/parts.ts';
import { Known } from '../../../symbols/known.ts';
import { Action, readMethodName } from './methods.ts';
import { namesOfType } from './types.ts';
import { camelCase, plainName, remembered, singular } from './words.ts';

/** The expression without the conversions, awaits and the like that leave it the same thing. */
export function core(value: Node): Node {
  let node = value;
  for (;;) {
    switch (node.op) {
      case Op.Await:
      case Op.AddressOf:
      case Op.Deref:
      case Op.Convert:
      case Op.Box:
      case Op.Unbox:
      case Op.Cast:
      case Op.As:
      case Op.Unwrap:
      case Op.Lifted:
      case Op.Coalesce:
      case Op.CoalesceAssign:
      case Op.Initializer:
      case Op.Reordered:
        node = node.kids[0];
        break;
      case Op.Call:
        if (node.kids.length === 0 || readMethodName(node.operand).action !== Action.Keeps) return node;
        node = node.kids[0];
        break;
      case Op.New:
        if (node.type.known !== Known.Nullable || node.kids.length === 0) return node;
        node = node.kids[0];
        break;
      case Op.ConditionalAccess: {
        const access = core(node.kids[ConditionalAccess.Access]);
        if (access.op !== Op.Local) return access;
        node = node.kids[ConditionalAccess.Receiver];
        break;
      }
      default:
        return node;
    }
  }
}

export const propertyName = remembered((accessor) => plainName(accessor.slice(accessor.indexOf('et_', accessor.lastIndexOf('.')) + 3)));

export function isIndexer({ operand, kids }: NodeOf<Op.Property>): boolean {
  return kids.length > (operand.isStatic ? 0 : 1);
}

/** The name of a field or property. Those of tuples' elements, and those too short to mean anything, are left out. */
export function memberName(node: NodeOf<Op.Field | Op.Property>): string {
  const name = node.op === Op.Field ? plainName(node.operand.name) : propertyName(node.operand.name);
  return name.length === 5 && /^item\d/.test(name) ? '' : name;
}

/** Empty if there is none. `depth` bounds the way down a chain of calls or indexes. */
export function nounOf(value: Node, depth = 3): string {
  const node = core(value);
  if (depth === 0) return '';
  switch (node.op) {
    case Op.Local:
      return node.operand.kind === LocalKind.This ? '' : plainName(node.operand.name || node.operand.likelyName);
    case Op.Field:
      return memberName(node);
    case Op.Property: {
      if (isIndexer(node)) return keyOf(node) || singular(nounOf(node.kids[0], depth - 1));
      const name = memberName(node);
      return name === 'value' && node.kids.length > 0 && node.operand.owner.args.length === 1 ? nounOf(node.kids[0], depth - 1) : name;
    }
    case Op.Element:
    case Op.ImplicitIndex:
      return singular(nounOf(node.kids[Element.Array], depth - 1));
    case Op.Length:
      return 'length';
    case Op.TypeOf:
      return namesOfType(node.operand).full;
    case Op.Call: {
      const { action, noun } = readMethodName(node.operand);
      if (action === Action.Picks && node.kids.length > 0) return singular(nounOf(node.kids[0], depth - 1));
      return action === Action.Yields || action === Action.Reads ? noun : '';
    }
    default:
      return '';
  }
}

const keyName = remembered((text) => {
  if (!/^[A-Za-z][\w-]{1,27}$/.test(text)) return '';
  const words = text.replaceAll('-', '_');
  return plainName(words.includes('_') ? words.toUpperCase() : words);
});

/** The string constant that a call or an indexer looks something up by, as a name: `workerId` for `data["WorkerId"]`. */
export function keyOf({ kids }: Node): string {
  for (let i = 0; i < kids.length && i < 2; i++) {
    const { op, operand } = kids[i];
    if (op === Op.Const && typeof operand === 'string') return keyName(operand);
  }
  return '';
}

/** The name of the enum member that a constant is, where it stands beside a value of that enum. */
export function enumMemberName(value: Node, constant: Node): string {
  const type = value.type.withoutNullable;
  if (constant.op !== Op.Const || !type.isEnum) return '';
  return camelCase(type.def?.fields.find((field) => field.isConst && field.constant === constant.operand)?.name ?? '');
}

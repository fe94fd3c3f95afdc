import { type Node, Op } from '../../ir/node.ts';
import { Instance } from '../../ir/parts.ts';
import type { Entity } from '../../symbols/entity.ts';
import type { Method } from '../../symbols/members.ts';

/**
 * The name of the part that a deconstruction gives to `variable`: the tuple element's or the `Deconstruct` parameter's. Empty if there
 * is none.
 */
export function partName(places: Node, value: Node | null, variable: Node): string {
  const index = places.kids.indexOf(variable);
  if (index < 0) return places.kids.map((kid) => (kid.op === Op.Tuple ? partName(kid, null, variable) : '')).join('');
  const method = places.operand as Method | null;
  if (method !== null) return method.parameters[index + (method.isStatic ? 1 : 0)].name;
  const names = value && declarationOf(value)?.attribute('System.Runtime.CompilerServices.TupleElementNamesAttribute')?.args[0]?.value;
  const name = Array.isArray(names) ? names[index]?.value : null;
  return typeof name === 'string' ? name : '';
}

/**
 * The field or return value whose attribute may name the value's tuple elements. That attribute lists the outermost tuple's names
 * first, and those are used.
 */
function declarationOf(value: Node): Entity | null {
  if (value.op === Op.Field) return value.operand.definition;
  if (value.op === Op.Call || value.op === Op.Property) {
    const method = value.operand;
    const isOfReceiver = method.signature.returnType.parameter !== null && value.kids.length > 0;
    return isOfReceiver ? declarationOf(value.kids[Instance.Receiver]) : method.isMissing ? null : method.returnParameter;
  }
  return value.op === Op.Await || value.op === Op.Element || value.op === Op.AddressOf || value.op === Op.Deref
    ? declarationOf(value.kids[0])
    : null;
}

// Whether two nodes name the same place, as both `a.b` do in `a.b = a.b + 1`.

import { Inlining } from './body.ts';
import { methodOf, variableOf } from './expect.ts';
import { isStackLoad, isThis, sameTree } from './match.ts';
import { Flag, type Node, Op } from './node.ts';

export function isPlace({ op }: Node): boolean {
  return op >= Op.Local && op <= Op.Property;
}

/** Whether the two name the same variable, field, property or element, ignoring their operands. */
export function isSameMember(place: Node, read: Node): boolean {
  if (place.op !== read.op || place.type !== read.type || place.kids.length !== read.kids.length) return false;
  if (place.op === Op.Local)
    return place.operand.whole === variableOf(read).whole && place.operand.inlining !== Inlining.Free && !place.type.isByRef;
  if (place.op !== Op.Property) return place.operand === read.operand;
  // An override may declare only one of the accessors.
  const method = methodOf(read);
  const isRelated =
    place.operand.owner === method.owner || (method.isVirtual && !method.owner.isInterface && !place.operand.owner.isInterface);
  return isRelated && place.operand.property?.name === method.property?.name && place.has(Flag.Virtual) === read.has(Flag.Virtual);
}

/** Whether the compiler evaluates this operand of a target again rather than saving it. */
export function isRepeated(place: Node, operand: Node): boolean {
  if (place.op === Op.Deref) return operand.op === Op.Local && operand.type.isByRef && operand.operand.inlining !== Inlining.Free;
  return operand.op === Op.Const || isThis(operand);
}

/** Whether `read` reads `place`, and the compiler needs no temporary to do both. */
export function isSimpleTarget(place: Node, read: Node): boolean {
  if (!isPlace(place) || place.op === Op.Element || !isSameMember(place, read)) return false;
  for (let i = 0; i < place.kids.length; i++) {
    const operand = place.kids[i];
    if (!(isRepeated(place, operand) || (i === 0 && isStackLoad(operand))) || !sameTree(operand, read.kids[i])) return false;
  }
  return true;
}

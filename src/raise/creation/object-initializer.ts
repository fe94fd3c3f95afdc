//   s = new T(); s.A = a; M(s);                  =>    M(new T { A = a });
//   s = r.<Clone>$(); s.A = a; M(s);             =>    M(r with { A = a });
//   t = point; t.X = x; M(t);                    =>    M(point with { X = x });

import { isRecordAsCompiled } from '../../compiler/shapes/records.ts';
import { LanguageVersion } from '../../csharp/language.ts';
import { Feature, Inlining, type Local } from '../../ir/body.ts';
import { store } from '../../ir/build.ts';
import { dropAddress, dropLoad, retire } from '../../ir/counts.ts';
import { findFirstUse, type Use } from '../../ir/evaluation-order.ts';
import { assignedVariable } from '../../ir/expect.ts';
import { isCall, storedLocal } from '../../ir/match.ts';
import { NO_KIDS, NOP, Node, Op } from '../../ir/node.ts';
import { InitializerFlag } from '../../ir/op-flags.ts';
import { AddressOf, Assign, Initializer, Instance, Unary } from '../../ir/parts.ts';
import { mayBeTemporary } from '../../ir/temporaries.ts';
import { contains } from '../../ir/walk.ts';
import { GenericParamFlags, TypeFlags } from '../../metadata/flags.ts';
import { Known } from '../../symbols/known.ts';
import type { Type } from '../../symbols/type.ts';
import { Clue } from '../clues.ts';
import type { Cursor } from '../cursor.ts';
import type { ExpressionRule, StatementRule } from '../pass.ts';
import { InitializerItems } from './initializer-items.ts';
import { isSurelyTemporary, putValue, takesValue } from './temporaries.ts';

export const objectInitializer: StatementRule<Op.Assign> = {
  name: 'object initializer',
  needs: Feature.Locals,
  construct: 'initializers',
  on: [Op.Assign],
  given: Clue.StoredOnce | Clue.UsedAgain,
  apply(cursor) {
    const next = cursor.next;
    if (next.op !== Op.Assign && (next.op !== Op.Call || next.operand.name !== 'Add')) return false;
    const local = assignedVariable(cursor.current);
    const value = cursor.current.kids[Assign.Value];
    const original = cursor.body.has(Feature.Generated) && cursor.context.settings.raises('records') ? clonedRecord(value) : null;
    const isNew = value.op === Op.New || (value.op === Op.Default && isMadeAsDefault(local.type, cursor)) || isNewOfTypeParameter(value);
    const isCopy = !isNew && local.addresses > 0 && local.type.isValueType && cursor.context.settings.version >= LanguageVersion.CSharp10;
    if ((!isNew && !isCopy && original === null) || value.type !== local.type) return false;
    const items = new InitializerItems(cursor, local, value.type, !isNew);
    if (items.count === 0 || items.leavesIndex || (isNew && items.leavesRequired(value))) return false;
    if (items.mayBeHidden && !items.isObligatory && !holdsOnlyExpressions(cursor)) return false;
    const remaining = local.uses - items.count;
    const use = local.inlining !== Inlining.Free && remaining === 1 ? findFirstUse(cursor.at(items.end), local) : null;
    const isInlined = use !== null && takesValue(use) && (items.isObligatory || isCompilers(cursor, local, use, items, isCopy));
    if (local.inlining !== Inlining.Free && !isInlined && !items.isObligatory) return false;
    for (let i = 1; i < items.end; i++) if (storedLocal(cursor.at(i)) === null) dropMention(cursor.at(i), local);
    const folded = new Node(Op.Initializer, value.type, null, [original ?? value, ...items.build()])
      .with(isNew ? 0 : InitializerFlag.With)
      .at(value);
    if (isInlined) {
      putValue(use, folded);
      retire(local);
      cursor.replace(items.end);
    } else cursor.replace(items.end, store(local, folded));
    return true;
  },
};

/** Whether the code comes from field initializers or from the arguments of another constructor, where the author had no statements. */
function holdsOnlyExpressions(cursor: Cursor): boolean {
  const { method } = cursor.body;
  if (method.isStaticConstructor) return (method.declaring.flags & TypeFlags.BeforeFieldInit) !== 0;
  if (!method.isConstructor) return false;
  const isChained = (node: Node): boolean => node.op === Op.Call && node.operand.isConstructor && !node.operand.owner.isValueType;
  for (let distance = 1; cursor.at(distance) !== NOP; distance++) if (contains(cursor.at(distance), isChained)) return true;
  return false;
}

/** Whether `new T()` is `default(T)`. From C# 10 a struct may have a constructor without parameters, which `new` would run. */
function isMadeAsDefault({ def, isValueType }: Type, { context }: Cursor): boolean {
  if (!isValueType || def === null) return isValueType;
  if (def.isMissing) return context.settings.version < LanguageVersion.CSharp10;
  return !def.methodsNamed('.ctor').some((method) => method.parameterCount === 0);
}

function dropMention(item: Node, local: Local): void {
  if (contains(item, (node) => node.op === Op.AddressOf && node.kids[AddressOf.Place].operand === local)) dropAddress(local);
  else dropLoad(local);
}

/**
 * Whether the slot in which the object is built is the compiler's. The author's variable would give the same instructions, so this
 * goes by how slots are shared.
 */
function isCompilers(cursor: Cursor, local: Local, use: Use, items: InitializerItems, isCopy: boolean): boolean {
  const { body, context } = cursor;
  if (!mayBeTemporary(local)) return false;
  if (isSurelyTemporary(cursor, local, use)) return true;
  if (isCopy && !local.type.def?.methodsNamed('PrintMembers').length) return false;
  if (local.type.isReferenceType) return !context.compiler.isDebugBuild || context.compiler.buildsInSlots;
  const hasRival = body.locals.some(
    (other) => other.type === local.type && other.whole !== local.whole && other.index >= 0 && other.stores + other.uses === 0,
  );
  for (let i = 1; i < items.end && hasRival; i++)
    if (contains(cursor.at(i), (node) => node.type === local.type && node.op !== Op.Local)) return true;
  return !hasRival;
}

/** `new T()` */
function isNewOfTypeParameter(node: Node): boolean {
  if (node.op !== Op.Call || node.kids.length > 0 || !isCall(node, Known.Activator, 'CreateInstance')) return false;
  return ((node.type.parameter?.flags ?? 0) & (GenericParamFlags.DefaultConstructor | GenericParamFlags.ValueType)) !== 0;
}

/** The record in `(T)record.<Clone>$()`; the cast is there unless the method's return type is covariant. */
function clonedRecord(node: Node): Node | null {
  const call = node.op === Op.Cast ? node.kids[Unary.Operand] : node;
  if (call.op !== Op.Call || call.kids.length !== 1 || call.operand.name !== '<Clone>$') return null;
  if (!isRecordAsCompiled(call.operand.declaring)) return null;
  const record =
    call.kids[Instance.Receiver].op === Op.Box ? call.kids[Instance.Receiver].kids[Unary.Operand] : call.kids[Instance.Receiver];
  return call === node || record.type === node.type ? record : null;
}

/** `r.<Clone>$()` alone is `r with { }`. */
export const bareClone: ExpressionRule<Op.Call | Op.Cast> = {
  name: 'bare clone',
  needs: Feature.Generated,
  construct: 'records',
  on: [Op.Call, Op.Cast],
  apply(node) {
    const [inner] = node.kids;
    if (node.op === Op.Cast)
      return inner.op === Op.Initializer &&
        inner.has(InitializerFlag.With) &&
        inner.kids.length === 1 &&
        inner.kids[Initializer.Creation].type === node.type
        ? copyOf(inner.kids[Initializer.Creation], node)
        : null;
    const record = clonedRecord(node);
    return record && copyOf(record, node);
  },
};

function copyOf(record: Node, { type }: Node): Node {
  return new Node(Op.Initializer, type, null, [record]).with(InitializerFlag.With);
}

/** `new T()` is an Initializer with no items, whose creation is `default(T)`. */
export const typeParameterCreation: ExpressionRule<Op.Call> = {
  name: 'new T()',
  needs: Feature.Activator,
  on: [Op.Call],
  apply: (node) =>
    isNewOfTypeParameter(node) ? new Node(Op.Initializer, node.type, null, [new Node(Op.Default, node.type, null, NO_KIDS)]) : null,
};

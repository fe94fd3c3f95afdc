//   e = items.GetEnumerator(); try { while (e.MoveNext()) { x = e.Current; body } } finally { dispose e }
//       =>    foreach (T x in items) { body }
//
// `await foreach` has `GetAsyncEnumerator`, and awaits `MoveNextAsync` and `DisposeAsync`.

import { LanguageVersion } from '../../csharp/language.ts';
import { Operand } from '../../csharp/operand.ts';
import { isUsableExtension } from '../../csharp/static-classes.ts';
import { Feature, type Local } from '../../ir/body.ts';
import { dereference, statement } from '../../ir/build.ts';
import { addLoad, retire } from '../../ir/counts.ts';
import { isBareReturn, isThis, storedLocal } from '../../ir/match.ts';
import { Flag, NOP, type Node, type NodeOf, Op } from '../../ir/node.ts';
import { AddressOf, Assign, Instance, Try, Unary, While } from '../../ir/parts.ts';
import { isUnnamed } from '../../ir/temporaries.ts';
import { mentions } from '../../ir/walk.ts';
import { Access } from '../../metadata/flags.ts';
import { Known } from '../../symbols/known.ts';
import type { Method } from '../../symbols/members.ts';
import { type Type, TypeKind } from '../../symbols/type.ts';
import { Clue } from '../clues.ts';
import { siteOf } from '../creation/countable.ts';
import type { Cursor } from '../cursor.ts';
import type { StatementRule } from '../pass.ts';
import { Disposal, disposalOf, finallyStatements, hasOnlyDefaults, implementsKnown, isTryFinally, receiverVariable } from './disposal.ts';
import { canBeVariable, findElementRead, takeVariable } from './iteration-variable.ts';

export const foreachEnumerator: StatementRule<Op.Assign> = {
  name: 'foreach over an enumerator',
  precedes: {
    using: 'The `try` that disposes of the enumerator would become a `using` round a `while`.',
  },
  needs: Feature.Enumerator,
  construct: 'foreach',
  on: [Op.Assign],
  given: Clue.Structured | Clue.Variable | Clue.OfCall,
  apply: (cursor) => foldLoop(cursor, cursor.current, false),
};

/** Visual Basic gets the enumerator inside the `try`. */
export const foreachInsideTry: StatementRule<Op.Try> = {
  name: 'foreach that starts inside its try',
  needs: Feature.Enumerator,
  construct: 'foreach',
  on: [Op.Try],
  given: Clue.Structured,
  apply(cursor) {
    const [start = NOP] = cursor.current.kids[Try.Body].kids;
    return start.op === Op.Assign && start.kids[Assign.Value].op === Op.Call && foldLoop(cursor, start, true);
  },
};

function foldLoop(cursor: Cursor, start: Node, startsInside: boolean): boolean {
  const source = start.kids[Assign.Value];
  if (source.op !== Op.Call) return false;
  const isAsync = source.operand.name === 'GetAsyncEnumerator';
  const enumerator = isAsync || source.operand.name === 'GetEnumerator' ? storedLocal(start) : null;
  if (enumerator === null || !isUnnamed(enumerator) || enumerator.stores !== 1 || enumerator.type !== source.type) return false;
  const next = cursor.at(startsInside ? 0 : 1);
  const isGuarded = isTryFinally(next);
  const statements = isGuarded ? next.kids[Try.Body].kids.slice(startsInside ? 1 : 0) : [next];
  // Before C# 5, the closure of a captured variable was made once, just before the loop.
  const closure = statements[0]?.op === Op.Scope ? statements.splice(0, 1) : [];
  const [loop = NOP, ...rest] = statements;
  if (loop.op !== Op.While || !advances(loop.kids[While.Condition], enumerator, isAsync, cursor) || !rest.every(isJump) || rest.length > 1)
    return false;
  const disposal = isGuarded ? disposalOf(finallyStatements(next), enumerator, cursor) : Disposal.None;
  if ((isGuarded && disposal === Disposal.None) || !isDisposedAsUsual(enumerator.type, disposal, isAsync, cursor)) return false;
  if (enumerator.uses !== 2 + (isGuarded ? mentions(next.kids[Try.FirstHandler], enumerator) : 0)) return false;
  const content = loop.kids[While.Body];
  const read = findElementRead(content, enumerator);
  if (read === null || !isCurrent(read.node, enumerator.type, cursor) || !canBeVariable(read, cursor)) return false;
  const collectionType = enumerableType(source, cursor);
  if (collectionType === null) return false;

  const [receiver] = source.kids;
  const collection =
    receiver.op === Op.AddressOf ? receiver.kids[AddressOf.Place] : receiver.type.isByRef ? dereference(receiver) : receiver;
  const elementType = read.node.type.withoutRef;
  const raised = statement(Op.Foreach, [collection, takeVariable(read, content, cursor), content], {
    element: elementType,
    collection: collectionType,
    extension: source.operand.isStatic ? source.operand : null,
  }).at(start);
  if (receiver.op === Op.AddressOf && collection.op === Op.Local) addLoad(collection.operand);
  retire(enumerator);
  // Only a variable that held the new object makes this call a virtual one.
  if (receiver.op === Op.New && source.has(Flag.Virtual) && (!source.operand.isVirtual || source.operand.isFinal))
    receiver.with(Flag.Materialized);
  cursor.replace(startsInside ? 1 : 2, ...closure, raised.with(isAsync ? Flag.Async : 0), ...rest);
  return true;
}

/** Whether it is a jump that came after the loop, and that the compiler merged with the `leave` of the try block. */
function isJump(node: Node): boolean {
  return node.op === Op.Goto || node.op === Op.Break || node.op === Op.Continue || isBareReturn(node);
}

/** Whether the member is found on the type itself, rather than through an interface that a class implements. */
function isOwnMember({ owner, access }: Method, type: Type): boolean {
  return (access === Access.Public && (!owner.isInterface || type.isInterface || type.kind === TypeKind.Parameter)) || type.isPartlyUnknown;
}

function advances(condition: Node, enumerator: Local, isAsync: boolean, cursor: Cursor): boolean {
  const call = isAsync ? (condition.op === Op.Await ? condition.kids[Unary.Operand] : NOP) : condition;
  if (call.op !== Op.Call || call.operand.name !== (isAsync ? 'MoveNextAsync' : 'MoveNext') || call.operand.isStatic) return false;
  return (
    receiverVariable(call.kids[Instance.Receiver]) === enumerator &&
    hasOnlyDefaults(call) &&
    isOwnMember(call.operand, enumerator.type) &&
    !isHidden(call.operand, enumerator.type, cursor)
  );
}

/** Whether the enumerator's type has another method that `foreach` would call in place of this inherited one. */
function isHidden(method: Method, type: Type, { body, context: { binder } }: Cursor): boolean {
  if (method.owner === type || type.known === Known.IEnumeratorOfT) return false;
  const found = binder.resolveCall(siteOf(body), new Operand(type), method.name, []).best?.method;
  return found !== undefined && binder.originalOf(found) !== binder.originalOf(method);
}

function isCurrent(node: Node, type: Type, cursor: Cursor): boolean {
  if (node.op !== Op.Property || node.operand.name !== 'get_Current' || node.kids.length !== 1 || !isOwnMember(node.operand, type))
    return false;
  return (
    node.operand.owner === type ||
    type.isPartlyUnknown ||
    cursor.context.binder.bindsToMember(siteOf(cursor.body), new Operand(type), node.operand)
  );
}

/** Whether `foreach` would do the same with an enumerator of this type once the loop is over. */
function isDisposedAsUsual(type: Type, disposal: Disposal, isAsync: boolean, cursor: Cursor): boolean {
  const { binder, settings } = cursor.context;
  const hasMethod = (name: string): boolean => binder.lookup(siteOf(cursor.body), new Operand(type), name, 0, true).methods.length > 0;
  if (isAsync) {
    if (settings.version < LanguageVersion.CSharp8) return false;
    return (
      disposal === Disposal.Async ||
      (disposal === Disposal.None && !implementsKnown(type, Known.IAsyncDisposable) && !hasMethod('DisposeAsync'))
    );
  }
  if (disposal === Disposal.Static) return !type.def?.isByRefLike || settings.version >= LanguageVersion.CSharp8;
  const isClosed = type.isValueType || type.def?.isSealed === true;
  if (implementsKnown(type, Known.IDisposable) || !isClosed) return disposal === Disposal.Tested && !type.isValueType;
  return disposal === Disposal.None && !type.isPartlyUnknown && !(type.def?.isByRefLike && hasMethod('Dispose'));
}

/** The type that the collection must be written as, for `foreach` to make this call; null if none does. */
function enumerableType(call: NodeOf<Op.Call>, cursor: Cursor): Type | null {
  const method = call.operand;
  const [receiver] = call.kids;
  if (receiver === undefined || !hasOnlyDefaults(call) || receiver.type.isPointer) return null;
  const type = receiver.op === Op.Box ? receiver.operand : receiver.type.withoutRef;
  if (method.isStatic) return picksExtension(type, method, cursor) ? type : null;
  if (isThis(receiver) && method.isVirtual && !call.has(Flag.Virtual) && !type.isValueType && method.owner !== type) return null;
  // A struct that is boxed first is enumerated as a copy.
  const isCopy = receiver.op === Op.Box && !type.isReferenceType;
  if (!isCopy && picks(type, method, cursor)) return type;
  return !receiver.type.isByRef && picks(method.owner, method, cursor) ? method.owner : null;
}

/** Whether `foreach` over this type uses an index and no enumerator. */
export function isIndexed(type: Type): boolean {
  return type.kind === TypeKind.Array || type.known === Known.String || type.known === Known.Span || type.known === Known.ReadOnlySpan;
}

function picks(type: Type, method: Method, cursor: Cursor): boolean {
  if (isIndexed(type) || type.kind === TypeKind.Null) return false;
  if (type.isPartlyUnknown) return type === method.owner || !method.owner.isInterface || type.isInterface;
  if (method.access !== Access.Public) return false;
  if (type === method.owner) return true;
  const { binder } = cursor.context;
  const found = binder.resolveCall(siteOf(cursor.body), new Operand(type), method.name, []).best?.method;
  if (found && !found.isStatic && found.access === Access.Public) return binder.originalOf(found) === binder.originalOf(method);
  const { known } = method.owner;
  const faces = type.allInterfaces.filter((face) => face.known === (known === Known.IAsyncEnumerable ? known : Known.IEnumerableOfT));
  return known === Known.IEnumerable ? faces.length === 0 : faces.length === 1 && faces[0] === method.owner;
}

function picksExtension(type: Type, method: Method, cursor: Cursor): boolean {
  const { binder, settings } = cursor.context;
  if (settings.version < LanguageVersion.CSharp9 || !isUsableExtension(method) || isIndexed(type)) return false;
  if (implementsKnown(type, method.name === 'GetEnumerator' ? Known.IEnumerable : Known.IAsyncEnumerable)) return false;
  return binder.resolveCall(siteOf(cursor.body, [method.declaring.namespace]), new Operand(type), method.name, []).best?.method === method;
}

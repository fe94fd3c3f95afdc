// IL may call a virtual method without dispatch, as Visual Basic's `MyClass` does. C# has only `base.` for that, and
// otherwise calls through the method's address.

import { isWord } from '../../csharp/identifiers.ts';
import { LanguageVersion } from '../../csharp/language.ts';
import { cast, comment, invoke, keywordCall, member, name, prefix, type Syntax } from '../../csharp/syntax.ts';
import { LocalKind } from '../../ir/body.ts';
import { dereference, heldAs } from '../../ir/build.ts';
import { isThis } from '../../ir/match.ts';
import { Flag, NO_KIDS, Node, type NodeOf, Op } from '../../ir/node.ts';
import { Deref, Instance, Unary } from '../../ir/parts.ts';
import { mayWriteThis } from '../../ir/struct-writes.ts';
import { StackKind, stackKind } from '../../ir/typing.ts';
import { Known } from '../../symbols/known.ts';
import type { Method } from '../../symbols/members.ts';
import { overriderOf } from '../../symbols/overrides.ts';
import { Type } from '../../symbols/type.ts';
import { explicitlyImplemented } from '../declarations/modifiers.ts';
import type { BodyEmitter } from './emitter.ts';
import { Expr } from './expr.ts';
import { mayBeHidden } from './hidden-members.ts';
import { token } from './tokens.ts';

/** A use of a method that may or may not go through virtual dispatch. */
type Dispatched = NodeOf<Op.Call | Op.Property | Op.Delegate>;

/** A struct boxes its `this` to call a method of its base. */
function receiverOf({ kids }: Node): Node {
  const receiver = kids[Instance.Receiver];
  return receiver.op === Op.Box && receiver.kids[Unary.Operand].op === Op.Deref && isThis(receiver.kids[Unary.Operand].kids[Deref.Address])
    ? receiver.kids[Unary.Operand].kids[Deref.Address]
    : receiver;
}

function isUndispatched(node: Dispatched): boolean {
  return !node.has(Flag.Virtual) && node.constrained === null && !node.operand.isStatic && !node.operand.owner.isValueType;
}

/** Whether the plain spelling of a call, accessor or delegate, with `base.` where that fits, might reach another method. */
export function skipsOverrides(em: BodyEmitter, node: Dispatched): boolean {
  const method = node.operand;
  if (!method.isVirtual || !isUndispatched(node) || method.isFinal || method.declaring.isSealed) return false;
  if (method.owner.isInterface) return true;
  const receiver = receiverOf(node);
  // An override in another assembly may have been added after the input was compiled, so only one in the input counts.
  if (isThis(receiver) && method.declaring !== em.currentType)
    return overriderOf(em.currentType?.baseType ?? null, method)?.module === em.system.main;
  const type = receiver.op === Op.Box ? receiver.operand : receiver.type;
  return !(receiver.op === Op.New || type.def?.isSealed) || overriderOf(type, method) !== null;
}

/**
 * Whether a call on `this` must be written with `base.`. If it skips virtual dispatch in a way that `base.` cannot, it is reported as
 * a mismatch.
 */
export function isBaseAccess(em: BodyEmitter, node: Dispatched): boolean {
  const method = node.operand;
  if (!(method.isVirtual || method.isMissing) || !isUndispatched(node)) return false;
  if (skipsOverrides(em, node)) em.mismatch(`the IL calls ${nameOf(method)} without virtual dispatch`);
  if (!isThis(receiverOf(node)) || method.declaring === em.currentType || method.owner.isInterface) return false;
  if (method.isMissing) return em.currentType === null || !mayBeHidden(em, em.currentType.type, method);
  return method.isVirtual && (!method.isFinal || method.isOverride);
}

function nameOf(method: Method): string {
  return `${method.declaring.name}.${method.name}`;
}

function entryPoint(em: BodyEmitter, method: Method): Syntax {
  if (!method.isStatic) em.scope.remarks.push(comment(`This calls ${nameOf(method)} itself, and none of its overrides.`));
  const handle = token(em, new Node(Op.Token, em.known(Known.RuntimeMethodHandle), method, NO_KIDS));
  return invoke(member(handle.syntax, name('GetFunctionPointer')), []);
}

/**
 * Whether the method can be called through its address. Generic methods and those of interfaces cannot, as they take a hidden
 * argument.
 */
function hasPlainEntryPoint(em: BodyEmitter, method: Method): boolean {
  return method.typeArguments.length === 0 && !method.isVarArg && !method.owner.isInterface && !em.isInTree;
}

/** A call that skips overrides, or null if it is an ordinary one or cannot be written. `args` start with the receiver. */
export function directCall(em: BodyEmitter, node: NodeOf<Op.Call | Op.Property>, args: readonly Node[] = node.kids): Expr | null {
  if (!skipsOverrides(em, node)) return null;
  const method = node.operand;
  const { returnType } = method;
  const [receiver] = args;
  // A struct is returned through a hidden argument, whose place differs between static and instance methods.
  const returnsStruct = stackKind(returnType) === StackKind.Object && !returnType.isReferenceType && returnType.known !== Known.Void;
  const isImplied = receiver.op === Op.Current || (receiver.op === Op.Local && receiver.operand.kind === LocalKind.Placeholder);
  if (returnsStruct || isImplied || !hasPlainEntryPoint(em, method) || em.version < LanguageVersion.CSharp9) return null;
  return callByAddress(em, method, [method.owner, ...method.parameterTypes], args);
}

/**
 * A call of a reference's static method whose name C# cannot spell, such as F#'s `FSharpType.IsRecord.Static`. Null for any other.
 * A reference that is exported too gets the same new name as the call.
 */
export function unspellableCall(em: BodyEmitter, { operand: method, kids, constrained }: NodeOf<Op.Call>): Expr | null {
  const { module } = method;
  if (module === em.system.main || method.isMissing || isWord(method.name)) return null;
  const { isLoweredView, exportedReferences } = em.context.settings;
  if (isLoweredView || exportedReferences.includes(module.name) || constrained !== null || method.isVarArg) return null;
  return em.version < LanguageVersion.CSharp9 || em.isInTree ? null : callByAddress(em, method, method.parameterTypes, kids);
}

function callByAddress(em: BodyEmitter, method: Method, parameterTypes: readonly Type[], args: readonly Node[]): Expr {
  const { returnType } = method;
  const type = Type.functionPointer(
    { ...method.signature, genericArity: 0, header: 0, modifiers: [], returnType, parameterTypes },
    em.system.functionPointers,
  );
  return new Expr(callThrough(em, cast(em.scope.type(type), entryPoint(em, method)), type, args), returnType.withoutRef);
}

/** A delegate that skips overrides. Its constructor takes the method's address, and only reflection can call that. */
export function directDelegate(em: BodyEmitter, node: NodeOf<Op.Delegate>): Expr | null {
  if (!skipsOverrides(em, node) || !hasPlainEntryPoint(em, node.operand)) return null;
  const type = em.scope.type(node.type);
  const args = [keywordCall('typeof', type), em.value(node.kids[Instance.Receiver], em.known(Known.Object)), entryPoint(em, node.operand)];
  return new Expr(cast(type, invoke(em.staticMember('System', 'Activator', 'CreateInstance'), args)), node.type);
}

/** An explicit implementation has no name in C#, so a use of one becomes a use of the interface's member. */
export function throughInterface<N extends Dispatched>(em: BodyEmitter, node: N): N {
  const method = node.operand;
  const implemented = method.isFinal && !method.isStatic ? explicitlyImplemented(method.definition) : null;
  if (implemented === null) return node;
  const { owner, typeArguments } = method;
  const face = implemented.owner.substitute(owner.args, typeArguments);
  const target = face.member(implemented.definition);
  let [receiver] = node.kids;
  if (!method.declaring.isSealed) em.mismatch(`the IL calls ${nameOf(method)} even where a subclass implements the interface again`);
  else if (receiver.type.isByRef) {
    if (mayWriteThis(method)) em.mismatch(`the IL calls ${nameOf(method)} on the variable, and not on a copy`);
    receiver = new Node(Op.Box, em.known(Known.Object), owner, [dereference(receiver, owner)]);
  }
  const called = typeArguments.length > 0 ? target.instantiate(typeArguments) : target;
  const rerouted = new Node(node.op, node.type, called, [heldAs(receiver, face), ...node.kids.slice(1)]);
  return rerouted.with(node.flags | Flag.Virtual).at(node) as N;
}

export function callThrough(em: BodyEmitter, pointer: Syntax, type: Type, given: readonly Node[]): Syntax {
  em.scope.usedUnsafe = true;
  const { parameterTypes = [], modifiers = [] } = type.signature ?? {};
  const args = parameterTypes.map((parameter, i) => {
    if (!parameter.isByRef) return em.value(given[i], parameter);
    const modifier = modifiers.find(({ position }) => position === i);
    const attribute = modifier ? em.body.method.module.typeNameAt(modifier.token) : '';
    return prefix(
      attribute.endsWith('.OutAttribute') ? 'out' : attribute.endsWith('.InAttribute') ? 'in' : 'ref',
      em.typed(given[i], parameter).syntax,
    );
  });
  return invoke(pointer, args);
}

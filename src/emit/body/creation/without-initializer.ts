// IL may set an `init` property anywhere, and may leave a `required` member unset. C# checks both, so where no object initializer
// fits, the constructor or the accessor is reached by reflection.
//
//   new T(a)      =>    (T)typeof(T).GetConstructor(…).Invoke(BindingFlags.DoNotWrapExceptions, null, new object[] { a }, null)
//   o.Init = v    =>    ((Action<T, V>)Delegate.CreateDelegate(typeof(Action<T, V>), typeof(T).GetMethod("set_Init", …)))(o, v)
//   s.Init = v    =>    s = s with { Init = v }

import { isInitAccessor } from '../../../compiler/init-accessors.ts';
import { requiredAfter } from '../../../compiler/required-members.ts';
import { LanguageVersion } from '../../../csharp/language.ts';
import { assign, cast, comment, invoke, Kind, keyword, keywordCall, member, NONE, name, syntax } from '../../../csharp/syntax.ts';
import { LocalKind } from '../../../ir/body.ts';
import { isThis } from '../../../ir/match.ts';
import { Flag, type Node, type NodeOf, Op } from '../../../ir/node.ts';
import { AddressOf, Instance } from '../../../ir/parts.ts';
import { mentions } from '../../../ir/walk.ts';
import { Known } from '../../../symbols/known.ts';
import { isAtLeastStandard21 } from '../../../symbols/target.ts';
import type { Type } from '../../../symbols/type.ts';
import { isWrittenAsInit } from '../../declarations/init-or-set.ts';
import { memberName } from '../../declarations/roles.ts';
import { exactly } from '../casts.ts';
import type { BodyEmitter } from '../emitter.ts';
import { Expr } from '../expr.ts';
import { reflected } from '../tokens.ts';

const BINDING_FLAGS = ['System.Reflection', 'BindingFlags'] as const;

function canBeBoxed(type: Type): boolean {
  return !type.isByRef && !type.hasPointer && !type.def?.isByRefLike;
}

/** Where initializers are lowered, the text is for reading and shows what the IL does. */
function mustCompile(em: BodyEmitter): boolean {
  return !em.isInTree && em.context.settings.raises('initializers');
}

/** A creation that has no initializer, or null if `new` is allowed for it. `order` gives the parameter of each argument. */
export function unrequiredCreation(em: BodyEmitter, node: NodeOf<Op.New>, order: readonly number[] | null): Expr | null {
  const { operand: ctor, type, kids } = node;
  if (requiredAfter(ctor).length === 0 || !mustCompile(em)) return null;
  if (ctor.module === em.system.main && em.version < LanguageVersion.CSharp11) return null;
  if (order !== null || ![type, ...ctor.parameterTypes].every(canBeBoxed)) {
    em.mismatch(`the IL creates a ${ctor.declaring.name} without setting its required members`);
    return null;
  }
  em.scope.remarks.push(comment(`No initializer sets the required members of this ${ctor.declaring.name}, so C# refuses \`new\`.`));
  const object = em.known(Known.Object);
  const values = kids.map((kid, i) => exactly(em, em.typed(kid, ctor.parameterTypes[i]), ctor.parameterTypes[i]).syntax);
  const args = syntax(Kind.NewArray, [em.scope.type(object), syntax(Kind.Arguments, [NONE]), syntax(Kind.Initializer, values)], 'new');
  const keepsExceptions = isAtLeastStandard21(em.system.main);
  if (!keepsExceptions) em.mismatch('in the IL, what the constructor throws is not wrapped in a TargetInvocationException');
  const flags = em.staticMember(...BINDING_FLAGS, keepsExceptions ? 'DoNotWrapExceptions' : 'Default');
  const made = invoke(member(reflected(em, node, ctor), name('Invoke')), [flags, keyword('null'), args, keyword('null')]);
  return new Expr(cast(em.scope.type(type), made), type);
}

/** Whether this is an `init` accessor, in a place where C# does not allow it to be called. */
function isRefusedHere(em: BodyEmitter, { operand: setter, kids }: NodeOf<Op.Property>): boolean {
  if (!isInitAccessor(setter) || setter.isStatic || !mustCompile(em)) return false;
  if (setter.module === em.system.main && !isWrittenAsInit(em.scope, setter.definition)) return false;
  const { method, parent } = em.body;
  return !(isThis(kids[Instance.Receiver]) && parent === null && (method.isConstructor || isInitAccessor(method)));
}

/** An assignment to an `init` property outside any initializer, or null if it is an ordinary one. `isUsed` is about its value. */
export function lateInit(em: BodyEmitter, place: NodeOf<Op.Property>, value: Node, isUsed: boolean): Expr | null {
  if (!isRefusedHere(em, place)) return null;
  const setter = place.operand;
  const written = isUsed ? null : setter.owner.isValueType ? withCopy(em, place, value) : throughDelegate(em, place, value);
  if (written === null) em.mismatch(`the IL calls ${setter.name} outside an initializer`);
  return written;
}

/** A copy will do for a variable that nothing else can reach meanwhile. */
function withCopy(em: BodyEmitter, { operand: setter, kids }: NodeOf<Op.Property>, value: Node): Expr | null {
  const [receiver] = kids;
  const variable = receiver.op === Op.AddressOf ? receiver.kids[AddressOf.Place] : receiver;
  if (receiver.op !== Op.AddressOf || variable.op !== Op.Local || kids.length > 1 || em.version < LanguageVersion.CSharp10) return null;
  if (variable.operand.isCaptured || variable.operand.isReferredTo || mentions(value, variable.operand) > 0) return null;
  const target = em.expression(variable);
  const item = assign(memberName(em.scope, setter.property ?? setter), em.value(value, setter.parameterTypes[0]));
  return target.spelled(assign(target.syntax, syntax(Kind.With, [target.syntax, syntax(Kind.Initializer, [item])])));
}

function throughDelegate(em: BodyEmitter, place: NodeOf<Op.Property>, value: Node): Expr | null {
  const setter = place.operand;
  const types = [setter.owner, ...setter.parameterTypes];
  const action = em.system.findType('System', `Action\`${types.length}`) ?? em.system.frameworkType('System', `Action\`${types.length}`);
  const [receiver, ...indexes] = place.kids;
  const isImplied = receiver.op === Op.Current || (receiver.op === Op.Local && receiver.operand.kind === LocalKind.Placeholder);
  // The delegate always calls the override.
  const isDispatched = place.has(Flag.Virtual) || !setter.isVirtual || setter.isFinal;
  if (!action || isImplied || !isDispatched || receiver.type.isByRef || !types.every(canBeBoxed)) return null;
  em.scope.remarks.push(comment(`This sets ${(setter.property ?? setter).name}, which C# allows only in an initializer.`));
  const type = em.scope.type(action.instantiate(types));
  const made = invoke(em.staticMember('System', 'Delegate', 'CreateDelegate'), [keywordCall('typeof', type), reflected(em, place, setter)]);
  const args = [receiver, ...indexes, value].map((node, i) => em.value(node, types[i]));
  return new Expr(invoke(cast(type, made), args), em.known(Known.Void));
}

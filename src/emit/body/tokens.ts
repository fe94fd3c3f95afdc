// `ldtoken`. C# cannot write it for a method or field, so the member is looked up by reflection, which gives the same handle.

import { accessorPrefix } from '../../compiler/names/members.ts';
import { Operator } from '../../csharp/operators.ts';
import { stringLiteral } from '../../csharp/print/literals.ts';
import { binary, invoke, Kind, keyword, keywordCall, literal, member, NONE, name, type Syntax, syntax } from '../../csharp/syntax.ts';
import { Flag, type Node } from '../../ir/node.ts';
import { Known } from '../../symbols/known.ts';
import { Field, type Method } from '../../symbols/members.ts';
import { compareVersions, projectTarget } from '../../symbols/target.ts';
import { Type, TypeKind } from '../../symbols/type.ts';
import { memberName } from '../declarations/roles.ts';
import type { BodyEmitter } from './emitter.ts';
import { Expr } from './expr.ts';
import { genericMethodSearch } from './method-search.ts';

function called(receiver: Syntax, method: string, ...args: Syntax[]): Syntax {
  return invoke(member(receiver, name(method)), args);
}

export function typeOf(em: BodyEmitter, node: Node, type: Type): Syntax {
  const written = keywordCall('typeof', node.has(Flag.Unbound) && type.def ? em.scope.unboundType(type.def) : em.scope.type(type));
  return type.isByRef ? called(written, 'MakeByRefType') : written;
}

/** A parameter's type as the definition of a generic method has it. */
function openType(em: BodyEmitter, node: Node, type: Type, method: Method): Syntax {
  const open = (part: Type): Syntax => openType(em, node, part, method);
  if (!mentionsMethodParameter(type)) return typeOf(em, node, type.substitute(method.owner.args, method.typeArguments));
  if (type.parameter) return invoke(em.staticMember('System', 'Type', 'MakeGenericMethodParameter'), [literal(`${type.parameter.index}`)]);
  if (type.def && type.args.length > 0)
    return called(keywordCall('typeof', em.scope.unboundType(type.def)), 'MakeGenericType', ...type.args.map(open));
  if (type.isByRef) return called(open(type.element), 'MakeByRefType');
  if (type.kind === TypeKind.Pointer) return called(open(type.element), 'MakePointerType');
  if (type.kind !== TypeKind.Array) throw new Error(`C# cannot name the handle of the generic method ${method}`);
  return called(open(type.element), 'MakeArrayType', ...(type.rank > 1 ? [literal(`${type.rank}`)] : []));
}

function mentionsMethodParameter(type: Type): boolean {
  if (type.parameter) return type.parameter.ofMethod;
  return type.def && type.kind !== TypeKind.Array && !type.isByRef && !type.isPointer
    ? type.args.some(mentionsMethodParameter)
    : type.element !== type && mentionsMethodParameter(type.element);
}

/** Whether the framework has `Type.MakeGenericMethodParameter`. */
function namesMethodParameters({ system }: BodyEmitter): boolean {
  const { family, version } = projectTarget(system.main);
  return family !== 'framework' && compareVersions(version, [2, 1]) >= 0;
}

/** An obfuscator may give an accessor any name, but the compiler names it after its property or event. */
function nameWhenRebuilt({ scope, system }: BodyEmitter, target: Field | Method): string {
  if (target.isMissing || target.module !== system.main) return target.name;
  const association = target instanceof Field || target.explicitOverrides.length > 0 ? null : target.association;
  const text = memberName(scope, association ?? target).text.replace(/^@/, '');
  return association && !(target instanceof Field) ? accessorPrefix(target) + text : text;
}

/** The `FieldInfo`, `MethodInfo` or `ConstructorInfo`. */
export function reflected(em: BodyEmitter, node: Node, target: Field | Method): Syntax {
  const owner = typeOf(em, node, target.owner);
  const flags = ['Public', 'NonPublic', target.isStatic ? 'Static' : 'Instance']
    .map((flag) => em.staticMember('System.Reflection', 'BindingFlags', flag))
    .reduce((all, flag) => binary(Operator.Or, all, flag));
  const text = literal(stringLiteral(nameWhenRebuilt(em, target)));
  if (target instanceof Field) return called(owner, 'GetField', text, flags);
  const { typeArguments } = target;
  let found =
    typeArguments.length > 0 && !namesMethodParameters(em)
      ? genericMethodSearch(em, owner, text, flags, target.definition)
      : methodBySignature(em, node, owner, text, flags, target);
  if (typeArguments.length > 0 && target !== target.definition)
    found = called(found, 'MakeGenericMethod', ...typeArguments.map((type) => typeOf(em, node, type)));
  return found;
}

function methodBySignature(em: BodyEmitter, node: Node, owner: Syntax, text: Syntax, flags: Syntax, target: Method): Syntax {
  const { typeArguments } = target;
  const parameterTypes =
    typeArguments.length > 0
      ? target.definition.parameterTypes.map((type) => openType(em, node, type, target))
      : target.parameterTypes.map((type) => typeOf(em, node, type));
  const items = syntax(Kind.Initializer, parameterTypes);
  const types = syntax(Kind.NewArray, [em.scope.type(em.known(Known.Type)), syntax(Kind.Arguments, [NONE]), items], 'new');
  const rest = [flags, keyword('null'), types, keyword('null')];
  const arity = typeArguments.length > 0 ? [literal(`${typeArguments.length}`)] : [];
  return target.isConstructor ? called(owner, 'GetConstructor', ...rest) : called(owner, 'GetMethod', text, ...arity, ...rest);
}

/** The lowered view is for reading, and shows the instruction: `ldtoken(Math.Abs(int))`. */
function shown({ scope }: BodyEmitter, target: Field | Method): Syntax {
  const types = (list: readonly Type[]): Syntax[] => list.map((type) => scope.type(type));
  const owner = scope.typeAsReceiver(target.owner);
  const text = target.name[0] === '.' ? target.name : scope.identifier(target.name);
  if (target instanceof Field) return invoke(keyword('ldtoken'), [member(owner, name(text, target.definition))]);
  const method = member(owner, name(text, target.definition, types(target.typeArguments)));
  return invoke(keyword('ldtoken'), [invoke(method, types(target.parameterTypes))]);
}

export function token(em: BodyEmitter, node: Node): Expr {
  if (node.operand instanceof Type) return new Expr(member(typeOf(em, node, node.operand), name('TypeHandle')), node.type);
  const target = node.operand as Field | Method;
  if (target.module === em.system.main) em.scope.refer(target.definition);
  if (em.context.settings.isLoweredView) return new Expr(shown(em, target), node.type);
  return new Expr(member(reflected(em, node, target), name(target instanceof Field ? 'FieldHandle' : 'MethodHandle')), node.type);
}

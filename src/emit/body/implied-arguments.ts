import { callerInfoOf } from '../../csharp/caller-info.ts';
import { Form } from '../../csharp/operand.ts';
import { Kind } from '../../csharp/syntax.ts';
import { isCall } from '../../ir/match.ts';
import { Flag, type Node, Op } from '../../ir/node.ts';
import { AddressOf, Argument } from '../../ir/parts.ts';
import { StackKind, stackKind } from '../../ir/typing.ts';
import type { Attribute } from '../../symbols/attributes.ts';
import { Known } from '../../symbols/known.ts';
import type { Method } from '../../symbols/members.ts';
import type { Type } from '../../symbols/type.ts';
import type { BodyEmitter } from './emitter.ts';
import type { Expr } from './expr.ts';
import { integerOf } from './literals.ts';

/** What the compiler would pass for a parameter with this attribute; null where that is not certain. */
function callerInfoValue(em: BodyEmitter, attribute: Attribute, method: Method, args: readonly Expr[]): string | null {
  const caller = em.body.outermost.method;
  if (attribute.typeName.endsWith('MemberNameAttribute')) return /[.<]/.test(caller.name) ? null : (caller.association ?? caller).name;
  if (!attribute.typeName.endsWith('ArgumentExpressionAttribute')) return null;
  const source = args[method.parameters.findIndex(({ name }) => name === attribute.firstString)]?.shortest.syntax;
  return source?.kind === Kind.Name ? source.text : null;
}

/** Whether the compiler would pass just this if the argument were left out. */
export function isDefaultArgument(em: BodyEmitter, node: Node, method: Method, index: number, args: readonly Expr[]): boolean {
  const passed = node.op === Op.AddressOf && node.has(Flag.Temporary) ? node.kids[AddressOf.Place] : node;
  const value = passed.op === Op.New && isCall(passed, Known.Nullable, '.ctor') ? passed.kids[Argument.First] : passed;
  if (value.op !== Op.Const && value.op !== Op.Default && value.op !== Op.Convert) return false;
  const parameter = method.parameters[index];
  if (!parameter.isOptional) return false;
  const type = method.parameterTypes[index];
  const callerInfo = callerInfoOf(parameter);
  if (callerInfo)
    return node.op === Op.Const && typeof node.operand === 'string' && node.operand === callerInfoValue(em, callerInfo, method, args);
  const expected = parameter.constant;
  if (expected === undefined) return false;
  if (expected === null)
    return passed.op === Op.Default || (passed.op === Op.Const && passed.operand === null) || (type.isPointer && integerOf(passed) === 0n);
  if (value.op !== Op.Const || value.operand === null || stackKind(type.withoutRef.withoutNullable) !== stackKind(value.type)) return false;
  if (typeof expected === 'string' || stackKind(value.type) >= StackKind.Float) return Object.is(value.operand, expected);
  const bits = stackKind(value.type) === StackKind.Int64 ? 64 : 32;
  return BigInt.asIntN(bits, BigInt(expected)) === integerOf(value);
}

/** The elements of a last argument that the compiler would build for a `params` parameter. */
export function paramsElements(em: BodyEmitter, node: Node, method: Method): readonly Node[] | null {
  const { op } = node;
  const isEmptyArray = op === Op.Call && !em.isInTree && isCall(node, Known.Array, 'Empty');
  const isBuilt =
    op === Op.ArrayLiteral || isEmptyArray || op === Op.Default || (op === Op.Collection && !node.kids.some((kid) => kid.op === Op.Spread));
  if (!isBuilt) return null;
  const last = method.parameterTypes.length - 1;
  if (node.type !== method.parameterTypes[last].withoutRef || !method.parameters[last].isParams || !em.context.settings.raises('params'))
    return null;
  if (node.op === Op.Default) return node.type.def?.isByRefLike ? [] : null;
  if (node.op === Op.Collection) return node.has(Flag.Params) || node.type.def?.isByRefLike ? node.kids : null;
  return isEmptyArray || em.isInTree || node.kids.length > 0 ? node.kids : null;
}

/** Whether the compiler may fail to infer a generic method's type arguments, although the types of the arguments give them. */
export function defeatsInference(method: Method, args: readonly Expr[]): boolean {
  // `&M` has no type of its own.
  if (args.some(({ syntax, type }) => syntax.kind === Kind.Prefix && syntax.text === '&' && type?.signature)) return true;
  if (method.owner.args.length === 0 || method.owner === method.declaring.type) return false;
  // Inside `P<T>`, in a call on a `P<List<T>>`, Roslyn substitutes `List<T>` also for the `T` in what it has inferred for a delegate.
  const isSubstituted = (type: Type): boolean => {
    const { parameter, element } = type;
    if (parameter) return parameter.owner === method.declaring && method.owner.args[parameter.index] !== type;
    return element === type ? type.args.some(isSubstituted) : isSubstituted(element);
  };
  return method.typeArguments.some(isSubstituted) && args.some(({ form }) => form === Form.Lambda || form === Form.MethodGroup);
}

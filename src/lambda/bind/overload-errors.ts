// Which of its many errors the compiler gives when no overload fits.

import { resolveGroup } from '../../csharp/calls.ts';
import { argumentsOf } from '../../csharp/function-conversions.ts';
import { Form } from '../../csharp/operand.ts';
import { Failure, type Resolution } from '../../csharp/results.ts';
import { type Method, RefKind } from '../../symbols/members.ts';
import { fail, type Place } from '../errors.ts';
import { type Bound, describe, methodName, typeName } from './bound.ts';
import { coerce } from './convert.ts';
import { failStaticness } from './members.ts';
import type { Scope } from './scope.ts';
import { failConstraint } from './types.ts';

/** `args` start with the receiver where the nearest method is an extension. `sole` is the only method of that name, if there is just one. */
export function failResolution(
  scope: Scope,
  at: Place,
  name: string,
  { failure, culprits, argument }: Resolution,
  args: readonly Bound[],
  sole: Method | null,
  isExtension = false,
): never {
  const [method, rival] = culprits;
  if (failure === Failure.Ambiguous && rival) fail(at, 121, `The call may mean '${methodName(method)}' or '${methodName(rival)}'`);
  if (failure === Failure.NeedsInstance || failure === Failure.NeedsTypeName) failStaticness(at, methodName(method), method.isStatic);
  if (failure === Failure.Constraint) failConstraint(at, name, method.definition.typeArguments, method.typeArguments);
  if (failure === Failure.Inaccessible) fail(at, 122, `'${name}' is not public`);
  for (const arg of args) {
    const fault = arg.bodyFault?.();
    if (fault) throw fault;
  }
  if (argument >= 0 && failure !== Failure.ArgumentName) failArgument(scope, method, args, argument, isExtension);
  if (failure === Failure.Inference) fail(at, 411, `The type arguments of '${methodName(method)}' cannot be inferred`);
  if (failure === Failure.ArgumentName) failName(method, args, argument);
  if (failure === Failure.TypeArgumentCount)
    fail(at, method.signature.genericArity > 0 ? 305 : 308, `'${name}' takes ${method.signature.genericArity} type arguments`);
  if (failure === Failure.MissingArgument && sole) fail(at, 7036, `An argument of '${methodName(sole)}' is missing`);
  const code = method?.owner.isDelegate && method.name === 'Invoke' ? 1593 : !method || method.isConstructor ? 1729 : 1501;
  return fail(at, code, `No overload of '${name}' takes ${args.length - Number(isExtension)} arguments`);
}

function failName(method: Method, args: readonly Bound[], index: number): never {
  const arg = args[index];
  const name =
    arg.argumentName ??
    fail(args.findLast(({ argumentName }) => argumentName) ?? arg, 8323, 'An unnamed argument follows one that is out of position');
  if (!method.parameters.some((parameter) => parameter.name === name))
    fail(arg, 1739, `'${methodName(method)}' has no parameter '${name}'`);
  return fail(
    arg,
    args.slice(0, index).some(({ argumentName }) => argumentName === name) ? 1740 : 1744,
    `The argument '${name}' is given twice`,
  );
}

function failArgument(scope: Scope, method: Method, args: readonly Bound[], index: number, isExtension: boolean): never {
  const arg = args[index];
  const parameter =
    method.parameters.find(({ name }) => name === arg.argumentName) ?? method.parameters[Math.min(index, method.parameters.length - 1)];
  const type = method.parameterTypes[parameter.index].withoutRef;
  if (isExtension && index === 0) fail(arg, 1929, `'${methodName(method)}' does not apply to ${describe(arg)}`);
  const number = index + Number(!isExtension);
  const needsModifier = parameter.refKind === RefKind.Ref || parameter.refKind === RefKind.Out;
  if (needsModifier && arg.refKind !== parameter.refKind)
    fail(arg, 1620, `Argument ${number} must be passed with '${RefKind[parameter.refKind].toLowerCase()}'`);
  if (parameter.refKind === RefKind.None && arg.refKind !== RefKind.None)
    fail(arg, 1615, `Argument ${number} may not be passed with '${RefKind[arg.refKind].toLowerCase()}'`);
  if (arg.form === Form.Lambda) coerce(scope, arg, type);
  const invoke = type.invokeMethod;
  if (arg.group && invoke && resolveGroup(scope.binder, arg.group, argumentsOf(invoke, invoke.parameterTypes), null).best)
    coerce(scope, arg, type);
  return fail(arg, 1503, `Argument ${number}: cannot convert ${describe(arg)} to '${typeName(type)}'`);
}

import { Access, GenericParamFlags } from '../metadata/flags.ts';
import { isPrimitiveCode, Known } from '../symbols/known.ts';
import type { Method } from '../symbols/members.ts';
import { NO_TYPES, type Type } from '../symbols/type.ts';
import type { TypeParameter } from '../symbols/type-def.ts';
import type { Binder } from './binder.ts';
import { isForbiddenConstraint, isRefLike, MAX_TYPE_RECURSION } from './type-facts.ts';

const IS_UNMANAGED = 'System.Runtime.CompilerServices.IsUnmanagedAttribute';

/** Whether an instantiated method's type arguments meet its constraints. */
export function satisfiesConstraints(binder: Binder, method: Method): boolean {
  const { typeArguments, owner } = method;
  for (const [i, { parameter }] of method.definition.typeArguments.entries()) {
    if (parameter !== null && !satisfies(binder, parameter, typeArguments[i], owner.args, typeArguments)) return false;
  }
  return true;
}

/** Whether every type argument within a type meets its constraints. */
export function isWellFormed(binder: Binder, type: Type): boolean {
  if (type.element !== type) return isWellFormed(binder, type.element);
  return type.args.every((argument, i) => {
    const parameter = type.def?.type.args[i]?.parameter;
    return (!parameter || satisfies(binder, parameter, argument, type.args, NO_TYPES)) && isWellFormed(binder, argument);
  });
}

function satisfies(
  binder: Binder,
  parameter: TypeParameter,
  argument: Type,
  typeArgs: readonly Type[],
  methodArgs: readonly Type[],
): boolean {
  const { flags } = parameter;
  if (argument.isPointer || argument.isByRef || argument.known === Known.Void || argument.known === Known.TypedReference) return false;
  if (argument.def?.isStatic || (!(flags & GenericParamFlags.AllowByRefLike) && isRefLike(argument))) return false;
  if (flags & GenericParamFlags.ReferenceType && !argument.isReferenceType) return false;
  if (flags & GenericParamFlags.ValueType) {
    if (!argument.isValueType || argument.known === Known.Nullable) return false;
    if (parameter.hasAttribute(IS_UNMANAGED) && !isUnmanaged(argument, 0)) return false;
  }
  if (flags & GenericParamFlags.DefaultConstructor && !hasDefaultConstructor(argument)) return false;
  for (const declared of parameter.constraints) {
    if (isForbiddenConstraint(declared) && argument.isReferenceType) continue;
    const constraint = declared.substitute(typeArgs, methodArgs);
    if (argument !== constraint && !constraint.def?.isMissing && !binder.conversions.standard.inherits(argument, constraint)) return false;
  }
  return true;
}

function hasDefaultConstructor(type: Type): boolean {
  const { def, parameter } = type;
  if (type.isValueType || def?.isMissing) return true;
  if (parameter !== null) return (parameter.flags & GenericParamFlags.DefaultConstructor) !== 0;
  return (
    def !== null &&
    !def.isAbstract &&
    def.methodsNamed('.ctor').some((ctor) => ctor.access === Access.Public && ctor.parameterTypes.length === 0)
  );
}

function isUnmanaged(type: Type, depth: number): boolean {
  if (type.isPointer || isPrimitiveCode(type.code)) return true;
  if (type.parameter !== null) return type.parameter.hasAttribute(IS_UNMANAGED);
  if (!type.def?.isValueType || depth > MAX_TYPE_RECURSION) return false;
  return type.def.fields.every((field) => field.isStatic || isUnmanaged(type.member(field).type, depth + 1));
}

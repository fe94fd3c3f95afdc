// What makes a method named `op_…` an operator that C# can declare.

import { isExtensionGrouping } from '../../compiler/extension-blocks.ts';
import { LanguageVersion } from '../../csharp/language.ts';
import { OPERATORS, Operator, type OperatorName, operatorByMethodName, operatorMethodName } from '../../csharp/operators.ts';
import type { Settings } from '../../csharp/settings.ts';
import { Access } from '../../metadata/flags.ts';
import { Known } from '../../symbols/known.ts';
import { type Method, RefKind } from '../../symbols/members.ts';
import { sameTypes, type Type } from '../../symbols/type.ts';

const PAIRS = [
  [Operator.Equal, Operator.NotEqual],
  [Operator.Less, Operator.Greater],
  [Operator.LessOrEqual, Operator.GreaterOrEqual],
  [Operator.True, Operator.False],
];

export function isConversion(operator: Operator): boolean {
  return operator === Operator.Implicit || operator === Operator.Explicit;
}

/** The operator that a method is, or null where it must stay a method. */
export function declaredOperator(candidate: Method, settings: Settings | null): OperatorName | null {
  const method = candidate.definition;
  const found = operatorByMethodName(method.name);
  if (!found || !hasOperatorSignature(method, found)) return null;
  // Another assembly's operators are used as the compiler imports them, paired or not.
  if (method.isMissing || method.module !== method.module.system.main) return found;
  if (settings && (!settings.raises('operators') || settings.version < versionOf(found))) return null;
  if (method.access !== Access.Public || !(found.isInstance || isExtensionGrouping(method.declaring) || involvesOwner(method, found)))
    return null;
  return hasPartner(method, found) ? found : null;
}

function versionOf({ operator, isChecked, isInstance }: OperatorName): LanguageVersion {
  if (isInstance) return LanguageVersion.CSharp14;
  return isChecked || operator === Operator.UnsignedShiftRight ? LanguageVersion.CSharp11 : LanguageVersion.CSharp1;
}

function hasOperatorSignature(method: Method, { operator, isInstance }: OperatorName): boolean {
  return (
    method.isSpecialName &&
    method.isStatic !== isInstance &&
    method.signature.genericArity === 0 &&
    method.parameterTypes.length === OPERATORS[operator].arity - (isInstance ? 1 : 0) &&
    (method.returnType.known === Known.Void) === isInstance &&
    (method.isMissing || method.parameters.every(({ refKind }) => refKind === RefKind.None || refKind === RefKind.In))
  );
}

function involvesOwner(method: Method, { operator }: OperatorName): boolean {
  const isOwner = (type: Type): boolean => {
    const plain = type.withoutRef;
    return plain === method.owner || plain.withoutNullable === method.owner || (plain.parameter !== null && method.owner.isInterface);
  };
  return method.parameterTypes.some(isOwner) || (isConversion(operator) && isOwner(method.returnType));
}

function hasPartner(method: Method, { operator, isChecked, isInstance }: OperatorName): boolean {
  const partner = isChecked ? operator : PAIRS.find((pair) => pair.includes(operator))?.find((other) => other !== operator);
  if (partner === undefined || method.isOverride) return true;
  return method.declaring
    .methodsNamed(operatorMethodName(partner, false, isInstance))
    .some(
      (other) =>
        other.isSpecialName &&
        other.access === Access.Public &&
        other.returnType === method.returnType &&
        sameTypes(other.parameterTypes, method.parameterTypes),
    );
}

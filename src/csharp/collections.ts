import { Access, GenericParamFlags } from '../metadata/flags.ts';
import { Known } from '../symbols/known.ts';
import { Property } from '../symbols/members.ts';
import { NO_TYPES, type Type, TypeKind } from '../symbols/type.ts';
import type { Binder } from './binder.ts';
import { resolveAmong } from './calls.ts';
import { type Conversion, ConversionKind, NO_CONVERSION } from './conversion.ts';
import { LanguageVersion } from './language.ts';
import { Form, Operand } from './operand.ts';
import { composite } from './standard-conversions.ts';
import { isArrayInterface, isSpan, isVector } from './type-facts.ts';

export function iterationType(binder: Binder, type: Type): Type | null {
  if (type.kind === TypeKind.Array) return type.element;
  if (isSpan(type) || isArrayInterface(type) || type.known === Known.List) return type.args[0];
  const methods = binder.members.lookup(null, new Operand(type), 'GetEnumerator', 0, true).methods;
  const getEnumerator = resolveAmong(binder, methods, [], NO_TYPES).best?.method;
  if (getEnumerator && !getEnumerator.isStatic && getEnumerator.access === Access.Public) {
    const { member, owner } = binder.members.lookup(null, new Operand(getEnumerator.returnType.withoutRef), 'Current', 0, false);
    if (!(member instanceof Property) || owner === null) return null;
    return member.type.substitute(owner.args, NO_TYPES).withoutRef;
  }
  const sequences = type.allInterfaces.filter((face) => face.known === Known.IEnumerableOfT);
  if (sequences.length > 0) return sequences.length === 1 ? sequences[0].args[0] : null;
  return isEnumerable(type) ? binder.system.type(Known.Object) : null;
}

function isEnumerable(type: Type): boolean {
  return type.allInterfaces.some((face) => face.known === Known.IEnumerable);
}

function hasBuilder(type: Type): boolean {
  return type.def?.hasAttribute('System.Runtime.CompilerServices.CollectionBuilderAttribute') === true;
}

/** The element type of anything that a collection expression or a `params` parameter can be. */
export function collectionElementType(binder: Binder, type: Type): Type | null {
  if (type.kind === TypeKind.Array) return isVector(type) ? type.element : null;
  const isCollection = isSpan(type) || isArrayInterface(type) || hasBuilder(type) || (!type.isInterface && isEnumerable(type));
  return isCollection ? iterationType(binder, type) : null;
}

export function collectionConversion(binder: Binder, parts: readonly Operand[], to: Type): Conversion {
  const hasArguments = parts[0]?.form === Form.CollectionArguments;
  const elements = hasArguments ? parts.slice(1) : parts;
  const elementType = binder.version >= LanguageVersion.CSharp12 ? collectionElementType(binder, to) : null;
  if (elementType === null || !canBuild(binder, to, elements.length > 0, hasArguments)) return NO_CONVERSION;
  return composite(
    ConversionKind.Collection,
    elements.map((element) => binder.conversions.implicit(element, elementType)),
  );
}

/** With arguments, any constructor counts. They are bound only once the type is chosen. */
function canBuild(binder: Binder, type: Type, hasElements: boolean, hasArguments: boolean): boolean {
  if (type.kind === TypeKind.Array || isSpan(type) || isArrayInterface(type) || hasBuilder(type)) return true;
  const canCreate =
    type.isValueType ||
    (type.parameter !== null
      ? (type.parameter.flags & GenericParamFlags.DefaultConstructor) !== 0
      : !type.def?.isAbstract &&
        (hasArguments || resolveAmong(binder, binder.members.constructors(type, null, type), [], NO_TYPES).best !== null));
  return canCreate && (!hasElements || binder.members.lookup(null, new Operand(type), 'Add', 0, true).methods.length > 0);
}

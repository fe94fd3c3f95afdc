import { constantOperand, Operand } from '../../csharp/operand.ts';
import { assign, cast, Kind, keyword, keywordCall, NONE, name, type Syntax, syntax } from '../../csharp/syntax.ts';
import { Access } from '../../metadata/flags.ts';
import type { ConstantValue } from '../../metadata/signatures.ts';
import type { Attribute, AttributeValue, NamedArgument } from '../../symbols/attributes.ts';
import { Known } from '../../symbols/known.ts';
import { type Method, Property } from '../../symbols/members.ts';
import { Type } from '../../symbols/type.ts';
import type { TypeDef } from '../../symbols/type-def.ts';
import { constant } from '../constants.ts';
import type { FileScope } from '../file-scope.ts';
import { noteConditionalUse } from './conditional-symbols.ts';

export function attributeSyntax(scope: FileScope, attribute: Attribute): Syntax {
  const { ctor, args } = attribute;
  noteConditionalUse(scope, ctor.declaring);
  const rivals = args.length === 0 ? [] : ctor.declaring.methodsNamed('.ctor').filter((other) => other !== ctor.definition);
  const written = args.map((argument, i) => {
    const declared = ctor.parameterTypes[i];
    // Nothing is known of the other constructors of a class that no reference supplies.
    const others = rivals.filter((other) => takes(other, args.length) && other.parameterTypes[i] !== declared);
    const isContested = ctor.isMissing || others.length > 0;
    const value = valueSyntax(scope, argument, isContested || declared.known === Known.Object);
    if (!isContested) return value;
    const needsCast =
      argument.value === null ||
      (declared.known === Known.Object && (ctor.isMissing || others.some((other) => accepts(scope, other, i, argument))));
    return needsCast ? cast(scope.type(declared), argument.value === null ? keyword('null') : value) : value;
  });
  const items = args.at(-1)?.value;
  if (Array.isArray(items) && canExpand(ctor, items, rivals)) written.splice(-1, 1, ...written[written.length - 1].kids[2].kids);
  return attributeOf(scope, ctor.owner, [...written, ...attribute.named.map((argument) => namedArgument(scope, argument))]);
}

/** F# can name a property that is not public. */
export function withoutClosedArguments({ ctor, named }: Attribute, written: Syntax): Syntax {
  const isClosed = ({ name: wanted }: NamedArgument): boolean =>
    ctor.declaring.membersNamed(wanted).some((symbol) => symbol instanceof Property && symbol.access !== Access.Public);
  if (!named.some(isClosed)) return written;
  const first = written.kids.length - named.length;
  return syntax(
    Kind.Attribute,
    written.kids.filter((_, i) => i < first || !isClosed(named[i - first])),
  );
}

function takes({ parameters }: Method, count: number): boolean {
  return parameters.length === count || parameters.at(-1)?.isParams === true || parameters[count]?.isOptional === true;
}

/** Whether a value could go to this parameter, or to the `params` array that stands in its place. */
function accepts({ context: { binder } }: FileScope, method: Method, index: number, { type, value }: AttributeValue): boolean {
  const operand = value instanceof Type || Array.isArray(value) ? new Operand(type) : constantOperand(type, value as ConstantValue);
  const parameter = method.parameterTypes[Math.min(index, method.parameterTypes.length - 1)];
  return [parameter, parameter.element].some((target) => binder.implicitConversion(operand, target).exists);
}

function canExpand(ctor: Method, items: readonly AttributeValue[], rivals: readonly Method[]): boolean {
  if (!ctor.parameters.at(-1)?.isParams || (items.length === 1 && (items[0].value === null || Array.isArray(items[0].value)))) return false;
  const count = ctor.parameters.length - 1 + items.length;
  return !rivals.some((other) => takes(other, count) || other.parameters.at(-1)?.isOptional);
}

export function namedArgument(scope: FileScope, argument: NamedArgument): Syntax {
  return assign(name(scope.identifier(argument.name)), valueSyntax(scope, argument, argument.declaredType.known === Known.Object));
}

/** Where `isExact`, the expression has the value's own type, not just one that converts to it. */
export function valueSyntax(scope: FileScope, { type, value }: AttributeValue, isExact: boolean): Syntax {
  if (value === null) return keyword('null');
  if (value instanceof Type)
    return keywordCall('typeof', value.def?.type === value && value.isOpen ? scope.unboundType(value.def) : scope.type(value));
  if (Array.isArray(value)) {
    const items = value.map((item) => valueSyntax(scope, item, type.element.known === Known.Object));
    return syntax(Kind.NewArray, [scope.type(type.element), syntax(Kind.Arguments, [NONE]), syntax(Kind.Initializer, items)], 'new');
  }
  const written = constant(scope, value as ConstantValue, type);
  return isExact && type.known >= Known.SByte && type.known <= Known.UInt16 && written.kind === Kind.Literal
    ? cast(scope.type(type), written)
    : written;
}

export function attributeOf(scope: FileScope, type: Type, args: readonly Syntax[]): Syntax {
  return syntax(Kind.Attribute, [scope.attributeType(type), ...args]);
}

/** A type of the framework, whether or not the input refers to it. */
export function frameworkType({ context: { system } }: FileScope, namespace: string, typeName: string): TypeDef {
  return system.findType(namespace, typeName) ?? system.missingType(namespace, typeName, null);
}

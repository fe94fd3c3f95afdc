// Properties, indexers and events.

import { REQUIRED } from '../../compiler/required-members.ts';
import { LanguageVersion } from '../../csharp/language.ts';
import { Kind, keyword, member, NONE, name, type Syntax, syntax } from '../../csharp/syntax.ts';
import { Access } from '../../metadata/flags.ts';
import type { Entity } from '../../symbols/entity.ts';
import { Event, type Method, type Property, RefKind } from '../../symbols/members.ts';
import type { FileScope } from '../file-scope.ts';
import { attributeList, attributeLists, Implied, joined, preamble } from './attributes.ts';
import { isWrittenAsInit } from './init-or-set.ts';
import { type Initializer, initializerValue } from './initializers.ts';
import { type MethodCode, methodCode, NO_CODE, within } from './method-code.ts';
import { methodAttributes } from './methods.ts';
import {
  ACCESS_WORDS,
  explicitlyImplemented,
  externWord,
  isReadOnlyMember,
  isWrittenAsOverride,
  memberModifiers,
  takeUnsafeWord,
} from './modifiers.ts';
import { planOf } from './plan.ts';
import { COMPILER_SERVICES, pseudo, stringLiteral } from './pseudo-attributes.ts';
import { declaredName } from './roles.ts';
import { declaredType, implementedInterface, modified, parameterList, returnType } from './signatures.ts';

const AUTOMATIC: MethodCode = { ...NO_CODE, implied: Implied.Zeroing };

export function requiredWord(scope: FileScope, entity: Entity): string {
  const isRequired = entity.hasAttribute(REQUIRED);
  return isRequired && scope.context.settings.version >= LanguageVersion.CSharp11 ? 'required ' : '';
}

export function accessorWord(scope: FileScope, owner: Property | Event, accessor: Method): string {
  if (owner instanceof Event) return accessor === owner.adder ? 'add' : 'remove';
  if (accessor === owner.getter) return 'get';
  return isWrittenAsInit(scope, accessor) ? 'init' : 'set';
}

/** `code` holds the accessor's IL: in an extension block that is its implementation, and elsewhere itself. */
function accessorDeclaration(scope: FileScope, owner: Property | Event, accessor: Method, code: Method, modifiers: string): Syntax {
  return within(scope, code, () => {
    const isAutomatic = planOf(scope.context, accessor.declaring).isAutomatic(accessor);
    const word = accessorWord(scope, owner, accessor);
    const isAlone = !(owner instanceof Event) && owner.setter === null;
    const { body, implied } = isAutomatic
      ? AUTOMATIC
      : methodCode(scope, code, isAlone ? LanguageVersion.CSharp6 : LanguageVersion.CSharp7);
    const isGenerated = isAutomatic || (accessor.isCompilerGenerated && !scope.context.settings.isLoweredView);
    let attributes = methodAttributes(scope, code, implied | (isGenerated ? Implied.Generated : Implied.Nothing));
    const value = word === 'get' ? undefined : code.parameters.at(-1);
    if (value) attributes = joined(attributes, attributeLists(scope, value, Implied.Nothing, 'param'));
    const title = keyword(word);
    title.symbol = code;
    return syntax(Kind.MethodDeclaration, [preamble(attributes), NONE, title, NONE, NONE, NONE, body], modifiers.trimEnd());
  });
}

function titleOf(scope: FileScope, owner: Property | Event, accessor: Method, isIndexer: boolean): Syntax {
  const implemented = explicitlyImplemented(accessor);
  const text = implemented ? owner.name.slice(owner.name.lastIndexOf('.') + 1) : declaredName(scope, owner);
  const title = isIndexer ? keyword('this') : name(scope.identifier(implemented?.association?.name ?? text));
  title.symbol = owner;
  return implemented ? member(implementedInterface(scope, accessor, implemented), title) : title;
}

function propertyType(scope: FileScope, property: Property, implementations: ReadonlyMap<Method, Method> | null): Syntax {
  const { getter, setter, type } = property;
  if (implementations) {
    const code = implementations.get(getter ?? (setter as Method)) as Method;
    const last = code.parameters.length - 1;
    return getter ? returnType(scope, code) : declaredType(scope, code.parameters[last], code.parameterTypes[last], code);
  }
  const written = declaredType(scope, property, type, property.declaring);
  return type.isByRef ? modified(getter?.returnParameter.refKind === RefKind.RefReadOnly ? 'ref readonly' : 'ref', written) : written;
}

/** An override may have only the accessor that is restricted, and still states the access of the whole property. */
function propertyAccess(widest: Method): Access {
  let { access } = widest;
  for (let base = widest.overridden; base !== null; base = base.overridden) {
    const { getter, setter } = base.property ?? {};
    const other = getter === base.definition ? setter : getter;
    if (!other || other.access <= base.access) continue;
    // Outside its assembly, `protected internal` is overridden as `protected`.
    const isNarrowed = other.access === Access.ProtectedInternal && other.module !== widest.module;
    access = isNarrowed ? Access.Protected : other.access;
  }
  return access;
}

/** In an extension block, `implementations` gives the method that holds each accessor's code. */
export function propertyDeclaration(
  scope: FileScope,
  property: Property,
  initializer: Initializer | undefined,
  implementations: ReadonlyMap<Method, Method> | null = null,
): Syntax {
  const plan = planOf(scope.context, property.declaring);
  const { getter, setter } = property;
  const accessors = getter && setter ? (getter.token < setter.token ? [getter, setter] : [setter, getter]) : [property.accessor as Method];
  const widest = accessors[accessors.length - 1].access > accessors[0].access ? accessors[1] : accessors[0];
  const access = propertyAccess(widest);
  // An automatic getter is readonly without saying so.
  const isMarked = (accessor: Method): boolean => isReadOnlyMember(scope, accessor) && !plan.isAutomatic(accessor);
  const isReadOnly = accessors.some(isMarked) && accessors.every((accessor) => isReadOnlyMember(scope, accessor));
  const written = accessors.map((accessor) => {
    const modifiers =
      (accessor.access === access ? '' : ACCESS_WORDS[accessor.access]) + (!isReadOnly && isMarked(accessor) ? 'readonly ' : '');
    return accessorDeclaration(scope, property, accessor, implementations?.get(accessor) ?? accessor, modifiers);
  });

  const isIndexer = property.parameterTypes.length > 0;
  const field = plan.fieldOf(property);
  let attributes = attributeLists(scope, property);
  if (field) attributes = joined(attributes, attributeLists(scope, field, Implied.Generated, 'field'));
  if (isIndexer && property.name !== 'Item' && !explicitlyImplemented(widest) && !isWrittenAsOverride(widest)) {
    attributes = [attributeList(pseudo(scope, COMPILER_SERVICES, 'IndexerName', stringLiteral(scope, property.name))), ...attributes];
  }
  const type = propertyType(scope, property, implementations);
  const title = titleOf(scope, property, widest, isIndexer);
  const indexes = isIndexer ? parameterList(scope, getter ?? widest, 0, property.parameterTypes.length) : NONE;
  const value = initializerValue(scope, initializer);
  const [{ kids: first, text: firstModifiers }] = written;
  const isArrow =
    !setter && first[0] === NONE && firstModifiers === '' && first[6] !== NONE && first[6].kind !== Kind.Block && value === NONE;
  const modifiers =
    (implementations ? ACCESS_WORDS[widest.access] + (widest.isStatic ? 'static ' : '') : memberModifiers(property, widest, access)) +
    externWord(implementations?.get(widest) ?? widest) +
    (isReadOnly ? 'readonly ' : '') +
    takeUnsafeWord(scope) +
    requiredWord(scope, property);
  const body = isArrow ? first[6] : syntax(Kind.Members, written);
  return syntax(Kind.PropertyDeclaration, [preamble(attributes), type, title, indexes, body, value], modifiers.trimEnd());
}

export function eventDeclaration(scope: FileScope, event: Event, initializer: Initializer | undefined): Syntax {
  const accessors = [event.adder, event.remover].filter((accessor) => accessor !== null);
  const [adder] = accessors;
  const field = planOf(scope.context, event.declaring).fieldOf(event);
  const isFieldLike = field !== null || !adder.hasBody;
  const written = isFieldLike ? [] : accessors.map((accessor) => accessorDeclaration(scope, event, accessor, accessor, ''));
  const attributes = [
    ...attributeLists(scope, event),
    ...(field ? attributeLists(scope, field, Implied.Generated, 'field') : []),
    ...(isFieldLike ? attributeLists(scope, adder, Implied.Generated | Implied.Synchronized, 'method') : []),
  ];
  const type = declaredType(scope, event, event.type, event.declaring);
  const title = titleOf(scope, event, adder, false);
  const value = initializerValue(scope, initializer);
  const isReadOnly = isReadOnlyMember(scope, adder);
  const modifiers = `${memberModifiers(event, adder)}${externWord(adder)}${isReadOnly ? 'readonly ' : ''}${takeUnsafeWord(scope)}event`;
  if (isFieldLike) return syntax(Kind.FieldDeclaration, [preamble(attributes), type, title, value], modifiers);
  return syntax(Kind.PropertyDeclaration, [preamble(attributes), type, title, NONE, syntax(Kind.Members, written), NONE], modifiers);
}

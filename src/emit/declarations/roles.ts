// What the declarations make of a member, for the code that uses it.

import { type ExtensionMember, extensionMembersOf, isIndexerAccessor } from '../../compiler/extension-blocks.ts';
import { FIXED_ELEMENT, isBracketed, TOP_LEVEL_MAIN } from '../../compiler/names/members.ts';
import { LanguageVersion } from '../../csharp/language.ts';
import type { Settings } from '../../csharp/settings.ts';
import { keyword, name, type Syntax } from '../../csharp/syntax.ts';
import type { Context } from '../../ir/context.ts';
import { Access } from '../../metadata/flags.ts';
import { Known } from '../../symbols/known.ts';
import { Event, Field, type Member, Method, type Parameter, Property } from '../../symbols/members.ts';
import type { FileScope } from '../file-scope.ts';
import { noteConditionalUse } from './conditional-symbols.ts';
import { hasForeignEntryPoint } from './entry-point.ts';
import { isGeneratedMember } from './generated.ts';
import { declaredOperator } from './operator-rules.ts';
import { hasOwnName, planOf, type TypePlan } from './plan.ts';
import { distinctName } from './renames.ts';

/**
 * The simple name of a member at a use. An auto-property's backing field gives the property or `field`, an event's
 * field the event, and a captured parameter of a primary constructor its name.
 */
export function memberName(scope: FileScope, member: Member): Syntax {
  return scope.spellings.plainMembers.get(member) ?? spellMember(scope, member);
}

function spellMember(scope: FileScope, member: Member): Syntax {
  const definition = member instanceof Method || member instanceof Field ? member.definition : member;
  let text = definition.name;
  let isPlain = !(definition instanceof Method && noteConditionalUse(scope, definition));
  if (definition.module === scope.context.system.main && !definition.isMissing) {
    if (!(definition instanceof Field)) text = declaredName(scope, definition);
    else if (!hasOwnName(definition) || definition.isCompilerGenerated || text === FIXED_ELEMENT) {
      const plan = planOf(scope.context, definition.declaring);
      const folded = foldedFieldName(scope, plan, definition);
      if (folded) return folded;
      text = plan.fieldName(definition);
      isPlain = false;
    }
    if (isGeneratedMember(definition)) {
      scope.refer(definition);
      isPlain = false;
    }
  }
  if (text === 'field') return name(isFieldKeywordInScope(scope) ? '@field' : text, definition);
  const written = name(scope.identifier(text), definition);
  if (isPlain) scope.spellings.plainMembers.set(member, written);
  return written;
}

/** Unescaped. */
export function declaredName(scope: FileScope, member: Method | Property | Event): string {
  if (member.name === TOP_LEVEL_MAIN && !scope.context.settings.isLoweredView && !hasForeignEntryPoint(member.module)) return 'Main';
  return distinctName(member);
}

function foldedFieldName(scope: FileScope, plan: TypePlan, field: Field): Syntax | null {
  if (field.name === FIXED_ELEMENT && plan.def.declaring) {
    const outer = planOf(scope.context, plan.def.declaring);
    for (const buffer of outer.def.fields) if (buffer.type.def === plan.def) outer.unfold(buffer);
  }
  if (field.access !== Access.Private) return null;
  const owner = plan.ownerOf(field);
  if (owner instanceof Event) return name(scope.identifier(owner.name), owner);
  const user = plan.currentMethod;
  if (owner) {
    if (user?.association === owner) return keyword('field');
    const isConstructing = field.isStatic ? user?.isStaticConstructor : user?.isConstructor;
    if (isConstructing && !owner.setter && !owner.name.includes('.')) return name(scope.identifier(owner.name), owner);
    plan.unfold(field);
    return null;
  }
  const parameter = plan.capturedParameter(field);
  if (parameter === null) return null;
  if (user) return name(scope.identifier(parameter), field);
  plan.unfold(field);
  return null;
}

function isFieldKeywordInScope({ context, currentType }: FileScope): boolean {
  return currentType !== null && hasFieldKeyword(context, planOf(context, currentType).currentMethod);
}

function hasFieldKeyword(context: Context, method: Method | null): boolean {
  return context.settings.version >= LanguageVersion.CSharp14 && method?.property?.parameterTypes.length === 0;
}

/** Whether `memberName` gives `field` or a parameter's name, neither of which may have a receiver or a type before it. */
export function isUnqualifiedField(context: Context, { definition }: Field): boolean {
  if (!isBracketed(definition.name) || definition.module !== context.system.main) return false;
  const plan = planOf(context, definition.declaring);
  const owner = plan.ownerOf(definition);
  return plan.currentMethod !== null && (owner ? plan.currentMethod.association === owner : plan.capturedParameter(definition) !== null);
}

/** Unescaped, never empty, and distinct within the method. */
export function parameterName(method: Method, index: number): string {
  const definition = method.definition;
  const association = definition.isSpecialName && isSpelledAsAccessor(definition) ? definition.association : null;
  const getter = association instanceof Property ? association.getter : null;
  if (association && definition !== getter) {
    if (index === definition.parameterTypes.length - 1) return 'value';
    if (getter) return parameterName(getter, index);
  }
  const { parameters } = definition;
  // The setter of a property that only its base class declares.
  if (index === parameters.length - 1 && !association && definition.name.startsWith('set_') && definition.isOverride) return 'value';
  const own = parameters[index].name;
  let isUsable = own !== '' && !(own === 'value' && association instanceof Property && association.setter !== null);
  for (let i = 0; i < index && isUsable; i++) isUsable = parameters[i].name !== own;
  for (let i = 0, typeArguments = definition.typeArguments; i < typeArguments.length; i++)
    isUsable &&= typeArguments[i].parameter?.name !== own;
  return isUsable ? own : unusedParameterName(parameters, `${own || 'arg'}${index}`);
}

function unusedParameterName(parameters: readonly Parameter[], wanted: string): string {
  let made = wanted;
  while (parameters.some((parameter) => parameter.name === made)) made += '_';
  return made;
}

/** Whether a method is used through its operator, and so cannot be called by name. Pass the settings to obey `-lv` and `--lowered`. */
export function isDeclaredOperator(method: Method, settings: Settings | null = null): boolean {
  return method.isSpecialName && declaredOperator(method, settings) !== null;
}

/** Whether a method is used through its property, indexer or event, and so cannot be called by name. */
export function isSpelledAsAccessor(method: Method): boolean {
  const { association } = method;
  return association !== null && isDeclarable(association);
}

function isDeclarable(member: Property | Event): boolean {
  if (member instanceof Event) return member.isMissing || (member.adder !== null && member.remover !== null);
  // An F# property of type `unit` has a getter that returns nothing.
  if (member.accessor === null || member.getter?.returnType.known === Known.Void) return false;
  return member.parameterTypes.length === 0 || member.isIndexer;
}

/**
 * The member of an extension block that a static method implements. `declared.property`, `declared.isStatic` and
 * `isDeclaredOperator(declared)` say how it is used; calling the implementation by its own name is always valid too.
 */
export function extensionMemberOf(context: Context, method: Method): ExtensionMember | null {
  if (!method.isStatic || !context.settings.raises('extension-blocks')) return null;
  const member = extensionMembersOf(method.declaring).get(method.definition) ?? null;
  return member !== null && isIndexerAccessor(member) && context.settings.version < LanguageVersion.CSharp15 ? null : member;
}

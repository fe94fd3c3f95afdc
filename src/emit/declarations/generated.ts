// What the compiler made for its own use. It is printed only while the text refers to it.

import { rowOf } from '../../metadata/schema.ts';
import type { Context } from '../../raise/context.ts';
import { Field, type Member, Method } from '../../symbols/members.ts';
import type { TypeDef } from '../../symbols/type-def.ts';
import { hasGeneratedName } from '../identifiers.ts';

export const TOP_LEVEL_MAIN = '<Main>$';

/** The C# compilers' names, and Visual Basic's for lambdas and their caches. */
const GENERATED_MEMBER = /^(?:<|CS\$<|_Lambda\$__|\$I)/;

/** Holds the bytes of array initializers, and helpers of any name. */
function isDataHolder(def: TypeDef): boolean {
  return def.name[0] === '<' && def.name.startsWith('<PrivateImplementationDetails>') && hasGeneratedName(def);
}

export function isGeneratedNestedType(def: TypeDef): boolean {
  return hasGeneratedName(def) || (def.declaring !== null && isDataHolder(def.declaring));
}

export function isGeneratedMember(member: Member): boolean {
  const { name } = member;
  if (isDataHolder(member.declaring)) return name !== '.cctor';
  // A record's clone method is called from other types, which cannot ask for it.
  if (!GENERATED_MEMBER.test(name) || name === TOP_LEVEL_MAIN || name === '<Clone>$') return false;
  if (!(member instanceof Field || member instanceof Method) || (member instanceof Method && member.isVirtual)) return false;
  if (hasGeneratedName(member.declaring)) return true;
  // An instance field is part of the layout, used or not.
  return member instanceof Field ? member.isStatic && member.isCompilerGenerated : member.isCompilerGenerated || name === '<Main>';
}

/** Whether a top-level type is printed even if nothing refers to it. */
export function isPrintedType(def: TypeDef): boolean {
  if (rowOf(def.token) === 1) return hasGlobalMembers(def);
  return !hasGeneratedName(def) && !isEmbeddedAttribute(def);
}

/** An attribute class that the compiler adds when the framework lacks it, and will add again. */
function isEmbeddedAttribute(def: TypeDef): boolean {
  return def.name.endsWith('Attribute') && def.hasAttribute('Microsoft.CodeAnalysis.EmbeddedAttribute') && def.isCompilerGenerated;
}

/** The compiler gives `<Module>` a static constructor that calls the methods marked as module initializers. */
function hasGlobalMembers({ fields, methods, module }: TypeDef): boolean {
  if (fields.length > 0 || methods.some((method) => !method.isStaticConstructor)) return true;
  const isInitializer = (method: Method): boolean => method.hasAttribute('System.Runtime.CompilerServices.ModuleInitializerAttribute');
  return methods.length > 0 && !module.allTypes.some((def) => def.methods.some(isInitializer));
}

export function hasTopLevelStatements({ settings }: Context, def: TypeDef): boolean {
  return def.fullName === 'Program' && settings.raises('top-level') && def.methodsNamed(TOP_LEVEL_MAIN).length === 1;
}

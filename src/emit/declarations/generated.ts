// What the compiler made for its own use. If it is just as a compiler writes it, it is printed only while the text refers to it.

import { MAIN_WRAPPER, TOP_LEVEL_MAIN } from '../../compiler/names/members.ts';
import { hasGeneratedName } from '../../compiler/names/types.ts';
import { isDataHolder } from '../../compiler/shapes/helpers.ts';
import { isAsCompiled } from '../../compiler/shapes/index.ts';
import { unlessDamaged } from '../../compiler/shapes/words.ts';
import type { Context } from '../../ir/context.ts';
import { InstructionReader } from '../../metadata/method-body.ts';
import { Opcode } from '../../metadata/opcodes.ts';
import { rowOf } from '../../metadata/schema.ts';
import { Field, type Member, Method } from '../../symbols/members.ts';
import { NO_TYPES } from '../../symbols/type.ts';
import type { TypeDef } from '../../symbols/type-def.ts';
import { hasForeignEntryPoint } from './entry-point.ts';

export const MODULE_INITIALIZER = 'System.Runtime.CompilerServices.ModuleInitializerAttribute';

/** The C# compilers' names, and Visual Basic's for lambdas, their caches and their calls of a base method. */
const GENERATED_MEMBER = /^(?:<|CS\$<|_Lambda\$__|\$I|\$VB\$ClosureStub_)/;

export function isGeneratedNestedType(def: TypeDef): boolean {
  if (def.declaring !== null && isDataHolder(def.declaring)) return isAsCompiled(def.declaring);
  return hasGeneratedName(def) && isAsCompiled(def);
}

export function isGeneratedMember(member: Member): boolean {
  const { name } = member;
  if (isDataHolder(member.declaring)) return isAsCompiled(member.declaring);
  // A record's clone method is called from other types, which cannot ask for it.
  if (!GENERATED_MEMBER.test(name) || name === TOP_LEVEL_MAIN || name === '<Clone>$') return false;
  if (!(member instanceof Field || member instanceof Method) || (member instanceof Method && member.isVirtual)) return false;
  if (member.token === member.module.file.cli.entryPoint) return !hasForeignEntryPoint(member.module);
  if (hasGeneratedName(member.declaring)) return isAsCompiled(member.declaring);
  // An instance field is part of the layout, used or not.
  return member instanceof Field
    ? member.isStatic && member.isCompilerGenerated
    : member.isCompilerGenerated || (name === MAIN_WRAPPER && member.module.file.cli.entryPoint === 0);
}

/** Whether a top-level type is printed even if nothing refers to it. */
export function isPrintedType(def: TypeDef): boolean {
  if (rowOf(def.token) === 1) return def.fields.length + def.nestedTypes.length > 0 || !def.methods.every(runsMarkedInitializers);
  return !((hasGeneratedName(def) || isEmbeddedAttribute(def)) && isAsCompiled(def));
}

/** An attribute class that the compiler adds when the framework lacks it, and will add again. */
export function isEmbeddedAttribute(def: TypeDef): boolean {
  return def.name.endsWith('Attribute') && def.hasAttribute('Microsoft.CodeAnalysis.EmbeddedAttribute') && def.isCompilerGenerated;
}

const judgedInitializers = new WeakMap<Method, boolean>();

/**
 * Whether it is the static constructor that the compiler gives `<Module>`, which calls each method marked as a module initializer once.
 * The compiler calls them in source order, which a rebuild only keeps within one type.
 */
export function runsMarkedInitializers(method: Method): boolean {
  if (!judgedInitializers.has(method))
    judgedInitializers.set(method, method.isStaticConstructor && method.hasBody && unlessDamaged(() => callsEachInitializer(method)));
  return judgedInitializers.get(method) === true;
}

function callsEachInitializer(method: Method): boolean {
  const { module } = method;
  const { code, clauses } = method.readBody();
  const isMarked = (candidate: Method): boolean => candidate.isStatic && candidate.hasAttribute(MODULE_INITIALIZER);
  const uncalled = module.allTypes.flatMap((def) => def.methods.filter(isMarked));
  if (uncalled.some(({ declaring }) => declaring !== uncalled[0].declaring)) return false;
  for (const il = new InstructionReader(code); il.next() && il.opcode !== Opcode.Ret; ) {
    if (il.opcode === Opcode.Nop) continue;
    const callee = il.opcode === Opcode.Call ? module.member(il.operand, NO_TYPES, NO_TYPES) : null;
    if (callee === null || callee !== uncalled.shift() || hasGeneratedName(callee) || hasGeneratedName(callee.declaring)) return false;
  }
  return uncalled.length === 0 && clauses.length === 0;
}

export function hasTopLevelStatements({ settings }: Context, def: TypeDef): boolean {
  return (
    def.fullName === 'Program' &&
    settings.raises('top-level') &&
    def.methodsNamed(TOP_LEVEL_MAIN).length === 1 &&
    !hasForeignEntryPoint(def.module)
  );
}

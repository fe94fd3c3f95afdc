// What stands before a type's opening brace.

import { hasGeneratedName, isFileLocal } from '../../compiler/names/types.ts';
import { UNION_INTERFACE } from '../../compiler/shapes/unions.ts';
import { LanguageVersion } from '../../csharp/language.ts';
import { canBeStatic, mayDeclareExtensions } from '../../csharp/static-classes.ts';
import { invoke, Kind, NONE, type Syntax, syntax } from '../../csharp/syntax.ts';
import { Access } from '../../metadata/flags.ts';
import { Col, makeToken, Table } from '../../metadata/schema.ts';
import { Known } from '../../symbols/known.ts';
import type { Type } from '../../symbols/type.ts';
import { TypeCategory, type TypeDef } from '../../symbols/type-def.ts';
import type { FileScope } from '../file-scope.ts';
import { hasInitAsSet } from './init-or-set.ts';
import { ACCESS_WORDS, hidingWord } from './modifiers.ts';
import { distinctName } from './renames.ts';
import { baseInterface, declaredType, withoutQuestionMark } from './signatures.ts';
import { isClosed } from './unions.ts';

export function typeName(scope: FileScope, def: TypeDef): string {
  return scope.typeIdentifier(distinctName(def));
}

export function ownTypeParameters(def: TypeDef): readonly Type[] {
  return def.type.args.slice(def.type.args.length - def.arity);
}

/** Visual Basic and F# put extension methods in classes that are not marked as static. */
function isExtensionModule(def: TypeDef): boolean {
  return mayDeclareExtensions(def) && def.methods.some((method) => method.isExtension);
}

/** From `public` up to, but without, `unsafe`. */
export function typeModifiers(scope: FileScope, def: TypeDef): string {
  const { version } = scope.context.settings;
  const isInFile = isFileLocal(def) && version >= LanguageVersion.CSharp11;
  // The compiler's own code is not held to the rules of access.
  const access = def.access === Access.Private && def.declaring && hasGeneratedName(def.declaring) ? Access.Internal : def.access;
  const words = (isInFile ? 'file ' : ACCESS_WORDS[access]) + (def.declaring ? hidingWord(def, def.declaring) : '');
  if (def.category === TypeCategory.Struct)
    return def.isReadOnly && version >= LanguageVersion.CSharp7_2 && !hasInitAsSet(scope, def) ? `${words}readonly ` : words;
  if (def.category !== TypeCategory.Class) return words;
  if (!def.isStatic && isClosed(scope.context, def)) return `${words}closed `;
  if (!def.isStatic && !isExtensionModule(def)) return words + (def.isAbstract ? 'abstract ' : def.isSealed ? 'sealed ' : '');
  return words + (version >= LanguageVersion.CSharp2 && canBeStatic(def) ? 'static ' : 'abstract ');
}

export function typeKeyword(def: TypeDef, isRecord: boolean): string {
  if (def.category === TypeCategory.Struct) return isRecord ? 'record struct' : def.isByRefLike ? 'ref struct' : 'struct';
  return def.isInterface ? 'interface' : def.isEnum ? 'enum' : isRecord ? 'record' : 'class';
}

/** The interface that a record or a union implements without saying so. */
function isImplied(face: Type, def: TypeDef, word: string): boolean {
  if (word === 'union') return face.def?.fullName === UNION_INTERFACE;
  return word.startsWith('record') && face.known === Known.IEquatable && face.args[0] === def.type;
}

/** `word` is the type's keyword. `baseCall` is a primary constructor's, or `NONE`. `elsewhere` has the InterfaceImpl rows that another part of the class lists. */
export function baseList(
  scope: FileScope,
  def: TypeDef,
  word: string,
  baseCall: Syntax,
  elsewhere: ReadonlySet<number> | null = null,
): Syntax {
  const bases: Syntax[] = [];
  const { baseType, interfaces } = def;
  if (def.isEnum) {
    const code = def.underlyingCode;
    return code === Known.Int32 || code === Known.None ? NONE : syntax(Kind.List, [scope.type(def.module.system.type(code))]);
  }
  if (baseType && !def.isValueType && baseType.known !== Known.Object) {
    const written = withoutQuestionMark(declaredType(scope, def, baseType, def));
    const base = baseCall === NONE ? written : invoke(written, baseCall.kids.slice(1));
    scope.context.observer?.replaced?.(baseCall, base);
    bases.push(base);
  }
  // The compiler lists what an interface inherits right after it.
  const inherited = new Set<Type>();
  interfaces.forEach((face, i) => {
    if (inherited.has(face) || isImplied(face, def, word)) return;
    if (elsewhere?.has(makeToken(Table.InterfaceImpl, def.module.metadata.rowsWhere(Col.InterfaceImplClass, def.token)[i]))) return;
    for (const parent of face.allInterfaces) inherited.add(parent);
    bases.push(baseInterface(scope, def, i));
  });
  return bases.length === 0 ? NONE : syntax(Kind.List, bases);
}

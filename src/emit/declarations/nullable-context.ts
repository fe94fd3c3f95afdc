// Nullable annotations are on for a whole text or project, and turned off around the types that were compiled without them.

import { hasGeneratedName } from '../../compiler/names/types.ts';
import { LanguageVersion } from '../../csharp/language.ts';
import type { Context } from '../../ir/context.ts';
import { Col, Table } from '../../metadata/schema.ts';
import type { Entity } from '../../symbols/entity.ts';
import type { Module } from '../../symbols/module.ts';
import type { Type } from '../../symbols/type.ts';
import type { TypeDef } from '../../symbols/type-def.ts';
import { isGeneratedMember } from './generated.ts';

const NULLABLE = 'System.Runtime.CompilerServices.NullableAttribute';
const NULLABLE_CONTEXT = 'System.Runtime.CompilerServices.NullableContextAttribute';

const annotatedModules = new WeakMap<Module, boolean>();

export function usesNullableAnnotations({ system: { main }, settings }: Context): boolean {
  let isAnnotated = annotatedModules.get(main);
  if (isAnnotated === undefined) {
    isAnnotated = false;
    for (const [table, column] of [
      [Table.TypeRef, Col.TypeRefName],
      [Table.TypeDef, Col.TypeDefName],
    ] as const) {
      for (let row = main.metadata.rowCount(table); row > 0 && !isAnnotated; row--) {
        const name = main.metadata.string(column, row);
        isAnnotated = name === 'NullableContextAttribute' || name === 'NullableAttribute';
      }
    }
    annotatedModules.set(main, isAnnotated);
  }
  return isAnnotated && settings.version >= LanguageVersion.CSharp8;
}

function isMarked(entity: Entity): boolean {
  return entity.hasAttribute(NULLABLE_CONTEXT) || entity.hasAttribute(NULLABLE);
}

/** Lambdas and their caches take annotations from the delegates that they are converted to, even in oblivious code. */
export function hasAnnotations(def: TypeDef): boolean {
  return (
    isMarked(def) ||
    def.fields.some((field) => isMarked(field) && !isGeneratedMember(field)) ||
    def.methods.some(
      (method) => (isMarked(method) || method.parameters.some(isMarked) || isMarked(method.returnParameter)) && !isGeneratedMember(method),
    ) ||
    def.nestedTypes.some((nested) => !hasGeneratedName(nested) && hasAnnotations(nested))
  );
}

/** Whether enabling annotations would claim that some reference in it is never null, where its author said nothing. */
export function isOblivious(def: TypeDef): boolean {
  return !def.isEnum && !hasAnnotations(def) && mentionsReferences(def);
}

function isReference(type: Type): boolean {
  return type.withoutRef.isReferenceType;
}

function mentionsReferences(def: TypeDef): boolean {
  return (
    def.fields.some(({ type }) => type.isReferenceType) ||
    def.methods.some(({ returnType, parameterTypes }) => isReference(returnType) || parameterTypes.some(isReference)) ||
    def.nestedTypes.some((nested) => !hasGeneratedName(nested) && mentionsReferences(nested))
  );
}

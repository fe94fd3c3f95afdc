// Nullable annotations are on for a whole text or project, and turned off for the types that were compiled without them.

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

export type NullableSetting = 'enable' | 'disable';

/**
 * Null for a type that reads the same with either. It is `disable` where enabling annotations would claim that some reference is never
 * null, although its author said nothing.
 */
export function nullableSettingOf(def: TypeDef): NullableSetting | null {
  return def.isEnum ? null : hasAnnotations(def) ? 'enable' : mentionsReferences(def) ? 'disable' : null;
}

/** The settings along a single text. Its types are written apart, and each says only what differs from the ones before it. */
export class TextSettings {
  private readonly types: readonly TypeDef[];
  private readonly places: ReadonlyMap<TypeDef, number>;
  /** By place, the setting after that type, where it has been worked out. */
  private readonly after: NullableSetting[] = [];

  constructor(types: readonly TypeDef[]) {
    this.types = types;
    this.places = new Map(types.map((def, place) => [def, place]));
  }

  /** The text starts with the setting of the first type that needs one. */
  get first(): NullableSetting {
    const def = this.types.find((one) => nullableSettingOf(one) !== null);
    return (def && nullableSettingOf(def)) ?? 'enable';
  }

  before(def: TypeDef): NullableSetting {
    const end = this.places.get(def) ?? 0;
    let start = end;
    let found: NullableSetting | null = null;
    while (found === null && --start >= 0) found = this.after[start] ?? nullableSettingOf(this.types[start]);
    found ??= this.first;
    for (let place = Math.max(start, 0); place < end; place++) this.after[place] = found;
    return found;
  }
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

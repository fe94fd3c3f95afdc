import { type Annotation, annotationOf } from '../../csharp/annotations.ts';
import { tupleElements } from '../../csharp/type-facts.ts';
import type { Entity } from '../../symbols/entity.ts';
import { NO_TYPES, type Type } from '../../symbols/type.ts';

const TUPLE_NAMES = 'System.Runtime.CompilerServices.TupleElementNamesAttribute';

/** A `Type` has no element names, so those that a text has met are kept by type, and hold for every tuple of that type in it. */
export class TupleNames {
  private readonly entries: { readonly type: Type; readonly names: readonly (string | null)[] }[];

  constructor(inherited: TupleNames | null) {
    this.entries = inherited?.entries.slice() ?? [];
  }

  get isEmpty(): boolean {
    return this.entries.length === 0;
  }

  add(type: Type, names: readonly (string | null)[]): void {
    this.entries.push({ type, names });
  }

  /** Takes those of a field, property or return value: `declared` is its type in its definition, and `type` what that became. */
  addFrom(entity: Entity, declared: Type, type: Type): void {
    if (type.element.args.length > 0 && entity.hasAttribute(TUPLE_NAMES)) this.addAnnotated(type, annotationOf(entity, declared, null));
  }

  /** Several, where tuples of one type have the name in different places. */
  positionsOf(type: Type, name: string): number[] {
    const positions = this.entries.map((entry) => (entry.type === type ? entry.names.indexOf(name) : -1));
    const item = Number(/^Item([1-9]\d*)$/.exec(name)?.[1] ?? 0);
    if (item <= (tupleElements(type) ?? NO_TYPES).length) positions.push(item - 1);
    return [...new Set(positions)].filter((position) => position >= 0);
  }

  private addAnnotated(type: Type, annotation: Annotation | null): void {
    if (annotation?.names) this.add(type, annotation.names);
    const parts = type.element === type ? type.args : [type.element];
    for (const [i, kid] of annotation?.kids.entries() ?? []) if (i < parts.length) this.addAnnotated(parts[i], kid);
  }
}

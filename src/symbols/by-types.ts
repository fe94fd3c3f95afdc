import { sameTypes, type Type } from './type.ts';

interface Entry<T> {
  readonly types: readonly Type[];
  readonly value: T;
  /** Another whose types have the same hash. */
  readonly next: Entry<T> | undefined;
}

function hashOf(types: readonly Type[]): number {
  let hash = 0;
  for (let i = 0; i < types.length; i++) hash = (Math.imul(hash, 0x9e37) + types[i].id) & 0x3fffffff;
  return hash;
}

/** A map whose keys are lists of types. */
export class ByTypes<T> {
  private readonly entries = new Map<number, Entry<T>>();

  get(types: readonly Type[]): T | undefined {
    let entry = this.entries.get(hashOf(types));
    while (entry !== undefined && !sameTypes(entry.types, types)) entry = entry.next;
    return entry?.value;
  }

  /** Returns the value. The list must not change afterwards. */
  add(types: readonly Type[], value: T): T {
    const hash = hashOf(types);
    this.entries.set(hash, { types, value, next: this.entries.get(hash) });
    return value;
  }
}

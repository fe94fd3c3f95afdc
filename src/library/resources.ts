import type { AssemblyFile } from '../metadata/assembly-file.ts';
import { readResourceValues } from '../metadata/resources.ts';

export interface Resource {
  /** A value inside a `.resources` table is named `TABLE/NAME`. */
  readonly name: string;
  /** `Embedded`, `Linked` for one that lives in another file, or a value's type, such as `String` or `Stream`. */
  readonly type: string;
  /** A string is in UTF-8. Null for a linked resource. */
  readonly bytes: Uint8Array | null;
  /** @internal Whether its values follow it in the list. */
  readonly isTable?: boolean;
}

/** Each resource, followed by the values in it, but for those that take fewer than `minValueSize` bytes. */
export function resourcesOf(file: AssemblyFile, minValueSize = 0): Resource[] {
  return file.resources().flatMap(({ name, bytes }) => {
    const values = (bytes && readResourceValues(bytes, minValueSize)) ?? [];
    const sorted = values.sort((a, b) => (a.name < b.name ? -1 : 1)).map((value) => ({ ...value, name: `${name}/${value.name}` }));
    return [{ name, type: bytes ? 'Embedded' : 'Linked', bytes, isTable: sorted.length > 0 }, ...sorted];
  });
}

// Which names tell a reader nothing. Those of compilers, such as `<Run>b__0` and F#'s `map@12-1`, tell something.

import type { AssemblyFile } from '../metadata/assembly-file.ts';
import { BadImageError, decodeUtf8 } from '../metadata/blob.ts';
import { Col } from '../metadata/schema.ts';

const PLAIN = /^[A-Za-z_.][\w.`]*$/;
const INVISIBLE = /[\p{C}\p{Default_Ignorable_Code_Point}\ufffd]/u;
/** Nothing but digits, marks and signs, or what starts with `#`, as the names of several obfuscators do. */
const MEANINGLESS = /^[^\p{L}_]+$|^#/u;
const GENERATED = /^<.*>/s;
/** A test of the whole heap, which nearly every assembly passes, and so has none of its names looked at. */
const SUSPECT_HEAP = /[^\0 -"$-~]|\0[^\0A-Za-z_<]+\0/;
const NAME_COLUMNS = [
  Col.TypeDefName,
  Col.TypeDefNamespace,
  Col.FieldName,
  Col.MethodDefName,
  Col.ParamName,
  Col.PropertyName,
  Col.EventName,
  Col.GenericParamName,
  Col.TypeRefName,
  Col.TypeRefNamespace,
  Col.MemberRefName,
];
const verdicts = new WeakMap<AssemblyFile, boolean>();

export function isUnreadable(name: string): boolean {
  return !PLAIN.test(name) && !GENERATED.test(name) && (INVISIBLE.test(name) || MEANINGLESS.test(name));
}

function search({ metadata: md }: AssemblyFile): boolean {
  const heap = md.stream('#Strings');
  if (heap === null || !SUSPECT_HEAP.test(decodeUtf8(heap.bytes, heap.position, heap.end))) return false;
  try {
    for (const column of NAME_COLUMNS) {
      for (let row = md.rowCount(column >> 4); row > 0; row--) if (isUnreadable(md.passingString(column, row))) return true;
    }
  } catch (error) {
    if (!(error instanceof BadImageError)) throw error;
  }
  return false;
}

/** Among what it declares or refers to. */
export function hasUnreadableNames(file: AssemblyFile): boolean {
  const verdict = verdicts.get(file) ?? search(file);
  verdicts.set(file, verdict);
  return verdict;
}

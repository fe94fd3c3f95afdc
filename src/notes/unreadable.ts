// Which names tell a reader nothing. Those of compilers, such as `<Run>b__0` and F#'s `map@12-1`, tell something.

import type { AssemblyFile } from '../metadata/assembly-file.ts';
import { BadImageError, decodeUtf8 } from '../metadata/blob.ts';
import { Col } from '../metadata/schema.ts';

const PLAIN = /^[A-Za-z_.][\w.`]*$/;
const INVISIBLE = /[\p{C}\p{Default_Ignorable_Code_Point}\ufffd]/u;
/** Nothing but digits, marks and signs, or what starts with `#`, as the names of several obfuscators do. */
const MEANINGLESS = /^[^\p{L}_]+$|^#/u;
const GENERATED = /^<.*>/s;
/** Leads to the few strings of the heap that need a closer look. Nearly every assembly passes that, and has none of its rows read. */
const SUSPECT = /[^\0 -"$-~][^\0]*|\0[^\0A-Za-z_<]+(?=\0)/g;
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

/** A name may also be the end of a longer string. */
function mayHoldUnreadable(heap: string): boolean {
  for (const { index, 0: found } of heap.matchAll(SUSPECT)) {
    const text = heap.slice(heap.lastIndexOf('\0', index) + 1, index + found.length);
    if (text.includes('#') || INVISIBLE.test(text) || MEANINGLESS.test(text)) return true;
  }
  return false;
}

function search({ metadata: md }: AssemblyFile): boolean {
  const heap = md.stream('#Strings');
  if (heap === null || !mayHoldUnreadable(decodeUtf8(heap.bytes, heap.position, heap.end))) return false;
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

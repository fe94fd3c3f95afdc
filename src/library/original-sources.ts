// The source files that are embedded in a PDB. Their paths and their text are the input's word, and may be false.

import { keptFileName, PathClaims, withInertName } from '../emit/project/files.ts';
import { BadImageError } from '../metadata/blob.ts';
import { embeddedSource, type Pdb } from '../metadata/debug-symbols.ts';
import { PortablePdb, RecordKind } from '../metadata/portable-pdb.ts';
import { type Member, Method, Property } from '../symbols/members.ts';
import { TypeDef } from '../symbols/type-def.ts';

export interface OriginalSource {
  /** As the compiler was given it. */
  readonly path: string;
  /** Relative, with `/` between its parts. It cannot lead out of a folder, and no other source has it. */
  readonly safePath: string;
  /** Throws a `BadImageError` if it is damaged. */
  readonly read: () => Uint8Array;
}

const SOURCE_FILE = /\.(cs|vb|fs[ix]?|cshtml|razor)$/i;
const MAX_FOLDER_DEPTH = 16;
const MAX_NAME_LENGTH = 80;
const MAX_TOTAL_BYTES = 2 ** 30;

/** The numbers of the documents in which a type or member stands. For a member without lines, such as a field, those of its type. */
function documentsOf(pdb: Pdb, symbol: TypeDef | Member): number[] {
  const ofMethod = (method: Method | null): number[] => (method ? pdb.sequencePoints(method.token).map(({ document }) => document) : []);
  if (!(symbol instanceof TypeDef)) {
    const methods = symbol instanceof Property ? [symbol.getter, symbol.setter] : symbol instanceof Method ? [symbol] : [];
    const own = methods.flatMap(ofMethod);
    return own.length > 0 ? own : documentsOf(pdb, symbol.declaring);
  }
  const ofType = (def: TypeDef): number[] => {
    const found = [...def.methods.flatMap(ofMethod), ...def.nestedTypes.flatMap(ofType)];
    // This record lists the files in which a type has no code.
    const listed = pdb instanceof PortablePdb ? pdb.record(def.token, RecordKind.TypeDefinitionDocuments) : null;
    while (listed && listed.remaining > 0) found.push(listed.compressed());
    return found;
  };
  const found = ofType(symbol);
  return found.length === 0 && symbol.declaring ? documentsOf(pdb, symbol.declaring) : found;
}

/** The paths without the folders that they all share. */
function safePaths(paths: readonly string[]): string[] {
  const split = paths.map((path) => path.split(/[\\/]/).filter((part) => !/^(\.{0,2}|[a-z]:)$/i.test(part)));
  let shared = 0;
  while (split.length > 0 && split.every((parts) => shared < parts.length - 1 && parts[shared] === split[0][shared])) shared++;
  const claims = new PathClaims([]);
  return split.map((parts) => {
    const names = parts.slice(shared).map((part) => keptFileName(part.slice(-MAX_NAME_LENGTH)));
    const file = names.pop() ?? '-';
    // A folder such as .git or .vscode could make a tool obey what is in it.
    const folders = names.slice(-MAX_FOLDER_DEPTH).map((name) => name.replace(/^\./, '-'));
    const name = SOURCE_FILE.test(file) ? file : withInertName(file);
    const path = [...folders, name].join('/');
    return claims.take(path) ? path : claims.takeNear(name);
  });
}

/** Of the whole assembly, or the files that hold the selected symbols. `missing` has the paths of those that are not embedded. */
export function originalSources(
  pdb: Pdb,
  selected: readonly (TypeDef | Member)[] | null,
): { sources: OriginalSource[]; missing: string[] } {
  const all = pdb.documents();
  const wanted = selected && new Set(selected.flatMap((symbol) => documentsOf(pdb, symbol)));
  const paths = safePaths(all.map(({ path }) => path));
  const sources: OriginalSource[] = [];
  const missing: string[] = [];
  let total = 0;
  const unpack = (packed: Uint8Array, path: string): Uint8Array => {
    const bytes = embeddedSource(packed, path);
    total += bytes.length;
    if (total > MAX_TOTAL_BYTES) throw new BadImageError('its sources unpack to more than the limit of 1 GiB');
    return bytes;
  };
  for (const [i, { path, packed }] of all.entries()) {
    if (wanted && !wanted.has(i + 1)) continue;
    if (packed === null) missing.push(path);
    else sources.push({ path, safePath: paths[i], read: () => unpack(packed, path) });
  }
  return { sources, missing };
}

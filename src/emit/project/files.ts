// Which file each type goes to. Names come from the assembly, so they are made safe before they become paths.

import { isFileLocal, sourceName } from '../../compiler/names/types.ts';
import { isAscii } from '../../csharp/print/literals.ts';
import type { Context } from '../../ir/context.ts';
import type { TypeDef } from '../../symbols/type-def.ts';
import type { ClassPart } from '../declarations/types.ts';
import { topLevelTypes } from '../units.ts';
import { fileLocalGroups } from './file-local-types.ts';

export const ASSEMBLY_INFO_PATH = 'Properties/AssemblyInfo.cs';
export const HELPERS_PATH = 'Properties/CompilerGenerated.cs';

/** File systems allow 255 bytes, and a letter may take three. */
const MAX_NAME_BYTES = 200;
const MAX_FOLDER_DEPTH = 16;
const WINDOWS_DEVICE = /^(con|conin\$|conout\$|prn|aux|nul|com[\d¹²³]|lpt[\d¹²³])(?= *(\.|$))/i;
/** The SDK leaves out the first two, and the rest could be the names of files. */
const UNUSABLE_FOLDER = /^(bin|obj)$|\.(cs|csproj|snk|ico|manifest|user|sln)$/i;

/** What a build would compile, import or obey if it kept its name. */
const ACTIVE_FILE =
  /\.(cs|resx|restext|cshtml|razor|\w*proj|slnx?|slnf|props|targets|rsp|user|editorconfig|globalconfig|ruleset|pubxml|licx)$|(^|\/)(global\.json|(nuget|app|packages)\.config|(packages\.lock|runtimeconfig\.template|dotnet-tools|libman)\.json|\.git\w*)$/i;

export interface ProjectFile extends ClassPart {
  /** Relative to the project's folder, with `/` between its parts. */
  readonly path: string;
  readonly types: TypeDef[];
}

/** One part of a path, valid on every system and never `.` or `..`. */
export function safeFileName(name: string): string {
  const letters = isAscii(name) ? name.replace(/[^\w.-]/g, '-') : name.normalize('NFC').replace(/[^\p{L}\p{N}\p{M}_.-]/gu, '-');
  let safe = letters.replace(/^\.|(?<=\.)\./g, '-');
  if (safe.length * 3 > MAX_NAME_BYTES) safe = safe.slice(0, new TextEncoder().encodeInto(safe, new Uint8Array(MAX_NAME_BYTES)).read);
  return safe.replace(/\.$/, '-').replace(WINDOWS_DEVICE, '$&_') || '-';
}

/** The name itself, unless it could lead out of its folder or some file system refuses it. */
export function keptFileName(name: string): string {
  const isUsable = /^[^\p{C}\\:*?"<>|]*[^\p{C}\\:*?"<>|. ]$/u.test(name) && !WINDOWS_DEVICE.test(name);
  return isUsable ? name : safeFileName(name);
}

export function foldCase(path: string): string {
  return path.toUpperCase().toLowerCase();
}

export function withInertName(path: string): string {
  return ACTIVE_FILE.test(path) ? `${path}.bin` : path;
}

/** The paths of a project's files so far, of which no two may be one on any file system. */
export class PathClaims {
  private readonly files = new Set<string>();
  private readonly folders = new Set<string>();
  /** For each path that was wanted twice, the last number that was put before its file's name. */
  private readonly numbers = new Map<string, number>();

  constructor(paths: readonly string[]) {
    for (const path of paths) this.take(path);
  }

  /** False if a file or folder is in its way. */
  take(path: string): boolean {
    const key = foldCase(path);
    const parents = [...key.matchAll(/\//g)].map(({ index }) => key.slice(0, index));
    if (this.files.has(key) || this.folders.has(key) || parents.some((parent) => this.files.has(parent))) return false;
    this.files.add(key);
    for (const parent of parents) this.folders.add(parent);
    return true;
  }

  /** The path, or one with a number before its file's name. Its folder must be one that no file is named like. */
  takeNear(wanted: string): string {
    const start = wanted.lastIndexOf('/') + 1;
    let path = wanted;
    while (!this.take(path)) {
      const number = (this.numbers.get(foldCase(wanted)) ?? 1) + 1;
      this.numbers.set(foldCase(wanted), number);
      path = `${wanted.slice(0, start)}${number}.${wanted.slice(start)}`;
    }
    return path;
  }
}

/** Types whose paths differ only by case, or whose names differ only by arity, share a file. */
export function projectFiles(context: Context, nestedDirectories: boolean, isWanted = (_: TypeDef): boolean => true): ProjectFile[] {
  const folders = new Map([['properties/', 'Properties/']]);
  const nameFolder = (namespace: string): string => {
    const parts = namespace === '' ? [] : nestedDirectories ? namespace.split('.', MAX_FOLDER_DEPTH) : [namespace];
    return parts.reduce((parent, part) => {
      const safe = safeFileName(part);
      const path = `${parent}${safe}${UNUSABLE_FOLDER.test(safe) && (parent === '' || !/^(bin|obj)$/i.test(safe)) ? '_' : ''}/`;
      if (!folders.has(foldCase(path))) folders.set(foldCase(path), path);
      return folders.get(foldCase(path)) ?? path;
    }, '');
  };

  const reserved = [ASSEMBLY_INFO_PATH, HELPERS_PATH].map(foldCase);
  const files = new Map<string, ProjectFile>();
  const folderByNamespace = new Map<string, string>();
  for (const types of fileLocalGroups(topLevelTypes(context).filter(isWanted))) {
    const namesake = types.find((def) => !isFileLocal(def)) ?? types[0];
    const folder = folderByNamespace.get(namesake.namespace) ?? nameFolder(namesake.namespace);
    folderByNamespace.set(namesake.namespace, folder);
    const stem = folder + safeFileName(sourceName(namesake));
    let path = `${stem}.cs`;
    let key = foldCase(path);
    // Only a file of its own keeps a `file` type from meeting another of its name.
    for (let n = 2; reserved.includes(key) || (files.has(key) && types.some(isFileLocal)); n++) {
      path = `${stem}${n}.cs`;
      key = foldCase(path);
    }
    if (!files.get(key)?.types.push(...types)) files.set(key, { path, types });
  }
  return [...files.values()];
}

// What can be compared: an assembly, or all those of a package, a folder or one choice of files.

import type { OpenAssembly } from '../model.ts';

export interface Side {
  readonly id: string;
  readonly label: string;
  readonly assemblies: readonly OpenAssembly[];
  /** Whether an assembly that it lacks is really not there, and was not merely left out of a choice of files. */
  readonly isWhole: boolean;
}

/** After its first assembly's id, it names a group. */
const GROUP = '.all';
/** The folder that a second file of one name is put into. */
const MADE_FOLDER = /^\d+$/;

function folderOf({ path }: OpenAssembly): string {
  return path.replace(/[\\/]?[^\\/]*$/, '');
}

function groupsOf(assemblies: readonly OpenAssembly[]): Side[] {
  const groups = new Map<string, OpenAssembly[]>();
  for (const assembly of assemblies) {
    const key = `${assembly.drop?.key} ${folderOf(assembly)}`;
    groups.set(key, [...(groups.get(key) ?? []), assembly]);
  }
  return [...groups.values()].flatMap((members) => {
    const [first, folder] = [members[0], folderOf(members[0])];
    // Two builds of one assembly in a folder are there to be compared with each other.
    if (new Set(members.map(({ name }) => name)).size < members.length) return [];
    const isWhole = folder !== '' && !MADE_FOLDER.test(folder);
    const count = members.length === 1 ? first.name : `${members.length} assemblies`;
    const label = isWhole ? `${folder} (${count})` : `${first.name} ${first.version} and what was opened with it (${count})`;
    return isWhole || members.length > 1 ? { id: first.id + GROUP, label, assemblies: members, isWhole } : [];
  });
}

export function sidesOf(assemblies: readonly OpenAssembly[]): Side[] {
  const singles = assemblies.map((own) => ({
    id: own.id,
    label: `${own.name} ${own.version} (${own.path})`,
    assemblies: [own],
    isWhole: false,
  }));
  const groups = groupsOf(assemblies);
  // Where nothing has company, the groups would only repeat the assemblies.
  return [...(groups.some((group) => group.assemblies.length > 1) ? groups : []), ...singles];
}

/** The widest sides around two assemblies of one name, if there are any. */
export function likelyPair(assemblies: readonly OpenAssembly[], sides: readonly Side[]): (Side | undefined)[] {
  const twin = assemblies.find(({ name }, i) => assemblies.findLastIndex((other) => other.name === name) > i);
  const pair = twin ? assemblies.filter(({ name }) => name === twin.name).slice(-2) : assemblies.slice(0, 2);
  pair.sort((a, b) => a.version.localeCompare(b.version, 'en', { numeric: true }));
  return pair.map((own) => sides.find((side) => (twin ? side.assemblies.includes(own) : side.id === own.id)));
}

/** The assemblies of each side that are compared, and the names of those that are not. */
export function comparable(before: Side, after: Side): { sides: (readonly OpenAssembly[])[]; leftOut: string[] } {
  if (before.assemblies.length === 1 && after.assemblies.length === 1) return { sides: [before.assemblies, after.assemblies], leftOut: [] };
  const kept = (own: Side, other: Side): OpenAssembly[] =>
    own.assemblies.filter(({ name }) => other.isWhole || other.assemblies.some((assembly) => assembly.name === name));
  const sides = [kept(before, after), kept(after, before)];
  const leftOut = [...before.assemblies, ...after.assemblies].filter((own) => !sides.flat().includes(own));
  return { sides, leftOut: leftOut.map(({ name }) => name) };
}

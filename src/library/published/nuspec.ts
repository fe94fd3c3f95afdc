// The packages that a package depends on, as its `.nuspec` names them.

import type { Package } from '../../emit/project/references.ts';
import type { Entry } from '../../metadata/containers/archive.ts';
import { bestMoniker, type Framework, parseMoniker } from '../monikers.ts';
import { elementsNamed, type XmlElement, xmlRoot } from '../xml.ts';

const PACKAGE_ID = /^\w+(?:[.-]\w+)*$/;
const VERSION_RANGE = /^[\w.+\-[\](), ]+$/;
const FAMILY_NAMES = [
  [/^\.?netframework/, 'net'],
  [/^\./, ''],
] as const;
/** The folder of one build, within a package. The group is the target framework. */
export const BUILD_FOLDER = /(?:^|\/)(?:lib|ref|runtimes\/[^/]+\/lib)\/(?:([^/]+)\/)?$/i;

export interface NuspecDependency {
  readonly id: string;
  /** A lowest version, or a range such as `[1.0, 2.0)`. */
  readonly version: string;
  /** Whether a project that uses the package can compile against this one too. */
  readonly isVisible: boolean;
}

/** A `.nuspec` may say `.NETStandard2.0` or `.NETFramework4.6.2`. */
function monikerOf(group: XmlElement): string {
  return FAMILY_NAMES.reduce((text, [long, short]) => text.replace(long, short), (group.attributes.targetFramework ?? '').toLowerCase());
}

/** It is a hint, so a damaged one says nothing. */
export function nuspecDependencies(read: () => Uint8Array, user: Framework): NuspecDependency[] {
  try {
    const [all = null] = elementsNamed(xmlRoot(new TextDecoder().decode(read().slice())), 'dependencies');
    const groups = elementsNamed(all, 'group');
    const best = bestMoniker(groups.map(monikerOf), user);
    const listed = elementsNamed(groups.length === 0 ? all : (groups.find((group) => monikerOf(group) === best) ?? null), 'dependency');
    return listed.flatMap(({ attributes: { id = '', version = '0.0.0', exclude = '', include = 'all' } }) => {
      const isVisible = /all|compile/i.test(include) && !/all|compile/i.test(exclude);
      return PACKAGE_ID.test(id) && VERSION_RANGE.test(version) ? { id, version, isVisible } : [];
    });
  } catch {
    return [];
  }
}

/** Those of an assembly in a package. With nothing but the package at hand, each is taken to hold the assembly of its own name. */
export function packageDependencies({ archive, folder }: Entry, target: Framework): Package[] {
  const build = BUILD_FOLDER.exec(folder);
  const nuspec = build && archive.names.find((name) => /^[^/]+\.nuspec$/i.test(name));
  if (!nuspec) return [];
  const listed = nuspecDependencies(() => archive.read(nuspec), parseMoniker(build[1] ?? '') ?? target);
  return listed.map(({ id, version }) => ({ id, version, files: [`${id}.dll`], dependencies: [], isDirect: true }));
}

// NuGet's names for target frameworks, as in net8.0, netstandard2.0 and net472.

import { compareVersions, parseVersion, type Target } from '../symbols/target.ts';

type Platform = Pick<Target, 'family' | 'version'>;

/** The latest .NET Standard that each release implements, latest release first. */
const STANDARDS: Readonly<Record<Target['family'], readonly [release: number[], standard: number[]][]>> = {
  core: [
    [[3], [2, 1]],
    [[2], [2, 0]],
    [[1], [1, 6]],
  ],
  framework: [
    [
      [4, 6, 1],
      [2, 0],
    ],
    [
      [4, 6],
      [1, 3],
    ],
    [
      [4, 5],
      [1, 1],
    ],
  ],
  standard: [],
};
const PREFERENCE = ['framework', 'standard', 'core'];

export function parseMoniker(moniker: string): Platform | null {
  const [, kind, digits] = /^net(standard|coreapp|)(\d[\d.]*)(?:-|$)/.exec(moniker.toLowerCase()) ?? [];
  if (digits === undefined) return null;
  if (kind === '' && !/^([5-9]|\d\d)\./.test(digits)) return { family: 'framework', version: [...digits.replaceAll('.', '')].map(Number) };
  return { family: kind === 'standard' ? 'standard' : 'core', version: parseVersion(digits) };
}

function canUse(user: Platform, offered: Platform): boolean {
  if (offered.family === user.family) return compareVersions(offered.version, user.version) <= 0;
  const standard = STANDARDS[user.family].find(([release]) => compareVersions(user.version, release) >= 0)?.[1];
  return offered.family === 'standard' && standard !== undefined && compareVersions(offered.version, standard) <= 0;
}

/** The one that NuGet would give a project for `user`; with no user, the most modern. */
export function bestMoniker(monikers: readonly string[], user: Platform | null): string | undefined {
  const rank = (platform: Platform | null): number[] =>
    platform === null ? [0] : [platform.family === user?.family ? 9 : 1 + PREFERENCE.indexOf(platform.family), ...platform.version];
  return monikers
    .map((moniker) => ({ moniker, platform: parseMoniker(moniker) }))
    .filter(({ moniker, platform }) => user === null || moniker === '' || (platform !== null && canUse(user, platform)))
    .sort((a, b) => compareVersions(rank(b.platform), rank(a.platform)) || a.moniker.length - b.moniker.length)[0]?.moniker;
}

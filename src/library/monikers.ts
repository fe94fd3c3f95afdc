// NuGet's names for target frameworks, as in net8.0, net8.0-windows7.0, netstandard2.0 and net472.

import { compareVersions, FIRST_UNIFIED_VERSION, parseVersion, type Target } from '../symbols/target.ts';

export interface OperatingSystem {
  /** In lower case, as in `windows`. */
  readonly name: string;
  /** Empty where none is given. */
  readonly version: readonly number[];
}

export interface Framework extends Pick<Target, 'family' | 'version'> {
  readonly system?: OperatingSystem;
  /** A part of .NET Framework, as in `net40-client`. */
  readonly profile?: string;
}

/** The latest .NET Standard that each release implements, latest release first. */
const STANDARDS: Readonly<Record<Target['family'], Readonly<Record<string, string>>>> = {
  core: { '3.0': '2.1', '2.0': '2.0', '1.1': '1.7', '1.0': '1.6' },
  framework: { '4.6.1': '2.0', '4.6': '1.3', '4.5.1': '1.2', '4.5': '1.1' },
  standard: {},
};
const PREFERENCE = ['framework', 'standard', 'core'];
/** What the SDK takes `net8.0-windows` to mean. For other systems it takes the latest version. */
const DEFAULT_WINDOWS = [7];
const LATEST = [Number.POSITIVE_INFINITY];
/** From .NET 6 on, these systems also take the builds that were made for them before .NET was unified. */
const FORERUNNERS: Readonly<Record<string, RegExp>> = { android: /^monoandroid[\d.]*$/i, tizen: /^tizen[\d.]*$/i };
const FIRST_WITH_FORERUNNERS = 6;
const OWN_FAMILY = PREFERENCE.length + 1;
/** Where such builds, and portable libraries, rank among the others. */
const AFTER_NET_5 = [OWN_FAMILY, FIRST_UNIFIED_VERSION, 1];
const AFTER_STANDARD_1_0 = [PREFERENCE.indexOf('standard') + 1, 1, 0, 1];

/** Without a dot, each digit is a part. */
function versionOf(digits: string): number[] {
  return digits.includes('.') ? parseVersion(digits) : [...digits].map(Number);
}

/** As in `windows7.0`, from a moniker or a `TargetPlatform` attribute. */
export function parseSystem(text: string): OperatingSystem | undefined {
  const name = /^[a-z]+/i.exec(text)?.[0].toLowerCase();
  return name === undefined ? undefined : { name, version: parseVersion(text) };
}

export function parseMoniker(moniker: string): Framework | null {
  const [, kind, digits, suffix = ''] = /^net(standard|coreapp|)(\d[\d.]*)(?:-(.+))?$/.exec(moniker.toLowerCase()) ?? [];
  if (digits === undefined) return null;
  const version = versionOf(digits);
  if (kind === 'standard') return { family: 'standard', version };
  if (kind === 'coreapp' || version[0] >= FIRST_UNIFIED_VERSION) return { family: 'core', version, system: parseSystem(suffix) };
  return { family: 'framework', version, profile: suffix === '' || suffix === 'full' ? undefined : suffix };
}

function canUseSystem(user: OperatingSystem | undefined, offered: OperatingSystem | undefined): boolean {
  if (offered === undefined) return true;
  if (user?.name !== offered.name) return false;
  const version = user.version.length > 0 ? user.version : user.name === 'windows' ? DEFAULT_WINDOWS : LATEST;
  return compareVersions(offered.version, version) <= 0;
}

function canUse(user: Framework, offered: Framework): boolean {
  const profileOf = ({ profile = 'client' }: Framework): string => profile;
  if (!canUseSystem(user.system, offered.system)) return false;
  if (offered.family === user.family) return profileOf(user) === profileOf(offered) && compareVersions(offered.version, user.version) <= 0;
  const standard = Object.entries(STANDARDS[user.family]).find(([release]) => compareVersions(user.version, parseVersion(release)) >= 0);
  return offered.family === 'standard' && standard !== undefined && compareVersions(offered.version, parseVersion(standard[1])) <= 0;
}

/** Higher is better, part by part. Null where `user` cannot use it. */
function rankOf(moniker: string, user: Framework | null): number[] | null {
  const offered = parseMoniker(moniker);
  if (offered === null) {
    if (user === null || moniker === '') return [0];
    const forerunner = user.system && user.version[0] >= FIRST_WITH_FORERUNNERS ? FORERUNNERS[user.system.name] : undefined;
    if (forerunner?.test(moniker)) return [...AFTER_NET_5, ...versionOf(moniker.replace(/^\D+/, ''))];
    const members = /^portable-/i.test(moniker) ? moniker.slice('portable-'.length).split('+').map(parseMoniker) : [];
    // Every portable library runs on Mono for Android.
    const member = members.find((other) => other !== null && (forerunner === FORERUNNERS.android || canUse(user, other)));
    return member ? [...AFTER_STANDARD_1_0, ...member.version] : null;
  }
  if (user !== null && !canUse(user, offered)) return null;
  const [major, minor = 0, build = 0] = offered.version;
  const family = offered.family === user?.family ? OWN_FAMILY : PREFERENCE.indexOf(offered.family) + 1;
  const isExact = offered.system?.name === user?.system?.name && offered.profile === user?.profile;
  return [family, major, minor, build, Number(isExact), ...(offered.system?.version ?? [])];
}

/** The one that NuGet would give a project for `user`; with no user, the most modern. */
export function bestMoniker(monikers: readonly string[], user: Framework | null): string | undefined {
  return monikers
    .flatMap((moniker) => {
      const rank = rankOf(moniker, user);
      return rank === null ? [] : { moniker, rank };
    })
    .sort((a, b) => compareVersions(b.rank, a.rank) || a.moniker.length - b.moniker.length)[0]?.moniker;
}

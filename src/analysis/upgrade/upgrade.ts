// What replacing a library does to one application: it is linked against each version, and the outcomes are compared.

import type { Module } from '../../symbols/module.ts';
import type { UpgradeBreak, UpgradeResult } from '../answers.ts';
import { newCapabilities } from '../capabilities.ts';
import { displayName } from '../describe.ts';
import { type Fault, withPlaces } from '../linking/faults.ts';
import { damageNotes } from '../scanning.ts';
import { changedBodies } from './changed-bodies.ts';
import { keyOf, Side } from './side.ts';
import { type Breakage, SourceBreaks } from './source-breaks.ts';

export interface Upgrade {
  readonly before: readonly Module[];
  readonly after: readonly Module[];
  /** What the user compiles. All its code counts as run. */
  readonly application: readonly Module[];
  /** Its other libraries, which stay as they are built. */
  readonly dependencies: readonly Module[];
  /** Leaves out the changed bodies. */
  readonly api: boolean;
}

const ORDER: readonly UpgradeBreak['when'][] = ['run', 'build', 'maybe'];

/** Those that the old version does not have too. */
function linkBreaks(old: Side, fresh: Side, index: number): Fault<Breakage>[] {
  const faultKey = ({ finding, spot }: Fault): string => `${finding.problem} ${finding.name} ${spot.holder} ${spot.offset}`;
  const faults = fresh.linker(fresh.users[index]).faults();
  const known = new Set(faults.length === 0 ? [] : old.linker(old.users[index]).faults().map(faultKey));
  return faults.flatMap((fault) => {
    if (known.has(faultKey(fault))) return [];
    const { problem, ...finding } = fault.finding;
    // Only the old version knows the names of its type parameters.
    const was =
      problem === 'missing' && finding.kind !== 'assembly' && fault.token ? old.linker(old.users[index]).targetOf(fault.token) : null;
    return { finding: { when: 'run' as const, ...finding, name: was ? displayName(was) : finding.name }, spot: fault.spot };
  });
}

function versionNotes(application: readonly Module[], before: readonly Module[]): string[] {
  return application.flatMap(({ name, file }) =>
    file.references().flatMap((reference) => {
      const old = before.find((module) => keyOf(module) === keyOf(reference))?.file.identity.version.join('.');
      const built = reference.version.join('.');
      return old === undefined || old === built
        ? []
        : `${name} was built against ${reference.name} ${built}, and the old version here is ${old}`;
    }),
  );
}

export function assessUpgrade({ before, after, api, ...given }: Upgrade): UpgradeResult {
  const replaced = new Set([...before, ...after].map(keyOf));
  const [application, dependencies] = [given.application, given.dependencies].map((modules) =>
    modules.filter((each) => !replaced.has(keyOf(each))),
  );
  const users = [...application, ...dependencies];
  const refers = ({ file }: Module): boolean =>
    file.references().some((reference) => before.some((module) => keyOf(module) === keyOf(reference)));
  const newlyReaches = newCapabilities(before, after);
  if (application.length === 0 || !users.some(refers))
    return {
      breaks: [],
      changed: [],
      newlyReaches,
      notes: [`the application does not refer to ${before.map(({ name }) => name).join(', ')}`],
    };

  const [old, fresh] = [new Side(users, before, replaced), new Side(users, after, replaced)];
  const faults = users.flatMap((user, i) => (refers(user) ? linkBreaks(old, fresh, i) : []));
  const inSource = application.flatMap((user, i) => (refers(user) ? new SourceBreaks(old, fresh, i).find() : []));
  const failing = new Set(faults.map(({ finding }) => finding.name));
  const isNews = ({ finding }: Fault<Breakage>): boolean => finding.when !== 'maybe' || !failing.has(finding.name);
  const breaks = withPlaces([...faults, ...inSource.filter(isNews)]).sort(
    (a, b) => ORDER.indexOf(a.when) - ORDER.indexOf(b.when) || (a.name < b.name ? -1 : 1),
  );
  const changed = api ? [] : changedBodies(old, fresh, application.length);
  const missing = fresh.users[0].system.missingReferences.map(({ name }) => name).filter((name) => !replaced.has(name.toLowerCase()));
  const notes = [
    ...versionNotes(application, before),
    ...(missing.length > 0
      ? [`what depends on these references could not be judged, since they were not found: ${missing.join(', ')}`]
      : []),
    ...fresh.users.flatMap(damageNotes),
  ];
  return { breaks, changed, newlyReaches, notes };
}

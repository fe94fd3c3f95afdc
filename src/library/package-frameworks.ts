// The target frameworks that a package has builds for, and those that a new version of it no longer serves.

import type { Change } from '../analysis/answers.ts';
import { changeOf } from '../analysis/diff.ts';
import type { Decompiler } from './decompiler.ts';
import { packageFrameworks } from './inputs.ts';
import { bestMoniker, parseMoniker } from './monikers.ts';

/** None unless the assemblies were read from a package. */
export function frameworksOf(assemblies: readonly Decompiler[]): string[] {
  const archive = assemblies[0]?.engine.system.main.file.entry?.archive;
  return archive ? packageFrameworks(archive.outerPackage()) : [];
}

/** Whether a project for `moniker` gets one of these builds. */
export function serves(builds: readonly string[], moniker: string): boolean {
  const user = parseMoniker(moniker);
  return builds.includes(moniker) || (user !== null && bestMoniker(builds, user) !== undefined);
}

/** A build that went is no break while another serves its users, as netstandard2.0 does those of net472. */
export function frameworkChanges(before: readonly Decompiler[], after: readonly Decompiler[], api: boolean): Change[] {
  const [old, fresh] = [frameworksOf(before), frameworksOf(after)];
  if (old.length === 0 || fresh.length === 0 || old.join() === fresh.join()) return [];
  const dropped = old.filter((moniker) => !serves(fresh, moniker));
  const textOf = (monikers: readonly string[]): string => monikers.map((moniker) => `${moniker}\n`).join('');
  const breaking = api && dropped.length > 0 ? [`it no longer supports ${dropped.join(', ')}`] : [];
  const subject = {
    change: 'changed',
    kind: 'assembly',
    name: `${after[0].name}, in its target frameworks`,
    id: 'frameworks',
    assembly: after[0].name,
  } as const;
  return [changeOf(subject, { language: 'text', before: textOf(old), after: textOf(fresh), breaking })];
}
